"""Comparing the texts of ops without parsing them."""

import re
from collections.abc import Callable, Sequence, Set
from functools import lru_cache

from mlirnb.external.logs.pieces import NOTHING, Piece
from mlirnb.external.logs.values import NAME_OR_STRING, PREDECESSORS, lines_of

MNEMONIC = re.compile(r"([#!][\w.]+)?<")
WORD = re.compile(r'(?<![%^\w$.-])[@\w][\w$.-]*|"[^"\n]*":\d+:\d+')
OP_NAME = re.compile(r"[a-z_]+\.[\w.]+|return|call")


def is_respelled(one: str, other: str) -> bool:
    """An op may print `<…>` for an attribute whose alias stands for `#dialect.name<…>`."""
    if one == other:
        return True
    first, second = MNEMONIC.split(one), MNEMONIC.split(other)
    return first[::2] == second[::2] and all(a == b for a, b in zip(first[1::2], second[1::2]) if a and b)


def _is_renamed(one: str, other: str) -> bool:
    """Whether they differ only in spelling, and in the names of values and blocks."""
    one, other = PREDECESSORS.sub(":", one), PREDECESSORS.sub(":", other)
    first, second = NAME_OR_STRING.split(one), NAME_OR_STRING.split(other)
    if len(first) != len(second) or not all(map(is_respelled, first[::2], second[::2])):
        return False
    renamed = [(a, b) for a, b in zip(first[1::2], second[1::2]) if a != b]
    if not renamed or any(a[0] == '"' or a[0] != b[0] for a, b in renamed):
        return not renamed
    old, new = ([value for line in lines_of(text) for value in line.values] for text in (one, other))
    pairs = set(zip(old, new))
    return len(pairs) == len(set(old)) == len(set(new)) and all(a.home or a.name == b.name for a, b in pairs)


class Sameness:
    """Whether two pieces are the same op."""

    def __init__(self, ours: Set[Piece], have_same_ops: Callable[[str, str], bool]) -> None:
        """Texts from different printers have to be parsed. `ours` are those that mlirnb printed."""
        self._our_heads = {piece.head for piece in ours}
        self._have_same_ops = lru_cache(1024)(have_same_ops)

    def __call__(self, one: Piece, other: Piece) -> bool:
        if one is other:
            return True
        if (one.kind, one.symbol) != (other.kind, other.symbol):
            return False
        ours, theirs = ([member for member in x.members if member is not NOTHING] for x in (one, other))
        return len(ours) == len(theirs) and self._have_same_text(one, other) and all(map(self, ours, theirs))

    def _have_same_text(self, one: Piece, other: Piece) -> bool:
        first, second = one.hollow, other.hollow
        if first == second or (first.count("\n") == second.count("\n") and _is_renamed(first, second)):
            return True
        is_ours = one.head in self._our_heads or other.head in self._our_heads
        return (is_ours or one.is_generic != other.is_generic) and self._have_same_ops(first, second)


@lru_cache(256)
def words_of(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(text))


def op_names(words: Set[str]) -> set[str]:
    return set(filter(OP_NAME.fullmatch, words))


def overlap(one: Set[object], other: Set[object]) -> float:
    return len(one & other) / (len(one | other) or 1)


def likeness(one: Piece, other: Piece) -> float:
    return overlap(words_of(one.text()), words_of(other.text()))


def singled_out(words: Set[str], rivals: Sequence[Set[str]]) -> int | None:
    """The rival of whose own words, which no other has, `words` keeps most, if that is clear.

    A lowering changes the names of all ops, so the other words get a second hearing.
    """
    seen, shared = set[str](), set[str]()
    for rival in rivals:
        shared |= seen & rival
        seen |= rival
    for ignored in (shared, shared | op_names(seen)):
        shares = [len(own & words) / (len(own) or 1) for own in (rival - ignored for rival in rivals)]
        *_, second, best = sorted(shares)
        if best >= 0.5 and second <= best / 2:
            return shares.index(best)
    return None
