"""The values of a run as HTML: a table of them all, one by itself, and one before and after a step."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from mlirnb.debug.values.mapping import MOST_ROWS, KeptValue, Values
from mlirnb.debug.values.measures import Distance, Summary, compact
from mlirnb.debug.values.spelling import MOST_SPELT_OUT, elements, number
from mlirnb.display import pictures, styled
from mlirnb.display.highlight import highlight
from mlirnb.display.sites import line_html, site_aside
from mlirnb.ir.elements import Array, holds_integers
from mlirnb.support.errors import counted
from mlirnb.support.text import shortened

if TYPE_CHECKING:
    from mlirnb.debug.values.changes import StepChanges
    from mlirnb.debug.values.following import ValueChange

MOST_CONSTANTS, MOST_PRINTED = 60, 4000


def code(text: str, longest: int = 44) -> str:
    title = f' title="{escape(shortened(text, 400))}"' if len(text) > longest else ""
    return f"<code{title}>{highlight(shortened(text, longest))}</code>"


def aside(text: str | None) -> str:
    """A second line in a cell. A column of its own would be the first to scroll out of sight."""
    return f'<div class="m-aside m-faint">{escape(text)}</div>' if text else ""


def notes_html(notes: Iterable[str]) -> str:
    lines = "".join(f"<div>{escape(note)}</div>" for note in notes)
    return f'<div class="m-notes m-faint">{lines}</div>' if lines else ""


def _limit(*summaries: Summary) -> float:
    ends = [end for summary in summaries for end in (summary.low, summary.high) if end is not None]
    return float(min(max(map(abs, ends), default=0), 2**1023))


def _alarms(summary: Summary) -> str:
    counts = {"NaN": summary.nans, "inf": summary.infinities}
    return " ".join(f'<span class="m-chip m-alarm">{n:,} {kind}</span>' for kind, n in counts.items() if n)


def _range(array: Array, summary: Summary) -> str:
    if not array.size:
        return "empty"
    if array.dtype == bool:
        if summary.low == summary.high:
            truth = "true" if summary.low else "false"
            return f"all {truth}" if array.size > 1 else truth
        return f"{summary.histogram[1]:,} of {array.size:,} true"
    if summary.low is None:
        return ""
    if summary.low == summary.high:
        is_all = array.size > 1 and not summary.nans and not summary.infinities
        return f"all {number(summary.low)}" if is_all else number(summary.low)
    return f"{number(summary.low)} … {number(summary.high)}"


def _object_html(value: KeptValue, longest: int) -> str:
    return f"<code>{escape(shortened(value.text, longest))}</code>"


def _measures(value: KeptValue) -> str:
    """The last four cells of its row."""
    if value.is_object:
        return f'<td class="m-left" colspan="4">{_object_html(value, 60)}</td>'
    array, summary = value.array, value.summary
    varies = summary.low != summary.high
    has_picture = array.size > 1 and (varies or summary.nans or summary.infinities)
    thumbnail = has_picture and pictures.image(pictures.heat_pixels(array, _limit(summary), 32, 8, 1), 64, 18)
    return (
        f"<td><div>{_alarms(summary)}</div>{shortened(_range(array, summary), 44)}</td>"
        f"<td>{number(summary.mean) if varies else ''}</td>"
        f"<td>{pictures.histogram(summary.histogram, 64, 18) if varies else ''}</td><td>{thumbnail or ''}</td>"
    )


def _row(value: KeptValue) -> str:
    where = site_aside(value.site) or aside(shortened(value.python_name, 40))
    return (
        f'<tr><td class="m-left">{code(value.name, 28)}</td>'
        f'<td class="m-left" title="{escape(value.place)}">{code(value.op, 30)}{where}</td>'
        f'<td class="m-left">{code(value.type, 32)}{aside(value.when)}</td>{_measures(value)}</tr>'
    )


def _table(values: Sequence[KeptValue], shown: Iterable[int]) -> str:
    left = "".join(f'<th class="m-left">{name}</th>' for name in ("value", "op", "type"))
    right = "".join(f"<th>{name}</th>" for name in ("range", "mean", "histogram", "heat map"))
    rows, following = [], 0
    for position in [*sorted(p for p in set(shown) if 0 <= p < len(values)), len(values)]:
        if position > following:
            text = f"⋯ {position - following:,} more; .find(words) and .table() reach them"
            rows.append(f'<tr><td class="m-left m-faint" colspan="7">{text}</td></tr>')
        rows += (_row(value) for value in values[position : position + 1])
        following = position + 1
    return (
        f'<table class="m-values"><thead><tr>{left}{right}</tr></thead><tbody>{"".join(rows)}</tbody></table>'
    )


def _first(values: Sequence[KeptValue], test: np.ufunc) -> int | None:
    floats = ((i, value.array) for i, value in enumerate(values) if not holds_integers(value.array))
    return next((i for i, array in floats if test(compact(array)).any()), None)


def static_values(values: Values) -> str:
    """A long table keeps its start, its end, and the rows around the first NaN and the first infinity."""
    everything = list(values.by_name.values())
    computed = [value for value in everything if not value.is_constant]
    constants = [value for value in everything if value.is_constant]
    if not computed:
        computed, constants = constants, []
    shown, chips = [*range(MOST_ROWS - 30), *range(len(computed) - 30, len(computed))], []
    for kind, test in (("NaN", np.isnan), ("inf", np.isinf)):
        if (first := _first(computed, test)) is not None:
            shown += range(first - 3, first + 3)
            value = computed[first]
            where = escape(f"{value.name} = {value.op}{value.site.aside}")
            chips.append(f'<span class="m-chip m-alarm">first {kind}: {where}</span>')
    title = f"{counted(len(everything), 'value')} of @{escape(values.function.sym_name.data)}"
    parts = [f'<div class="m-bar"><span class="m-title">{title}</span> {" ".join(chips)}</div>']
    if values.error:
        text = escape(str(values.error))
        parts.append(
            f'<div class="m-error"><b>The run stopped, after these values.</b><pre>{text}</pre></div>'
        )
    if computed:
        parts.append(f'<div class="m-scroll">{_table(computed, shown)}</div>')
    if constants:
        parts.append(folded(counted(len(constants), "constant"), _table(constants, range(MOST_CONSTANTS))))
    if values.printed:
        text = escape(shortened(values.printed, MOST_PRINTED))
        parts.append(folded("What it printed", f'<div class="m-notice"><pre>{text}</pre></div>'))
    hint = [f'.show("{value.name}") gives a closer look at one.' for value in computed[-1:]]
    return styled(
        f'<div class="m-card">{"".join(parts)}{notes_html([" ".join([*values.notes, *hint])])}</div>'
    )


def folded(title: str, html: str) -> str:
    return f'<details class="m-folded"><summary>{title}</summary><div class="m-scroll">{html}</div></details>'


def _legend(limit: float, *summaries: Summary) -> str:
    def swatch(*indices: int) -> str:
        return pictures.gradient([pictures.PALETTE[index] for index in indices], 16 * len(indices) - 6)

    is_signed = any((summary.low or 0) < 0 for summary in summaries)
    positive = [pictures.ZERO, pictures.ZERO + 1, 2 * pictures.SHADES]
    shades = [0, pictures.ZERO - 1, *positive] if is_signed else positive
    parts = []
    if limit > 0:
        parts.append(f"{number(-limit) if is_signed else 0} {swatch(*shades)} {number(limit)}")
    if any(summary.nans for summary in summaries):
        parts.append(f"{swatch(pictures.NAN)} NaN")
    if any(summary.infinities for summary in summaries):
        parts.append(f"{swatch(pictures.INFINITE)} inf")
    return f'<div class="m-legend m-faint">{" ".join(parts)}</div>'


def _layout(array: Array) -> str:
    axes = pictures.image_axes(array.shape)
    *down, across = axes
    text = f"Axis {down[0]} runs down, and axis {across} across." if down else ""
    slices = array.size // int(np.prod([array.shape[axis] for axis in axes]))
    if slices > 1:
        how = "side by side" if slices <= pictures.MOST_TILES else "one below the other"
        text += f" The {slices:,} slices along the others are {how}."
    return text


def _facts(array: Array, summary: Summary) -> str:
    mean = (
        f', <span class="m-faint">mean</span> {number(summary.mean)}' if summary.low != summary.high else ""
    )
    return f"<div>{_range(array, summary)}{mean} {_alarms(summary)}</div>"


def _is_plain(array: Array, summary: Summary) -> bool:
    """Whether words say it all."""
    return array.size < 2 or (summary.low == summary.high and not summary.nans + summary.infinities)


def _closer_look(value: KeptValue) -> str:
    if value.is_object:
        return f"<pre>{escape(value.text)}</pre>"
    array, summary, limit = value.array, value.summary, _limit(value.summary)
    left, right = _facts(array, summary), ""
    if summary.low != summary.high:
        ends = f"<span>{number(summary.low)}</span> <span>{number(summary.high)}</span>"
        left += f'{pictures.histogram(summary.histogram, 256, 96)}<div class="m-ends m-faint">{ends}</div>'
    if not _is_plain(array, summary):
        right = (
            f"{pictures.heat_map(array, limit, 480, 300)}{_legend(limit, summary)}"
            f'<div class="m-faint">{_layout(array)}</div>'
        )
    spelt = f"<pre>{escape(elements(array))}</pre>" if 1 < array.size <= MOST_SPELT_OUT else ""
    return f"<div>{left}</div><div>{right}</div>{spelt}"


def static_value(value: KeptValue) -> str:
    has_text = value.python_line and value.python_line.text
    line = f'<div class="m-heading">{line_html(value.python_line)}</div>' if has_text else ""
    return styled(
        f'<div class="m-card"><div class="m-bar">{code(f"{value.name} = {value.op} : {value.type}", 200)}'
        f'<span class="m-faint">{escape(value.place)}</span></div>'
        f'{line}<div class="m-value">{_closer_look(value)}</div>'
        f"{notes_html([f'Taken: {value.when}.'] if value.when else [])}</div>"
    )


def _picture(array: Array, summary: Summary, limit: float, *scaled_by: Summary) -> str:
    if _is_plain(array, summary):
        return ""
    if array.size <= 8:
        return f"<pre>{escape(elements(array, 40))}</pre>"
    return pictures.heat_map(array, limit, 260, 96) + _legend(limit, *scaled_by)


def _side(title: str, value: KeptValue | str, summaries: Sequence[Summary]) -> str:
    if isinstance(value, str):
        return f'<section><h4>{title}</h4><div class="m-faint">{escape(value)}</div></section>'
    array, summary = value.array, value.summary
    if value.is_object:
        body = f"<div>{_object_html(value, 100)}</div>"
    else:
        body = _facts(array, summary) + _picture(array, summary, _limit(*summaries), *summaries)
    return (
        f"<section><h4>{title} {code(value.name, 24)} {code(value.type, 30)}</h4>{body}"
        f'<div class="m-faint">{escape(value.when)}</div></section>'
    )


def _difference(distance: Distance | str) -> str:
    if isinstance(distance, str):
        return f'<section><h4>Difference</h4><div class="m-faint">{escape(distance)}</div></section>'
    gaps = distance.differences
    if not distance.count:
        return "<section><h4>Difference</h4><div>None: every element is the same.</div></section>"
    summary = Summary.of(gaps)
    count = f"{distance.count:,} of {gaps.size:,} elements differ" if gaps.size > 1 else "It differs"
    by = "by up to" if gaps.size > 1 else "by"
    size = f"{by} {distance.largest:.3g}; relative error {distance.relative:.2g}"
    if summary.infinities:
        size = f"{summary.infinities:,} by a NaN or an infinity"
    return (
        f'<section class="m-differs"><h4>Difference</h4><div><b>{count}</b>, {size}</div>'
        f"{_picture(gaps, summary, _limit(summary), summary)}</section>"
    )


def _change(change: ValueChange) -> str:
    summaries = [side.summary for side in (change.before, change.after) if not isinstance(side, str)]
    return (
        f'<div class="m-change">{_side("Before", change.before, summaries)}'
        f"{_side('After', change.after, summaries)}{_difference(change.distance)}</div>"
    )


def changes_html(changes: StepChanges) -> str:
    button = ""
    if changes.offer:
        button = f' <button type="button" class="m-button" data-patient>{changes.offer}</button>'
    note = f'<div class="m-notes m-faint">{escape(" ".join(changes.notes))}{button}</div>'
    return "".join(map(_change, changes.changes)) + note
