"""The difference that one step made to the text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from mlirnb.rewrite.alignment import common, gaps
from mlirnb.rewrite.history import Line, Weave


@dataclass(frozen=True, slots=True)
class Row:
    sign: str
    """`-`, `+` or a space."""
    line: Line
    old: int
    new: int
    """How many lines of the old text, and of the new, come before this row."""


Hunk = list[Row]


def hunks(weave: Weave, step: int, context: int = 3, margin: int = 3) -> list[Hunk]:
    """The changed lines with `context` lines around them, or `margin` before the first and after the last."""
    in_old, in_new = weave.line_spans.existing(step), weave.line_spans.existing(step + 1)
    positions = np.flatnonzero(in_old | in_new)
    in_old, in_new = in_old[positions], in_new[positions]
    olds, news = np.cumsum(in_old) - in_old, np.cumsum(in_new) - in_new
    found: list[Hunk] = []
    for start, stop in _windows(
        np.flatnonzero(in_old != in_new).tolist(), max(context, margin), len(positions)
    ):
        lines = [weave.lines[position] for position in positions[start:stop]]
        signed = _signed(lines, in_old[start:stop].tolist(), in_new[start:stop].tolist())
        found.append(list(_numbered(signed, int(olds[start]), int(news[start]))))
    return _trimmed([hunk for hunk in found if any(row.sign != " " for row in hunk)], context, margin)


def all_rows(weave: Weave, old: int, new: int) -> list[Row]:
    """Every line of two states."""
    in_old, in_new = weave.line_spans.existing(old), weave.line_spans.existing(new)
    positions = np.flatnonzero(in_old | in_new)
    lines = [weave.lines[position] for position in positions]
    return list(_numbered(_signed(lines, in_old[positions].tolist(), in_new[positions].tolist()), 0, 0))


def _windows(marked: Iterable[int], reach: int, length: int) -> list[tuple[int, int]]:
    """The ranges that lie within `reach` of a marked position."""
    found: list[tuple[int, int]] = []
    for position in marked:
        start = max(position - reach, 0)
        if found and found[-1][1] >= start:
            start = found.pop()[0]
        found.append((start, min(position + reach + 1, length)))
    return found


def _signed(lines: list[Line], in_old: list[bool], in_new: list[bool]) -> Iterator[tuple[str, Line]]:
    removed: list[Line] = []
    added: list[Line] = []
    for line, old, new in zip(lines, in_old, in_new):
        if old and new:
            yield from _aligned(removed, added)
            removed, added = [], []
            yield " ", line
        elif old:
            removed.append(line)
        else:
            added.append(line)
    yield from _aligned(removed, added)


def _aligned(removed: list[Line], added: list[Line]) -> Iterator[tuple[str, Line]]:
    """A replaced op often shares lines with its replacement, and those are no change."""
    if not removed and not added:
        return
    pairs = common([line.text for line in removed], [line.text for line in added])
    for gone, made in gaps(pairs, range(len(removed)), range(len(added))):
        yield from (("-", removed[number]) for number in gone)
        yield from (("+", added[number]) for number in made)
        if made.stop < len(added):
            yield " ", added[made.stop]


def _numbered(signed: Iterable[tuple[str, Line]], old: int, new: int) -> Iterator[Row]:
    for sign, line in signed:
        yield Row(sign, line, old, new)
        if sign != "+":
            old += 1
        if sign != "-":
            new += 1


def _trimmed(wide: list[Hunk], context: int, margin: int) -> list[Hunk]:
    found: list[Hunk] = []
    for rows in wide:
        windows = _windows((i for i, row in enumerate(rows) if row.sign != " "), context, len(rows))
        if rows is wide[0]:
            windows[0] = (max(windows[0][0] + context - margin, 0), windows[0][1])
        if rows is wide[-1]:
            start, stop = windows[-1]
            windows[-1] = (start, stop - context + margin if stop < len(rows) else len(rows))
        found += (rows[start:stop] for start, stop in windows)
    return found


def _line_range(lines_before: int, rows: list[Row]) -> str:
    """An empty range goes by the line before it."""
    return f"{lines_before + 1},{len(rows)}" if rows else f"{lines_before},0"


def unified(found: list[Hunk]) -> str:
    text = ["--- before", "+++ after"]
    for rows in found:
        old = _line_range(rows[0].old, [row for row in rows if row.sign != "+"])
        new = _line_range(rows[0].new, [row for row in rows if row.sign != "-"])
        text.append(f"@@ -{old} +{new} @@")
        text += (row.sign + row.line.text for row in rows)
    return "\n".join([*text, ""])
