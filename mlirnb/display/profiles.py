"""A profile as a table, as a roofline plot, and as colours for a graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
from xdsl.ir import Operation

from mlirnb.display import styled, timings
from mlirnb.display.diagram import Highlight
from mlirnb.display.folded_graph import module_graph
from mlirnb.display.graph import Graph
from mlirnb.display.pictures import heat_colour, heat_legend
from mlirnb.display.sites import layers_html, line_html, path_end
from mlirnb.ir.labels import label_of
from mlirnb.ir.locations import show_position
from mlirnb.ir.sites import path_of, site_of
from mlirnb.rewrite.history import Weave
from mlirnb.support.errors import Error, counted
from mlirnb.support.text import duration, rate, shortened
from mlirnb.timing.profiling import INTERPRETED, SCALAR, VECTORIZED, OpTiming, Profile

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LOOKS = {VECTORIZED: (timings.OTHER, "o"), SCALAR: ("#e8843c", "s"), INTERPRETED: ("#d72332", "^")}
MOST_NAMED = 6
ROOF = "#8c959f"


def _below(text: str | None) -> str:
    return f'<div class="m-faint" style="white-space:normal">{escape(text)}</div>' if text else ""


def _where(row: OpTiming) -> str:
    layers = [row.layer, *(row.fused_with.split(", ") if row.fused_with else ())] if row.layer else []
    html = " ".join(filter(None, [layers_html(layers), line_html(row.python_line, has_room=False)]))
    shapes = f'<span class="m-faint" style="white-space:nowrap">{escape(row.shapes or "")}</span>'
    return f'<div style="white-space:normal">{html} &nbsp; {shapes}</div>' if html else _below(row.shapes)


def _row(row: OpTiming, longest: float) -> str:
    rates = (rate(number) if number else "" for number in (row.gflops, row.gigabytes_per_second))
    spread = f"middle half: {duration(row.first_quartile)} to {duration(row.third_quartile)}"
    meter = f'<div class="m-meter" style="width:{row.seconds / longest:.1%}"></div>'
    return (
        f'<tr><td class="m-left">{escape(row.op)}{_where(row)}</td>'
        f'<td style="width:14%;min-width:60px">{meter}</td>'
        f'<td title="{spread}">{duration(row.seconds)}</td><td>{row.share:.1%}</td>'
        f'{"".join(f"<td>{text}</td>" for text in rates)}<td class="m-left">{row.ran_as}{_below(row.reason)}</td></tr>'
    )


def static_profile(profile: Profile) -> str:
    """The shapes and the reason go under their cells, which keeps the table within a notebook's width."""
    numbers = "".join(f"<th>{name}</th>" for name in ("", "median", "share", "GFLOP/s", "GB/s"))
    head = f'<th class="m-left">op</th>{numbers}<th class="m-left">ran as</th>'
    rows = "".join(_row(row, profile[0].seconds) for row in profile)
    table = f'<div class="m-scroll"><table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>'
    return styled(
        f'<div class="m-card">{table}<div class="m-notes m-faint">{escape(profile.note)}</div></div>'
    )


def plot_profile(profile: Profile, axes: Axes | None, roofline: bool = False) -> Axes:
    return _roofline(profile, axes) if roofline else timings.plot_profile(profile, axes)


def _place(row: OpTiming) -> tuple[float, float]:
    assert row.gflops and row.gigabytes_per_second
    return row.gflops / row.gigabytes_per_second, row.gflops


def _roofline(profile: Profile, axes: Axes | None) -> Axes:
    """An op under a slope is bound by the bytes that it moves, and one under the flat part by its arithmetic."""
    from matplotlib.lines import Line2D

    from mlirnb.display.ticks import number_log_axis

    rows, peaks = [row for row in profile if row.gflops and row.gigabytes_per_second], profile.peaks
    caveat = "A point's area is its share of the time."
    if left_out := [row for row in profile if row not in rows]:
        share = sum(row.share for row in left_out)
        caveat += (
            f" Not shown, with no floats to count: {counted(len(left_out), 'op')}, {share:.0%} of the time."
        )
    legend, is_own = timings.legend_place(axes), axes is None
    axes = timings.plain_axes(axes, 4.2, caveat, 3.2 if is_own else 0.9)
    across, up = zip(
        *map(_place, rows),
        (peaks.gflops / peaks.cache, peaks.gflops),
        (peaks.gflops / peaks.memory, peaks.gflops),
    )
    left, right, handles = min(across) / 4, max(across) * 2.5, []
    for name, bandwidth, style in (("cache", peaks.cache, "-"), ("memory", peaks.memory, "--")):
        corners = [left, peaks.gflops / bandwidth, right]
        roof = [min(x * bandwidth, peaks.gflops) for x in corners]
        handles += axes.plot(
            corners, roof, style, color=ROOF, linewidth=1.2, label=f"{name}, {rate(bandwidth)} GB/s"
        )
    axes.annotate(
        f"{rate(peaks.gflops)} GFLOP/s",
        (right, peaks.gflops),
        (0, 5),
        textcoords="offset points",
        ha="right",
        size=8,
    )
    for kind, (colour, marker) in LOOKS.items():
        if own := [row for row in rows if row.ran_as == kind]:
            areas = [max(900 * row.share, 8) for row in own]
            axes.scatter(
                *np.transpose(list(map(_place, own))),
                s=areas,
                c=colour,
                marker=marker,
                alpha=0.6,
                linewidths=0,
                zorder=3,
            )
            handles.append(Line2D([], [], color=colour, marker=marker, linestyle="", label=kind))
    from_the_left = sorted(rows[:MOST_NAMED], key=_place)
    for number, row in enumerate(rows[:MOST_NAMED], 1):
        # Ops of one kind lie close together, so their numbers are spread along the bottom.
        spot = (0.4 + 0.1 * from_the_left.index(row), 0.04)
        line: Any = {"arrowstyle": "-", "color": ROOF, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 0}
        axes.annotate(
            str(number), _place(row), spot, textcoords="axes fraction", ha="center", size=8, arrowprops=line
        )
        name, _, position = row.op.partition(" at ")
        label = f"{shortened(name, 26)}, line {position.split(':')[-2] if position.count(':') > 1 else '?'}"
        if row.layer:
            label = path_end(row.layer, 36)
        elif row.python_line:
            label = f"{shortened(name, 22)}, {path_end(str(row.python_line), 16)}"
        handles.append(
            Line2D(
                [],
                [],
                color=ROOF,
                marker=f"${number}$",
                linestyle="",
                markeredgewidth=0.3,
                label=label.replace("$", r"\$"),
            )
        )
    axes.set(
        xscale="log",
        yscale="log",
        xlim=(left, right),
        ylim=(min(*up, peaks.gflops / 10) / 2.5, max(up) * 1.8),
    )
    axes.set(xlabel="floating-point operations for each byte", ylabel="GFLOP/s")
    for axis in (axes.xaxis, axes.yaxis):
        number_log_axis(axis, rate)
    axes.grid(alpha=0.25)
    axes.legend(handles=handles, fontsize=8, **legend)
    return axes


def _charged(row: OpTiming, op: Operation, calls: Sequence[Operation]) -> Operation:
    """An op of a function that many layers call does not show which of them took the time. The call does."""
    path = path_of(row.layer or "")
    if site_of(op.location).path == path:
        return op
    sites = ((call, site_of(call.location)) for call in calls)
    around = [(call, site) for call, site in sites if site.path and site.path == path[: len(site.path)]]
    return max(around, key=lambda x: (len(x[1].path), x[1].line == row.python_line), default=[op])[0]


def _totals(groups: Sequence[Sequence[Highlight]]) -> tuple[list[Highlight | None], str]:
    sums = [sum(mark.weight for mark in marks) for marks in groups]
    longest, marks = max(sums, default=0), list[Highlight | None]()
    for group, seconds in zip(groups, sums):
        text = group[0].text if len(group) == 1 else duration(seconds)
        marks.append(Highlight(text, heat_colour(seconds / longest), seconds) if seconds else None)
    return marks, heat_legend("Time", "0", duration(longest))


def profile_graph(
    profile: Profile, depth: int | None, fold: int | bool, opening: str | Iterable[str]
) -> Graph:
    if not profile.sources:
        raise Error("no op of the module took any time, so there is nothing to colour")
    module: Any = next(iter(profile.sources.values())).get_toplevel_object()
    calls, parts = [op for op in module.walk() if op.name == "func.call"], defaultdict(list)
    for row in (row for row in profile if row.op in profile.sources):
        mark = Highlight(f"{duration(row.seconds)}, {row.ran_as}", None, row.seconds)
        parts[_charged(row, profile.sources[row.op], calls)].append(mark)
    (sums, legend), marks = _totals(list(parts.values())), {}
    for op, mark in zip(parts, sums):
        marks |= dict.fromkeys(
            map(label_of, op.results) if op.results else [show_position(op.location)], mark
        )
    return module_graph(Weave.of(module), depth, fold, opening, marks, legend, _totals)
