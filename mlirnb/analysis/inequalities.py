"""Whether a system of linear inequalities may have a solution in integers."""

from collections.abc import Hashable, Sequence
from itertools import product
from math import gcd

LinearForm = dict[Hashable, int]
"""Each unknown's factor, and the constant under `CONSTANT`. As a constraint, it is at least 0."""
CONSTANT = None
MOST_CONSTRAINTS = 400


def weighted_sum(*terms: tuple[int, LinearForm]) -> LinearForm:
    """Of forms, each times a number. What cancels is left out."""
    total: LinearForm = {}
    for weight, form in terms:
        for unknown, factor in form.items():
            total[unknown] = total.get(unknown, 0) + weight * factor
    return {unknown: factor for unknown, factor in total.items() if factor}


def at_most(first: LinearForm, second: LinearForm) -> LinearForm:
    return weighted_sum((1, second), (-1, first))


def less_than(first: LinearForm, second: LinearForm) -> LinearForm:
    return weighted_sum((1, second), (-1, first), (-1, {CONSTANT: 1}))


def equal(first: LinearForm, second: LinearForm) -> list[LinearForm]:
    return [weighted_sum((1, first), (-1, second)), weighted_sum((-1, first), (1, second))]


def _tightened(form: LinearForm) -> LinearForm:
    """Unknowns are integers, so dividing by their factors' common divisor may round the constant down."""
    divisor = gcd(*(factor for unknown, factor in form.items() if unknown is not CONSTANT)) or 1
    return {unknown: factor // divisor for unknown, factor in form.items()}


def _cost_of_eliminating(unknown: Hashable, forms: Sequence[LinearForm]) -> tuple[int, int]:
    """One whose factors are all 1 or -1 loses nothing, so those go first. Then those that make the fewest pairs."""
    factors = [form.get(unknown, 0) for form in forms]
    lower_bounds = [factor for factor in factors if factor > 0]
    upper_bounds = [factor for factor in factors if factor < 0]
    return max(map(abs, factors)), len(lower_bounds) * len(upper_bounds)


def _without(unknown: Hashable, forms: Sequence[LinearForm]) -> list[LinearForm]:
    """Fourier-Motzkin elimination: an unknown goes by pairing each of its lower bounds with each upper one."""
    lower_bounds = [form for form in forms if form.get(unknown, 0) > 0]
    upper_bounds = [form for form in forms if form.get(unknown, 0) < 0]
    remaining = [form for form in forms if unknown not in form]
    for lower, upper in product(lower_bounds, upper_bounds):
        remaining.append(_tightened(weighted_sum((-upper[unknown], lower), (lower[unknown], upper))))
    distinct = {frozenset(form.items()): form for form in remaining}
    return list(distinct.values())


def may_hold(constraints: Sequence[LinearForm]) -> bool:
    """`False` only if no integers satisfy them all."""
    forms = list(map(_tightened, constraints))
    while len(forms) <= MOST_CONSTRAINTS:
        if any(form.keys() == {CONSTANT} and form[CONSTANT] < 0 for form in forms):
            return False
        unknowns = dict.fromkeys(unknown for form in forms for unknown in form if unknown is not CONSTANT)
        if not unknowns:
            break
        cheapest = min(unknowns, key=lambda unknown: _cost_of_eliminating(unknown, forms))
        forms = _without(cheapest, forms)
    return True
