"""Which of MLIR's types a kernel can hold, and what its source calls them."""

from collections.abc import Sequence
from math import prod

from xdsl.dialects.builtin import BFloat16Type, Float16Type, Float32Type, Float64Type

from mlirnb.ir.types import (
    Typed,
    bit_width,
    element_of,
    is_integer,
    is_tensor,
    is_unsigned,
    is_vector,
    shape_of,
    type_of,
)
from mlirnb.native.intrinsics import KERNEL_GLOBALS
from mlirnb.native.limits import MOST_LANES, NotNative

NATIVE_FLOATS = (Float16Type, BFloat16Type, Float32Type, Float64Type)
SHORTEST_ROW, MOST_PIECES = 4, 64


def _has_native_elements(typed: Typed) -> bool:
    """Only these are known to be numbers. A value of another type, such as a user's, may be any Python object."""
    element = element_of(typed)
    if not is_integer(element):
        return isinstance(element, NATIVE_FLOATS)
    width = bit_width(element)
    return width in (8, 16, 32, 64) if is_unsigned(element) else 0 < width <= 64


def _rows_and_lanes(shape: Sequence[int]) -> list[int]:
    """A vector is held as rows. Those that would be very short, or very many, are joined with their neighbours."""
    *outer, lanes = shape or (1,)
    while outer and (lanes < SHORTEST_ROW or prod(outer) * lanes.bit_count() > MOST_PIECES):
        lanes *= outer.pop()
    return [prod(outer), lanes] if prod(outer) > 1 else [lanes]


class TypeNames:
    """Those of one kernel. Every value gets its type's name here before the kernel can touch it."""

    def __init__(self) -> None:
        self.definitions: dict[str, str] = {}
        """A line of source for each name that `KERNEL_GLOBALS` lacks."""
        self.has_vectors = False

    def of(self, typed: Typed) -> str:
        """For a memref, the name of its elements' type."""
        lanes = prod(shape_of(typed)) if is_vector(typed) else 0
        if is_tensor(typed) or not _has_native_elements(typed) or lanes > MOST_LANES:
            raise NotNative(f"{type_of(typed)} has no native form")
        element = element_of(typed)
        scalar = f"i{bit_width(element)}" if is_integer(element) else str(element)
        if lanes:
            sizes = list(map(str, _rows_and_lanes(shape_of(typed))))
            name, arguments = "x".join([scalar, *sizes]), ", ".join([f'"{scalar}"', *sizes])
        else:
            name, arguments = scalar, f'"{scalar}"'
        if name not in KERNEL_GLOBALS:
            self.definitions[name] = f"{name} = value_type({arguments})"
        self.has_vectors |= lanes > 1
        return name
