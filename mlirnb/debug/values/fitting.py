"""The scale and zero point under which integers stand for floats. The IR holds neither, so they are fitted."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mlirnb.debug.values.measures import Distance, as_floats
from mlirnb.ir.elements import Array

FEWEST_TO_FIT = 8
"""Elements for each scale. A line fits a few points well, whatever they are."""


@dataclass(frozen=True)
class Fit:
    """The integers `q` stand for `scale * q + offset`. Both have one element, or one for each channel."""

    scale: Array
    offset: Array

    @staticmethod
    def of(floats: Array, integers: Array) -> Fit:
        """By least squares. There is a scale for each channel of the last axis only if that is far better."""
        want, have = as_floats(floats), as_floats(integers)
        whole = _by_column(want.reshape(-1, 1), have.reshape(-1, 1))
        if have.ndim < 2 or have.size < 2 * FEWEST_TO_FIT * have.shape[-1]:
            return whole
        each = _by_column(want.reshape(-1, have.shape[-1]), have.reshape(-1, have.shape[-1]))
        plain, finer = (Distance.between(want, fit(have)).relative for fit in (whole, each))
        return each if finer < plain / 3 else whole

    def __call__(self, integers: Array) -> Array:
        return as_floats(integers) * self.scale + self.offset

    def __str__(self) -> str:
        if self.scale.size > 1:
            return f"{self.scale.size} scales, by channel"
        scale, offset = self.scale.item(), self.offset.item()
        return f"scale {scale:.3g}, zero {round(-offset / scale):,}" if scale else "no scale fits"


def _by_column(want: Array, have: Array) -> Fit:
    known = np.isfinite(want)
    counts = np.maximum(known.sum(0), 1)
    want_mean, have_mean = (np.where(known, x, 0).sum(0) / counts for x in (want, have))
    want, have = np.where(known, want - want_mean, 0), np.where(known, have - have_mean, 0)
    spread = np.square(have).sum(0)
    # A negative scale would hide a wrong sign.
    scale = np.maximum((want * have).sum(0) / np.where(spread, spread, 1), 0)
    return Fit(scale, want_mean - scale * have_mean)
