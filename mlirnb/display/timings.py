"""Plots of timings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from textwrap import fill
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Point = tuple[Any, float, float, float]
"""A label or a position, a median, and the ends of the middle half."""


def times(ratio: float) -> str:
    return f"{ratio:.{0 if ratio >= 100 else 1 if ratio >= 10 else 2}f}×" if ratio >= 0.1 else f"{ratio:.2g}×"


def plain_axes(axes: Axes | None, height: float, caveat: str) -> Axes:
    if axes is None:
        from matplotlib import pyplot

        _, axes = pyplot.subplots(figsize=(7.5, height + 0.2 * bool(caveat)), layout="constrained")
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(fill(caveat, 100), loc="left", fontsize=8, color="gray", parse_math=False)
    return axes


def bars(
    points: Sequence[Point],
    show: Callable[[float], str],
    meaning: str,
    best: Callable[[Iterable[float]], float],
    caveat: str,
    axes: Axes | None,
) -> Axes:
    axes, (labels, medians, _, highs) = plain_axes(axes, 1 + 0.36 * len(points), caveat), zip(*points)
    errors = list(zip(*((median - low, high - median) for _, median, low, high in points)))
    colours = ["#2da44e" if median == best(medians) else "#5b8fd6" for median in medians]
    drawn = axes.barh(
        range(len(labels)), medians, 0.62, xerr=errors, color=colours, error_kw={"elinewidth": 1}
    )
    axes.bar_label(drawn, list(map(show, medians)), padding=5)
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.set_xlabel(f"{meaning}: median and middle half", parse_math=False)
    axes.set(xlim=(0, max(highs) * 1.16), ylim=(len(labels) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(lambda value, _: show(value) if value else "0")
    axes.locator_params(axis="x", nbins=5)
    axes.tick_params(axis="y", length=0)
    return axes


def curves(
    lines: Mapping[str, Sequence[Point]],
    show: Callable[[float], str],
    meaning: str,
    caveat: str,
    axes: Axes | None,
) -> Axes:
    """Over sizes, on logarithmic scales."""
    axes = plain_axes(axes, 3.4, caveat)
    for label, points in lines.items():
        sizes, medians, lows, highs = zip(*points)
        (line,) = axes.loglog(sizes, medians, "o-", markersize=4, label=label.replace("$", r"\$"))
        axes.fill_between(sizes, lows, highs, color=line.get_color(), alpha=0.2, linewidth=0)
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.set(xlabel="size", ylabel=meaning)
    axes.yaxis.set_major_formatter(lambda value, _: show(value))
    axes.minorticks_off()
    axes.legend(frameon=False)
    return axes
