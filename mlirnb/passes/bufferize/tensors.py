"""The tensor dialect's basic ops, most of which have a twin in the memref dialect."""

from typing import Any

from xdsl.dialects import memref, tensor
from xdsl.dialects.builtin import MemRefType, StridedLayoutAttr, UnrealizedConversionCastOp
from xdsl.ir import SSAValue

from mlirnb.dialects.subviews import kept_dimensions, mixed_lists
from mlirnb.dialects.types import element_of, is_tensor, shape_of
from mlirnb.passes.bufferize.bridges import Bufferizer, buffer_type
from mlirnb.rewrite import NoMatch, Rewriter, pattern

VIEW_TWINS: dict[Any, Any] = {
    tensor.CollapseShapeOp: memref.CollapseShapeOp,
    tensor.ExpandShapeOp: memref.ExpandShapeOp,
    tensor.CastOp: memref.CastOp,
    UnrealizedConversionCastOp: UnrealizedConversionCastOp,
}


@pattern
def empty_to_alloc(op: tensor.EmptyOp, rewriter: Rewriter) -> None:
    """An empty tensor has a shape but no contents, which is what fresh memory is."""
    b = Bufferizer(op, rewriter)
    b.finish(b.insert(memref.AllocOp(op.dynamic_sizes, [], buffer_type(op.tensor)), "alloc").memref)


@pattern
def reshape_to_view(
    op: tensor.CollapseShapeOp | tensor.ExpandShapeOp | tensor.CastOp | UnrealizedConversionCastOp,
    rewriter: Rewriter,
) -> None:
    """A new type for the same elements is a view of the same memory. Nothing is copied."""
    if (
        len(op.results) != 1
        or not op.operands
        or not is_tensor(op.operands[0])
        or not is_tensor(op.results[0])
    ):
        raise NoMatch("it does not turn one tensor into another")
    b, (source, *sizes) = Bufferizer(op, rewriter), op.operands
    view = VIEW_TWINS[type(op)].create(
        operands=[b.contiguous(source), *sizes],
        result_types=[buffer_type(op.results[0])],
        properties=op.properties,
    )
    writable = b.is_writable(source) and not isinstance(op, UnrealizedConversionCastOp)
    b.finish(b.insert(view, "view").results[0], writable=writable)


@pattern
def read_from_buffer(op: tensor.ExtractOp | tensor.DimOp, rewriter: Rewriter) -> None:
    """An element, or a size, is read from the buffer instead."""
    b, (source, *indices) = Bufferizer(op, rewriter), op.operands
    twin = memref.DimOp if isinstance(op, tensor.DimOp) else memref.LoadOp
    b.replace([b.emit(twin, b.read(source), *indices, result=op.result.type).value])


@pattern
def insert_to_store(op: tensor.InsertOp, rewriter: Rewriter) -> None:
    """Changing one element is a store, into a copy if the old tensor is still needed."""
    b = Bufferizer(op, rewriter)
    buffer = b.write(op.dest)
    b.insert(memref.StoreOp.get(op.scalar, buffer, op.indices))
    b.finish(buffer)


def _subview(b: Bufferizer, op: Any, buffer: SSAValue, part: SSAValue) -> SSAValue:
    offsets, sizes, strides = mixed_lists(op)
    assert isinstance(buffer.type, MemRefType)
    whole = memref.SubviewOp.infer_result_type(buffer.type, offsets, sizes, strides)
    kept, all_strides = kept_dimensions(whole.get_shape(), shape_of(part)) or [], whole.get_strides() or []
    layout = StridedLayoutAttr([all_strides[d] for d in kept], whole.get_offset())
    type_ = MemRefType(element_of(part), shape_of(part), layout)
    return b.insert(memref.SubviewOp.get(buffer, offsets, sizes, strides, type_), "view").result


@pattern
def extract_slice_to_view(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> None:
    """A slice is a view with an offset and strides. Nothing is copied."""
    b = Bufferizer(op, rewriter)
    b.finish(_subview(b, op, b.read(op.source), op.result), writable=False)


@pattern
def insert_slice_to_copy(op: tensor.InsertSliceOp, rewriter: Rewriter) -> None:
    """Copy the part into a view of the whole."""
    b = Bufferizer(op, rewriter)
    whole = b.write(op.dest)
    b.insert(memref.CopyOp(b.read(op.source), _subview(b, op, whole, op.source)))
    b.finish(whole)


PATTERNS = [
    empty_to_alloc,
    reshape_to_view,
    read_from_buffer,
    insert_to_store,
    extract_slice_to_view,
    insert_slice_to_copy,
]
