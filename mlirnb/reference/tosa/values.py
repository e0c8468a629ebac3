"""Tensors as the numbers that they stand for, and back."""

from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.ir.elements import Array
from mlirnb.ir.types import bit_width, integer_range, is_float, is_unsigned
from mlirnb.reference.allocation import require_room
from mlirnb.reference.numbers import rounded, wrapped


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
        return np.nan if op.ignores_nan else np.inf if greatest else -np.inf
    if array.dtype == np.bool_:
        return greatest
    return integer_range(bit_width(op.operands[0]), unsigned=is_unsigned(op.operands[0]))[greatest]
