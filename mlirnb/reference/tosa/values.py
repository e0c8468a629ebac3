"""Tensors as the numbers that they stand for, and back."""

from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.ir.elements import Array
from mlirnb.ir.types import bit_width, integer_range, is_float, is_unsigned
from mlirnb.reference.allocation import require_room
from mlirnb.reference.numbers import rounded, wrapped
from mlirnb.reference.semantics import expect


def require_rank(rank: int, *arrays: Array) -> None:
    """The verifier cannot tell for a tensor whose type is unranked."""
    for array in arrays:
        expect(array.ndim == rank, f"an operand must have rank {rank}, but has the shape {array.shape}")


def single(array: Array) -> Any:
    """The one element of a zero point, a shift or a condition."""
    expect(array.size == 1, f"an operand must hold one element, but has the shape {array.shape}")
    return array.flat[0]


def axis_in(op: TosaOp, array: Array) -> int:
    expect(0 <= op.axis_number < array.ndim, f"axis {op.axis_number} is out of range for rank {array.ndim}")
    return op.axis_number


def exact(array: Array) -> Array:
    """In the widest type of its kind."""
    require_room(array.shape, 8)
    if array.dtype in (np.bool_, np.uint64):
        return array
    return array.astype(np.int64 if array.dtype.kind in "iu" else np.float64)


def stored(numbers: Any, result: SSAValue) -> Array:
    return rounded(numbers, result) if is_float(result) else wrapped(numbers, result)


def clipped(numbers: Array, result: SSAValue) -> Array:
    return np.clip(numbers, *integer_range(bit_width(result), unsigned=is_unsigned(result)))


def larger(op: TosaOp) -> np.ufunc:
    return np.fmax if op.ignores_nan else np.maximum


def smaller(op: TosaOp) -> np.ufunc:
    return np.fmin if op.ignores_nan else np.minimum


def least(op: TosaOp, array: Array, *, greatest: bool = False) -> Any:
    """What the maximum of no elements is, or with `greatest` the minimum."""
    if array.dtype.kind == "f":
        if op.ignores_nan:
            return np.nan
        return np.inf if greatest else -np.inf
    if array.dtype == np.bool_:
        return greatest
    low, high = integer_range(bit_width(op.operands[0]), unsigned=is_unsigned(op.operands[0]))
    return high if greatest else low
