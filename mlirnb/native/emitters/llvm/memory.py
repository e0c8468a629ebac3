"""Loads, stores and allocations through pointers. Each access is held to the bounds of its pointer's allocation."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any

from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.dialects.llvm.layout import offsets_of, size_of, stored_size_of
from mlirnb.dialects.llvm.types import is_aggregate
from mlirnb.ir.labels import name_of, stand_in
from mlirnb.ir.types import bit_width, element_of, is_float, is_vector, with_element
from mlirnb.native.bounds import Linear
from mlirnb.native.buffers import Address, Allocation
from mlirnb.native.emitters.memory import free, note_allocation, require_sizes, reserve
from mlirnb.native.held import Held, Number, held, hold, member_types
from mlirnb.native.indices import Index, add, multiply, operation, subtract
from mlirnb.native.limits import NotNative
from mlirnb.native.pointers import (
    BYTES,
    check_alignment,
    check_range,
    is_within,
    memory_of,
    named,
    new_check,
    place_of,
    size_for,
)
from mlirnb.native.writer import Writer, emits
from mlirnb.reference.llvm.libc import MALLOC_ALIGNMENT
from mlirnb.reference.llvm.memory import alignment_for
from mlirnb.reference.llvm.pointers import CACHE_LINE

BYTES_PER_OP = 16
"""How much of a copy counts as one op, for polling."""


def _type_in_memory(w: Writer, type_: Attribute) -> str:
    name = w.type_name(type_)
    if bit_width(type_) not in (8, 16, 32, 64) and name != "i1":
        raise NotNative(f"{type_} has no native form in memory")
    return name


def _members(address: Address, type_: Attribute) -> list[tuple[Address, Attribute]]:
    pairs = zip(member_types(type_), offsets_of(type_))
    return [(replace(address, offset=add(address.offset, Index.of(at))), member) for member, at in pairs]


def _checked(w: Writer, op: Operation, pointer: SSAValue, value: SSAValue) -> Address:
    address, size, writes = held(w, pointer), stored_size_of(value.type), not op.results
    check_range(w, op, address, Index.of(size), writes=writes)
    check_alignment(w, op, address, size, alignment_for(op, value.type), writes=writes)
    return address


@emits("llvm.load")
def load(w: Writer, op: Operation) -> None:
    (result,) = op.results

    def loaded(address: Address, type_: Attribute) -> Held:
        if is_aggregate(type_):
            return tuple(starmap(loaded, _members(address, type_)))
        name, place = _type_in_memory(w, type_), place_of(w, address)
        text = f"trunci(load({place}), i1)" if name == "i1" else f"load({place}, {name})"
        return Number(w.temporary(name_of(result), text))

    hold(w, result, loaded(_checked(w, op, op.operands[0], result), result.type))


@emits("llvm.store")
def store(w: Writer, op: Operation) -> None:
    def put(thing: SSAValue | Held, address: Address, type_: Attribute) -> None:
        if is_aggregate(type_):
            for member, place in zip(held(w, thing), _members(address, type_)):
                put(member, *place)
        else:
            _type_in_memory(w, type_)
            w.code.add(f"store({place_of(w, address)}, {held(w, thing).text})")

    value, pointer = op.operands
    put(value, _checked(w, op, pointer, value), value.type)


def _checked_lanes(w: Writer, op: Operation, pointer: SSAValue, mask: SSAValue, vector: SSAValue) -> str:
    """Only the lanes of the mask have to be in bounds."""
    _type_in_memory(w, vector.type)
    address, size, writes = held(w, pointer), size_of(element_of(vector)), not op.results
    memory, type_ = memory_of(w, address), w.type_name(with_element(vector, i64))
    steps = address.lanes or f"muli(count_from(0, {type_}), constant({size}, {type_}))"
    positions = f"addi(broadcast({add(memory.start, address.offset).text}, {type_}), {steps})"
    starts = operation(
        "maxsi", subtract(size_for(w, address, writes=writes), Index.of(size - 1)), Index.of(0)
    )
    number = new_check(w, op, address, writes=writes, count=size)
    w.code.add(f"check_lanes({w.text(mask)}, {positions}, {starts.text}, {number})")
    if is_vector(pointer):
        return f"{memory.pointer}, addi(broadcast({address.offset.text}, {type_}), {steps}), {w.text(mask)}"
    return f"{place_of(w, address)}, {w.text(mask)}"


@emits("llvm.intr.masked.load", "llvm.intr.masked.gather")
def masked_load(w: Writer, op: Operation) -> None:
    (pointer, mask, *given), (result,) = op.operands, op.results
    zero = f"constant({0.0 if is_float(result) else 0}, {w.type_name(result)})"
    otherwise = w.text(given[0]) if given else zero
    w.define(result, f"load_lanes({_checked_lanes(w, op, pointer, mask, result)}, {otherwise})")


@emits("llvm.intr.masked.store", "llvm.intr.masked.scatter")
def masked_store(w: Writer, op: Operation) -> None:
    vector, pointer, mask = op.operands
    w.code.add(f"store_lanes({_checked_lanes(w, op, pointer, mask, vector)}, {w.text(vector)})")


def _unsigned(w: Writer, count: SSAValue) -> Index:
    if bit_width(count) == 64 or w.form(count).range[0] >= 0:
        return w.index(count)
    return Index(f"extui({w.text(count)}, i64)", Linear.anything((0, 2 ** bit_width(count) - 1)))


def _count_of(w: Writer, op: Any) -> Index:
    return (
        Index.of(op.properties["len"].value.data) if "len" in op.properties else _unsigned(w, op.operands[2])
    )


def _check_blocks(w: Writer, op: Operation, addresses: Sequence[Address], count: Index) -> None:
    """The first is written. A block of no bytes may lie anywhere."""
    for position, address in enumerate(addresses):
        if not is_within(w, address, count, writes=position == 0):
            with w.code.block(f"if {count.text} != 0"):
                check_range(w, op, address, count, writes=position == 0)
    w.poll(f"divui({count.text}, {BYTES_PER_OP})")


@emits("llvm.intr.memcpy", "llvm.intr.memcpy.inline", "llvm.intr.memmove")
def copy(w: Writer, op: Operation) -> None:
    addresses, count = [held(w, x) for x in op.operands[:2]], _count_of(w, op)
    _check_blocks(w, op, addresses, count)
    target, source = (w.temporary("at", f"offset({place_of(w, address)})") for address in addresses)
    if "memcpy" in op.name:
        gap = w.temporary("gap", f"absi(subi(address_of({target}), address_of({source})))")
        w.check(op, f"{gap} == 0 or cmpi_uge({gap}, {count.text})", "the source and the target overlap")
    w.code.add(f"move_bytes({target}, {source}, {count.text})")


@emits("llvm.intr.memset", "llvm.intr.memset.inline")
def fill(w: Writer, op: Operation) -> None:
    address, count = held(w, op.operands[0]), _count_of(w, op)
    _check_blocks(w, op, [address], count)
    w.code.add(f"fill_bytes(offset({place_of(w, address)}), {w.text(op.operands[1])}, {count.text})")


def _allocate(w: Writer, op: Operation, size: Index, alignment: int) -> None:
    """Like the interpreter's, it is aligned no better than it must be."""
    if alignment > CACHE_LINE:
        raise NotNative(f"memory inside a loop cannot be aligned to {alignment}")
    (result,), skew, size = op.results, Index.of(alignment % CACHE_LINE), named(w, "size", size)
    require_sizes(w, op, [size])
    # Bytes with every bit set are a NaN in any float type.
    memory, _ = reserve(w, op, stand_in(BYTES, result), [add(size, skew)], junk="-1")
    pointer = w.temporary(name_of(result), f"offset({memory}, {skew.text})")
    hold(w, result, Address(note_allocation(w, op, result, pointer, size, alignment), Index.of(0)))


@emits("llvm.alloca")
def on_stack(w: Writer, op: Any) -> None:
    element = op.properties["elem_type"]
    if size_of(element) >= 2**63:
        raise NotNative("the elements of an llvm.alloca are too large")
    size = multiply(_unsigned(w, op.operands[0]), Index.of(size_of(element)))
    _allocate(w, op, size, alignment_for(op, element))


def _malloc(w: Writer, op: Operation) -> None:
    _allocate(w, op, _unsigned(w, op.operands[0]), MALLOC_ALIGNMENT)


def _free(w: Writer, op: Operation) -> None:
    address = held(w, op.operands[0])
    root, _ = address.root, memory_of(w, address)
    if isinstance(root, Allocation) and (address.offset.known != 0 or root.made_by.name == "llvm.alloca"):
        raise NotNative("it may free what malloc did not give")
    free(w, root)


LIBC = {("malloc", "(i64) -> !llvm.ptr"): _malloc, ("free", "(!llvm.ptr) -> ()"): _free}
"""By name and type, the emitters for calls of C's functions."""
