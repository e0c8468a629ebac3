"""Syntax colouring for one line of MLIR, with a sentence for each op, type and keyword to show on hover."""

import re
from collections.abc import Callable
from html import escape

from mlirnb.glossary import KEYWORDS, describe_op, describe_type
from mlirnb.support.text import shortened

LONGEST_LINE = 2000

TOKENS = re.compile(
    r"""
      (?P<op>(?:^|(?<==\ ))"\w+\.[\w.-]+"(?=\() | (?<![\w.$#!@%^<"])[a-z_]\w*(?:\.\w+)+
         | ^(?:module|return)\b | \bcall(?=\ @))
    | (?P<str>"(?:\\.|[^"\\])*")
    | (?P<val>[%^][\w$.-]+)
    | (?P<sym>@(?:[\w$.]+|"(?:\\.|[^"\\])*"))
    | (?P<to>->)
    | (?P<dim>…[^…]*… | ^//.*)
    | (?P<type>(?:\b(?:tensor|memref|vector|complex) | ![\w.]+)<(?:->|[^<>"]|<(?:->|[^<>"])*+>)*+>
         | ![\w.]+ | \b(?:index|bf16|tf32|f\d+(?:E\dM\d\w*)?|[su]?i\d+)\b)
    | (?P<num>(?<![\w.])-?(?:0x[0-9A-Fa-f]+|\d+(?:\.\d*)?(?:e[-+]?\d+)?)\b | \b(?:true|false)\b)
    | (?P<word>(?<![\w.$#])[a-z_]+\b | \#\w+\.\w+)
    """,
    re.VERBOSE,
)


DESCRIBERS: dict[str | None, Callable[[str], str | None]] = {
    "op": lambda text: ("." in text and KEYWORDS.get(text)) or describe_op(text),
    "type": describe_type,
    "word": KEYWORDS.get,
    "str": lambda text: KEYWORDS[text[1:-1]] if text in ('"parallel"', '"reduction"') else None,
}


def _token_html(token: re.Match[str]) -> str:
    kind, text = token.lastgroup, token[0]
    sentence = DESCRIBERS[kind](text) if kind in DESCRIBERS else None
    if kind == "word" and not sentence:
        return text
    title = f' title="{escape(sentence)}"' if sentence else ""
    return f'<span class="m-{kind}"{title}>{escape(text)}</span>'


def highlight(line: str) -> str:
    """`line` as HTML. It must not be indented."""
    line, pieces, end = shortened(line, LONGEST_LINE), [], 0
    for token in TOKENS.finditer(line):
        pieces += [escape(line[end : token.start()]), _token_html(token)]
        end = token.end()
    return "".join([*pieces, escape(line[end:])])


def code_row(text: str, gutter: str, *, tag: str = "div", kind: str = "", op: int | None = None) -> str:
    """One line of a listing. A long line wraps, and its continuation is indented further."""
    stripped = text.lstrip(" ")
    indent = len(text) - len(stripped)
    link = "" if op is None else f' data-op="{op}"'
    code = f'<span class="m-text" style="--indent:{indent}">{" " * indent}{highlight(stripped)}</span>'
    classes = f"m-row m-{kind}" if kind else "m-row"
    return f'<{tag} class="{classes}"{link}>{gutter}{code}</{tag}>'


def code_block(rows: str) -> str:
    return f'<pre class="m-code">{rows}</pre>'
