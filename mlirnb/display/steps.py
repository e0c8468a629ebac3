"""One step as HTML. The stepper and its static stand-in are made of the same parts."""

import re
from html import escape

from mlirnb.display import styled
from mlirnb.display.graph import step_graph
from mlirnb.display.highlight import code_block, code_row
from mlirnb.errors import counted
from mlirnb.rewrite import diff
from mlirnb.rewrite.history import Weave
from mlirnb.rewrite.recording import Recording

MOST_ROWS = 600
KINDS = {"+": "added", "-": "removed", " ": ""}


def prose(text: str) -> str:
    """A docstring as HTML, with `code` marked."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(" ".join(text.split())))


def _gap(count: int) -> str:
    return f'<div class="m-gap">⋯ {counted(count, "unchanged line")}</div>' if count > 0 else ""


def diff_html(weave: Weave, step: int, margin: int) -> str:
    """The step's changes, with `margin` lines before the first and after the last."""
    parts, shown_to, room = [], 0, MOST_ROWS
    hunks = diff.hunks(weave, step, context=2, margin=margin)
    for rows in hunks:
        parts.append(_gap(rows[0].new - shown_to))
        for row in rows[:room]:
            number = "" if row.sign == "-" else row.new + 1
            gutter = (
                f'<span class="m-number" data-number="{number}"></span><span class="m-sign">{row.sign}</span>'
            )
            parts.append(code_row(row.line.text, gutter, kind=KINDS[row.sign], op=weave.numbers[row.line.op]))
        shown_to = rows[-1].new + (rows[-1].sign != "-")
        if (room := room - len(rows)) < 0:
            return code_block("".join(parts) + '<div class="m-gap">⋯ the rest is in this step\'s .diff</div>')
    if not hunks:
        return code_block('<div class="m-gap">The change does not show in the printed text.</div>')
    return code_block("".join(parts) + _gap(int(weave.line_spans.existing(step + 1).sum()) - shown_to))


def heading_html(recording: Recording, index: int) -> str:
    step = recording.steps[index]
    position = f' <span class="m-faint">from {escape(step.op.position)}</span>' if step.op.position else ""
    return (
        f'<div class="m-headline"><span class="m-chip m-pass">{escape(step.pass_name)}</span> '
        f'<b class="m-pattern">{escape(step.pattern.name)}</b> <span class="m-faint">on</span> '
        f'<code class="m-matched">{escape(repr(step.op))}</code>{position}</div>'
        f'<div class="m-doc">{prose(step.pattern.doc)}</div>'
    )


def graph_html(recording: Recording, index: int) -> str:
    return step_graph(recording.weave, index, recording.steps[index].op)


def _static_body(recording: Recording, index: int) -> str:
    return (
        f'<div class="m-heading">{heading_html(recording, index)}</div><div class="m-panes">'
        f'<div class="m-diff m-scroll">{diff_html(recording.weave, index, margin=3)}</div>'
        f'<div class="m-graph m-scroll">{graph_html(recording, index)}</div></div>'
    )


def static_step(recording: Recording, index: int) -> str:
    return styled(f'<div class="m-card">{_static_body(recording, index)}</div>')


def error_html(recording: Recording) -> str:
    if recording.error is None:
        return ""
    title = f"The pipeline failed after {counted(len(recording.steps), 'step')}."
    return f'<div class="m-error"><b>{title}</b><pre>{escape(str(recording.error))}</pre></div>'


def nothing_happened_html(recording: Recording) -> str:
    """For a trace with no steps: why the patterns declined."""
    if recording.steps or recording.error:
        return ""
    reasons = "".join(
        f"<li><b>{escape(refusal.pattern)}</b> on <code>{escape(repr(refusal.op))}</code>: {prose(refusal.reason)}</li>"
        for refusal in recording.refusals[:10]
    )
    return (
        f'<div class="m-notice">The pipeline changed nothing.{f"<ul>{reasons}</ul>" if reasons else ""}</div>'
    )


def static_trace(recording: Recording, index: int) -> str:
    """What a trace shows where no kernel runs: its passes, and one step."""
    chips = (
        f'<span class="m-chip">{escape(span.name)} <b>{len(span.steps):,}</b></span>'
        for span in recording.passes()
    )
    title = counted(len(recording.steps), "step")
    bar = f'<div class="m-bar"><span class="m-title">{title}</span> {" ".join(chips)}</div>'
    body = error_html(recording) + nothing_happened_html(recording)
    if recording.steps:
        note = f"This is step {index}. Run the cell to step through them all."
        body += f'{_static_body(recording, index)}<div class="m-bar m-faint">{note}</div>'
    return styled(f'<div class="m-card">{bar}{body}</div>')
