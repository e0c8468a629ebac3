"""What a check was asked for, and how long it tries."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, fields
from math import inf, prod
from numbers import Integral, Real
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from mlirnb.analysis.cost_model import cost_of
from mlirnb.execution.library import Functions
from mlirnb.ir.names import defined_values
from mlirnb.ir.types import is_static, shape_of
from mlirnb.support.errors import suggestion

SMALL_SECONDS, MODEL_SECONDS = 5, 30
MODEL_OPS, MODEL_ELEMENTS, MODEL_COST = 40, 2**18, 10**7
"""A program counts as a model if it holds more ops, has a larger value, or runs more ops."""
MOST_TRIALS, ENOUGH_TRIALS, ENOUGH_SECONDS = 2500, 200, 3
"""A search ends at the most, or once it has had enough of both."""
BRIEF = 400, 40, 0.3
"""The same, for one of many checks."""


@dataclass
class Series:
    """Of checks that one job makes."""

    is_brief: bool
    """Whether each tries fewer inputs."""
    statuses: set[str] = field(default_factory=set)


series = ContextVar[Series | None]("series", default=None)


@contextmanager
def as_series(*, is_brief: bool) -> Iterator[Series]:
    current = Series(is_brief)
    token = series.set(current)
    try:
        yield current
    finally:
        series.reset(token)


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

    @staticmethod
    def given(caller: str, arguments: Sequence[Any], options: Mapping[str, Any]) -> Options:
        known = [field.name for field in fields(Options)[1:]]
        if unknown := [name for name in options if name not in known]:
            raise TypeError(f"{caller} has no option {unknown[0]}{suggestion(unknown[0], known)}")
        return Options(arguments, **options)

    @property
    def is_given(self) -> bool:
        return bool(self.arguments) or self.expected is not None


def _is_model(module: ModuleOp) -> bool:
    ops = list(module.walk())
    values = (value for op in ops for value in defined_values(op) if is_static(value))
    is_large = any(prod(shape_of(value)) > MODEL_ELEMENTS for value in values)
    return len(ops) > MODEL_OPS or is_large or cost_of(module, 1) > MODEL_COST


@dataclass(frozen=True)
class Effort:
    seconds: float
    """For the whole search, and for any one run."""
    most_trials: float
    enough_trials: float
    enough_seconds: float

    @staticmethod
    def on(module: ModuleOp, options: Options) -> Effort:
        if options.seconds:
            return Effort(options.seconds, inf, inf, inf)
        is_model = options.is_given or _is_model(module)
        seconds = MODEL_SECONDS if is_model else SMALL_SECONDS
        if (current := series.get()) and current.is_brief:
            return Effort(seconds, *BRIEF)
        return Effort(seconds, MOST_TRIALS, ENOUGH_TRIALS, ENOUGH_SECONDS)

    def share_done(self, trials: float, seconds: float, seconds_allowed: float) -> float:
        enough = min(trials / self.enough_trials, seconds / self.enough_seconds)
        return max(trials / self.most_trials, seconds / max(seconds_allowed, 1e-9), enough)
