"""Benchmarks of many programs at once: over sizes, over a pipeline's options, and along a trace."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

from mlirnb.display import timings
from mlirnb.display.progress import Progress, quietly
from mlirnb.display.tables import Table
from mlirnb.errors import Error
from mlirnb.module import Module
from mlirnb.text import duration
from mlirnb.timing.benchmarking import Contenders, benchmark
from mlirnb.timing.report import Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mlirnb.trace import Trace

PLACEHOLDER = re.compile(r"\$(?:(\w+)|\{(\w+)\})")


class SizedTiming(NamedTuple):
    size: int
    label: str
    seconds: float
    first_quartile: float
    third_quartile: float
    gflops: float | None


@dataclass(frozen=True, repr=False)
class Scaling:
    reports: dict[int, Report]
    """By size."""

    @property
    def table(self) -> Table[SizedTiming]:
        rows = (
            SizedTiming(size, *row[:4], row.gflops)
            for size, report in self.reports.items()
            for row in report.table
        )
        noisy = [f"{size:,}" for size, report in self.reports.items() if report.too_noisy]
        caveat = (
            f"The machine was too noisy to tell some contenders apart at size {', '.join(noisy)}."
            * bool(noisy)
        )
        columns = {"size": "{:,}".format, "": str, "median": duration, "from": duration, "to": duration}
        return Table(rows, columns | {"GFLOP/s": "{:.3g}".format}, caveat)

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str:
        return self.table.to_csv(path)

    def plot(self, axes: Axes | None = None) -> Axes:
        """Time over size, or GFLOP/s if the study was given `flops`."""
        lines: dict[str, list[Any]] = {}
        for size, label, *seconds, rate in (table := self.table):
            lines.setdefault(label, []).append(
                (size, *(rate * seconds[0] / t if rate else t for t in seconds))
            )  # pyright: ignore
        show, meaning = ("{:g}".format, "GFLOP/s") if table[0].gflops else (duration, "time per call")
        return timings.curves(lines, show, meaning, table.note, axes)

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


def scaling(
    setup: Callable[[int], tuple[Contenders, Sequence[Any]]],
    sizes: Iterable[int],
    *,
    flops: Callable[[int], float] | None = None,
    seconds: float = 0.3,
) -> Scaling:
    """A benchmark at each size. `setup(size)` gives the contenders and their arguments."""
    if not (sizes := list(sizes)):
        raise Error("scaling needs at least one size")
    reports = {}
    with Progress() as progress, quietly():
        for size in sizes:
            progress.update(f"size {size:,}", len(reports) / len(sizes))
            contenders, arguments = setup(size)
            reports[size] = benchmark(
                contenders, *arguments, seconds=seconds, flops=flops(size) if flops else None
            )
    return Scaling(reports)


def sweep(
    module: Module,
    template: str,
    grid: Mapping[str, Iterable[Any]],
    *args: Any,
    seconds: float = 1.0,
    flops: float | None = None,
) -> Report:
    """Benchmarks `template` with each `$name` in it set to every value that `grid` has for it."""
    names = {plain or braced for plain, braced in PLACEHOLDER.findall(template)}
    if names != grid.keys() or not names:
        raise Error(f"the template has the placeholders {sorted(names)}, but the grid has {sorted(grid)}")
    spelt = (
        [",".join(map(str, x)) if isinstance(x, tuple | list) else str(x) for x in values]
        for values in grid.values()
    )
    pipelines = {}
    for chosen in (dict(zip(grid, values)) for values in product(*spelt)):
        label = " ".join(f"{name}={value}" for name, value in chosen.items())
        pipelines[label] = PLACEHOLDER.sub(lambda name, own=chosen: own[name[1] or name[2]], template)
    contenders = {label: module.apply(pipeline) for label, pipeline in pipelines.items()}
    return replace(benchmark(contenders, *args, seconds=seconds, flops=flops), pipelines=pipelines)


def along(trace: Trace, args: Sequence[Any], seconds: float, flops: float | None) -> Report:
    """Each state is compiled as it stands, so what a pass has not yet scheduled runs as plain loops."""
    if trace.error:
        raise trace.error
    states = {"at the start": trace._state(0)}
    for span in trace._recording.passes():
        states[f"{span.name} (step {span.steps[-1]})"] = trace._state(span.steps.stop)
    return benchmark(states, *args, seconds=seconds, flops=flops)
