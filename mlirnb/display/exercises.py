"""An exercise's mark and its solution as HTML."""

from html import escape

from mlirnb.display import styled
from mlirnb.display.inspection import python_html


def static_mark(text: str, *, is_answered: bool, passed: bool) -> str:
    kind = ("right" if passed else "wrong") if is_answered else "faint"
    # Further lines may quote a program and point into it, so they keep their columns.
    first, _, rest = escape(text).partition("\n")
    body = f"<div>{first}</div><pre>{rest}</pre>" if rest else first
    return styled(f'<div class="m-card"><div class="m-verdict m-{kind}">{body}</div></div>')


def static_solution(source: str) -> str:
    return styled(f'<div class="m-card">{python_html(source)}</div>')
