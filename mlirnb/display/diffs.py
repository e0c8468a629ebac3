"""A step's text with its change marked. A gap stands for each stretch that is left out, and a widget can fill it."""

from collections.abc import Sequence

from mlirnb.display.highlight import code_block, code_row
from mlirnb.rewrite import diff
from mlirnb.rewrite.diff import Row
from mlirnb.rewrite.history import Weave
from mlirnb.rewrite.scripts import is_part_of_script
from mlirnb.support.errors import counted

MOST_ROWS, MOST_FILLED_IN = 600, 2000
KINDS = {"+": "added", "-": "removed", " ": ""}
LINES_TAKEN = {"+": (0, 1), "-": (1, 0), " ": (1, 1)}
"""By a row with this sign, in the old text and in the new."""

Place = tuple[int, int]
"""How many lines of the old text, and of the new, come before it."""


def row_html(weave: Weave, row: Row) -> str:
    number = "" if row.sign == "-" else row.new + 1
    gutter = f'<span class="m-number" data-number="{number}"></span><span class="m-sign">{row.sign}</span>'
    return code_row(row.line.text, gutter, kind=KINDS[row.sign], op=weave.numbers.get(row.line.op))


def _gap(start: Place, stop: Place, left_out: Sequence[Row]) -> str:
    if start >= stop:
        return ""
    changed = [row.sign for row in left_out if row.sign != " " and start <= (row.old, row.new) < stop]
    count = stop[1] - start[1] + changed.count("-")
    text = (
        f"{counted(count, 'more line')}, {len(changed):,} changed"
        if changed
        else counted(count, "unchanged line")
    )
    kind = "m-gap" if changed else "m-gap m-unchanged"
    return f'<div class="{kind}" data-gap="{[list(start), list(stop)]}">⋯ {text}</div>'


def _with_gaps(weave: Weave, rows: Sequence[Row], start: Place, stop: Place, left_out: Sequence[Row]) -> str:
    parts = []
    for row in rows:
        parts += [_gap(start, (row.old, row.new), left_out), row_html(weave, row)]
        in_old, in_new = LINES_TAKEN[row.sign]
        start = row.old + in_old, row.new + in_new
    return "".join([*parts, _gap(start, stop, left_out)])


def _length(weave: Weave, state: int) -> int:
    return int(weave.line_spans.existing(state).sum())


def diff_html(weave: Weave, step: int, margin: int) -> str:
    """The step's changes, with `margin` lines before the first and after the last. Those of a transform
    script are left to a gap."""
    rows = [row for hunk in diff.hunks(weave, step, context=min(margin, 2), margin=margin) for row in hunk]
    rows = [row for row in rows if row.sign != " " or not is_part_of_script(row.line.op)]
    end = _length(weave, step), _length(weave, step + 1)
    note = "" if rows else '<div class="m-gap">The change does not show in the printed text.</div>'
    return code_block(note + _with_gaps(weave, rows[:MOST_ROWS], (0, 0), end, rows[MOST_ROWS:]))


def state_html(weave: Weave) -> str:
    """The first state, for when there is no step to show."""
    rows = diff.all_rows(weave, 0, 0)
    return code_block(_with_gaps(weave, rows[:MOST_ROWS], (0, 0), (len(rows), len(rows)), []))


def fill_gap(weave: Weave, step: int | None, gap: Sequence[Sequence[int]]) -> str:
    """The rows of a gap in that step, or else in the first state. Of a long gap, those nearest to what is shown."""
    start, stop = ((old, new) for old, new in gap)
    states = (0, 0) if step is None else (step, step + 1)
    rows = [row for row in diff.all_rows(weave, *states) if start <= (row.old, row.new) < stop]
    shown = rows[-MOST_FILLED_IN:] if start == (0, 0) else rows[:MOST_FILLED_IN]
    return _with_gaps(weave, shown, start, stop, rows)
