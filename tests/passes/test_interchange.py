"""`linalg-interchange` keeps the values, and `compile` keeps the order."""

import random
import re
from itertools import permutations

import numpy as np
import pytest

from helpers.common import assert_agree, function, type_of

SIZES = (2, 5, 3)
"""Of the matmul's loops."""
A, B, C = (np.arange(m * n, dtype="f").reshape(m, n) % 7 for m, n in ((2, 3), (3, 5), (2, 5)))
MATMUL = function(
    "(%a: memref<2x3xf32>, %b: memref<3x5xf32>, %c: memref<2x5xf32>)",
    "linalg.matmul ins(%a, %b : memref<2x3xf32>, memref<3x5xf32>) outs(%c : memref<2x5xf32>)\nreturn",
)


@pytest.mark.parametrize("order", list(permutations(range(3)))[1:], ids=str)
def test_compile_keeps_the_chosen_order(order):
    trace = MATMUL.trace(
        f"linalg-generalize-named-ops,linalg-interchange{{order={','.join(map(str, order))}}}"
    )
    assert [step.pattern for step in trace] == ["generalize", "interchange"]
    kernel = trace.result.compile()
    assert re.findall(r"in range\((\d+)\)", kernel.source) == [str(SIZES[loop]) for loop in order]
    assert_agree(MATMUL.run, kernel, A, B, C)


@pytest.mark.parametrize("seed", range(25))
def test_random_interchanges_keep_the_values(seed, rng):
    chance = random.Random(seed)
    sizes = [chance.randint(1, 4) for _ in range(chance.randint(2, 4))]
    loops = range(len(sizes))
    read, kept = chance.sample(loops, len(sizes)), chance.sample(loops, chance.randint(0, len(sizes)))
    x, out = (rng.integers(-9, 9, [sizes[d] for d in dims]) for dims in (read, kept))
    maps = ", ".join(
        f"affine_map<({', '.join(f'd{d}' for d in loops)}) -> ({', '.join(f'd{d}' for d in dims)})>"
        for dims in (read, kept)
    )
    iterators = ", ".join('"parallel"' if d in kept else '"reduction"' for d in loops)
    module = function(
        f"(%x: {type_of(x)}, %out: {type_of(out)}) -> {type_of(out)}",
        f"""%r = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} ins(%x : {type_of(x)}) outs(%out : {type_of(out)}) {{
        ^bb0(%a: i64, %sum: i64):
          %i = linalg.index {chance.choice(loops)} : index
          %n = arith.index_cast %i : index to i64
          %term = arith.muli %a, %n : i64
          %more = arith.addi %sum, %term : i64
          linalg.yield %more : i64
        }} -> {type_of(out)}
        return %r : {type_of(out)}""",
    )
    order = chance.choice(list(permutations(loops))[1:])
    (step,) = module.trace(f"linalg-interchange{{order={','.join(map(str, order))}}}")
    assert_agree(module.run, step.after.run, x, out)
    assert_agree(module.run, step.after.apply("lower-to-loops").run, x, out)
