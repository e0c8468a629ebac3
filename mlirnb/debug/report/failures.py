"""The smallest program on which a pass still fails as it did."""

import re
from collections.abc import Sequence

from mlirnb.core.module import BaseModule, ModuleT
from mlirnb.debug.reducing import reduce
from mlirnb.rewrite.passes import Pass
from mlirnb.support.errors import PassError

CAUSE = re.compile(r"^.*(?:error:|ERROR:|Assertion|UNREACHABLE).*", re.MULTILINE)
LONGEST_CAUSE = 100
INCIDENTAL = re.compile(r"\S+:\d+:\d+|%[\w.#$-]+|\d+| \bops?\b")
"""Positions, names and counts change as the program shrinks."""


def failure_of(module: BaseModule, passes: Sequence[Pass]) -> PassError | None:
    try:
        module.apply(list(passes))
    except PassError as error:
        return error
    return None


def gist(error: PassError) -> list[str]:
    """Its first line, and the first in which a tool gives the cause."""
    headline, _, rest = str(error).partition("\n")
    return [headline, *CAUSE.findall(rest)[:1]]


def is_told_in(error: PassError, output: str) -> bool:
    """Whether a command that printed this failed for the same reason, as far as `error` gives one."""
    cause = gist(error)[-1]
    if " crashed (" in cause:
        return " crashed: " in output
    words = INCIDENTAL.sub("", cause.partition("error: ")[2] or cause).strip()
    return " failed on " in cause or words[:LONGEST_CAUSE] in INCIDENTAL.sub("", output)


def smallest_failing(module: ModuleT, passes: Sequence[Pass], error: PassError, deadline: float) -> ModuleT:
    def likeness(failure: PassError) -> str:
        return INCIDENTAL.sub("", "\n".join(gist(failure)))

    def fails_alike(candidate: ModuleT) -> bool:
        failure = failure_of(candidate, passes)
        return failure is not None and likeness(failure) == likeness(error)

    return reduce(module, fails_alike, deadline)
