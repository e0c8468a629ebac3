"""Between a value of a builtin type and what it becomes in the llvm dialect.

A memref becomes its descriptor: the pointer to free, the pointer to its elements, an offset, sizes and strides. An
unranked one becomes its rank and a pointer to such a descriptor. A vector of several dimensions becomes arrays.
"""

from math import prod
from typing import Any

import numpy as np
from xdsl.dialects.builtin import FunctionType, i64
from xdsl.ir import Attribute

from mlirnb.dialects.common.functions import is_function
from mlirnb.dialects.llvm.layout import holds_pointers, members_of
from mlirnb.dialects.llvm.lowered_types import descriptor_type
from mlirnb.dialects.llvm.types import is_aggregate
from mlirnb.ir.elements import Array
from mlirnb.ir.layouts import Layout, layout_of
from mlirnb.ir.types import (
    DYNAMIC,
    bit_width,
    element_of,
    has_identity_layout,
    is_integer,
    is_memref,
    is_unranked,
    is_vector,
    shape_of,
)
from mlirnb.reference.allocation import read_only, require_addressable, strided
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.encoding import read, room_for, write
from mlirnb.reference.llvm.pointers import Pointer
from mlirnb.reference.llvm.symbols import address_of
from mlirnb.reference.llvm.values import is_undefined
from mlirnb.reference.numbers import signed, wrapped
from mlirnb.reference.ownership import offset_of, set_origin
from mlirnb.reference.semantics import Undefined, Unsupported, expect, storage


def _bytes_per_element(memref: Attribute) -> int:
    element = element_of(memref)
    size = storage(element).itemsize * prod(shape_of(element))
    lanes = shape_of(element)[-1:]
    if storage(element).hasobject or (lanes and (lanes[0] & lanes[0] - 1 or bit_width(element) % 8)):
        raise Unsupported(f"LLVM lays out the elements of a {memref} otherwise than mlirnb does")
    return size


def _row_major(sizes: Any) -> list[int]:
    return [prod(sizes[d + 1 :]) for d in range(len(sizes))]


def _metadata(frame: Frame, array: Array, memref: Attribute) -> tuple[Pointer, int, list[int], list[int]]:
    """The aligned pointer, the offset, the sizes and the strides. Lowered code counts on those that the type states."""
    size, rank = _bytes_per_element(memref), array.ndim - len(shape_of(element_of(memref)))
    sizes, strides = list(array.shape[:rank]), [stride // size for stride in array.strides[:rank]]
    stated = layout_of(memref) or Layout(None, [None] * rank)
    if has_identity_layout(memref):
        stated = Layout(0, _row_major(sizes))
    strides = [actual if known is None else known for actual, known in zip(strides, stated.strides)]
    offset = offset_of(array) * array.itemsize // size if stated.offset is None else stated.offset
    allocation = frame.interpreter.addresses.holding(array, None, element_of(element_of(memref)))
    first = Pointer(allocation, array.ctypes.data - allocation.address if array.size else 0)
    return first + -offset * size, offset, sizes, strides


def descriptor_of(frame: Frame, array: Array, memref: Attribute, index: Attribute = i64) -> tuple[Any, ...]:
    aligned, offset, sizes, strides = _metadata(frame, array, memref)
    arrays = (tuple(wrapped(x, index)[()] for x in numbers) for numbers in (sizes, strides) if sizes)
    return Pointer(aligned.allocation, 0), aligned, wrapped(offset, index)[()], *arrays


def view_of(first: Pointer, sizes: list[int], strides: list[int], dtype: np.dtype[Any]) -> Array:
    """The strides are in bytes. The memory may have been freed, which whatever uses the view finds out."""
    require_addressable(sizes, dtype.itemsize)
    if 0 in sizes:
        return np.empty(sizes, dtype)
    low, high = (sum(end((n - 1) * stride, 0) for n, stride in zip(sizes, strides)) for end in (min, max))
    start, span, allocation = first + low, high - low + dtype.itemsize, first.allocation
    if not allocation or first.is_poison or not 0 <= start.offset <= allocation.bytes.size - span:
        raise Undefined(f"a descriptor is no memref's: {start.complaint(span, writes=False)}")
    expect(first.address % dtype.itemsize == 0, f"a descriptor's elements are not aligned for {dtype}")
    view = strided(allocation.bytes[first.offset :][: dtype.itemsize].view(dtype), sizes, strides)
    return view if allocation.bytes.flags.writeable else read_only(view)


def numbers_in_descriptor(frame: Frame, descriptor: Any) -> tuple[Pointer, int, list[int], list[int]]:
    """The aligned pointer, the offset, the sizes and the strides."""
    expect(not is_undefined(frame, descriptor[1:]), "a descriptor is partly poison, or was never written")
    _, aligned, offset, *arrays = descriptor
    sizes, strides = ([int(x) for x in array] for array in arrays or ((), ()))
    return aligned, int(offset), sizes, strides


def _memref_of(frame: Frame, value: Any, memref: Attribute) -> Array:
    size, dtype, lanes = _bytes_per_element(memref), storage(memref), shape_of(element_of(memref))
    if type(value) is Pointer:
        room = (value.allocation.bytes.size - value.offset) // size if value.allocation else 0
        sizes = [room if n == DYNAMIC else n for n in shape_of(memref)]
        aligned, offset, strides = value, 0, _row_major(sizes)
    else:
        descriptor = descriptor_at(frame, *value) if is_unranked(memref) else value
        aligned, offset, sizes, strides = numbers_in_descriptor(frame, descriptor)
    steps = [*(stride * size for stride in strides), *(n * dtype.itemsize for n in _row_major(lanes))]
    view = view_of(aligned + offset * size, [*sizes, *lanes], steps, dtype)
    if aligned.allocation and aligned.allocation.made_by:
        set_origin(view, -aligned.offset // dtype.itemsize)
    return view


def descriptor_at(frame: Frame, rank: Any, pointer: Pointer) -> tuple[Any, ...]:
    expect(0 <= int(rank) <= 64, f"a memref cannot have the rank {rank}")
    return read(frame, pointer, descriptor_type(int(rank)))


def _unranked_descriptor(
    frame: Frame, array: Array, memref: Attribute, index: Attribute
) -> tuple[Any, Pointer]:
    descriptor, rank = descriptor_of(frame, array, memref), array.ndim - len(shape_of(element_of(memref)))
    type_ = descriptor_type(rank)
    write(frame, place := room_for(frame, type_), descriptor, type_)
    return wrapped(rank, index), place


def to_llvm(frame: Frame, value: Any, builtin: Attribute, llvm: Attribute) -> Any:
    if builtin == llvm:
        return value
    if isinstance(builtin, FunctionType):
        return address_of(frame, value)
    if is_memref(builtin) and holds_pointers(llvm):
        aligned, offset, *_ = _metadata(frame, value, builtin)
        return aligned + offset * _bytes_per_element(builtin)
    if is_memref(builtin):
        members = members_of(llvm)
        if is_unranked(builtin):
            return _unranked_descriptor(frame, value, builtin, members[0])
        return descriptor_of(frame, value, builtin, members[2])
    if is_aggregate(llvm):
        rows = (frame.take(value, row) for row in range(len(value)))
        return tuple(to_llvm(frame, row, builtin, member) for row, member in zip(rows, members_of(llvm)))
    return _as_numbers(frame, value, builtin, llvm)


def from_llvm(frame: Frame, value: Any, builtin: Attribute, llvm: Attribute) -> Any:
    if builtin == llvm:
        return value
    if isinstance(builtin, FunctionType):
        return function_at(value)
    if is_memref(builtin):
        return _memref_of(frame, value, builtin)
    if not is_aggregate(llvm):
        return _as_numbers(frame, value, llvm, builtin).reshape(shape_of(builtin))
    vector = np.empty(shape_of(builtin), storage(builtin))
    for place in np.ndindex(vector.shape[:-1]):
        row, row_type = value, llvm
        for position in place:
            row, row_type = row[position], members_of(row_type)[position]
        frame.put(vector, place, _as_numbers(frame, row, row_type, builtin))
    return vector


def _as_numbers(frame: Frame, value: Any, source: Attribute, target: Attribute) -> Array:
    """An index becomes an integer, a signed integer a signless one, and an 8-bit float its bits."""
    if is_integer(source) and is_integer(target):
        numbers = wrapped(signed(value, source), target)
    else:
        numbers = np.asarray(value, storage(source)).view(storage(target))
    numbers = np.atleast_1d(numbers) if is_vector(target) else numbers
    return frame.marked(numbers.copy(), frame.undefined(value))


def function_at(pointer: Pointer) -> Any:
    function = pointer.allocation and pointer.allocation.made_by
    expect(
        is_function(function) and not pointer.offset and not pointer.is_poison, f"{pointer} is no function"
    )
    return function
