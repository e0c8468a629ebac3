"""What a TOSA op's row says about the types of its elements."""

from collections.abc import Callable
from dataclasses import dataclass

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute
from xdsl.traits import OpTrait

from mlirnb.ir.types import is_float, is_integer


@dataclass(frozen=True)
class WorksOn(OpTrait):
    """Limits the elements of its first operand."""

    description: str
    accepts: Callable[[Attribute], bool]


FLOATS = WorksOn("floats", is_float)
INTEGERS = WorksOn("integers", is_integer)
BOOLS = WorksOn("i1", lambda element: element == i1)
NUMBERS = WorksOn("floats or integers wider than i1", lambda element: element != i1)


@dataclass(frozen=True)
class SameElementType(OpTrait):
    """Without this trait, all of its tensors have the same."""

    groups: tuple[str, ...]
    """Each names operands and results that share one."""


def same(*groups: str) -> SameElementType:
    return SameElementType(groups)
