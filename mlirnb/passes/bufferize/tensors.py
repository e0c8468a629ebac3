"""The tensor dialect's basic ops, most of which have a twin in the memref dialect."""

from typing import Any

import numpy as np
from xdsl.dialects import memref, tensor
from xdsl.dialects.builtin import UnrealizedConversionCastOp
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.common.subviews import kept_dimensions, mixed_lists
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.elements import integers
from mlirnb.ir.layouts import subview_type
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import element_of, has_identity_layout, is_tensor, shape_of
from mlirnb.passes.bufferize.bridges import Bufferizer, buffer_type
from mlirnb.rewrite import NoMatch, Rewriter, pattern

READERS = {"tensor.extract": memref.LoadOp, "tensor.dim": memref.DimOp, "tensor.rank": memref.RankOp}
VIEW_TWINS: dict[Any, Any] = {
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
    if is_opaque_cast(op):
        raise NoMatch("it does not turn one tensor into another")
    b = Bufferizer(op, rewriter)
    source, *sizes = op.operands
    view = VIEW_TWINS[type(op)].create(
        operands=[b.contiguous(source), *sizes],
        result_types=[buffer_type(op.results[0])],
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


@pattern(on=["bufferization.alloc_tensor"])
def alloc_tensor_to_alloc(op: Any, rewriter: Rewriter) -> None:
    """A tensor that asks for a buffer of its own gets one."""
    b = Bufferizer(op, rewriter)
    if op.copy:
        b.finish(b.copy(b.read(op.copy)))
    else:
        b.finish(b.insert(memref.AllocOp(op.dynamic_sizes, [], buffer_type(op.tensor))).memref)


@pattern(on=["bufferization.materialize_in_destination"])
def materialize_to_copy(op: Any, rewriter: Rewriter) -> None:
    """Copy the tensor into the buffer that is to hold it."""
    b = Bufferizer(op, rewriter)
    destination = b.write(op.dest, keep_contents=False) if op.results else op.dest
    b.insert(memref.CopyOp(b.read(op.source), destination))
    if op.results:
        b.finish(destination)
    else:
        b.finish()


@pattern(on=["vector.transfer_read", "vector.transfer_write", "vector.gather", "vector.scatter"])
def vector_access_to_buffer(op: Operation, rewriter: Rewriter) -> None:
    """The same access works on a buffer. A write then has no result."""
    if (parent := op.parent_op()) and parent.name == "vector.mask":
        raise NoMatch("the vector.mask around it has no room for more ops")
    b = Bufferizer(op, rewriter)
    (base,) = adaptor_of(op)["base"]
    writes = is_tensor(op.results[0])
    buffer = b.write(base) if writes else b.read(base)
    if op.name in ("vector.gather", "vector.scatter") and not has_identity_layout(buffer):
        buffer = b.copy(buffer)  # An offset counts elements, so the rows must follow each other.
    operands = [buffer if operand is base else operand for operand in op.operands]
    if writes:
        b.insert(op.create(operands=operands, properties=op.properties))
        b.finish(buffer)
    else:
        read = op.create(operands=operands, result_types=op.result_types, properties=op.properties)
        b.replace(b.insert(read).results)


@pattern(on=list(READERS))
def read_from_buffer(op: Any, rewriter: Rewriter) -> None:
    """An element, or a size, is read from the buffer instead."""
    b = Bufferizer(op, rewriter)
    source, *indices = op.operands
    twin = READERS[op.name]
    b.replace([b.emit(twin, b.read(source), *indices, result=op.result.type).value])


@pattern
def insert_to_store(op: tensor.InsertOp, rewriter: Rewriter) -> None:
    """Changing one element is a store, into a copy if the old tensor is still needed."""
    b = Bufferizer(op, rewriter)
    buffer = b.write(op.dest)
    b.insert(memref.StoreOp.get(op.scalar, buffer, op.indices))
    b.finish(buffer)


@pattern
def elements_to_stores(op: tensor.FromElementsOp, rewriter: Rewriter) -> None:
    """Store the elements into a new buffer, one by one."""
    b, shape = Bufferizer(op, rewriter), shape_of(op.result)
    buffer = b.allocate(shape, element_of(op.result))
    for position, element in zip(np.ndindex(shape), op.elements):
        b.insert(memref.StoreOp.get(element, buffer, b.indices(position)))
    b.finish(buffer)


def _subview(b: Bufferizer, op: Any, buffer: SSAValue, part: SSAValue) -> SSAValue:
    offsets, sizes, strides = mixed_lists(op)
    kept = kept_dimensions(integers(op, "static_sizes"), shape_of(part))
    type_ = subview_type(buffer, offsets, sizes, strides, kept)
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
    reshape_by_buffer,
    alloc_tensor_to_alloc,
    materialize_to_copy,
    vector_access_to_buffer,
    read_from_buffer,
    insert_to_store,
    elements_to_stores,
    extract_slice_to_view,
    insert_slice_to_copy,
]
