"""A pointer is a place in an allocation. No arithmetic on it reaches another one, so no access can do harm."""

from __future__ import annotations

from bisect import bisect_right, insort
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from xdsl.ir import Attribute, Operation

from mlirnb.ir.elements import Array
from mlirnb.ir.locations import describe
from mlirnb.reference.allocation import UNCHECKED_BYTES, aligned, require_room
from mlirnb.reference.ownership import bytes_of_allocation, fenced, owner_of
from mlirnb.reference.semantics import Undefined
from mlirnb.support.errors import counted

CACHE_LINE = 64
OVERHEAD = 1024
"""Roughly what Python's objects add to each allocation, in bytes."""

Freed = Mapping[int, tuple[Any, Operation]]


@dataclass(eq=False)
class Allocation:
    bytes: Array
    made_by: Operation | None
    """`None` for the memory of a memref."""
    element: Attribute | None
    """What it was made to hold, if the program says."""
    freed: Freed
    """The interpreter's, so that a memref and a pointer agree on it."""
    pointers: dict[int, Pointer] = field(default_factory=dict)
    """Those that were stored in it, by offset. Its bytes hold only their addresses."""

    def __post_init__(self) -> None:
        self.address, self.owner = self.bytes.ctypes.data, owner_of(self.bytes)

    @property
    def is_live(self) -> bool:
        return id(self.owner) not in self.freed

    def __str__(self) -> str:
        maker = f"from {describe(self.made_by)}" if self.made_by else "of a memref"
        return f"the {counted(self.bytes.size, 'byte')} {maker}"


@dataclass(frozen=True, slots=True)
class Pointer:
    allocation: Allocation | None
    offset: int
    """In bytes. Without an allocation, it is the address."""
    is_poison: bool = False

    @property
    def address(self) -> int:
        return (self.offset + (self.allocation.address if self.allocation else 0)) % 2**64

    def __add__(self, count: int) -> Pointer:
        offset = (self.offset + count + 2**63) % 2**64 - 2**63
        return Pointer(self.allocation, offset, self.is_poison)

    def __repr__(self) -> str:
        """Short, so that a whole descriptor fits on a line."""
        if self.is_poison:
            return "<poison>"
        return f"<byte {self.offset} of {self.allocation.bytes.size}>" if self.allocation else str(self)

    def __str__(self) -> str:
        if self.is_poison:
            return "<a poison pointer>"
        return (
            f"<a pointer to byte {self.offset} of {self.allocation}>"
            if self.allocation
            else f"<{self.address:#x}>"
        )

    def reach(self, size: int, *, writes: bool = False, alignment: int = 1) -> Array:
        """The `size` bytes that it points to, if the program may touch them."""
        allocation, start = self.allocation, self.offset
        if allocation and 0 <= start <= allocation.bytes.size - size and size >= 0:
            is_allowed = allocation.is_live and (not writes or allocation.bytes.flags.writeable)
            # A memref's memory is only as aligned as NumPy made it, which is no fault of the program.
            is_aligned = not allocation.made_by or (allocation.address + start) % alignment == 0
            if is_allowed and is_aligned and not self.is_poison:
                return allocation.bytes[start : start + size]
        raise Undefined(self.complaint(size, writes, alignment))

    def complaint(self, size: int, writes: bool, alignment: int = 1) -> str:
        access, allocation = f"it {'writes' if writes else 'reads'} {counted(size, 'byte')}", self.allocation
        if allocation and not 0 <= self.offset <= allocation.bytes.size - size:
            return f"{access} at offset {self.offset}, which is out of bounds for {allocation}"
        if self.is_poison:
            return f"{access} through a pointer that is poison, or was never written"
        if allocation is None:
            where = "through a null pointer" if not self.offset else f"at {self.address:#x}, in no allocation"
            return f"{access} {where}"
        if not allocation.is_live:
            freer = allocation.freed[id(allocation.owner)][1]
            how = "that function returned" if freer.regions else f"{describe(freer)} freed them"
            return f"{access} of {allocation}, after {how}"
        if writes and not allocation.bytes.flags.writeable:
            return f"{access} of {allocation}, which are read-only"
        return f"{access} at offset {self.offset} of {allocation}, which is not aligned to {alignment}"


NULL, POISON = Pointer(None, 0), Pointer(None, 0, is_poison=True)


class AddressSpace:
    """The allocations of one run. An integer can become a pointer only to one whose address the program has taken."""

    def __init__(self, freed: Freed) -> None:
        self._freed, self._by_owner = freed, WeakValueDictionary[int, Allocation]()
        self._exposed, self._is_exposed, self._growth = list[Allocation](), set[Allocation](), 0
        self.symbols: dict[Operation, Pointer] = {}
        """The addresses of globals and functions."""

    def allocate(self, size: int, alignment: int, made_by: Operation, element: Attribute | None) -> Pointer:
        """It is aligned no better than it must be, so that a program that counts on more fails every time."""
        shift = alignment % CACHE_LINE
        require_room([size + shift + alignment], 1)
        memory = aligned([size + shift], np.uint8, max(alignment, CACHE_LINE))
        memory.fill(0)
        return Pointer(self.holding(fenced(memory[shift:]), made_by, element), 0)

    def holding(self, array: Array, made_by: Operation | None, element: Attribute | None) -> Allocation:
        """The allocation that `array` is a view of."""
        if (known := self._by_owner.get(key := id(owner_of(array)))) is None:
            known = self._by_owner[key] = Allocation(
                bytes_of_allocation(array), made_by, element, self._freed
            )
        return known

    def address_of(self, pointer: Pointer) -> int:
        if (allocation := pointer.allocation) and allocation not in self._is_exposed:
            self._growth += allocation.bytes.size + OVERHEAD
            if self._growth > UNCHECKED_BYTES:
                self._make_room()
            self._is_exposed.add(allocation)
            insort(self._exposed, allocation, key=attrgetter("address"))
        return pointer.address

    def _make_room(self) -> None:
        """What is never freed piles up, as it does in the real program."""
        self._exposed = [allocation for allocation in self._exposed if allocation.is_live]
        self._is_exposed, self._growth = set(self._exposed), 0
        require_room([], 2 * UNCHECKED_BYTES)

    def pointer_at(self, address: int) -> Pointer:
        position = bisect_right(self._exposed, address, key=attrgetter("address"))
        if position and address - (nearest := self._exposed[position - 1]).address <= nearest.bytes.size:
            return Pointer(nearest, address - nearest.address)
        return NULL + address
