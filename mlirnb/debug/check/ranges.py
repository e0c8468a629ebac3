"""Where rounding may take the elements of an array."""

import numpy as np

from mlirnb.ir.elements import Array, holds_integers

MARGIN, OWN_MARGIN = 1.2, 2
"""An element may be this many times as far from the exact result as any sample is, or as the first state is."""
PRINTED_DIGITS = 1e-5


def unequal(want: Array, got: Array) -> Array:
    """Zeros have signs, and all NaNs are alike."""
    if holds_integers(want) or holds_integers(got):
        is_same_size = want.dtype.kind in "iu" and got.dtype.kind in "iu" and want.itemsize == got.itemsize
        return np.asarray(want != (got.view(want.dtype) if is_same_size else got))
    return np.asarray(
        ((want != got) | (np.signbit(want) != np.signbit(got))) & ((want == want) | (got == got))
    )


class Range:
    """Each sample widens it."""

    def __init__(self, own: Array, exact: Array, printed: bool) -> None:
        self._own, self.exact = own, exact
        self._slack = PRINTED_DIGITS if printed else 0
        self._low, self._high = own, own
        self._radius, self._flipped_zero = np.zeros(own.shape), np.zeros(own.shape, bool)
        self.is_open = np.zeros(own.shape, bool)
        """Where it is a matter of rounding whether the element is finite."""
        self.widen(exact)
        self.widen(own, OWN_MARGIN)

    def _rounded(self, numbers: Array) -> Array:
        return np.asarray(numbers).astype(self._own.dtype).astype(float)

    def widen(self, sample: Array, margin: float = MARGIN) -> None:
        if holds_integers(self._own):
            self._low, self._high = np.minimum(self._low, sample), np.maximum(self._high, sample)
            return
        own, stored = self._own.astype(float), self._rounded(sample)
        self.is_open |= ~(np.isfinite(own) & np.isfinite(stored)) & unequal(own, stored)
        self._flipped_zero |= np.signbit(own) != np.signbit(stored)
        self._radius = np.fmax(self._radius, margin * abs(sample.astype(float) - self.exact))

    def widen_by_error(self, sample: Array, exact: Array) -> None:
        """By as much as another computation is off from its own exact result."""
        if holds_integers(self._own):
            self.widen(np.where(sample != exact, sample, self._own))
        else:
            error = np.where(np.isfinite(exact.astype(float)), sample.astype(float) - exact, 0)
            self.widen(self.exact + error)

    def holds(self, got: Array) -> Array:
        if holds_integers(self._own):
            return (self._low <= got) & (got <= self._high)
        got = got.astype(float)
        is_whole = self.exact == np.round(self.exact)
        reach = self._radius + np.where(is_whole, 0, self._slack) * abs(self.exact)
        is_near = (self._rounded(self.exact - reach) <= got) & (got <= self._rounded(self.exact + reach))
        return self.is_open | (is_near & ((reach > 0) | self._flipped_zero))
