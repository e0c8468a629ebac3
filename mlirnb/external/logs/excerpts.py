"""The part of two states that a step is about, so that showing it costs what changed and not what is there."""

from collections.abc import Callable
from dataclasses import replace

from mlirnb.external.logs.likeness import Sameness
from mlirnb.external.logs.pieces import NOTHING, Piece
from mlirnb.rewrite.alignment import aligned

MOST_LINES_WHOLE = 200
"""Of a program that is shown whole, and of what else changed ops bring along because they use it."""


def _without_the_same(
    old: Piece, new: Piece, is_same: Sameness, stays: Callable[[Piece], bool]
) -> tuple[Piece, Piece]:
    ours, theirs = (list(enumerate(piece.members)) for piece in (old, new))
    olds, news = list(old.members), list(new.members)
    for (i, before), (j, after) in aligned(ours, theirs, [lambda x: x[1], lambda x: x[1].name]):
        if not is_same(before, after):
            olds[i], news[j] = _without_the_same(before, after, is_same, stays)
        elif not stays(before):
            olds[i] = news[j] = NOTHING
    return replace(old, members=tuple(olds)), replace(new, members=tuple(news))


def _is_plain_op(piece: Piece) -> bool:
    """Such as a terminator, or an op whose result others use."""
    return piece.head.startswith("%") or (not piece.symbol and piece.line_count == 1)


def excerpts(old: Piece, new: Piece, is_same: Sameness) -> tuple[Piece, Piece]:
    if max(old.line_count, new.line_count) <= MOST_LINES_WHOLE:
        return old, new
    changed = _without_the_same(old, new, is_same, _is_plain_op)
    used = changed[0].references | changed[1].references
    with_used = _without_the_same(old, new, is_same, lambda x: _is_plain_op(x) or x.symbol in used)
    return with_used if with_used[1].line_count - changed[1].line_count <= MOST_LINES_WHOLE else changed
