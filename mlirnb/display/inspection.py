"""The debugger's panels as HTML. `data-step` and `data-op` become links inside the stepper."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

from pygments import highlight as colour
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from mlirnb.display import styled
from mlirnb.display.highlight import highlight
from mlirnb.display.steps import diff_html, heading_html, prose
from mlirnb.errors import counted
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite import Pattern
from mlirnb.text import shortened

if TYPE_CHECKING:
    from mlirnb.debug.alternatives import Divergence
    from mlirnb.debug.stories import Story

MOST_LISTED = 12


def _section(title: str, items: Iterable[str], otherwise: str = "") -> str:
    listed = "".join(f"<li>{item}</li>" for item in items) or f'<li class="m-faint">{otherwise}</li>'
    return f"<section><h4>{title}</h4><ul>{listed}</ul></section>"


def story_html(story: Story, first_step: int = 0) -> str:
    """`first_step` is the index, in the trace on screen, of the first step of the story's recording."""
    recording, texts = story._genealogy.recording, story._genealogy.texts

    def step(index: int) -> str:
        name = escape(recording.steps[index].pattern.name)
        return f'<a data-step="{first_step + index}">step {first_step + index}</a> <b>{name}</b>'

    def link(op: OpRecord, text: str = "") -> str:
        return f'<code data-op="{recording.weave.numbers[op]}">{highlight(text or repr(op))}</code>'

    source, *made = story.ancestors
    origins = [
        *(f'<span class="m-faint">{escape(place)}</span>' for place in story.locations[::-1]),
        link(source, shortened(texts.get(source, ""), 90)),
        *(f"{step(op.born - 1)} made {link(op)}" for op in made),
    ]
    tried = [
        *(
            f'<b title="in {escape(r.pass_name)}">{escape(r.pattern)}</b> declined: {prose(r.reason)}'
            for r in story.refusals
        ),
        *(f"{step(index)} applied" for index in story.rewritten_in),
    ]
    rest = len(story.descendants) - MOST_LISTED
    fate = [
        *([] if story.removed_in is None else [f"{step(story.removed_in)} removed it"]),
        *(
            link(op)
            for op in story.descendants[:MOST_LISTED]
            if story.removed_in is not None or story.rewritten_in
        ),
        *[f"and {counted(rest, 'more op')}"] * (rest > 0),
    ]
    end, unchanged = "What it became", "It stays to the end."
    if recording.error:
        end, unchanged = "What it was when the pipeline failed", "It was still there."
    return (
        f'<div class="m-story">{_section(f"Where {link(story.op)} came from", origins)}'
        f"{_section('What was tried on it', dict.fromkeys(tried), 'No pattern of this pipeline is for this op.')}"
        f"{_section(end, fate, unchanged)}</div>"
    )


def source_html(pattern: Pattern) -> str:
    if not (source := pattern.source):
        return f'<div class="m-notice">{escape(pattern.name)} has no source in Python.</div>'
    return python_html(source)


def python_html(source: str) -> str:
    coloured = colour(source, PythonLexer(), HtmlFormatter(nowrap=True, classprefix="m-py-"))
    return f'<pre class="m-python">{coloured}</pre>'


def static_divergence(divergence: Divergence) -> str:
    sides = ""
    for step, failure in divergence._sides:
        side = f'<div class="m-error"><pre>{escape(failure)}</pre></div>' if failure else ""
        if step:
            recording, index = step._around
            side += f'<div class="m-heading">{heading_html(recording, index)}</div>'
            side += f'<div class="m-diff m-scroll">{diff_html(recording.weave, index, 3)}</div>'
        sides += f"<div>{side}</div>" if side else '<div class="m-notice">This trace has ended.</div>'
    title = f'<div class="m-bar m-title">{divergence._title}</div>'
    return styled(f'<div class="m-card">{title}<div class="m-sides">{sides}</div></div>')
