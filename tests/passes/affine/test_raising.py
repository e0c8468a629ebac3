"""Raising loops to affine, and lowering them again."""

import random
from functools import partial
from itertools import count

import numpy as np
import pytest

from helpers.common import assert_agree, function, op_counts

CONSTANTS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in range(5))


def random_nest(chance):
    """It hashes every point that it visits, in order."""
    lines, names = [CONSTANTS], count()

    def define(text):
        name = f"%v{next(names)}"
        lines.append(f"{name} = {text}")
        return name

    def value(known, depth):
        if not depth or chance.random() < 0.3:
            return chance.choice([*known, "%c1", "%c3"])
        a, b = value(known, depth - 1), value(known, depth - 1)
        division = f"affine.apply affine_map<(d) -> ((d - 4) {chance.choice(['mod', 'floordiv', 'ceildiv'])} 3)>({a})"
        binary = (f"arith.{op} {a}, {b} : index" for op in ("addi", "subi", "minsi", "maxsi"))
        return define(chance.choice([*binary, f"arith.muli {a}, %c2 : index", division]))

    def nest(known, hashed):
        if len(known) == 5:
            for variable in known[2:]:
                hashed = define(
                    f"arith.addi {define(f'arith.muli {hashed}, %c3 : index')}, {variable} : index"
                )
            return hashed
        low, high, d = value(known, 2), define(f"arith.addi {value(known, 2)}, %c4 : index"), len(known)
        lines.append(
            f"%r{d} = scf.for %i{d} = {low} to {high} step %c{chance.randint(1, 3)} iter_args(%h{d} = {hashed}) -> index {{"
        )
        lines.append(f"scf.yield {nest([*known, f'%i{d}'], f'%h{d}')} : index }}")
        return f"%r{d}"

    result = nest(["%n", "%m"], "%c1")
    return function("(%n: index, %m: index) -> index", "\n".join([*lines, f"return {result} : index"]))


@pytest.mark.parametrize("seed", range(12))
def test_random_nests_keep_their_values(upstream, seed):
    module, arguments = random_nest(random.Random(seed)), np.array([3, -2])
    raised = module.apply("raise-scf-to-affine")
    lowering = raised.trace("lower-affine")
    assert not any(name.startswith("affine.") for name in op_counts(lowering.result))
    halfway = lowering[len(lowering) // 2].after if len(lowering) else raised
    for state in (raised, halfway, lowering.result):
        assert_agree(module.run, state.run, *arguments)
    assert_agree(module.run, partial(upstream.run, raised), *arguments)


def test_the_random_nests_are_worth_testing():
    raised = [len(random_nest(random.Random(seed)).trace("raise-scf-to-affine")) for seed in range(12)]
    assert {1, 2, 3} <= set(raised)
