"""The bounds analysis by itself: what it claims must hold for the numbers, and must end with its scope."""

import operator
import random

import pytest
from xdsl.dialects.builtin import IndexType, f32, i8
from xdsl.ir import Block

from mlirnb.native.bounds import Facts, Linear
from mlirnb.native.bounds.arithmetic import RULES, induction_variable, result_of


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


SEMANTICS = {
    **{"addi": operator.add, "subi": operator.sub, "muli": operator.mul, "minsi": min, "maxsi": max},
    **{"divsi": truncated, "remsi": lambda a, b: a - truncated(a, b) * b},
    **{"divui": lambda a, b: a % 2**64 // (b % 2**64), "remui": lambda a, b: a % 2**64 % (b % 2**64)},
    **{
        "floordivsi": operator.floordiv,
        "ceildivsi": lambda a, b: -(-a // b),
        "shrsi": lambda a, b: a >> min(b % 2**64, 63),
    },
}
DIVISIONS = ("divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi")


def values(*types):
    return Block(arg_types=types).args


def test_every_binary_rule_is_tried():
    assert RULES.keys() - SEMANTICS.keys() == {"select", "index_cast", "extsi", "trunci"}


def computation(rng, facts, arguments):
    """Pairs of what is known of a number, and the number, at one point of a random program."""
    known = [(facts.argument(position), number) for position, number in enumerate(arguments)]
    known += [(Linear(number), number) for number in rng.sample(range(-3, 9), 3)]
    for _ in range(12):
        a, x = rng.choice(known)
        b, y = rng.choice(known)
        name = rng.choice([*SEMANTICS, "loop", "loop", "select"])
        if name == "loop" and 0 < y - x < 2**62:
            step = rng.choice([1, 2, 3])
            counts = range(x, y, step)
            known.append((induction_variable(a, b, Linear(step)), rng.choice([counts[0], counts[-1]])))
        elif name == "select":
            known.append((result_of(name, Linear.anything((-1, 0)), a, b), rng.choice([x, y])))
        elif name in SEMANTICS and (y != 0 or name not in DIVISIONS):
            wrapped = (SEMANTICS[name](x, y) + 2**63) % 2**64 - 2**63
            known.append((result_of(name, a, b) or Linear.anything(), wrapped))
    return known


@pytest.mark.parametrize("may_assume", [False, True])
def test_what_is_established_holds(may_assume):
    rng, claims = random.Random(0), 0
    for _ in range(1500):
        arguments = rng.choices([-5, 0, 1, 2, 7, 30, 2**40, 2**63 - 1, -(2**63)], [4] * 6 + [1] * 3, k=2)
        facts = Facts(may_assume=may_assume)
        known = computation(rng, facts, arguments)
        if not facts.hold_for(arguments):
            continue
        assert all(form.range[0] <= number <= form.range[1] for form, number in known)
        for (a, x), (b, y) in (rng.sample(known, 2) for _ in range(10)):
            question = Facts(may_assume=may_assume)
            if question.establishes(a - b) and question.hold_for(arguments):
                assert x >= y
                claims += 1
    assert claims > 1000  # or this would show nothing


@pytest.mark.parametrize("may_assume", [False, True])
def test_a_tile_stays_within_its_size(may_assume):
    facts = Facts(may_assume=may_assume)
    size = facts.argument(0, is_size=True)
    tile = induction_variable(Linear(0), size, Linear(8))
    within = induction_variable(Linear(0), result_of("minsi", size - tile, Linear(8)), Linear(1))
    assert facts.proves(tile + within, size - tile - within - 1)
    assert not facts.establishes(size - tile - within - 2)


def test_an_assumption_is_a_condition_on_the_arguments():
    facts = Facts(may_assume=True)
    size, trips = facts.argument(0, is_size=True), facts.argument(1)
    room = size - induction_variable(Linear(0), trips, Linear(1)) - 1
    assert not facts.proves(room)
    assert facts.establishes(room)
    assert [facts.hold_for([5, trips]) for trips in (-1, 5, 6, -(2**50))] == [True, True, False, False]
    assert not Facts(may_assume=False).establishes(room)


def test_a_result_that_may_wrap_is_unknown():
    byte = Linear.anything((0, 100))
    assert result_of("addi", byte, Linear(27), within=(-128, 127)).range == (27, 127)
    assert result_of("addi", byte, Linear(28), within=(-128, 127)) is None


def test_facts_end_with_their_scope():
    facts, (result, mask, constant) = Facts(may_assume=False), values(IndexType(), f32, i8)
    with facts.scope():
        facts.learn(result)
        facts.learn_prefix(mask, Linear(3))
        facts.learn(constant, Linear(7), is_invariant=True)
        first = facts.of(result)
    assert (facts.of(result), facts.prefix_of(mask), facts.of(constant).known) == (None, None, 7)
    with facts.scope():
        facts.learn(result)
        assert facts.proves(first - first)
        assert not facts.proves(facts.of(result) - first)
        with pytest.raises(AssertionError, match="defined once"):
            facts.learn(result, first)


def test_a_long_chain_of_bounds_ends_the_search():
    facts = Facts(may_assume=True)
    form = size = facts.argument(0, is_size=True)
    for _ in range(3000):
        form = result_of("minsi", form, form + 1)
    assert facts.proves(form)
    assert not facts.proves(form - size - 1)
