"""Memory inside a kernel. A memref is a pointer with sizes and strides, and an `!llvm.ptr` a root with an offset."""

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
    made_by: Operation
    bytes: str
    """A pointer to its first."""
    size: Index
    """In bytes."""
    address: Index
    alignment: int | None
    """`None` for a memref's, which the program may not count on."""
    loop: int
    """The number of the loop that makes it."""
    capacity: Sequence[Linear] | None = None
    """Of a memref's, an invariant bound of each size."""
    is_freed: bool = False


@dataclass(frozen=True)
class Address:
    root: SSAValue | Allocation | None
    """A pointer from outside, the kernel's own memory, or the null pointer."""
    offset: Index
    """In bytes. In a value, its text is a name or a number."""
    lanes: str = ""
    """For a vector of pointers, the vector of what each lane adds to the offset."""


@dataclass(frozen=True)
class Buffer:
    pointer: str
    sizes: Sequence[Index]
    strides: Sequence[Index]
    origin: KernelParameter | Allocation
    """What it is a view of."""
    shifts: Sequence[Shift] = ()
    """From `pointer` to its first element. A subview only adds to these, and so takes no line of the kernel."""
    base: Address | None = None
    """Where `pointer` points, if it is a view of an allocation's bytes. Then its elements may overlap."""
    is_rebased: bool = False
    """Whether `pointer` has been moved on."""

    def note_write(self, op: Operation) -> None:
        if isinstance(self.origin, KernelParameter):
            self.origin.written_by = op
