"""The name that a value is printed under. ir/namer.py hands them out."""

from collections.abc import Callable
from dataclasses import dataclass

from xdsl.ir import Attribute, Block, SSAValue

from mlirnb.ir.amendments import set_tag, tag_of


@dataclass(frozen=True, eq=False, slots=True)
class Label:
    """A value as it is printed. The value that replaces another takes over its label."""

    name: str
    type: Attribute


label_of: Callable[[SSAValue], Label | None] = tag_of
set_label: Callable[[SSAValue, Label | None], None] = set_tag


def stand_in(type_: Attribute, like: SSAValue | str) -> SSAValue:
    """A value that is in no module, with the name of `like`."""
    (value,) = Block(arg_types=[type_]).args
    set_label(value, Label(like if isinstance(like, str) else name_of(like)[1:], type_))
    return value


def name_of(value: SSAValue) -> str:
    """`%name`, for messages and listings."""
    label = label_of(value)
    return f"%{label.name if label else value.name_hint or '?'}"
