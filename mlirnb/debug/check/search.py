"""Arguments for a function, from its types and the program's constants. Whether they suit it shows by running it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, count, islice, product
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Attribute, Operation

from mlirnb.debug.check.behaviour import CannotRun
from mlirnb.debug.check.numbers import ORDINARY, UNUSUAL, Numbers, Style, everywhere, stored
from mlirnb.dialects.elements import Array
from mlirnb.dialects.types import (
    DYNAMIC,
    array_shape,
    dtype_of,
    element_of,
    index,
    is_float,
    is_integer,
    is_memref,
    is_scalar,
    is_unranked,
    strides_of,
)
from mlirnb.reference.allocation import require_room

Sizes = tuple[int, ...]
"""One for each dynamic dimension of an argument, and for each `index` argument, which is likely to count elements."""

Attempt = Callable[[list[Any]], int | None]
"""Tries arguments. Gives `None` if they suit the program, and else how many ops it ran."""

USUAL_SIZES = (5, 8, 1)
ODD_SIZES = (0, 1, 67, 2, 3, 17, 131, 33, 7, 16, 257, 64, 1031, 4099)
"""Empty, tiny, a whole number of vectors, and a little past each likely tile."""
MOST_ELEMENTS, MOST_GUESSES, MOST_SPLITS, CORE_EDGES = 2**17, 3000, 150, 9
WITHOUT_ORDER = ("linalg.", "bufferization.")
"""On buffers that overlap, these may go in any order."""


def spaced(array: Array) -> Array:
    """The same elements, with a gap after each."""
    return np.repeat(array, 2, -1)[..., ::2]


def _by_turns(*streams: Iterator[Any]) -> Iterator[Any]:
    waiting = list(streams)
    while waiting:
        for stream in list(waiting):
            try:
                yield next(stream)
            except StopIteration:
                waiting.remove(stream)


class Search:
    """Its generators yield after each attempt, so that their caller decides when to stop."""

    def __init__(self, function: func.FuncOp, numbers: Numbers, attempt: Attempt) -> None:
        self._types, self._numbers, self._attempt = list(function.function_type.inputs), numbers, attempt
        for type_ in self._types:
            if dtype_of(type_) is None and not (is_integer(type_) and is_scalar(type_)):
                raise CannotRun(f"mlirnb cannot make up an argument of type {type_}")
        self._slots = sum(self._shape(t).count(DYNAMIC) + (t == index) for t in self._types)
        module: Operation | Any = function.get_toplevel_object()
        names = {op.name for op in module.walk()}
        self._least_size = int(any(name.startswith("tosa.") for name in names))  # TOSA has no empty tensors.
        self._may_overlap = not any(name.startswith(WITHOUT_ORDER) for name in names)
        self._sizes: list[Sizes] = []
        """Those that the program accepted. The first is the ordinary one."""
        self._groups: list[set[int]] = []
        """Of sizes that seem to have to be equal."""
        self._style = ORDINARY[0]

    @staticmethod
    def _shape(type_: Attribute) -> Sequence[int]:
        return [DYNAMIC] if is_unranked(type_) else array_shape(type_)

    def _shapes(self, sizes: Sizes) -> Iterator[tuple[list[int], int | None]]:
        """Of each argument, with its number if it is an `index`."""
        supply = iter(sizes)
        for type_ in self._types:
            yield (
                [next(supply) if n == DYNAMIC else n for n in self._shape(type_)],
                next(supply) if type_ == index else None,
            )

    def _arguments(self, sizes: Sizes, styles: Mapping[int, Style] = {}) -> list[Any]:
        arguments = []
        for position, (type_, (shape, number)) in enumerate(zip(self._types, self._shapes(sizes))):
            require_room(shape, 24)
            usual = self._style if number is None else everywhere(number)
            array = self._numbers.draw(styles.get(position, usual), type_, shape)
            arguments.append(array.item() if array.dtype == object else array)
        return arguments

    def _fits(self, sizes: Sizes) -> bool:
        dynamic = (
            s for (s, _), type_ in zip(self._shapes(sizes), self._types) if DYNAMIC in self._shape(type_)
        )
        ordinary = (
            s for (s, _), t in zip(self._shapes(self._sizes[0]), self._types) if DYNAMIC in self._shape(t)
        )
        return all(
            min(shape) >= self._least_size and prod(shape) <= max(MOST_ELEMENTS, 4 * prod(usual))
            for shape, usual in zip(dynamic, ordinary)
        )

    def ordinary(self) -> Iterator[bool]:
        """Plain arguments, the most telling first. It yields whether each suited, and goes on from the last."""
        static = [n for type_ in self._types for n in array_shape(type_) if n != DYNAMIC]
        known = [*static, *(n for n in self._numbers.constants if isinstance(n, int) and 0 < n <= 4096)]
        choices = list(dict.fromkeys([*USUAL_SIZES, *static] if self._slots else [0]))
        styles = ORDINARY[:2] if all(map(is_float, self._types)) else ORDINARY
        best, best_score = (), -1
        for self._style, size in product(styles, choices) if self._types else [(styles[0], 0)]:
            if (score := self._attempt(self._arguments(sizes := (size,) * self._slots))) is None:
                self._accept(sizes)
            elif score > best_score:
                best, best_score = (sizes, self._style), score
            yield score is None
        # Change a few sizes at a time, and keep those with which the program gets further.
        for _ in range(MOST_GUESSES if self._slots and best else 0):
            sizes, self._style = self._mutated(best[0], [*choices, *known, 0, 2, 3, 4, 6, 7, 16]), best[1]  # pyright: ignore
            self._style = self._numbers.pick([self._style, self._numbers.pick(styles)])
            if (score := self._attempt(self._arguments(sizes))) is None:
                self._accept(sizes)
            elif score >= best_score:
                best, best_score = (sizes, self._style), score
            yield score is None

    def _mutated(self, sizes: Sizes, choices: Sequence[int]) -> Sizes:
        rng, size = self._numbers.rng, max(self._numbers.pick(choices), self._least_size)
        changed = set(rng.integers(0, self._slots, rng.integers(1, 4)))
        result = tuple(size if slot in changed else old for slot, old in enumerate(sizes))
        return result if all(prod(shape) <= 2**24 for shape, _ in self._shapes(result)) else sizes

    def _accept(self, sizes: Sizes) -> None:
        self._sizes = [sizes]
        self._groups = [
            {slot for slot, own in enumerate(sizes) if own == size} for size in dict.fromkeys(sizes)
        ]

    def unusual(self) -> Iterator[Any]:
        """All kinds by turns, so that each has been tried whenever the time is up. It never ends."""
        sweeps = [self._all_alike(), self._one_at_a_time(), self._pairs_of_edges()]
        return _by_turns(self._splits(), self._odd_sizes(), *sweeps, self._at_random())

    def _resized(self, sizes: Sizes, slots: Any, size: int) -> Iterator[bool]:
        changed = tuple(size if slot in slots else old for slot, old in enumerate(sizes))
        if changed != sizes and self._fits(changed):
            if suits := self._attempt(self._arguments(changed)) is None:
                self._sizes.append(changed)
            yield suits

    def _splits(self) -> Iterator[bool]:
        """Learns which sizes may differ, by changing a few of them at once."""
        first, largest = self._sizes[0], range(1, self._slots)
        axes = [
            d
            for t in self._types
            for d, n in enumerate([*self._shape(t), *[DYNAMIC] * (t == index)])
            if n == DYNAMIC
        ]
        along_an_axis = ({slot for slot, own in enumerate(axes) if own == axis} for axis in sorted(set(axes)))
        subsets = (set(slots) for length in largest for slots in combinations(range(self._slots), length))
        for slots in islice((s for stream in (along_an_axis, subsets) for s in stream), MOST_SPLITS):
            if (group := next((group for group in self._groups if slots < group), None)) is None:
                continue
            size = first[min(slots)]
            for suits in (
                s for new in (size + 2, max(size - 2, 2)) for s in self._resized(first, slots, new)
            ):
                if suits and slots < group:
                    group -= slots
                    self._groups.append(slots)
                yield suits

    def _odd_sizes(self) -> Iterator[bool]:
        constants = [n for n in self._numbers.constants if isinstance(n, int) and 1 < n <= MOST_ELEMENTS]
        near = (size for n in constants for size in (n + 1, n, n - 1, 2 * n + 1))
        for size in dict.fromkeys(_by_turns(iter(ODD_SIZES), near)):
            for slots in [range(self._slots), *self._groups[: len(self._groups) * (len(self._groups) > 1)]]:
                yield from self._resized(self._sizes[0], slots, size)

    def _edges(self, position: int) -> Array:
        return self._numbers.edges(element_of(element_of(self._types[position])))

    def _with_edges(self, chosen: Mapping[int, int]) -> Any:
        styles = {p: everywhere(self._edges(p)[i % len(self._edges(p))]) for p, i in chosen.items()}
        return self._attempt(self._arguments(self._sizes[0], styles))

    def _all_alike(self) -> Iterator[Any]:
        positions = range(len(self._types))
        for i in range(max((len(self._edges(p)) for p in positions), default=0)):
            yield self._with_edges(dict.fromkeys(positions, i))

    def _one_at_a_time(self) -> Iterator[Any]:
        positions = range(len(self._types) * (len(self._types) > 1))
        for i in range(max((len(self._edges(p)) for p in positions), default=0)):
            yield from (self._with_edges({p: i}) for p in positions if i < len(self._edges(p)))

    def _pairs_of_edges(self) -> Iterator[Any]:
        for i, j in sorted(product(range(CORE_EDGES), repeat=2), key=max):
            yield from (
                self._with_edges({p: i, q: j}) for p, q in combinations(range(len(self._types))[:6], 2)
            )

    def _random_sizes(self) -> Sizes:
        pick, first = self._numbers.pick, self._sizes[0]
        if not self._slots or self._numbers.rng.random() < 0.6:
            return pick([first, *[sizes for sizes in self._sizes if sum(sizes) <= 8 * sum(first)]])
        sizes = list(first)
        for group in self._groups:
            size = pick([first[min(group)], pick(range(1, 10)), pick(range(1, 10)), pick(ODD_SIZES[:10])])
            sizes = [size if slot in group else old for slot, old in enumerate(sizes)]
        return tuple(sizes) if self._fits(tuple(sizes)) else first

    def _at_random(self) -> Iterator[Any]:
        pick, rng, positions = self._numbers.pick, self._numbers.rng, range(len(self._types))
        for turn in count():
            shared, share = UNUSUAL[turn % len(UNUSUAL)], pick([1, 1, 0.5])
            is_mixed = turn > len(UNUSUAL) and rng.random() < 0.5
            styles = {p: pick(UNUSUAL) if is_mixed else shared for p in positions if rng.random() < share}
            arguments = self._arguments(self._random_sizes(), styles)
            if len(arguments) > 1 and turn % 3 == 2:
                self._relate(
                    arguments, *rng.permutation(len(arguments))[:2], may_share=turn > 2 * len(UNUSUAL)
                )
            yield self._attempt(
                [self._laid_out(type_, x, arguments) for type_, x in zip(self._types, arguments)]
            )

    def _relate(self, arguments: list[Any], source: int, target: int, *, may_share: bool) -> None:
        """Makes one argument equal to another, nearly so, its opposite, or the very same buffer."""
        x, y, (type_, other) = (
            arguments[source],
            arguments[target],
            (self._types[p] for p in (source, target)),
        )
        if type(x) is not np.ndarray or (x.shape, x.dtype) != (np.shape(y), np.asarray(y).dtype):
            return
        if element_of(type_) != element_of(other) or x.dtype == bool:
            return
        if may_share and self._may_overlap and is_memref(type_) and type_ == other:
            arguments[target] = x
            return
        above = np.nextafter(x, np.array(np.inf, x.dtype)) if is_float(type_) else x + 1
        related = self._numbers.pick([x, x, above, -x])
        arguments[target] = np.array(stored(related, element_of(element_of(type_))))

    def _laid_out(self, type_: Attribute, array: Any, arguments: Sequence[Any]) -> Any:
        is_free = (
            is_memref(type_)
            and (strides_of(type_) or [1])[-1] is None
            and sum(x is array for x in arguments) == 1
        )
        return spaced(array) if is_free and self._numbers.rng.random() < 0.5 else array
