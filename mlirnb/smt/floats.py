"""IEEE floats. Whether a solver reads them as such, or as uninterpreted, is decided when they are written out."""

from __future__ import annotations

from functools import cache

from mlirnb.smt.bits import Bits, bit_vector, bits
from mlirnb.smt.terms import BOOL, CONSTANT, Bool, Sort, Term, in_order, make, truth

TO_BITS = "bits"
"""SMT-LIB has one NaN, so the bits of a NaN that was computed are unknown."""


class Float(Term):
    """The `detail` of a constant is its bits."""

    __slots__ = ()

    def __add__(self, other: Float) -> Float:
        if (neutral := zero(self.sort, negative=True)) in (self, other):
            return other if self is neutral else self
        return make(self.sort, "fp.add RNE", self, other)

    def __sub__(self, other: Float) -> Float:
        return self + -other

    def __mul__(self, other: Float) -> Float:
        if (neutral := one(self.sort)) in (self, other):
            return other if self is neutral else self
        return make(self.sort, "fp.mul RNE", self, other)

    def __truediv__(self, other: Float) -> Float:
        return self if other is one(self.sort) else make(self.sort, "fp.div RNE", self, other)

    def __neg__(self) -> Float:
        if self.operator == CONSTANT:
            return from_bits(self.to_bits() ^ 1 << self.sort.width - 1, self.sort)
        return self.operands[0] if self.operator == "fp.neg" else self.apply("fp.neg")

    def __abs__(self) -> Float:
        return self.apply("fp.abs")

    def apply(self, operator: str, *others: Float) -> Float:
        return make(self.sort, operator, self, *others)

    def fused_multiply_add(self, factor: Float, addend: Float) -> Float:
        return make(self.sort, "fp.fma RNE", *in_order([self, factor]), addend)

    def rounded(self, mode: str) -> Float:
        """To a whole number."""
        return self.apply(f"fp.roundToIntegral {mode}")

    def is_nan(self) -> Bool:
        if self.operator == CONSTANT:
            return truth(self.known % 2 ** (self.sort.width - 1) > infinity(self.sort).known)
        return self.test("fp.isNaN")

    def is_zero(self) -> Bool:
        if self.operator == CONSTANT:
            return truth(self.known % 2 ** (self.sort.width - 1) == 0)
        return self.test("fp.isZero")

    def is_infinite(self) -> Bool:
        return self.test("fp.isInfinite")

    def test(self, operator: str, *others: Float) -> Bool:
        return make(BOOL, operator, self, *others)

    def less(self, other: Float) -> Bool:
        return self.test("fp.lt", other)

    def equals(self, other: Float) -> Bool:
        if self.operator == other.operator == CONSTANT:
            return truth(self is other) | (self.is_nan() & other.is_nan())
        return super().equals(other)

    def with_sign_of(self, other: Float) -> Float:
        is_negative = other.is_nan().select(other.to_bits().less(0), other.test("fp.isNegative"))
        return is_negative.select(-abs(self), abs(self))

    def to_bits(self) -> Bits:
        if self.operator == CONSTANT:
            return bits(self.known, self.sort.width)
        if self.operator == _conversion(self.sort):
            return self.operands[0]
        return make(bit_vector(self.sort.width), TO_BITS, self)

    def converted(self, sort: Sort, mode: str = "RNE") -> Float:
        if sort == self.sort:
            return self
        if (
            self.operator == f"{_conversion(self.sort)} RNE"
            and self.operands[0].sort == sort
            and _holds(self.sort, sort)
        ):
            return self.operands[0]
        return make(sort, f"{_conversion(sort)} {mode}", self)

    def truncated(self, width: int, *, signed: bool) -> Bits:
        """It means nothing unless the number fits."""
        return make(bit_vector(width), f"(_ fp.to_{'s' if signed else 'u'}bv {width}) RTZ", self)


@cache
def float_format(width: int, exponent_width: int) -> Sort:
    return Sort(f"(_ FloatingPoint {exponent_width} {width - exponent_width})", Float, width, exponent_width)


def _holds(wide: Sort, narrow: Sort) -> bool:
    return wide.exponent_width >= narrow.exponent_width and _fraction_width(wide) >= _fraction_width(narrow)


def _fraction_width(sort: Sort) -> int:
    return sort.width - sort.exponent_width - 1


def _conversion(sort: Sort, operator: str = "to_fp") -> str:
    return f"(_ {operator} {sort.exponent_width} {sort.width - sort.exponent_width})"


def from_bits(pattern: Bits, sort: Sort) -> Float:
    if pattern.operator == CONSTANT:
        return make(sort, CONSTANT, detail=pattern.known)
    if pattern.operator == TO_BITS and pattern.operands[0].sort == sort:
        return pattern.operands[0]
    return make(sort, _conversion(sort), pattern)


def from_integer(number: Bits, sort: Sort, *, signed: bool, mode: str = "RNE") -> Float:
    return make(sort, f"{_conversion(sort, 'to_fp' if signed else 'to_fp_unsigned')} {mode}", number)


def _constant(sort: Sort, exponent: int, fraction: int = 0) -> Float:
    return make(sort, CONSTANT, detail=exponent << _fraction_width(sort) | fraction)


def zero(sort: Sort, *, negative: bool = False) -> Float:
    return _constant(sort, 2**sort.exponent_width if negative else 0)


def infinity(sort: Sort) -> Float:
    return _constant(sort, 2**sort.exponent_width - 1)


def nan(sort: Sort) -> Float:
    return _constant(sort, 2**sort.exponent_width - 1, 2 ** (_fraction_width(sort) - 1))


def power_of_two(sort: Sort, exponent: int) -> Float:
    """Infinity, past the greatest."""
    return _constant(sort, min(2 ** (sort.exponent_width - 1) - 1 + exponent, 2**sort.exponent_width - 1))


def one(sort: Sort) -> Float:
    return power_of_two(sort, 0)
