"""How to show that a form is not negative: put a bound in the place of one unknown after another."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import gcd

from mlirnb.native.bounds.linear import Linear, Unknown

MOST_STEPS, MOST_DEPTH = 256, 40
"""A `min` has several upper bounds, and each could be the one that works. Past this much search, check instead."""


@dataclass(frozen=True)
class AnyOf:
    parts: tuple[Condition, ...]


@dataclass(frozen=True)
class AllOf:
    parts: tuple[Condition, ...]


Condition = bool | Linear | AnyOf | AllOf
"""On a kernel's arguments. An invariant form stands for the condition that it is not negative."""


def holds(condition: Condition, arguments: Sequence[int]) -> bool:
    if isinstance(condition, Linear):
        return condition.at(arguments) >= 0
    if isinstance(condition, bool):
        return condition
    quantifier = any if isinstance(condition, AnyOf) else all
    return quantifier(holds(part, arguments) for part in condition.parts)


def joined(kind: type[AnyOf | AllOf], parts: Iterable[Condition]) -> Condition:
    """It stops at the first part that decides the whole."""
    deciding, open_parts = kind is AnyOf, {}
    for part in parts:
        if part is deciding:
            return deciding
        if not isinstance(part, bool):
            open_parts[part] = None
    return kind(tuple(open_parts)) if len(open_parts) > 1 else next(iter(open_parts), not deciding)


def _substituted(form: Linear, unknown: Unknown, bound: Linear) -> Linear:
    """If the result is not negative, then neither is `form`. `bound` is of the unknown times its scale.

    An integer is not negative if `m` times it is more than `-m`.
    """
    factor = form.terms[unknown]
    times = unknown.scale // gcd(factor, unknown.scale)
    return form.without(unknown) * times + (times - 1) + bound * (factor * times // unknown.scale)


class _Search:
    def __init__(self) -> None:
        self._steps = 0

    def condition(self, form: Linear, depth: int, *, may_assume: bool) -> Condition:
        if form.range[0] >= 0 or form.range[1] < 0:
            return form.range[0] >= 0
        form = form.divided(gcd(*form.terms.values()))
        if may_assume and form.is_invariant:
            is_proved = self.condition(form, depth, may_assume=False)
            return is_proved or (not self.condition(form * -1 - 1, depth, may_assume=False) and form)
        self._steps += 1
        bounded = [x for x in form.terms if x.operands or not x.value]
        if not bounded or self._steps > MOST_STEPS or depth > MOST_DEPTH:
            return False
        # The latest goes first, so that earlier ones can still cancel.
        latest = max(bounded, key=lambda x: (not x.value, x.serial))
        bounds, extreme = (
            (latest.lowers, latest.low) if form.terms[latest] > 0 else (latest.uppers, latest.high)
        )
        kind = AllOf if latest.one_of and not bounds else AnyOf
        weaker = (
            _substituted(form, latest, bound)
            for bound in bounds or latest.one_of or [Linear(extreme * latest.scale)]
        )
        return joined(kind, (self.condition(x, depth + 1, may_assume=may_assume) for x in weaker))


def condition_for_nonnegative(form: Linear, *, may_assume: bool) -> Condition:
    """`True` if it is never negative, and `False` if no condition is found that would show it."""
    return _Search().condition(form, 0, may_assume=may_assume)
