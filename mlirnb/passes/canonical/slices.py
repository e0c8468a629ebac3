"""Slices that take all of a tensor, or just what was put there, and slices of other slices."""

from functools import reduce
from operator import mul
from typing import Any

from xdsl.dialects import tensor

from mlirnb.dialects.common.shapes import reassociation
from mlirnb.dialects.common.subviews import kept_dimensions, mixed_lists
from mlirnb.ir.affine_expressions import Constant, simplify
from mlirnb.ir.elements import integers, mixed
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import element_of, is_static, shape_of
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.canonical.sizes import require_within
from mlirnb.passes.structured.generics import size_of
from mlirnb.passes.structured.slices import Box, Range, box_of, kept_by, take, whole
from mlirnb.rewrite import NoMatch, Rewriter, pattern


@pattern
def drop_slice_of_whole(op: tensor.ExtractSliceOp | tensor.InsertSliceOp, rewriter: Rewriter) -> None:
    """A slice of all of a tensor is that tensor, and to insert over all of one leaves only what is inserted."""
    b, is_insertion = IndexBuilder(rewriter), isinstance(op, tensor.InsertSliceOp)
    all_ = op.operands[1] if is_insertion else op.source
    if op.source.type != op.result.type or box_of(b, op) != whole(b, all_):
        raise NoMatch(f"it is not known to cover all of {name_of(all_)}")
    if is_insertion and whole(b, op.source) != whole(b, all_):
        raise NoMatch(f"it checks that {name_of(op.source)} has the sizes of the slice")
    rewriter.replace_with(op, op.source)


def _same_slice(op: Any, other: object, kind: type) -> bool:
    return isinstance(other, kind) and mixed_lists(other) == mixed_lists(op)


@pattern
def take_what_was_inserted(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> None:
    """This very slice was inserted just before."""
    insertion: Any = op.source.owner
    if not _same_slice(op, insertion, tensor.InsertSliceOp) or insertion.source.type != op.result.type:
        raise NoMatch(f"{name_of(op.source)} is no insertion of the same slice")
    if op.source.has_one_use() and (len(op.operands) > 1 or not is_static(op.source)):
        raise NoMatch(f"nothing else would check that the slice lies within {name_of(op.source)}")
    rewriter.replace_with(op, insertion.source)


@pattern
def skip_overwritten_insertion(op: tensor.InsertSliceOp, rewriter: Rewriter) -> None:
    """The insertion before it fills the same slice, so none of that remains."""
    earlier: Any = op.dest.owner
    if not _same_slice(op, earlier, tensor.InsertSliceOp):
        raise NoMatch(f"{name_of(op.dest)} is no insertion of the same slice")
    b = IndexBuilder(rewriter)
    if b.extents(earlier.source) != [box_of(b, earlier)[d].size for d in kept_by(earlier)]:
        raise NoMatch(f"{name_of(op.dest)} checks that {name_of(earlier.source)} has the sizes of the slice")
    rewriter.set_operand(op, 1, earlier.dest)


def _nested(outer: Box, kept: list[int], inner: Box) -> list[Range]:
    """A box within the `kept` dimensions of another, as a box of what that one is part of."""
    box = list(outer)
    for d, part in zip(kept, inner):
        if not isinstance(stride := outer[d].stride, Constant):
            raise NoMatch("the outer slice has a dynamic stride")
        box[d] = Range(
            simplify(outer[d].offset + part.offset * stride), part.size, simplify(part.stride * stride)
        )
    return box


@pattern
def merge_extractions(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> None:
    """A slice of a slice is one slice, at the sum of their offsets."""
    b, outer = IndexBuilder(rewriter), op.source.owner
    if not isinstance(outer, tensor.ExtractSliceOp):
        raise NoMatch(f"{name_of(op.source)} is no slice")
    box = _nested(box_of(b, outer), kept_by(outer), box_of(b, op))
    _require_valid(box, outer.source)
    part = take(b, outer.source, box, [kept_by(outer)[d] for d in kept_by(op)])
    rewriter.replace_with(op, b.cast(part, op.result.type))


def _require_valid(box: Box, tensor_: Any) -> None:
    lists = zip(*((part.offset, part.size, part.stride) for part in box))
    require_within(
        [[x.value if isinstance(x, Constant) else None for x in entries] for entries in lists], tensor_
    )


@pattern(on=["tensor.insert_slice", "tensor.parallel_insert_slice"])
def merge_insertions(op: Any, rewriter: Rewriter) -> None:
    """What it inserts is all overwritten by an earlier insertion, which only adds dimensions of size 1."""
    inner, b = op.source.owner, IndexBuilder(rewriter)
    if not isinstance(inner, tensor.InsertSliceOp) or box_of(b, inner) != whole(b, inner.dest):
        raise NoMatch(f"{name_of(op.source)} is no insertion that covers its whole destination")
    if kept_dimensions(integers(op, "static_sizes"), shape_of(inner.source)) is None:
        raise NoMatch(f"the type of {name_of(inner.source)} does not fit the slice")
    rewriter.set_operand(op, 0, inner.source)


@pattern
def shrink_empty(
    op: tensor.ExtractSliceOp | tensor.ExpandShapeOp | tensor.CollapseShapeOp,
    rewriter: Rewriter,
    *,
    only_user: bool = False,
) -> None:
    """An empty tensor has no contents, so a slice or a reshape of it is just another empty tensor."""
    source, b = op.operands[0], IndexBuilder(rewriter)
    if not isinstance(source.owner, tensor.EmptyOp):
        raise NoMatch(f"{name_of(source)} is no empty tensor")
    if only_user and not source.has_one_use():
        raise NoMatch(f"{name_of(source)} has other users")
    if isinstance(op, tensor.ExtractSliceOp):
        sizes = [mixed_lists(op)[1][d] for d in kept_by(op)]
    elif isinstance(op, tensor.ExpandShapeOp):
        sizes = mixed(op, "static_output_shape", op.operands[1:])
    else:
        sizes = [reduce(mul, (size_of(b, source, d) for d in group)) for group in reassociation(op)]
    rewriter.replace_with(op, b.cast(b.empty(sizes, element_of(source)), op.result.type))
