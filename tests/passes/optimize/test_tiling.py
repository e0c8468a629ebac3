"""Tiles, and other new orders of an op's iterations, keep every result or are declined."""

import numpy as np
import pytest

import mlirnb

from helpers.common import assert_agree, assert_same, function, op_counts, reasons, type_of
from helpers.layers import numbers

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
    array = rng.integers(-40, 40, (3, 4))
    module = reduction(body, array)
    trace = module.trace(schedule)
    assert_agree(module.run, trace.result.run, array, np.array(1))
    assert bool(len(trace)) == UPDATES[body]
    assert (
        UPDATES[body]
        or "d0 and d1 update the same element of %o in a way that does not commute" in reasons(trace)[0]
    )


@pytest.mark.parametrize("schedule", ["linalg-tile{sizes=2}", "linalg-tile{sizes=1,3}"])
def test_tiles_that_keep_the_order_need_nothing_to_commute(schedule):
    array = np.arange(12).reshape(3, 4)
    trace = reduction(next(iter(UPDATES)), array).trace(schedule)
    assert len(trace) > 0 and not trace.refusals
    assert trace.result.run(array, np.array(0)) == np.polyval(np.arange(12), 31)


@pytest.mark.parametrize("schedule", REORDERINGS)
def test_the_last_write_wins_along_a_diagonal(schedule):
    array = np.arange(12).reshape(3, 4)
    module = reduction("%y = arith.addi %x, %x : i64", array, "i + k", "tensor<6xi64>")
    assert module.apply(schedule).run(array, np.zeros(6, int)).tolist() == [0, 8, 16, 18, 20, 22]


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


@pytest.mark.parametrize("dynamic", [False, True], ids=["static", "dynamic"])
@pytest.mark.parametrize(
    "schedule",
    [
        "linalg-tile{sizes=4,0,3}",
        "linalg-interchange{order=2,0,1},linalg-tile{sizes=8,5,16},linalg-vectorize{width=4 rows=2},parallelize",
        "linalg-tile{sizes=8,8},linalg-tile{sizes=3,0,2},parallelize",
        "pack-operands{width=8},linalg-vectorize",
        "parallelize",
    ],
)
def test_schedules_that_users_write(upstream, rng, schedule, dynamic):
    a, b = numbers(rng, (19, 11), "i"), numbers(rng, (11, 22), "i")
    module = mlirnb.from_einsum("ik,kj->ij", a, b, dynamic=dynamic)
    scheduled = module.apply(schedule)
    assert_agree(module.run, scheduled.compile(), a, b)
    assert ("scf.parallel" in op_counts(scheduled)) == ("parallelize" in schedule)
    assert_same(upstream.run(scheduled, a, b), a @ b)


def test_tiles_know_where_they_are(rng):
    t = "tensor<7x9xindex>"
    module = function(
        f"(%x: tensor<20xindex>, %out: {t}) -> {t}",
        f"""%r = linalg.generic {{indexing_maps = [affine_map<(i, j) -> (2 * i + j - j + 3)>, affine_map<(i, j) -> (i, j)>],
            iterator_types = ["parallel", "parallel"]}} ins(%x : tensor<20xindex>) outs(%out : {t}) {{
        ^bb0(%a: index, %o: index):
          %i = linalg.index 0 : index
          %j = linalg.index 1 : index
          %p = arith.muli %a, %j : index
          %s = arith.addi %p, %i : index
          linalg.yield %s : index
        }} -> {t}
        return %r : {t}""",
    )
    for schedule in ("linalg-tile{sizes=2,4}", "linalg-tile{sizes=3},linalg-vectorize{width=4}"):
        assert_agree(
            module.run, module.apply(schedule).compile(), numbers(rng, 20, "l"), numbers(rng, (7, 9), "l")
        )
