"""Invalid text is a ParseError, and undefined behaviour a RunError. Neither harms the process."""

import numpy as np
import pytest

import mlirnb

from helpers.common import assert_interruptible, each_executor, function

ARGUMENTS = "(%x: f32, %n: index, %c: i1, %t: tensor<2x3xf32>, %m: memref<4xf32>, %v: vector<4xf32>)"
INVALID = {
    "%0 = arith.addf %x, %n : f32": "%n has the type index",
    "%0 = arith.addi %x, %x : f32": "expected a signless integer",
    "%0 = arith.adf %x, %x : f32": r"did you mean arith\.addf",
    "%0 = arith.negf %1 : f32\n%1 = arith.negf %x : f32": "before its definition",
    "scf.if %c { %0 = arith.negf %x : f32 }\n%1 = arith.negf %0 : f32": "not defined in this scope",
    "%x = arith.negf %x : f32": "already defined",
    "%0 = arith.extf %x : f32 to f16": "wider",
    "%0 = arith.constant 300 : i8": "range|fit",
    "%0 = scf.if %c -> f32 { scf.yield %x : f32 }": "else|otherwise",
    "%0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 { scf.yield %i : index }": "must yield f32",
    "func.call @mian() : () -> ()": "did you mean @main",
    "func.call @main(%x) : (f32) -> ()": "@main",
    "%0 = memref.get_global @g : memref<f32>": "no memref.global @g",
    "return %x : f32\n^next:": "return",
    "cf.br ^next(%x : f32)\n^next(%i: index):": "index",
    "cf.br ^nowhere\n^next:": "nowhere",
    "%0 = memref.load %m[%n, %n] : memref<4xf32>": "ind",
    "%0 = memref.alloc() : memref<?xf32>": "dynamic",
    "%0 = memref.subview %m[1] [2] [1] : memref<4xf32> to memref<2xf32>": "offset: 1",
    "%0 = tensor.extract_slice %t[1, 0] [2, 3] [1, 1] : tensor<2x3xf32> to tensor<2x3xf32>": "out of bounds",
    "%0 = tensor.collapse_shape %t [[0, 1]] : tensor<2x3xf32> into tensor<5xf32>": "sizes .* do not fit",
    "%0 = tensor.cast %t : tensor<2x3xf32> to tensor<3x?xf32>": "3x",
    "%0 = linalg.matmul ins(%t, %t : tensor<2x3xf32>, tensor<2x3xf32>) outs(%t : tensor<2x3xf32>) -> tensor<2x3xf32>": "has size 2, but loop d2 has size 3",
    "%0 = vector.extract %v[4] : f32 from vector<4xf32>": "4",
    "%0 = vector.shape_cast %v : vector<4xf32> to vector<3x2xf32>": "elements",
    "%0 = affine.apply affine_map<(i, j) -> (i * j)>(%n, %n)": "affine",
}


@pytest.mark.parametrize("body", INVALID)
def test_what_upstream_refuses_is_refused_with_its_line(upstream, body):
    text = f"func.func @main{ARGUMENTS} {{\n{body}\nreturn\n}}"
    with pytest.raises(upstream.Refused):
        upstream.opt(text)
    with pytest.raises(mlirnb.ParseError, match=rf"(?s)^<text>:[23]:\d+: [^\n]*({INVALID[body]}).*\^"):
        mlirnb.parse(text)


@pytest.mark.parametrize(
    "text, words",
    [
        ("module {" * 65 + "}" * 65, "more than 64 deep"),
        ("#a = " + "[" * 9000, "nested too deeply"),
        ("#a0 = [1, 1]\n" + "".join(f"#a{i + 1} = [#a{i}, #a{i}]\n" for i in range(60)), "alias"),
        (f"#m = affine_map<(d) -> ({' + '.join(['d floordiv 2'] * 999)})>", "200"),
    ],
    ids=["regions", "attributes", "aliases", "expression"],
)
def test_limits(text, words):
    with pytest.raises(mlirnb.ParseError, match=words):
        mlirnb.parse(text)


UNDEFINED = {
    "%0 = memref.load %m[%big] : memref<?xf32>\nvector.print %0 : f32": r"memref\.load at <text>:6.*out of bounds",
    "scf.for %i = %c0 to %big step %c1 { memref.store %x, %m[%i] : memref<?xf32> }": "memref.store.*out of bounds",
    "affine.for %i = 0 to 9 { affine.store %x, %m[%i - 1] : memref<?xf32> }": "affine.store.*out of bounds",
    "%v = vector.broadcast %x : f32 to vector<8xf32>\nvector.store %v, %m[%c1] : memref<?xf32>, vector<8xf32>": "vector.store.*out of bounds",
    "%s = memref.subview %m[%c1] [%big] [1] : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>\nmemref.store %x, %s[%c0] : memref<?xf32, strided<[1], offset: ?>>": "memref.subview",
    "%r = memref.reinterpret_cast %m to offset: [0], sizes: [9], strides: [1] : memref<?xf32> to memref<9xf32>\nmemref.store %x, %r[%c0] : memref<9xf32>": "memref.reinterpret_cast.*out of bounds",
    "%r = memref.cast %m : memref<?xf32> to memref<9xf32>\nmemref.store %x, %r[%c0] : memref<9xf32>": "memref.cast",
    "%a = memref.alloc() : memref<9xf32>\nmemref.copy %a, %m : memref<9xf32> to memref<?xf32>": "memref.copy.*differ",
    "%a = memref.alloc() : memref<9xf32>\nlinalg.copy ins(%a : memref<9xf32>) outs(%m : memref<?xf32>)": "differ in the size",
    "%a = memref.alloc() : memref<4xf32>\nmemref.dealloc %a : memref<4xf32>\nscf.for %i = %c0 to %c1 step %c1 { memref.store %x, %a[%i] : memref<4xf32> }": "after it was freed",
    "%a = memref.alloc(%big, %big) : memref<?x?xf32>\nmemref.store %x, %a[%c0, %c0] : memref<?x?xf32>": "memref.alloc.*GiB",
    "%a = memref.alloc() : memref<9999999999999xf32>\nmemref.store %x, %a[%big] : memref<9999999999999xf32>": "memref.alloc.*GiB",
    "%zero = arith.subi %big, %big : index\n%q = arith.remui %c1, %zero : index\nvector.print %q : index": "arith.remui.*zero",
    '%no = arith.cmpi eq, %big, %c0 : index\ncf.assert %no, "as <planned>"': "cf.assert.*as <planned>",
    "func.call @main(%m, %big, %x) : (memref<?xf32>, index, f32) -> ()": "recursion endless",
    "scf.for %i = %c0 to %c1 step %c0 { memref.store %x, %m[%i] : memref<?xf32> }": "step must be positive",
    '"mine.op"() : () -> ()': "mine.op.*cannot run",
}


@each_executor
@pytest.mark.parametrize("body", UNDEFINED)
def test_undefined_behaviour_is_an_error(execute, body):
    head = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n\n\n"
    module, memory = (
        function("(%m: memref<?xf32>, %big: index, %x: f32)", f"{head}{body}\nreturn"),
        np.zeros(16, "f"),
    )
    with pytest.raises(mlirnb.RunError, match=UNDEFINED[body]):
        execute(module)(memory[4:12], 2**30, 1.0)
    assert not memory[:4].any() and not memory[12:].any()


ENDLESS = {
    "branches": "cf.br ^again\n^again:\ncf.cond_br %go, ^again, ^out\n^out:",
    "matmul": """scf.if %go {
        %a = memref.alloc() : memref<2500x2500xf64>
        %b = memref.alloc() : memref<2500x2500xf64>
        scf.while : () -> () { scf.condition(%go) } do {
          linalg.matmul ins(%a, %a : memref<2500x2500xf64>, memref<2500x2500xf64>) outs(%b : memref<2500x2500xf64>)
          scf.yield
        }
    }""",
}


@pytest.mark.parametrize(
    "execute", ["run", "compile()", pytest.param("apply('optimize').compile()", marks=pytest.mark.long)]
)
@pytest.mark.parametrize("program", ENDLESS)
def test_an_interrupt_stops_any_run(program, execute):
    text = f"func.func @main(%go: i1) {{ {ENDLESS[program]} return }}"
    assert_interruptible(f"function = mlirnb.parse({text!r}).{execute}\nfunction(False)", "function(True)")
