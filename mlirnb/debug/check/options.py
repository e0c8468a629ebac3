"""What a check was asked for, and how long it tries."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from numbers import Integral, Real
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from mlirnb.execution.library import Functions

SMALL_SECONDS, MODEL_SECONDS, MODEL_OPS = 5, 30, 40
"""A program of more ops counts as a model."""
MOST_TRIALS, ENOUGH_TRIALS, BRIEF_TRIALS, ENOUGH_SECONDS = 2500, 200, 60, 3
"""A search ends at the most, or once it has had enough of both."""

_is_brief = ContextVar("is_brief", default=False)


@contextmanager
def briefly() -> Iterator[None]:
    """For a job that makes many checks."""
    token = _is_brief.set(True)
    try:
        yield
    finally:
        _is_brief.reset(token)


@dataclass(frozen=True)
class Options:
    """As `Trace.check` describes them."""

    arguments: Sequence[Any] = ()
    every_step: bool = False
    tolerance: float | None = None
    expected: Any = None
    entry: str | None = None
    library: Functions | None = None
    seed: int = 0
    seconds: float | None = None
    compiled: bool = False

    def __post_init__(self) -> None:
        if self.seconds is not None and not (isinstance(self.seconds, Real) and 0 < self.seconds < inf):
            raise ValueError(f"seconds must be a positive number, not {self.seconds!r}")
        if self.tolerance is not None and not (isinstance(self.tolerance, Real) and self.tolerance >= 0):
            raise ValueError(f"tolerance must be a number from 0 up, not {self.tolerance!r}")
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise ValueError(f"seed must be an integer from 0 up, not {self.seed!r}")

    @property
    def is_given(self) -> bool:
        return bool(self.arguments) or self.expected is not None


@dataclass(frozen=True)
class Effort:
    seconds: float
    """For the whole search, and for any one run."""
    most_trials: float
    enough_trials: float

    @staticmethod
    def on(module: ModuleOp, options: Options) -> Effort:
        if options.seconds:
            return Effort(options.seconds, inf, inf)
        is_model = options.is_given or sum(1 for _ in module.walk()) > MODEL_OPS
        most_trials = BRIEF_TRIALS if _is_brief.get() else MOST_TRIALS
        return Effort(MODEL_SECONDS if is_model else SMALL_SECONDS, most_trials, ENOUGH_TRIALS)

    def share_done(self, trials: int, seconds: float, seconds_allowed: float) -> float:
        enough = min(trials / self.enough_trials, seconds / ENOUGH_SECONDS)
        return max(trials / self.most_trials, seconds / max(seconds_allowed, 1e-9), enough)
