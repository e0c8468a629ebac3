"""One block of memory for the buffers that never leave a function. Those that are never live together share it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from mlirnb.dialects.elements import Array
from mlirnb.dialects.types import dtype_of, shape_of
from mlirnb.reference.allocation import aligned, require_room

ALIGNMENT = 64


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
        return -(-prod(shape_of(self.buffer)) * dtype.itemsize // ALIGNMENT) * ALIGNMENT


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
            return self._idle.pop()
        except IndexError:
            require_room([self.size], 1)
            (memory := aligned([self.size], np.uint8, ALIGNMENT)).fill(0)
            return [
                np.ndarray(shape_of(t.buffer), dtype_of(t.buffer), memory, t.offset) for t in self._tenants
            ]

    def give_back(self, arrays: list[Array]) -> None:
        self._idle.append(arrays)
