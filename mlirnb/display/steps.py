"""One step as HTML. The stepper and its static stand-in are made of the same parts."""

import re
import traceback
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, Self

from mlirnb.core.trace import Step
from mlirnb.debug.verdict import StepProof
from mlirnb.display import styled
from mlirnb.display.diffs import diff_html
from mlirnb.display.graph import graph_pane, step_graph
from mlirnb.display.highlight import highlight
from mlirnb.display.proofs import band_html, legend_html
from mlirnb.display.scripts import script_html
from mlirnb.display.sites import site_html
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite import diff
from mlirnb.rewrite.history import Weave
from mlirnb.rewrite.recording import Recording
from mlirnb.support.errors import counted
from mlirnb.support.text import Text

NARROWEST_NAMED = 0.07
"""Of the timeline. A shorter pass has no room for its name."""


def prose(text: str) -> str:
    """A docstring as HTML, with `code` marked."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(" ".join(text.split())))


def _sources_html(op: OpRecord, state: int) -> str:
    """Such as "from tosa.erf at mlp.mlir:24:5, and 2 more ops"."""
    first, *others = op.sources(state)
    if first.block is None:  # The module stands in where another tool did not say.
        return ""
    parts = [first.name] if first.name != op.name else []
    parts += [first.position] if first.position else []
    if not parts:
        return ""
    more = f", and {counted(len(others), 'more op')}" if others else ""
    return f' <span class="m-faint">from {escape(" at ".join(parts))}{more}</span>'


def heading_html(recording: Recording, index: int) -> str:
    step, matched, site = recording.steps[index], "", ""
    if step.op:
        matched = f'<span class="m-faint">on</span> <code class="m-matched">{highlight(repr(step.op))}</code>'
        matched += _sources_html(step.op, index)
        site = f'<div class="m-site">{site_html(step.op)}</div>' if step.op.site else ""
    asker = step.place.title if step.place else step.pass_name
    return (
        f'<div class="m-headline"><span class="m-chip m-pass">{escape(asker)}</span> '
        f'<b class="m-pattern">{escape(step.pattern.name)}</b> {matched}</div>{site}'
        f'<div class="m-doc">{prose(step.pattern.doc)}</div>'
    )


def graph_html(recording: Recording, index: int) -> str:
    matched = recording.steps[index].op
    return step_graph(recording.weave, index, matched) if matched else ""


def script_beside(recording: Recording, index: int, before: int, after: int) -> str:
    place = recording.steps[index].place
    return script_html(recording.weave, place, index + 1, before, after) if place else ""


def _body(recording: Recording, index: int, graph: str, margin: int, proof: str = "") -> str:
    """A script takes the graph's place. Nothing can scroll to its current line, so that is near its top."""
    script = script_beside(recording, index, before=4, after=12)
    beside = f'<div class="m-script m-scroll">{script}</div>' if script else graph_pane(graph)
    return (
        f'<div class="m-heading">{heading_html(recording, index)}</div>{proof}<div class="m-panes">'
        f'<div class="m-diff m-scroll">{diff_html(recording.weave, index, margin)}</div>'
        f"{beside}</div>"
    )


def static_body(recording: Recording, index: int) -> str:
    return _body(recording, index, graph_html(recording, index), margin=3)


def static_step(step: Step) -> str:
    return styled(f'<div class="m-card">{static_body(*step.recorded)}</div>')


class Diff(Text):
    """Unified text, which a notebook shows in colour."""

    _html = ""

    @classmethod
    def of(cls, weave: Weave) -> Self:
        hunks = diff.hunks(weave, 0)
        text = cls(diff.unified(hunks) if hunks else "")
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


def timeline_html(recording: Recording, index: int, proofs: Sequence[StepProof] = ()) -> str:
    """A segment for each pass, as long as its share of the steps. It shows `proofs`, or is filled up to this step."""
    segments = []
    for span in recording.passes():
        steps, name = span.steps, escape(span.name)
        title = escape(span.place.title) if span.place else name
        done = min(max((index + 0.5 - steps.start) / len(steps), 0), 1)
        look = "m-faint" if len(steps) >= NARROWEST_NAMED * len(recording.steps) else "m-narrow"
        track = f'<span class="m-track"><span class="m-done" style="width:{done:.1%}"></span></span>'
        segments.append(
            f'<span class="m-segment" style="flex-grow:{len(steps)}" '
            f'title="{title}: steps {steps.start} to {steps[-1]}">'
            f'<span class="m-name {look}"><span>{name}</span></span>'
            f"{band_html(proofs, steps) if proofs else track}</span>"
        )
    return f'<div class="m-passes">{" ".join(segments)}</div>'


def static_trace(
    recording: Recording, frame: Mapping[str, Any], verdict: str, proofs: Sequence[StepProof]
) -> str:
    """What a trace shows where no kernel runs: its passes, the step of one `frame`, and its last `verdict`."""
    index = frame["index"]
    body = error_html(recording) + nothing_happened_html(recording)
    if recording.steps:
        advice = f'<span class="m-faint">Run the cell to go through all {len(recording.steps):,}.</span>'
        note = f'<div class="m-position"><b>This is step {index}.</b><br>{advice}</div>'
        controls = f'<div class="m-controls">{note}{timeline_html(recording, index, proofs)}</div>'
        step = _body(*recording.around(index), frame["graph"], margin=1, proof=frame["proof"])
        body = controls + legend_html(proofs) + body + step + verdict
    return styled(f'<div class="m-card">{body}</div>')
