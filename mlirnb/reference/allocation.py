"""Allocation that refuses what cannot fit. Linux would grant it, and kill the process once it is used."""

import ctypes
from collections.abc import Iterable, Sequence
from math import prod
from typing import Any

import numpy as np
import psutil

from mlirnb.ir.elements import Array
from mlirnb.ir.types import Typed, element_of, has_identity_layout, is_vector, strides_of, type_of
from mlirnb.reference.budget import budget
from mlirnb.reference.semantics import Undefined, Unsupported, expect, storage
from mlirnb.target import cgroups

MOST_DIMENSIONS = 64
UNCHECKED_BYTES = 2**26
"""Asking the system what is free costs more than a small allocation does."""


def available_bytes() -> int:
    return min([psutil.virtual_memory().available, *cgroups.memory_left()])


def require_addressable(shape: Sequence[int], itemsize: int) -> None:
    """For an array that may take no memory: a view, a splat, or one without elements."""
    sizes = list(map(int, shape))
    if min(sizes, default=0) < 0:
        raise Undefined(f"the sizes {sizes} must not be negative")
    if len(sizes) > MOST_DIMENSIONS:
        raise Unsupported(f"NumPy has no arrays of more than {MOST_DIMENSIONS} dimensions")
    if prod(filter(None, sizes)) * itemsize >= 2**63:
        raise MemoryError(f"the sizes {sizes} need more memory than 64 bits can address")


def require_room(shape: Sequence[int], itemsize: int) -> None:
    require_addressable(shape, itemsize)
    if (count := prod(map(int, shape))) > budget.get().most_elements:
        raise MemoryError(f"an array of {count:,} elements is more than a check has room for")
    if (wanted := count * itemsize) > UNCHECKED_BYTES and wanted > (free := available_bytes()):
        raise MemoryError(
            f"it needs {wanted / 2**30:,.1f} GiB of memory, and {free / 2**30:,.1f} GiB are available"
        )


def zeros(shape: Sequence[int], dtype: np.dtype[Any]) -> Array:
    require_room(shape, dtype.itemsize)
    array = np.empty(shape, dtype)
    # Writing claims the pages now, so that the next allocation sees that they are gone.
    array.fill(0)
    return array


def copied(array: Array) -> Array:
    """A contiguous, writable copy. The original may be a splat that takes no room."""
    require_room(array.shape, array.itemsize)
    return np.array(array, order="C")


def contiguous(array: Array) -> Array:
    flags = array.flags
    return array if flags.c_contiguous and flags.aligned else copied(array)


def read_only(array: Array) -> Array:
    view = array.view()
    view.setflags(write=False)
    return view


def aligned(shape: Sequence[int], dtype: Any, alignment: int) -> Array:
    """Uninitialized memory whose address is a multiple of `alignment`."""
    size = prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + alignment, np.uint8)
    return np.ndarray(shape, dtype, raw, -ctypes.addressof(ctypes.c_char.from_buffer(raw.data)) % alignment)


def as_bits(array: Array) -> Array:
    """`as_strided` goes through the array interface, which has no name for bf16."""
    if array.dtype.hasobject:
        raise Unsupported("mlirnb cannot do this with integers of more than 64 bits")
    return array.view(f"u{array.itemsize}")


def has_layout(array: Array, value: Typed) -> bool:
    """Whether `array` has the strides that the type of `value` declares."""
    if has_identity_layout(value) and not is_vector(element_of(value)):
        return array.flags.c_contiguous
    if (strides := strides_of(value)) is None or array.size == 0:
        return True
    actual = zip(array.shape, array.strides, strides)
    return all(
        size == 1 or wanted is None or stride == wanted * array.itemsize for size, stride, wanted in actual
    )


def laid_out(shape: list[int], typed: Typed) -> Array:
    """Zeros with the strides that a memref type asks for."""
    buffer, strides = zeros(shape, storage(typed)), strides_of(typed)
    if strides is None or has_layout(buffer, typed):
        return buffer
    known = [stride for stride in strides if stride is not None]
    expect(min(known, default=0) >= 0, f"it cannot allocate a buffer with the strides of {type_of(typed)}")
    span = 1 + sum((size - 1) * stride for size, stride in zip(shape, strides) if stride)
    steps = [0] * len(shape)
    for d, stride in reversed(list(enumerate(strides))):
        if stride is None:
            steps[d] = span
            span *= shape[d]
        else:
            steps[d] = stride
    return strided(zeros([span], buffer.dtype), shape, [step * buffer.itemsize for step in steps])


def strided(corner: Array, shape: Sequence[int], byte_strides: Iterable[int]) -> Array:
    """A view that starts where `corner` does. The caller has seen to it that it stays in bounds."""
    require_addressable(shape, corner.itemsize)
    # A stride so long can be in bounds only if it is never taken.
    steps = [step if abs(step) < 2**63 else 0 for step in map(int, byte_strides)]
    return np.lib.stride_tricks.as_strided(as_bits(corner), shape, steps).view(corner.dtype)
