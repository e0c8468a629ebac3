"""The tables of op meanings, and how an op reports undefined behaviour."""

from collections.abc import Callable, Generator, Sequence
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from xdsl.ir import Operation

from mlirnb.ir.elements import integers
from mlirnb.ir.types import Typed, dtype_of, element_of, is_integer

Meaning = TypeVar("Meaning", bound=Callable[..., Any])
Result = TypeVar("Result")

Running = Generator[Any, Any, Result]
"""A region that is being run, by `yield from`. It yields the body of each function that it calls."""

SEMANTICS: dict[str, Callable[..., Any]] = {}
"""By op name: `f(op, *operands)` gives the result, a list of results, or `None`."""

IN_CONTEXT: dict[str, Callable[..., Any]] = {}
"""The same for ops that run regions or look up symbols: `f(frame, op, *operands)`, which may be `Running`."""

PER_ELEMENT: set[str] = set()
"""Ops that, given arrays in place of their scalar operands, work on each element."""


MASKABLE: set[str] = set()
"""Ops that take the mask of a `vector.mask` around them, as the keyword `mask`."""


class Undefined(Exception):
    """The op cannot go on. The interpreter adds which op that was."""


class Unsupported(Undefined):
    """The op cannot run here, which is no fault of the program."""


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


def semantics(*names: str, per_element: bool = False, maskable: bool = False) -> Callable[[Meaning], Meaning]:
    PER_ELEMENT.update(names if per_element else ())
    MASKABLE.update(names if maskable else ())
    return _registering(SEMANTICS, names)


def semantics_in_context(*names: str) -> Callable[[Meaning], Meaning]:
    return _registering(IN_CONTEXT, names)


def storage(typed: Typed) -> np.dtype[Any]:
    """Integers of more than 64 bits are kept as Python's."""
    if (dtype := dtype_of(typed)) is None and not is_integer(typed):
        raise Unsupported(f"NumPy cannot hold elements of type {element_of(typed)}")
    return np.dtype(object) if dtype is None else dtype


def grouped(op: Operation, operands: Sequence[Any]) -> list[Sequence[Any]]:
    """The values of an op's operands, in a group for each of its slots."""
    supply = iter(operands)
    return [list(islice(supply, size)) for size in integers(op, "operandSegmentSizes")]
