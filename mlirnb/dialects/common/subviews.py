"""The offsets, sizes and strides that slices and subviews share."""

from collections.abc import Iterable, Sequence
from typing import Any

from xdsl.ir import SSAValue

from mlirnb.ir.elements import integers, mixed
from mlirnb.ir.layouts import layout_of, sliced_layout, subview_type
from mlirnb.ir.rules import require
from mlirnb.ir.types import DYNAMIC, element_of, shape_of, show_shape

LISTS = ("offsets", "sizes", "strides")
SLICE = " ".join(f"{name}*:index #static_{name}:i64s" for name in LISTS)
SLICE_TEXT = " ".join(f"[%{name}/static_{name}]" for name in LISTS)


def mixed_lists(op: Any, dynamic: Iterable[Any] | None = None) -> list[list[Any]]:
    """Offsets, sizes and strides. Dynamic entries are the op's operands, unless `dynamic` stands in for those."""
    supply = iter([*op.offsets, *op.sizes, *op.strides] if dynamic is None else dynamic)
    return [mixed(op, f"static_{name}", supply) for name in LISTS]


def _kept(entries: Sequence[tuple[Any, ...]], wanted: Sequence[tuple[Any, ...]]) -> list[int] | None:
    kept: list[int] = []
    for dimension, entry in enumerate(entries):
        if len(kept) < len(wanted) and wanted[len(kept)] == entry:
            kept.append(dimension)
        elif entry[0] != 1:
            return None
    return kept if len(kept) == len(wanted) else None


def kept_dimensions(sizes: Sequence[int], shape: Sequence[int]) -> list[int] | None:
    """Which dimensions of a slice remain in `shape`, which may leave out some of size 1."""
    return _kept(list(zip(sizes)), list(zip(shape)))


def lies_within(offset: int, size: int, stride: int, whole: int) -> bool:
    """An empty slice touches nothing. It may start past the end, as those of spare threads do in MLIR's tiling."""
    if size <= 0:
        return size == 0 and offset >= 0
    return 0 <= offset < whole and 0 <= offset + (size - 1) * stride < whole


def one_operand_for_each_dynamic_entry(op: Any) -> None:
    for name in LISTS:
        fits = integers(op, f"static_{name}").count(DYNAMIC) == len(getattr(op, name))
        require(fits, f"each dynamic entry of its {name} needs an operand")


def fits_the_whole(op: Any) -> None:
    whole, part = (op.dest, op.source) if "insert" in op.name else (op.source, op.result)
    rank, sizes = len(shape_of(whole)), integers(op, "static_sizes")
    for name, entries in zip(LISTS, mixed_lists(op)):
        require(len(entries) == rank, f"it needs {rank} {name}, not {len(entries)}")
    fits = element_of(part) == element_of(whole) and kept_dimensions(sizes, shape_of(part)) is not None
    require(fits, "a slice of {} elements of {} is no {}", show_shape(sizes), whole.type, part.type)
    for dimension, entries in enumerate(zip(*mixed_lists(op), shape_of(whole))):
        is_static = not any(isinstance(entry, SSAValue) or entry == DYNAMIC for entry in entries)
        fits = not is_static or (lies_within(*entries) and entries[0] <= entries[-1])
        require(fits, f"the slice is out of bounds in dimension {dimension}")


def has_the_sliced_layout(op: Any) -> None:
    whole, declared, (offsets, _, steps) = layout_of(op.source), layout_of(op.result), mixed_lists(op)
    require(whole and declared, "its memrefs must have strided layouts")
    if whole and declared and 0 not in (*shape_of(op.source), *shape_of(op.result)):
        (offset, strides), sizes = sliced_layout(whole, offsets, steps), integers(op, "static_sizes")
        kept = _kept(list(zip(sizes, strides)), list(zip(shape_of(op.result), declared.strides)))
        if kept is None or offset != declared.offset:
            wanted = subview_type(
                op.source, offsets, sizes, steps, kept_dimensions(sizes, shape_of(op.result))
            )
            require(False, f"its result must be {wanted}, not {op.result.type}")
