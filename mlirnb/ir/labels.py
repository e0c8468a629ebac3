"""The name that a value is printed under. ir/namer.py hands them out."""

from dataclasses import dataclass

from xdsl.ir import Attribute, SSAValue


@dataclass(frozen=True, eq=False, slots=True)
class Label:
    """A value as it is printed. The value that replaces another takes over its label."""

    name: str
    type: Attribute


def label_of(value: SSAValue) -> Label | None:
    return value.__dict__.get("label")


def set_label(value: SSAValue, label: Label) -> None:
    vars(value)["label"] = label


def name_of(value: SSAValue) -> str:
    """`%name`, for messages and listings."""
    label = label_of(value)
    return f"%{label.name if label else value.name_hint or '?'}"
