"""The memref ops that give another view of the same memory, or tell where it lies."""

from math import prod
from typing import Any

import numpy as np
from xdsl.ir import Operation

from mlirnb.dialects.common.subviews import mixed_lists
from mlirnb.ir.elements import Array
from mlirnb.ir.types import array_shape, element_of
from mlirnb.reference.allocation import require_addressable
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.pointers import Pointer
from mlirnb.reference.ownership import offset_of, restrided, start_of_allocation
from mlirnb.reference.semantics import expect, semantics, storage
from mlirnb.reference.tensors import filled_in, reshaped_view


@semantics("memref.reinterpret_cast")
def reinterpret_cast(op: Operation, buffer: Array, *dynamic: Any) -> Array:
    (offset,), sizes, strides = mixed_lists(op, map(int, dynamic))
    return restrided(buffer, offset, sizes, strides)


@semantics("memref.extract_strided_metadata")
def metadata(op: Operation, buffer: Array) -> list[Any]:
    base = start_of_allocation(buffer) if buffer.size else np.zeros((), buffer.dtype)
    strides = (stride // buffer.itemsize for stride in buffer.strides)
    return [base, *np.array([offset_of(buffer) if buffer.size else 0, *buffer.shape, *strides], np.int64)]


@semantics("memref.extract_aligned_pointer_as_index", in_context=True)
def address(frame: Frame, op: Operation, buffer: Array) -> np.int64:
    if buffer.dtype != object:
        space = frame.interpreter.addresses
        space.address_of(Pointer(space.holding(buffer, None, element_of(element_of(op.operands[0]))), 0))
    return np.int64(buffer.ctypes.data - offset_of(buffer) * buffer.itemsize)


@semantics("memref.view")
def view_of_bytes(op: Operation, buffer: Array, shift: Any, *sizes: Any) -> Array:
    shape, dtype = filled_in(op.results[0], sizes), storage(op.results[0])
    length = prod(shape) * dtype.itemsize
    fits = min(shape, default=0) >= 0 and 0 <= shift <= buffer.size - length
    expect(fits, f"{length} bytes from {shift} are out of bounds for a buffer of {buffer.size}")
    require_addressable(shape, dtype.itemsize)
    view = buffer[int(shift) : int(shift) + length].view(dtype).reshape(shape)
    expect(view.flags.aligned, f"an offset of {shift} bytes is not aligned for {dtype}")
    return view


@semantics("memref.transpose")
def transpose(op: Any, buffer: Array) -> Array:
    return buffer.transpose([subscript.position for subscript in op.permutation.data.results])


@semantics("vector.type_cast")
def type_cast(op: Operation, buffer: Array) -> Array:
    return reshaped_view(buffer, array_shape(op.results[0]))


@semantics("memref.assume_alignment", "memref.distinct_objects", "memref.memory_space_cast")
def unchanged(op: Operation, *buffers: Array) -> list[Array]:
    return list(buffers)
