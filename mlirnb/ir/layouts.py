"""Where a memref's elements lie: an offset and strides, in elements, each `None` where it is dynamic."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.dialects.builtin import AffineMapAttr, MemRefType, StridedLayoutAttr
from xdsl.ir import Attribute
from xdsl.ir.affine import AffineDimExpr

from mlirnb.ir.affine_expressions import ONE, Binary, BinaryKind, terms_of
from mlirnb.ir.types import DYNAMIC, Typed, shape_of, type_of

Number = int | None


class Layout(NamedTuple):
    offset: Number
    strides: Sequence[Number]

    def __str__(self) -> str:
        return str(StridedLayoutAttr(self.strides, self.offset))


def known(entry: Any) -> Number:
    """An entry of a shape or of a mixed list, if it is static."""
    return entry if isinstance(entry, int) and entry != DYNAMIC else None


def _times(a: Number, b: Number) -> Number:
    if a == 0 or b == 0:
        return 0
    return None if a is None or b is None else a * b


def layout_of(typed: Typed) -> Layout | None:
    """`None` unless it is a ranked memref whose layout is strided."""
    type_ = type_of(typed)
    if not isinstance(type_, MemRefType):
        return None
    if not isinstance(type_.layout, AffineMapAttr):
        strides = type_.get_strides()
        return None if strides is None else Layout(type_.get_offset(), list(strides))
    if len(type_.layout.data.results) != 1:
        return None
    offset, found = 0, [0] * len(type_.shape)
    for term, factor in terms_of(type_.layout.data.results[0]).items():
        if isinstance(term, AffineDimExpr):
            found[term.position] = factor
        elif not term.used_dims():
            offset = factor if term == ONE and offset is not None else None
        elif isinstance(term, Binary) and term.kind == BinaryKind.Mul and len(term.used_dims()) == 1:
            found[min(term.used_dims())] = None  # pyright: ignore
        else:
            return None
    return Layout(offset, found)


def overlaps_itself(sizes: Sequence[int], strides: Sequence[Number]) -> bool:
    """Whether the strides that are known may put two elements in one place, as a stride of 0 does."""
    reach = 0
    moving = ((abs(stride), size) for stride, size in zip(strides, sizes) if stride is not None)
    for stride, size in sorted(pair for pair in moving if pair[1] not in (0, 1)):
        if stride <= reach:
            return True
        reach += stride * (1 if size == DYNAMIC else size - 1)
    return False


def sliced_layout(whole: Layout, offsets: Sequence[Any], steps: Sequence[Any]) -> Layout:
    shifts = [whole.offset, *map(_times, map(known, offsets), whole.strides)]
    offset = None if None in shifts else sum(shift or 0 for shift in shifts)
    return Layout(offset, list(map(_times, map(known, steps), whole.strides)))


def subview_type(
    source: Typed,
    offsets: Sequence[Any],
    sizes: Sequence[Any],
    steps: Sequence[Any],
    kept: Sequence[int] | None = None,
) -> Attribute:
    """The type of a `memref.subview`, which may keep only some of its dimensions."""
    type_: Any = type_of(source)
    whole = layout_of(type_)
    assert whole is not None
    offset, strides = sliced_layout(whole, offsets, steps)
    kept = range(len(shape_of(type_))) if kept is None else kept
    shape = [sizes[d] if isinstance(sizes[d], int) else DYNAMIC for d in kept]
    layout = StridedLayoutAttr([strides[d] for d in kept], offset)
    return MemRefType(type_.element_type, shape, layout, type_.memory_space)
