"""Views that reach past their operand, anywhere into its allocation. A kernel sees that as bytes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from xdsl.dialects.builtin import i64
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.common.subviews import mixed_lists
from mlirnb.dialects.llvm.types import POINTER
from mlirnb.ir.elements import Array
from mlirnb.ir.labels import name_of
from mlirnb.ir.layouts import known
from mlirnb.ir.types import element_of, has_identity_layout, is_scalar, shape_of, strides_of
from mlirnb.native.bounds import Linear
from mlirnb.native.buffers import Address, Allocation, Buffer
from mlirnb.native.emitters.memory import contiguous_strides, require_equal, require_sizes
from mlirnb.native.indices import Index, add, multiply, operation, subtract
from mlirnb.native.limits import NotNative
from mlirnb.native.pointers import check_range, memory_of, named, place_of
from mlirnb.native.writer import Writer, emits
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.pointers import Pointer
from mlirnb.reference.ownership import offset_of, start_of_allocation
from mlirnb.reference.semantics import storage

FARTHEST = 2**50
"""No allocation has this many elements, and a sum of such distances does not overflow, even in bytes."""


def bytes_per_element(w: Writer, memref: SSAValue) -> int:
    if not is_scalar(element_of(memref)):
        raise NotNative(f"{memref.type} has no native form")
    w.type_name(memref)
    return storage(memref).itemsize


def _offset(array: Array) -> int:
    return offset_of(array) if array.size else 0


def base_of(w: Writer, buffer: Buffer, memref: SSAValue) -> tuple[Address, Index]:
    """Where the offset 0 of its allocation lies, and its own offset in elements."""

    def base(frame: Frame, array: Array) -> Pointer:
        allocation = frame.interpreter.addresses.holding(array, None, element_of(memref))
        first = array.ctypes.data - allocation.address if array.size else 0
        return Pointer(allocation, first - _offset(array) * array.itemsize)

    if buffer.is_rebased:
        raise NotNative("a chain of subviews is too long to follow back to its allocation")
    offset = reduce(add, (multiply(*shift) for shift in buffer.shifts), Index.of(0))
    if buffer.base or isinstance(buffer.origin, Allocation):
        return buffer.base or Address(buffer.origin, Index.of(0)), offset  # pyright: ignore
    whole = buffer.origin.value
    own = w.index(w.parts.of(whole, "offset", i64, lambda _, array: _offset(array)))
    return Address(w.parts.of(whole, "base", POINTER, base), Index.of(0)), add(own, offset)


def _as_typed(
    w: Writer, op: Operation, result: SSAValue, sizes: Sequence[Index], strides: Sequence[Index]
) -> list[list[Index]]:
    """The sizes and the strides, which must be those that its type states."""
    shape = list(map(known, shape_of(result)))
    complaint = f"its sizes or strides do not fit {result.type}"
    for size, number in zip(sizes, shape):
        if number is not None:
            require_equal(w, op, size, Index.of(number), complaint)
    require_sizes(w, op, sizes)
    sizes = [size if number is None else Index.of(number) for size, number in zip(sizes, shape)]
    stated = strides_of(result) or [None] * len(sizes)
    wanted = [stride if number is None else Index.of(number) for stride, number in zip(strides, stated)]
    wanted = contiguous_strides(sizes) if has_identity_layout(result) else wanted
    for size, stride, other in zip(sizes, strides, wanted):
        if size.known != 1 and not w.facts.proves(stride.form - other.form, other.form - stride.form):
            excuses = [f"{size.text} == 1", *(f"{x.text} == 0" for x in sizes)]
            w.check(op, " or ".join([f"{stride.text} == {other.text}", *excuses]), complaint)
    return [list(sizes), wanted]


def _clamped(number: Index) -> Index:
    if number.form.fits((-FARTHEST, FARTHEST)):
        return number
    return Index(
        f"minsi(maxsi({number.text}, {-FARTHEST}), {FARTHEST})", Linear.anything((-FARTHEST, FARTHEST))
    )


def _extent(w: Writer, size: Index, stride: Index) -> Index:
    """From the first element along a dimension to the last."""
    steps = subtract(size, Index.of(1))
    if not (product := multiply(steps, stride)).form.fits((-FARTHEST, FARTHEST)):
        is_exact = f"mulsi_high({steps.text}, {stride.text}) == shrsi(muli({steps.text}, {stride.text}), 63)"
        product = Index(f"select({is_exact}, {product.text}, {FARTHEST})", Linear.anything())
    return named(w, "extent", _clamped(product))


def view_at(
    w: Writer,
    op: Operation,
    result: SSAValue,
    base: Address,
    offset: Index,
    sizes: Sequence[Index],
    strides: Sequence[Index],
) -> Buffer:
    """It is checked to lie within the allocation unless it has no elements."""
    unit = Index.of(bytes_per_element(w, result))
    sizes, strides = _as_typed(w, op, result, sizes, strides)
    offset = named(w, "offset", _clamped(offset))
    with w.code.block(f"if {' and '.join(f'{x.text} > 0' for x in sizes if x.form.range[0] <= 0) or True}"):
        low = high = offset
        for size, stride in zip(sizes, strides):
            extent = _extent(w, size, stride)
            is_upwards = w.facts.establishes(stride.form)
            high = add(high, extent if is_upwards else operation("maxsi", extent, Index.of(0)))
            low = low if is_upwards else add(low, operation("minsi", extent, Index.of(0)))
        first = replace(base, offset=add(base.offset, multiply(low, unit)))
        check_range(w, op, first, multiply(add(subtract(high, low), Index.of(1)), unit), writes=False)
    pointer = w.temporary(name_of(result), f"retyped(offset({place_of(w, base)}), {w.type_name(result)})")
    return Buffer(pointer, sizes, strides, memory_of(w, base).origin, [(offset, Index.of(1))], base)


@emits("memref.reinterpret_cast")
def reinterpret_cast(w: Writer, op: Any) -> None:
    (offset,), sizes, strides = ([w.index(entry) for entry in entries] for entries in mixed_lists(op))
    base, _ = base_of(w, w.buffer(op.operands[0]), op.operands[0])
    w.bind_buffer(op.results[0], view_at(w, op, op.results[0], base, offset, sizes, strides))


@emits("memref.extract_strided_metadata")
def metadata(w: Writer, op: Operation) -> None:
    (memref,), (first, *numbers) = op.operands, op.results
    buffer = w.buffer(memref)
    base, offset = base_of(w, buffer, memref)
    for result, number in zip(numbers, [offset, *buffer.sizes, *buffer.strides]):
        w.define(result, number.text, number.form)
    if buffer.base or isinstance(buffer.origin, Allocation):
        return w.bind_buffer(first, view_at(w, op, first, base, Index.of(0), [], []))

    def start(_: Frame, array: Array) -> Array:
        return start_of_allocation(array) if array.size else np.zeros((), array.dtype)

    return w.bind_buffer(first, w.buffer(w.parts.of(buffer.origin.value, "first", first.type, start)))
