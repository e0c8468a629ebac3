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
    buffer: SSAValue
    first: int
    last: int
    """The positions of the op that allocates it, and of the last that uses it."""
    offset: int = 0

    @property
    def size(self) -> int:
        dtype: Any = dtype_of(self.buffer)
        needed = prod(shape_of(self.buffer)) * dtype.itemsize
        return (needed + ALIGNMENT - 1) // ALIGNMENT * ALIGNMENT


def tenants_of(block: Block) -> list[Tenant]:
    """The buffers of static size that only loops and copies use, directly or through views."""
    positions = {inner: position for position, op in enumerate(block.ops) for inner in op.walk()}
    found = []
    for op in block.ops:
        if isinstance(op, memref.AllocOp) and is_plain(op.memref):
            users = list(users_through_views(op.memref))
            alignment = op.alignment.value.data if op.alignment else 1
            if alignment <= ALIGNMENT and all(user.name in ACCESSES for user in users):
                last = max((positions[user] for user in users), default=positions[op])
                found.append(Tenant(op.memref, positions[op], last))
    return found


class Arena:
    """`tenants` come in the order of their allocation. Each takes the first gap that fits."""

    def __init__(self, tenants: Sequence[Tenant]) -> None:
        self._tenants, self.size = tenants, 0
        self._idle: list[list[Array]] = []
        live: list[Tenant] = []
        for tenant in tenants:
            live = sorted(
                (other for other in live if other.last >= tenant.first), key=lambda other: other.offset
            )
            for other in live:
                if other.offset - tenant.offset < tenant.size:
                    tenant.offset = max(tenant.offset, other.offset + other.size)
            live.append(tenant)
            self.size = max(self.size, tenant.offset + tenant.size)

    def take(self) -> list[Array]:
        """An array for each tenant. The memory is kept between calls, which spares its page faults."""
        try:
            return self._idle.pop()  # Asking first would race with other threads.
        except IndexError:
            return self._allocate()

    def _allocate(self) -> list[Array]:
        try:
            require_room([self.size], 1)
        except MemoryError as complaint:
            largest: Any = max(self._tenants, key=lambda tenant: tenant.size).buffer
            raise failure(largest.op, complaint) from None
        memory = aligned([self.size], np.uint8, ALIGNMENT)
        memory.fill(0)
        return [np.ndarray(shape_of(t.buffer), dtype_of(t.buffer), memory, t.offset) for t in self._tenants]

    def give_back(self, arrays: list[Array]) -> None:
        self._idle.append(arrays)
