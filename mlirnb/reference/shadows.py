"""Which elements are undefined: poison, or never written.

Each allocation that holds any has a shadow of the same size, in which those elements are not zero. A view finds
its part of the shadow by its address, so slices, reshapes and aliases need no rules of their own.
"""

from typing import Any

import numpy as np

from mlirnb.ir.elements import Array
from mlirnb.reference.allocation import zeros
from mlirnb.reference.ownership import memory_of
from mlirnb.support.interrupts import dropping

JUNK = np.random.default_rng(0).integers(0, 256, 4093 * 8, np.uint8)
"""Of a length that no tile divides."""


def _laid_over(memory: Array, whole: Array, part: Array, dtype: Any) -> Array:
    """The elements of `memory` that lie in it as those of `part` do in `whole`."""
    offset = part.ctypes.data - whole.ctypes.data if part.size else 0
    return np.ndarray(part.shape, dtype, memory, offset, part.strides)


def _junk(dtype: np.dtype[Any], count: int, variant: int) -> Array:
    bits = np.resize((~JUNK if variant else JUNK).view(f"i{dtype.itemsize}"), count)
    if dtype.kind in "iuO":
        return bits.astype(dtype)
    if dtype.kind == "b":
        return bits < 0
    # A NaN survives arithmetic. A large number survives the comparisons that a NaN fails.
    return np.where(bits < 0, -400.0, 400.0) if variant else np.full(count, np.nan)


class Shadows:
    def __init__(self) -> None:
        self._shadows: dict[int, tuple[Any, Array]] = {}

    def find(self, value: Any) -> Array | None:
        """The shadow of `value`, if its allocation has one."""
        if not self._shadows or type(value) is not np.ndarray:
            return None
        if (entry := self._shadows.get(id(whole := memory_of(value)))) is None:
            return None
        return _laid_over(entry[1], whole, value, f"u{value.itemsize}")

    def of(self, array: Array) -> Array:
        """The shadow of `array`, to write to."""
        whole = memory_of(array)
        shadows, key = self._shadows, id(whole)
        if key not in shadows:
            shadows[key] = (
                dropping(shadows, key, whole),
                zeros([whole.size], np.dtype(f"u{whole.itemsize}")).view(np.uint8),
            )
        return _laid_over(shadows[key][1], whole, array, f"u{array.itemsize}")

    def mark(self, array: Array, place: Any, undefined: Any) -> None:
        """Every byte of an undefined element is marked, since a pointer may read any part of it."""
        shadow = self.of(array)
        shadow[place] = (np.asarray(undefined) != 0) * ~shadow.dtype.type(0)

    def undefined(self, value: Any) -> Array | None:
        """Which elements of `value` are, or `None` if none is."""
        shadow = self.find(value)
        return shadow != 0 if shadow is not None and shadow.any() else None

    def marked(self, value: Any, undefined: Any) -> Any:
        """`value` with these elements undefined. It is a copy, since the original may be another value too."""
        if undefined is None or not np.any(undefined):
            return value
        copy = np.array(np.broadcast_arrays(value, undefined)[0], order="C")
        self.mark(copy, ..., undefined)
        return copy

    def scramble(self, value: Any, variant: int) -> None:
        """Gives its undefined elements other contents. The two variants differ in every element."""
        if (undefined := self.undefined(value)) is not None:
            if not value.flags.writeable and value.dtype != object:
                whole = memory_of(value)
                value = _laid_over(whole.ravel("K").view(np.uint8), whole, value, value.dtype)
            value[undefined] = _junk(value.dtype, int(undefined.sum()), variant)
