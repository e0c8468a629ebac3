"""What `benchmark` measured."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mlirnb.support import views
from mlirnb.support.errors import Error, counted, suggestion
from mlirnb.support.tables import Table
from mlirnb.support.text import duration, rate, times
from mlirnb.timing.failures import remarks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NOISY = 0.05
"""Of the median. Times whose middle half is narrower than this, and still overlap, are simply alike."""


class Timing(NamedTuple):
    label: str
    seconds: float
    first_quartile: float
    third_quartile: float
    relative: float
    """To the fastest."""
    gflops: float | None
    compile_seconds: float | None
    calls: int


class Speedup(NamedTuple):
    label: str
    speedup: float
    low: float
    high: float


@dataclass(frozen=True, repr=False)
class Report:
    samples: dict[str, list[float]]
    """The time of every timed call, in seconds, by label."""
    compile_seconds: dict[str, float]
    """For the contenders that were given as modules."""
    flops: float | None = None
    """The floating-point operations in one call."""
    pipelines: dict[str, str] = field(default_factory=dict)
    """For a sweep, the pipeline behind each label."""
    failures: dict[str, str] = field(default_factory=dict)
    """For a sweep, why each label that was not timed was left out."""
    declined: dict[str, str] = field(default_factory=dict)
    """For a sweep, the labels that were timed although a pass with their value changed nothing, and why."""

    @cached_property
    def seconds(self) -> dict[str, float]:
        """The median time of a call."""
        return {label: float(np.median(samples)) for label, samples in self.samples.items()}

    @cached_property
    def spread(self) -> dict[str, tuple[float, float]]:
        """The first and the third quartile."""
        return {
            label: tuple(np.quantile(samples, [0.25, 0.75]).tolist())
            for label, samples in self.samples.items()
        }

    @property
    def best(self) -> str:
        return min(self.seconds, key=self.seconds.__getitem__)

    @property
    def too_noisy(self) -> list[tuple[str, str]]:
        """Neighbours in the ranking that the machine's noise leaves no telling apart."""
        ranked, spread = sorted(self.seconds, key=self.seconds.__getitem__), self.spread
        shaky = {
            label for label in ranked if spread[label][1] - spread[label][0] > NOISY * self.seconds[label]
        }
        return [(a, b) for a, b in pairwise(ranked) if spread[a][1] >= spread[b][0] and {a, b} & shaky]

    @property
    def caveat(self) -> str:
        """What the numbers do not show, a line each."""
        lines = [*remarks(self.failures, "Not timed"), *remarks(self.declined, "Timed without a pass")]
        if pairs := [f"{a} from {b}" for a, b in self.too_noisy]:
            more = f", and {counted(len(pairs) - 3, 'more pair')}" if len(pairs) > 3 else ""
            lines.append(f"The machine was too noisy to tell {', '.join(pairs[:3])}{more}.")
        return "\n".join(lines)

    @property
    def table(self) -> Table[Timing]:
        rows = (
            Timing(
                label,
                seconds,
                *self.spread[label],
                seconds / self.seconds[self.best],
                self.flops and self.flops / seconds / 1e9,
                self.compile_seconds.get(label),
                len(self.samples[label]),
            )
            for label, seconds in self.seconds.items()
        )
        columns = {
            "": str,
            "median": duration,
            "from": duration,
            "to": duration,
            "vs. fastest": times,
        }
        return Table(
            rows,
            columns | {"GFLOP/s": rate, "compile": duration, "calls": "{:,}".format},
            self.caveat,
            1,
        )

    def speedups(self, baseline: str) -> Table[Speedup]:
        """How many times as fast as `baseline` each contender is, and the range that the quartiles leave."""
        if baseline in self.failures:
            raise Error(f"{baseline!r} was not timed: {self.failures[baseline]}")
        if baseline not in self.seconds:
            raise Error(f"there is no contender {baseline!r}{suggestion(baseline, self.seconds)}")
        median, (quick, slow) = self.seconds[baseline], self.spread[baseline]
        rows = (
            Speedup(x, median / self.seconds[x], quick / high, slow / low)
            for x, (low, high) in self.spread.items()
        )
        columns = {"": str, "speed-up": times, "from": times, "to": times}
        return Table(rows, columns, self.caveat, 1)

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str:
        return self.table.to_csv(path)

    def plot(self, axes: Axes | None = None, *, baseline: str | None = None) -> Axes:
        """Times as bars; or speed-ups over a `baseline`; or GFLOP/s, if the benchmark was given `flops`."""
        return views.plot(self, axes, baseline=baseline)

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return views.html(self.table)
