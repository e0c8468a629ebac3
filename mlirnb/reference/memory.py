"""Buffers: the memref and bufferization dialects. A memref is a NumPy view."""

from typing import Any

import numpy as np
from xdsl.dialects import bufferization, memref
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Operation

from mlirnb.dialects.elements import Array, to_array
from mlirnb.dialects.types import bit_width, is_scalar, shape_of, strides_of
from mlirnb.reference.allocation import contiguous, copied, read_only, zeros
from mlirnb.reference.interpreter import Frame, has_layout
from mlirnb.reference.numbers import wrapped
from mlirnb.reference.semantics import Undefined, expect, means, means_in_context, storage
from mlirnb.reference.tensors import as_bits, checked_indices, filled_in

READ_ONLY = (
    "it writes to a buffer that is read-only: a constant, a tensor's own storage, or a read-only array"
)


def writable(buffer: Array) -> Array:
    expect(buffer.flags.writeable, READ_ONLY)
    return buffer


def laid_out(shape: list[int], typed: Any) -> Array:
    """Zeros with the strides that a memref type asks for."""
    buffer, strides = zeros(shape, storage(typed)), strides_of(typed)
    if strides is None or has_layout(buffer, typed):
        return buffer
    known = [stride for stride in strides if stride is not None]
    expect(min(known, default=0) >= 0, f"it cannot allocate a buffer with the strides of {typed.type}")
    steps, span = (
        list(strides),
        1 + sum((size - 1) * stride for size, stride in zip(shape, strides) if stride),
    )
    for d in reversed(range(len(shape))):
        if steps[d] is None:
            steps[d], span = span, span * shape[d]
    flat = as_bits(zeros([span], buffer.dtype))
    return np.lib.stride_tricks.as_strided(flat, shape, [(step or 0) * flat.itemsize for step in steps]).view(
        buffer.dtype
    )


@means("memref.alloc")
def allocate(op: memref.AllocOp, *sizes: Any) -> Array:
    return laid_out(filled_in(op.memref, sizes), op.memref)


@means("memref.dealloc")
def deallocate(op: Operation, buffer: Array) -> None:
    """NumPy frees the memory when its last view goes."""


@means("memref.store")
def store(op: Operation, element: Any, buffer: Array, *indices: Any) -> None:
    writable(buffer)[checked_indices(buffer, indices)] = element


@means("memref.copy")
def copy(op: Operation, source: Array, target: Array) -> None:
    expect(source.shape == target.shape, f"the shapes {source.shape} and {target.shape} differ")
    np.copyto(writable(target), source)


def initial_contents(definition: memref.GlobalOp) -> Array:
    value = definition.properties.get("initial_value")
    if isinstance(value, UnitAttr):
        return zeros(shape_of(definition.type), storage(definition.type))
    if (array := to_array(value)) is None:
        raise Undefined(f"the data of @{definition.sym_name.data} is not in the file")
    return read_only(contiguous(array)) if definition.constant else copied(array)


@means_in_context("memref.get_global")
def get_global(frame: Frame, op: memref.GetGlobalOp) -> Array:
    definition, known = frame.interpreter.look_up(op, op.name_), frame.interpreter.globals
    if definition not in known:
        known[definition] = initial_contents(definition)
    return known[definition]


@means("bufferization.to_tensor")
def to_tensor(op: bufferization.ToTensorOp, buffer: Array) -> Array:
    return buffer if op.restrict else copied(buffer)


@means("bufferization.to_buffer")
def to_buffer(op: bufferization.ToBufferOp, tensor: Array) -> Array:
    buffer = contiguous(tensor) if op.read_only else copied(tensor)
    if not has_layout(buffer, op.memref):
        buffer = laid_out(list(tensor.shape), op.memref)
        buffer[...] = tensor
    return read_only(buffer) if op.read_only else buffer


@means("builtin.unrealized_conversion_cast")
def reinterpret(op: Operation, *values: Any) -> Any:
    """Only a change of sign has a meaning of its own."""
    if len(values) == len(op.results) == 1:
        source, target = op.operands[0], op.results[0]
        alike = source.type.name == target.type.name and bit_width(source) == bit_width(target)
        if alike and {storage(source).kind, storage(target).kind} <= set("iu"):
            is_whole = bit_width(target) == 8 * storage(target).itemsize and not is_scalar(target)
            return values[0].view(storage(target)) if is_whole else wrapped(values[0], target)
    raise Undefined(f"nothing says how to turn {', '.join(map(str, op.operand_types))} into its result")
