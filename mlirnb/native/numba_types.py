"""MLIR's types as Numba types. Numba's own would widen narrow integers, and have no vectors or halves."""

from math import prod
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

BUILT_IN: dict[str, Any] = {
    "i1": types.boolean,
    "i64": types.int64,
    "f32": types.float32,
    "f64": types.float64,
}
HALVES = ("f16", "bf16")
"""Carried as 16 bits and computed in f32, since LLVM would call helpers that may not exist."""


class ValueType(types.Type):
    """A scalar, or a vector whose `shape` is its lanes, or its rows and the lanes of each."""

    def __init__(self, element: str, shape: tuple[int, ...]) -> None:
        super().__init__("x".join([element, *map(str, shape)]))
        self.element, self.shape, self.lanes = element, shape, prod(shape) if shape else 0


class Pointer(types.Type):
    """The address of a buffer's first element."""

    def __init__(self, element: str) -> None:
        super().__init__(f"pointer({element})")
        self.element = element


def value_type(element: str, *shape: int) -> Any:
    return BUILT_IN[element] if element in BUILT_IN and not shape else ValueType(element, shape)


def with_element(type_: Any, element: str) -> Any:
    return value_type(element, *getattr(type_, "shape", ()))


def piece_widths(type_: Any) -> list[int]:
    """Each row of a vector is cut into powers of two, the greatest first. Anything else is one piece."""
    *rows, lanes = getattr(type_, "shape", ()) or (1,)
    return [2**bit for bit in reversed(range(lanes.bit_length())) if lanes >> bit & 1] * prod(rows)


def element_and_lanes(type_: Any) -> tuple[str, int]:
    if isinstance(type_, ValueType):
        return type_.element, type_.lanes
    return next(element for element, built_in in BUILT_IN.items() if built_in == type_), 0


def width_of(element: str) -> int:
    return int(element.lstrip("bfi"))


def in_registers(element: str, lanes: int = 0) -> Any:
    scalar = {"f32": ir.FloatType(), "f64": ir.DoubleType()}.get(element) or ir.IntType(width_of(element))
    return ir.VectorType(scalar, lanes) if lanes else scalar


def whole_in_registers(type_: Any) -> Any:
    element, lanes = element_and_lanes(type_)
    pieces = [in_registers(element, width) for width in piece_widths(type_)]
    return ir.LiteralStructType(pieces) if len(pieces) > 1 else in_registers(element, lanes)


def size_in_memory(element: str) -> int:
    """As NumPy stores it: 1, 2, 4 or 8 whole bytes."""
    return next(size for size in (1, 2, 4, 8) if width_of(element) <= 8 * size)


def in_memory(element: str, lanes: int = 0) -> Any:
    if element.startswith("i"):
        element = f"i{8 * size_in_memory(element)}"
    return in_registers(element, lanes)


@register_model(ValueType)
class _ValueModel(models.PrimitiveModel):
    def __init__(self, manager: Any, type_: ValueType) -> None:
        super().__init__(manager, type_, whole_in_registers(type_))


@register_model(Pointer)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, type_: Pointer) -> None:
        super().__init__(manager, type_, in_memory(type_.element).as_pointer())
