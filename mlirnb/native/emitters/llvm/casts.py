"""The casts that stand between builtin types and llvm's while a lowering is under way."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import prod
from typing import Any

from xdsl.dialects.builtin import i64
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.counted_loops import CAST
from mlirnb.dialects.llvm.lowered_types import becomes, descriptor_type
from mlirnb.dialects.llvm.types import POINTER, is_aggregate
from mlirnb.ir.elements import Array
from mlirnb.ir.labels import name_of, stand_in
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.types import (
    bit_width,
    element_of,
    has_identity_layout,
    is_integer,
    is_memref,
    is_unsigned,
    rank_of,
    shape_of,
)
from mlirnb.native.buffers import Address
from mlirnb.native.emitters.allocations import base_of, bytes_per_element, view_at
from mlirnb.native.emitters.lanes import chosen, numbered_lanes, with_part
from mlirnb.native.emitters.memory import contiguous_strides
from mlirnb.native.emitters.vector_buffers import holds_vectors, lanes_in, new_lanes
from mlirnb.native.held import Held, Number, held, hold
from mlirnb.native.indices import Index, add, multiply, subtract
from mlirnb.native.limits import NotNative
from mlirnb.native.pointers import named
from mlirnb.native.writer import Writer, emits


def _lanes_as_llvm_has_them(
    w: Writer, memref: SSAValue, lanes: Callable[[Writer, SSAValue], SSAValue]
) -> SSAValue:
    if not holds_vectors(memref):
        return memref
    vector = element_of(memref)
    if (shape_of(vector) or (1,))[-1].bit_count() > 1 or bit_width(vector) % 8:
        raise NotNative(f"LLVM lays out the elements of a {memref.type} otherwise")
    return lanes(w, memref)


def _descriptor_of(w: Writer, memref: SSAValue) -> Held:
    """Lowered code counts on the offset and the strides that the type states."""
    lanes, stated = _lanes_as_llvm_has_them(w, memref, lanes_in), layout_of(memref)
    buffer = w.buffer(lanes)
    (base, offset), sizes = base_of(w, buffer, lanes), buffer.sizes[: rank_of(memref)]
    if stated is None:
        raise NotNative(f"{memref.type} has no native form")
    strides = [actual if n is None else Index.of(n) for actual, n in zip(buffer.strides, stated.strides)]
    if has_identity_layout(memref):
        strides = contiguous_strides(sizes)
    if stated.offset is not None:
        shift = multiply(subtract(offset, Index.of(stated.offset)), Index.of(bytes_per_element(w, lanes)))
        base, offset = (
            replace(base, offset=named(w, "aligned", add(base.offset, shift))),
            Index.of(stated.offset),
        )
    allocated: Any = Address(base.root, Index.of(0))
    if isinstance(base.root, SSAValue):
        allocated = w.parts.of(base.root, "allocated", POINTER, lambda _, pointer: replace(pointer, offset=0))

    def numbers(*indices: Index) -> tuple[Number, ...]:
        return tuple(Number(named(w, name_of(memref), index).text, index.form) for index in indices)

    return allocated, base, *numbers(offset), *(numbers(*each) for each in (sizes, strides) if each)


def _as_index(w: Writer, member: SSAValue | Held) -> Index:
    hold(w, number := stand_in(i64, "member"), member)
    return w.index(number)


def _to_memref(w: Writer, op: Operation) -> None:
    _, aligned, offset, *arrays = held(w, op.operands[0])
    sizes, strides = ([_as_index(w, x) for x in held(w, array)] for array in arrays or ((), ()))
    lanes = _lanes_as_llvm_has_them(w, op.results[0], new_lanes)
    inner = list(map(Index.of, shape_of(element_of(op.results[0]))))
    first, *steps = (
        multiply(x, Index.of(prod(shape_of(lanes)[len(sizes) :]))) for x in (_as_index(w, offset), *strides)
    )
    view = view_at(
        w, op, lanes, held(w, aligned), first, [*sizes, *inner], [*steps, *contiguous_strides(inner)]
    )
    w.bind_buffer(lanes, view)


def _rows_of(w: Writer, vector: SSAValue, lanes: Array) -> Held:
    if lanes.ndim == 1:
        return Number(w.temporary(name_of(vector), chosen(w, vector, lanes)))
    return tuple(_rows_of(w, vector, row) for row in lanes)


def _texts_of_rows(w: Writer, array: SSAValue | Held) -> Iterator[str]:
    if isinstance(thing := held(w, array), Number):
        yield thing.text
    else:
        yield from (text for member in thing for text in _texts_of_rows(w, member))


def _join_rows(w: Writer, array: SSAValue, vector: SSAValue) -> None:
    shape, type_ = shape_of(vector), w.type_name(vector)
    rows, whole = list(_texts_of_rows(w, array)), f"constant({0 if is_integer(vector) else 0.0}, {type_})"
    for number, row in enumerate(rows):
        whole = w.temporary("rows", with_part(whole, prod(shape), number * shape[-1], row, shape[-1], type_))
    w.bind(vector, whole)


@emits(CAST)
def cast(w: Writer, op: Operation) -> None:
    if len(op.operands) != 1 or len(op.results) != 1:
        raise NotNative(f"{op.name} has a native form only between two values")
    (source,), (result,) = op.operands, op.results
    builtin, llvm = (source, result) if becomes(source.type, result.type) else (result, source)
    if source.type == result.type:
        hold(w, result, source)
    elif not becomes(builtin.type, llvm.type) or (
        is_memref(builtin) and llvm.type != descriptor_type(rank_of(builtin))
    ):
        raise NotNative(f"a cast from {source.type} to {result.type} has no native form")
    elif is_memref(source):
        hold(w, result, _descriptor_of(w, source))
    elif is_memref(result):
        _to_memref(w, op)
    elif is_aggregate(result):
        hold(w, result, _rows_of(w, source, numbered_lanes(shape_of(source))))
    elif is_aggregate(source):
        _join_rows(w, source, result)
    elif w.type_name(source) != w.type_name(result):
        w.define(result, f"index_cast({w.text(source)}, {w.type_name(result)})")
    else:
        is_signed = not is_unsigned(source) and not is_unsigned(result)
        w.bind(result, w.text(source), w.facts.of(source) if is_signed else None)
