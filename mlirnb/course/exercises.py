"""Exercises that mark themselves, for the course and for your own."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

from mlirnb.display.exercises import static_mark, static_solution
from mlirnb.reference.budget import OutOfTime, within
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
        return static_mark(repr(self), is_answered=self.is_answered, passed=self.passed)


class Solution(Text):
    def _repr_html_(self) -> str:
        return static_solution(self)


@dataclass(frozen=True, repr=False)
class Exercise:
    """Call it with an answer to get a `Mark`. It never raises, so a notebook runs through unanswered."""

    check: Callable[[Any], object]
    solution: Solution
    """Python that sets `answer`."""
    seconds: float = inf

    def __call__(self, answer: Any) -> Mark:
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
