"""A bug report as HTML: its files, and the two commands with their outputs side by side."""

import re
from html import escape

from mlirnb.debug.report.bug_report import BugReport, Run
from mlirnb.display import styled
from mlirnb.display.highlight import code_block, code_row
from mlirnb.display.listing import MOST_LINES
from mlirnb.support.errors import counted


def _file(name: str, text: str) -> str:
    lines = text.splitlines()
    if name.endswith(".mlir"):
        gutters = (f'<span class="m-number" data-number="{n + 1}"></span>' for n in range(MOST_LINES))
        body = code_block("".join(map(code_row, lines, gutters)))
    else:
        body = f'<pre class="m-python">{escape(text)}</pre>'
    size = counted(len(lines), "line") + (
        f", of which {MOST_LINES:,} are shown" if lines[MOST_LINES:] else ""
    )
    title = f'<span class="m-title">{escape(name)}</span> <span class="m-faint">{size}</span>'
    return (
        f'<details open><summary class="m-bar">{title}</summary><div class="m-scroll">{body}</div></details>'
    )


def _marked(output: str, other: str, kind: str) -> str:
    """If the two line up, the words that differ stand out."""
    words, twins = re.split(r"(\s+)", output), re.split(r"(\s+)", other)
    if len(words) != len(twins):
        return escape(output)
    return "".join(
        escape(a) if a == b else f'<b class="{kind}">{escape(a)}</b>' for a, b in zip(words, twins)
    )


def _run(run: Run, other: Run, kind: str) -> str:
    parts = [f"<b>{escape(run.title)}</b>", f'<pre class="m-shell">{escape(run.command)}</pre>']
    for (caption, output), (_, twin) in zip(run.outputs(), other.outputs()):
        parts.append(f'<div class="m-faint">{escape(caption)}{":" if output.strip() else " nothing."}</div>')
        parts.append(f'<pre class="m-printed">{_marked(output, twin, kind)}</pre>')
    return f'<div class="m-column">{"".join(parts)}</div>'


def static_bug_report(report: BugReport) -> str:
    right, wrong = report.runs
    title = f"<code>{escape(report.culprit)}</code> " if report.culprit else ""
    findings = "".join(f"<div>{escape(finding)}</div>" for finding in report.findings)
    notes = "\n".join([*report.notes, f"Versions: {', '.join(report.versions)}."])
    kind = "wrong" if report.is_reproduced else "inconclusive"
    parts = [
        f'<div class="m-verdict m-{kind}"><b>{title}{escape(report.deed)}</b>{findings}</div>',
        *map(_file, report.files, report.files.values()),
        f'<div class="m-story">{_run(right, wrong, "m-added")}{_run(wrong, right, "m-alarm")}</div>',
        f'<div class="m-notes">{escape(notes)}</div>',
    ]
    return styled(f'<div class="m-card">{"".join(parts)}</div>')
