"""Passes that reorder or merge work keep every result, or decline and say why."""

import numpy as np
import pytest

import mlirnb

from helpers.common import assert_agree, assert_same, function, op_counts, reasons, type_of

REORDERINGS = ["linalg-interchange{order=1,0}", "linalg-tile{sizes=0,2}", "linalg-tile{sizes=2,2}"]


def reduction(body, array, output="", result="tensor<i64>"):
    return function(
        f"(%t: {type_of(array)}, %o: {result}) -> {result}",
        f"""%c31 = arith.constant 31 : i64
        %r = linalg.generic {{indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> ({output})>],
            iterator_types = ["reduction", "reduction"]}} ins(%t : {type_of(array)}) outs(%o : {result}) {{
        ^bb0(%x: i64, %total: i64):
          {body}
          linalg.yield %y : i64
        }} -> {result}
        return %r : {result}""",
    )


UPDATES = {
    "%m = arith.muli %total, %c31 : i64\n%y = arith.addi %m, %x : i64": False,
    "%y = arith.subi %x, %total : i64": False,
    "%m = arith.addi %total, %x : i64\n%y = arith.minsi %m, %c31 : i64": False,
    "%m = arith.muli %total, %x : i64\n%y = arith.addi %m, %total : i64": False,
    "%y = arith.subi %total, %x : i64": True,
    "%m = arith.xori %x, %total : i64\n%y = arith.xori %m, %c31 : i64": True,
    "%less = arith.cmpi slt, %x, %total : i64\n%y = arith.select %less, %total, %x : i64": True,
    "%y = arith.muli %x, %x : i64": True,
}
"""With whether they commute."""


@pytest.mark.parametrize("schedule", REORDERINGS)
@pytest.mark.parametrize("body", UPDATES)
def test_a_reduction_is_reordered_only_if_it_commutes(rng, body, schedule):
    module = reduction(body, array := rng.integers(-40, 40, (3, 4)))
    trace = module.trace(schedule)
    assert_agree(module.run, trace.result.run, array, np.array(1))
    assert bool(len(trace)) == UPDATES[body]
    assert (
        UPDATES[body]
        or "d0 and d1 update the same element of %o in a way that does not commute" in reasons(trace)[0]
    )


@pytest.mark.parametrize("schedule", ["linalg-tile{sizes=2}", "linalg-tile{sizes=1,3}"])
def test_tiles_that_keep_the_order_need_nothing_to_commute(schedule):
    trace = reduction(next(iter(UPDATES)), array := np.arange(12).reshape(3, 4)).trace(schedule)
    assert len(trace) == 1
    assert trace.result.run(array, np.array(0)) == np.polyval(np.arange(12), 31)


@pytest.mark.parametrize("schedule", REORDERINGS)
def test_the_last_write_wins_along_a_diagonal(schedule):
    module = reduction(
        "%y = arith.addi %x, %x : i64", array := np.arange(12).reshape(3, 4), "i + k", "tensor<6xi64>"
    )
    assert module.apply(schedule).run(array, np.zeros(6, int)).tolist() == [0, 8, 16, 18, 20, 22]


SQUARE = "memref<4x4xi32>"
TRANSPOSE = f"""func.func @transpose(%a: {SQUARE}, %b: {SQUARE}) {{
  linalg.generic {{indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}}
      ins(%a : {SQUARE}) outs(%b : {SQUARE}) {{
  ^bb0(%x: i32, %o: i32):
    %is_itself = arith.cmpi eq, %x, %x : i32
    cf.assert %is_itself, "asserts may be made in any order"
    linalg.yield %x : i32
  }}
  return
}}"""


@pytest.mark.parametrize("schedule", REORDERINGS)
def test_overlapping_arguments_run_as_written_or_are_refused(schedule):
    module, x = mlirnb.parse(TRANSPOSE), np.arange(16, dtype="i").reshape(4, 4)
    assert_agree(module.run, module.apply(f"keep-plain-copy,{schedule}").compile(), x, x)
    with pytest.raises(mlirnb.RunError, match=r"llvm\.noalias"):
        module.apply(schedule).run(x, x)


@pytest.mark.parametrize("schedule", REORDERINGS)
@pytest.mark.parametrize("target", ["%first", "%second"])
def test_a_callee_is_reordered_if_its_callers_pass_separate_buffers(schedule, target):
    module = mlirnb.parse(f"""{TRANSPOSE}
    func.func @main(%x: {SQUARE}) -> {SQUARE} {{
      %first = memref.alloc() : {SQUARE}
      %second = memref.alloc() : {SQUARE}
      memref.copy %x, %first : {SQUARE} to {SQUARE}
      call @transpose(%first, {target}) : ({SQUARE}, {SQUARE}) -> ()
      return {target} : {SQUARE}
    }}""")
    trace = module.trace(schedule)
    assert_agree(module.run, trace.result.run, np.arange(16, dtype="i").reshape(4, 4))
    assert reasons(trace) == ["a caller may pass overlapping buffers as %b and %a"] * (target == "%first")


@pytest.mark.parametrize(
    "subscripts, shape, takes_pairs",
    [
        ("k floordiv 2, k mod 2, j", (4, 2, 32), False),
        ("k floordiv 2, j, k mod 2", (4, 32, 2), False),
        ("j floordiv 8, k floordiv 2, k mod 2, j mod 8", (4, 4, 2, 8), False),
        ("j floordiv 8, k floordiv 2, j mod 8, k mod 2", (4, 4, 8, 3), False),
        ("j floordiv 8, k, j mod 8, k mod 2", (4, 8, 8, 2), False),
        ("j floordiv 8, k floordiv 2, j mod 8, k mod 2", (4, 4, 8, 2), True),
    ],
)
def test_only_the_packed_layout_is_read_in_pairs(rng, subscripts, shape, takes_pairs):
    a, b, c = rng.integers(-9, 9, (4, 8), "h"), rng.integers(-9, 9, shape, "h"), np.zeros((4, 32), "i")
    module = function(
        f"(%a: tensor<4x8xi16>, %b: {type_of(b)}, %c: tensor<4x32xi32>) -> tensor<4x32xi32>",
        f"""%r = linalg.generic {{indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> ({subscripts})>,
            affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}}
            ins(%a, %b : tensor<4x8xi16>, {type_of(b)}) outs(%c : tensor<4x32xi32>) {{
        ^bb0(%x: i16, %y: i16, %total: i32):
          %p = arith.extsi %x : i16 to i32
          %q = arith.extsi %y : i16 to i32
          %m = arith.muli %p, %q : i32
          %s = arith.addi %total, %m : i32
          linalg.yield %s : i32
        }} -> tensor<4x32xi32>
        return %r : tensor<4x32xi32>""",
    )
    optimized = module.apply("optimize")
    assert_agree(module.run, optimized.compile(), a, b, c)
    assert ("vector.contract" in op_counts(optimized)) == takes_pairs


@pytest.mark.parametrize("depth", [0, 3])
def test_an_empty_reduction_leaves_its_init(depth):
    module = function(
        "(%t: tensor<8x?xf32>, %o: tensor<8xf32>) -> tensor<8xf32>",
        """%r = linalg.reduce ins(%t : tensor<8x?xf32>) outs(%o : tensor<8xf32>) dimensions = [1]
          (%x: f32, %y: f32) { linalg.yield %x : f32 }
        return %r : tensor<8xf32>""",
    )
    result = module.apply("optimize").compile()(np.full((8, depth), 2, "f"), np.full(8, 7, "f"))
    assert (result == (2 if depth else 7)).all()


def test_an_op_without_iterations_reads_nothing():
    t, empty = "tensor<?xi32>", np.zeros(0, "i")
    module = function(
        f"(%a: {t}, %o: {t}) -> {t}",
        f"""%r = linalg.generic {{indexing_maps = [affine_map<(i) -> (0)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}}
            ins(%a : {t}) outs(%o : {t}) {{ ^bb0(%x: i32, %y: i32): linalg.yield %x : i32 }} -> {t}
        return %r : {t}""",
    )
    kernel = module.apply("optimize").compile()
    assert (kernel(empty, empty).tolist(), kernel(np.int32([7]), np.zeros(2, "i")).tolist()) == ([], [7, 7])


@pytest.mark.parametrize("length", [3, 5, "?"])
def test_a_single_window_need_not_fill_its_input(length):
    types = f"tensor<{length}xi32>, tensor<3xi32>"
    module = function(
        f"(%a: tensor<{length}xi32>, %k: tensor<3xi32>, %o: tensor<1xi32>) -> tensor<1xi32>",
        f"%r = linalg.conv_1d ins(%a, %k : {types}) outs(%o : tensor<1xi32>) -> tensor<1xi32>\nreturn %r : tensor<1xi32>",
    )
    signal = np.arange(3 if length == 3 else 5, dtype="i")
    assert module.apply("optimize").compile()(signal, np.int32([1, 10, 100]), np.int32([5])) == 215


def test_a_sum_of_negative_zeros_is_negative():
    module = function(
        "(%a: tensor<32xf32>, %b: tensor<f32>) -> tensor<f32>",
        """%r = linalg.reduce {arith.addf} ins(%a : tensor<32xf32>) outs(%b : tensor<f32>) dimensions = [0]
        return %r : tensor<f32>""",
    )
    assert np.signbit(module.apply("optimize").compile()(np.full(32, -0.0, "f"), np.array(-0.0, "f")))


@pytest.mark.parametrize("outputs", [9, "?"])
@pytest.mark.parametrize("taps", [0, 2])
def test_a_tiled_convolution_may_have_an_empty_window(outputs, taps):
    t, out = "tensor<?xf32>", f"tensor<{outputs}xf32>"
    module = function(
        f"(%a: {t}, %k: {t}, %o: {out}) -> {out}",
        f"%r = linalg.conv_1d ins(%a, %k: {t}, {t}) outs(%o: {out}) -> {out}\nreturn %r : {out}",
    )
    arguments = np.ones(10 if taps else 0, "f"), np.ones(taps, "f"), np.ones(9, "f")
    assert_same(module.apply("linalg-tile{sizes=4}").run(*arguments), np.full(9, 1 + taps, "f"))


def test_cse_keeps_the_index_of_a_nested_op():
    module = function(
        "(%x: tensor<4xindex>) -> tensor<4xindex>",
        """%r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : tensor<4xindex>) {
        ^bb0(%o: index):
          %i = linalg.index 0 : index
          %t = tensor.from_elements %i : tensor<index>
          %s = linalg.reduce ins(%x : tensor<4xindex>) outs(%t : tensor<index>) dimensions = [0] (%e: index, %a: index) {
            %j = linalg.index 0 : index
            %n = arith.addi %a, %j : index
            linalg.yield %n : index
          }
          %v = tensor.extract %s[] : tensor<index>
          %again = linalg.index 0 : index
          %w = arith.addi %v, %again : index
          linalg.yield %w : index
        } -> tensor<4xindex>
        return %r : tensor<4xindex>""",
    )
    merged = module.apply("cse")
    assert op_counts(merged)["linalg.index"] == 2
    assert merged.run(np.arange(4)).tolist() == merged.compile()(np.arange(4)).tolist() == [6, 8, 10, 12]


def test_cse_keeps_a_masked_op_and_the_sign_of_a_zero():
    module = function(
        "(%v: vector<2xi32>, %mask: vector<2xi1>) -> (i32, i32, f32, f32, vector<2xf32>, vector<2xf32>)",
        """%all = vector.reduction <add>, %v : vector<2xi32> into i32
        %some = vector.mask %mask { vector.reduction <add>, %v : vector<2xi32> into i32 } : vector<2xi1> -> i32
        %plus = arith.constant 0.0 : f32
        %minus = arith.constant -0.0 : f32
        %pluses = arith.constant dense<0.0> : vector<2xf32>
        %minuses = arith.constant dense<-0.0> : vector<2xf32>
        return %all, %some, %plus, %minus, %pluses, %minuses : i32, i32, f32, f32, vector<2xf32>, vector<2xf32>""",
    )
    total, some, *zeros = module.apply("cse").run(np.int32([3, 4]), np.array([True, False]))
    assert (total, some, [np.signbit(zero).all() for zero in zeros]) == (7, 3, [False, True, False, True])
