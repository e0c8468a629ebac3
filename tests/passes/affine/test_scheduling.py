"""Tiling, interchange, unrolling and threads for affine loops, against what brute force says of their dependences."""

import random
from itertools import product

import numpy as np
import pytest

import mlirnb

from helpers.common import assert_agree, function, op_counts, reasons

T = "memref<40x40xi32>"


def stencil(read, write="%i + 9, %j + 9", bounds=("0 to 7", "0 to %n")):
    return function(
        f"(%m: {T}, %n: index)",
        f"""%three = arith.constant 3 : i32
        affine.for %i = {bounds[0]} {{
          affine.for %j = {bounds[1]} {{
            %x = affine.load %m[{read}] : {T}
            %y = arith.muli %x, %three : i32
            affine.store %y, %m[{write}] : {T}
          }}
        }}
        return""",
    )


def test_a_refusal_names_the_dependence():
    module = stencil("%i + 8, %j + 10")
    for schedule in ("affine-loop-interchange{order=1,0}", "affine-loop-tile{sizes=2,2}", "parallelize"):
        assert reasons(module.trace(schedule))[0] == (
            "affine.load at <text>:5:13 must stay after affine.store at <text>:7:13 of an earlier iteration, since they touch "
            f"the same element of %m. Over {'(%i), the direction is (<)' if schedule == 'parallelize' else '(%i, %j), the direction is (<, >)'}"
        )


@pytest.mark.parametrize("seed", range(30))
def test_what_is_allowed_keeps_the_values_and_what_is_harmless_is_allowed(seed, rng):
    chance, step = random.Random(seed), 1 + seed % 2
    shift, scale = [chance.randint(-2, 2) for _ in range(2)], chance.choice([1, 1, 2])
    module = stencil(
        f"%i * {scale} + {9 + shift[0]}, %j + {9 + shift[1]}",
        f"%i * {scale} + 9, %j + 9",
        ("0 to 7", f"1 to 8 step {step}"),
    )
    points = list(product(range(7), range(1, 8, step)))
    distances = [
        (c - a, d - b)
        for (a, b), (c, d) in product(points, points)
        if (scale * (c - a), d - b) == tuple(shift)
    ]
    backwards = any(i * j < 0 for i, j in distances)
    memory = rng.integers(0, 99, (40, 40), "i")
    for schedule in ("affine-loop-interchange{order=1,0}", "affine-loop-tile{sizes=3,2}"):
        trace = module.trace(schedule)
        assert len(trace) == (0 if backwards else 1)
        assert_agree(module.run, trace.result.run, memory, np.int64(0))
    outer = [step.op.regions[0][0].arguments[0].name for step in module.trace("parallelize")][:1]
    assert (outer == ["i"]) == (not any(i for i, _ in distances))


@pytest.mark.parametrize("n", [-3, 0, 2, 9, 13])
def test_unrolling_keeps_every_iteration(upstream, rng, n):
    module = stencil("%i + 9, %j + 7", bounds=("0 to 2", "1 to %n step 2"))
    unrolled = module.apply("affine-loop-unroll{factor=3}")
    assert op_counts(unrolled)["affine.store"] == 4
    for execute in (unrolled.run, lambda *arguments: upstream.run(unrolled, *arguments)):
        assert_agree(module.run, execute, rng.integers(0, 99, (40, 40), "i"), np.int64(n))


def test_raised_loops_take_a_schedule(upstream, rng):
    a, b = rng.integers(0, 9, (2, 9, 9))
    raised = mlirnb.from_einsum("ik,kj->ij", a, b).apply("lower-to-loops,raise-scf-to-affine")
    trace = raised.trace(
        "affine-loop-interchange{order=0,2,1},affine-loop-tile{sizes=4,4,4},parallelize{op=%i_tile},affine-loop-unroll"
    )
    assert [step.pattern for step in trace][:3] == [
        "interchange_loops",
        "tile_affine_loops",
        "parallelize_affine_loop",
    ]
    assert_agree(np.matmul, trace.result.compile(), a, b)
    upstream.opt(trace.result)
