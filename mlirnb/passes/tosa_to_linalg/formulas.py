"""How each elementwise TOSA op computes one element."""

from collections.abc import Callable
from typing import Any

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import IntegerType, f32, i1, i64

from mlirnb.ir.types import bit_width, is_float, is_unsigned
from mlirnb.passes.building import Term
from mlirnb.passes.building.elements import computing_type, limits, signless
from mlirnb.passes.tosa_lowering import Lowering, is_zero

Formula = Callable[..., Term]
"""Takes the `Lowering`, then one element of each broadcast operand."""


def _sigmoid(b: Lowering, x: Term) -> Term:
    return (1 / (1 + (-x.to(computing_type(x.type))).apply(math.ExpOp))).to(x.type)


def _mul(b: Lowering, x: Term, y: Term) -> Term:
    result, shift = signless(b.op.result), b.op.operands[2]
    if is_float(result) or is_zero(shift):
        return x.to(result) * y.to(result)
    amount = b.scalar(shift, i64)
    half = (1 << amount).to(i64, unsigned=True) >> 1
    return ((x.to(i64) * y.to(i64) + half) >> amount).to(result)


def _negate(b: Lowering, x: Term) -> Term:
    if is_float(x.type) or bit_width(x.type) >= 64:
        return -x
    wide = IntegerType(32 if bit_width(x.type) <= 16 else 64)
    input_zp, output_zp = b.op.operands[1:]
    has_offset = not (is_zero(input_zp) and is_zero(output_zp))
    offset = b.scalar(input_zp, wide) + b.scalar(output_zp, wide) if has_offset else 0
    return (offset - x.to(wide)).clip(*limits(b.op.result)).to(x.type)


def _arithmetic_right_shift(b: Lowering, x: Term, amount: Term) -> Term:
    shifted = x.apply(arith.ShRSIOp, x, amount)
    if not b.op.flag("round"):
        return shifted
    last_bit_out = x.apply(arith.ShRSIOp, x, amount.maximum(1) - 1) & 1
    return shifted + (amount > 0).select(last_bit_out, 0)


def maximum(b: Lowering, x: Term, y: Term | float) -> Term:
    return x.maximum_number(y) if b.op.ignores_nan else x.maximum(y)


def minimum(b: Lowering, x: Term, y: Term | float) -> Term:
    return x.minimum_number(y) if b.op.ignores_nan else x.minimum(y)


def _clamp(b: Lowering, x: Term) -> Term:
    properties: dict[str, Any] = b.op.properties
    return minimum(b, maximum(b, x, properties["min_val"].value.data), properties["max_val"].value.data)


def _cast(b: Lowering, x: Term) -> Term:
    target, unsigned = signless(b.op.result), is_unsigned(b.op.result)
    if target == i1 and x.type != i1:
        return x.compare("une" if is_float(x.type) else "ne", 0)
    if is_float(x.type) and is_float(target) and x.type != target and bit_width(x.type) == bit_width(target):
        return x.to(f32).to(target)
    if not is_float(x.type) or is_float(target):
        return x.to(target)
    # To the nearest integer, saturating. The greatest integer may be no float, but the one after it is.
    low, high = limits(b.op.result)
    rounded = x.to(computing_type(x.type)).apply(math.RoundEvenOp)
    converted = rounded.is_nan().select(0, rounded.maximum(low)).to(target, unsigned=unsigned)
    return (rounded >= high + 1).select(high, converted)


FORMULAS: dict[str, Formula] = {
    "abs": lambda b, x: abs(x),
    "add": lambda b, x, y: x + y,
    "arithmetic_right_shift": _arithmetic_right_shift,
    "bitwise_and": lambda b, x, y: x & y,
    "bitwise_not": lambda b, x: ~x,
    "bitwise_or": lambda b, x, y: x | y,
    "bitwise_xor": lambda b, x, y: x ^ y,
    "cast": _cast,
    "ceil": lambda b, x: x.apply(math.CeilOp),
    "clamp": _clamp,
    "clz": lambda b, x: x.apply(math.CountLeadingZerosOp),
    "cos": lambda b, x: x.apply(math.CosOp),
    "equal": lambda b, x, y: x == y,
    "erf": lambda b, x: x.apply(math.ErfOp),
    "exp": lambda b, x: x.apply(math.ExpOp),
    "floor": lambda b, x: x.apply(math.FloorOp),
    "greater": lambda b, x, y: x > y,
    "greater_equal": lambda b, x, y: x >= y,
    "intdiv": lambda b, x, y: x / y,
    "log": lambda b, x: x.apply(math.LogOp),
    "logical_and": lambda b, x, y: x & y,
    "logical_left_shift": lambda b, x, y: x << y,
    "logical_not": lambda b, x: ~x,
    "logical_or": lambda b, x, y: x | y,
    "logical_right_shift": lambda b, x, y: x.apply(arith.ShRUIOp, x, y),
    "logical_xor": lambda b, x, y: x ^ y,
    "maximum": maximum,
    "minimum": minimum,
    "mul": _mul,
    "negate": _negate,
    "pow": lambda b, x, y: x.apply(math.PowFOp, x, y),
    "reciprocal": lambda b, x: 1 / x,
    "rsqrt": lambda b, x: x.apply(math.RsqrtOp),
    "select": lambda b, condition, x, y: condition.select(x, y),
    "sigmoid": _sigmoid,
    "sin": lambda b, x: x.apply(math.SinOp),
    "sub": lambda b, x, y: x - y,
    "tanh": lambda b, x: x.apply(math.TanhOp),
}
