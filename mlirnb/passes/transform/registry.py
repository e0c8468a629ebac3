"""What each op of a script does. Names leave out `transform.`, and a handler's docstring goes into the manual."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import getdoc
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.ir import Operation

from mlirnb.rewrite import Pattern

if TYPE_CHECKING:
    from mlirnb.passes.transform.calls import Call

Results = Sequence[Any] | None
"""For each result of the op: an op, a value or a parameter, a list of those, or `None` for an empty handle."""
OnAll = TypeVar("OnAll", bound="Callable[[Call], Results]")
OnEach = TypeVar("OnEach", bound="Callable[[Call, Any], Results]")
Choice = TypeVar("Choice", bound=Callable[[Operation], Sequence[Pattern]])


@dataclass(frozen=True)
class Handler:
    run: Callable[[Call], Results]
    doc: str


HANDLERS: dict[str, Handler] = {}
PATTERN_SETS: dict[str, Callable[[Operation], Sequence[Pattern]]] = {}
"""For each op that can stand in an `apply_patterns`, the patterns that it asks for."""


def transform(name: str) -> Callable[[OnAll], OnAll]:
    """Registers `handler(call)`. To fail, it raises `NoMatch`, or a `PassError` if the script must not go on."""

    def add(handler: OnAll) -> OnAll:
        HANDLERS[f"transform.{name}"] = Handler(handler, getdoc(handler) or "")
        return handler

    return add


def transform_each(name: str) -> Callable[[OnEach], OnEach]:
    """Registers `handler(call, target)`, run for each op of the first operand. Their results are joined."""

    def add(handler: OnEach) -> OnEach:
        doc = getdoc(handler) or ""
        HANDLERS[f"transform.{name}"] = Handler(lambda call: call.for_each(handler), doc)
        return handler

    return add


def pattern_set(name: str) -> Callable[[Choice], Choice]:
    """Registers `choose(op)`, which gives the patterns for `transform.apply_patterns.NAME` with the op's options."""

    def add(choose: Choice) -> Choice:
        PATTERN_SETS[f"transform.apply_patterns.{name}"] = choose
        return choose

    return add


def register_patterns(name: str, *patterns: Pattern) -> None:
    """The same, for an op without options."""
    pattern_set(name)(lambda op: patterns)
