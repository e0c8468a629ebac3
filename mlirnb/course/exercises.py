"""Exercises that mark themselves, for the course and for your own."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from math import inf
from typing import Any

from mlirnb.display import styled
from mlirnb.support.text import Text


@dataclass(frozen=True, repr=False)
class Mark:
    passed: bool
    comment: str
    is_answered: bool = True

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{'✓' if self.passed else '✗'} {self.comment}" if self.is_answered else self.comment

    def _repr_html_(self) -> str:
        kind = ("right" if self.passed else "wrong") if self.is_answered else "faint"
        # Further lines may quote a program and point into it, so they keep their columns.
        first, _, rest = escape(repr(self)).partition("\n")
        text = f"<div>{first}</div><pre>{rest}</pre>" if rest else first
        return styled(f'<div class="m-card"><div class="m-verdict m-{kind}">{text}</div></div>')


class Solution(Text):
    def _repr_html_(self) -> str:
        from mlirnb.display.inspection import python_html

        return styled(f'<div class="m-card">{python_html(self)}</div>')


@dataclass(frozen=True, repr=False)
class Exercise:
    """Call it with an answer to get a `Mark`. It never raises, so a notebook runs through unanswered."""

    check: Callable[[Any], object]
    solution: Solution
    """Python that sets `answer`."""
    seconds: float = inf

    def __call__(self, answer: Any) -> Mark:
        from mlirnb.reference.budget import OutOfTime, within

        if answer is ... or answer is None:
            name = f"{self.check.__module__}.{self.check.__name__}".removeprefix("__main__.")
            return Mark(False, f"Not answered yet. To see a solution, run {name}.solution", is_answered=False)
        try:
            with within(self.seconds):
                outcome = self.check(answer)
        except AssertionError as complaint:
            return Mark(False, str(complaint).strip() or "Not quite.")
        except OutOfTime:
            return Mark(False, f"It was still running after {self.seconds:g} s. Does every loop end?")
        except Exception as error:
            return Mark(False, f"Trying your answer raised {type(error).__name__}: {error}")
        if isinstance(outcome, str) or outcome is None:
            return Mark(True, f"Right. {outcome or ''}".strip())
        return Mark(True, "Right.") if outcome else Mark(False, "Not quite.")

    def __repr__(self) -> str:
        return f"<exercise {self.check.__name__}>"


def exercise(solution: str, seconds: float = inf) -> Callable[[Callable[[Any], object]], Exercise]:
    """Makes an exercise of `def name(answer)`. A failed `assert` gives its message as the hint.

    Text that the function returns is shown with a right answer. `solution` is Python that sets `answer`.
    A loop of a module that is still running after `seconds` makes the answer wrong.
    """
    return lambda check: Exercise(check, Solution(inspect.cleandoc(solution)), seconds)
