"""Views of buffers in kernels. They change what is known of a buffer, and take a line only for a check."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

from xdsl.dialects import memref
from xdsl.ir import Operation

from mlirnb.dialects.common.shapes import reassociation
from mlirnb.dialects.common.subviews import kept_dimensions, mixed_lists
from mlirnb.ir.elements import mixed
from mlirnb.ir.layouts import known
from mlirnb.ir.types import is_unranked, shape_of, strides_of
from mlirnb.native.addresses import place
from mlirnb.native.bounds import Linear
from mlirnb.native.bounds.arithmetic import result_of
from mlirnb.native.buffers import Buffer
from mlirnb.native.emitters.memory import check_bounds, contiguous_strides, require_equal, require_sizes
from mlirnb.native.indices import Index, add, multiply, operation, subtract
from mlirnb.native.limits import NotNative
from mlirnb.native.writer import Writer, emits
from mlirnb.reference.tensors import out_of_bounds

LONGEST_VIEW, LONGEST_STEP = 2**40, 2**20
"""Within these, the position of a view's last element cannot overflow."""
MOST_SHIFTS = 16
"""A chain of subviews with more offsets than this gets a pointer of its own."""


@emits("memref.cast", "memref.assume_alignment", "memref.memory_space_cast")
def cast(w: Writer, op: Operation) -> None:
    (result,), buffer = op.results, w.buffer(op.operands[0])
    if is_unranked(result):
        raise NotNative(f"{result.type} has no native form")
    stated = list(zip(buffer.sizes, map(known, shape_of(result))))
    for stride, number, size in zip(buffer.strides, strides_of(result) or (), shape_of(result)):
        if size != 1:  # No step is ever taken along a dimension of one element.
            stated.append((stride, number))
    complaint = f"its operand's sizes or strides do not fit {result.type}"
    for actual, number in stated:
        if number is not None:
            require_equal(w, op, actual, Index.of(number), complaint)
    w.bind_buffer(result, buffer)


def _checked_product(w: Writer, op: Operation, a: Index, b: Index) -> Index:
    """Of sizes that are not negative."""
    product = multiply(a, b)
    if result_of("muli", a.form, b.form) is None:
        w.check(op, f"mulsi_high({a.text}, {b.text}) == 0 and {product.text} >= 0", "its sizes are too large")
    return product


@emits("memref.expand_shape")
def expand(w: Writer, op: Operation) -> None:
    buffer, strides = w.buffer(op.operands[0]), []
    sizes = list(map(w.index, mixed(op, "static_output_shape", op.operands[1:])))
    require_sizes(w, op, sizes)
    for size, stride, group in zip(buffer.sizes, buffer.strides, reassociation(op)):
        parts = [sizes[d] for d in group]
        whole = reduce(partial(_checked_product, w, op), parts)
        require_equal(w, op, size, whole, "a dimension does not split into these sizes")
        strides += (multiply(stride, step) for step in contiguous_strides(parts))
    w.bind_buffer(op.results[0], replace(buffer, sizes=sizes, strides=strides or [Index.of(1)] * len(sizes)))


def _merged(w: Writer, op: Operation, buffer: Buffer, group: Sequence[int]) -> tuple[Index, Index]:
    """The size and the stride of some dimensions as one. That of a dimension of one element does not matter."""
    *others, last = [d for d in group if buffer.sizes[d].known != 1] or group[-1:]
    size, stride = buffer.sizes[last], buffer.strides[last]
    for d in reversed(others):
        outer, wanted = buffer.strides[d], multiply(stride, size)
        if not w.facts.establishes(outer.form - wanted.form, wanted.form - outer.form):
            excuses = [f"{x.text} == 1" for x in (size, buffer.sizes[d]) if x.known is None]
            excuses += (f"{x.text} == 0" for x in buffer.sizes if x.form.range[0] <= 0)
            test = " or ".join([f"{outer.text} == {wanted.text}", *excuses])
            w.check(op, test, "the dimensions that it merges are not contiguous")
            if size.known is None:
                chosen = f"select({size.text} == 1, {outer.text}, {stride.text})"
                stride = Index(w.temporary("stride", chosen), Linear.anything())
        size = multiply(buffer.sizes[d], size)
    return size, stride


@emits("memref.collapse_shape")
def collapse(w: Writer, op: Operation) -> None:
    buffer = w.buffer(op.operands[0])
    merged = [_merged(w, op, buffer, group) for group in reassociation(op)]
    sizes, strides = ([pair[side] for pair in merged] for side in (0, 1))
    w.bind_buffer(op.results[0], replace(buffer, sizes=sizes, strides=strides))


@emits("memref.dim")
def dimension_size(w: Writer, op: memref.DimOp) -> None:
    sizes, dimension = w.buffer(op.source).sizes, w.index(op.index).known
    if dimension is None or not 0 <= dimension < len(sizes):
        raise NotNative("memref.dim needs a constant dimension within the rank")
    size = sizes[dimension]
    (w.bind if size.text.isidentifier() else w.define)(op.result, size.text, size.form)


def _check_slice(
    w: Writer, op: Operation, d: int, whole: Index, first: Index, size: Index, step: Index
) -> None:
    if not step.known or abs(step.known) >= LONGEST_STEP:
        raise NotNative("a subview inside a loop must have constant strides, and none of 0")
    last = add(first, multiply(add(size, Index.of(-1)), step))
    if size.form.range[1] <= LONGEST_VIEW and w.facts.proves(size.form - 1):
        return check_bounds(w, op, d, whole, first, last)
    room = whole.form - first.form
    if step.known > 0 and w.facts.establishes(
        first.form, room, size.form, room - (size.form - 1) * step.known - 1
    ):
        return w.facts.note_subscript(first.form, whole.form)
    return _check_slice_that_may_be_empty(w, op, d, whole, first, size, last if step.known != 1 else None)


def _check_slice_that_may_be_empty(
    w: Writer, op: Operation, d: int, whole: Index, first: Index, size: Index, last: Index | None
) -> None:
    """An empty one may start at the end, or past it. There is a `last` unless the stride is 1."""
    room = add(whole, Index.of(1))
    start = first if w.facts.proves(whole.form - first.form) else operation("minsi", first, whole)
    w.check_index(op, start, room, partial(_starts_outside, d))
    if last is None:
        return w.check_index(op, size, subtract(room, start), partial(_too_long, d))
    w.check_index(op, size, operation("minsi", room, Index.of(LONGEST_VIEW)), partial(_too_long, d))
    with w.code.block(f"if {size.text} > 0"):
        return check_bounds(w, op, d, whole, first, last)


@emits("memref.subview")
def subview(w: Writer, op: memref.SubviewOp) -> None:
    whole = w.buffer(op.source)
    offsets, sizes, steps = ([w.index(entry) for entry in entries] for entries in mixed_lists(op))
    for dimension, entries in enumerate(zip(whole.sizes, offsets, sizes, steps)):
        _check_slice(w, op, dimension, *entries)
    kept = kept_dimensions(op.static_sizes.get_values(), shape_of(op.result)) or []
    shifts = [*whole.shifts, *(shift for shift in zip(offsets, whole.strides) if shift[0].known != 0)]
    view = replace(whole, shifts=shifts)
    if len(shifts) > MOST_SHIFTS:
        view = replace(
            whole, pointer=w.temporary("view", f"offset({place(w, view, [])})"), shifts=(), is_rebased=True
        )
    strides = [multiply(whole.strides[d], steps[d]) for d in kept]
    w.bind_buffer(op.result, replace(view, sizes=[sizes[d] for d in kept], strides=strides))


def _starts_outside(dimension: int, offset: int, room: int) -> str:
    return out_of_bounds(offset, room - 1, dimension)


def _too_long(dimension: int, size: int, room: int) -> str:
    return f"a size of {size} is out of bounds for dimension {dimension}, where {room - 1} elements remain"
