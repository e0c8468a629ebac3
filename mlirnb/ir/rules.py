"""Verification rules, on top of each op's declared operands, results and properties."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from xdsl.utils.exceptions import VerifyException

Rule = TypeVar("Rule", bound=Callable[..., None])

RULES: dict[str, list[Callable[[Any], None]]] = {}
"""By op name. These take the place of xDSL's hand-written verifier for that op."""

WIDENED: set[str] = set()
"""Ops whose definition in xDSL is too narrow, so that their rules alone decide."""

PRECONDITIONS: dict[str, Callable[[Any], None]] = {}
"""By op name. These run before anything else is checked, to explain a mistake better."""


@dataclass(frozen=True)
class Reference:
    """An op's use of a symbol."""

    property: str
    target: str
    rule: Callable[[Any, Any], None]
    """Takes the op, and the one that defines the symbol."""


REFERENCES: dict[str, Reference] = {}


def verifies(*names: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        for name in names:
            RULES.setdefault(name, []).append(rule)
        return rule

    return register


def refers(name: str, *, by: str, to: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        REFERENCES[name] = Reference(by, to, rule)
        return rule

    return register


def require(condition: object, rule: str) -> None:
    if not condition:
        raise VerifyException(rule)
