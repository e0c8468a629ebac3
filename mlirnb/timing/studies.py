"""Benchmarks of many programs at once: over sizes, over a pipeline's options, and along a trace."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from traceback import clear_frames
from typing import TYPE_CHECKING, Any, NamedTuple

from mlirnb.core.module import BaseModule
from mlirnb.core.trace import BaseTrace
from mlirnb.execution.comparison import Outcome
from mlirnb.support import views
from mlirnb.support.errors import Error, RunError
from mlirnb.support.progress import Progress, quietly
from mlirnb.support.tables import Table
from mlirnb.support.text import duration, rate
from mlirnb.timing.benchmarking import Contender, Contenders, benchmark, require_agreement, take_turns
from mlirnb.timing.failures import nothing_timed, reason_of, remarks
from mlirnb.timing.report import Report
from mlirnb.timing.templates import choices, filled, idle_passes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
    failures: dict[int, str] = field(default_factory=dict)
    """Why each size that has no report was left out."""

    @property
    def table(self) -> Table[SizedTiming]:
        rows = (
            SizedTiming(size, *row[:4], row.gflops)
            for size, report in self.reports.items()
            for row in report.table
        )
        lines = list(remarks({f"size {size:,}": why for size, why in self.failures.items()}, "Not timed"))
        if noisy := [f"{size:,}" for size, report in self.reports.items() if report.too_noisy]:
            lines.append(
                f"The machine was too noisy to tell some contenders apart at size {', '.join(noisy)}."
            )
        columns = {"size": "{:,}".format, "": str, "median": duration, "from": duration, "to": duration}
        return Table(rows, columns | {"GFLOP/s": rate}, "\n".join(lines))

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str:
        return self.table.to_csv(path)

    def plot(self, axes: Axes | None = None) -> Axes:
        """Time over size, or GFLOP/s if the study was given `flops`."""
        return views.plot(self, axes)

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return views.html(self.table)


def scaling(
    setup: Callable[[int], tuple[Contenders, Sequence[Any]]],
    sizes: Iterable[int],
    *,
    flops: Callable[[int], float] | None = None,
    seconds: float = 0.3,
) -> Scaling:
    """A benchmark at each size. `setup(size)` gives the contenders and their arguments.

    A size that fails is named in the result, and the others are still timed.
    """
    if not (sizes := list(sizes)):
        raise Error("scaling needs at least one size")
    reports: dict[int, Report] = {}
    errors: dict[int, Exception] = {}
    with Progress() as progress, quietly():
        for done, size in enumerate(sizes):
            progress.update(f"size {size:,}", done / len(sizes))
            try:
                contenders, arguments = setup(size)
                reports[size] = benchmark(
                    contenders, *arguments, seconds=seconds, flops=flops(size) if flops else None
                )
            except Exception as error:
                clear_frames(error.__traceback__)  # They may hold the arrays that were too large.
                errors[size] = error
    if not reports:
        raise nothing_timed({f"size {size:,}": error for size, error in errors.items()}) from errors[sizes[0]]
    return Scaling(reports, {size: reason_of(error) for size, error in errors.items()})


def _unscheduled(module: BaseModule, args: Sequence[Any]) -> Outcome | None:
    """`None` if it does not run. A pipeline may still lower it to something that does."""
    try:
        return Outcome.of(module.run, args)
    except RunError:
        return None


def sweep(
    module: BaseModule,
    template: str,
    grid: Mapping[str, Iterable[Any]],
    *args: Any,
    seconds: float = 1.0,
    tolerance: float | None = None,
    flops: float | None = None,
) -> Report:
    """Benchmarks `template` with each `$name` in it set to every value that `grid` has for it.

    A value that fails, or gives other results than `module`, is not timed. The report's `failures` say why.
    """
    chosen = choices(template, grid)
    pipelines = {label: filled(template, choice) for label, choice in chosen.items()}
    ready: dict[str, Contender] = {}
    errors: dict[str, Exception] = {}
    declined: dict[str, str] = {}
    with Progress() as progress:
        expected = _unscheduled(module, args)
        for done, (label, pipeline) in enumerate(pipelines.items()):
            progress.update(f"preparing {label}", done / len(pipelines) / 2)
            try:
                trace = BaseTrace.record(module, pipeline)
                contender = Contender(trace.result, args)
                if expected and (differences := expected.differences(contender.outcome, tolerance)):
                    raise Error(f"it disagrees with the unscheduled module: {differences[0]}")
            except Exception as error:
                errors[label] = error
                continue
            ready[label] = contender
            if idle := "; ".join(idle_passes(template, chosen[label], trace)):
                declined[label] = idle
        if not ready:
            raise nothing_timed(errors)
        if expected is None:
            require_agreement(ready, tolerance)
        report = take_turns(ready, seconds, flops, progress)
    failures = {label: reason_of(error) for label, error in errors.items()}
    return replace(report, pipelines=pipelines, failures=failures, declined=declined)


def along(trace: BaseTrace, args: Sequence[Any], seconds: float, flops: float | None) -> Report:
    """Each state is compiled as it stands, so what a pass has not yet scheduled runs as plain loops."""
    if trace.error:
        raise trace.error
    states = {"at the start": trace.state(0)}
    for span in trace.recording.passes():
        label = span.place.title if span.place else span.name
        is_unique = span.place and label not in states
        states[label if is_unique else f"{label} (step {span.steps[-1]})"] = trace.state(span.steps.stop)
    return benchmark(states, *args, seconds=seconds, flops=flops)
