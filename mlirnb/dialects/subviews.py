"""The offsets, sizes and strides that slices and subviews share."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.elements import integers
from mlirnb.dialects.rules import require, verifies
from mlirnb.dialects.types import DYNAMIC, element_of, shape_of, show_shape

T = TypeVar("T")


def mixed(op: Operation, name: str, dynamic: Iterable[T]) -> list[int | T]:
    """The list in the property `name`, with each dynamic entry taken from `dynamic`."""
    supply = iter(dynamic)
    return [next(supply) if entry == DYNAMIC else entry for entry in integers(op, name)]


def mixed_lists(op: Any, dynamic: Iterable[Any] | None = None) -> list[list[Any]]:
    """Offsets, sizes and strides. Dynamic entries are the op's operands, unless `dynamic` stands in for those."""
    supply = iter([*op.offsets, *op.sizes, *op.strides] if dynamic is None else dynamic)
    return [mixed(op, f"static_{name}", supply) for name in ("offsets", "sizes", "strides")]


def kept_dimensions(sizes: Sequence[int], shape: Sequence[int]) -> list[int] | None:
    """Which dimensions of a slice remain in `shape`, which may leave out some of size 1."""
    kept: list[int] = []
    for dimension, size in enumerate(sizes):
        if len(kept) < len(shape) and shape[len(kept)] == size:
            kept.append(dimension)
        elif size != 1:
            return None
    return kept if len(kept) == len(shape) else None


def lies_within(offset: int, size: int, stride: int, whole: int) -> bool:
    if size <= 0:
        return size == 0 and 0 <= offset <= whole
    return 0 <= offset < whole and 0 <= offset + (size - 1) * stride < whole


@verifies("memref.subview", "tensor.extract_slice", "tensor.insert_slice")
def _verify_slice(op: Any) -> None:
    whole, part = (op.dest, op.source) if op.name == "tensor.insert_slice" else (op.source, op.result)
    for name in ("offsets", "sizes", "strides"):
        entries = integers(op, f"static_{name}")
        require(
            len(entries) == len(shape_of(whole)),
            f"it needs {len(shape_of(whole))} {name}, not {len(entries)}",
        )
        require(
            entries.count(DYNAMIC) == len(getattr(op, name)), f"each dynamic entry of {name} needs an operand"
        )
    sizes = integers(op, "static_sizes")
    fits = element_of(part) == element_of(whole) and kept_dimensions(sizes, shape_of(part)) is not None
    require(fits, f"a slice of {show_shape(sizes)} elements of {whole.type} is no {part.type}")
    for dimension, entries in enumerate(zip(*mixed_lists(op), shape_of(whole))):
        is_static = not any(isinstance(entry, SSAValue) or entry == DYNAMIC for entry in entries)
        require(
            not is_static or lies_within(*entries), f"the slice is out of bounds in dimension {dimension}"
        )
