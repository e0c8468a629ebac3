"""A benchmark's results as a table and a plot."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from mlirnb.display import styled
from mlirnb.text import duration

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mlirnb.benchmarking import Report

COLUMNS = ("", "median", "middle half", "vs. fastest", "compile", "calls")


def _ratio(report: Report, label: str) -> str:
    ratio = report.seconds[label] / min(report.seconds.values())
    return f"{ratio:.{0 if ratio >= 100 else 1 if ratio >= 10 else 2}f}×"


def _rows(report: Report) -> list[list[str]]:
    return [
        [
            label,
            duration(seconds),
            " – ".join(map(duration, report.spread[label])),
            _ratio(report, label),
            duration(report.compile_seconds[label]) if label in report.compile_seconds else "",
            f"{len(report.samples[label]):,}",
        ]
        for label, seconds in report.seconds.items()
    ]


def table_text(report: Report) -> str:
    rows = [list(COLUMNS), *_rows(report)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )


def table_html(report: Report) -> str:
    slowest = max(report.seconds.values())
    head = "".join(f"<th>{name}</th>" for name in (COLUMNS[0], "", *COLUMNS[1:]))
    body = "".join(
        f'<tr><th class="m-left">{escape(label)}</th>'
        f'<td style="width:35%"><div class="m-meter" style="width:{report.seconds[label] / slowest:.1%}"></div></td>'
        f"{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
        for label, *cells in _rows(report)
    )
    return styled(
        f'<div class="m-card m-scroll"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
    )


def plot(report: Report, axes: Axes | None) -> Axes:
    if axes is None:
        from matplotlib import pyplot

        _, axes = pyplot.subplots(figsize=(7.5, 1.1 + 0.45 * len(report.seconds)), layout="constrained")
    labels, medians = list(report.seconds), list(report.seconds.values())
    lows, highs = zip(*report.spread.values())
    errors = [[m - low for m, low in zip(medians, lows)], [high - m for m, high in zip(medians, highs)]]
    colours = ["#2da44e" if median == min(medians) else "#5b8fd6" for median in medians]
    bars = axes.barh(
        range(len(labels)), medians, 0.62, xerr=errors, color=colours, error_kw={"elinewidth": 1}
    )
    axes.bar_label(
        bars, [f"{duration(m)}  ({_ratio(report, label)})" for label, m in zip(labels, medians)], padding=5
    )
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.set(
        xlabel="time per call: median and middle half",
        xlim=(0, max(highs) * 1.27),
        ylim=(len(labels) - 0.5, -0.5),
    )
    axes.xaxis.set_major_formatter(lambda seconds, _: duration(seconds) if seconds else "0")
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)
    return axes
