"""Integers without a width, for sizes and positions.

Each is kept as a sum of products and knows its bounds. That settles most questions about a reshape or a slice, on
which a solver of bits would work for minutes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import reduce
from math import gcd
from typing import Any

from mlirnb.smt.terms import (
    BOOL,
    CONSTANT,
    FALSE,
    TRUE,
    Bool,
    Sort,
    Term,
    in_order,
    make,
    new_name,
    unknown,
)

SUM, WRAP = "sum", "wrap"
LEAST, GREATEST = -(2**63), 2**63 - 1


class Int(Term):
    __slots__ = ("below", "high", "low")
    low: int
    high: int
    below: Int | None
    """A size that it is a position in."""

    def __add__(self, other: Int | int) -> Int:
        summands = _summands(self)
        summands.update(_summands(integer(other)))
        return _sum(summands)

    __radd__ = __add__

    def __neg__(self) -> Int:
        return self * -1

    def __sub__(self, other: Int | int) -> Int:
        return self + -other

    def __rsub__(self, other: int) -> Int:
        return -self + other

    def __mul__(self, other: Int | int) -> Int:
        products = Counter[Int]()
        for a, a_factor in _summands(self).items():
            for b, b_factor in _summands(integer(other)).items():
                products[_product([*_factors(a), *_factors(b)])] += a_factor * b_factor
        return _sum(products)

    __rmul__ = __mul__

    def __floordiv__(self, other: Int | int) -> Int:
        return _divided(self, integer(other))[0]

    def __mod__(self, other: Int | int) -> Int:
        return _divided(self, integer(other))[1]

    def __le__(self, other: Int | int) -> Bool:
        room = other - self
        if room.low >= 0 or room.high < 0:
            return TRUE if room.low >= 0 else FALSE
        if _leads_negative(room):
            return ~make(BOOL, "<=", ZERO, -1 - room)
        return make(BOOL, "<=", ZERO, room)

    def __lt__(self, other: Int | int) -> Bool:
        return self + 1 <= other

    def __ge__(self, other: Int | int) -> Bool:
        return integer(other) <= self

    def __gt__(self, other: Int | int) -> Bool:
        return integer(other) < self

    def equals(self, other: Int | int) -> Bool:
        gap = self - other
        if gap.low > 0 or gap.high < 0:
            return FALSE
        return Term.equals(-gap if _leads_negative(gap) else gap, ZERO)

    def unless(self, condition: Bool, other: Int) -> Int:
        return bounded(super().unless(condition, other), min(self.low, other.low), max(self.high, other.high))

    def with_operands(self, operands: Iterable[Term]) -> Int:
        return bounded(super().with_operands(operands), self.low, self.high)

    def maximum(self, other: Int | int) -> Int:
        a, b = in_order([self, integer(other)])
        return bounded((a <= b).select(b, a), max(a.low, b.low), max(a.high, b.high))

    def minimum(self, other: Int | int) -> Int:
        a, b = in_order([self, integer(other)])
        return bounded((a <= b).select(a, b), min(a.low, b.low), min(a.high, b.high))

    def ceildiv(self, other: Int | int) -> Int:
        return (self + other - 1) // other

    def fits_index(self) -> Bool:
        return (self >= LEAST) & (self <= GREATEST)

    def wrapped(self) -> Int:
        """To 64 bits with a sign."""
        if self.fits_index() is TRUE:
            return self
        plain = sum((_unwrapped(part) * factor for part, factor in _summands(self).items()), ZERO)
        if plain.known is not None:
            return integer((plain.known - LEAST) % 2**64 + LEAST)
        return plain if plain.fits_index() is TRUE else bounded(make(INT, WRAP, plain), LEAST, GREATEST)


INT = Sort("Int", Int)


def bounded(term: Any, low: int, high: int, below: Int | None = None) -> Int:
    """Notes what is true of `term` whatever its unknowns are."""
    term.low, term.high = max(low, getattr(term, "low", low)), min(high, getattr(term, "high", high))
    term.below = getattr(term, "below", None) if below is None else below
    return term


def integer(number: Int | int) -> Int:
    if isinstance(number, Int):
        return number
    return bounded(make(INT, CONSTANT, detail=int(number)), int(number), int(number))


ZERO, ONE = integer(0), integer(1)


def unknown_integer(name: str, *operands: Term, low: int = LEAST, high: int = GREATEST) -> Int:
    return bounded(unknown(INT, name, *operands), low, high)


def any_position(size: Int) -> Int:
    """A new unknown. Whoever asks about it must add that it is below `size`, unless that is a constant."""
    if size.high <= 1:
        return ZERO
    return bounded(unknown(INT, new_name()), 0, size.high - 1, size)


def product(numbers: Iterable[Int]) -> Int:
    return reduce(Int.__mul__, numbers, ONE)


def _summands(term: Int) -> Counter[Int]:
    """The factor of each. A constant is a multiple of `ONE`."""
    if term.operator == SUM:
        return Counter(dict(zip(term.operands, term.detail)))
    return Counter({term: 1} if term.known is None else {ONE: term.known})


def _sum(summands: Mapping[Int, int]) -> Int:
    parts = in_order(part for part, factor in summands.items() if factor)
    factors = tuple(summands[part] for part in parts)
    if all(part is ONE for part in parts):
        return integer(sum(factors))
    if factors == (1,):
        return parts[0]
    ends = [sorted((part.low * factor, part.high * factor)) for part, factor in zip(parts, factors)]
    low, high = map(sum, zip(*ends))
    return bounded(make(INT, SUM, *parts, detail=factors), low, high)


def _leads_negative(term: Int) -> bool:
    """Of a term and its negation, exactly one does."""
    return term.operator == SUM and term.detail[-1] < 0


def _factors(term: Int) -> list[Int]:
    if term is ONE:
        return []
    return list(term.operands) if term.operator == "*" else [term]


def _product(factors: list[Int]) -> Int:
    if len(factors) < 2:
        return factors[0] if factors else ONE
    low = high = 1
    for factor in factors:
        corners = [a * b for a in (low, high) for b in (factor.low, factor.high)]
        low, high = min(corners), max(corners)
    return bounded(make(INT, "*", *factors), low, high)


def _unwrapped(term: Int) -> Int:
    """Sums and products wrap alike whether their operands have wrapped or not."""
    return product(factor.operands[0] if factor.operator == WRAP else factor for factor in _factors(term))


def _split(dividend: Int, divisor: Int) -> tuple[Int, Int]:
    """The summands that are multiples of `divisor`, divided by it, and the others."""
    ((unit, scale), *more), multiples, others = _summands(divisor).items(), Counter[Int](), Counter[Int]()
    needed = Counter(_factors(unit))
    for part, factor in _summands(dividend).items():
        held = Counter(_factors(part))
        if not more and needed <= held and factor % scale == 0:
            multiples[_product(list((held - needed).elements()))] = factor // scale
        else:
            others[part] = factor
    return _sum(multiples), _sum(others)


def _divided(dividend: Int, divisor: Int) -> tuple[Int, Int]:
    """Rounding down. They mean nothing unless `divisor` is positive."""
    if divisor.high <= 0:
        return ZERO, ZERO
    whole, rest = _split(dividend, divisor)
    if rest.below is divisor or (rest.low >= 0 and rest.high < max(divisor.low, 1)):
        return whole, rest
    if (size := divisor.known) is not None:
        if rest.low // size == rest.high // size:
            return whole + rest.low // size, rest - rest.low // size * size
        for common in sorted({gcd(size, factor) for factor in _summands(rest).values()} - {1}, reverse=True):
            coarse, fine = _split(rest, integer(common))
            if fine.low >= 0 and fine.high < common:
                quotient, remainder = _divided(coarse, integer(size // common))
                return whole + quotient, remainder * common + fine
    ends = [end // by for end in (rest.low, rest.high) for by in (max(divisor.low, 1), divisor.high)]
    quotient = bounded(make(INT, "div", rest, divisor), min(ends), max(ends))
    return whole + quotient, bounded(make(INT, "mod", rest, divisor), 0, divisor.high - 1, divisor)
