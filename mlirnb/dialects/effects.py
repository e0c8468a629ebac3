"""Which ops may be removed or merged. xDSL's traits leave out linalg, bufferization and most of vector."""

from xdsl.ir import Operation
from xdsl.traits import IsTerminator, MemoryEffect, NoMemoryEffect, RecursiveMemoryEffect

from mlirnb.dialects.types import is_memref

PURE = {
    "linalg.index",
    "affine.min",
    "affine.max",
    "vector.create_mask",
    "vector.reduction",
    "vector.bitcast",
}
READ_OR_ALLOCATE = {
    "memref.load",
    "memref.alloc",
    "memref.alloca",
    "affine.load",
    "vector.load",
    "vector.maskedload",
    "vector.transfer_read",
    "bufferization.to_tensor",
    "bufferization.to_buffer",
    "bufferization.alloc_tensor",
}
ONLY_THEIR_REGIONS = {"affine.for", "scf.execute_region"}
MAY_NOT_END = {"scf.while", "tosa.while_loop"}


def _is_pure_itself(op: Operation) -> bool:
    if op.name.startswith(("arith.", "math.")) or op.name in PURE | ONLY_THEIR_REGIONS:
        return True
    if op.name.startswith("linalg."):
        return not any(map(is_memref, op.operands))
    if op.name in MAY_NOT_END:
        return False
    if not op.get_traits_of_type(MemoryEffect):
        return op.has_trait(IsTerminator, value_if_unregistered=False)
    return op.has_trait(NoMemoryEffect) or op.has_trait(RecursiveMemoryEffect)


def is_pure(op: Operation) -> bool:
    """Whether its results depend on its operands alone, and it does nothing else."""
    return all(map(_is_pure_itself, op.walk()))


def first_effect(op: Operation) -> Operation | None:
    """The first op, in or at `op`, that would be missed if `op` were removed."""
    return next(
        (inner for inner in op.walk() if inner.name not in READ_OR_ALLOCATE and not _is_pure_itself(inner)),
        None,
    )
