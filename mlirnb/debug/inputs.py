"""Seeded arguments for a function, for when the user gives none."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from xdsl.ir import Attribute

from mlirnb.dialects.elements import Array
from mlirnb.dialects.types import (
    DYNAMIC,
    array_shape,
    bit_width,
    dtype_of,
    element_of,
    index,
    integer_range,
    is_float,
    is_scalar,
    is_unranked,
    is_unsigned,
)
from mlirnb.errors import Error
from mlirnb.reference.allocation import require_room

INTEGER_RANGES = ((-100, 100), (1, 7), (0, 2), (0, 0))
"""The widest shows the most. The narrower ones suit divisors, shifts and indices."""
USUAL_SIZES = (5, 8, 1)
RANDOM_TRIES = 150


def _array(
    rng: Any, type_: Attribute, sizes: Iterator[int], integers: tuple[int, int], positive: bool
) -> Array:
    if (dtype := dtype_of(type_)) is None:
        raise Error(f"mlirnb cannot make up an argument of type {type_}")
    shape = [
        next(sizes) if n == DYNAMIC else n for n in ([DYNAMIC] if is_unranked(type_) else array_shape(type_))
    ]
    require_room(shape, 16)
    if is_float(element_of(type_)):
        return np.asarray(rng.uniform(0.1, 1, shape) if positive else rng.standard_normal(shape)).astype(
            dtype
        )
    if is_scalar(type_) and type_ == index:
        return np.array(next(sizes) if integers[1] > 2 else integers[1])  # It is likely to count elements.
    width = bit_width(element_of(type_))
    low, high = integer_range(width, unsigned=is_unsigned(type_) or width == 1)
    numbers = rng.integers(
        0 if width == 1 else max(low, integers[0]), min(high, integers[1]), shape, endpoint=True
    )
    return np.asarray(numbers).astype(dtype)


def candidate_inputs(types: Sequence[Attribute], seed: int) -> Iterator[list[Array]]:
    """The most telling come first. The caller takes the first that the program accepts."""
    rng = np.random.default_rng(seed)
    static = [n for type_ in types for n in array_shape(type_) if n != DYNAMIC]
    varies = any(DYNAMIC in array_shape(type_) or is_unranked(type_) or type_ == index for type_ in types)
    sizes = list(dict.fromkeys([*USUAL_SIZES, *static] if varies else USUAL_SIZES[:1]))
    has_integers = not all(is_float(element_of(type_)) for type_ in types)
    for integers, size, positive in product(INTEGER_RANGES[: 4 if has_integers else 1], sizes, (False, True)):
        yield [_array(rng, type_, iter(lambda n=size: n, None), integers, positive) for type_ in types]
    any_size = iter(lambda: int(rng.choice([*sizes, *sizes, 2, 3, 4, 6, 7, 16])), None)
    for _ in range(RANDOM_TRIES * (varies or has_integers)):
        yield [_array(rng, type_, any_size, INTEGER_RANGES[rng.integers(4)], False) for type_ in types]
