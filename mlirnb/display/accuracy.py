"""A variant's errors as a table, a plot, and colours for a graph."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from math import inf, log10
from typing import TYPE_CHECKING, Any

from mlirnb.debug.values.accuracy import Errors, OpError
from mlirnb.display import styled, timings
from mlirnb.display.diagram import Highlight
from mlirnb.display.folded_graph import module_graph
from mlirnb.display.graph import Graph
from mlirnb.display.pictures import heat_colour, heat_legend
from mlirnb.display.sites import site_aside
from mlirnb.display.values import aside, code, folded, notes_html
from mlirnb.ir.labels import label_of
from mlirnb.ir.sites import Site
from mlirnb.rewrite.history import Weave
from mlirnb.support.errors import counted
from mlirnb.support.text import relative_error, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS = 400


@dataclass(frozen=True)
class Scale:
    """Logarithmic, and at least a factor of 10 long."""

    low: float
    high: float

    @staticmethod
    def of(errors: Errors) -> Scale:
        sizes = [row.error for row in errors if 0 < row.error < inf] or [1e-7]
        return Scale(min(min(sizes) / 1.2, max(sizes) / 10), max(sizes))

    def share(self, relative: float) -> float:
        return min(log10(relative / self.low) / log10(self.high / self.low), 1) if relative else 0

    def colour(self, relative: float) -> str:
        return heat_colour(self.share(relative))

    def mark(self, row: OpError | None) -> Highlight:
        if row is None:
            return Highlight("not matched", None, -1)
        return Highlight(f"error {relative_error(row.error)}", self.colour(row.error), row.error)

    def legend(self) -> str:
        return heat_legend("Relative error", f"≤ {relative_error(self.low)}", relative_error(self.high))


def _row(row: OpError, site: Site, scale: Scale) -> str:
    style = f"width:{scale.share(row.error):.0%};background:{scale.colour(row.error)}"
    meter = f'<div class="m-meter" style="{style}"></div>' if row.error else ""
    fitted = aside(row.fitted and f"fitted: {row.fitted}")
    return (
        f'<tr><td class="m-left">{code(row.name, 28)}</td><td class="m-left">{code(row.op, 30)}{site_aside(site)}</td>'
        f"<td>{relative_error(row.error)}</td>"
        f'<td style="width:18%;min-width:70px">{meter}</td><td>{row.largest:.2g}</td>'
        f'<td class="m-left">{code(row.variant, 28)} {code(row.type)}{fitted}</td>'
        f'<td class="m-left m-faint">{row.matched_by}</td></tr>'
    )


def static_errors(errors: Errors) -> str:
    scale = Scale.of(errors)
    head = (
        '<th class="m-left">value</th><th class="m-left">op</th><th>error</th>'
        '<th class="m-left m-faint">log scale</th><th>largest</th>'
        '<th class="m-left">in the variant</th><th class="m-left">matched by</th>'
    )
    rows = [_row(row, errors.original.by_name[row.name].site, scale) for row in errors]
    if (rest := len(rows) - MOST_ROWS) > 0:
        text = f"⋯ {rest:,} more, which .plot() and .to_csv() have"
        rows[MOST_ROWS - 30 : -30] = [f'<tr><td class="m-left m-faint" colspan="7">{text}</td></tr>']
    returned = {value.name for value in errors.original.returned}
    chips = [
        f"{row.name} is returned, with error {relative_error(row.error)}"
        for row in errors
        if row.name in returned
    ]
    title = f"{len(errors):,} of {counted(len(errors) + len(errors.unmatched), 'value')} matched"
    bar = " ".join(f'<span class="m-chip">{escape(chip)}</span>' for chip in chips[:4])
    parts = [
        f'<div class="m-bar"><span class="m-title">{title}</span> {bar}</div><div class="m-scroll">'
        f'<table class="m-values"><thead><tr>{head}</tr></thead><tbody>{"".join(rows)}</tbody></table></div>'
    ]
    if errors.unmatched:
        missing = (
            f'<tr><td class="m-left">{code(name, 28)}</td><td class="m-left">{code(errors.original.show(name).op)}</td>'
            f'<td class="m-left m-faint" style="width:60%">{why}</td></tr>'
            for name, why in list(errors.unmatched.items())[:MOST_ROWS]
        )
        table = f'<table class="m-values"><tbody>{"".join(missing)}</tbody></table>'
        parts.append(folded(f"{len(errors.unmatched):,} not matched", table))
    meaning = "The error is the norm of the difference, over that of the original."
    return styled(f'<div class="m-card">{"".join(parts)}{notes_html([meaning, *errors.notes])}</div>')


def errors_graph(errors: Errors, depth: int | None, fold: int | bool, opening: str | Iterable[str]) -> Graph:
    rows, scale = {row.name: row for row in errors}, Scale.of(errors)
    marks = {label_of(value.ssa): scale.mark(rows.get(value.name)) for value in errors.compared}
    module: Any = errors.original.function.get_toplevel_object()
    return module_graph(Weave.of(module), depth, fold, opening, marks, scale.legend())


def plot_errors(errors: Errors, axes: Axes | None) -> Axes:
    """Lines follow the flow of data. Zero and infinity have no place on the scale, so they lie on its edges."""
    from matplotlib.collections import LineCollection

    from mlirnb.display.ticks import label_places, number_log_axis

    scale, rows, values = Scale.of(errors), {row.name: row for row in errors}, errors.compared
    caveats = []
    if errors.unmatched:
        caveats.append(
            f"{len(errors.unmatched):,} of {len(values):,} values were not matched, and have no point."
        )
    if any(row.fitted for row in errors):
        caveats.append("Integers were read with fitted scales.")
    legend = timings.legend_place(axes)
    axes = timings.plain_axes(axes, 4.2, "\n".join(caveats))
    points = [(place, rows[value.name].error) for place, value in enumerate(values) if value.name in rows]
    bottom, top = scale.low / 1.5, scale.high * 1.5
    if inside := [point for point in points if 0 < point[1] < inf]:
        across, up = zip(*inside)
        spots = {values[x].name: (x, y) for x, y in inside}
        lines = [(spots[tail], spots[head]) for tail, head in errors.edges() if {tail, head} <= spots.keys()]
        axes.add_collection(LineCollection(lines, colors="#8c959f", linewidths=0.8, alpha=0.6, zorder=1))
        axes.scatter(across, up, s=22, c=[scale.colour(y) for y in up], zorder=2)
    for value, edge, marker, label in ((0, bottom, "v", "exact"), (inf, top, "^", "NaN or infinite")):
        if places := [x for x, y in points if y == value]:
            look = {"color": scale.colour(value), "clip_on": False, "zorder": 3, "label": label}
            axes.plot(places, [edge] * len(places), marker, **look)
            axes.legend(fontsize=8, **legend)
    axes.set(yscale="log", ylim=(bottom, top), xlim=(-1, len(values)), ylabel="relative error")
    axes.tick_params(axis="x", labelsize=8)
    labels = {x: shortened(f"{values[x].name} {values[x].op.rpartition('.')[2]}", 22) for x, _ in points}
    label_places(axes.xaxis, labels, turned=True)
    number_log_axis(axes.yaxis, relative_error)
    axes.grid(axis="y", alpha=0.25)
    return axes
