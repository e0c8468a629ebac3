"""Where a pointer points in a kernel: into one allocation, which is known as the kernel is written."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects.builtin import MemRefType, i8, i64
from xdsl.ir import Operation, SSAValue

from mlirnb.ir.elements import Array
from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import describe
from mlirnb.ir.types import DYNAMIC, dtype_of, is_float
from mlirnb.native.bounds.arithmetic import quotient
from mlirnb.native.buffers import Address, Allocation
from mlirnb.native.indices import Index, add
from mlirnb.native.limits import NotNative
from mlirnb.native.parameters import KernelParameter
from mlirnb.native.writer import RuntimeCheck, Writer
from mlirnb.reference.llvm.pointers import Pointer
from mlirnb.support.errors import counted

BYTES = MemRefType(i8, [DYNAMIC])
GREATEST_ALIGNMENT = 2**32


def _memory(pointer: Pointer) -> Array:
    """Nothing, unless the program may touch it. Floats stay floats, so that a check gives them its usual junk."""
    allocation = pointer.allocation
    if not allocation or pointer.is_poison or not allocation.is_live:
        return np.empty(0, np.uint8)
    dtype = dtype_of(allocation.element) if allocation.element and is_float(allocation.element) else None
    if dtype is None or allocation.bytes.size % dtype.itemsize or allocation.address % dtype.itemsize:
        return allocation.bytes
    return allocation.bytes.view(dtype)


def _must_be_aligned(pointer: Pointer) -> bool:
    return bool(pointer.allocation and pointer.allocation.made_by)


NUMBERS: dict[str, Callable[[Pointer], int]] = {
    "start": lambda pointer: pointer.offset,
    "writable": lambda pointer: memory.nbytes if (memory := _memory(pointer)).flags.writeable else 0,
    "address": lambda pointer: (pointer.address + 2**63) % 2**64 - 2**63,
    "skew": lambda pointer: pointer.address % GREATEST_ALIGNMENT if _must_be_aligned(pointer) else 0,
    "strict": lambda pointer: -_must_be_aligned(pointer),
}
"""What a kernel may ask of a pointer from outside."""


def number_of(w: Writer, root: SSAValue, name: str) -> SSAValue:
    return w.parts.of(root, name, i64, lambda _, pointer: NUMBERS[name](pointer))


class Memory(NamedTuple):
    """The allocation of a root, in bytes."""

    pointer: str
    """The root itself, which lies `start` into it."""
    start: Index
    size: Index
    origin: KernelParameter | Allocation


def memory_of(w: Writer, address: Address) -> Memory:
    root = address.root
    if root is None:
        raise NotNative("it goes through a null pointer")
    if isinstance(root, Allocation):
        if root.is_freed:
            raise NotNative(f"{name_of(root.value)} may be used after it is freed")
        return Memory(root.bytes, Index.of(0), root.size, root)
    if root not in w.memories:
        parameter, size = w.bytes_parameter(w.parts.of(root, "memory", BYTES, lambda _, x: _memory(x)))
        start, name = w.index(number_of(w, root, "start")), w.code.name(name_of(root))
        w.prologue.append(f"{name} = offset({parameter.name}, {start.text})")
        w.memories[root] = Memory(name, start, size, parameter)
    return w.memories[root]


def place_of(w: Writer, address: Address) -> str:
    """`pointer, offset`, as the intrinsics take them."""
    return f"{memory_of(w, address).pointer}, {address.offset.text}"


def named(w: Writer, hint: str, number: Index) -> Index:
    """With a variable for its text, if that is an expression."""
    is_simple = number.text.isidentifier() or number.known is not None
    return number if is_simple else Index(w.temporary(hint, number.text), number.form)


def size_for(w: Writer, address: Address, *, writes: bool) -> Index:
    """Of its allocation. One that is read-only has no room for a write."""
    size = memory_of(w, address).size
    return (
        w.index(number_of(w, address.root, "writable"))
        if writes and isinstance(address.root, SSAValue)
        else size
    )


def _complaint(writes: bool, alignment: int, root: Pointer | Allocation, position: int, count: int) -> str:
    if isinstance(root, Pointer):
        return Pointer(root.allocation, position, root.is_poison).complaint(count % 2**64, writes, alignment)
    size = "memory" if root.size.known is None else counted(root.size.known, "byte")
    memory = f"the {size} from {describe(root.made_by)}"
    access = f"it {'writes' if writes else 'reads'} {counted(count % 2**64, 'byte')} at offset {position}"
    if alignment > 1:
        return f"{access} of {memory}, which is not aligned to {alignment}"
    return f"{access}, which is out of bounds for {memory}"


def new_check(
    w: Writer, op: Operation, address: Address, *, writes: bool, alignment: int = 1, count: int = 0
) -> int:
    """The number of a check that reports a position in the allocation, and how many bytes, unless `count` says."""
    root, complain = address.root, partial(_complaint, writes, alignment)

    def complaint(root: Any, position: int, reported: int) -> str:
        return complain(root, position, count or reported)

    is_outside = isinstance(root, SSAValue)
    w.checks.append(
        RuntimeCheck(op, complaint, about=root) if is_outside else RuntimeCheck(op, partial(complaint, root))
    )
    return len(w.checks) - 1


def is_within(w: Writer, address: Address, count: Index, *, writes: bool) -> bool:
    """Whether the `count` bytes there need no check."""
    memory = memory_of(w, address)
    position, size = memory.start.form + address.offset.form, size_for(w, address, writes=writes)
    if is_proved := w.facts.establishes(position, count.form, size.form - position - count.form):
        w.facts.note_subscript(position, memory.size.form)
    return is_proved


def check_range(w: Writer, op: Operation, address: Address, count: Index, *, writes: bool) -> None:
    if not is_within(w, address, count, writes=writes):
        position, size = add(memory_of(w, address).start, address.offset), size_for(w, address, writes=writes)
        number = new_check(w, op, address, writes=writes)
        w.code.add(f"check_range({position.text}, {count.text}, {size.text}, {number})")


def check_alignment(
    w: Writer, op: Operation, address: Address, count: int, alignment: int, *, writes: bool
) -> None:
    root, offset, mask = address.root, address.offset, str(alignment - 1)
    if alignment == 1 or root is None or (isinstance(root, Allocation) and root.alignment is None):
        return
    if isinstance(root, Allocation):
        assert root.alignment is not None
        if alignment > max(root.alignment, 64):
            raise NotNative(
                f"it counts on an alignment of {alignment}, which {name_of(root.value)} may not have"
            )
        skew = Index.of(root.alignment % 64)
        if (skew.form + offset.form).divisor % alignment == 0:
            return
    else:
        skew = w.index(number_of(w, root, "skew"))
        is_multiple = offset.form.divisor % alignment == 0
        if is_multiple and w.facts.establishes(quotient(skew.form, alignment) * alignment - skew.form):
            return
        mask = f"andi({mask}, {w.text(number_of(w, root, 'strict'))})"
    position = add(memory_of(w, address).start, offset)
    number = new_check(w, op, address, writes=writes, alignment=alignment, count=count)
    w.code.add(f"check_at(andi({add(skew, offset).text}, {mask}) == 0, {position.text}, {number})")
