"""Arguments as constants, bit for bit. Buffers keep their strides, and overlap as they did."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from xdsl.dialects.builtin import IntegerType, MemRefType, NoneAttr, StridedLayoutAttr, TensorType, i8
from xdsl.ir import Attribute

from mlirnb.debug.report.writing import Writer, Written
from mlirnb.ir.elements import Array, dense
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.printer import attribute_text
from mlirnb.ir.types import (
    bit_width,
    dtype_of,
    element_of,
    is_integer,
    is_memref,
    is_scalar,
    is_tensor,
    is_vector,
    rank_of,
    with_element,
)
from mlirnb.reference.allocation import has_layout, laid_out
from mlirnb.support.errors import Error


def is_numeric(type_: Attribute) -> bool:
    return dtype_of(type_) is not None or (is_scalar(type_) and is_integer(type_))


def _signless(element: Attribute) -> Attribute:
    return IntegerType(bit_width(element)) if isinstance(element, IntegerType) else element


def _literal(array: Array, element: Attribute) -> str:
    """`dense<…>`"""
    return attribute_text(dense(TensorType(element, array.shape), array)).rpartition(" : ")[0]


def _global(writer: Writer, stem: str, array: Array, element: Attribute) -> Written:
    name, type_ = writer.symbol(stem), MemRefType(element, array.shape)
    writer.globals.append(f'memref.global "private" @{name} : {type_} = {_literal(array, element)}')
    return writer.define(type_, f"memref.get_global @{name} :")


def _constant(writer: Writer, stem: str, array: Array, type_: Attribute) -> Written:
    """`arith.constant` makes only signless integers."""
    element = element_of(type_)
    plain, static = _signless(element), TensorType(element, array.shape)
    if is_tensor(type_) and plain != element:
        buffer = _global(writer, stem, array, element)
        tensor = writer.define(static, f"bufferization.to_tensor {buffer} restrict : {buffer.type} to")
    elif is_tensor(type_):
        tensor = writer.define(static, f"arith.constant {_literal(array, element)} :")
    else:
        text = str(int(array)) if is_scalar(type_) and is_integer(type_) else _literal(array, plain)
        text = text if is_vector(type_) else text.removeprefix("dense<").removesuffix(">")
        value = writer.define(with_element(type_, plain), f"arith.constant {text} :")
        return writer.cast("builtin.unrealized_conversion_cast", value, type_)
    return writer.cast("tensor.cast", tensor, type_)


class _Buffer:
    """A memref argument, with the memory from where its offset counts to its last element."""

    def __init__(self, array: Array, type_: Attribute) -> None:
        if not has_layout(array, type_):
            array, given = laid_out(list(array.shape), type_), array
            array[...] = given
        self.array, self.element = array, element_of(type_)
        rank = array.ndim - rank_of(self.element)
        self.size = array.itemsize * int(np.prod(array.shape[rank:]))
        layout, (low, self.stop) = layout_of(type_), byte_bounds(array)
        declared = layout.strides if layout else [None] * rank
        self.shape = array.shape[:rank]
        self.strides = [own // self.size if x is None else x for x, own in zip(declared, array.strides)]
        is_static = layout is not None and layout.offset is not None
        self.offset: Any = layout.offset if layout and is_static else (array.ctypes.data - low) // self.size
        self.start = array.ctypes.data - self.offset * self.size

    @property
    def is_plain(self) -> bool:
        row_major = MemRefType(self.element, self.shape).get_strides()
        return not self.offset and (self.strides == list(row_major or ()) or not self.array.size)

    def is_like(self, other: "_Buffer") -> bool:
        fields = "start", "offset", "shape", "strides", "element"
        return all(getattr(self, field) == getattr(other, field) for field in fields)

    def viewing(self, writer: Writer, storage: Written) -> Written:
        place = f"offset: [{self.offset}], sizes: {list(self.shape)}, strides: {self.strides}"
        type_ = MemRefType(self.element, self.shape, StridedLayoutAttr(self.strides, self.offset))
        return writer.define(type_, f"memref.reinterpret_cast {storage} to {place} : {storage.type} to")


def _memory_of(group: Sequence[_Buffer]) -> tuple[int, Array]:
    """Its address and its bytes, with zeros in the gaps."""
    start = min(min(buffer.start, byte_bounds(buffer.array)[0]) for buffer in group)
    memory = np.zeros(max(buffer.stop for buffer in group) - start, np.int8)
    for array in (buffer.array for buffer in group if buffer.array.size):
        np.ndarray(array.shape, array.dtype, memory, array.ctypes.data - start, array.strides)[...] = array
    return start, memory


def _buffers(writer: Writer, stem: str, group: Sequence[_Buffer]) -> list[Written]:
    """For those that share memory."""
    first = group[0]
    if all(map(first.is_like, group)) and not is_vector(first.element):
        if first.is_plain:
            return [_global(writer, stem, first.array, first.element)] * len(group)
        numbers = _memory_of(group)[1].view(first.array.dtype)
        return [first.viewing(writer, _global(writer, stem, numbers, first.element))] * len(group)
    start, memory = _memory_of(group)
    storage, views = _global(writer, stem, memory, i8), []
    writer.globals[-1] += " {alignment = 64 : i64}"
    for buffer in group:
        shape = buffer.shape if buffer.is_plain else [(buffer.stop - buffer.start) // buffer.size]
        shift = writer.index(buffer.start - start)
        view = writer.define(
            MemRefType(buffer.element, shape), f"memref.view {storage}[{shift}][] : {storage.type} to"
        )
        views.append(view if buffer.is_plain else buffer.viewing(writer, view))
    return views


def _as_declared(writer: Writer, buffer: Written, type_: Any) -> Written:
    if not isinstance(type_.memory_space, NoneAttr):
        own: Any = buffer.type
        elsewhere = MemRefType(own.element_type, own.shape, own.layout, type_.memory_space)
        buffer = writer.cast("memref.memory_space_cast", buffer, elsewhere)
    return writer.cast("memref.cast", buffer, type_)


def _sharing(buffers: dict[int, _Buffer]) -> list[list[int]]:
    groups: list[list[int]] = []
    for position, buffer in buffers.items():
        met = [g for g in groups if any(np.may_share_memory(buffer.array, buffers[x].array) for x in g)]
        groups = [*(g for g in groups if g not in met), [*(x for g in met for x in g), position]]
    return sorted(groups)


def write_arguments(
    writer: Writer, arguments: Sequence[Any], types: Sequence[Attribute], stem: str = "argument"
) -> list[Written]:
    for position, type_ in enumerate(types):
        if not is_numeric(type_) or (isinstance(type_, MemRefType) and layout_of(type_) is None):
            raise Error(
                f"a report has its arguments as constants, and no {type_} can be one ({stem} {position})"
            )
    values: dict[int, Written] = {}
    buffers, made = dict[int, _Buffer](), dict[tuple[int, Attribute], _Buffer]()
    for position, (argument, type_) in enumerate(zip(arguments, types, strict=True)):
        if is_memref(type_):
            buffers[position] = made.setdefault((id(argument), type_), _Buffer(np.asarray(argument), type_))
        else:
            values[position] = _constant(writer, f"{stem}{position}", np.asarray(argument), type_)
    for group in _sharing(buffers):
        views = _buffers(writer, f"{stem}{group[0]}", [buffers[position] for position in group])
        values |= {
            position: _as_declared(writer, view, types[position]) for position, view in zip(group, views)
        }
    return [values[position] for position in range(len(types))]
