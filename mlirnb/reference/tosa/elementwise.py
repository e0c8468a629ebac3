"""Elementwise ops and reductions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlirnb.dialects.tosa.ops import ElementwiseOp, TosaOp
from mlirnb.ir.elements import Array, to_array
from mlirnb.ir.types import bit_width, is_float, is_unsigned
from mlirnb.reference.allocation import require_room
from mlirnb.reference.numbers import bit_length, erf, saturated, signed, unsigned
from mlirnb.reference.semantics import Undefined, expect, semantics
from mlirnb.reference.tosa.values import axis_in, clipped, exact, larger, least, single, smaller, stored


def _shift_amount(op: TosaOp, amount: Array) -> Array:
    expect(
        (amount >= 0) & (amount < bit_width(op.result)),
        f"a shift is out of range for {bit_width(op.result)} bits",
    )
    return amount.astype(np.uint64)


def _arithmetic_right_shift(op: TosaOp, x: Array, y: Array) -> Array:
    value, amount = signed(x, op.result), _shift_amount(op, y).astype(np.int64)
    rounds_up = (amount > 0) & (value >> np.maximum(amount - 1, 0) & 1 == 1)
    return np.where(rounds_up & op.flag("round"), (value >> amount) + 1, value >> amount)


def _intdiv(op: TosaOp, x: Array, y: Array) -> Array:
    expect(y != 0, "division by zero")
    expect((y != -1) | (x != -(2 ** (bit_width(op.result) - 1))), "the quotient overflows")
    return (x - np.fmod(x, y)) // y


def _mul(op: TosaOp, x: Array, y: Array, shift: Array) -> Array:
    amount = int(single(shift))
    expect(0 <= amount <= 63, f"the shift {amount} is out of range")
    return x * y if is_float(op.result) or amount == 0 else (x * y + (1 << (amount - 1))) >> amount


def _negate(op: TosaOp, x: Array, input_zp: Array, output_zp: Array) -> Array:
    if is_float(op.result) or bit_width(op.result) == 64:
        return -x
    return clipped(int(single(output_zp)) - (x.astype(np.int64) - int(single(input_zp))), op.result)


def _clamp(op: TosaOp, x: Array) -> Array:
    low, high = (exact(stored(to_array(op.properties[name]), op.result)) for name in ("min_val", "max_val"))
    return smaller(op)(larger(op)(x, low), high)


def _cast(op: TosaOp, x: Array) -> Array:
    if bit_width(op.result) == 1:
        return x != 0
    if x.dtype.kind == "f" and not is_float(op.result):
        return saturated(np.rint(x), op.result, as_unsigned=is_unsigned(op.result))
    return x


def _plain(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda op, *operands: function(*operands)


ELEMENTWISE: dict[str, Callable[..., Any]] = {
    **{
        name: _plain(getattr(np, name))
        for name in ["abs", "add", "ceil", "cos", "exp", "floor", "log", "pow", "sin", "tanh"]
    },
    **{name: _plain(getattr(np, name)) for name in ["equal", "greater", "greater_equal"]},
    **{
        name: _plain(getattr(np, name))
        for name in ["bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor"]
    },
    **{
        name: _plain(getattr(np, name))
        for name in ["logical_and", "logical_not", "logical_or", "logical_xor"]
    },
    "arithmetic_right_shift": _arithmetic_right_shift,
    "cast": _cast,
    "clamp": _clamp,
    "clz": lambda op, x: bit_width(op.result) - bit_length(unsigned(x, op.result)),
    "erf": _plain(erf),
    "intdiv": _intdiv,
    "logical_left_shift": lambda op, x, y: unsigned(x, op.result) << _shift_amount(op, y),
    "logical_right_shift": lambda op, x, y: unsigned(x, op.result) >> _shift_amount(op, y),
    "maximum": lambda op, x, y: larger(op)(x, y),
    "minimum": lambda op, x, y: smaller(op)(x, y),
    "mul": _mul,
    "negate": _negate,
    "reciprocal": lambda op, x: 1 / x,
    "rsqrt": lambda op, x: 1 / np.sqrt(x),
    "select": _plain(np.where),
    "sigmoid": lambda op, x: 1 / (1 + np.exp(-x)),
    "sub": _plain(np.subtract),
}


@semantics(*(f"tosa.{name}" for name in ELEMENTWISE))
def elementwise(op: ElementwiseOp, *operands: Array) -> Array:
    shapes = [operand.shape for operand in operands[: len(op.tensors)]]
    if len(set(map(len, shapes))) > 1 or any(len(set(sizes) - {1}) > 1 for sizes in zip(*shapes)):
        raise Undefined(f"the shapes {' and '.join(map(str, shapes))} do not broadcast")
    require_room(np.broadcast_shapes(*shapes), 16)
    return stored(ELEMENTWISE[op.name.removeprefix("tosa.")](op, *map(exact, operands)), op.result)


REDUCTIONS: dict[str, Callable[..., Any]] = {
    "tosa.reduce_all": lambda op, x, **along: np.all(x, **along),
    "tosa.reduce_any": lambda op, x, **along: np.any(x, **along),
    "tosa.reduce_sum": lambda op, x, **along: np.sum(x, **along),
    "tosa.reduce_product": lambda op, x, **along: np.prod(x, **along),
    "tosa.reduce_max": lambda op, x, **along: larger(op).reduce(x, initial=least(op, x), **along),
    "tosa.reduce_min": lambda op, x, **along: smaller(op).reduce(
        x, initial=least(op, x, greatest=True), **along
    ),
}


@semantics(*REDUCTIONS)
def reduce(op: TosaOp, array: Array) -> Array:
    return stored(REDUCTIONS[op.name](op, exact(array), axis=axis_in(op, array), keepdims=True), op.result)


@semantics("tosa.argmax")
def argmax(op: TosaOp, array: Array) -> Array:
    """The first of the greatest. Where NaN propagates, that is the first NaN."""
    values, axis = exact(array), axis_in(op, array)
    if values.shape[axis] == 0:
        return stored(np.zeros(values.shape[:axis] + values.shape[axis + 1 :], int), op.result)
    greatest = larger(op).reduce(values, axis, keepdims=True)
    return stored(
        np.argmax((values == greatest) | ((values != values) & (greatest != greatest)), axis), op.result
    )
