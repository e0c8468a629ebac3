"""The tensor dialect's basic ops, most of which have a twin in the memref dialect."""

from typing import Any

import numpy as np
from xdsl.dialects import memref, tensor
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.ownership import is_same_memory
from mlirnb.ir.types import element_of, shape_of
from mlirnb.passes.bufferize.bridges import Bufferizer, buffer_type
from mlirnb.passes.building.scalars import INDEPENDENT
from mlirnb.rewrite import Rewriter, pattern

READERS = {"tensor.extract": memref.LoadOp, "tensor.dim": memref.DimOp, "tensor.rank": memref.RankOp}


@pattern
def empty_to_alloc(op: tensor.EmptyOp, rewriter: Rewriter) -> None:
    """An empty tensor has a shape but no contents, which is what fresh memory is."""
    b = Bufferizer(op, rewriter)
    b.finish(b.insert(memref.AllocOp(op.dynamic_sizes, [], buffer_type(op.tensor)), "alloc").memref)


@pattern(on=["bufferization.alloc_tensor"])
def alloc_tensor_to_alloc(op: Any, rewriter: Rewriter) -> None:
    """A tensor that asks for a buffer of its own gets one."""
    b = Bufferizer(op, rewriter)
    if op.copy:
        b.finish(b.copy(b.read(op.copy)))
    else:
        b.finish(b.insert(memref.AllocOp(op.dynamic_sizes, [], buffer_type(op.tensor))).memref)


def _keep_in_order(rewriter: Rewriter, op: Operation, written: SSAValue) -> None:
    """Iterations that each write all of one buffer are not independent."""
    loop = op.parent_op()
    while loop is not None and not loop.is_ancestor(written.owner):
        if loop.attributes.pop(INDEPENDENT, None) is not None:
            rewriter.notify_op_modified(loop)
        loop = loop.parent_op()


@pattern(on=["bufferization.materialize_in_destination"])
def materialize_to_copy(op: Any, rewriter: Rewriter) -> None:
    """Copy the tensor into the buffer that is to hold it, unless it was computed right there."""
    b = Bufferizer(op, rewriter)
    source, is_writable = b.read(op.source), b.is_writable(op.source)
    if is_same_memory(source, b.read(op.dest) if op.results else op.dest):
        return b.replace(
            [b.as_tensor(b.cast(source, b.read(op.dest).type), writable=is_writable) for _ in op.results]
        )
    destination = b.write(op.dest, keep_contents=False) if op.results else op.dest
    b.copy_into(source, destination)
    _keep_in_order(rewriter, op, destination)
    return b.finish(*(destination for _ in op.results))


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


PATTERNS = [
    empty_to_alloc,
    alloc_tensor_to_alloc,
    materialize_to_copy,
    read_from_buffer,
    insert_to_store,
    elements_to_stores,
]
