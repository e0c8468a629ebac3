"""How each elementwise TOSA op computes one element."""

from collections.abc import Callable
from typing import Any

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import IntegerType, f32, i1, i64
from xdsl.ir import Operation

from mlirnb.ir.types import bit_width, is_float, is_unsigned
from mlirnb.passes.building import Term
from mlirnb.passes.tosa_lowering import Lowering, computing_type, is_zero, limits, signless

Formula = Callable[..., Term]
"""Takes the `Lowering`, then one element of each broadcast operand."""


def _op(op_type: type[Operation]) -> Formula:
    return lambda b, *elements: elements[0].apply(op_type, *elements)


def _abs(b: Lowering, x: Term) -> Term:
    return x if x.unsigned else x.apply(math.AbsFOp if is_float(x.type) else math.AbsIOp)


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
    offset = (
        0
        if is_zero(input_zp) and is_zero(output_zp)
        else b.scalar(input_zp, wide) + b.scalar(output_zp, wide)
    )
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
    "abs": _abs,
    "add": lambda b, x, y: x + y,
    "arithmetic_right_shift": _arithmetic_right_shift,
    "bitwise_and": lambda b, x, y: x & y,
    "bitwise_not": lambda b, x: ~x,
    "bitwise_or": lambda b, x, y: x | y,
    "bitwise_xor": lambda b, x, y: x ^ y,
    "cast": _cast,
    "ceil": _op(math.CeilOp),
    "clamp": _clamp,
    "clz": _op(math.CountLeadingZerosOp),
    "cos": _op(math.CosOp),
    "equal": lambda b, x, y: x.equals(y),
    "erf": _op(math.ErfOp),
    "exp": _op(math.ExpOp),
    "floor": _op(math.FloorOp),
    "greater": lambda b, x, y: x > y,
    "greater_equal": lambda b, x, y: x >= y,
    "intdiv": lambda b, x, y: x / y,
    "log": _op(math.LogOp),
    "logical_and": lambda b, x, y: x & y,
    "logical_left_shift": lambda b, x, y: x << y,
    "logical_not": lambda b, x: ~x,
    "logical_or": lambda b, x, y: x | y,
    "logical_right_shift": _op(arith.ShRUIOp),
    "logical_xor": lambda b, x, y: x ^ y,
    "maximum": maximum,
    "minimum": minimum,
    "mul": _mul,
    "negate": _negate,
    "pow": _op(math.PowFOp),
    "reciprocal": lambda b, x: 1 / x,
    "rsqrt": _op(math.RsqrtOp),
    "select": lambda b, condition, x, y: condition.select(x, y),
    "sigmoid": _sigmoid,
    "sin": _op(math.SinOp),
    "sub": lambda b, x, y: x - y,
    "tanh": _op(math.TanhOp),
}
