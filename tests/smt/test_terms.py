"""Terms are simplified as they are made, and read in several ways. None of that may change what they mean."""

import operator
import random

import pytest

from mlirnb.smt import floats
from mlirnb.smt.as_integers import SCALED, TEMPLATES
from mlirnb.smt.bits import ON_CONSTANTS, bit, bit_vector, bits, low_bits
from mlirnb.smt.integers import Int, any_position, integer, unknown_integer
from mlirnb.smt.smtlib import ARITHMETIC, EXACT, Script
from mlirnb.smt.terms import BOOL, TRUE, all_of, make, new_name, unknown

SECONDS = 120
ON_INTS = {
    "+": (operator.add, operator.add),
    "-": (operator.sub, operator.sub),
    "*": (operator.mul, operator.mul),
    "max": (Int.maximum, max),
    "min": (Int.minimum, min),
    "<": (lambda a, b: (a < b).select(a, b + 1), lambda a, b: a if a < b else b + 1),
    "==": (lambda a, b: a.equals(b).select(integer(7), b), lambda a, b: 7 if a == b else b),
    "wrap": (lambda a, b: (a * 2**61 + b).wrapped(), lambda a, b: (a * 2**61 + b + 2**63) % 2**64 - 2**63),
}
DIVISIONS = [operator.floordiv, operator.mod]


def expression(rng, leaves, divisors, depth):
    """A term, and its value in Python."""
    if not depth or rng.random() < 0.1:
        return rng.choice(leaves)
    term, value = expression(rng, leaves, divisors, depth - 1)
    by, by_value = rng.choice(divisors)
    if (kind := rng.random()) < 0.35:
        divide = rng.choice(DIVISIONS)
        return divide(term, by), divide(value, by_value)
    other, other_value = expression(rng, leaves, divisors, depth - 1)
    if kind < 0.7:
        return term * by + other, value * by_value + other_value
    on_terms, on_numbers = rng.choice(list(ON_INTS.values()))
    return on_terms(term, other), on_numbers(value, other_value)


@pytest.mark.parametrize("seed", range(4))
def test_integers_keep_their_values_and_their_bounds(solver, seed):
    rng = random.Random(seed)
    size, length = unknown_integer(new_name(), low=0, high=99), rng.randint(1, 9)
    divisors = [(size, length), (size * 4, length * 4), *((integer(n), n) for n in (1, 2, 3, 4, 6, 12))]
    unknowns = [(any_position(x), rng.randrange(n)) for x, n in divisors if x.known != 1]
    unknowns += [(size, length), (unknown_integer(new_name()), rng.randint(-20, 20))]
    leaves = [*unknowns, *((integer(n), n) for n in (-3, 0, 5))]
    cases = [expression(rng, leaves, divisors, 3) for _ in range(150)]
    values = solver.example(all_of(x.equals(n) for x, n in unknowns), [x for x, _ in cases], SECONDS)
    for term, expected in cases:
        assert term.low <= values[term] == expected <= term.high


def on_bits(x, y):
    yield from (
        x.apply(name, y)
        for name in (*ON_CONSTANTS, "bvudiv", "bvurem", "bvsdiv", "bvsrem")
        if name[:2] == "bv"
    )
    yield from (x.apply(name, places) for name in ("bvshl", "bvlshr", "bvashr") for places in (0, 2, 4, 9))
    for signed in (False, True):
        wide = x.resized(7, signed=signed)
        yield from (bit(x.less(y, signed=signed)), wide, wide.resized(5), wide.field(1, 3), wide.resized(2))
        yield from (wide.as_int(signed=True), wide.as_int(signed=False))
        yield low_bits(x.as_int(signed=signed) * y.signed() * 3 - 5, 6)
        yield low_bits(x.as_int(signed=signed) // 3, 6).signed()
    yield x & 3


@pytest.mark.parametrize("reading", [EXACT, ARITHMETIC], ids=["exact", "arithmetic"])
def test_bits_are_the_same_as_constants_as_unknowns_and_as_integers(solver, reading):
    for a, b in [(0, 0), (8, 15), (15, 1), (7, 3), (9, 0), (11, 13), (5, 12)]:
        x, y = (unknown(bit_vector(4), name) for name in "xy")
        pins, terms, folded = (
            x.equals(a) & y.equals(b),
            list(on_bits(x, y)),
            list(on_bits(bits(a, 4), bits(b, 4))),
        )
        values = solver.example(pins, folded, SECONDS)
        claims = [
            term.equals(values[constant])
            for term, constant in zip(terms, folded)
            if reading is EXACT or y not in term.operands or term.operator in TEMPLATES.keys() - SCALED.keys()
        ]
        assert solver.ask(Script(pins & ~all_of(claims), reading), SECONDS).outcome == "unsat"
        assert solver.ask(Script(pins, reading), SECONDS).outcome == "sat"


def test_the_shortcuts_for_floats_are_true(solver):
    half, single = floats.float_format(16, 5), floats.float_format(32, 8)
    x, y, one = unknown(half, "x"), unknown(half, "y"), floats.one(half)
    minus_zero = floats.zero(half, negative=True)
    pairs = [
        (x + minus_zero, make(half, "fp.add RNE", x, minus_zero)),
        (x - y, make(half, "fp.sub RNE", x, y)),
        (x * one, make(half, "fp.mul RNE", x, one)),
        (x / one, make(half, "fp.div RNE", x, one)),
        (-(-x), make(half, "fp.neg", make(half, "fp.neg", x))),  # noqa: B002
        (-one, make(half, "fp.neg", one)),
        (x.converted(single).converted(half, "RTZ"), make(half, "(_ to_fp 5 11) RTZ", x.converted(single))),
    ]
    for short, long in pairs:
        assert short is not long
        assert solver.decide(~make(BOOL, "=", short, long), SECONDS) == "unsat"
    assert (x + floats.zero(half)).equals(x) is not TRUE
