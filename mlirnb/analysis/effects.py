"""Which ops may be removed or merged."""

from xdsl.ir import Operation
from xdsl.traits import IsTerminator, MemoryEffect, MemoryEffectKind, RecursiveMemoryEffect

from mlirnb.ir.traits import NoEffectOnTensors, has_trait, traits_of
from mlirnb.ir.types import is_memref

EFFECTS = {
    MemoryEffectKind.WRITE: "writes",
    MemoryEffectKind.FREE: "writes",
    MemoryEffectKind.READ: "reads",
    MemoryEffectKind.ALLOC: "allocates",
}
"""Of several that an op has, the first counts."""


def effect_of(op: Operation) -> str:
    """`none`, `reads`, `allocates` or `writes`, apart from what its regions do. Anything unknown counts as writing."""
    if has_trait(op, NoEffectOnTensors) and not any(map(is_memref, op.operands)):
        return "none"
    traits = traits_of(op, MemoryEffect)
    if not traits:
        return "none" if has_trait(op, IsTerminator) else "writes"
    kinds: list[MemoryEffectKind] = []
    for trait in traits:
        effects = () if isinstance(trait, RecursiveMemoryEffect) else trait.get_effects(op)
        if effects is None:
            return "writes"
        kinds += [effect.kind for effect in effects]
    return next(name for kind, name in EFFECTS.items() if kind in kinds) if kinds else "none"


def is_pure(op: Operation) -> bool:
    """Whether its results depend on its operands alone, and it does nothing else."""
    return all(effect_of(inner) == "none" for inner in op.walk())


def first_effect(op: Operation) -> Operation | None:
    """The first op, in or at `op`, that would be missed if `op` were removed."""
    if op.name == "tensor.parallel_insert_slice":
        return op
    return next((inner for inner in op.walk() if effect_of(inner) == "writes"), None)
