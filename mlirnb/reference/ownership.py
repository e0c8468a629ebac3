"""Which allocation a view belongs to, which is what `dealloc` frees and what `reinterpret_cast` may reach."""

from typing import Any

import numpy as np

from mlirnb.ir.elements import Array
from mlirnb.reference.allocation import as_bits, require_addressable, strided
from mlirnb.reference.semantics import expect

ON_WHOLE_ALLOCATIONS = {
    *(f"memref.{name}" for name in "dealloc realloc reinterpret_cast extract_strided_metadata".split()),
    "memref.extract_aligned_pointer_as_index",
    "bufferization.dealloc",
    "mlirnb.call_lowered",
}


def sees_allocations(module: Any) -> bool:
    """The runner's functions print a view's offset in its allocation."""
    return any(
        op.name in ON_WHOLE_ALLOCATIONS
        or op.name.startswith("llvm.")
        or (op.name == "func.func" and op.sym_name.data.startswith("printMemref"))
        for op in module.walk()
    )


class _Fence:
    """In a chain of NumPy's `base`s, this marks where an allocation starts. What lies beyond is someone else's."""

    def __init__(self, array: Array, origin: int) -> None:
        self.array, self.origin, self.__array_interface__ = array, origin, as_bits(array).__array_interface__


def fenced(array: Array, origin: int = 0) -> Array:
    """The same elements, as an allocation of their own in which they have the offset `origin`."""
    return np.asarray(_Fence(array, origin)).view(array.dtype)


def owner_of(array: Array) -> Any:
    """The object that stands for the allocation."""
    link: Any = array
    while not isinstance(link, _Fence) and (link := getattr(link, "base", None)) is not None:
        array = link if isinstance(link, np.ndarray) else array
    return link or array


def memory_of(array: Array) -> Array:
    """The array that NumPy allocated, which may hold several of the program's allocations."""
    while array.base is not None and isinstance(owner := owner_of(array), _Fence):
        array = owner.array
    return array if array.base is None else owner_of(array)


def _extent(array: Array) -> tuple[Array, int]:
    owner = owner_of(array)
    return (owner.array, owner.origin) if isinstance(owner, _Fence) else (owner, 0)


def offset_of(array: Array) -> int:
    whole, origin = _extent(array)
    return origin + (array.ctypes.data - whole.ctypes.data) // array.itemsize


def start_of_allocation(array: Array) -> Array:
    """Its first element. Where a type's offset reaches before the memory that we hold, the first that we do."""
    return restrided(array, max(_extent(array)[1], 0), [], [])


def set_origin(array: Array, origin: int) -> None:
    """Says at which offset the allocation of `array` starts. Padding for alignment lies before 0."""
    if isinstance(owner := owner_of(array), _Fence):
        owner.origin = origin


def bytes_of_allocation(array: Array) -> Array:
    """All of it in one row, which is read-only if `array` is."""
    whole = _extent(array)[0]
    low, high = np.lib.array_utils.byte_bounds(whole) if whole.size else (array.ctypes.data,) * 2
    # It is made from `array`, so that it has the same owner.
    first_byte = strided(array, [1], [array.itemsize]).view(np.uint8)
    return strided(strided(first_byte, [2], [low - array.ctypes.data])[1:], [high - low], [1])


def restrided(array: Array, offset: int, sizes: list[int], strides: list[int]) -> Array:
    """Any view of the allocation that `array` is in."""
    require_addressable(sizes, array.itemsize)
    if 0 in sizes:
        return np.empty(sizes, array.dtype)
    shift, (low, high) = offset - offset_of(array), np.lib.array_utils.byte_bounds(_extent(array)[0])
    first, last = (
        sum(end((size - 1) * stride, 0) for size, stride in zip(sizes, strides)) for end in (min, max)
    )
    start, size = array.ctypes.data + shift * array.itemsize, array.itemsize
    fits = low <= start + first * size and start + (last + 1) * size <= high
    expect(fits, f"the view is out of bounds: it reaches from element {offset + first} to {offset + last}")
    corner = strided(array, [2], [shift * size])[1:]
    return strided(corner, sizes, [stride * size for stride in strides])
