"""Proves indices in bounds while a kernel is written, so that it need not check each access."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, islice

INDEX_RANGE = (-(2**63), 2**63 - 1)

MOST_CANDIDATES = 16
"""A `min` has several upper bounds, and each could be the one that works. Past this many tries, check instead."""

_serial_numbers = count()


@dataclass(eq=False)
class Unknown:
    """An integer of which only bounds are known. Bounds refer to earlier unknowns alone."""

    low: int
    high: int
    lowers: Sequence[Linear] = ()
    uppers: Sequence[Linear] = ()
    parameter: int | None = None
    """Its position among the kernel's arguments, if it is one."""
    serial: int = field(default_factory=lambda: next(_serial_numbers))


@dataclass(frozen=True, eq=False)
class Linear:
    """A constant plus multiples of unknowns."""

    constant: int = 0
    terms: Mapping[Unknown, int] = field(default_factory=dict)

    @staticmethod
    def between(
        lowers: Sequence[Linear], uppers: Sequence[Linear], within: tuple[int, int] = INDEX_RANGE
    ) -> Linear:
        """A new unknown, at least each of `lowers` and at most each of `uppers`."""
        low = max([within[0], *(form.range[0] for form in lowers)])
        high = min([within[1], *(form.range[1] for form in uppers)])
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
    def range(self) -> tuple[int, int]:
        ends = [sorted((factor * x.low, factor * x.high)) for x, factor in self.terms.items()]
        return self.constant + sum(low for low, _ in ends), self.constant + sum(high for _, high in ends)

    def fits(self, within: tuple[int, int] = INDEX_RANGE) -> bool:
        return within[0] <= self.range[0] and self.range[1] <= within[1]

    def at(self, arguments: Sequence[int]) -> int:
        """For a form whose unknowns are all parameters."""
        return self.constant + sum(factor * arguments[x.parameter or 0] for x, factor in self.terms.items())

    def least(self) -> Iterator[Linear]:
        """Forms that are at most this one, and have no unknowns but parameters."""
        inner = [x for x in self.terms if x.parameter is None]
        if not inner:
            yield self
            return
        latest = max(inner, key=lambda x: x.serial)
        factor = self.terms[latest]
        rest = self - Linear(0, {latest: factor})
        for bound in (
            (latest.lowers or [Linear(latest.low)])
            if factor > 0
            else (latest.uppers or [Linear(latest.high)])
        ):
            yield from (rest + bound * factor).least()


def conditions_for_nonnegative(form: Linear) -> list[Linear] | None:
    """`None` if `form` is never negative. Otherwise forms in the parameters, any of which shows it by not being."""
    if form.range[0] >= 0:
        return None
    candidates = list(islice(form.least(), MOST_CANDIDATES))
    if any(candidate.range[0] >= 0 for candidate in candidates):
        return None
    return [candidate for candidate in candidates if candidate.terms and candidate.range[1] >= 0]
