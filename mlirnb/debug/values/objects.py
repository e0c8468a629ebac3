"""Values of a user's own type, which may be any Python object."""

import reprlib
from typing import Any

from xdsl.dialects.builtin import FunctionType

from mlirnb.ir.types import Typed, is_float, is_integer, is_scalar, type_of


def is_opaque(typed: Typed) -> bool:
    """Whether mlirnb knows nothing of what the values of this type are."""
    type_ = type_of(typed)
    if not is_scalar(type_) or is_integer(type_) or is_float(type_):
        return False
    return not isinstance(type_, FunctionType) and type_.name != "tosa.shape"


def shown(value: Any) -> str:
    """On one short line."""
    brief = reprlib.Repr()
    brief.maxother = 80
    return " ".join(brief.repr(value).split())
