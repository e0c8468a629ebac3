"""A memref inside a kernel: a pointer, with its sizes and strides."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from mlirnb.native.indices import Index
from mlirnb.native.parameters import KernelParameter


@dataclass(eq=False)
class Allocation:
    """Memory that the kernel allocates itself."""

    value: SSAValue
    is_freed: bool = False


@dataclass(frozen=True)
class Buffer:
    pointer: str
    sizes: Sequence[Index]
    strides: Sequence[Index]
    origin: KernelParameter | Allocation
    """What it is a view of."""

    def note_write(self, op: Operation) -> None:
        if isinstance(self.origin, KernelParameter):
            self.origin.written_by = op
