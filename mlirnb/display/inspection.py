"""The debugger's panels as HTML. `data-step` and `data-op` become links inside the stepper."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from pygments import highlight as colour
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from mlirnb.debug.alternatives import Divergence
from mlirnb.debug.provenance import MOST_LISTED, UNKNOWN_ORIGIN, OpProvenance, abridged
from mlirnb.display import styled
from mlirnb.display.diffs import diff_html
from mlirnb.display.highlight import highlight
from mlirnb.display.sites import layers_html, line_html
from mlirnb.display.steps import heading_html, prose
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite import Pattern
from mlirnb.support.errors import counted
from mlirnb.support.text import shortened


def _section(title: str, items: Iterable[str], otherwise: str = "") -> str:
    listed = "".join(f"<li>{item}</li>" for item in items) or f'<li class="m-faint">{otherwise}</li>'
    return f'<section class="m-column"><b>{title}</b><ul>{listed}</ul></section>'


def _call_stack(story: OpProvenance) -> list[str]:
    """The layer and the user's own line. The rest of the location is there to be opened."""
    places = "".join(f"<div>{escape(place)}</div>" for place in abridged(story.locations, str))
    rest = f'<details class="m-faint"><summary>its location</summary>{places}</details>'
    return list(filter(None, [layers_html(story.op.layers), line_html(story.python_line), rest]))


def story_html(story: OpProvenance, first_step: int) -> str:
    """`first_step` is the index, in the trace on screen, of the first step of the story's recording."""
    recording, texts = story.provenance.recording, story.provenance.texts

    def step(index: int) -> str:
        name = escape(recording.steps[index].pattern.name)
        return f'<a data-step="{first_step + index}">step {first_step + index}</a> <b>{name}</b>'

    def link(op: OpRecord, text: str = "") -> str:
        return f'<code data-op="{recording.weave.numbers[op]}">{highlight(text or repr(op))}</code>'

    def faint(text: str) -> str:
        return f'<span class="m-faint">{escape(text)}</span>'

    def making(op: OpRecord) -> str:
        others = f", taking in {', '.join(map(link, op.other_origins))}" if op.other_origins else ""
        return f"{step(op.born - 1)} made {link(op)}{others}" if op.born else f"it implies {link(op)}"

    source, *made = story.ancestors
    origins = [
        *(_call_stack(story) if story.op.site else map(faint, story.locations[::-1])),
        link(source, shortened(texts.get(source, ""), 90)),
        *abridged(made, making),
        *([faint(UNKNOWN_ORIGIN)] if story.has_unknown_origin else []),
        *abridged(story.joined, lambda op: f"{step(op.died - 1)} merged {link(op)} into it"),
        *abridged(
            story.sources[1:], lambda op: f"also from {link(op)} {faint(str(op.site or op.position or ''))}"
        ),
    ]
    refusals = (
        f'<b title="in {escape(r.pass_name)}">{escape(r.pattern)}</b> declined: {prose(story.reason_for(r))}'
        for r in story.refusals
    )
    tried = [
        *dict.fromkeys(refusals),
        *abridged(story.rewritten_in, lambda index: f"{step(index)} applied"),
        *map(escape, story.failures),
        *map(faint, story.omissions),
    ]
    fate = []
    if story.removed_in is not None:
        how = f"merged it into {link(story.merged_into)}" if story.merged_into else "removed it"
        fate.append(f"{step(story.removed_in)} {how}")
    if fate or story.rewritten_in or any(op not in story.versions for op in story.descendants):
        # What it became by itself says more than the loops that it shares with others.
        fate += map(link, sorted(story.descendants, key=lambda op: len(op.sources()))[:MOST_LISTED])
        if (rest := len(story.descendants) - MOST_LISTED) > 0:
            fate.append(f"and {counted(rest, 'more op')}")
    end, unchanged = "What it became", "It stays to the end."
    if recording.error:
        end, unchanged = "What it was when the pipeline failed", "It was still there."
    elif recording.runs is None:
        end, unchanged = "What it was after this step", "It was still there."
    return (
        f'<div class="m-story">{_section(f"Where {link(story.op)} came from", origins)}'
        f"{_section('What was tried on it', tried)}{_section(end, fate, unchanged)}</div>"
    )


def static_story(story: OpProvenance) -> str:
    return styled(f'<div class="m-card">{story_html(story, story.first_step)}</div>')


def source_html(pattern: Pattern) -> str:
    if not (source := pattern.source):
        return f'<div class="m-notice">{escape(pattern.name)} has no source in Python.</div>'
    return python_html(source)


def python_html(source: str) -> str:
    coloured = colour(source, PythonLexer(), HtmlFormatter(nowrap=True, classprefix="m-py-"))
    return f'<pre class="m-python">{coloured}</pre>'


def static_divergence(divergence: Divergence) -> str:
    sides = ""
    for step, failure in divergence.sides:
        side = f'<div class="m-error"><pre>{escape(failure)}</pre></div>' if failure else ""
        if step:
            recording, index = step.recorded
            side += f'<div class="m-heading">{heading_html(recording, index)}</div>'
            side += f'<div class="m-diff m-scroll">{diff_html(recording.weave, index, 3)}</div>'
        sides += f"<div>{side}</div>" if side else '<div class="m-notice">This trace has ended.</div>'
    title = f'<div class="m-bar m-title">{divergence.title}</div>'
    return styled(f'<div class="m-card">{title}<div class="m-sides">{sides}</div></div>')
