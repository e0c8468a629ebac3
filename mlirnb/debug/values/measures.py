"""A few numbers that describe an array, or how far it is from another. Any element type will do."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from mlirnb.ir.elements import Array, holds_integers

BINS = 32


def compact(array: Array) -> Array:
    """Without the repeats of a broadcast. A splat of any size becomes one element."""
    return array[(*(slice(None if stride else 1) for stride in array.strides), ...)]


def as_floats(array: Array) -> Array:
    if array.dtype == object:
        array = np.asarray(np.clip(array, -(2**1023), 2**1023))
    with np.errstate(invalid="ignore"):  # a signalling NaN
        return np.asarray(array, np.float64)


def norm(numbers: Array) -> float:
    """The root of the mean square, without overflow."""
    largest = float(np.abs(numbers).max(initial=0))
    return largest * float(np.sqrt(np.mean(np.square(numbers / largest)))) if 0 < largest < inf else largest


@dataclass(frozen=True)
class Summary:
    """The range, the mean and the histogram are of the finite elements, and `None` or empty if there are none."""

    low: Any
    high: Any
    mean: float | None
    nans: int
    infinities: int
    histogram: list[int]

    @staticmethod
    def of(array: Array) -> Summary:
        distinct = compact(array).ravel()
        numbers, repeats = as_floats(distinct), array.size // max(distinct.size, 1)
        is_finite = np.isfinite(numbers)
        finite = numbers if is_finite.all() else numbers[is_finite]
        nans = int(np.isnan(numbers).sum())
        counts = nans * repeats, (numbers.size - finite.size - nans) * repeats
        if not finite.size:
            return Summary(None, None, None, *counts, [])
        low, high = float(finite.min()), float(finite.max())
        # On a scale of 1, neither a sum nor a difference can overflow.
        scale = max(-low, high) or 1.0
        unit, width = finite / scale, high / scale - low / scale
        ends = (int(distinct.min()), int(distinct.max())) if holds_integers(array) else (low, high)
        bins = int(min(ends[1] - ends[0] + 1, BINS)) if holds_integers(array) else BINS
        if width:
            places = np.minimum(((unit - low / scale) * (bins / width)).astype(np.intp), bins - 1)
            histogram = [int(count) * repeats for count in np.bincount(places, minlength=bins)]
        else:
            histogram = [finite.size * repeats]
        return Summary(*ends, float(unit.mean()) * scale, *counts, histogram)


@dataclass(frozen=True)
class Distance:
    """How far an array is from the one that it should be. All NaNs are alike."""

    differences: Array
    """By element. Infinite where only one of the two is finite, or their NaNs and infinities differ."""
    relative: float
    """The norm of the differences, over that of the finite elements that were wanted."""

    @staticmethod
    def between(wanted: Array, found: Array) -> Distance:
        want, got = as_floats(wanted), as_floats(found)
        with np.errstate(all="ignore"):
            gaps = got - want
        if holds_integers(wanted) and holds_integers(found) and np.abs([want, got]).max(initial=0) >= 2**53:
            gaps = as_floats(np.asarray(found.astype(object) - wanted.astype(object), object))
        elif not np.isfinite(gaps).all():
            is_same = (want == got) | (np.isnan(want) & np.isnan(got))
            gaps = np.where(is_same, 0, np.where(np.isnan(gaps), inf, gaps))
        gaps, is_finite = np.asarray(gaps), np.isfinite(want)
        error, size = norm(gaps), norm(np.where(is_finite, want, 0))
        if not error:
            return Distance(gaps, 0.0)
        return Distance(gaps, error / size if size else inf)

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.differences))

    @property
    def largest(self) -> float:
        return float(np.abs(self.differences).max(initial=0))
