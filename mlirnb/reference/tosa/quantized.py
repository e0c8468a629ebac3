"""Fixed-point scaling and lookup tables."""

from typing import Any

import numpy as np

from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.ir.elements import Array
from mlirnb.ir.types import bit_width, integer_range, is_unsigned
from mlirnb.reference.numbers import signed, unsigned
from mlirnb.reference.scalars import require_same_sizes
from mlirnb.reference.semantics import expect, semantics
from mlirnb.reference.tosa.values import exact, single, stored


def scaled(value: Any, multiplier: Any, shift: Any, *, double_round: bool = False) -> Array:
    """`value * multiplier / 2**shift`, rounding halves up, as 32 bits."""
    value, multiplier, shift = (np.asarray(x).astype(np.int64) for x in (value, multiplier, shift))
    expect((shift >= 0) & (shift <= 63), "a shift is out of range: it must be from 0 to 63")
    rounding = np.where(shift > 0, 1 << np.maximum(shift - 1, 0), 0)
    if double_round:
        rounding = rounding + np.where(shift > 31, np.where(value >= 0, 1 << 30, -(1 << 30)), 0)
    return ((value * multiplier + rounding) >> shift).astype(np.int32)


@semantics("tosa.apply_scale", per_element=True)
def apply_scale(op: TosaOp, value: Any, multiplier: Any, shift: Any) -> Array:
    require_same_sizes((value, multiplier, shift), op)
    return stored(
        scaled(value, multiplier, shift, double_round=op.choice("rounding_mode") == "DOUBLE_ROUND"), op.result
    )


@semantics("tosa.rescale")
def rescale(
    op: TosaOp, array: Array, multiplier: Array, shift: Array, input_zp: Array, output_zp: Array
) -> Array:
    from_unsigned = op.flag("input_unsigned") or is_unsigned(op.operands[0])
    to_unsigned = op.flag("output_unsigned") or is_unsigned(op.result)
    expect(array.ndim > 0 or not op.flag("per_channel"), "per_channel needs an input of rank 1 or more")
    channels = array.shape[-1:] if op.flag("per_channel") else (1,)
    expect(
        multiplier.shape == shift.shape == channels, f"multiplier and shift must have the size {channels[0]}"
    )
    read_input, read_output = (unsigned if flag else signed for flag in (from_unsigned, to_unsigned))
    values, zero = (read_input(x, op.operands[0]).astype(np.int64) for x in (exact(array), single(input_zp)))
    double_round = op.choice("rounding_mode") == "DOUBLE_ROUND"
    result = scaled(values - zero, multiplier, shift, double_round=double_round)
    result = (
        (result + read_output(single(output_zp), op.result).astype(np.int32))
        .astype(np.int64)
        .reshape(array.shape)
    )
    return stored(
        np.clip(result, *integer_range(min(bit_width(op.result), 32), unsigned=to_unsigned)), op.result
    )


@semantics("tosa.table")
def table(op: TosaOp, array: Array, entries: Array) -> Array:
    length = 256 if array.dtype == np.int8 else 513
    expect(entries.shape == (length,), f"the table must have the size {length}, not {entries.size}")
    values, entries = exact(array), exact(entries)
    if length == 256:
        return stored(entries[values + 128], op.result)
    position, fraction = np.divmod(values + 32768, 128)
    return stored(entries[position] * 128 + (entries[position + 1] - entries[position]) * fraction, op.result)
