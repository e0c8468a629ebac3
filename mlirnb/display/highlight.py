"""Syntax colouring for one line of MLIR."""

import re
from html import escape

from mlirnb.text import shortened

LONGEST_LINE = 2000

TOKENS = re.compile(
    r"""
      (?P<op>(?:^|(?<==\ ))"\w+\.[\w.]+"(?=\() | (?<![\w.$#!@%^<"])[a-z_]\w*(?:\.\w+)+
         | ^(?:module|return)\b | \bcall(?=\ @))
    | (?P<str>"(?:\\.|[^"\\])*")
    | (?P<val>[%^][\w$.-]+)
    | (?P<sym>@(?:[\w$.]+|"(?:\\.|[^"\\])*"))
    | (?P<to>->)
    | (?P<dim>…[^…]*… | \baffine_map(?=<))
    | (?P<type>\b(?:tensor|memref|vector)<(?:[^<>"]|<[^<>"]*>)*>
         | ![\w.]+(?:<\d+>)? | \b(?:index|bf16|f\d+|[su]?i\d+)\b)
    | (?P<num>(?<![\w.])-?(?:0x[0-9A-Fa-f]+|\d+(?:\.\d*)?(?:e[-+]?\d+)?)\b | \b(?:true|false)\b)
    """,
    re.VERBOSE,
)


def highlight(line: str) -> str:
    """`line` as HTML. It must not be indented."""
    line, pieces, end = shortened(line, LONGEST_LINE), [], 0
    for token in TOKENS.finditer(line):
        pieces += [
            escape(line[end : token.start()]),
            f'<span class="m-{token.lastgroup}">{escape(token[0])}</span>',
        ]
        end = token.end()
    return "".join([*pieces, escape(line[end:])])


def code_row(text: str, gutter: str, *, tag: str = "div", kind: str = "", op: int | None = None) -> str:
    """One line of a listing. A long line wraps, and its continuation is indented further."""
    stripped = text.lstrip(" ")
    indent = len(text) - len(stripped)
    link = "" if op is None else f' data-op="{op}"'
    code = f'<span class="m-text" style="--indent:{indent}">{" " * indent}{highlight(stripped)}</span>'
    return f'<{tag} class="m-row{kind and f" m-{kind}"}"{link}>{gutter}{code}</{tag}>'


def code_block(rows: str) -> str:
    return f'<pre class="m-code">{rows}</pre>'
