"""Buffers in kernels. A memref is a pointer, with sizes and strides that are mostly known as it is written."""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import pairwise
from math import prod
from typing import Any

from xdsl.dialects import memref
from xdsl.ir import Operation

from mlirnb.dialects.common.combining import combining_op
from mlirnb.dialects.common.shapes import reassociation
from mlirnb.dialects.common.subviews import kept_dimensions, mixed_lists
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.declaring.properties import REDUCTIONS
from mlirnb.ir.labels import name_of
from mlirnb.ir.layouts import known
from mlirnb.ir.types import (
    element_of,
    has_identity_layout,
    is_float,
    is_static,
    is_unranked,
    shape_of,
    strides_of,
)
from mlirnb.native.bounds import Linear
from mlirnb.native.buffers import Allocation, Buffer
from mlirnb.native.emitters.affine import subscripts
from mlirnb.native.emitters.control import loop_nest
from mlirnb.native.indices import Index, add, multiply, operation, subtract
from mlirnb.native.limits import NotNative
from mlirnb.native.parameters import KernelParameter
from mlirnb.native.writer import Writer, emits
from mlirnb.reference.tensors import out_of_bounds

LARGEST_ON_STACK, WHOLE_STACK, LARGEST_SCRATCH = 2**9, 2**13, 2**22
"""In elements. LLVM can keep a buffer on the stack in registers, but a thread's stack may be small."""
LONGEST_VIEW, LONGEST_STEP = 2**40, 2**20
"""Within these, the position of a view's last element cannot overflow."""


def offset_text(buffer: Buffer, indices: Sequence[Index]) -> str:
    """In plain operators: the indices are in bounds, so nothing overflows."""
    terms, constant = [], 0
    for index, stride in zip(indices, buffer.strides):
        if index.known is not None and stride.known is not None:
            constant += index.known * stride.known
        elif 0 not in (index.known, stride.known):
            terms.append(" * ".join(x.factor for x in (index, stride) if x.known != 1))
    if constant or not terms:
        terms.append(str(constant % 2**63 if abs(constant) >= 2**63 else constant))
    return " + ".join(terms)


def shared_offset(w: Writer, buffer: Buffer, indices: Sequence[Index]) -> str:
    """Accesses that lie a constant apart share one computation of where. Numba's time goes by the operators."""
    text = offset_text(buffer, indices)
    is_short = text.count(" ") < 6  # fewer than three operators
    if is_short or any(stride.known is None for stride in buffer.strides):
        return text
    form = sum(
        (index.form * stride.form.constant for index, stride in zip(indices, buffer.strides)), Linear()
    )
    key = frozenset(form.terms.items())
    if key not in w.code.in_scope:
        w.code.in_scope[key] = w.temporary("at", text), form.constant
    name, start = w.code.in_scope[key]
    distance = form.constant - start
    if abs(distance) >= 2**62:
        return text
    return f"{name} + {distance}" if distance else name


def check_bounds(w: Writer, op: Operation, dimension: int, size: Index, *ends: Index) -> None:
    for end in ends:
        w.check_index(op, end, size, partial(out_of_bounds, dimension=dimension))


def _accessed(w: Writer, op: Operation) -> tuple[Buffer, list[Index]]:
    adaptor = adaptor_of(op)
    (base,) = adaptor.get("base") or adaptor["memref"]
    return w.buffer(base), subscripts(w, op, adaptor["indices"])


def _place(w: Writer, op: Operation) -> tuple[Buffer, str]:
    """`pointer, offset` of the element that an op accesses, checked to be in bounds."""
    buffer, indices = _accessed(w, op)
    for dimension, (size, index) in enumerate(zip(buffer.sizes, indices)):
        check_bounds(w, op, dimension, size, index)
    return buffer, f"{buffer.pointer}, {shared_offset(w, buffer, indices)}"


@emits("memref.load", "affine.load")
def load(w: Writer, op: Operation) -> None:
    w.define(op.results[0], f"load({_place(w, op)[1]})")


@emits("memref.store", "affine.store", "memref.atomic_rmw")
def store(w: Writer, op: Any) -> None:
    buffer, place = _place(w, op)
    value = w.text(op.operands[0])
    if op.results:
        w.define(op.result, f"load({place})")
        kind = REDUCTIONS[op.kind.value.data]
        if kind != "assign":
            value = f"{combining_op(kind, op.result)}({w.text(op.result)}, {value})"
    w.code.add(f"store({place}, {value})")
    buffer.note_write(op)


@emits("memref.prefetch", "affine.prefetch")
def prefetch(w: Writer, op: Operation) -> None:
    """It is only a hint, and may point anywhere."""
    buffer, indices = _accessed(w, op)
    if all(index.form.fits((-(2**32), 2**32)) for index in indices):
        w.code.add(f"prefetch({buffer.pointer}, {shared_offset(w, buffer, indices)})")


def contiguous_strides(sizes: Sequence[Index]) -> list[Index]:
    return [reduce(multiply, sizes[d + 1 :], Index.of(1)) for d in range(len(sizes))]


@emits("memref.alloc", "memref.alloca")
def allocate(w: Writer, op: Operation) -> None:
    """No buffer leaves the iteration that made it, so the next can have the same memory."""
    (result,), count = op.results, prod(shape_of(op.results[0]))
    if op.operands or not has_identity_layout(result) or count > LARGEST_SCRATCH:
        raise NotNative("a buffer inside a loop must be small, with a static shape and no layout")
    if count <= LARGEST_ON_STACK and w.on_stack + count <= WHOLE_STACK:
        w.on_stack += count
        name = w.temporary(name_of(result), f'stack("{count}", {w.type_name(result)})')
    else:
        name = w.scratch(result)
    sizes = list(map(Index.of, shape_of(result)))
    w.bind_buffer(result, Buffer(name, sizes, contiguous_strides(sizes), Allocation(result)))
    if w.options.fills_buffers:
        junk = f"constant({'nan' if is_float(result) else 0x5B5B5B5B5B5B5B5B}, {w.type_name(element_of(result))})"
        everything = ("c", Index.of(0), Index.of(count), Index.of(1))
        loop_nest(w, op, [everything], lambda at: w.code.add(f"store({name}, {at.text}, {junk})"))


@emits("memref.dealloc")
def deallocate(w: Writer, op: Operation) -> None:
    origin = w.buffer(op.operands[0]).origin
    if not isinstance(origin, Allocation) or origin.value.owner.parent is not op.parent:
        raise NotNative("a buffer is freed outside the block that made it")
    origin.is_freed = True


def _require_equal(w: Writer, op: Operation, first: Index, second: Index, complaint: str) -> None:
    if not w.facts.proves(first.form - second.form, second.form - first.form):
        w.check(op, f"{first.text} == {second.text}", complaint)


def _copy_elements(w: Writer, op: Operation, source: Buffer, target: Buffer) -> None:
    def element(*at: Index) -> None:
        for variable, size in zip(at, source.sizes):
            w.facts.note_subscript(variable.form, size.form)
        value = f"load({source.pointer}, {offset_text(source, at)})"
        w.code.add(f"store({target.pointer}, {offset_text(target, at)}, {value})")

    loop_nest(w, op, [("c", Index.of(0), size, Index.of(1)) for size in source.sizes], element)


def _establish_noalias(
    w: Writer, first: KernelParameter | Allocation, second: KernelParameter | Allocation
) -> bool:
    if first is second or isinstance(first, Allocation) or isinstance(second, Allocation):
        return first is not second
    if w.facts.may_assume:
        w.assumed_noalias.append((first.value, second.value))
    return w.facts.may_assume


@emits("memref.copy")
def copy(w: Writer, op: Operation) -> None:
    """If the two sides may overlap, all is read before anything is written."""
    source, target = map(w.buffer, op.operands)
    for d, sizes in enumerate(zip(source.sizes, target.sizes)):
        _require_equal(w, op, *sizes, f"the sizes of dimension {d} differ")
    if not _establish_noalias(w, source.origin, target.origin):
        whole = source.origin.value  # No view has more elements than what it is a view of.
        staged = Buffer(w.scratch(whole), source.sizes, contiguous_strides(source.sizes), Allocation(whole))
        _copy_elements(w, op, source, staged)
        source = staged
    _copy_elements(w, op, source, target)
    target.note_write(op)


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
            _require_equal(w, op, actual, Index.of(number), complaint)
    w.bind_buffer(result, buffer)


@emits("memref.collapse_shape", "memref.expand_shape")
def regroup(w: Writer, op: Operation) -> None:
    (source, *dynamic), buffer, groups = op.operands, w.buffer(op.operands[0]), reassociation(op)
    if dynamic or not is_static(source):
        raise NotNative(f"{op.name} inside a loop needs static sizes")
    sizes = list(map(Index.of, shape_of(op.results[0])))
    if op.name == "memref.expand_shape":
        inner = (contiguous_strides([sizes[d] for d in group]) for group in groups)
        strides = [multiply(stride, step) for stride, steps in zip(buffer.strides, inner) for step in steps]
    else:
        runs = [[d for d in group if shape_of(source)[d] != 1] or group[-1:] for group in groups]
        for outer, inner in (pair for run in runs for pair in pairwise(run)):
            step = multiply(buffer.strides[inner], buffer.sizes[inner])
            _require_equal(
                w, op, buffer.strides[outer], step, "the dimensions that it merges are not contiguous"
            )
        strides = [buffer.strides[run[-1]] for run in runs]
    strides = strides or [Index.of(1)] * len(sizes)
    w.bind_buffer(op.results[0], Buffer(buffer.pointer, sizes, strides, buffer.origin))


@emits("memref.dim")
def dimension_size(w: Writer, op: memref.DimOp) -> None:
    sizes, dimension = w.buffer(op.source).sizes, w.index(op.index).known
    if dimension is None or not 0 <= dimension < len(sizes):
        raise NotNative("memref.dim needs a constant dimension within the rank")
    w.define(op.result, sizes[dimension].text, sizes[dimension].form)


def _check_slice(
    w: Writer, op: Operation, d: int, whole: Index, first: Index, size: Index, step: Index
) -> None:
    if not step.known or abs(step.known) >= LONGEST_STEP:
        raise NotNative("a subview inside a loop must have constant strides, and none of 0")
    last = add(first, multiply(add(size, Index.of(-1)), step))
    if size.form.fits((1, LONGEST_VIEW)):
        return check_bounds(w, op, d, whole, first, last)
    # It may be empty, and then it may start at the very end.
    room = add(whole, Index.of(1))
    w.check_index(op, first, room, partial(_starts_outside, d))
    if step.known == 1:
        return w.check_index(op, size, subtract(room, first), partial(_too_long, d))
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
    name = w.code.name(name_of(op.result))
    w.code.add(f"{name} = offset({whole.pointer}, {offset_text(whole, offsets)})")
    strides = [multiply(whole.strides[d], steps[d]) for d in kept]
    w.bind_buffer(op.result, Buffer(name, [sizes[d] for d in kept], strides, whole.origin))


def _starts_outside(dimension: int, offset: int, room: int) -> str:
    return out_of_bounds(offset, room - 1, dimension)


def _too_long(dimension: int, size: int, room: int) -> str:
    return f"a size of {size} is out of bounds for dimension {dimension}, where {room - 1} elements remain"
