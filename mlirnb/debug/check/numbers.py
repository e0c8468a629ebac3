"""The numbers that are worth trying: each type's edges, the program's own constants, and random ones."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from math import log
from typing import Any

import ml_dtypes
import numpy as np
from xdsl.dialects.builtin import AffineMapAttr, AffineSetAttr, ArrayAttr, DenseArrayBase
from xdsl.ir import Attribute, Operation

from mlirnb.debug.check.roundings import FUSED, PRODUCTS, SUMS
from mlirnb.ir.affine_expressions import Constant, expressions_of
from mlirnb.ir.elements import Array, holds_integers, to_array
from mlirnb.ir.types import DYNAMIC, bit_width, dtype_of, element_of, integer_range, is_float, shape_of
from mlirnb.reference.numbers import rounded, wrapped

MOST_CONSTANTS, LARGEST_TABLE = 64, 16
"""A larger constant is data, such as weights, and no threshold."""

Style = Callable[["Numbers", Attribute, Sequence[int]], Any]
"""Gives numbers for an array of the element type and shape."""


def _float_edges(element: Attribute) -> list[float]:
    limits = ml_dtypes.finfo(dtype_of(element))
    greatest, least, eps = float(limits.max), float(limits.smallest_normal), float(limits.eps)
    sizes = [
        *(0.0, 1, np.inf, greatest, 0.5, 2, float(limits.smallest_subnormal), 1.5, 2.5, 4, 3, 0.1, least),
        # Where rounding to a whole number goes wrong: just below a half, and where the fractions end.
        *(0.5 - eps / 4, 1 + eps, 1 - eps / 2, 0.5 / eps + 0.5, 1 / eps + 1, 2 / eps),
        # Where a square or an exponential leaves the type's range.
        *(2 * greatest**0.5, least**0.5 / 2, *(log(greatest) * share + 0.25 for share in (1, 0.5))),
        *(10.0**power for power in (1, 2, 3, 5, 10, -3, -5, -9, -17)),
        # Where a conversion leaves the range of an integer.
        *(2.0**bits - less for bits in (7, 8, 15, 16, 31, 32, 63, 64) for less in (0, 0.5)),
    ]
    signed = [sign * size for size in sizes if size <= greatest or size == np.inf for sign in (1, -1)]
    return [*signed[:6], np.nan, *signed[6:]]


def _integer_edges(element: Attribute) -> list[int]:
    width = bit_width(element)
    least, greatest = integer_range(width)
    powers = [
        2**bits
        for bits in (3, 4, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, width // 2, width - 2)
        if 0 < bits < width
    ]
    near = [sign * (power + step) for power in powers for sign in (1, -1) for step in (0, -1, 1)]
    return [0, 1, -1, least, greatest, 2, -2, 3, -3, least + 1, greatest - 1, width, width - 1, 5, -5, *near]


def _numbers_in(attribute: Attribute) -> Iterable[Any]:
    if isinstance(attribute, ArrayAttr):
        return chain.from_iterable(map(_numbers_in, attribute))  # pyright: ignore
    if isinstance(attribute, DenseArrayBase):
        return attribute.get_values()[:LARGEST_TABLE]
    if isinstance(attribute, AffineMapAttr | AffineSetAttr):
        parts = (part for whole in expressions_of(attribute.data) for part in whole.dfs())
        return [part.value for part in parts if isinstance(part, Constant)]
    if (array := to_array(attribute)) is None or not array.size:
        return ()
    numbers = array.flat[: LARGEST_TABLE + 1 if any(array.strides) else 1]
    if len(numbers) > LARGEST_TABLE:
        return ()
    return numbers.astype(object if holds_integers(array) else float).tolist()


def _constants_in(ops: Sequence[Operation]) -> Iterator[Any]:
    for inner in (inner for op in ops for inner in op.walk()):
        for name, attribute in inner.properties.items():
            if name not in ("operandSegmentSizes", "predicate"):
                yield from _numbers_in(attribute)
        yield from (size for result in inner.results for size in shape_of(result))


def _stored(numbers: Any, element: Attribute) -> Array:
    return rounded(np.asarray(numbers, float), element) if is_float(element) else wrapped(numbers, element)


class Numbers:
    def __init__(self, programs: Sequence[Sequence[Operation]], seed: int) -> None:
        """`programs` are the ops that may run, in each of the states that are compared."""
        self.rng = np.random.default_rng(seed)
        found = [dict.fromkeys(x for x in _constants_in(ops) if x == x and x != DYNAMIC) for ops in programs]
        # Those that only one of the programs holds are the likeliest to matter.
        ranked = sorted(dict.fromkeys(chain(*found)), key=lambda x: sum(x in own for own in found))
        self.constants: list[Any] = [x for x in ranked if abs(x) != np.inf][:MOST_CONSTANTS]
        self.op_names = names = {inner.name for ops in programs for op in ops for inner in op.walk()}
        self._may_fuse = bool(names & FUSED or (names & SUMS and names & PRODUCTS))
        self.edges = cache(self._edges)

    def _edges(self, element: Attribute) -> Array:
        """The most telling come first: each type's own, and after the first few, by turns with the constants."""
        if is_float(element):
            own, exact = _float_edges(element), _stored(self.constants, element)
            beside = (np.nextafter(exact, np.array(end, exact.dtype)) for end in (np.inf, -np.inf))
            near = np.stack([exact, *beside, -exact], 1).astype(float).ravel().tolist()
        else:
            own = _integer_edges(element)
            near = [n for x in map(int, self.constants) for n in (x, x + 1, x - 1, -x)]
        mixed = chain(own[:9], *zip(near, own[9:]), near[len(own) - 9 :], own[9 + len(near) :])
        numbers = self._judgeable(_stored(np.array(list(mixed), object), element))
        firsts = {x if numbers.dtype == object else x.tobytes(): x for x in numbers}
        return np.array(list(firsts.values()), numbers.dtype)

    def _judgeable(self, numbers: Array) -> Array:
        """With no wider float to compute in, what a fused product does at the ends of f64 cannot be told."""
        if numbers.dtype != np.float64 or not self._may_fuse:
            return numbers
        is_ordinary = np.isfinite(numbers) & (numbers != 0)
        return np.where(is_ordinary, np.copysign(np.clip(abs(numbers), 1e-30, 1e30), numbers), numbers)

    def draw(self, style: Style, typed: Attribute, shape: Sequence[int]) -> Array:
        element = element_of(element_of(typed))
        numbers = np.broadcast_to(style(self, element, shape), shape)
        return np.array(self._judgeable(_stored(numbers, element)), order="C")

    def pick(self, choices: Sequence[Any]) -> Any:
        return choices[int(self.rng.integers(len(choices)))]

    def edge(self, element: Attribute, shape: Sequence[int] = ()) -> Any:
        """The earlier ones more often."""
        edges = self.edges(element)
        return edges[(len(edges) * self.rng.random(shape) ** 2.5).astype(int)]


def between(low: int, high: int, *, positive: bool = False) -> Style:
    """Integers in this range, and floats of about 1."""

    def style(numbers: Numbers, element: Attribute, shape: Sequence[int]) -> Any:
        if is_float(element):
            return numbers.rng.uniform(0.1, 1, shape) if positive else numbers.rng.standard_normal(shape)
        return numbers.rng.integers(low, high, shape, endpoint=True)

    return style


def strong_diagonal(numbers: Numbers, element: Attribute, shape: Sequence[int]) -> Any:
    """Square matrices of floats are positive definite."""
    plain = between(0, 2, positive=True)(numbers, element, shape)
    return plain + shape[-1] * np.eye(shape[-2], shape[-1]) if is_float(element) and len(shape) > 1 else plain


def everywhere(number: Any) -> Style:
    return lambda numbers, element, shape: number


def alternating(pair: Array) -> Style:
    """Two numbers, as on a chessboard."""
    return lambda numbers, element, shape: pair[sum(np.indices(shape, sparse=True)) % 2]


def _any_bits(numbers: Numbers, element: Attribute, shape: Sequence[int]) -> Any:
    """Floats of any size, and integers of full width."""
    if not is_float(element):
        return numbers.rng.integers(-(2**63), 2**63 - 1, shape)
    limits = ml_dtypes.finfo(dtype_of(element))
    exponents = numbers.rng.integers(limits.minexp, limits.maxexp - 1, shape)
    return numbers.rng.uniform(-2, 2, shape) * 2.0**exponents


def _any_scale(numbers: Numbers, element: Attribute, shape: Sequence[int]) -> Any:
    """All of about one size."""
    if is_float(element):
        return numbers.rng.standard_normal(shape) * 2.0 ** round(numbers.rng.normal(2, 7))
    return _any_bits(numbers, element, shape) >> (63 - numbers.rng.integers(min(bit_width(element), 64)))


def _huge(numbers: Numbers, element: Attribute, shape: Sequence[int]) -> Any:
    """Such that the sum of two may overflow."""
    if not is_float(element):
        return _any_bits(numbers, element, shape)
    return numbers.rng.uniform(-1, 1, shape) * float(ml_dtypes.finfo(dtype_of(element)).max)


def _small(numbers: Numbers, element: Attribute, shape: Sequence[int]) -> Any:
    """Many are equal, and floats are whole or halves."""
    reach = numbers.pick((1, 2, 4, 9, 40))
    drawn = numbers.rng.integers(-reach * numbers.rng.integers(2), reach, shape, endpoint=True)
    return drawn / numbers.pick((1, 2)) if is_float(element) else drawn


def _far_from_zero(numbers: Numbers, element: Attribute, shape: Sequence[int]) -> Any:
    centre = numbers.pick((-1, 1)) * 10 ** numbers.rng.integers(1, 5)
    return centre + between(-9, 9)(numbers, element, shape)


def _few_edges(numbers: Numbers, element: Attribute, shape: Sequence[int]) -> Any:
    plain = _stored(between(0, 9)(numbers, element, shape), element)
    return np.where(numbers.rng.random(shape) * plain.size < 2, numbers.edge(element, shape), plain)


def _two_edges(numbers: Numbers, element: Attribute, shape: Sequence[int]) -> Any:
    return numbers.edge(element, [2])[numbers.rng.integers(0, 2, shape)]


def _from_constants(numbers: Numbers, element: Attribute, shape: Sequence[int]) -> Any:
    """What makes a sum or a product of the program's meet another constant, or the end of its type."""
    ends = [] if is_float(element) else integer_range(bit_width(element))
    a, b = (numbers.pick(choices or [1]) for choices in ([*numbers.constants, *ends], numbers.constants))
    number = numbers.pick([a + b, a - b, a * b, (a / b if is_float(element) else a // b) if b else a])
    if is_float(element):
        return float(number)
    return np.array(int(number) + numbers.pick((-1, 0, 1)) if abs(number) < np.inf else 0, object)


UNUSUAL: list[Style] = [
    Numbers.edge,
    _any_scale,
    _small,
    _few_edges,
    _any_bits,
    _two_edges,
    _far_from_zero,
    _from_constants,
    _huge,
    lambda numbers, element, shape: numbers.edge(element),
]
