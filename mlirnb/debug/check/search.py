"""Arguments for a function, from its types and the program's constants. Only running it shows whether they suit it."""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations, count, product
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Attribute

from mlirnb.debug.check.behaviour import CannotRun
from mlirnb.debug.check.inferring import inferred_sizes
from mlirnb.debug.check.numbers import (
    UNUSUAL,
    Numbers,
    Style,
    alternating,
    between,
    everywhere,
    strong_diagonal,
)
from mlirnb.debug.check.sizes import MOST_ELEMENTS, Sizes, Slots, open_shape, resized
from mlirnb.ir.elements import Array
from mlirnb.ir.types import (
    DYNAMIC,
    array_shape,
    dtype_of,
    element_of,
    is_float,
    is_integer,
    is_memref,
    is_scalar,
    is_unranked,
    strides_of,
)
from mlirnb.reference.allocation import require_room

INTEGER_RANGES = ((-100, 100), (1, 7), (0, 2), (0, 0))
"""The widest shows the most. The narrower ones suit divisors, shifts and indices."""
ODD_SIZES = (0, 1, 67, 2, 3, 17, 131, 33, 7, 16, 257, 64, 1031, 4099)
"""Empty, tiny, a whole number of vectors, and a little past each likely tile."""
MOST_GUESSES, CORE_EDGES, MOST_PAIRED = 3000, 9, 6
NOT_MADE_UP = "cannot make up an argument"
WITHOUT_ORDER = ("linalg.", "bufferization.")
"""On buffers that overlap, these ops may go in any order."""


class Suitability(NamedTuple):
    """Whether arguments suit the program, and how far it got on them."""

    suits: bool
    ops_run: int = 0


Attempt = Callable[[list[Any]], Suitability]
"""Runs the program on these arguments."""


def spaced(array: Array) -> Array:
    """The same elements, with a gap after each."""
    return np.repeat(array, 2, -1)[..., ::2]


def by_turns(*streams: Iterator[Any]) -> Iterator[Any]:
    waiting = list(streams)
    while waiting:
        for stream in list(waiting):
            try:
                yield next(stream)
            except StopIteration:
                waiting.remove(stream)


class Search:
    """Its generators yield after each attempt, so that their caller decides when to stop."""

    def __init__(self, function: func.FuncOp, numbers: Numbers) -> None:
        self._types, self._numbers = list(function.function_type.inputs), numbers
        self._function = function
        self._positions = range(len(self._types))
        for type_ in self._types:
            if dtype_of(type_) is None and not (is_integer(type_) and is_scalar(type_)):
                raise CannotRun(f"mlirnb {NOT_MADE_UP} of type {type_}")
        names = numbers.op_names
        is_tosa = any(name.startswith("tosa.") for name in names)  # TOSA has no empty tensors.
        self._may_overlap = not any(name.startswith(WITHOUT_ORDER) for name in names)
        self._slots, self._style = Slots(self._types, least=1 if is_tosa else 0), between(*INTEGER_RANGES[0])
        self._counts = [n for n in numbers.constants if isinstance(n, int) and 1 < n <= MOST_ELEMENTS]

    def _arguments(self, sizes: Sizes, styles: Mapping[int, Style]) -> list[Any]:
        """Those that have no style are ordinary."""
        arguments = []
        for position, type_ in enumerate(self._types):
            require_room(shape := self._slots.shape(sizes, position), 64)
            number = self._slots.number(sizes, position)
            style = styles.get(position, self._style if number is None else everywhere(number))
            array = self._numbers.draw(style, type_, shape)
            arguments.append(array.item() if array.dtype == object else array)
        return arguments

    def ordinary(self, attempt: Attempt) -> Iterator[Suitability]:
        """Plain arguments, the most telling first. Unusual ones will start from the last that suited."""
        slots, pick = self._slots, self._numbers.pick
        ranges = INTEGER_RANGES[: 1 if all(map(is_float, self._types)) else None]
        planned = list(product(ranges, self._likely_sizes()))
        choices = [*{size for _, sizes in planned for size in sizes}, *self._counts, 0, 2, 3, 4, 6, 7, 16]
        best, most_ops = planned[0], -1
        guesses = MOST_GUESSES if slots else 0
        for turn in range(len(planned) + guesses if self._types else 1):
            if turn < len(planned):
                ends, sizes = planned[turn]
            else:
                # Change a few sizes of the arguments on which the program got furthest.
                changed = [pick(range(len(slots))) for _ in range(pick((1, 2, 3)))]
                ends, sizes = pick([best[0], pick(ranges)]), resized(best[1], changed, pick(choices))
            if turn and not slots.are_modest(sizes):
                continue
            fit = self._try_style(attempt, sizes, between(*ends))
            yield fit
            if fit.suits or turn < len(planned):  # Positive floats suit a logarithm, a root or an assert.
                yield self._try_style(attempt, sizes, between(*ends, positive=True))
            if not fit.suits and "stablehlo.cholesky" in self._numbers.op_names:
                yield self._try_style(attempt, sizes, strong_diagonal)
            if fit.ops_run >= most_ops:
                best, most_ops = (ends, sizes), fit.ops_run

    def _likely_sizes(self) -> list[Sizes]:
        slots = self._slots
        static = [n for type_ in self._types for n in array_shape(type_) if n not in (DYNAMIC, 1)]
        first, *smaller = (inferred_sizes(self._function, slots, size) for size in (5, 2, 1))
        alike = [(size,) * len(slots) for size in (5, 8, *static)]
        # An index may also be a subscript or an offset, which the sizes must leave room for.
        roomy = [tuple(3 if d is None else size for _, d in slots.places) for size in (8, 67)]
        return list(dict.fromkeys([first, *alike, *roomy, *smaller, (1,) * len(slots)]))

    def _try_style(self, attempt: Attempt, sizes: Sizes, style: Style) -> Suitability:
        styled = [position for position in self._positions if (position, None) not in self._slots.places]
        if (fit := attempt(self._arguments(sizes, dict.fromkeys(styled, style)))).suits:
            self._style = style
            self._slots.settle_on(sizes)
        return fit

    def unusual(self, attempt: Attempt) -> Iterator[Suitability]:
        """All kinds by turns, so that each has been tried whenever the time is up. It never ends."""
        kinds = [
            self._odd_sizes(),
            self._all_alike(),
            self._one_at_a_time(),
            self._pairs(),
            self._at_random(),
        ]
        return by_turns(self._splits(attempt), *(map(attempt, kind) for kind in kinds))

    def _splits(self, attempt: Attempt) -> Iterator[Suitability]:
        """Learns which sizes may be unequal. Not from 0 or 1, which many ops take for any size."""
        slots = self._slots
        for part in slots.possible_splits():
            size = slots.usual[min(part)]
            for sizes in (resized(slots.usual, part, other) for other in (size + 2, max(size - 2, 2))):
                if sizes != slots.usual and slots.are_modest(sizes):
                    if (fit := attempt(self._arguments(sizes, {}))).suits:
                        slots.split(part)
                    yield fit

    def _odd_sizes(self) -> Iterator[list[Any]]:
        slots, near = self._slots, (size for n in self._counts for size in (n + 1, n, n - 1, 2 * n + 1))
        if not slots:
            return
        for size in dict.fromkeys(by_turns(iter(ODD_SIZES), near)):
            choices = (resized(slots.usual, group, size) for group in [range(len(slots)), *slots.groups])
            yield from (
                self._arguments(sizes, {}) for sizes in dict.fromkeys(choices) if slots.are_modest(sizes)
            )

    def _edges(self, position: int) -> Array:
        return self._numbers.edges(element_of(element_of(self._types[position])))

    def _with_edges(self, chosen: Mapping[int, int]) -> list[Any]:
        """By position, the number of the edge that fills the argument."""
        styles = {p: everywhere(self._edges(p).take(number, mode="wrap")) for p, number in chosen.items()}
        return self._arguments(self._slots.usual, styles)

    def _edge_numbers(self) -> range:
        return range(max(len(self._edges(position)) for position in self._positions))

    def _all_alike(self) -> Iterator[list[Any]]:
        return (self._with_edges(dict.fromkeys(self._positions, number)) for number in self._edge_numbers())

    def _one_at_a_time(self) -> Iterator[list[Any]]:
        if len(self._types) < 2:
            return
        for number, position in product(self._edge_numbers(), self._positions):
            if number < len(self._edges(position)):
                yield self._with_edges({position: number})

    def _pairs(self) -> Iterator[list[Any]]:
        """Each two of the first edges: in two arguments, and side by side in one."""
        for numbers in sorted(product(range(CORE_EDGES), repeat=2), key=max):
            for positions in combinations(self._positions[:MOST_PAIRED], 2):
                yield self._with_edges(dict(zip(positions, numbers)))
            arrays = (p for p in self._positions if open_shape(self._types[p]))
            if styles := {p: alternating(self._edges(p).take(numbers, mode="wrap")) for p in arrays}:
                yield self._arguments(self._slots.usual, styles)

    def _random_sizes(self) -> Sizes:
        slots, pick = self._slots, self._numbers.pick
        sizes = slots.usual
        if not pick((True, False)):
            return sizes
        for group in slots.groups:
            sizes = resized(sizes, group, pick([sizes[min(group)], *range(1, 10), pick(ODD_SIZES[:10])]))
        return sizes if slots.are_modest(sizes) else slots.usual

    def _at_random(self) -> Iterator[list[Any]]:
        pick, rng = self._numbers.pick, self._numbers.rng
        for turn in count():
            rounds, place = divmod(turn, len(UNUSUAL))
            is_mixed, share = rounds and pick((True, False)), pick((1, 1, 0.5))
            chosen = [position for position in self._positions if rng.random() < share]
            styles = {position: pick(UNUSUAL) if is_mixed else UNUSUAL[place] for position in chosen}
            arguments = self._arguments(self._random_sizes(), styles)
            arguments = list(map(self._laid_out, self._types, arguments))
            if len(self._types) > 1 and pick((True, False, False)):
                self._relate(arguments, *rng.permutation(len(arguments))[:2], may_share=rounds > 1)
            yield arguments

    def _laid_out(self, type_: Attribute, array: Any) -> Any:
        """In one of the ranks and layouts that the type leaves open."""
        if is_unranked(type_):
            return np.resize(array, self._numbers.pick([array.shape, (), (2, 3), (3, 1, 2), (2, 2, 2, 2)]))
        has_any_stride = is_memref(type_) and (strides_of(type_) or [1])[-1] is None
        return spaced(array) if has_any_stride and self._numbers.pick((True, False)) else array

    def _relate(self, arguments: list[Any], source: int, target: int, *, may_share: bool) -> None:
        """Makes one argument equal to another, nearly so, its opposite, or the very same buffer."""
        x, type_, other = arguments[source], self._types[source], self._types[target]
        if element_of(type_) != element_of(other) or np.shape(x) != np.shape(arguments[target]):
            return
        if may_share and self._may_overlap and is_memref(type_) and type_ == other:
            arguments[target] = x
        elif isinstance(x, np.ndarray) and x.dtype != bool:
            above = np.nextafter(x, np.array(np.inf, x.dtype)) if is_float(type_) else x + 1
            related = self._numbers.pick([x, x, above, -x])
            arguments[target] = self._numbers.draw(everywhere(related), type_, x.shape)
