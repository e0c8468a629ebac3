"""A verdict as HTML: the wrong step, and the values that differ."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

import numpy as np

from mlirnb.comparison import Difference
from mlirnb.display import styled
from mlirnb.display.steps import static_body

if TYPE_CHECKING:
    from mlirnb.debug.verdict import Verdict

MOST_ELEMENTS, MOST_CELLS = 4, 96


def _strip(wrong: np.ndarray) -> str:
    """Where the wrong elements lie, from the first to the last."""
    shares = (part.mean() for part in np.array_split(wrong.ravel(), min(wrong.size, MOST_CELLS)))
    cells = "".join(f'<i style="opacity:{share and 0.3 + 0.7 * share:.2f}"></i>' for share in shares)
    return f'<div class="m-strip" title="Where the wrong elements lie">{cells}</div>'


def _difference(difference: Difference, title: str = "") -> str:
    expected, actual, wrong = difference.expected, difference.actual, difference.wrong
    if expected is None or actual is None or wrong is None or wrong.size < 2:
        return f'<div class="m-difference">{title}{escape(str(difference))}</div>'
    places = [np.unravel_index(position, wrong.shape) for position in np.flatnonzero(wrong)[:MOST_ELEMENTS]]
    rows = {
        "at": [[int(i) for i in place] for place in places],
        "expected": [expected[place] for place in places],
        "found": [actual[place] for place in places],
    }
    table = "".join(
        f'<tr><th class="m-left">{name}</th>{"".join(f"<td>{cell!s}</td>" for cell in cells)}</tr>'
        for name, cells in rows.items()
    )
    summary = f"{title}<b>{escape(difference.what)}</b> differs in {wrong.sum():,} of {wrong.size:,} elements"
    return f'<div class="m-difference"><div>{summary}{_strip(wrong)}</div><table>{table}</table></div>'


def verdict_html(verdict: Verdict) -> str:
    link = f' data-step="{verdict.step.index}"' if verdict.step else ""
    parts = [f"<b{link}>{escape(verdict.headline)}</b>", *map(_difference, verdict.differences[:3])]
    if verdict.first_value:
        parts.append(_difference(verdict.first_value, "Inside the function, first "))
    parts += (f'<div class="m-faint">{escape(note)}</div>' for note in verdict.notes)
    return f'<div class="m-verdict m-{"right" if verdict.ok else "wrong"}">{"".join(parts)}</div>'


def static_verdict(verdict: Verdict) -> str:
    step = static_body(*verdict.step._around) if verdict.step else ""
    return styled(f'<div class="m-card">{verdict_html(verdict)}{step}</div>')
