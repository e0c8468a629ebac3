"""One step as HTML. The stepper and its static stand-in are made of the same parts."""

import re
import traceback
from html import escape

from mlirnb.display import styled
from mlirnb.display.graph import step_graph
from mlirnb.display.highlight import code_block, code_row
from mlirnb.errors import counted
from mlirnb.rewrite import diff
from mlirnb.rewrite.history import Line, Weave
from mlirnb.rewrite.recording import Recording
from mlirnb.text import Text

MOST_ROWS = 600
KINDS = {"+": "added", "-": "removed", " ": ""}


def prose(text: str) -> str:
    """A docstring as HTML, with `code` marked."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(" ".join(text.split())))


def _gap(count: int) -> str:
    return f'<div class="m-gap">⋯ {counted(count, "unchanged line")}</div>' if count > 0 else ""


def _row(weave: Weave, line: Line, number: object, sign: str) -> str:
    gutter = f'<span class="m-number" data-number="{number}"></span><span class="m-sign">{sign}</span>'
    return code_row(line.text, gutter, kind=KINDS[sign], op=weave.numbers.get(line.op))


def state_html(weave: Weave) -> str:
    """The first state, for when there is no step to show."""
    lines = weave.lines_in(0)
    rows = (_row(weave, line, number, " ") for number, line in enumerate(lines[:MOST_ROWS], 1))
    return code_block("".join(rows) + _gap(len(lines) - MOST_ROWS))


def diff_html(weave: Weave, step: int, margin: int, context: int = 2) -> str:
    """The step's changes, with `margin` lines before the first and after the last."""
    parts, shown_to, room = [], 0, MOST_ROWS
    hunks = diff.hunks(weave, step, context=context, margin=margin)
    for rows in hunks:
        parts.append(_gap(rows[0].new - shown_to))
        for row in rows[:room]:
            parts.append(_row(weave, row.line, "" if row.sign == "-" else row.new + 1, row.sign))
        shown_to = rows[-1].new + (rows[-1].sign != "-")
        if (room := room - len(rows)) < 0:
            return code_block("".join(parts) + '<div class="m-gap">⋯ the rest is in this step\'s .diff</div>')
    if not hunks:
        return code_block('<div class="m-gap">The change does not show in the printed text.</div>')
    return code_block("".join(parts) + _gap(int(weave.line_spans.existing(step + 1).sum()) - shown_to))


def heading_html(recording: Recording, index: int) -> str:
    step = recording.steps[index]
    position = (
        step.op and step.op.position and f' <span class="m-faint">from {escape(step.op.position)}</span>'
    )
    matched = (
        step.op and f'<span class="m-faint">on</span> <code class="m-matched">{escape(repr(step.op))}</code>'
    )
    return (
        f'<div class="m-headline"><span class="m-chip m-pass">{escape(step.pass_name)}</span> '
        f'<b class="m-pattern">{escape(step.pattern.name)}</b> {matched or ""}{position or ""}</div>'
        f'<div class="m-doc">{prose(step.pattern.doc)}</div>'
    )


def graph_html(recording: Recording, index: int) -> str:
    matched = recording.steps[index].op
    return step_graph(recording.weave, index, matched) if matched else ""


def static_body(recording: Recording, index: int) -> str:
    return (
        f'<div class="m-heading">{heading_html(recording, index)}</div><div class="m-panes">'
        f'<div class="m-diff m-scroll">{diff_html(recording.weave, index, margin=3)}</div>'
        f'<div class="m-graph m-scroll">{graph_html(recording, index)}</div></div>'
    )


def static_step(recording: Recording, index: int) -> str:
    return styled(f'<div class="m-card">{static_body(recording, index)}</div>')


class Diff(Text):
    """Unified text, which a notebook shows in colour."""

    _html = ""

    @staticmethod
    def of(weave: Weave) -> "Diff":
        hunks = diff.hunks(weave, 0)
        text = Diff(diff.unified(hunks) if hunks else "")
        text._html = diff_html(weave, 0, 3) if hunks else '<div class="m-notice">The modules are alike.</div>'
        return text

    def _repr_html_(self) -> str:
        return styled(f'<div class="m-card m-diff m-scroll">{self._html}</div>')


def error_html(recording: Recording) -> str:
    if recording.error is None:
        return ""
    title = f"The pipeline failed after {counted(len(recording.steps), 'step')}."
    text, cause = str(recording.error), recording.error.__cause__
    if cause is not None and cause.__traceback__ is not None:
        text += "\n" + "".join(traceback.format_tb(cause.__traceback__.tb_next)[-5:])
    return f'<div class="m-error"><b>{title}</b><pre>{escape(text)}</pre></div>'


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
        body += f'{static_body(*recording.around(index))}<div class="m-bar m-faint">{note}</div>'
    return styled(f'<div class="m-card">{bar}{body}</div>')
