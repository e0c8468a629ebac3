"""The name that a value is printed under. ir/namer.py hands them out."""

from collections.abc import Callable
from dataclasses import dataclass

from xdsl.ir import Attribute, SSAValue

from mlirnb.ir.amendments import set_tag, tag_of


@dataclass(frozen=True, eq=False, slots=True)
class Label:
    """A value as it is printed. The value that replaces another takes over its label."""

    name: str
    type: Attribute


label_of: Callable[[SSAValue], Label | None] = tag_of
set_label: Callable[[SSAValue, Label | None], None] = set_tag


def name_of(value: SSAValue) -> str:
    """`%name`, for messages and listings."""
    label = label_of(value)
    return f"%{label.name if label else value.name_hint or '?'}"
