"""A verdict as HTML: the wrong step and the values that differ, or what is left in doubt."""

from __future__ import annotations

from html import escape

import numpy as np

from mlirnb.debug.verdict import Doubt, StepProof, Verdict
from mlirnb.display import styled
from mlirnb.display.proofs import band_html, legend_html, swatch_html
from mlirnb.display.steps import static_body
from mlirnb.execution.comparison import Difference
from mlirnb.support.errors import counted

MOST_DIFFERENCES, MOST_ELEMENTS, MOST_CELLS, MOST_LISTED = 3, 4, 96, 16


def _strip(wrong: np.ndarray) -> str:
    """Where the wrong elements lie, from the first to the last."""
    shares = (part.mean() for part in np.array_split(wrong.ravel(), min(wrong.size, MOST_CELLS)))
    cells = "".join(
        f'<i class="m-share" style="opacity:{0.3 + 0.7 * share if share else 0:.2f}"></i>' for share in shares
    )
    return f'<div class="m-strip" title="Where the wrong elements lie">{cells}</div>'


def _difference(difference: Difference, title: str = "") -> str:
    expected, actual, wrong = difference.expected, difference.actual, difference.wrong
    if expected is None or wrong is None or wrong.size < 2:
        return f'<div class="m-difference">{title}{escape(str(difference))}</div>'
    places = [np.unravel_index(position, wrong.shape) for position in np.flatnonzero(wrong)[:MOST_ELEMENTS]]
    rows = {
        "at": [[int(i) for i in place] for place in places],
        "expected": [expected[place] for place in places],
        "found": ["none" if actual is None else actual[place] for place in places],
    }
    table = "".join(
        f'<tr><th class="m-left">{name}</th>{"".join(f"<td>{cell!s}</td>" for cell in cells)}</tr>'
        for name, cells in rows.items()
    )
    how = "is poison or never written" if actual is None else "differs"
    summary = f"{title}<b>{escape(difference.what)}</b> {how} in {wrong.sum():,} of {wrong.size:,} elements"
    return f'<div class="m-difference"><div>{summary}{_strip(wrong)}</div><table>{table}</table></div>'


def _doubt(doubt: Doubt) -> str:
    return (
        f'<div class="m-doubt">{escape(doubt.reason)}<div class="m-advice">{escape(doubt.advice)}</div></div>'
    )


def _differences(verdict: Verdict) -> list[str]:
    parts = list(map(_difference, verdict.differences[:MOST_DIFFERENCES]))
    if rest := verdict.differences[MOST_DIFFERENCES:]:
        parts.append(f"<div>… and {counted(len(rest), 'more difference')}.</div>")
    return parts


def _arguments(fault: Verdict) -> str:
    with np.printoptions(threshold=MOST_LISTED, edgeitems=2):
        texts = [" ".join(str(argument).split()) for argument in fault.arguments]
    listed = ", ".join(f"<code>{escape(text)}</code>" for text in texts)
    function = f"<code>@{escape(fault.entry)}</code>" if fault.entry else "the function"
    return f"when {function} is given {listed}" if texts else f"when {function} runs"


def step_proof_html(proof: StepProof, entry: str | None) -> str:
    """What a proof says of one step. `entry` is the one function that it was asked about, if any."""
    if proof.fault is not None:
        rest = f" {_arguments(proof.fault)}:{''.join(_differences(proof.fault))}"
    elif proof.status == "proved":
        rest = f" for every input{f' of <code>@{escape(entry)}</code>' if entry else ''}."
        rest += "".join(f' <span class="m-faint">{escape(caveat)}</span>' for caveat in proof.caveats)
    else:
        how = ", as a part of the pipeline." if proof.status == "tested" else ", as no test vouches for it."
        rest = f"{how} No proof: {escape(proof.reason)}."
    return f'<div class="m-proof">{swatch_html(proof.status)}<b>{proof.status.title()}</b>{rest}</div>'


def verdict_html(verdict: Verdict) -> str:
    link = f' data-step="{verdict.step.index}"' if verdict.step else ""
    parts = [f"<b{link}>{escape(verdict.headline)}</b>", *_differences(verdict)]
    if verdict.first_value:
        parts.append(_difference(verdict.first_value, "Where it begins: "))
    if verdict.call:
        parts.append(f'<div>To see it again:</div><pre class="m-call">{escape(verdict.call)}</pre>')
    parts += map(_doubt, verdict.doubts)
    parts += (f'<div class="m-faint">{escape(note)}</div>' for note in verdict.notes)
    look = "right" if verdict.status == "tested" else verdict.status
    return f'<div class="m-verdict m-{look}">{"".join(parts)}</div>'


def static_verdict(verdict: Verdict) -> str:
    step = static_body(*verdict.step.recorded) if verdict.step else ""
    proofs, overview = verdict.proofs, ""
    if len(proofs) > 1:  # Of one step, the headline says it all.
        overview = (
            f'<div class="m-overview">{band_html(proofs, range(len(proofs)))}</div>{legend_html(proofs)}'
        )
    return styled(f'<div class="m-card">{overview}{verdict_html(verdict)}{step}</div>')
