"""Whether what a later state does on a trial is among the things that the first state allows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlirnb.debug.check.behaviour import PRINTED_NUMBERS, PRINTED_TEXT, Behaviour, CannotRun, Seen, Trial
from mlirnb.debug.check.ranges import Range, unequal
from mlirnb.debug.check.user_values import aligned, is_object, objects_are_equal
from mlirnb.execution.comparison import Difference, differing, is_close, typical_size
from mlirnb.ir.elements import Array, holds_integers
from mlirnb.reference.budget import OutOfTime
from mlirnb.reference.equality import are_equal
from mlirnb.reference.objects import shown
from mlirnb.support.errors import RunError
from mlirnb.support.text import shortened

MOST_SAMPLES, FEWEST_SAMPLES = 24, 8
"""A number at the edge of a step, as in `floor`, lands on each side in about half of them."""
UNDEFINED = "poison or never written"
GROSS = 0.25
"""Rounding that explains errors of this share of a value would explain a fault too."""


class SaysNothing(Exception):
    """The trial cannot tell right from wrong. Mostly, rounding alone could change so much that no fault would show.

    Any other reason is its message.
    """


def strict_difference(name: str, first: Seen, later: Seen) -> Difference | None:
    """With no allowance for rounding. What is undefined in the first may be anything in the later."""
    matters = True if first.undefined is None else ~first.undefined
    if later.undefined is not None and (lost := np.asarray(later.undefined & matters)).any():
        return differing(name, first.values, later.values, lost, UNDEFINED)
    wrong = np.asarray(unequal(first.values, later.values) & matters)
    return differing(name, first.values, later.values, wrong) if wrong.any() else None


def _around(text: str, position: int) -> str:
    start = position - 60
    return "…" + shortened(text[start:], 160) if start > 0 else shortened(text, 160)


@dataclass
class Baseline:
    """What the first state does on a trial."""

    trial: Trial
    behaviour: Behaviour
    sample: Callable[[int], Behaviour | None]
    """Runs it in wide floats: exactly for 0, and else with random errors. Gives `None` if it never rounds."""
    sample_lowered: Callable[[int], Behaviour | None]
    """The same for the state in which a user's ops are lowered, if there is one that runs and rounds."""
    tolerance: float | None
    stated_error: float = 0
    largest_error: float = 0
    """That was put down to rounding."""
    _ranges: dict[str, Range] = field(default_factory=dict)
    _samples: int = 0
    _is_unstable: bool = False
    """Whether rounding decides what runs: a shape, a call, or whether it fails."""
    _met_extremes: bool = False
    _lowered_exactly: Behaviour | None = None
    _unstable_objects: set[str] = field(default_factory=set)
    """Those that rounding changes. It cannot be told by how much."""

    def differences(self, actual: Behaviour) -> list[Difference]:
        """Raises `SaysNothing`."""
        actual = self._aligned(actual)
        if found := list(self._in_outline(actual)):
            self.require_stable()
            return found
        shared = (name for name in self.behaviour.arrays if name in actual.arrays and self._counts(name))
        return [found for name in shared if (found := self.difference(name, actual.arrays[name]))]

    def require_stable(self) -> None:
        """For when a state took another path."""
        while self._draw():
            pass
        self._require_ordinary_floats()
        if self._is_unstable:
            raise SaysNothing

    def require_poison_known(self) -> None:
        """For when a state has poison, or fails as it might on poison."""
        if self.behaviour.may_miss_poison:
            raise SaysNothing("a user's op takes poison or unwritten memory, which it may pass on")

    def _require_ordinary_floats(self) -> None:
        if self._met_extremes:
            raise SaysNothing(
                "a user's op meets floats that are huge or not finite, on which the order of a sum matters"
            )

    def _aligned(self, actual: Behaviour) -> Behaviour:
        own = self.behaviour.arrays
        arrays = {name: aligned(name, own.get(name, seen), seen) for name, seen in actual.arrays.items()}
        return replace(actual, arrays=arrays)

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
                yield Difference(name, f"is {_around(got, same)}, not {_around(want, same)}")
        for name, (want, _) in self.behaviour.arrays.items():
            got = actual.arrays.get(name, Seen(want)).values
            if (
                got.shape != want.shape
                and name != PRINTED_NUMBERS
                and not (is_object(want) or is_object(got))
            ):
                yield Difference(name, f"has the shape {got.shape}, not {want.shape}", want, got)

    def difference(self, name: str, actual: Seen) -> Difference | None:
        if is_object(self.behaviour.arrays[name].values) or is_object(actual.values):
            return self._between_objects(name, actual)
        strict = strict_difference(name, self.behaviour.arrays[name], actual)
        if strict is None or strict.wrong is None:
            return None
        want, got, wrong = self.behaviour.arrays[name].values, actual.values, strict.wrong
        if strict.actual is None:
            self.require_poison_known()
            # With `ninf`, what overflows in another order of a sum is poison.
            if (lost := self._beyond_rounding(name, wrong, lambda range_: range_.is_open)).any():
                return differing(name, want, got, lost, UNDEFINED)
            return self.difference(name, Seen(np.where(wrong, want, got)))
        if self.tolerance is None or holds_integers(want):
            suspects = wrong & ~self._is_as_stated(want, got)
            beyond = self._beyond_rounding(name, suspects, lambda range_: range_.holds(got))
        else:
            suspects = wrong & ~is_close(want, got, self.tolerance)
            beyond = self._beyond_rounding(name, suspects, lambda range_: range_.is_open)
        if beyond.any():
            return differing(name, want, got, beyond)
        if not holds_integers(want):
            self._note_error(name, want.astype(float), got.astype(float), wrong)
        return None

    def _is_as_stated(self, want: Array, got: Array) -> Any:
        if not self.stated_error or want.dtype.kind != "f":
            return np.False_
        largest = float(np.max(abs(want), initial=0, where=np.isfinite(want)))
        with np.errstate(invalid="ignore"):
            return abs(got.astype(float) - want) <= self.stated_error * largest + float(
                np.finfo(want.dtype).smallest_normal
            )

    def _between_objects(self, name: str, actual: Seen) -> Difference | None:
        want, undefined = self.behaviour.arrays[name]
        if undefined is not None or (
            objects_are_equal(name, want, actual.values) and actual.undefined is None
        ):
            return None
        self.require_stable()
        if name in self._unstable_objects:
            raise SaysNothing("they are objects that rounding changes too, and `==` cannot tell by how much")
        if actual.undefined is not None:
            self.require_poison_known()
            return Difference(name, f"is {UNDEFINED}, not {shown(want[()])}")
        return Difference(
            name, f"is {shown(actual.values[()])}, not {shown(want[()])}", want, actual.values, np.array(True)
        )

    def _beyond_rounding(self, name: str, suspects: Array, explains: Callable[[Range], Array]) -> Array:
        """Draws samples until they explain all the suspects, or it is clear that they will not."""
        while True:
            wrong = np.asarray(suspects & ~explains(self._ranges[name]) if name in self._ranges else suspects)
            is_clear = self._samples > FEWEST_SAMPLES and wrong.sum() > max(wrong.size / 4, FEWEST_SAMPLES)
            if not wrong.any() or is_clear or not self._draw():
                break
        if wrong.any():
            self._require_ordinary_floats()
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
            values = sample.arrays[name].values
            if is_object(own) or is_object(values):
                if not are_equal(own[()], values[()]):
                    self._unstable_objects.add(name)
            elif values.shape != own.shape:
                continue
            elif name in self._ranges:
                self._ranges[name].widen(values)
            else:
                self._ranges[name] = Range(own, values, name == PRINTED_NUMBERS)
        self._met_extremes |= sample.met_extremes
        self._draw_lowered(self._samples - 1)
        return True

    def _draw_lowered(self, number: int) -> None:
        if number == 0:
            self._lowered_exactly = self.sample_lowered(0)
        elif self._lowered_exactly and (sample := self.sample_lowered(number)):
            exact = self._lowered_exactly.arrays
            for name in self._ranges.keys() & sample.arrays.keys() & exact.keys():
                pair = sample.arrays[name].values, exact[name].values
                if all(x.shape == self._ranges[name].exact.shape and not is_object(x) for x in pair):
                    self._ranges[name].widen_by_error(*pair)

    def _note_error(self, name: str, want: Array, got: Array, differs: Any) -> None:
        exact = self._ranges[name].exact if name in self._ranges else want
        error = np.where(differs, np.fmin(abs(got - want), abs(got - exact)), 0)
        is_gross = ~(error <= GROSS * np.fmax(abs(want), typical_size(want))) & differs
        if self.tolerance is None and is_gross.mean() > 0.5:
            raise SaysNothing
        largest = np.nanmax(abs(got - want), initial=0, where=differs)
        self.largest_error = max(self.largest_error, float(largest))
