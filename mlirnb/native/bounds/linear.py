"""Linear forms over integers of which only bounds are known."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from math import gcd

INDEX_RANGE = (-(2**63), 2**63 - 1)

_serial_numbers = count()


@dataclass(eq=False)
class Unknown:
    """An integer of which only bounds are known. Bounds refer to earlier unknowns alone."""

    low: int
    high: int
    lowers: Sequence[Linear] = ()
    uppers: Sequence[Linear] = ()
    scale: int = 1
    """`lowers` and `uppers` bound this multiple of it. That of a quotient is its divisor."""
    one_of: Sequence[Linear] = ()
    """It equals one of these, as a minimum does."""
    operands: Sequence[Linear] = ()
    """If it is a function of other forms, those."""
    value: Callable[[Sequence[int]], int] | None = None
    """If it is known before the kernel runs, this works it out from the kernel's arguments."""
    serial: int = field(default_factory=lambda: next(_serial_numbers))
    derived: dict[Hashable, Linear] = field(default_factory=dict)
    """Functions of it and of earlier unknowns, so that `n floordiv 6` is one unknown wherever it stands."""

    def __post_init__(self) -> None:
        inputs = [x for form in self.operands for x in form.terms]
        self.depth: int = max((x.depth + 1 for x in inputs), default=0)
        """How many functions within each other it takes."""
        self.varies_with: int = max(
            (x.varies_with for x in inputs), default=-1 if self.value else self.serial
        )
        """The serial number of the latest unknown that it is a function of, arguments aside."""


@dataclass(frozen=True)
class Linear:
    """A constant plus multiples of unknowns."""

    constant: int = 0
    terms: Mapping[Unknown, int] = field(default_factory=dict)

    @staticmethod
    def of(unknown: Unknown) -> Linear:
        return Linear(0, {unknown: 1})

    @staticmethod
    def anything(within: tuple[int, int] = INDEX_RANGE) -> Linear:
        return Linear.of(Unknown(*within))

    @staticmethod
    def between(lowers: Sequence[Linear], uppers: Sequence[Linear]) -> Linear:
        """A new unknown, at least each of `lowers` and at most each of `uppers`."""
        low = max([INDEX_RANGE[0], *(form.range[0] for form in lowers)])
        high = min([INDEX_RANGE[1], *(form.range[1] for form in uppers)])
        return Linear.of(Unknown(low, max(low, high), lowers, uppers))

    def __hash__(self) -> int:
        return hash((self.constant, frozenset(self.terms.items())))

    def __add__(self, other: Linear | int) -> Linear:
        if isinstance(other, int):
            return Linear(self.constant + other, self.terms)
        terms = {x: self.terms.get(x, 0) + other.terms.get(x, 0) for x in {**self.terms, **other.terms}}
        return Linear(self.constant + other.constant, {x: factor for x, factor in terms.items() if factor})

    def __mul__(self, factor: int) -> Linear:
        return Linear(self.constant * factor, {x: own * factor for x, own in self.terms.items() if factor})

    def __sub__(self, other: Linear | int) -> Linear:
        return self + other * -1

    def divided(self, divisor: int) -> Linear:
        """Rounded down. `divisor` is positive, and divides every factor."""
        return Linear(self.constant // divisor, {x: factor // divisor for x, factor in self.terms.items()})

    def without(self, unknown: Unknown) -> Linear:
        return Linear(self.constant, {x: factor for x, factor in self.terms.items() if x is not unknown})

    @property
    def known(self) -> int | None:
        return None if self.terms else self.constant

    @property
    def divisor(self) -> int:
        """The greatest number that it is plainly a multiple of, or 0 for 0."""
        return gcd(self.constant, *self.terms.values())

    @property
    def is_invariant(self) -> bool:
        return all(x.value for x in self.terms)

    @cached_property
    def range(self) -> tuple[int, int]:
        ends = [sorted((factor * x.low, factor * x.high)) for x, factor in self.terms.items()]
        low, high = (self.constant + sum(pair[side] for pair in ends) for side in (0, 1))
        tighter = self._range_by_remainder() or (low, high)
        return max(low, tighter[0]), min(high, tighter[1])

    def _range_by_remainder(self) -> tuple[int, int] | None:
        """In `n - 6 * (n floordiv 6)`, each term has a wide range, but the whole is a remainder."""
        for x, factor in self.terms.items():
            if x.scale > 1 and factor % x.scale == 0:
                times = factor // x.scale
                exact = self.without(x) + x.uppers[0] * times
                if len(exact.terms) < len(self.terms):
                    less, more = sorted((0, -times * (x.scale - 1)))
                    return exact.range[0] + less, exact.range[1] + more
        return None

    def fits(self, within: tuple[int, int] = INDEX_RANGE) -> bool:
        return within[0] <= self.range[0] and self.range[1] <= within[1]

    def at(self, arguments: Sequence[int]) -> int:
        """For an invariant form."""
        total = self.constant
        for unknown, factor in self.terms.items():
            assert unknown.value is not None
            total += factor * unknown.value(arguments)
        return total
