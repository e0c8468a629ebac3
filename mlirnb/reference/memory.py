"""Buffers: the memref and bufferization dialects. A memref is a NumPy view."""

from typing import Any

import numpy as np
from xdsl.dialects import bufferization, memref
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Operation

from mlirnb.analysis.aliasing import is_bridge
from mlirnb.ir.declaring.properties import REDUCTIONS
from mlirnb.ir.elements import Array, to_array
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.types import array_shape
from mlirnb.reference.allocation import (
    contiguous,
    copied,
    has_layout,
    laid_out,
    read_only,
    require_room,
    zeros,
)
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.ownership import fenced, owner_of
from mlirnb.reference.scalars import combine
from mlirnb.reference.semantics import (
    ALL_BUT_FIRST,
    READS,
    WRITES,
    Running,
    Unsupported,
    expect,
    grouped,
    semantics,
    storage,
)
from mlirnb.reference.tensors import checked_indices, empty, filled_in

READ_ONLY = (
    "it writes to a buffer that is read-only: a constant, a tensor's own storage, or a read-only array"
)


def writable(buffer: Array) -> Array:
    expect(buffer.flags.writeable, READ_ONLY)
    return buffer


def _placed(op: Any, buffer: Array, offset: int = 0) -> Array:
    """`buffer` as an allocation whose start has the alignment that `op` asks for, `offset` elements before it."""
    alignment = op.properties["alignment"].value.data if "alignment" in op.properties else 0
    if alignment > 1 and buffer.size and buffer.dtype != object:
        low, high = np.lib.array_utils.byte_bounds(buffer)
        require_room([high - low + alignment], 1)
        memory = np.empty(high - low + alignment, np.uint8)
        start = (offset * buffer.itemsize - memory.ctypes.data) % alignment
        moved = np.ndarray(buffer.shape, buffer.dtype, memory, start, buffer.strides)
        moved[...] = buffer
        return fenced(moved, offset)
    return fenced(buffer, offset) if offset else buffer


@semantics("memref.alloc", "memref.alloca", gives_unwritten=True)
def allocate(op: memref.AllocOp, *sizes: Any) -> Array:
    buffer, layout = laid_out(filled_in(op.memref, sizes), op.memref), layout_of(op.memref)
    return _placed(op, buffer, (layout and layout.offset) or 0)


@semantics("memref.dealloc", in_context=True)
def deallocate(frame: Frame, op: Operation, buffer: Array) -> None:
    """NumPy frees the memory when its last view goes. Until then, any use of it is refused."""
    expect(buffer.flags.writeable, "it frees a constant, or a tensor's own storage")
    frame.interpreter.free(buffer, op)


@semantics("memref.realloc", in_context=True, decides=ALL_BUT_FIRST)
def reallocate(frame: Frame, op: Operation, buffer: Array, *size: Any) -> Array:
    resized = zeros(filled_in(op.results[0], size), buffer.dtype)
    resized[: len(buffer)] = buffer[: len(resized)]
    deallocate(frame, op, buffer)
    return _placed(op, resized)


@semantics("bufferization.dealloc", in_context=True)
def deallocate_unless_retained(frame: Frame, op: Operation, *operands: Any) -> list[Any]:
    buffers, conditions, retained = grouped(op, operands)
    owned = {id(owner_of(buffer)): buffer for buffer, condition in zip(buffers, conditions) if condition}
    kept = [id(owner_of(buffer)) for buffer in retained]
    for owner in owned.keys() - kept:
        deallocate(frame, op, owned[owner])
    return [np.bool_(owner in owned) for owner in kept]


@semantics(
    "memref.prefetch",
    "affine.prefetch",
    "bufferization.dealloc_tensor",
    "memref.dma_wait",
    "affine.dma_wait",
    reads_no_element=True,
)
def hint(op: Operation, *_: Any) -> None:
    """These change no value."""


@semantics("memref.atomic_rmw", reads_buffer=True)
def atomic_update(op: Any, value: Any, buffer: Array, *indices: Any) -> Any:
    old = buffer[checked_indices(buffer, indices)]
    store(op, combine(REDUCTIONS[op.kind.value.data], op.result, old, value), buffer, *indices)
    return old


@semantics("memref.generic_atomic_rmw", in_context=True, decides=ALL_BUT_FIRST)
def generic_atomic_update(frame: Frame, op: Operation, buffer: Array, *indices: Any) -> Running[Any]:
    place = checked_indices(buffer, indices)
    old = frame.take(buffer, place)
    frame.put(writable(buffer), place, *(yield from frame.run(op.regions[0], [old])))
    return old


@semantics("bufferization.alloc_tensor", gives_unwritten=True)
def allocate_tensor(op: Operation, *operands: Any) -> Array:
    sizes, original, _ = grouped(op, operands)
    return original[0] if original else empty(op, *sizes)


@semantics("bufferization.clone", moves=READS)
def clone(op: Operation, buffer: Array) -> Array:
    fresh = laid_out(list(buffer.shape), op.results[0])
    fresh[...] = buffer
    return fresh


@semantics("bufferization.materialize_in_destination", moves=WRITES)
def materialize(op: Operation, tensor: Array, destination: Array) -> Array:
    expect(tensor.shape == destination.shape, f"the shapes {tensor.shape} and {destination.shape} differ")
    if not op.results:
        np.copyto(writable(destination), tensor)
    return tensor


@semantics("memref.store", moves=WRITES)
def store(op: Operation, element: Any, buffer: Array, *indices: Any) -> None:
    writable(buffer)[checked_indices(buffer, indices)] = element


@semantics("memref.copy", moves=WRITES)
def copy(op: Operation, source: Array, target: Array) -> None:
    expect(source.shape == target.shape, f"the shapes {source.shape} and {target.shape} differ")
    np.copyto(writable(target), source)


def initial_contents(definition: memref.GlobalOp) -> Array:
    value = definition.properties.get("initial_value")
    if isinstance(value, UnitAttr):
        return _placed(definition, zeros(array_shape(definition.type), storage(definition.type)))
    if (array := to_array(value)) is None:
        raise Unsupported(f"the data of @{definition.sym_name.data} is not in the file")
    placed = _placed(definition, contiguous(array) if definition.constant else copied(array))
    return read_only(placed) if definition.constant else placed


@semantics("memref.get_global", in_context=True)
def get_global(frame: Frame, op: memref.GetGlobalOp) -> Array:
    definition, known = frame.interpreter.symbols.look_up(op, op.name_), frame.interpreter.globals
    if definition not in known:
        known[definition] = initial_contents(definition)
    return known[definition]


@semantics("bufferization.to_tensor", moves=READS)
def to_tensor(op: bufferization.ToTensorOp, buffer: Array) -> Array:
    """A tensor is a value: it stays as it is when the buffer is written afterwards."""
    return buffer if is_bridge(op) or not buffer.flags.writeable else copied(buffer)


@semantics("bufferization.to_buffer", moves=READS)
def to_buffer(op: bufferization.ToBufferOp, tensor: Array) -> Array:
    buffer = contiguous(tensor) if op.read_only else copied(tensor)
    if not has_layout(buffer, op.memref):
        buffer = laid_out(list(tensor.shape), op.memref)
        buffer[...] = tensor
    return read_only(fenced(buffer)) if op.read_only else buffer
