"""A check follows poison and unwritten memory to the very elements that depend on them."""

import numpy as np
import pytest

import mlirnb
from mlirnb.debug.check.behaviour import Trial
from mlirnb.debug.check.states import States

from helpers.common import function, swapping

pytestmark = pytest.mark.usefixtures("brief_checks")


def undefined(module, *arguments):
    with np.errstate(all="ignore"):
        behaviour = States(module.trace(""), 0, None, None).first.behaviour(Trial("main", arguments))
    values, mask = behaviour.arrays["result 0"]
    return (np.zeros(values.shape, int) if mask is None else mask.astype(int)).tolist()


@pytest.mark.parametrize(
    "op, element, poisoned, defined",
    [
        ("arith.addi %x, %y overflow<nsw>", "i8", (127, 1), (-1, 1)),
        ("arith.addi %x, %y overflow<nuw>", "i8", (-1, 1), (127, 1)),
        ("arith.subi %x, %y overflow<nuw>", "i64", (0, 1), (-1, 2**63 - 1)),
        ("arith.muli %x, %y overflow<nsw>", "i64", (2**32, 2**31), (-(2**32), 2**31)),
        ("arith.muli %x, %y overflow<nsw>", "i128", (2**64, 2**63), (2**64, 2**62)),
        ("arith.shli %x, %y overflow<nsw>", "i32", (1, 31), (-1, 31)),
        ("arith.shli %x, %y", "i32", (0, 32), (3, 31)),
        ("arith.shrui %x, %y exact", "i16", (6, 2), (-4, 2)),
        ("arith.divsi %x, %y exact", "i32", (7, 2), (-6, 3)),
        ("arith.addf %x, %y fastmath<nnan>", "f32", (np.inf, -np.inf), (np.inf, 1)),
        ("arith.divf %x, %y fastmath<ninf>", "bf16", (1, np.inf), (np.nan, 1)),
    ],
)
def test_a_broken_promise_gives_poison(op, element, poisoned, defined):
    module = function(
        f"(%x: {element}, %y: {element}) -> {element}", f"%r = {op} : {element}\nreturn %r : {element}"
    )
    assert (undefined(module, *poisoned), undefined(module, *defined)) == (1, 0)


@pytest.mark.parametrize("op, inside", [("fptosi", (-128.9, 127.9)), ("fptoui", (-0.9, 255.9))])
def test_a_conversion_out_of_range_gives_poison(op, inside):
    module = function("(%x: f32) -> i8", f"%r = arith.{op} %x : f32 to i8\nreturn %r : i8")
    low, high = inside
    assert [undefined(module, x) for x in (low - 0.1, low, high, high + 0.1, np.nan)] == [1, 0, 0, 1, 1]


T, M, V = "tensor<4xi32>", "memref<4xi32>", "vector<4xi32>"
START = f"""%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c2 = arith.constant 2 : index
%c4 = arith.constant 4 : index
%one = arith.constant 1 : i32
%e = tensor.empty() : {T}
%h = tensor.insert %one into %e[%c0] : {T}
%t = tensor.insert %one into %h[%c1] : {T}
"""
"""The first two elements of %t are written."""
EACH = 'indexing_maps = [affine_map<(d) -> ({})>, affine_map<(d) -> (d)>], iterator_types = ["parallel"]'
PATHS = {
    "a slice": (f"%r = tensor.extract_slice %t[1] [2] [1] : {T} to tensor<2xi32>", "tensor<2xi32>", [0, 1]),
    "a TOSA op": (f"%r = tosa.reverse %t {{axis = 0 : i32}} : ({T}) -> {T}", T, [1, 1, 0, 0]),
    "a concatenation": (
        f"%r = tensor.concat dim(0) %t, %h : ({T}, {T}) -> tensor<8xi32>",
        "tensor<8xi32>",
        [0, 0, 1, 1, 0, 1, 1, 1],
    ),
    "a product with zero": (
        f"%z = arith.constant dense<0> : {T}\n%r = arith.muli %t, %z : {T}",
        T,
        [0, 0, 1, 1],
    ),
    "a select": (
        f"""%m = arith.constant dense<[true, false, true, false]> : tensor<4xi1>
        %k = arith.constant dense<7> : {T}
        %r = arith.select %m, %t, %k : tensor<4xi1>, {T}""",
        T,
        [0, 0, 1, 0],
    ),
    "padding": (
        f"%r = tensor.pad %t low[1] high[1] {{\n^bb0(%i: index):\ntensor.yield %one : i32\n}} : {T} to tensor<6xi32>",
        "tensor<6xi32>",
        [0, 0, 0, 1, 1, 0],
    ),
    "a map with mod": (
        f"""%r = linalg.generic {{{EACH.format("(d + 1) mod 4")}}} ins(%t : {T}) outs(%e : {T}) {{
        ^bb0(%x: i32, %o: i32):
          linalg.yield %x : i32
        }} -> {T}""",
        T,
        [0, 1, 1, 0],
    ),
    "a branch in a body": (
        f"""%r = linalg.generic {{{EACH.format("d")}}} ins(%t : {T}) outs(%e : {T}) {{
        ^bb0(%x: i32, %o: i32):
          %i = linalg.index 0 : index
          %is = arith.cmpi eq, %i, %c2 : index
          %y = scf.if %is -> i32 {{
            scf.yield %one : i32
          }} else {{
            scf.yield %x : i32
          }}
          linalg.yield %y : i32
        }} -> {T}""",
        T,
        [0, 0, 0, 1],
    ),
    "a sum": (
        f"""%s = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : {T} into tensor<2x2xi32>
        %z = arith.constant dense<0> : tensor<2xi32>
        %r = linalg.reduce {{arith.addi}} ins(%s : tensor<2x2xi32>) outs(%z : tensor<2xi32>) dimensions = [1]""",
        "tensor<2xi32>",
        [0, 1],
    ),
    "a view of a buffer": (
        f"""%r = memref.alloc() : {M}
        %s = memref.subview %r[1] [2] [2] : {M} to memref<2xi32, strided<[2], offset: 1>>
        memref.store %one, %s[%c1] : memref<2xi32, strided<[2], offset: 1>>""",
        M,
        [1, 1, 1, 0],
    ),
    "a copy and a growth": (
        f"""%b = bufferization.to_buffer %t : {T} to {M}
        %r = memref.realloc %b : {M} to memref<5xi32>""",
        "memref<5xi32>",
        [0, 0, 1, 1, 1],
    ),
    "a transfer past the end": (
        f"""%p = ub.poison : i32
        %k = arith.constant dense<7> : tensor<3xi32>
        %r = vector.transfer_read %k[%c1], %p : tensor<3xi32>, {V}""",
        V,
        [0, 0, 1, 1],
    ),
    "a shuffle": (
        f"""%v = vector.transfer_read %t[%c0], %one : {T}, {V}
        %r = vector.shuffle %v, %v [3, 0, -1, 5] : {V}, {V}""",
        V,
        [1, 0, 1, 0],
    ),
    "a position of -1": (
        f"%k = arith.constant dense<7> : {V}\n%r = vector.extract %k[-1] : i32 from {V}",
        "i32",
        1,
    ),
    "a masked load": (
        f"""%b = memref.alloc() : {M}
        %m = vector.create_mask %c1 : vector<4xi1>
        %k = arith.constant dense<7> : {V}
        %r = vector.maskedload %b[%c0], %m, %k : {M}, vector<4xi1>, {V} into {V}""",
        V,
        [1, 0, 0, 0],
    ),
    "a forall": (
        f"""%r = scf.forall (%i) in (3) shared_outs(%o = %e) -> {T} {{
          %s = tensor.extract_slice %t[%i] [1] [1] : {T} to tensor<1xi32>
          scf.forall.in_parallel {{
            tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into {T}
          }}
        }}""",
        T,
        [0, 0, 1, 1],
    ),
    "a loop that is compiled": (
        f"""%many = arith.constant 100000 : index
        %b = bufferization.to_buffer %t : {T} to {M}
        %r = memref.alloc() : {M}
        scf.for %n = %c0 to %many step %c1 {{
          scf.for %i = %c1 to %c4 step %c1 {{
            %x = memref.load %b[%i] : {M}
            memref.store %x, %r[%i] : {M}
          }}
        }}""",
        M,
        [1, 0, 1, 1],
    ),
}


@pytest.mark.parametrize("body, type_, expected", PATHS.values(), ids=PATHS)
def test_what_was_never_written_is_followed(body, type_, expected):
    assert undefined(function(f"() -> {type_}", f"{START}{body}\nreturn %r : {type_}")) == expected


@pytest.mark.parametrize(
    "use",
    [
        "%q = arith.divui %one, %p : i32",
        f"%q = tensor.extract %t[%i] : {T}",
        "%q = tensor.empty(%i) : tensor<?xi32>",
        "scf.if %b {\n}",
        "scf.for %j = %c0 to %i step %c1 {\n}",
        "scf.while : () -> () {\nscf.condition(%b)\n} do {\nscf.yield\n}",
    ],
)
def test_poison_that_decides_something_is_undefined_behaviour(use):
    poison = "%p = ub.poison : i32\n%i = ub.poison : index\n%b = ub.poison : i1\n"
    with pytest.raises(mlirnb.RunError, match="poison"):
        undefined(function("() -> i32", f"{START}{poison}{use}\nreturn %one : i32"))


@mlirnb.pattern(on=["linalg.fill"])
def forget_fill(op, rewriter):
    rewriter.replace(op, [], [op.operands[1]])


@pytest.mark.parametrize("rest", ["cse", "lower-to-loops", "optimize"])
def test_a_forgotten_fill_is_wrong_and_the_reverse_is_not(mlp, mlp_data, rest):
    forgetful = mlp.apply(["lower-tosa", forget_fill, rest])
    assert "never written" in str(mlirnb.check(mlp, forgetful, mlp_data[0]).differences[0])
    assert mlirnb.check(forgetful, mlp, mlp_data[0]).ok


def test_a_buffer_inside_a_compiled_loop_is_not_taken_for_zeros():
    def module(clear):
        return function(
            "(%x: f32) -> f32",
            f"""%c0 = arith.constant 0 : index
            %c1 = arith.constant 1 : index
            %many = arith.constant 100000 : index
            %zero = arith.constant 0.0 : f32
            %r = scf.for %i = %c0 to %many step %c1 iter_args(%s = %x) -> f32 {{
              %cell = memref.alloca() : memref<f32>
              {"memref.store %zero, %cell[] : memref<f32>" * clear}
              %v = memref.load %cell[] : memref<f32>
              %n = arith.addf %s, %v : f32
              scf.yield %n : f32
            }}
            return %r : f32""",
        )

    assert mlirnb.check(module(True), module(False), 1.0).status == "wrong"


def test_a_verdict_says_where_poison_went_unseen():
    module = function(
        "(%x: i32) -> i32",
        """%c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %many = arith.constant 1000000 : index
        %r = scf.for %i = %c0 to %many step %c1 iter_args(%s = %x) -> i32 {
          %n = arith.addi %s, %x overflow<nsw> : i32
          %o = arith.ori %n, %n : i32
          scf.yield %o : i32
        }
        return %r : i32""",
    )
    assert "poison from nsw goes unseen" in repr(module.trace(swapping("arith.ori", "arith.andi")).check(1))


@pytest.mark.parametrize("pipeline", ["linalg-interchange{order=1,0}", "linalg-tile{sizes=2,2}", "optimize"])
def test_a_sum_in_another_order_loses_its_overflow_flags(pipeline):
    module = function(
        "(%a: tensor<2x16xi8>, %c: tensor<i8>) -> tensor<i8>",
        """%r = linalg.reduce ins(%a : tensor<2x16xi8>) outs(%c : tensor<i8>) dimensions = [0, 1] (%x: i8, %y: i8) {
          %t = arith.muli %x, %x overflow<nuw> : i8
          %u = arith.subi %x, %t : i8
          %s = arith.addi %u, %y overflow<nsw> : i8
          linalg.yield %s : i8
        }
        return %r : tensor<i8>""",
    )
    trace = module.trace(f"linalg-generalize-named-ops,{pipeline}")
    assert "nsw" not in str(trace.result) and "nuw" in str(trace.result)
    assert trace.check().ok
