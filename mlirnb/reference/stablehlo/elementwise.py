"""Elementwise ops. Where the specification leaves a result open, it is the one that XLA gives on a CPU."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np

from mlirnb.dialects import chlo, stablehlo
from mlirnb.dialects.stablehlo import ElementwiseOp, HloOp
from mlirnb.ir.elements import Array, holds_integers
from mlirnb.ir.types import bit_width, is_float, is_unsigned
from mlirnb.reference.allocation import as_bits, require_room
from mlirnb.reference.numbers import bit_length, maximum, minimum, population, signed, unsigned
from mlirnb.reference.scalars import RELATIONS, WORKING_BYTES, truncating_quotient
from mlirnb.reference.semantics import expect, semantics, storage
from mlirnb.reference.stablehlo.functions import IN_DOUBLE
from mlirnb.reference.stablehlo.values import converted, in_double, in_total_order, same_shape

Formula = Callable[..., Any]


def _quotient(op: HloOp, x: Array, y: Array) -> Array:
    """Dividing by zero sets all bits. The least integer, divided by -1, wraps to itself."""
    return np.where(y == 0, ~np.zeros_like(x), truncating_quotient(x, y))


def _power(op: HloOp, base: Array, exponent: Array) -> Array:
    """A negative exponent gives a fraction, which is cut off."""
    whole = np.power(base, np.where(exponent < 0, exponent & 1, exponent))
    return np.where((exponent >= 0) | (np.abs(base) == 1), whole, 0)


def _logical_shift(shift: np.ufunc) -> Formula:
    def formula(op: HloOp, x: Array, y: Array) -> Array:
        amount = unsigned(y, op.result)
        return np.where(amount < bit_width(op.result), shift(unsigned(x, op.result), amount & 63), 0)

    return formula


def _arithmetic_shift(op: HloOp, x: Array, y: Array) -> Array:
    return signed(x, op.result) >> np.minimum(unsigned(y, op.result), 63).astype(np.int64)


def _high_half(op: HloOp, x: Array, y: Array) -> Array:
    width = bit_width(op.result)
    wide = object if width > 32 else np.uint64 if is_unsigned(op.result) else np.int64
    return np.asarray(x.astype(wide) * y.astype(wide) >> width, wide)


def _compare(op: HloOp, x: Array, y: Array) -> Array:
    if op.setting("compare_type") == "TOTALORDER":
        x, y = in_total_order(x), in_total_order(y)
    return RELATIONS[op.setting("comparison_direction").lower()](x, y)


def _reduce_precision(op: HloOp, x: Array) -> Array:
    """Rounds the bits of the mantissa, with ties to even. The narrower format has no subnormal numbers."""
    own, reduced = ml_dtypes.finfo(x.dtype), x
    if (dropped := own.nmant - op.setting("mantissa_bits")) > 0:
        bits = as_bits(x)
        nearly_half = 2 ** (dropped - 1) - 1
        reduced = np.asarray((bits + nearly_half + (bits >> dropped & 1)) >> dropped << dropped).view(x.dtype)
    if (exponent_bits := op.setting("exponent_bits")) < own.nexp:
        greatest_exponent, size = 2 ** (exponent_bits - 1) - 1, np.abs(in_double(reduced))
        size = np.where(size >= 2.0 ** (greatest_exponent + 1), np.inf, size)
        size = np.where(size < 2.0 ** (1 - greatest_exponent), 0, size)
        reduced = converted(np.copysign(size, in_double(x)), op.result)
    return np.where(np.isnan(x), x, reduced)


ON_ANY_TYPE: dict[str, Formula] = {
    **{name: getattr(np, name) for name in "abs add ceil floor multiply square subtract".split()},
    "and": np.bitwise_and,
    "clamp": lambda low, x, high: minimum(maximum(x, low), high),
    "conj": np.asarray,
    "convert": np.asarray,
    "divide": np.divide,
    "imag": np.zeros_like,
    "is_finite": np.isfinite,
    "is_inf": np.isinf,
    "is_neg_inf": lambda x: np.isinf(x) & np.signbit(x),
    "is_pos_inf": lambda x: np.isinf(x) & ~np.signbit(x),
    "maximum": maximum,
    "minimum": minimum,
    "negate": np.negative,
    "next_after": lambda x, y: np.where(x == y, y, np.nextafter(x, y)),
    "not": np.invert,
    "or": np.bitwise_or,
    "real": np.asarray,
    "remainder": np.fmod,
    "round_nearest_even": np.rint,
    "select": np.where,
    "sign": lambda x: np.where(x == 0, x, np.sign(x)),
    "xor": np.bitwise_xor,
}
"""NumPy does these as the specification says, in the operands' own type. Its sum of booleans is their `or`."""

ON_INTEGERS: dict[str, Formula] = {
    "count_leading_zeros": lambda op, x: bit_width(op.result) - bit_length(unsigned(x, op.result)),
    "divide": _quotient,
    "mulhi": _high_half,
    "popcnt": lambda op, x: population(unsigned(x, op.result)),
    "power": _power,
    "remainder": lambda op, x, y: np.where(y == 0, x, np.fmod(x, y)),
    "shift_left": _logical_shift(np.left_shift),
    "shift_right_arithmetic": _arithmetic_shift,
    "shift_right_logical": _logical_shift(np.right_shift),
}

WITH_SETTINGS: dict[str, Formula] = {"compare": _compare, "reduce_precision": _reduce_precision}

MAY_HAVE_RANK_0 = {"stablehlo.select": [0], "stablehlo.clamp": [0, 2]}


def computed(op: HloOp, *operands: Array) -> Array:
    """The result of an elementwise op, for operands of any shapes that broadcast."""
    name = op.name.partition(".")[2]
    if name in WITH_SETTINGS:
        numbers = WITH_SETTINGS[name](op, *operands)
    elif name in ON_INTEGERS and holds_integers(operands[0]):
        numbers = ON_INTEGERS[name](op, *operands)
    elif name in IN_DOUBLE:
        numbers = IN_DOUBLE[name](*map(in_double, operands))
    else:
        numbers = ON_ANY_TYPE[name](*operands)
    return converted(numbers, op.result)


CLASSES = [*stablehlo.DIALECT.operations, *chlo.DIALECT.operations]


@semantics(*(kind for kind in CLASSES if issubclass(kind, ElementwiseOp)))
def elementwise(op: HloOp, *operands: Array) -> Array:
    spread = MAY_HAVE_RANK_0.get(op.name, ())
    shape = same_shape(x for position, x in enumerate(operands) if x.ndim or position not in spread)
    require_room(shape, WORKING_BYTES)
    return computed(op, *operands)


@semantics("stablehlo.bitcast_convert")
def bitcast_convert(op: HloOp, array: Array) -> Array:
    """An element splits into narrower ones along a last dimension, with its lowest bits first, or the reverse."""
    dtype, old, new = storage(op.result), bit_width(op.operands[0]), bit_width(op.result)
    require_room([*array.shape, max(old // new, 1)], WORKING_BYTES)
    bits = unsigned(as_bits(array), op.operands[0])
    shifts = np.arange(0, max(old, new), min(old, new), dtype=np.uint64)
    if new < old:
        bits = bits[..., None] >> shifts
    elif new > old:
        expect(array.shape[-1:] == shifts.shape, f"the last size of {array.shape} must be {len(shifts)}")
        bits = np.bitwise_or.reduce(bits << shifts, -1)
    bits = np.asarray(unsigned(bits, op.result))
    return (
        bits.astype(f"u{dtype.itemsize}").view(dtype) if is_float(op.result) else converted(bits, op.result)
    )
