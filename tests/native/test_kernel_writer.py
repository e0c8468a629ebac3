"""Kernels give what the interpreter does, check what is not proved, and can be stopped."""

import cProfile
import pstats
from itertools import product

import numpy as np
import pytest

import mlirnb

from helpers.common import assert_interruptible, assert_same, function

CONSTANTS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 4))
TIMES_FOUR = {
    "for": """%r = scf.for %k = %c0 to %c4 step %c1 iter_args(%a = %c0) -> index {
        %b = arith.addi %a, %x : index
        scf.yield %b : index }""",
    "while": """%n, %r = scf.while (%k = %c0, %a = %c0) : (index, index) -> (index, index) {
        %go = arith.cmpi slt, %k, %c4 : index
        scf.condition(%go) %k, %a : index, index
      } do { ^bb0(%j: index, %b: index):
        %l = arith.addi %j, %c1 : index
        %c = arith.addi %b, %x : index
        scf.yield %l, %c : index, index }""",
    "parallel": """%r = scf.parallel (%k) = (%c0) to (%c4) step (%c1) init (%c0) -> index {
        scf.reduce(%x : index) { ^bb0(%a: index, %b: index):
          %c = arith.addi %a, %b : index
          scf.reduce.return %c : index } }""",
    "switch": """%four = arith.muli %x, %c4 : index
      %flag = arith.index_cast %x : index to i32
      cf.switch %flag : i32, [default: ^end(%four : index), 1: ^end(%c4 : index)]
      ^end(%r: index):""",
}


@pytest.mark.parametrize("body", TIMES_FOUR.values(), ids=TIMES_FOUR)
def test_two_calls_share_no_facts(body):
    module = mlirnb.parse(f"""func.func private @times4(%x: index) -> index {{
      {CONSTANTS}\n{body}
      %capped = arith.minsi %r, %c4 : index
      return %r : index
    }}
    func.func @main(%m: memref<20000xindex>, %x: index, %y: index) {{
      affine.for %i = 0 to 19000 {{
        %a = func.call @times4(%x) : (index) -> index
        %b = func.call @times4(%y) : (index) -> index
        %d = arith.subi %b, %a : index
        %j = arith.addi %d, %i : index
        memref.store %i, %m[%j] : memref<20000xindex>
      }}
      return
    }}""")
    kernel = module.compile()
    assert "not native" not in kernel.source
    for execute in (module.run, kernel):
        memory = np.zeros(20000, int)
        execute(memory, 1, 3)
        assert_same(memory[8:19008], np.arange(19000))
        with pytest.raises(mlirnb.RunError, match=f"index {2**39} is out of bounds"):
            execute(memory, 0, 2**37)


def test_two_calls_share_no_subscripts_or_masks():
    module = mlirnb.parse("""func.func private @next(%m: memref<16xi32>, %i: index, %n: index) -> i32 {
      %p = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
      %x = memref.load %m[%p] : memref<16xi32>
      %mask = vector.create_mask %n : vector<4xi1>
      %zero = arith.constant dense<0> : vector<4xi32>
      %v = vector.maskedload %m[%i], %mask, %zero : memref<16xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
      %r = vector.reduction <add>, %v, %x : vector<4xi32> into i32
      return %r : i32
    }
    func.func @main(%m: memref<16xi32>, %places: memref<8xindex>, %out: memref<8xi32>, %n: index) {
      %c0 = arith.constant 0 : index
      affine.for %i = 0 to 8 {
        %a = func.call @next(%m, %i, %c0) : (memref<16xi32>, index, index) -> i32
        %j = memref.load %places[%i] : memref<8xindex>
        %b = func.call @next(%m, %j, %n) : (memref<16xi32>, index, index) -> i32
        %d = arith.subi %b, %a : i32
        memref.store %d, %out[%i] : memref<8xi32>
      }
      return
    }""")
    kernel = module.compile()
    m, places, out = np.arange(16, dtype="i") ** 2, np.arange(14, 6, -1), np.zeros(8, "i")
    kernel(m, places, out, 1)
    assert_same(out, m[places + 1] + m[places] - m[1:9])
    with pytest.raises(mlirnb.RunError, match=r"maskedload.*16 is out of bounds"):
        kernel(m, places, out, 3)


def test_a_loop_runs_once_when_a_subscript_leaves_its_kernel():
    t, m = "memref<8xindex>", np.zeros(8, int)
    module = function(
        f"(%m: {t}, %copy: {t}) -> index",
        f"""{CONSTANTS}
        %count = scf.for %i = %c0 to %c4 step %c1 iter_args(%n = %c0) -> index {{
          %old = memref.load %m[%i] : {t}
          %new = arith.addi %old, %c1 : index
          memref.store %new, %m[%i] : {t}
          %k = arith.addi %n, %c1 : index
          scf.yield %k : index
        }}
        %last = affine.apply affine_map<(d0) -> (d0 - 1)>(%count)
        memref.copy %m, %copy : {t} to {t}
        %x = memref.load %copy[%last] : {t}
        return %x : index""",
    )
    assert module.compile()(m, m.copy()) == 1
    assert m.tolist() == [1] * 4 + [0] * 4


@pytest.mark.parametrize("size", [8, "?"])
@pytest.mark.parametrize("source, target", [(0, 1), (1, 0), (0, 0), (0, 8)])
def test_a_copy_in_a_loop_may_overlap(size, source, target):
    t, memory = f"memref<{size}xf32>", np.arange(16, dtype="f")
    kernel = function(
        f"(%a: {t}, %b: {t})", f"affine.for %i = 0 to 1 {{ memref.copy %a, %b : {t} to {t} }}\nreturn"
    ).compile()
    kernel(memory[source : source + 8], memory[target : target + 8])
    assert memory[target : target + 8].tolist() == list(range(source, source + 8))


def test_the_checked_kernel_gets_what_only_it_needs():
    """With modest arguments no lane is past the end, so the fast kernel never reads the padding."""
    module = function(
        "(%m: memref<?xi32>, %n: index, %padding: i32) -> vector<2xi32>",
        f"""{CONSTANTS}
        %r = scf.execute_region -> vector<2xi32> {{
          %end = memref.dim %m, %c0 : memref<?xi32>
          %far = arith.addi %end, %n : index
          %back = arith.subi %far, %n : index
          %at = arith.subi %back, %c2 : index
          %v = vector.transfer_read %m[%at], %padding : memref<?xi32>, vector<2xi32>
          scf.yield %v : vector<2xi32>
        }}
        return %r : vector<2xi32>""",
    )
    for n in (1, 2**63 - 1):
        assert module.compile()(np.int32([1, 2, 3]), n, 9).tolist() == [2, 3]


@pytest.mark.parametrize("name", ["f32x16", "i1x16", "i7", "index", "kernel"])
def test_a_value_may_be_named_like_a_type_or_an_intrinsic(name):
    body = f"""affine.for %i = 0 to 4 {{
      %v = affine.vector_load %m[%i * 16] : memref<64xf32>, vector<16xf32>
      %{name} = arith.addf %v, %v : vector<16xf32>
      %less = arith.cmpf olt, %v, %{name} : vector<16xf32>
      %w = arith.select %less, %{name}, %v : vector<16xi1>, vector<16xf32>
      affine.vector_store %w, %m[%i * 16] : memref<64xf32>, vector<16xf32> }}
      return"""
    kernel, x = function("(%m: memref<64xf32>)", body).compile(), np.ones(64, "f")
    kernel(x)
    assert (x == 2).all()
    assert "not native" not in kernel.source


LEAST, GREATEST = -(2**63), 2**63 - 1


@pytest.mark.parametrize("sign", ["", "unsigned"])
def test_a_loop_may_have_any_bounds(sign):
    kernel = function(
        "(%start: i64, %stop: i64, %step: i64) -> (i64, i64)",
        f"""%zero = arith.constant 0 : i64
        %one = arith.constant 1 : i64
        %r:2 = scf.for {sign} %i = %start to %stop step %step iter_args(%n = %zero, %last = %zero) -> (i64, i64) : i64 {{
          %more = arith.addi %n, %one : i64
          scf.yield %more, %i : i64, i64
        }}
        return %r#0, %r#1 : i64, i64""",
    ).compile()
    edges = [LEAST, LEAST + 5, -(2**62), -3, 0, 7, 2**62, GREATEST - 5, GREATEST]
    for bounds in product(edges, edges, [1, 3, 2**61, 2**62, GREATEST, *([-1, LEAST] if sign else [])]):
        counts = range(*(x % 2**64 if sign else x for x in bounds))
        if not counts[100:]:
            trips, last = kernel(*bounds)
            assert (trips, int(last) % 2**64) == (len(counts), counts[-1] % 2**64 if counts else 0), bounds
    wrong_steps = [0] if sign else [0, -1, LEAST]
    for step in wrong_steps:
        with pytest.raises(mlirnb.RunError, match=f"the step must be positive, but is {step}$"):
            kernel(0, 5, step)


def in_a_loop(lines, last):
    return f"""func.func @main(%m: memref<4xindex>, %v0: index) {{
      affine.for %i = 0 to 4 {{\n{chr(10).join(lines)}\nmemref.store %i, %m[{last}] : memref<4xindex> }}
      return }}"""


def nested_calls(count):
    callees = "".join(
        f"func.func private @f{n + 1}(%x: index) -> index {{ %y = call @f{n}(%x) : (index) -> index  return %y : index }}"
        for n in range(count)
    )
    loop = in_a_loop([f"%j = func.call @f{count}(%i) : (index) -> index"], "%j")
    return f"func.func private @f0(%x: index) -> index {{ return %x : index }}{callees}{loop}"


def chain_of_minima(count):
    return in_a_loop([*(f"%v{n + 1} = arith.minsi %v{n}, %i : index" for n in range(count))], f"%v{count}")


def chain_of_branches(count):
    branch = "%v{1} = scf.if %go -> index {{ %y = arith.minsi %v{0}, %i : index  scf.yield %y : index }} else {{ scf.yield %v{0} : index }}"
    lines = ["%go = arith.cmpi sge, %v0, %i : index", *(branch.format(n, n + 1) for n in range(count))]
    return in_a_loop(lines, f"%v{count}")


def wide_minimum(count):
    results = ", ".join(f"s0 + {n}" for n in range(count))
    return in_a_loop([f"%j = affine.min affine_map<(d0)[s0] -> (d0, {results})>(%i)[%v0]"], "%j")


def many_buffers(count):
    lines = (
        f"""%b{n} = memref.alloca() : memref<512xindex>
        memref.store %i, %b{n}[%v0] : memref<512xindex>
        %v{n + 1} = memref.load %b{n}[%v0] : memref<512xindex>"""
        for n in range(count)
    )
    return in_a_loop(lines, f"%v{count}")


@pytest.mark.parametrize(
    "write, count",
    [
        (nested_calls, 1200),
        (chain_of_minima, 1200),
        (chain_of_branches, 260),
        (wide_minimum, 400),
        (many_buffers, 40),
    ],
)
def test_long_and_deep_programs_compile(write, count):
    kernel, m = mlirnb.parse(write(count)).compile(), np.zeros(4, int)
    kernel(m, 3)
    assert m.tolist() == [0, 1, 2, 3]
    assert kernel.source.count("stack(") <= 16


ENDLESS = {
    "padded": "%v = vector.transfer_read %m[%j], %z : {t}, vector<4xf32>",
    "masked": """%mask = vector.create_mask %room : vector<4xi1>
      %v = vector.maskedload %m[%j], %mask, %a : {t}, vector<4xi1>, vector<4xf32> into vector<4xf32>""",
    "broadcast": "%x = memref.load %m[%j] : {t}\n%v = vector.broadcast %x : f32 to vector<4xf32>",
}


@pytest.mark.parametrize("kind", ENDLESS)
def test_a_loop_that_no_buffer_bounds_can_be_interrupted(kind):
    t = "memref<?xf32, strided<[?]>>" if kind == "broadcast" else "memref<64xf32>"
    text = f"""func.func @main(%m: {t}, %n: index) -> vector<4xf32> {{
      {CONSTANTS}
      %z = arith.constant 1.0 : f32
      %s = vector.broadcast %z : f32 to vector<4xf32>
      %r = scf.for %j = %c0 to %n step %c1 iter_args(%a = %s) -> vector<4xf32> {{
        %room = arith.subi %c4, %j : index
        {ENDLESS[kind].format(t=t)}
        %w = arith.addf %a, %v : vector<4xf32>
        scf.yield %w : vector<4xf32>
      }}
      return %r : vector<4xf32>
    }}"""
    memory = "np.broadcast_to(np.float32(1), 2**39)" if kind == "broadcast" else "np.ones(64, 'f')"
    setup = f"import numpy as np\nkernel = mlirnb.parse({text!r}).compile()\nkernel({memory}, 1)"
    assert_interruptible(setup, f"kernel({memory}, 2**39)")


def many_functions(count):
    t = "tensor<2xi32>"
    callees = "".join(
        f"""func.func private @f{n}(%x: {t}) -> {t} {{ %c = arith.constant dense<[{n}, 1]> : {t}
        %y = arith.addi %x, %c : {t}  return %y : {t} }}"""
        for n in range(count)
    )
    calls = "\n".join(f"%v{n + 1} = call @f{n}(%v{n}) : ({t}) -> {t}" for n in range(count))
    start = f"%v0 = arith.constant dense<0> : {t}"
    return f"{callees} func.func @main(%x: i32) -> {t} {{ {start}\n{calls}\nreturn %v{count} : {t} }}"


def many_elements(count):
    t = f"tensor<{count}xi32>"
    sums = "\n".join(f"%v{n + 1} = arith.addi %v{n}, %v0 : i32" for n in range(count))
    elements = ", ".join(f"%v{n}" for n in range(count))
    return f"func.func @main(%v0: i32) -> {t} {{ {sums}\n%t = tensor.from_elements {elements} : {t}  return %t : {t} }}"


@pytest.mark.long
@pytest.mark.parametrize("write, few", [(many_functions, 50), (many_elements, 150)])
def test_compiling_does_work_in_step_with_the_input(write, few):
    """Calls of Python functions are counted, since times would vary. `few` is more than one kernel holds."""

    def calls(count):
        module = mlirnb.parse(write(count))
        with cProfile.Profile() as profile:
            kernel = module.compile()
        assert_same(kernel(3), module.run(3))
        assert kernel.source.count("@kernel") <= 2 + count / 50
        return pstats.Stats(profile).total_calls

    calls(3)  # Imports count too.
    assert calls(6 * few) < 6.5 * calls(few)
