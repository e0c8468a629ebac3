"""The formulas on single numbers that several dialects share."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from mlirnb.smt import floats
from mlirnb.smt.bits import Bits, bits
from mlirnb.smt.floats import Float, float_format
from mlirnb.smt.integers import Int
from mlirnb.smt.terms import Bool, Sort, in_order, unknown
from mlirnb.symbolic.refinement import choice
from mlirnb.symbolic.values import Scalar, as_bits

F32 = float_format(32, 8)


def at_least_f32(sort: Sort) -> Sort:
    return F32 if sort.kind is Float and sort.width < 32 else sort


def transcendental(name: str, *operands: Any) -> Float:
    """All that is known of it is that equal operands give equal results, and that halves are computed in f32."""
    wide = [x.converted(at_least_f32(x.sort)) if isinstance(x, Float) else x for x in operands]
    return unknown(wide[0].sort, name, *wide).converted(operands[0].sort)


def _extreme(x: Float, y: Float, *, greater: bool) -> Float:
    """NaN wins, and -0 is less than +0."""
    if x is y:
        return x
    x, y = in_order([x, y])
    is_less = x.less(y) | (x.test("fp.isNegative") & y.test("fp.isPositive"))
    number = is_less.select(y, x) if greater else is_less.select(x, y)
    return (x.is_nan() | y.is_nan()).select(floats.nan(x.sort), number)


def loose_extreme(x: Float, y: Float, *, greater: bool, ignores_nan: bool) -> Float:
    """Of two zeros, it may give either."""
    if x is y:
        return x
    x, y = in_order([x, y])
    takes_other = x.is_zero() & y.is_zero() & choice("max" if greater else "min", x, y)
    number = takes_other.select(_extreme(x, y, greater=not greater), _extreme(x, y, greater=greater))
    return x.is_nan().select(y, y.is_nan().select(x, number)) if ignores_nan else number


def unsigned(number: Int) -> Int:
    return (number < 0).select(number + 2**64, number)


def is_less(x: Any, y: Any, *, signed: bool) -> Bool:
    if isinstance(x, Int):
        return x < y if signed else unsigned(x) < unsigned(y)
    return x.less(y, signed=signed)


def _integer_extreme(x: Any, y: Any, *, greater: bool, signed: bool) -> Any:
    if isinstance(x, Int) and signed:
        return x.maximum(y) if greater else x.minimum(y)
    x, y = in_order([x, y])
    return is_less(x, y, signed=signed).select(*((y, x) if greater else (x, y)))


def _wrapping(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda x, y: function(x, y).wrapped() if isinstance(x, Int) else function(x, y)


def _bitwise(function: Callable[[Bits, Bits], Bits]) -> Callable[[Any, Any], Any]:
    return lambda x, y: function(as_bits(x), as_bits(y)).signed() if isinstance(x, Int) else function(x, y)


COMBINING: dict[str, Callable[[Any, Any], Any]] = {
    "addi": _wrapping(operator.add),
    "muli": _wrapping(operator.mul),
    "andi": _bitwise(operator.and_),
    "ori": _bitwise(operator.or_),
    "xori": _bitwise(operator.xor),
    "maxsi": lambda x, y: _integer_extreme(x, y, greater=True, signed=True),
    "maxui": lambda x, y: _integer_extreme(x, y, greater=True, signed=False),
    "minsi": lambda x, y: _integer_extreme(x, y, greater=False, signed=True),
    "minui": lambda x, y: _integer_extreme(x, y, greater=False, signed=False),
    "addf": operator.add,
    "mulf": operator.mul,
    "maximumf": lambda x, y: _extreme(x, y, greater=True),
    "minimumf": lambda x, y: _extreme(x, y, greater=False),
    "maxnumf": lambda x, y: loose_extreme(x, y, greater=True, ignores_nan=True),
    "minnumf": lambda x, y: loose_extreme(x, y, greater=False, ignores_nan=True),
}
"""The ops of arith that a reduction may be made of."""


def strictly(function: Callable[..., Any], *operands: Scalar) -> Scalar:
    """The result is poison if any operand is."""
    return Scalar(function(*(x.value for x in operands)), reduce(operator.or_, (x.poison for x in operands)))


def combined(kind: str, total: Scalar, term: Scalar) -> Scalar:
    return strictly(COMBINING[kind], total, term)


def converted(number: Any, sort: Sort, *, signed: bool = True) -> Any:
    """To a float, or from one integer to another."""
    if sort.kind is Float:
        return (
            number.converted(sort)
            if isinstance(number, Float)
            else floats.from_integer(number, sort, signed=signed)
        )
    return number if number.sort == sort else number.resized(sort.width, signed=signed)


def least_integer(width: int) -> Bits:
    return bits(2 ** (width - 1), width)


def absolute(x: Bits) -> Bits:
    return x.less(0).select(-x, x)


def _bit_is_set(x: Bits, position: int) -> Bool:
    return x.field(position, 1).is_true()


def zeros_before_a_one(x: Bits, *, leading: bool) -> Bits:
    count = x.like(x.width)
    for skipped in reversed(range(x.width)):
        count = _bit_is_set(x, x.width - 1 - skipped if leading else skipped).select(x.like(skipped), count)
    return count


def population(x: Bits) -> Bits:
    return reduce(
        operator.add, (x.field(position, 1).resized(x.width, signed=False) for position in range(x.width))
    )


def integer_power(base: Bits, exponent: Bits) -> Bits:
    power, square = base.like(1), base
    for position in range(base.width):
        power, square = _bit_is_set(exponent, position).select(power * square, power), square * square
    is_unit = base.equals(1) | base.equals(-1)
    return (exponent.less(0) & ~is_unit).select(base.like(0), power)


def float_remainder(x: Float, y: Float) -> Float:
    """C's `fmod`. IEEE's remainder, which SMT-LIB has, rounds the quotient to the nearest instead."""
    nearest = abs(x).apply("fp.rem", abs(y))
    return nearest.less(floats.zero(x.sort)).select(nearest + abs(y), nearest).with_sign_of(x)


def fits(x: Float, width: int, *, signed: bool) -> Bool:
    """Whether its whole part is an integer of that width."""
    whole, limit = x.rounded("RTZ"), floats.power_of_two(x.sort, width - signed)
    low = -limit if signed else floats.zero(x.sort)
    return ~x.is_infinite() & ~whole.less(low) & whole.less(limit)
