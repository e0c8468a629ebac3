"""What two sequences have in common, in order, and in about linear time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

T = TypeVar("T")
Pair = tuple[int, int]
MOST_COMPARED = 150 * 150
"""difflib compares each with each."""


def longest_rising(pairs: Sequence[Pair]) -> list[Pair]:
    """The most of `pairs` whose second numbers rise."""
    ends, last, earlier = list[int](), list[int](), list[int]()
    for number, (_, second) in enumerate(pairs):
        length = bisect_left(ends, second)
        earlier.append(last[length - 1] if length else -1)
        ends[length : length + 1], last[length : length + 1] = [second], [number]
    found, number = list[Pair](), last[-1] if last else -1
    while number >= 0:
        found.append(pairs[number])
        number = earlier[number]
    return found[::-1]


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """The first of a kind goes with the first, the second with the second. That is safest if both have as many."""
    places: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, keys in enumerate((old, new)):
        for position, key in enumerate(keys):
            places[key][side].append(position)
    balanced = [both for both in places.values() if len(both[0]) == len(both[1])]
    return longest_rising(sorted(pair for both in balanced or places.values() for pair in zip(*both)))


def _compared(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """difflib starts from the longest run, which in a text that repeats itself may be a shifted one."""
    in_place = [(number, number) for number, (a, b) in enumerate(zip(old, new)) if a == b]
    runs = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    found = [(i + k, j + k) for i, j, size in runs for k in range(size)]
    return in_place if len(old) == len(new) and len(in_place) >= len(found) else found


def gaps(pairs: Sequence[Pair], old: range, new: range) -> Iterator[tuple[range, range]]:
    """What lies before each pair, and after the last."""
    old_start, new_start = old.start, new.start
    for old_stop, new_stop in (*pairs, (old.stop, new.stop)):
        yield range(old_start, old_stop), range(new_start, new_stop)
        old_start, new_start = old_stop + 1, new_stop + 1


def common(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """The positions of equal items."""
    found, pending = list[Pair](), [(range(len(old)), range(len(new)))]
    while pending:
        ours, theirs = pending.pop()
        for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
            while ours and theirs and old[ours[end]] == new[theirs[end]]:
                found.append((ours[end], theirs[end]))
                ours, theirs = ours[rest], theirs[rest]
        parts = old[ours.start : ours.stop], new[theirs.start : theirs.stop]
        if len(ours) * len(theirs) <= MOST_COMPARED:
            found += ((ours[i], theirs[j]) for i, j in _compared(*parts))
        elif anchors := [(ours[i], theirs[j]) for i, j in _anchors(*parts)]:
            found += anchors
            pending += filter(all, gaps(anchors, ours, theirs))
    return sorted(found)


def aligned(
    old: Sequence[T], new: Sequence[T], keys: Sequence[Callable[[T], Hashable]]
) -> Iterator[tuple[T, T]]:
    """Pairs with equal keys, in order. What the first key leaves over is matched by the next."""
    if not (old and new and keys):
        return
    key, *looser = keys
    pairs = common(list(map(key, old)), list(map(key, new)))
    for ours, theirs in gaps(pairs, range(len(old)), range(len(new))):
        yield from aligned(old[ours.start : ours.stop], new[theirs.start : theirs.stop], looser)
        if ours.stop < len(old):
            yield old[ours.stop], new[theirs.stop]
