"""What an op's traits say. Those of our ops are in their rows, and those of a user's are in its class.

Both use xDSL's, which have MLIR's names:

| `NoMemoryEffect`, `MemoryReadEffect`, `MemoryAllocEffect`, `MemoryWriteEffect` | what it does to memory           |
| `RecursiveMemoryEffect`                          | it does only what the ops in its regions do                    |
| `AlwaysSpeculatable`, `ConditionallySpeculatable` | it cannot fail, so it may run where it would not have         |
| `Pure`                                           | `NoMemoryEffect` and `AlwaysSpeculatable`                      |
| `ConstantLike`, `Commutative`, `IsTerminator`    |                                                                |
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from xdsl.ir import Operation
from xdsl.traits import (
    ConditionallySpeculatable,
    IsTerminator,
    NoMemoryEffect,
    OpTrait,
    RecursiveMemoryEffect,
)

from mlirnb.ir.amendments import is_from_xdsl
from mlirnb.ir.declaring import DECLARATIONS

Trait = TypeVar("Trait", bound=OpTrait)

TRUSTED_IN_XDSL = (NoMemoryEffect, RecursiveMemoryEffect, IsTerminator)
"""For an op of xDSL's that has no row. It calls some `Pure` that may fail."""


class Elementwise(OpTrait):
    """On vectors and tensors, it works on each position alone."""


class NoEffectOnTensors(OpTrait):
    """It has its effects only if one of its operands is a memref."""


@dataclass(frozen=True)
class SpeculatableUnless(ConditionallySpeculatable):
    risk: Callable[[Any], str | None]
    """Says what may go wrong with one op, if anything."""

    def is_speculatable(self, op: Operation) -> bool:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self.risk(op) is None


@cache
def _traits(op_type: type[Operation], kind: type[Trait]) -> tuple[Trait, ...]:
    if op_type.name in DECLARATIONS:
        traits = DECLARATIONS[op_type.name].traits
    elif is_from_xdsl(op_type):
        traits = [trusted() for trusted in TRUSTED_IN_XDSL if op_type.get_traits_of_type(trusted)]
    else:
        traits = op_type.traits
    return tuple(trait for trait in traits if isinstance(trait, kind))


def traits_of(op: Operation, kind: type[Trait]) -> tuple[Trait, ...]:
    return _traits(type(op), kind)


def has_trait(op: Operation, kind: type[OpTrait]) -> bool:
    return bool(_traits(type(op), kind))


def declared_with(kind: type[OpTrait]) -> list[str]:
    """The names of our ops that have the trait."""
    return [
        name for name, row in DECLARATIONS.items() if any(isinstance(trait, kind) for trait in row.traits)
    ]
