"""The tables of op meanings, and how an op reports undefined behaviour."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from mlirnb.dialects.types import Typed, dtype_of, element_of

Meaning = TypeVar("Meaning", bound=Callable[..., Any])

SEMANTICS: dict[str, Callable[..., Any]] = {}
"""By op name: `f(op, *operands)` gives the result, a list of results, or `None`."""

IN_CONTEXT: dict[str, Callable[..., Any]] = {}
"""The same for ops that run regions or look up symbols: `f(frame, op, *operands)`."""

PER_ELEMENT: set[str] = set()
"""Ops that, given arrays in place of their scalar operands, work on each element."""


class Undefined(Exception):
    """The op cannot go on. The interpreter adds which op that was."""


def expect(condition: Any, complaint: str) -> None:
    if not (condition is True or np.all(condition)):
        raise Undefined(complaint)


def _registering(
    table: dict[str, Callable[..., Any]], names: tuple[str, ...]
) -> Callable[[Meaning], Meaning]:
    def register(meaning: Meaning) -> Meaning:
        table.update(dict.fromkeys(names, meaning))
        return meaning

    return register


def means(*names: str, per_element: bool = False) -> Callable[[Meaning], Meaning]:
    PER_ELEMENT.update(names if per_element else ())
    return _registering(SEMANTICS, names)


def means_in_context(*names: str) -> Callable[[Meaning], Meaning]:
    return _registering(IN_CONTEXT, names)


def storage(typed: Typed) -> np.dtype[Any]:
    if (dtype := dtype_of(typed)) is None:
        raise Undefined(f"NumPy cannot hold elements of type {element_of(typed)}")
    return dtype
