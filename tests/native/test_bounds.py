"""The bounds analysis by itself: what it claims must hold for the numbers, and must end with its scope."""

import operator
import random

import pytest
from xdsl.dialects.builtin import IndexType, i8
from xdsl.ir import Block

from mlirnb.native.bounds import Facts, Linear
from mlirnb.native.bounds.arithmetic import (
    RULES,
    greatest,
    induction_variable,
    minimum,
    modulo,
    quotient,
    result_of,
)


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
    expected = [None, None, Linear.anything((0, 20)) * 2, Linear.anything((-3, 30)) * 3]
    known = [(facts.argument(n, expected=rng.choice(expected)), x) for n, x in enumerate(arguments)]
    known += [(Linear(number), number) for number in rng.sample(range(-3, 9), 3)]
    for _ in range(12):
        a, x = rng.choice(known)
        b, y = rng.choice(known)
        name = rng.choice([*SEMANTICS, "loop", "loop", "loop", "select", "mod", "round"])
        if name == "loop" and 0 < y - x < 2**62:
            step = rng.choice([1, 2, 3, 4, 6])
            counts = range(x, y, step)
            known.append((induction_variable(a, b, Linear(step)), rng.choice([counts[0], counts[-1]])))
        elif name == "mod" and b.range[0] > 0 and y > 0:
            known.append((modulo(a, b), x % y))
        elif name == "round" and abs(x) < 2**62:
            step = rng.choice([2, 3, 4, 6])
            known.append(
                (result_of("muli", quotient(a, step), Linear(step)) or Linear.anything(), x // step * step)
            )
        elif name == "select":
            known.append((result_of(name, Linear.anything((-1, 0)), a, b), rng.choice([x, y])))
        elif name in SEMANTICS and (y != 0 or name not in DIVISIONS):
            wrapped = (SEMANTICS[name](x, y) + 2**63) % 2**64 - 2**63
            known.append((result_of(name, a, b) or Linear.anything(), wrapped))
    return known


@pytest.mark.parametrize("may_assume", [False, True])
def test_what_is_established_holds(may_assume):
    rng, claims = random.Random(0), 0
    for _ in range(600):
        arguments = rng.choices([-5, 0, 1, 2, 7, 12, 30, 2**40, 2**63 - 1, -(2**63)], [4] * 7 + [1] * 3, k=2)
        facts = Facts(may_assume=may_assume)
        known = computation(rng, facts, arguments)
        if not facts.hold_for(arguments):
            continue
        assert all(form.range[0] <= number <= form.range[1] for form, number in known)
        assert all(greatest(form).at(arguments) >= number for form, number in known)
        assert all(form.at(arguments) == number for form, number in known if form.is_invariant)
        for (a, x), (b, y) in (rng.sample(known, 2) for _ in range(10)):
            question = Facts(may_assume=may_assume)
            margin = x - y + rng.choice([0, 1])  # The closest that is true, or that is false.
            margin = rng.choice([0, margin, margin])
            if question.establishes(a - b - margin) and question.hold_for(arguments):
                assert x - y >= margin
                claims += 1
    assert claims > 500  # or this would show nothing


@pytest.mark.parametrize("may_assume", [False, True])
def test_a_tile_stays_within_its_size(may_assume):
    facts = Facts(may_assume=may_assume)
    size = facts.argument(0, is_size=True)
    tile = induction_variable(Linear(0), size, Linear(8))
    within = induction_variable(Linear(0), result_of("minsi", size - tile, Linear(8)), Linear(1))
    assert facts.proves(tile + within, size - tile - within - 1)
    assert not facts.establishes(size - tile - within - 2)


def trip(stop, step, start=0):
    return induction_variable(Linear() + start, stop, Linear(step))


@pytest.mark.parametrize("may_assume", [False, True])
def test_whole_tiles_and_the_rest(may_assume):
    facts = Facts(may_assume=may_assume)
    n = facts.argument(0, is_size=True)
    whole = quotient(n, 6) * 6
    assert n - modulo(n, Linear(6)) == whole
    assert (n - whole).range == (0, 5)
    assert facts.proves(n - whole, whole - trip(whole, 6) - 6, n - trip(whole, 6) - 6)
    assert not facts.proves(whole - trip(whole, 6) - 7)
    assert not facts.proves(n - trip(n, 6) - 6)


def test_a_step_that_divides_every_tile_stays_inside_it():
    facts = Facts(may_assume=True)
    n = quotient(facts.argument(0, is_size=True), 6) * 6
    i = trip(n, 96)
    size = minimum(Linear(96), n - i)
    assert facts.proves(size - 6, n - i - size, size - trip(size, 6) - 6, size - trip(size, 3) - 3)
    assert not facts.proves(size - 7)
    assert not facts.proves(size - trip(size, 4) - 4)


def test_a_column_lies_in_one_of_the_panels():
    facts = Facts(may_assume=True)
    n = facts.argument(0, is_size=True)
    panel = quotient(trip(n, 16), 64)
    assert facts.proves(panel, quotient(n + 63, 64) - panel - 1)
    assert not facts.proves(quotient(n, 64) - panel - 1)


def test_a_call_shows_whether_the_last_step_fits():
    facts = Facts(may_assume=True)
    size, stop = facts.argument(0, is_size=True), facts.argument(1)
    assert facts.establishes(size - trip(stop, 6) - 6)
    assert [facts.hold_for(call) for call in ([12, 12], [13, 12], [13, 13], [0, 0])] == [
        True,
        True,
        False,
        True,
    ]


def test_what_is_expected_of_an_argument_is_tested():
    facts = Facts(may_assume=True)
    assert facts.argument(0, expected=Linear.anything((0, 4)) * 6).divisor == 6
    assert [n for n in range(-9, 40) if facts.hold_for([n])] == [0, 6, 12, 18, 24]


def test_an_empty_loop_assumes_nothing():
    facts = Facts(may_assume=True)
    size, trips = facts.argument(0, is_size=True), facts.argument(1)
    with facts.loop(Linear(0), trips):
        assert facts.establishes(size - 4)
    assert [facts.hold_for(call) for call in ([3, 0], [3, 1], [4, 1])] == [True, False, True]
    assert facts.establishes(size - 2)
    assert not facts.hold_for([1, 0])


def test_a_subscript_that_wraps_around_does_not_bound_its_loop():
    facts, i = Facts(may_assume=True), trip(Linear(2**39), 2)
    facts.note_subscript(modulo(i, Linear(8)), Linear(8))
    facts.note_subscript(i - quotient(quotient(i, 4), 2) * 8, Linear(8))
    assert not facts.is_subscript(i)
    facts.note_subscript(i + 1, Linear(2**30))
    assert facts.is_subscript(i)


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
    facts, (result, constant) = Facts(may_assume=False), values(IndexType(), i8)
    with facts.scope():
        facts.learn(result)
        facts.learn(constant, Linear(7), is_invariant=True)
        first = facts.of(result)
    assert (facts.of(result), facts.of(constant).known) == (None, 7)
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
