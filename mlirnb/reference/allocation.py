"""Allocation that refuses what cannot fit. Linux would grant it, and kill the process once it is used."""

import ctypes
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
import psutil

from mlirnb.ir.elements import Array
from mlirnb.reference.budget import budget
from mlirnb.reference.semantics import expect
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
