"""Linear forms over integers of which only bounds are known, and how to show that one is not negative."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, islice

INDEX_RANGE = (-(2**63), 2**63 - 1)

MOST_CANDIDATES, MOST_STEPS = 16, 256
"""A `min` has several upper bounds, and each could be the one that works. Past this much search, check instead."""

_serial_numbers = count()


@dataclass(eq=False)
class Unknown:
    """An integer of which only bounds are known. Bounds refer to earlier unknowns alone."""

    low: int
    high: int
    lowers: Sequence[Linear] = ()
    uppers: Sequence[Linear] = ()
    argument: int | None = None
    """Its position among the kernel's arguments, if it is one."""
    serial: int = field(default_factory=lambda: next(_serial_numbers))


@dataclass(frozen=True, eq=False)
class Linear:
    """A constant plus multiples of unknowns."""

    constant: int = 0
    terms: Mapping[Unknown, int] = field(default_factory=dict)

    @staticmethod
    def anything(within: tuple[int, int] = INDEX_RANGE) -> Linear:
        return Linear(0, {Unknown(*within): 1})

    @staticmethod
    def between(lowers: Sequence[Linear], uppers: Sequence[Linear]) -> Linear:
        """A new unknown, at least each of `lowers` and at most each of `uppers`."""
        low = max([INDEX_RANGE[0], *(form.range[0] for form in lowers)])
        high = min([INDEX_RANGE[1], *(form.range[1] for form in uppers)])
        return Linear(0, {Unknown(low, max(low, high), lowers, uppers): 1})

    def __add__(self, other: Linear | int) -> Linear:
        if isinstance(other, int):
            return Linear(self.constant + other, self.terms)
        terms = {x: self.terms.get(x, 0) + other.terms.get(x, 0) for x in {**self.terms, **other.terms}}
        return Linear(self.constant + other.constant, {x: factor for x, factor in terms.items() if factor})

    def __mul__(self, factor: int) -> Linear:
        return Linear(self.constant * factor, {x: own * factor for x, own in self.terms.items() if factor})

    def __sub__(self, other: Linear | int) -> Linear:
        return self + other * -1

    @property
    def known(self) -> int | None:
        return None if self.terms else self.constant

    @property
    def range(self) -> tuple[int, int]:
        ends = [sorted((factor * x.low, factor * x.high)) for x, factor in self.terms.items()]
        return self.constant + sum(low for low, _ in ends), self.constant + sum(high for _, high in ends)

    def fits(self, within: tuple[int, int] = INDEX_RANGE) -> bool:
        return within[0] <= self.range[0] and self.range[1] <= within[1]

    def at(self, arguments: Sequence[int]) -> int:
        """For a form whose unknowns are all arguments."""
        total = self.constant
        for unknown, factor in self.terms.items():
            assert unknown.argument is not None
            total += factor * arguments[unknown.argument]
        return total

    def least(self) -> Iterator[Linear]:
        """Forms that are at most this one, and have no unknowns but arguments.

        Each step puts a bound in the place of the latest unknown, so that earlier ones can still cancel.
        """
        pending: list[Linear] = [self]
        for _ in range(MOST_STEPS):
            if not pending:
                return
            form = pending.pop()
            inner = [x for x in form.terms if x.argument is None]
            if not inner:
                yield form
                continue
            latest = max(inner, key=lambda x: x.serial)
            factor = form.terms[latest]
            rest = form - Linear(0, {latest: factor})
            bounds, extreme = (latest.lowers, latest.low) if factor > 0 else (latest.uppers, latest.high)
            pending += (rest + bound * factor for bound in reversed(bounds or [Linear(extreme)]))


def conditions_for_nonnegative(form: Linear) -> list[Linear] | None:
    """`None` if `form` is never negative. Otherwise forms in the arguments, any of which shows it by not being."""
    if form.range[0] >= 0:
        return None
    candidates = list(islice(form.least(), MOST_CANDIDATES))
    if any(candidate.range[0] >= 0 for candidate in candidates):
        return None
    return [candidate for candidate in candidates if candidate.terms and candidate.range[1] >= 0]
