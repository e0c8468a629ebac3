"""How a verifier states a rule."""

from xdsl.utils.exceptions import VerifyException


def require(condition: object, rule: str) -> None:
    if not condition:
        raise VerifyException(rule)
