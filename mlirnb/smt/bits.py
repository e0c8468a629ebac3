"""Integers of a fixed width, which wrap and have no sign of their own."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache, reduce

from mlirnb.smt.integers import INT, SUM, WRAP, Int, bounded, integer
from mlirnb.smt.terms import BOOL, CONSTANT, Bool, Sort, Term, make, truth

SIGNED, UNSIGNED, FROM_INT = "signed", "bv2nat", "int2bv"

ON_CONSTANTS: dict[str, Callable[[Bits, Bits], int]] = {
    "bvadd": lambda a, b: a.known + b.known,
    "bvsub": lambda a, b: a.known - b.known,
    "bvmul": lambda a, b: a.known * b.known,
    "bvand": lambda a, b: a.known & b.known,
    "bvor": lambda a, b: a.known | b.known,
    "bvxor": lambda a, b: a.known ^ b.known,
    "bvshl": lambda a, b: a.known << min(b.known, a.width),
    "bvlshr": lambda a, b: a.known >> min(b.known, a.width),
    "bvashr": lambda a, b: a.signed().known >> min(b.known, a.width),
}
NEUTRAL = {"bvadd": 0, "bvsub": 0, "bvmul": 1, "bvor": 0, "bvxor": 0, "bvshl": 0, "bvlshr": 0, "bvashr": 0}
"""As the second operand."""


class Bits(Term):
    __slots__ = ()

    @property
    def width(self) -> int:
        return self.sort.width

    def like(self, number: Bits | int) -> Bits:
        return number if isinstance(number, Bits) else bits(number, self.width)

    def apply(self, name: str, other: Bits | int) -> Bits:
        other = self.like(other)
        if name in ON_CONSTANTS and self.operator == other.operator == CONSTANT:
            return self.like(ON_CONSTANTS[name](self, other))
        if name in NEUTRAL and other.known == NEUTRAL[name]:
            return self
        if name in ("bvadd", "bvmul", "bvor", "bvxor") and self.known == NEUTRAL[name]:
            return other
        return make(self.sort, name, self, other)

    def __add__(self, other: Bits | int) -> Bits:
        return self.apply("bvadd", other)

    def __sub__(self, other: Bits | int) -> Bits:
        return self.apply("bvsub", other)

    def __mul__(self, other: Bits | int) -> Bits:
        return self.apply("bvmul", other)

    def __and__(self, other: Bits | int) -> Bits:
        return self.apply("bvand", other)

    def __or__(self, other: Bits | int) -> Bits:
        return self.apply("bvor", other)

    def __xor__(self, other: Bits | int) -> Bits:
        return self.apply("bvxor", other)

    def __lshift__(self, other: Bits | int) -> Bits:
        return self.apply("bvshl", other)

    def __neg__(self) -> Bits:
        return self.like(0) - self

    def shifted_right(self, amount: Bits | int, *, signed: bool) -> Bits:
        return self.apply("bvashr" if signed else "bvlshr", amount)

    def equals(self, other: Bits | int) -> Bool:
        return super().equals(self.like(other))

    def less(self, other: Bits | int, *, signed: bool = True) -> Bool:
        other = self.like(other)
        if self is other:
            return truth(False)
        if self.operator == other.operator == CONSTANT:
            return self.as_int(signed=signed) < other.as_int(signed=signed)
        return make(BOOL, "bvslt" if signed else "bvult", self, other)

    def maximum(self, other: Bits | int, *, signed: bool = True) -> Bits:
        return self.less(other, signed=signed).select(self.like(other), self)

    def minimum(self, other: Bits | int, *, signed: bool = True) -> Bits:
        return self.less(other, signed=signed).select(self, self.like(other))

    def is_true(self) -> Bool:
        return self.equals(1) if self.width == 1 else ~self.equals(0)

    def field(self, lowest: int, width: int) -> Bits:
        if self.operator == CONSTANT:
            return bits(self.known >> lowest, width)
        if width == self.width:
            return self
        if lowest == 0 and "_extend" in self.operator:
            return self.operands[0].resized(width, signed="sign" in self.operator)
        return make(bit_vector(width), f"(_ extract {lowest + width - 1} {lowest})", self)

    def resized(self, width: int, *, signed: bool = True) -> Bits:
        if width <= self.width:
            return self.field(0, width)
        if self.operator == CONSTANT:
            return bits(self.as_int(signed=signed).known, width)
        extension = "sign_extend" if signed else "zero_extend"
        return make(bit_vector(width), f"(_ {extension} {width - self.width})", self)

    def above(self, lower: Bits) -> Bits:
        return make(bit_vector(self.width + lower.width), "concat", self, lower)

    def signed(self) -> Int:
        return self.as_int(signed=True)

    def as_int(self, *, signed: bool) -> Int:
        low = -(2 ** (self.width - 1)) if signed else 0
        high = low + 2**self.width - 1
        if self.operator == CONSTANT:
            return integer((self.known - low) % 2**self.width + low)
        if "zero_extend" in self.operator or (signed and "sign_extend" in self.operator):
            return self.operands[0].as_int(signed="sign" in self.operator)
        if self.operator == FROM_INT and low <= self.operands[0].low and self.operands[0].high <= high:
            return self.operands[0]
        return bounded(make(INT, SIGNED if signed else UNSIGNED, self), low, high)


@cache
def bit_vector(width: int) -> Sort:
    return Sort(f"(_ BitVec {width})", Bits, width)


def bits(number: int, width: int) -> Bits:
    return make(bit_vector(width), CONSTANT, detail=int(number) % 2**width)


def bit(condition: Bool) -> Bits:
    return condition.select(bits(1, 1), bits(0, 1))


def low_bits(number: Int, width: int) -> Bits:
    """Solvers convert slowly, so this converts as little as it can: the low bits of a sum are the sum of those."""
    parts = number.operands
    if number.known is not None:
        return bits(number.known, width)
    if number.operator in (SIGNED, UNSIGNED):
        return parts[0].resized(width, signed=number.operator == SIGNED)
    if number.operator == WRAP and width <= 64:
        return low_bits(parts[0], width)
    if number.operator == SUM:
        return reduce(
            operator.add, (low_bits(part, width) * factor for part, factor in zip(parts, number.detail))
        )
    if number.operator == "*":
        return reduce(operator.mul, (low_bits(part, width) for part in parts))
    return make(bit_vector(width), FROM_INT, number)
