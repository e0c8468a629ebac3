"""StableHLO's element types in NumPy, and the conversions between them."""

from typing import Any

import numpy as np

from mlirnb.ir.elements import Array, holds_integers
from mlirnb.ir.types import Typed, bit_width, is_float, is_unsigned
from mlirnb.reference.allocation import as_bits, require_room
from mlirnb.reference.numbers import rounded, saturated, wrapped
from mlirnb.reference.semantics import expect, storage

FAR = 2**62
"""Past the end of any tensor, with room to add an offset."""


def converted(array: Any, typed: Typed) -> Array:
    """Floats round to the nearest, and integers wrap. A float that becomes an integer is cut off, and saturates."""
    array, dtype = np.asarray(array), storage(typed)
    if array.dtype == dtype and (dtype == np.bool_ or bit_width(typed) == 8 * dtype.itemsize):
        return array
    require_room(array.shape, 24)
    if is_float(typed):
        return rounded(array, typed)
    if dtype == np.bool_:
        return array != 0
    if holds_integers(array):
        return wrapped(array, typed)
    return saturated(np.trunc(in_double(array)), typed, as_unsigned=is_unsigned(typed))


def in_double(array: Array) -> Array:
    require_room(array.shape, 8)
    return array.astype(np.float64, copy=False)


def in_total_order(array: Array) -> Array:
    """Integers that compare as IEEE's totalOrder does: -NaN < -inf < -0 < +0 < inf < NaN."""
    if holds_integers(array):
        return array
    bits = as_bits(array).view(f"i{array.itemsize}")
    return np.where(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits)


def as_indices(array: Array) -> Array:
    """Signed, whatever their type. A huge unsigned index stays out of range, and does not become negative."""
    require_room(array.shape, 16)
    nearer = np.minimum(array, np.uint64(FAR)) if array.dtype == np.uint64 else array
    return np.clip(nearer.astype(np.int64), -FAR, FAR)


def listed(array: Array, count: int, what: str) -> list[int]:
    """An operand that holds a number for each dimension."""
    expect(array.shape == (count,), f"its {what} must have the shape ({count},), not {array.shape}")
    return array.tolist()


def same_shape(arrays: Any) -> tuple[int, ...]:
    """The verifier cannot tell where sizes are dynamic."""
    first, *others = dict.fromkeys(array.shape for array in arrays)
    if others:
        expect(False, f"its operands have the different shapes {first} and {others[0]}")
    return first
