"""Which of many values holds nearly the same numbers as a given one, perhaps in another layout."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from mlirnb.debug.values.mapping import KeptValue
from mlirnb.debug.values.measures import as_floats
from mlirnb.ir.elements import Array, holds_integers

SAMPLE, HIGHEST_RANK = 512, 4
"""A sample of each value is enough to tell them apart. Axes are reordered up to this rank."""
LEAST_CORRELATION = 0.8


class Likeness(NamedTuple):
    value: KeptValue
    axes: tuple[int, ...] | None
    """The order that the value's axes of more than one element must be put in, if not their own."""
    error: float
    """Relative to how much the value varies, so that two values are not alike just for having one mean."""


@cache
def _places(size: int) -> Array:
    return np.arange(size) if size <= SAMPLE else np.random.default_rng(0).choice(size, SAMPLE, replace=False)


def _sample(array: Array) -> Array:
    numbers = as_floats(array.flat[_places(array.size)])
    return np.clip(np.nan_to_num(numbers, posinf=0, neginf=0), -1e100, 1e100)


def _direction(sample: Array) -> Array:
    """The product of two of these is the samples' correlation."""
    centred = sample - sample.mean()
    length = np.linalg.norm(centred)
    return centred / length if length and np.ptp(sample) else 0 * centred


class Lookalikes:
    def __init__(self, values: Sequence[KeptValue]) -> None:
        self._by_size: dict[int, list[KeptValue]] = defaultdict(list)
        for value in values:
            self._by_size[value.array.size].append(value)
        self._samples = cache(self._take_samples)

    def _layouts(self, shape: tuple[int, ...]) -> Iterator[tuple[KeptValue, tuple[int, ...] | None, Array]]:
        for value in self._by_size[int(np.prod(shape))]:
            array = value.array.squeeze()
            yield value, None, array
            for axes in list(permutations(range(array.ndim) if array.ndim <= HIGHEST_RANK else ()))[1:]:
                if (turned := array.transpose(axes)).shape == shape:
                    yield value, axes, turned

    def _take_samples(self, shape: tuple[int, ...]) -> tuple[list[Likeness], Array, Array]:
        layouts = list(self._layouts(shape))
        samples = np.array([_sample(array) for *_, array in layouts])
        directions = np.array([_direction(sample) for sample in samples])
        return [Likeness(value, axes, 0) for value, axes, _ in layouts], samples, directions

    def nearest(self, array: Array) -> list[list[Likeness]]:
        """The best, and the next best. Each is a group of values that hold the very same numbers."""
        if not array.size or not self._by_size[array.size]:
            return []
        layouts, samples, directions = self._samples(array.squeeze().shape)
        sample = _sample(array)
        correlations = directions @ _direction(sample)
        if not (near := np.flatnonzero(correlations > LEAST_CORRELATION)).size:
            return []
        layouts, samples = [layouts[i] for i in near], samples[near]
        errors = np.sqrt(np.square(samples - sample).mean(1)) / samples.std(1)
        if holds_integers(array):
            # What is left once the best scale and zero point are taken out.
            fitted = np.sqrt(np.maximum(1 - correlations[near] ** 2, 0))
            errors = np.where([holds_integers(layout.value.array) for layout in layouts], errors, fitted)
        groups = []
        while len(groups) < 2 and np.isfinite(error := errors.min()):
            same = np.flatnonzero((samples == samples[errors.argmin()]).all(1))
            # A symmetric value fits in several layouts. The first will do.
            group = {layouts[i].value: layouts[i]._replace(error=float(error)) for i in same[::-1]}
            groups.append(list(group.values()))
            errors[same] = np.inf
        return groups
