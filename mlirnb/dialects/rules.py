"""Verification rules that we supply, on top of each op's declared operands, results and properties."""

from collections.abc import Callable
from typing import Any, TypeVar

from xdsl.utils.exceptions import VerifyException

Rule = TypeVar("Rule", bound=Callable[[Any], None])

RULES: dict[str, Callable[[Any], None]] = {}
"""By op name. A rule here takes the place of xDSL's hand-written verifier for that op."""

PRECONDITIONS: dict[str, Callable[[Any], None]] = {}
"""By op name. These run before anything else is checked, to explain a mistake better."""


def verifies(*names: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, rule))
        return rule

    return register


def require(condition: object, rule: str) -> None:
    if not condition:
        raise VerifyException(rule)
