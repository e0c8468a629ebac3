"""The sizes that a function's arguments leave open, and which of them the program wants equal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, islice
from math import prod

from xdsl.ir import Attribute

from mlirnb.ir.types import DYNAMIC, array_shape, index, is_unranked

Sizes = tuple[int, ...]
"""One for each slot: a dynamic dimension of an argument, or an `index` argument, which is likely to count elements."""

MOST_ELEMENTS, MOST_SPLITS = 2**17, 150


def open_shape(type_: Attribute) -> Sequence[int]:
    return [DYNAMIC] if is_unranked(type_) else array_shape(type_)


def resized(sizes: Sizes, slots: Iterable[int], size: int) -> Sizes:
    chosen = set(slots)
    return tuple(size if slot in chosen else old for slot, old in enumerate(sizes))


class Slots:
    def __init__(self, types: Sequence[Attribute], least: int) -> None:
        """No dimension is to be smaller than `least`."""
        self._types, self.least = types, least
        self.places: list[tuple[int, int | None]] = [
            (position, dimension)
            for position, type_ in enumerate(types)
            for dimension in ([None] if type_ == index else range(len(open_shape(type_))))
            if dimension is None or open_shape(type_)[dimension] == DYNAMIC
        ]
        """The argument and the dimension of each."""
        self.usual: Sizes = ()
        self.groups: list[set[int]] = []
        """Of slots that seem to have to be equal."""

    def __len__(self) -> int:
        return len(self.places)

    def shape(self, sizes: Sizes, position: int) -> list[int]:
        known = dict(zip(self.places, sizes))
        return [known.get((position, d), size) for d, size in enumerate(open_shape(self._types[position]))]

    def number(self, sizes: Sizes, position: int) -> int | None:
        """Of an `index` argument."""
        return dict(zip(self.places, sizes)).get((position, None))

    def settle_on(self, sizes: Sizes) -> None:
        self.usual = sizes
        self.groups = [
            {slot for slot, own in enumerate(sizes) if own == size} for size in dict.fromkeys(sizes)
        ]

    def are_modest(self, sizes: Sizes) -> bool:
        for position in {position for position, dimension in self.places if dimension is not None}:
            shape, usual = self.shape(sizes, position), self.shape(self.usual or (1,) * len(self), position)
            if min(shape) < self.least or prod(shape) > max(MOST_ELEMENTS, 16 * prod(usual)):
                return False
        return True

    def possible_splits(self) -> Iterator[set[int]]:
        """Parts of groups that may be free to differ from the rest, the likeliest first."""
        axes = dict.fromkeys(dimension for _, dimension in self.places)
        along_an_axis = (
            {slot for slot, place in enumerate(self.places) if place[1] == axis} for axis in axes
        )
        few = (set(slots) for count in range(1, len(self)) for slots in combinations(range(len(self)), count))
        for slots in islice(chain(along_an_axis, few), MOST_SPLITS):
            if any(slots < group for group in self.groups):
                yield slots

    def split(self, slots: set[int]) -> None:
        self.groups = [part for group in self.groups for part in (group - slots, group & slots) if part]
