"""How a verifier states a rule."""

from xdsl.utils.exceptions import VerifyException


def require(condition: object, rule: str, *parts: object) -> None:
    """`parts` go where `rule` has `{}`, but only if it is broken: printing a type takes longer than most checks."""
    if not condition:
        raise VerifyException(rule.format(*parts) if parts else rule)
