"""A memref inside a kernel: a pointer, with its sizes and strides."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from mlirnb.native.bounds import Linear
from mlirnb.native.indices import Index
from mlirnb.native.parameters import KernelParameter

Shift = tuple[Index, Index]
"""A number of steps, and their stride."""


@dataclass(eq=False)
class Allocation:
    """Memory that the kernel allocates itself."""

    value: SSAValue
    capacity: Sequence[Linear] | None = None
    """An invariant bound of each size."""
    loop: int = 0
    """The number of the loop that makes it."""
    is_freed: bool = False


@dataclass(frozen=True)
class Buffer:
    pointer: str
    sizes: Sequence[Index]
    strides: Sequence[Index]
    origin: KernelParameter | Allocation
    """What it is a view of."""
    shifts: Sequence[Shift] = ()
    """From `pointer` to its first element. A subview only adds to these, and so takes no line of the kernel."""

    def note_write(self, op: Operation) -> None:
        if isinstance(self.origin, KernelParameter):
            self.origin.written_by = op
