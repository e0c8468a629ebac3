"""Allocation that refuses what cannot fit. Linux would grant it, and kill the process once it is used."""

import ctypes
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
import psutil

from mlirnb.ir.elements import Array
from mlirnb.ir.types import Typed, element_of, has_identity_layout, is_vector, strides_of, type_of
from mlirnb.reference.budget import budget
from mlirnb.reference.semantics import expect, storage
from mlirnb.target import cgroups

UNCHECKED_BYTES = 2**26
"""Asking the system what is free costs more than a small allocation does."""


def available_bytes() -> int:
    return min([psutil.virtual_memory().available, *cgroups.memory_left()])


def require_room(shape: Sequence[int], itemsize: int) -> None:
    expect(min(shape, default=0) >= 0, f"the sizes {[int(size) for size in shape]} must not be negative")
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
    return array if (flags := array.flags).c_contiguous and flags.aligned else copied(array)


def read_only(array: Array) -> Array:
    (view := array.view()).setflags(write=False)
    return view


def aligned(shape: Sequence[int], dtype: Any, alignment: int) -> Array:
    """Uninitialized memory whose address is a multiple of `alignment`."""
    size = prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + alignment, np.uint8)
    return np.ndarray(shape, dtype, raw, -ctypes.addressof(ctypes.c_char.from_buffer(raw.data)) % alignment)


def as_bits(array: Array) -> Array:
    """`as_strided` goes through the array interface, which has no name for bf16."""
    return array.view(f"u{array.itemsize}")


def has_layout(array: Array, value: Typed) -> bool:
    """Whether `array` has the strides that the type of `value` promises."""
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
    steps, span = (
        list(strides),
        1 + sum((size - 1) * stride for size, stride in zip(shape, strides) if stride),
    )
    for d in reversed(range(len(shape))):
        if steps[d] is None:
            steps[d], span = span, span * shape[d]
    flat = as_bits(zeros([span], buffer.dtype))
    strided = np.lib.stride_tricks.as_strided(flat, shape, [(step or 0) * flat.itemsize for step in steps])
    return strided.view(buffer.dtype)
