"""Addresses, the stack, loads and stores."""

import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.dialects.llvm.flags import flags_of
from mlirnb.dialects.llvm.layout import Step, alignment_of, holds_pointers, size_of, steps_of
from mlirnb.ir.types import element_of, shape_of
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.encoding import copy, read, write
from mlirnb.reference.llvm.pointers import NULL, Pointer
from mlirnb.reference.llvm.values import count_in, each_lane, poisoned, require_defined, undefined_lanes, zero
from mlirnb.reference.llvm.vectors import picked
from mlirnb.reference.numbers import signed, unsigned, wrapped
from mlirnb.reference.scalars import scalar_op
from mlirnb.reference.semantics import expect, semantics

_STEPS = weakref.WeakKeyDictionary[Operation, list[Step]]()


def alignment_for(op: Any, type_: Attribute) -> int:
    """What the op states, or else what the type needs."""
    stated = op.properties.get("alignment")
    return stated.value.data if stated is not None and stated.value.data else alignment_of(type_)


def _breaks_flags(flags: set[str], base: Pointer, counts: Sequence[int]) -> bool:
    if "nuw" in flags and min(counts) < 0:
        return True
    if "nusw" in flags and not -(2**63) <= sum(counts) < 2**63:
        return True
    if "inbounds" not in flags or not any(counts):
        return False
    size = base.allocation.bytes.size if base.allocation else -1
    return not (0 <= base.offset <= size and 0 <= base.offset + sum(counts) <= size)


@semantics("llvm.getelementptr", in_context=True)
def element_pointer(frame: Frame, op: Operation, base: Any, *dynamic: Any) -> Any:
    if op not in _STEPS:
        _STEPS[op] = steps_of(op)
    steps, flags = _STEPS[op], flags_of(op) if frame.judges else None

    def moved(pointer: Pointer, *indices: Any) -> Pointer:
        counts = [int(index) * step.size for index, step in zip(indices, steps)]
        result = pointer + sum(counts)
        return replace(result, is_poison=True) if flags and _breaks_flags(flags, pointer, counts) else result

    indices = (at if isinstance(at, int) else signed(frame[at], at) for at, _ in steps)
    return poisoned(frame, each_lane(moved, base, *indices), undefined_lanes(frame, *dynamic))


@semantics("llvm.intr.ptrmask", in_context=True)
def masked_pointer(frame: Frame, op: Operation, pointers: Any, mask: Any) -> Any:
    masked = each_lane(
        lambda pointer, bits: pointer + ((pointer.address & int(bits)) - pointer.address), pointers, mask
    )
    return poisoned(frame, masked, frame.undefined(mask))


@semantics("llvm.alloca", in_context=True)
def on_stack(frame: Frame, op: Any, _: Any) -> Pointer:
    element = op.properties["elem_type"]
    size = count_in(frame, op.operands[0]) * size_of(element)
    pointer: Any = frame.interpreter.addresses.allocate(size, alignment_for(op, element), op, element)
    frame.leave_unwritten(pointer.allocation.bytes)
    frame.stack.append(weakref.ref(pointer.allocation.bytes))
    return pointer


@semantics("llvm.intr.stacksave", in_context=True)
def save_stack(frame: Frame, op: Operation) -> Pointer:
    return NULL + len(frame.stack)


@semantics("llvm.intr.stackrestore", in_context=True)
def restore_stack(frame: Frame, op: Operation, saved: Pointer) -> None:
    is_saved = saved.allocation is None and not saved.is_poison and 0 <= saved.offset <= len(frame.stack)
    expect(is_saved, "its operand is not what llvm.intr.stacksave gave in this call")
    frame.pop_stack(saved.offset, op)


@semantics("llvm.intr.lifetime.start", "llvm.intr.lifetime.end", in_context=True)
def forget_contents(frame: Frame, op: Operation, pointer: Pointer) -> None:
    if (
        pointer.allocation
        and not pointer.offset
        and getattr(pointer.allocation.made_by, "name", "") == "llvm.alloca"
    ):
        frame.leave_unwritten(pointer.allocation.bytes)


@semantics("llvm.load", in_context=True)
def load(frame: Frame, op: Operation, pointer: Pointer) -> Any:
    return read(frame, pointer, op.results[0].type, alignment_for(op, op.results[0].type))


@semantics("llvm.store", in_context=True)
def store(frame: Frame, op: Operation, value: Any, pointer: Pointer) -> None:
    write(frame, pointer, value, op.operands[0].type, alignment_for(op, op.operands[0].type))


def copy_apart(frame: Frame, target: Pointer, source: Pointer, size: int) -> None:
    """As `memcpy` does, whose operands may be the very same bytes, but may not overlap otherwise."""
    copy(frame, target, source, size)
    expect(not 0 < abs(target.address - source.address) < size, "the source and the target overlap")


def fill(frame: Frame, target: Pointer, byte: Any, size: int) -> None:
    if size:
        frame.put(
            target.reach(size, writes=True),
            ...,
            frame.marked(np.asarray(byte).astype(np.uint8), frame.undefined(byte)),
        )


ON_BLOCKS = {
    "memcpy": copy_apart,
    "memcpy.inline": copy_apart,
    "memmove": copy,
    "memset": fill,
    "memset.inline": fill,
}


@semantics(*(f"llvm.intr.{name}" for name in ON_BLOCKS), in_context=True)
def on_block(frame: Frame, op: Any, target: Pointer, source: Any, *_: Any) -> None:
    size = op.properties["len"].value.data if "len" in op.properties else count_in(frame, op.operands[2])
    ON_BLOCKS[op.name.removeprefix("llvm.intr.")](frame, target, source, size)


def _places(frame: Frame, op: Operation, vector: SSAValue, base: Any, mask: SSAValue) -> dict[int, Pointer]:
    """For each lane that takes part, where it lies. The others need not be in bounds."""
    require_defined(frame, mask)
    lanes, size = np.flatnonzero(frame[mask]).tolist(), size_of(element_of(vector))
    if type(base) is not Pointer:
        return {lane: base[lane] for lane in lanes}
    are_packed = op.name.endswith(("expandload", "compressstore"))
    return {lane: base + size * (turn if are_packed else lane) for turn, lane in enumerate(lanes)}


def _gathered(frame: Frame, places: dict[int, Pointer], type_: Attribute, otherwise: Any) -> Any:
    (count,) = shape_of(type_)
    lanes = np.arange(count)
    lanes[list(places)] = count + np.arange(len(places))
    return picked(frame, (otherwise, *(read(frame, x, element_of(type_)) for x in places.values())), lanes)


def _scatter(frame: Frame, places: dict[int, Pointer], vector: SSAValue) -> None:
    for lane, pointer in places.items():
        write(frame, pointer, picked(frame, (frame[vector],), lane), element_of(vector))


@semantics(*(f"llvm.intr.masked.{name}" for name in ("load", "gather", "expandload")), in_context=True)
def masked_load(frame: Frame, op: Operation, base: Any, _: Any, otherwise: Any = None) -> Any:
    result = op.results[0]
    otherwise = poisoned(frame, zero(result.type)) if otherwise is None else otherwise
    return _gathered(frame, _places(frame, op, result, base, op.operands[1]), result.type, otherwise)


@semantics(*(f"llvm.intr.masked.{name}" for name in ("store", "scatter", "compressstore")), in_context=True)
def masked_store(frame: Frame, op: Operation, _: Any, base: Any, mask: Any) -> None:
    _scatter(frame, _places(frame, op, op.operands[0], base, op.operands[2]), op.operands[0])


def _columns(frame: Frame, op: Any, matrix: SSAValue, base: Pointer) -> dict[int, Pointer]:
    rows, stride, size = (
        op.properties["rows"].value.data,
        count_in(frame, op.operands[-1]),
        size_of(element_of(matrix)),
    )
    return {lane: base + size * (lane // rows * stride + lane % rows) for lane in range(*shape_of(matrix))}


@semantics("llvm.intr.matrix.column.major.load", in_context=True)
def load_matrix(frame: Frame, op: Operation, base: Pointer, _: Any) -> Any:
    type_ = op.results[0].type
    return _gathered(frame, _columns(frame, op, op.results[0], base), type_, zero(type_))


@semantics("llvm.intr.matrix.column.major.store", in_context=True)
def store_matrix(frame: Frame, op: Operation, _: Any, base: Pointer, stride: Any) -> None:
    _scatter(frame, _columns(frame, op, op.operands[0], base), op.operands[0])


UPDATES: list[str | Callable[[int, int], int]] = [
    "",
    *("addi", "subi", "andi"),
    lambda old, x: ~(old & x),
    *("ori", "xori", "maxsi", "minsi", "maxui", "minui", "addf", "subf", "maxnumf", "minnumf"),
    lambda old, x: 0 if old >= x else old + 1,
    lambda old, x: x if old == 0 or old > x else old - 1,
    lambda old, x: old - x if old >= x else old,
    lambda old, x: max(old - x, 0),
    *("maximumf", "minimumf"),
]
"""By an `llvm.atomicrmw`'s number: an op of arith, or a function of unsigned integers. The first exchanges."""


@semantics("llvm.atomicrmw", in_context=True)
def atomic_update(frame: Frame, op: Any, pointer: Pointer, value: Any) -> Any:
    type_, update = op.results[0].type, UPDATES[op.properties["bin_op"].value.data]
    old, new = load(frame, op, pointer), value
    if update:
        if callable(update):
            new = wrapped(np.array(update(*(int(unsigned(x, type_)) for x in (old, value))), object), type_)
        else:
            new = scalar_op(f"arith.{update}", element_of(type_), 2)(old, value)
        new = frame.marked(new, undefined_lanes(frame, old, value))
    write(frame, pointer, new, type_)
    return old


@semantics("llvm.cmpxchg", in_context=True)
def compare_and_exchange(frame: Frame, op: Operation, pointer: Pointer, expected: Any, new: Any) -> Any:
    type_ = op.operands[1].type
    old = read(frame, pointer, type_, alignment_for(op, type_))
    expect(
        undefined_lanes(frame, old, expected) is None, "it compares poison, or memory that was never written"
    )
    if is_same := (old.address == expected.address if holds_pointers(type_) else old == expected):
        write(frame, pointer, new, type_)
    return old, np.bool_(is_same)


HINTS = "prefetch dbg.declare dbg.value dbg.label experimental.noalias.scope.decl invariant.end"


@semantics("llvm.fence", *(f"llvm.intr.{name}" for name in HINTS.split()), in_context=True)
def hint(frame: Frame, op: Operation, *_: Any) -> None:
    """These change no value."""


semantics("llvm.intr.invariant.start", in_context=True)(lambda frame, op, _: NULL)
