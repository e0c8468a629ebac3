"""One block of memory for the buffers that never leave a function. Those that are never live together share it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects import memref
from xdsl.ir import Block, SSAValue

from mlirnb.analysis.aliasing import users_through_views
from mlirnb.ir.elements import Array
from mlirnb.ir.types import dtype_of, shape_of
from mlirnb.native.numpy_ops import ALIGNMENT, is_plain
from mlirnb.reference.allocation import aligned, require_room
from mlirnb.reference.failures import failure

ACCESSES = {
    *("memref.load", "memref.store", "memref.copy", "memref.dim", "linalg.copy"),
    *("affine.load", "affine.store", "affine.vector_load", "affine.vector_store"),
    *("vector.load", "vector.store", "vector.maskedload", "vector.maskedstore"),
    *("vector.expandload", "vector.compressstore", "vector.transfer_read", "vector.transfer_write"),
    *("vector.gather", "vector.scatter", "memref.prefetch", "affine.prefetch"),
}
"""These are done with a buffer when they end. Any other op, such as a user's, may keep it."""


@dataclass
class Tenant:
    size: int
    """In bytes."""
    first: int
    last: int
    """The times at which it is allocated, and last used."""
    offset: int = 0


def place(tenants: Sequence[Tenant]) -> int:
    """They come in the order of their allocation, and each takes the first gap that fits. Gives the size of it all."""
    live: list[Tenant] = []
    size = 0
    for tenant in tenants:
        tenant.size += -tenant.size % ALIGNMENT
        live = sorted((other for other in live if other.last >= tenant.first), key=lambda other: other.offset)
        for other in live:
            if other.offset - tenant.offset < tenant.size:
                tenant.offset = max(tenant.offset, other.offset + other.size)
        live.append(tenant)
        size = max(size, tenant.offset + tenant.size)
    return size


def allocate(shape: Sequence[int], dtype: Any) -> Array:
    """Uninitialized memory that starts on a cache line, if there is room for it."""
    require_room(shape, np.dtype(dtype).itemsize)
    return aligned(shape, dtype, ALIGNMENT)


def _claimed(size: int) -> Array:
    memory = allocate([size], np.uint8)
    memory.fill(0)
    return memory


class Memory:
    """A block for each call that is under way. It is kept between calls, which spares its page faults."""

    def __init__(self) -> None:
        self._idle: list[Array] = []
        self.give_back = self._idle.append

    def take(self, size: int) -> Array:
        try:
            block = self._idle.pop()  # Asking first would race with other threads.
        except IndexError:
            return _claimed(size)
        return block if len(block) >= size else _claimed(size)


def _tenants_of(block: Block) -> dict[SSAValue, Tenant]:
    """The buffers of static size that only loops and copies use, directly or through views."""
    positions = {inner: position for position, op in enumerate(block.ops) for inner in op.walk()}
    found = {}
    for op in block.ops:
        if isinstance(op, memref.AllocOp) and is_plain(op.memref):
            users = list(users_through_views(op.memref))
            alignment = op.alignment.value.data if op.alignment else 1
            if alignment <= ALIGNMENT and all(user.name in ACCESSES for user in users):
                last, dtype = (
                    max((positions[user] for user in users), default=positions[op]),
                    dtype_of(op.memref),
                )
                assert dtype is not None
                found[op.memref] = Tenant(prod(shape_of(op.memref)) * dtype.itemsize, positions[op], last)
    return found


class Arena:
    """For a function that has no plan: the places of those buffers of its block whose sizes are static."""

    def __init__(self, block: Block | None) -> None:
        self._tenants = _tenants_of(block) if block else {}
        self.places = {buffer: number for number, buffer in enumerate(self._tenants)}
        self.size = place(list(self._tenants.values()))
        self._idle: list[list[Array]] = []
        self.give_back = self._idle.append

    def take(self) -> list[Array]:
        """An array for each tenant."""
        try:
            return self._idle.pop()
        except IndexError:
            return self._allocate()

    def _allocate(self) -> list[Array]:
        try:
            memory = _claimed(self.size)
        except MemoryError as complaint:
            largest: Any = max(self._tenants, key=lambda buffer: self._tenants[buffer].size)
            raise failure(largest.op, complaint) from None
        return [np.ndarray(shape_of(x), dtype_of(x), memory, t.offset) for x, t in self._tenants.items()]
