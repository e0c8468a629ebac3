"""An op's layer and its line of Python, as HTML."""

from collections.abc import Sequence
from html import escape

from mlirnb.ir.python_lines import PythonLine
from mlirnb.ir.records import OpRecord
from mlirnb.ir.sites import Site
from mlirnb.support.text import shortened

LONGEST_LAYER, LONGEST_PIECE, MOST_IN_HINT = 52, 70, 24


def path_end(layer: str, length: int = LONGEST_LAYER) -> str:
    """Paths differ at their ends."""
    return layer if len(layer) <= length else "…" + layer[1 - length :]


def layers_html(layers: Sequence[str]) -> str:
    """The first, which in the stepper is a link that filters by it, and the number of the others."""
    if not layers:
        return ""
    first, *others = layers
    link = f'data-layer="{escape(first)}" title="{escape(first)}"'
    hint = "\n".join([*others[:MOST_IN_HINT], *["…"] * (len(others) > MOST_IN_HINT)])
    more = f' <span class="m-faint" title="{escape(hint)}">and {len(others):,} more</span>' if others else ""
    return f'<span class="m-chip m-layer" {link}>{escape(path_end(first))}</span>{more}'


def line_html(line: PythonLine | None, *, has_room: bool = True) -> str:
    """With its text, in which the expression is marked. Without room for that, the text is a hint."""
    if line is None:
        return ""
    if not has_room:
        return f'<span class="m-faint" title="{escape(shortened(line.text, 200))}">{escape(str(line))}</span>'
    before, marked, after = line.pieces()
    text = escape(path_end(before, LONGEST_PIECE))
    text += f'<span class="m-expression">{escape(shortened(marked, LONGEST_PIECE))}</span>' if marked else ""
    text += escape(shortened(after, LONGEST_PIECE if marked else 2 * LONGEST_PIECE))
    file = "" if str(line).startswith("In[") else line.file  # A cell's file name is made up.
    link = f'data-line="{escape(str(line))}" title="{escape(file)}"'
    return f'<span class="m-faint" {link}>{escape(str(line))}</span>' + (text and f" <code>{text}</code>")


def site_html(op: OpRecord) -> str:
    return " ".join(filter(None, [layers_html(op.layers), line_html(op.python_line)]))


def site_aside(site: Site) -> str:
    """A second line in a cell of a table. Its hint has all that does not fit."""
    if not site:
        return ""
    text = ", ".join(filter(None, [site.layer and path_end(site.layer, 40), site.line and str(site.line)]))
    hint = f"{site}\n{shortened(site.line.text, 200) if site.line else ''}".strip()
    return f'<div class="m-aside m-faint" title="{escape(hint)}">{escape(text)}</div>'
