"""Whether what a later state does on a trial is among the things that the first state allows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlirnb.debug.check.behaviour import PRINTED_NUMBERS, PRINTED_TEXT, Behaviour, CannotRun, Seen, Trial
from mlirnb.execution.comparison import Difference, differing, is_close, typical_size
from mlirnb.ir.elements import Array
from mlirnb.reference.budget import OutOfTime
from mlirnb.support.errors import RunError
from mlirnb.support.text import shortened

MOST_SAMPLES, FEWEST_SAMPLES = 24, 8
"""A number at the edge of a step, as in `floor`, lands on each side in about half of them."""
MARGIN, OWN_MARGIN = 1.2, 2
"""An element may be this many times as far from the exact result as any sample is, or as the first state is."""
UNDEFINED = "poison or never written"
PRINTED_DIGITS = 1e-5
GROSS = 0.25
"""Rounding that explains errors of this share of a value would explain a fault too."""


class SaysNothing(Exception):
    """The trial cannot tell right from wrong. Mostly, rounding alone could change so much that no fault would show."""


def is_integer(array: Array) -> bool:
    return array.dtype.kind in "biuO"


def unequal(want: Array, got: Array) -> Array:
    """Zeros have signs, and all NaNs are alike."""
    if is_integer(want) or is_integer(got):
        is_same_size = want.dtype.kind in "iu" and got.dtype.kind in "iu" and want.itemsize == got.itemsize
        return np.asarray(want != (got.view(want.dtype) if is_same_size else got))
    return np.asarray(
        ((want != got) | (np.signbit(want) != np.signbit(got))) & ((want == want) | (got == got))
    )


def strict_difference(name: str, first: Seen, later: Seen) -> Difference | None:
    """With no allowance for rounding. What is undefined in the first may be anything in the later."""
    matters = True if first.undefined is None else ~first.undefined
    if later.undefined is not None and (lost := np.asarray(later.undefined & matters)).any():
        return differing(name, first.values, later.values, lost, UNDEFINED)
    wrong = np.asarray(unequal(first.values, later.values) & matters)
    return differing(name, first.values, later.values, wrong) if wrong.any() else None


class Range:
    """Where rounding may take the elements of one array. Each sample widens it."""

    def __init__(self, own: Array, exact: Array, printed: bool) -> None:
        self._own, self.exact, self._slack = own, exact, PRINTED_DIGITS * printed
        self._low, self._high = own, own
        self._radius, self._flipped_zero = np.zeros(own.shape), np.zeros(own.shape, bool)
        self.is_open = np.zeros(own.shape, bool)
        """Where it is a matter of rounding whether the element is finite."""
        self.widen(exact)
        self.widen(own, OWN_MARGIN)

    def _rounded(self, numbers: Array) -> Array:
        return np.asarray(numbers).astype(self._own.dtype).astype(float)

    def widen(self, sample: Array, margin: float = MARGIN) -> None:
        if is_integer(self._own):
            self._low, self._high = np.minimum(self._low, sample), np.maximum(self._high, sample)
            return
        own, stored = self._own.astype(float), self._rounded(sample)
        self.is_open |= ~(np.isfinite(own) & np.isfinite(stored)) & unequal(own, stored)
        self._flipped_zero |= np.signbit(own) != np.signbit(stored)
        self._radius = np.fmax(self._radius, margin * abs(sample.astype(float) - self.exact))

    def holds(self, got: Array) -> Array:
        if is_integer(self._own):
            return (self._low <= got) & (got <= self._high)
        got = got.astype(float)
        reach = self._radius + self._slack * abs(self.exact) * (self.exact != np.round(self.exact))
        is_near = (self._rounded(self.exact - reach) <= got) & (got <= self._rounded(self.exact + reach))
        return self.is_open | (is_near & ((reach > 0) | self._flipped_zero))


@dataclass
class Baseline:
    """What the first state does on a trial."""

    trial: Trial
    behaviour: Behaviour
    sample: Callable[[int], Behaviour | None]
    """Runs it in wide floats: exactly for 0, and else with random errors. Gives `None` if it never rounds."""
    tolerance: float | None
    largest_error: float = 0
    """That was put down to rounding."""
    _ranges: dict[str, Range] = field(default_factory=dict)
    _samples: int = 0
    _is_unstable: bool = False
    """Whether rounding decides what runs: a shape, a call, or whether it fails."""

    def differences(self, actual: Behaviour) -> list[Difference]:
        """Raises `SaysNothing`."""
        if found := list(self._in_outline(actual)):
            self.require_stable()
            return found
        shared = (name for name in self.behaviour.arrays if name in actual.arrays and self._counts(name))
        return [found for name in shared if (found := self.difference(name, actual.arrays[name]))]

    def require_stable(self) -> None:
        """For when a state took another path."""
        while self._draw():
            pass
        if self._is_unstable:
            raise SaysNothing

    def _counts(self, name: str) -> bool:
        return not (self.behaviour.printed_undefined and name in (PRINTED_TEXT, PRINTED_NUMBERS))

    def _in_outline(self, actual: Behaviour) -> Iterator[Difference]:
        if actual.printed_undefined and not self.behaviour.printed_undefined:
            yield Difference(PRINTED_TEXT, "shows a value that is poison, or was never written")
        for (name, want), got in zip(self.behaviour.outline.items(), actual.outline.values()):
            if got != want and self._counts(name):
                same = next(
                    (i for i, (a, b) in enumerate(zip(got, want)) if a != b), min(len(got), len(want))
                )
                start = max(same - 60, 0)
                got, want = ("…" * bool(start) + shortened(text[start:], 160) for text in (got, want))
                yield Difference(name, f"is {got}, not {want}")
        for name, (want, _) in self.behaviour.arrays.items():
            got = actual.arrays.get(name, Seen(want)).values
            if got.shape != want.shape and name != PRINTED_NUMBERS:
                yield Difference(name, f"has the shape {got.shape}, not {want.shape}", want, got)

    def difference(self, name: str, actual: Seen) -> Difference | None:
        strict = strict_difference(name, self.behaviour.arrays[name], actual)
        if strict is None or strict.wrong is None:
            return None
        want, got, wrong = self.behaviour.arrays[name].values, actual.values, strict.wrong
        if strict.actual is None:
            # With `ninf`, what overflows in another order of a sum is poison.
            if (lost := self._beyond_rounding(name, wrong, lambda range_: range_.is_open)).any():
                return differing(name, want, got, lost, UNDEFINED)
            return self.difference(name, Seen(np.where(wrong, want, got)))
        if self.tolerance is None or is_integer(want):
            beyond = self._beyond_rounding(name, wrong, lambda range_: range_.holds(got))
        else:
            suspects = wrong & ~is_close(want, got, self.tolerance)
            beyond = self._beyond_rounding(name, suspects, lambda range_: range_.is_open)
        if beyond.any():
            return differing(name, want, got, beyond)
        if not is_integer(want):
            self._note_error(name, want.astype(float), got.astype(float), wrong)
        return None

    def _beyond_rounding(self, name: str, suspects: Array, explains: Callable[[Range], Array]) -> Array:
        """Draws samples until they explain all the suspects, or it is clear that they will not."""
        while True:
            wrong = np.asarray(suspects & ~explains(self._ranges[name]) if name in self._ranges else suspects)
            is_clear = self._samples > FEWEST_SAMPLES and wrong.sum() > max(wrong.size / 4, FEWEST_SAMPLES)
            if not wrong.any() or is_clear or not self._draw():
                break
        if wrong.any() and self._is_unstable and self.tolerance is None:
            raise SaysNothing
        return wrong

    def _draw(self) -> bool:
        """One more sample, if there can be."""
        if self._samples > MOST_SAMPLES or self._is_unstable:
            return False
        self._samples += 1
        try:
            if (sample := self.sample(self._samples - 1)) is None:
                return False
        except (RunError, CannotRun, OutOfTime):
            sample = None
        if sample is None or any(self._in_outline(sample)):
            self._is_unstable = True
            return False
        for name, (own, _) in self.behaviour.arrays.items():
            if (values := sample.arrays[name].values).shape != own.shape:
                continue
            if name in self._ranges:
                self._ranges[name].widen(values)
            else:
                self._ranges[name] = Range(own, values, name == PRINTED_NUMBERS)
        return True

    def _note_error(self, name: str, want: Array, got: Array, differs: Any) -> None:
        exact = self._ranges[name].exact if name in self._ranges else want
        error = np.where(differs, np.fmin(abs(got - want), abs(got - exact)), 0)
        is_gross = ~(error <= GROSS * np.fmax(abs(want), typical_size(want))) & differs
        if self.tolerance is None and is_gross.mean() > 0.5:
            raise SaysNothing
        largest = np.nanmax(abs(got - want), initial=0, where=differs)
        self.largest_error = max(self.largest_error, float(largest))
