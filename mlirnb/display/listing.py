"""A module as highlighted IR whose regions fold."""

from collections import Counter
from html import escape

from mlirnb.display import styled
from mlirnb.display.highlight import LONGEST_LINE, code_block, code_row
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite.history import Line, Weave
from mlirnb.support.errors import counted
from mlirnb.support.text import shortened

MOST_LINES = 1500


def _rows(lines: list[Line]) -> str:
    last_lines = {line.op: number for number, line in enumerate(lines)}
    rows: list[str] = []
    opened: set[OpRecord] = set()
    for number, line in enumerate(lines[:MOST_LINES]):
        gutter = f'<span class="m-number" data-number="{number + 1}"></span>'
        if line.op not in opened and last_lines[line.op] > number:
            opened.add(line.op)
            rows.append("<details open>" + code_row(line.text, gutter, tag="summary", kind="opening"))
            continue
        rows.append(code_row(line.text, gutter))
        if line.op in opened and last_lines[line.op] == number:
            opened.remove(line.op)
            rows.append("</details>")
    return "".join(rows) + "</details>" * len(opened)


def _summary(weave: Weave) -> str:
    ops = [op for op in weave.ops[1:] if op in weave.printed]
    dialects = Counter(op.name.partition(".")[0] for op in ops)
    chips = (
        f'<span class="m-chip">{escape(name)} <b>{count:,}</b></span>'
        for name, count in dialects.most_common(8)
    )
    return (
        f'<div class="m-bar"><span class="m-title">{counted(len(ops), "op")}</span> {" ".join(chips)}</div>'
    )


def module_bundle(weave: Weave) -> dict[str, str]:
    lines = weave.lines_in(0)
    rest = len(lines) - MOST_LINES
    note = [f"… {counted(rest, 'more line')}; print(module) shows them all"] if rest > 0 else []
    body = code_block(_rows(lines) + "".join(f'<div class="m-gap">{text}</div>' for text in note))
    return {
        "text/html": styled(f'<div class="m-card">{_summary(weave)}<div class="m-scroll">{body}</div></div>'),
        "text/plain": "\n".join(
            [*(shortened(line.text, LONGEST_LINE) for line in lines[:MOST_LINES]), *note]
        ),
    }
