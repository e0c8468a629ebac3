"""Buffers in kernels. A memref is a pointer, with sizes and strides that are mostly known as it is written."""

from collections.abc import Sequence
from functools import partial

from xdsl.dialects import memref
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.subviews import kept_dimensions, mixed_lists
from mlirnb.dialects.types import is_vector, rank_of, shape_of
from mlirnb.ir.names import name_of
from mlirnb.native.emit_scalars import add, multiply
from mlirnb.native.writer import Buffer, Index, NotNative, Writer, emits
from mlirnb.reference.tensors import out_of_bounds


def _offset(buffer: Buffer, indices: Sequence[Index]) -> str:
    """In plain operators: the indices are in bounds, so nothing overflows."""
    terms, constant = [], 0
    for index, stride in zip(indices, buffer.strides):
        if index.known is not None and stride.known is not None:
            constant += index.known * stride.known
        elif 0 not in (index.known, stride.known):
            factors = [f"({x.text})" if " + " in x.text else x.text for x in (index, stride) if x.known != 1]
            terms.append(" * ".join(factors))
    return " + ".join([*terms, str(constant)] if constant or not terms else terms)


def _check_bounds(w: Writer, op: Operation, buffer: Buffer, dimension: int, *ends: Index) -> None:
    for end in ends:
        w.check_index(op, end, buffer.sizes[dimension], partial(out_of_bounds, dimension=dimension))


def place(w: Writer, op: Operation, memory: SSAValue, indices: Sequence[Index], value: SSAValue) -> str:
    """`pointer, offset` for an access that loads or stores `value`, checked to be in bounds."""
    buffer = w.buffer(memory)
    for dimension, index in enumerate(indices):
        _check_bounds(w, op, buffer, dimension, index)
    if is_vector(value):
        if rank_of(value) != 1 or not indices or buffer.strides[-1].known != 1:
            raise NotNative("a vector in memory must be one contiguous row")
        _check_bounds(w, op, buffer, len(indices) - 1, add(indices[-1], Index.of(shape_of(value)[0] - 1)))
    return f"{buffer.pointer}, {_offset(buffer, indices)}"


def load(w: Writer, op: Operation, memory: SSAValue, indices: Sequence[Index]) -> None:
    result = op.results[0]
    w.define(
        result,
        f"load({place(w, op, memory, indices, result)}{f', {w.type_name(result)}' * is_vector(result)})",
    )


def store(w: Writer, op: Operation, value: SSAValue, memory: SSAValue, indices: Sequence[Index]) -> None:
    w.code.add(f"store({place(w, op, memory, indices, value)}, {w.text(value)})")
    w.buffer(memory).parameter.written_by = op


@emits("memref.load", "vector.load")
def plain_load(w: Writer, op: Operation) -> None:
    load(w, op, op.operands[0], [w.index(index) for index in op.operands[1:]])


@emits("memref.store", "vector.store")
def plain_store(w: Writer, op: Operation) -> None:
    store(w, op, op.operands[0], op.operands[1], [w.index(index) for index in op.operands[2:]])


@emits("memref.dim")
def dimension_size(w: Writer, op: memref.DimOp) -> None:
    sizes, dimension = w.buffer(op.source).sizes, w.index(op.index).known
    if dimension is None or not 0 <= dimension < len(sizes):
        raise NotNative("memref.dim needs a constant dimension within the rank")
    w.define(op.result, sizes[dimension].text, sizes[dimension].form)


@emits("memref.subview")
def subview(w: Writer, op: memref.SubviewOp) -> None:
    whole = w.buffer(op.source)
    offsets, sizes, steps = ([w.index(entry) for entry in entries] for entries in mixed_lists(op))
    for dimension, (first, size, step) in enumerate(zip(offsets, sizes, steps)):
        if (
            size.form.range[0] > 0
            and step.known is not None
            and abs(step.known) < 2**20
            and size.form.fits((1, 2**40))
        ):
            _check_bounds(w, op, whole, dimension, first, add(first, multiply(add(size, Index.of(-1)), step)))
        elif step.known == 1:
            # It may be empty, and then it may start at the very end.
            room = add(whole.sizes[dimension], Index.of(1))
            w.check_index(op, first, room, partial(_starts_outside, dimension))
            w.check_index(op, size, add(room, multiply(first, Index.of(-1))), partial(_too_long, dimension))
        else:
            raise NotNative("a subview with a dynamic size must have a stride of 1")
    kept = kept_dimensions(op.static_sizes.get_values(), shape_of(op.result)) or []
    name = w.code.name(name_of(op.result))
    w.code.add(f"{name} = offset({whole.pointer}, {_offset(whole, offsets)})")
    strides = [multiply(whole.strides[d], steps[d]) for d in kept]
    w.buffers[op.result] = Buffer(name, [sizes[d] for d in kept], strides, whole.parameter)


def _starts_outside(dimension: int, offset: int, room: int) -> str:
    return out_of_bounds(offset, room - 1, dimension)


def _too_long(dimension: int, size: int, room: int) -> str:
    return f"a size of {size} is out of bounds for dimension {dimension}, where {room - 1} elements remain"
