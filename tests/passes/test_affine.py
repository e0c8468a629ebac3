"""Raising loops to affine, and lowering them again."""

import random
from functools import partial
from itertools import count

import numpy as np
import pytest

import mlirnb

from helpers.common import assert_agree, function, op_counts, reasons

CONSTANTS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in range(5))


def loop(bounds, before=""):
    return function(
        "(%n: index, %m: memref<index>)",
        f"""{CONSTANTS}
        scf.for %i = %c0 to %n step %c1 {{
          {before}
          scf.for {bounds} {{ memref.store %j, %m[] : memref<index> }}
        }}
        return""",
    )


def test_the_outer_loop_goes_first_and_bounds_are_composed():
    module = loop(
        "%j = %low to %high step %c2",
        """%twice = arith.muli %i, %c2 : index
        %less = arith.subi %twice, %i : index
        %low = arith.maxsi %less, %c1 : index
        %next = affine.apply affine_map<(d) -> (d + 4)>(%n)
        %either = arith.minsi %next, %twice : index
        %high = arith.minsi %either, %twice : index""",
    )
    trace = module.trace("raise-scf-to-affine")
    assert [op_counts(step.after)["affine.for"] for step in trace] == [1, 2]
    wanted = (
        "max affine_map<(d0) -> (d0, 1)>(%i) to min affine_map<(d0)[s0] -> (s0 + 4, d0 * 2)>(%i)[%n] step 2"
    )
    assert wanted in str(trace.result)


@pytest.mark.parametrize(
    "bounds, before, reason",
    [
        ("%j = %c0 to %n step %n", "", "the step %n is not a constant"),
        ("unsigned %j = %c0 to %n step %c1", "", "unsigned"),
        ("%j = %c0 to %x step %c1", "%x = memref.load %m[] : memref<index>", "%x comes from memref.load"),
        ("%j = %c0 to %x step %c1", "%x = arith.muli %i, %i : index", "neither factor is a constant"),
        ("%j = %x to %n step %c1", "%x = arith.minsi %i, %c2 : index", "only as an upper bound"),
    ],
)
def test_a_loop_that_stays_says_why(bounds, before, reason):
    trace = loop(bounds, before).trace("raise-scf-to-affine")
    assert op_counts(trace.result)["scf.for"] == len(trace) == 1
    assert reason in reasons(trace)[0]


@pytest.mark.parametrize(
    "body, words",
    [
        ("scf.for %i = %n to %n step %n { affine.for %j = 0 to %i {} }", "%i is not a valid symbol"),
        ("affine.for %i = 0 to 4 { %x = arith.muli %i, %i : index\n%y = affine.load %m[%x] : memref<?xf32> }", "%x is not a valid dimension"),
        ("affine.for %i = 0 to 4 { %y = affine.load %m[symbol(%i)] : memref<?xf32> }", "%i is not a valid symbol"),
    ],
)  # fmt: skip
def test_invalid_dimensions_and_symbols(upstream, body, words):
    text = f"func.func @main(%n: index, %m: memref<?xf32>) {{\n{body}\nreturn\n}}"
    with pytest.raises(upstream.Refused):
        upstream.opt(text)
    with pytest.raises(mlirnb.ParseError, match=words):
        mlirnb.parse(text)


def random_nest(chance):
    """It hashes every point that it visits, in order."""
    lines, names = [CONSTANTS], count()

    def define(text):
        lines.append(f"{(name := f'%v{next(names)}')} = {text}")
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
            for counter in known[2:]:
                hashed = define(
                    f"arith.addi {define(f'arith.muli {hashed}, %c3 : index')}, {counter} : index"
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
    for state in (raised, lowering.result, *(step.after for step in lowering[len(lowering) // 2 :][:1])):
        assert_agree(module.run, state.run, *arguments)
    assert_agree(module.run, partial(upstream.run, raised), *arguments)


def test_the_random_nests_are_worth_testing():
    raised = [len(random_nest(random.Random(seed)).trace("raise-scf-to-affine")) for seed in range(12)]
    assert {1, 2, 3} <= set(raised)
