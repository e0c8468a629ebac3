"""Slices and reshapes, which are views of the same memory."""

from itertools import pairwise
from math import prod
from typing import Any

from xdsl.dialects import memref, tensor
from xdsl.dialects.builtin import MemRefType, StridedLayoutAttr, UnrealizedConversionCastOp
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.analysis.ownership import READS_NO_ELEMENT, holds_nothing, is_box_of
from mlirnb.analysis.updates import insertion_of
from mlirnb.dialects.common.shapes import reassociation
from mlirnb.dialects.common.subviews import kept_dimensions, mixed_lists
from mlirnb.ir.elements import integers
from mlirnb.ir.layouts import Number, layout_of, subview_type
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import DYNAMIC, element_of, has_identity_layout, is_tensor, is_unranked, shape_of
from mlirnb.passes.bufferize.bridges import Bufferizer, buffer_type
from mlirnb.passes.structured.slices import slice_op
from mlirnb.rewrite import NoMatch, Rewriter, pattern

TWINS: dict[Any, Any] = {
    tensor.CollapseShapeOp: memref.CollapseShapeOp,
    tensor.ExpandShapeOp: memref.ExpandShapeOp,
    tensor.CastOp: memref.CastOp,
    UnrealizedConversionCastOp: UnrealizedConversionCastOp,
}


def is_opaque_cast(op: Operation) -> bool:
    """An `unrealized_conversion_cast` has a buffer form only if it turns one tensor into another."""
    if not isinstance(op, UnrealizedConversionCastOp):
        return False
    is_one_to_one = len(op.operands) == 1 and len(op.results) == 1
    return not (is_one_to_one and is_tensor(op.operands[0]) and is_tensor(op.results[0]))


def _expanded(stride: Number, sizes: list[int]) -> list[Number]:
    inner = [sizes[d + 1 :] for d in range(len(sizes))]
    return [None if stride is None or DYNAMIC in rest else stride * prod(rest) for rest in inner]


def _collapsed(strides: list[Any], sizes: list[int]) -> list[Number] | None:
    """The one stride of these dimensions together. `None` unless each is known to follow on from the next."""
    if len(sizes) == 1:
        return strides
    moving = [(stride, size) for stride, size in zip(strides, sizes) if size != 1] or [(strides[0], 1)]
    if any(stride is None or size == DYNAMIC for stride, size in moving):
        return None
    is_dense = all(outer == stride * size for (outer, _), (stride, size) in pairwise(moving))
    return [moving[-1][0]] if is_dense else None


def _strided_type(op: Operation, source: SSAValue) -> Attribute | None:
    """Of the view that `op` makes of a buffer with strides, if those allow one."""
    layout, result = layout_of(source), op.results[0]
    if not layout or has_identity_layout(source) or isinstance(op, UnrealizedConversionCastOp):
        return None
    if is_unranked(result) or 0 in (*shape_of(source), *shape_of(result)) or not layout.strides:
        return None
    if (layout.offset, list(layout.strides)) == (0, [1]):
        return buffer_type(result)  # To MLIR this is the identity, however it is spelt.
    if isinstance(op, tensor.CastOp):
        groups = [list(layout.strides)]
    elif isinstance(op, tensor.ExpandShapeOp):
        pairs = zip(layout.strides, reassociation(op))
        groups = [_expanded(stride, [shape_of(result)[d] for d in group]) for stride, group in pairs]
    else:
        groups = [
            _collapsed([layout.strides[d] for d in group], [shape_of(source)[d] for d in group])
            for group in reassociation(op)
        ]
    if None in groups:
        return None
    strides = [stride for group in groups for stride in group or ()]
    return MemRefType(element_of(result), shape_of(result), StridedLayoutAttr(strides, layout.offset))


@pattern
def reshape_to_view(
    op: tensor.CollapseShapeOp | tensor.ExpandShapeOp | tensor.CastOp | UnrealizedConversionCastOp,
    rewriter: Rewriter,
) -> None:
    """A new type for the same elements is a view of the same memory. Only what has gaps in it may need a copy."""
    if is_opaque_cast(op):
        raise NoMatch("it does not turn one tensor into another")
    b = Bufferizer(op, rewriter)
    source, *sizes = op.operands
    strided = _strided_type(op, b.read(source))
    view = TWINS[type(op)].create(
        operands=[b.read(source) if strided else b.contiguous(source), *sizes],
        result_types=[strided or buffer_type(op.results[0])],
        properties=op.properties,
    )
    writable = b.is_writable(source) and not isinstance(op, UnrealizedConversionCastOp)
    b.finish(b.insert(view, "view").results[0], writable=writable)


@pattern
def reshape_by_buffer(op: tensor.ReshapeOp, rewriter: Rewriter) -> None:
    """A view of the same memory, whose sizes are read from another buffer."""
    b, type_ = Bufferizer(op, rewriter), buffer_type(op.result)
    view = b.emit(op_type("memref.reshape"), b.contiguous(op.source), b.contiguous(op.shape), result=type_)
    b.finish(view.value, writable=False)


def subview(b: Bufferizer, op: Any, buffer: SSAValue, part: SSAValue) -> SSAValue:
    """Of `buffer`, with the offsets, sizes and strides of `op`, and the rank of `part`."""
    offsets, sizes, strides = mixed_lists(op)
    kept = kept_dimensions(integers(op, "static_sizes"), shape_of(part))
    type_ = subview_type(buffer, offsets, sizes, strides, kept)
    return b.insert(slice_op("memref.subview", [buffer], [offsets, sizes, strides], [type_]), "view").results[
        0
    ]


def has_distinct_elements(op: Operation) -> bool:
    """A stride of 0 gives a slice one element many times, so such a view cannot be written."""
    return not {0, DYNAMIC} & set(integers(op, "static_strides"))


def _will_be_copied(b: Bufferizer, op: tensor.ExtractSliceOp, insertion: Operation) -> bool:
    """Whether the insertion will need a new buffer for the whole. For an empty tensor, that is as good as sharing."""
    if not b.is_writable(op.source):
        return True
    assert op.parent is not None
    users = (use.operation for use in op.source.uses if use.operation.name not in READS_NO_ELEMENT)
    others = [op.parent.find_ancestor_op_in_block(user) for user in users if user not in (op, insertion)]
    is_needed_later = any(user is None or b.rewriter.precedes(insertion, user) for user in others)
    return is_needed_later or (len(others) > 0 and holds_nothing(op.source))


@pattern
def extract_slice_to_view(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> None:
    """A slice is a view with an offset and strides.

    If it is to be updated and put back into a tensor that must stay as it is, it is a view of a copy of that.
    """
    b, insertion = Bufferizer(op, rewriter), insertion_of(op)
    if insertion and _will_be_copied(b, op, insertion):
        whole, writable = b.fresh(op.source), True
        rewriter.set_operand(insertion, 1, b.as_tensor(whole, writable=True))
    else:
        whole, writable = b.read(op.source), b.is_writable(op.source)
    b.finish(subview(b, op, whole, op.result), writable=writable and has_distinct_elements(op))


@pattern
def insert_slice_to_copy(op: tensor.InsertSliceOp, rewriter: Rewriter) -> None:
    """Copy the part into a view of the whole. If it was computed in that very view, there is nothing left to do."""
    b = Bufferizer(op, rewriter)
    part = b.read(op.source)
    if is_box_of(part, b.read(op.dest), op):
        return b.finish(b.read(op.dest), writable=b.is_writable(op.dest))
    whole = b.write(op.dest)
    b.copy_into(part, subview(b, op, whole, op.source))
    return b.finish(whole)


PATTERNS = [reshape_to_view, reshape_by_buffer, extract_slice_to_view, insert_slice_to_copy]
