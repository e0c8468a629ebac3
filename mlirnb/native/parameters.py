"""The parameters of a kernel, and the argument that a call passes for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from xdsl.ir import Operation, SSAValue

from mlirnb.ir.types import shape_of
from mlirnb.native.bounds import Linear
from mlirnb.native.threads import new_team
from mlirnb.reference.allocation import aligned, require_room
from mlirnb.reference.failures import failure
from mlirnb.reference.semantics import storage

Role = Literal["buffer", "size", "stride", "bytes", "integer", "boxed", "result", "scratch", "team"]
"""A `boxed` value and a `result` are passed in memory."""
INTEGERS = ("size", "stride", "bytes", "integer")
"""These are passed as Python's integers, and assumptions are about them alone."""


@dataclass(eq=False)
class KernelParameter:
    name: str
    annotation: str
    value: SSAValue
    """The value of the surrounding program that it comes from."""
    role: Role
    dimension: int = 0
    written_by: Operation | None = None
    capacity: Sequence[Linear] | None = None
    """The shape of scratch memory, in terms of the arguments before it."""
    needed_by: Operation | None = None
    """The op to blame if there is no room for that."""

    @property
    def is_input(self) -> bool:
        return self.role not in ("result", "scratch", "team")

    def argument(self, given: Any, earlier: Sequence[Any] = ()) -> Any:
        """`given` is what `value` holds in this call, or `None` if the nest itself defines it."""
        match self.role:
            case "buffer":
                return given
            case "integer":
                return int(np.asarray(given).astype(np.int64))
            case "size":
                return given.shape[self.dimension]
            case "stride":
                return given.strides[self.dimension] // given.itemsize
            case "bytes":
                return given.nbytes
            case "boxed":
                return np.asarray(given, storage(self.value), order="C")
            case "scratch" if self.capacity is not None:
                return self._allocate([max(size.at(earlier), 0) for size in self.capacity])
            case "result" | "scratch":
                shape = shape_of(self.value) if given is None else given.shape
                return aligned(shape, storage(self.value), 64)
            case "team":
                return new_team()

    def _allocate(self, shape: Sequence[int]) -> Any:
        try:
            require_room(shape, storage(self.value).itemsize)
        except MemoryError as complaint:
            assert self.needed_by is not None
            raise failure(self.needed_by, complaint) from None
        return aligned(shape, storage(self.value), 64)
