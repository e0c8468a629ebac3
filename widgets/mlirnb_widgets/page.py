"""`Trace.save`: the stepper as one HTML file, with every answer worked out beforehand."""

from __future__ import annotations

import base64
import gzip
import json
import re
from pathlib import Path
from typing import Any

from mlirnb.debug.debugger import Debugger
from mlirnb.display.diffs import row_html
from mlirnb.display.scenes import Scenes
from mlirnb.rewrite import Pattern
from mlirnb.rewrite.diff import Row
from mlirnb.rewrite.history import Weave
from mlirnb.support.progress import Progress
from mlirnb_widgets import asset, script_of, style_of

MOST_GRAPHS = 2000
"""A longer trace is saved without graphs, which take the most time and room."""
FRAMES_PER_PART = 100
"""The browser unpacks one part at a time."""
PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>mlirnb trace</title><style>{css}</style></head>
<body><div id="stepper"></div><script type="application/json" id="trace">{data}</script>
<script type="module">{script}</script></body></html>
"""


def _packed(data: Any) -> str:
    return base64.b64encode(gzip.compress(json.dumps(data).encode(), mtime=0)).decode()


def _lines(weave: Weave) -> str:
    """Every line that ever existed, with the states that have it, for the page to fill gaps from."""
    return _packed(
        [[line.op.born, line.op.died, row_html(weave, Row(" ", line, 0, 0))] for line in weave.lines]
    )


def _part(scenes: Scenes, indices: range, with_graph: bool, lines: dict[int, str]) -> dict[str, Any]:
    """Adds to `lines` those of each new scope."""
    frames, stories = [], {}
    for index in indices:
        frame = scenes.frame(index, with_graph=with_graph)
        frames.append(frame)
        if frame["scope"] not in lines:
            lines[frame["scope"]] = _lines(scenes.weave(index))
        pending = [frame["diff"] + frame["graph"] + frame["script"]]
        while pending:  # Stories link to further ops.
            for op in re.findall(r'data-op="(\d+)"', pending.pop()):
                if (key := f"{frame['scope']}:{op}") not in stories:
                    pending.append(stories.setdefault(key, scenes.story(frame["scope"], int(op))))
    return {"frames": frames, "stories": stories}


def save(debugger: Debugger, path: Path) -> None:
    trace, scenes = debugger.trace, Scenes(debugger)
    indices = range(max(len(trace), 1))
    parts, lines = [], {}
    with Progress() as progress:
        for start in indices[::FRAMES_PER_PART]:
            progress.update("saving", start / len(indices))
            part = _part(scenes, indices[start : start + FRAMES_PER_PART], len(trace) <= MOST_GRAPHS, lines)
            parts.append(_packed(part))
    # Patterns may share a name and not their source, as those for TOSA's elementwise ops do.
    firsts: dict[Pattern, int] = {}
    source_steps = [firsts.setdefault(step.application.pattern, step.index) for step in trace]
    data = {
        "outline": scenes.outline(),
        "labels": scenes.labels(),
        "sourceSteps": source_steps,
        "sources": {index: scenes.source(index) for index in firsts.values()},
        "statistics": scenes.statistics(),
        "verdict": scenes.verdict(),
        "start": debugger.start_index,
        "framesPerPart": FRAMES_PER_PART,
        "parts": parts,
        "lines": lines,
    }
    page = PAGE.format(
        css=style_of("stepper") + asset("page.css"),
        data=json.dumps(data).replace("<", "\\u003c"),
        script=script_of("panel", "stepper", "page"),
    )
    path.write_text(page, encoding="utf-8")
