"""A transform script beside one of its steps: the current line, and under each line what its handles hold."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from mlirnb.display.highlight import code_block, code_row, highlight
from mlirnb.ir.labels import Label
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite.history import Line, Weave
from mlirnb.rewrite.scripts import Handle, ScriptPlace, line_of
from mlirnb.support.errors import counted
from mlirnb.support.text import shortened

MOST_HELD_SHOWN, LONGEST_PARAMETER = 8, 80
ANY_OP = r"!transform\.any_op"
ANY_OPS = rf"(?:{ANY_OP}|\((?:{ANY_OP}(?:, )?)*\))"
PLAIN_TYPES = re.compile(rf" : {ANY_OPS}(?: -> {ANY_OPS})?(?=(?: \{{)?$)|: {ANY_OP}(?=[,) ])")
"""Most of a line is types that say nothing."""
PREFIX = re.compile(r'(?<=">)transform\.(?:\w+\.)*')
"""Of an op's name in HTML. A line may wrap after it."""


def _held_html(weave: Weave, handle: Handle) -> str:
    if handle.consumed_by:
        line = line_of(handle.consumed_by)
        return f'<span class="m-faint">consumed{f" on line {line}" if line else ""}</span>'
    ops, others = handle.ops[:MOST_HELD_SHOWN], handle.others[:MOST_HELD_SHOWN]
    parts = [f'<code data-op="{weave.numbers[op]}">{highlight(repr(op))}</code>' for op in ops]
    parts += [f"<code>{escape(shortened(text, LONGEST_PARAMETER))}</code>" for text in others]
    if rest := len(handle.ops) + len(handle.others) - len(parts):
        parts.append(f'<span class="m-faint">and {rest:,} more</span>')
    return "; ".join(parts) or '<span class="m-faint">nothing</span>'


def _handle_html(weave: Weave, handle: Handle) -> str:
    name = f"<s>{escape(handle.name)}</s>" if handle.consumed_by else f"<b>{escape(handle.name)}</b> holds"
    numbers = " ".join(str(weave.numbers[op]) for op in handle.ops)
    return f'<div class="m-handle" data-held="{numbers}">{name} {_held_html(weave, handle)}</div>'


def _defined_by(op: OpRecord) -> Iterator[Label]:
    yield from op.results
    yield from (argument for region in op.regions for block in region for argument in block.arguments)


def _rows(
    weave: Weave, lines: Sequence[Line], place: ScriptPlace, state: int, begun: set[OpRecord]
) -> Iterator[str]:
    """`begun` has the ops whose first line came before these."""
    handles, callers = place.handles(state), {caller.op for caller in place.stack()}
    margin = min(len(line.text) - len(line.text.lstrip(" ")) for line in lines)
    for line in lines:
        op, text = line.op, PLAIN_TYPES.sub("", line.text[margin:])
        if op in begun:
            yield code_row(text, '<span class="m-number"></span><span class="m-sign"> </span>')
            continue
        begun.add(op)
        kind, sign = ("now", "▶") if op is place.op else ("caller", "▷") if op in callers else ("", " ")
        number = f'<span class="m-number" data-number="{line_of(op) or ""}"></span>'
        row = code_row(text, f'{number}<span class="m-sign">{sign}</span>', kind=kind)
        yield PREFIX.sub(r"\g<0><wbr>", row)
        yield from (_handle_html(weave, handles[label]) for label in _defined_by(op) if label in handles)


def _gap(count: int) -> str:
    return f'<div class="m-faint m-handle">⋯ {counted(count, "more line")}</div>' if count > 0 else ""


def script_html(weave: Weave, place: ScriptPlace, state: int, before: int, after: int) -> str:
    """With so many lines `before` and `after` the current one."""
    lines = [
        line for line in weave.script_lines if line.op.exists_in(state) and line.op.name != "builtin.module"
    ]
    current = next(number for number, line in enumerate(lines) if line.op is place.op)
    start, stop = max(current - before, 0), current + after + 1
    rows = "".join(_rows(weave, lines[start:stop], place, state, {line.op for line in lines[:start]}))
    return code_block(_gap(start) + rows + _gap(len(lines) - stop))
