"""Which of many values holds nearly the same numbers as a given one, perhaps in another layout."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from mlirnb.debug.measures import as_floats, is_whole
from mlirnb.debug.values import Value
from mlirnb.dialects.elements import Array

SAMPLE, HIGHEST_RANK = 512, 4
"""A sample of each value is enough to tell them apart. Axes are reordered up to this rank."""


class Likeness(NamedTuple):
    value: Value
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


class Lookalikes:
    def __init__(self, values: Sequence[Value]) -> None:
        self._by_size: dict[int, list[Value]] = defaultdict(list)
        for value in values:
            self._by_size[value.array.size].append(value)
        self._samples = cache(self._take_samples)

    def _layouts(self, shape: tuple[int, ...]) -> Iterator[tuple[Value, tuple[int, ...] | None, Array]]:
        for value in self._by_size[int(np.prod(shape))]:
            yield value, None, (array := value.array.squeeze())
            for axes in list(permutations(range(array.ndim) if array.ndim <= HIGHEST_RANK else ()))[1:]:
                if (turned := array.transpose(axes)).shape == shape:
                    yield value, axes, turned

    def _take_samples(self, shape: tuple[int, ...]) -> tuple[list[Likeness], Array]:
        layouts = list(self._layouts(shape))
        samples = np.array([_sample(array) for *_, array in layouts])
        return [Likeness(value, axes, 0) for value, axes, _ in layouts], samples

    def nearest(self, array: Array) -> list[list[Likeness]]:
        """The best, and the next best. Each is a group of values that hold the very same numbers."""
        layouts, samples = self._samples(array.squeeze().shape)
        if not layouts or not array.size:
            return []
        sample, centred = _sample(array), samples - samples.mean(1, keepdims=True)
        gaps = samples - sample
        if is_whole(array) and (spread := np.square(sample := sample - sample.mean()).sum()):
            fitted = centred - np.maximum(centred @ sample / spread, 0)[:, None] * sample
            gaps = np.where([[is_whole(layout.value.array)] for layout in layouts], gaps, fitted)
        sizes = np.linalg.norm(centred, axis=1)
        errors = np.where(sizes > 0, np.linalg.norm(gaps, axis=1) / np.where(sizes, sizes, 1), np.inf)
        groups = []
        while len(groups) < 2 and np.isfinite(error := errors.min()):
            same = np.flatnonzero((samples == samples[errors.argmin()]).all(1))
            # A symmetric value fits in several layouts. The first will do.
            group = {layouts[i].value: layouts[i]._replace(error=float(error)) for i in same[::-1]}
            groups.append(list(group.values()))
            errors[same] = np.inf
        return groups
