"""Plots of timings. Sizes are in inches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from textwrap import wrap
from typing import TYPE_CHECKING, Any

from mlirnb.display.sites import path_end
from mlirnb.support.text import duration, rate, times
from mlirnb.timing.profiling import OpTiming, Profile
from mlirnb.timing.report import Report
from mlirnb.timing.studies import Scaling

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Point = tuple[Any, float, float, float]
"""A label or a position, a median, and the ends of the middle half."""

WIDTH, LINE, CHARACTER = 7.5, 0.17, 0.085
"""Of a figure, and of a label's text."""
CAVEAT_LINE, CAVEAT_CHARACTER, MOST_CAVEAT_LINES = 0.14, 0.062, 16
BEST, OTHER, DECLINED = "#2da44e", "#5b8fd6", "#a8b0b9"
MARKERS = "os^Dv"
MOST_PROFILED_OPS = 12


def _wrapped(text: str, width: int, most_lines: int) -> str:
    """What does not fit is taken from the middle, since the labels of a sweep often differ only at their end."""
    lines = [
        line for paragraph in text.splitlines() for line in wrap(paragraph, width, break_on_hyphens=False)
    ]
    if len(lines) > most_lines:
        lines[most_lines - 2 : -1] = [lines[most_lines - 2] + " …"]
    return "\n".join(lines)


def plain_axes(axes: Axes | None, height: float, caveat: str, margin: float = 0.9) -> Axes:
    """`margin` is the width that labels will take from the plot, and so from the caveat above it."""
    room = (WIDTH if axes is None else axes.bbox.width / axes.figure.dpi) - margin
    caveat = _wrapped(caveat, max(int(room / CAVEAT_CHARACTER), 24), MOST_CAVEAT_LINES)
    if axes is None:
        from matplotlib import pyplot

        height += CAVEAT_LINE * len(caveat.splitlines())
        _, axes = pyplot.subplots(figsize=(WIDTH, height), layout="constrained")
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(caveat, loc="left", fontsize=8, alpha=0.75, parse_math=False)
    return axes


def legend_place(axes: Axes | None) -> dict[str, Any]:
    """Beside the plot, where no line crosses it. Beside axes that the caller made, there may be no room."""
    return {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False} if axes is None else {}


def _longest_line(texts: Iterable[str]) -> int:
    return max((len(line) for text in texts for line in text.splitlines()), default=0)


def _bars(
    points: Sequence[Point],
    show: Callable[[float], str],
    meaning: str,
    best: Callable[[Iterable[float]], float] | None,
    caveat: str,
    axes: Axes | None,
    declined: Collection[str] = (),
) -> Axes:
    """The numbers have a column between the labels and the bars, where no whisker is."""
    from matplotlib import rcParams

    from mlirnb.display.ticks import WideTicks

    names, medians, _, highs = zip(*points)
    labels = [_wrapped(f"{name} (declined)" if name in declined else name, 36, 5) for name in names]
    numbers, rows = list(map(show, medians)), range(len(points))
    winner = best(medians) if best else None
    lines = max(label.count("\n") + 1 for label in labels)
    margin = CHARACTER * (_longest_line(labels) + _longest_line(numbers)) + 0.4
    height = 0.8 + len(rows) * (LINE * lines + (0.17 if len(rows) <= 12 else 0.07))
    axes = plain_axes(axes, height, caveat, margin)
    # In axes that the caller made, the rows may be too low for the usual font.
    size = min(rcParams["font.size"], 72 * axes.bbox.height / axes.figure.dpi / len(rows) / lines / 1.25)
    axes.barh(
        rows,
        medians,
        0.62,
        xerr=list(zip(*((median - low, high - median) for _, median, low, high in points))),
        color=[
            DECLINED if x in declined else BEST if median == winner else OTHER for x, median, *_ in points
        ],
        error_kw={"elinewidth": 1, "ecolor": rcParams["text.color"]},
    )
    column: Any = {"xycoords": ("axes fraction", "data"), "xytext": (-5, 0), "textcoords": "offset points"}
    for row, number, median in zip(rows, numbers, medians):
        weight = "bold" if median == winner else "normal"
        axes.annotate(number, (0, row), ha="right", va="center_baseline", size=size, weight=weight, **column)
    axes.set_yticks(rows, labels, parse_math=False, fontsize=size)
    axes.tick_params(axis="y", length=0, pad=size * (0.7 * _longest_line(numbers) + 1.2))
    axes.set_xlabel(_wrapped(f"{meaning}: median and middle half", 48, 3), parse_math=False)
    axes.set(xlim=(0, max(highs) * 1.04), ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.set_major_locator(WideTicks())
    axes.xaxis.set_major_formatter(lambda value, _: show(value) if value else "0")
    return axes


def _curves(
    lines: Mapping[str, Sequence[Point]],
    show: Callable[[float], str],
    meaning: str,
    caveat: str,
    axes: Axes | None,
) -> Axes:
    """Over sizes, on logarithmic scales."""
    from mlirnb.display.ticks import label_places, number_log_axis

    labels = [_wrapped(label, 24, 3).replace("$", r"\$") for label in lines]
    place = legend_place(axes)
    legend_height = sum(LINE * (label.count("\n") + 1.5) for label in labels)
    margin = CHARACTER * _longest_line(labels) + 1.6 if place else 0
    axes = plain_axes(axes, max(3.4, legend_height + 0.7), caveat, margin)
    drawn = []
    for number, points in enumerate(lines.values()):
        sizes, medians, lows, highs = zip(*sorted(points))
        marker = MARKERS[number // 10 % len(MARKERS)]  # The colours repeat after ten.
        drawn += axes.plot(sizes, medians, marker=marker, markersize=4, label=labels[number])
        axes.fill_between(sizes, lows, highs, color=drawn[-1].get_color(), alpha=0.2, linewidth=0)
    ticks = {size: f"{size:,}" for points in lines.values() for size, *_ in points}
    has_ratios = len(ticks) > 1 and min(ticks) > 0
    axes.set(xscale="log" if has_ratios else "linear", yscale="log", xlabel="size", ylabel=meaning)
    label_places(axes.xaxis, ticks)
    number_log_axis(axes.yaxis, show)
    axes.autoscale_view()
    axes.grid(axis="y", alpha=0.25)
    axes.legend(drawn, labels, **place)
    return axes


def plot_report(report: Report, axes: Axes | None, baseline: str | None) -> Axes:
    bars = partial(_bars, caveat=report.caveat, axes=axes, declined=report.declined)
    if baseline is not None:
        return bars(report.speedups(baseline), times, f"speed-up over {baseline}", max)
    points = [row[:4] for row in report.table]
    if report.flops:
        rates: list[Any] = [
            (label, *(report.flops / seconds / 1e9 for seconds in (median, slow, quick)))
            for label, median, quick, slow in points
        ]
        return bars(rates, rate, "GFLOP/s", max)
    return bars(points, duration, "time per call", min)


def plot_profile(profile: Profile, axes: Axes | None) -> Axes:
    def label(row: OpTiming) -> str:
        return f"{row.op.partition(' at ')[0]} in {path_end(row.layer, 30)}" if row.layer else row.op

    points = [(label(row), *row[1:4]) for row in profile[:MOST_PROFILED_OPS]]
    return _bars(points, duration, "time per call", None, "", axes)


def plot_scaling(scaling: Scaling, axes: Axes | None) -> Axes:
    table, lines = scaling.table, defaultdict[str, list[Point]](list)
    has_rates = any(row.gflops for row in table)
    for size, label, median, quick, slow, gflops in table:
        if not has_rates:
            lines[label].append((size, median, quick, slow))
        elif gflops:  # A log scale has no place for a size with no work.
            lines[label].append((size, gflops, gflops * median / slow, gflops * median / quick))
    if has_rates:
        return _curves(lines, rate, "GFLOP/s", table.note, axes)
    return _curves(lines, duration, "time per call", table.note, axes)
