"""Making the arguments that show a fault as small and as plain as they can be."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from xdsl.ir import Attribute

from mlirnb.debug.check.search import spaced
from mlirnb.execution.comparison import Difference
from mlirnb.ir.elements import Array, holds_integers
from mlirnb.ir.types import DYNAMIC, array_shape, index

FEW_ELEMENTS = 16


def _gravity(difference: Difference) -> float:
    """The largest error as a share of the value, up to 1."""
    want, got, wrong = difference.expected, difference.actual, difference.wrong
    if want is None or got is None or wrong is None or holds_integers(want):
        return 1
    want, got = want[wrong].astype(float), got[wrong].astype(float)
    return float(np.where(want == got, 0, np.fmin(abs(got - want) / abs(want), 1)).max())


def is_as_telling(difference: Difference, original: Difference) -> bool:
    """A plainer input is no gain if it shows a gross fault only in the last digits, or in the sign of a zero."""
    return difference.what == original.what and _gravity(difference) >= _gravity(original) / 8


def _smaller(size: int) -> list[int]:
    """Ever nearer to `size`, so that the least that shows a fault is found by halves."""
    nearer = (size - (size >> shift) for shift in range(1, size.bit_length()))
    return [n for n in dict.fromkeys((1, 2, 3, *nearer)) if 0 < n < size]


def _complexity(number: Any) -> tuple[Any, ...]:
    return (number != 0 or bool(np.signbit(float(number))), number != 1, len(str(number)), abs(float(number)))


def _plainer(number: Any) -> list[Any]:
    """`number` is a NumPy scalar."""
    if number.dtype.kind in "iub":
        size, sign = abs(int(number)), 1 if number > 0 else -1
        # First fewer bits, and then fewer of them set.
        sizes = [*(size >> shift for shift in (32, 16, 8, 4, 1)), size & (size - 1)]
        if size < 2**8:
            sizes.append(size - 1)
        nearer = [sign * smaller for smaller in sizes]
    else:
        nearer = [float(f"{float(number):.{digits}g}") for digits in (1, 2, 3)]
    choices = (np.array(x).astype(number.dtype)[()] for x in (0, 1, -1, 2, *nearer))
    return [x for x in choices if _complexity(x) < _complexity(number)]


class _Shrinker:
    def __init__(
        self, types: Sequence[Attribute], arguments: Sequence[Any], shows: Callable[[list[Any]], bool]
    ) -> None:
        self._types, self.arguments, self._shows = types, list(arguments), shows

    def _accepts(self, changes: dict[int, Array]) -> bool:
        """A buffer that is passed twice stays one, and one with gaps keeps them."""
        by_identity = {}
        for position, new in changes.items():
            old = self.arguments[position]
            by_identity[id(old)] = new if old.flags.c_contiguous else spaced(new)
        arguments: list[Any] = [by_identity.get(id(x), x) for x in self.arguments]
        if shows := self._shows(arguments):
            self.arguments = arguments
        return shows

    def _sizes(self) -> list[tuple[int, int | None, int]]:
        """Each size that can change: its argument, its dimension or `None` for an index, and its value."""
        found: list[tuple[int, int | None, int]] = []
        for position, (type_, x) in enumerate(zip(self._types, self.arguments)):
            if type_ == index:
                found.append((position, None, int(x)))
            found += [(position, d, x.shape[d]) for d, n in enumerate(array_shape(type_)) if n == DYNAMIC]
        return found

    def _cut(self, sizes: Sequence[tuple[int, int | None, int]], size: int) -> dict[int, Array]:
        changes: dict[int, Array] = {}
        for position, d, _ in sizes:
            array: Any = changes.get(position, self.arguments[position])
            changes[position] = np.array(size) if d is None else array.take(range(size), d)
        return changes

    def _cuts(self) -> Iterator[dict[int, Array]]:
        sizes = self._sizes()
        for size in sorted({size for *_, size in sizes}, reverse=True):
            alike = [entry for entry in sizes if entry[2] == size]
            by_axis = [[entry for entry in alike if entry[1] == d] for d in {entry[1] for entry in alike}]
            for group in dict.fromkeys(map(tuple, [alike, *by_axis, *([entry] for entry in alike)])):
                yield from (self._cut(group, smaller) for smaller in _smaller(size))

    def cut_sizes(self) -> None:
        while any(map(self._accepts, self._cuts())):
            pass

    def _set(self, position: int, places: Any, number: Any) -> bool:
        old = self.arguments[position]
        changed = np.array(old, order="C")
        changed.reshape(-1)[places] = number
        return changed.tobytes() == old.tobytes() or self._accepts({position: changed})

    def make_uniform(self, position: int) -> None:
        array = self.arguments[position]
        if array.size > 1:
            for number in (0, 1, array.flat[0]):
                if self._set(position, ..., number):
                    return

    def clear_parts(self, position: int) -> None:
        """By halves, so that one element that matters among many is found in few runs."""
        array = self.arguments[position]
        if array.size < 2 or array.tobytes() == array.flat[0].tobytes() * array.size:
            return
        parts = [range(array.size)]
        while parts and len(parts) <= FEW_ELEMENTS:
            halves = (half for part in parts for half in (part[: len(part) // 2], part[len(part) // 2 :]))
            parts = [h for h in halves if not self._set(position, slice(h.start, h.stop), 0) and len(h) > 1]

    def make_plain(self, position: int) -> None:
        flat = self.arguments[position].ravel()
        is_uniform = flat.size and flat.tobytes() == flat[0].tobytes() * flat.size
        places = [slice(None)] if is_uniform else np.flatnonzero(flat)[:FEW_ELEMENTS, None]
        for place in places:
            while any(
                self._set(position, place, x) for x in _plainer(self.arguments[position].ravel()[place][0])
            ):
                pass


def shrink(
    types: Sequence[Attribute], arguments: Sequence[Any], shows: Callable[[list[Any]], bool]
) -> list[Any]:
    """`shows` says whether arguments still show the fault. Its `TimeoutError` settles for the best so far."""
    shrinker = _Shrinker(types, arguments, shows)
    arrays = [position for position, x in enumerate(arguments) if isinstance(x, np.ndarray)]
    try:
        shrinker.cut_sizes()
        # The last goes twice, since a number may get plainer once another has.
        for simplify in (
            shrinker.make_uniform,
            shrinker.clear_parts,
            shrinker.make_plain,
            shrinker.make_plain,
        ):
            for position in arrays:
                simplify(position)
    except TimeoutError:
        pass
    return shrinker.arguments
