"""Which ops may be removed or merged."""

from xdsl.ir import Operation
from xdsl.traits import IsTerminator, MemoryEffect, NoMemoryEffect, RecursiveMemoryEffect

from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.types import is_memref

ON_THEIR_OPERANDS = (
    "linalg.",
    "vector.transfer_",
    "vector.gather",
    "vector.scatter",
    "bufferization.materialize",
)
"""On tensors these have no effect."""


def effect_of(op: Operation) -> str:
    """`none`, `reads`, `allocates` or `writes`, apart from what its regions do. Anything unknown counts as writing."""
    declaration = DECLARATIONS.get(op.name)
    if op.name.startswith(ON_THEIR_OPERANDS):
        if not any(map(is_memref, op.operands)):
            return "none"
        return declaration.effect if declaration else "writes"
    if declaration:
        return declaration.effect
    if op.name == "tosa.while_loop":
        return "writes"  # It may never end.
    if not op.get_traits_of_type(MemoryEffect):
        return "none" if op.has_trait(IsTerminator, value_if_unregistered=False) else "writes"
    return "none" if op.has_trait(NoMemoryEffect) or op.has_trait(RecursiveMemoryEffect) else "writes"


def is_pure(op: Operation) -> bool:
    """Whether its results depend on its operands alone, and it does nothing else."""
    return all(effect_of(inner) == "none" for inner in op.walk())


def first_effect(op: Operation) -> Operation | None:
    """The first op, in or at `op`, that would be missed if `op` were removed."""
    if op.name == "tensor.parallel_insert_slice":
        return op
    return next((inner for inner in op.walk() if effect_of(inner) == "writes"), None)
