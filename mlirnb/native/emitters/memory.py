"""Buffers in kernels. A memref is a pointer, with sizes and strides that are mostly known as it is written."""

from collections.abc import Sequence
from functools import partial, reduce
from math import prod
from typing import Any

from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.common.combining import combining_op
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.declaring.properties import REDUCTIONS
from mlirnb.ir.elements import with_dynamic
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import (
    element_of,
    has_identity_layout,
    is_float,
    is_vector,
    shape_of,
)
from mlirnb.native.addresses import offset_text, place
from mlirnb.native.bounds import Linear
from mlirnb.native.bounds.arithmetic import greatest
from mlirnb.native.buffers import Allocation, Buffer
from mlirnb.native.emitters.affine import subscripts
from mlirnb.native.emitters.control import loop_nest
from mlirnb.native.emitters.vector_buffers import holds_vectors, lanes_in, new_lanes
from mlirnb.native.indices import Index, multiply
from mlirnb.native.limits import NotNative
from mlirnb.native.parameters import KernelParameter
from mlirnb.native.writer import Writer, emits
from mlirnb.reference.llvm.pointers import CACHE_LINE
from mlirnb.reference.semantics import storage
from mlirnb.reference.tensors import out_of_bounds

LARGEST_ON_STACK, WHOLE_STACK, LARGEST_SCRATCH = 2**9, 2**13, 2**22
"""In elements. LLVM can keep a buffer on the stack in registers, but a thread's stack may be small."""


def check_bounds(w: Writer, op: Operation, dimension: int, size: Index, *ends: Index) -> None:
    for end in ends:
        w.check_index(op, end, size, partial(out_of_bounds, dimension=dimension))


def _accessed(w: Writer, op: Operation) -> tuple[Buffer, list[Index]]:
    adaptor = adaptor_of(op)
    (base,) = adaptor.get("base") or adaptor["memref"]
    return w.buffer(lanes_in(w, base)), subscripts(w, op, adaptor["indices"])


def _checked_place(w: Writer, op: Operation) -> tuple[Buffer, str]:
    """`pointer, offset` of the element that an op accesses, checked to be in bounds."""
    buffer, indices = _accessed(w, op)
    for dimension, (size, index) in enumerate(zip(buffer.sizes, indices)):
        check_bounds(w, op, dimension, size, index)
    return buffer, place(w, buffer, indices)


@emits("memref.load", "affine.load")
def load(w: Writer, op: Operation) -> None:
    (result,), (_, where) = op.results, _checked_place(w, op)
    w.define(result, f"load({where}, {w.type_name(result)})" if is_vector(result) else f"load({where})")


@emits("memref.store", "affine.store", "memref.atomic_rmw")
def store(w: Writer, op: Any) -> None:
    buffer, where = _checked_place(w, op)
    value = w.text(op.operands[0])
    if op.results:
        w.define(op.result, f"load({where})")
        kind = REDUCTIONS[op.kind.value.data]
        if kind != "assign":
            value = f"{combining_op(kind, op.result)}({w.text(op.result)}, {value})"
    w.code.add(f"store({where}, {value})")
    buffer.note_write(op)


@emits("memref.prefetch", "affine.prefetch")
def prefetch(w: Writer, op: Operation) -> None:
    """It is only a hint, and may point anywhere."""
    buffer, indices = _accessed(w, op)
    if all(index.form.fits((-(2**32), 2**32)) for index in indices):
        w.code.add(f"prefetch({place(w, buffer, indices)})")


def contiguous_strides(sizes: Sequence[Index]) -> list[Index]:
    return [reduce(multiply, sizes[d + 1 :], Index.of(1)) for d in range(len(sizes))]


def require_sizes(w: Writer, op: Operation, sizes: Sequence[Index]) -> None:
    for size in sizes:
        if not w.facts.establishes(size.form):
            w.check(op, f"{size.text} >= 0", "its sizes must not be negative")


def _capacity(sizes: Sequence[Index]) -> list[Linear]:
    """A bound of each size that is known before the kernel runs: a number if that is small, and else a form."""
    most = [max(size.form.range[1], 0) for size in sizes]
    if prod(most) <= LARGEST_SCRATCH:
        return list(map(Linear, most))
    bounds = [greatest(size.form) for size in sizes]
    if prod(max(bound.constant, 1) for bound in bounds) > LARGEST_SCRATCH:
        raise NotNative(
            "a buffer inside a loop must be small, or have sizes with bounds from before the loop"
        )
    return bounds


@emits("memref.alloc", "memref.alloca")
def allocate(w: Writer, op: Operation) -> None:
    """No buffer leaves the iteration that made it, so the next can have the same memory."""
    (result,) = op.results
    result = new_lanes(w, result) if holds_vectors(result) else result
    if not has_identity_layout(result):
        raise NotNative("a buffer inside a loop must have no layout")
    sizes = list(map(w.index, with_dynamic(shape_of(result), op.operands)))
    require_sizes(w, op, sizes)
    pointer, capacity = reserve(w, op, result, sizes, "nan" if is_float(result) else str(0x5B5B5B5B5B5B5B5B))
    size = reduce(multiply, sizes, Index.of(storage(result).itemsize))
    origin = note_allocation(w, op, result, f"retyped({pointer}, i8)", size, None)
    origin.capacity = capacity
    w.bind_buffer(result, Buffer(pointer, sizes, contiguous_strides(sizes), origin))


def note_allocation(
    w: Writer, op: Operation, value: SSAValue, pointer: str, size: Index, alignment: int | None
) -> Allocation:
    """`pointer` is to its bytes. A kernel's own memory starts on a cache line, but for what `alignment` adds."""
    lines = Linear.anything((1, 2**56)) * CACHE_LINE
    address = Index(f"address_of({pointer})", lines + (alignment or 0) % CACHE_LINE)
    w.allocations.append(Allocation(value, op, pointer, size, address, alignment, w.current_loop))
    return w.allocations[-1]


def reserve(
    w: Writer, op: Operation, result: SSAValue, sizes: Sequence[Index], junk: str
) -> tuple[str, list[Linear]]:
    """A pointer to memory for the buffer `result`, and its capacity. In a check, each element is `junk`."""
    capacity = _capacity(sizes)
    count = prod(bound.range[1] for bound in capacity)
    is_fixed = all(bound.known is not None and bound.known >= 0 for bound in capacity)
    if is_fixed and count <= LARGEST_ON_STACK and w.on_stack + count <= WHOLE_STACK:
        w.on_stack += count
        name = w.temporary(name_of(result), f'stack("{count}", {w.type_name(result)})')
    else:
        name = w.scratch(result, capacity, op)
    if w.options.fills_buffers:
        element = f"constant({junk}, {w.type_name(element_of(result))})"
        everything = ("c", Index.of(0), reduce(multiply, sizes, Index.of(1)), Index.of(1))
        loop_nest(w, op, [everything], lambda at: w.code.add(f"store({name}, {at.text}, {element})"))
    return name, capacity


@emits("memref.dealloc")
def deallocate(w: Writer, op: Operation) -> None:
    free(w, w.buffer(op.operands[0]).origin)


def free(w: Writer, origin: object) -> None:
    """In one iteration, what runs later is also written later, so no use can escape notice."""
    if not isinstance(origin, Allocation) or origin.loop != w.current_loop:
        raise NotNative("a buffer is freed outside the iteration that made it")
    origin.is_freed = True


def require_equal(w: Writer, op: Operation, first: Index, second: Index, complaint: str) -> None:
    if not w.facts.establishes(first.form - second.form, second.form - first.form):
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


def _layout(buffer: Buffer) -> tuple[Any, ...]:
    shifts = [(steps.form, stride.form) for steps, stride in buffer.shifts]
    return buffer.pointer, shifts, [stride.form for stride in buffer.strides]


@emits("memref.copy")
def copy(w: Writer, op: Operation) -> None:
    """If the two sides may overlap, all is read before anything is written."""
    source, target = map(w.buffer, op.operands)
    for d, sizes in enumerate(zip(source.sizes, target.sizes)):
        require_equal(w, op, *sizes, f"the sizes of dimension {d} differ")
    target.note_write(op)
    if _layout(source) == _layout(target):
        return  # Bufferization leaves such copies, of a tile onto itself.
    if not _establish_noalias(w, source.origin, target.origin):
        if source.base:
            memory = w.scratch(op.operands[0], _capacity(source.sizes), op)
        else:  # It has no more elements than what it is a view of.
            memory = w.scratch(source.origin.value, source.origin.capacity, op)
        staged = Buffer(memory, source.sizes, contiguous_strides(source.sizes), source.origin)
        _copy_elements(w, op, source, staged)
        source = staged
    _copy_elements(w, op, source, target)
