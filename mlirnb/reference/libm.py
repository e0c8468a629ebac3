"""The machine's own C math library."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from mlirnb.dialects.libm import C_NAMES, Function
from mlirnb.ir.types import bit_width
from mlirnb.reference.scalars import scalar_op
from mlirnb.reference.semantics import storage

WINDOWS_NAMES = {"hypotf": "_hypotf"}


@cache
def library() -> ctypes.CDLL:
    """Outside Windows, it is among those that Python itself is linked with."""
    return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


def address_in(library: ctypes.CDLL, name: str) -> int | None:
    try:
        return address_of(library[WINDOWS_NAMES.get(name, name) if sys.platform == "win32" else name])
    except AttributeError:
        return None


@cache
def c_function(function: Function) -> Any:
    """`None` where this libm lacks it, as most lack `rsqrtf`."""
    c_type = ctypes.c_float if bit_width(function.element) == 32 else ctypes.c_double
    address = address_in(library(), function.name)
    return ctypes.CFUNCTYPE(c_type, *[c_type] * function.arity)(address) if address else None


def stand_in(function: Function) -> str:
    """The op that runs in place of a function that libm lacks."""
    return next(op for op, name in C_NAMES.items() if function.name in (name, f"{name}f"))


def on_arrays(function: Function) -> Callable[..., Any]:
    if c_function(function) is None:
        return scalar_op(stand_in(function), function.element, function.arity)
    return np.vectorize(c_function(function), [storage(function.element)])


def address_of(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0
