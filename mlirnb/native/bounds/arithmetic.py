"""What the result of integer arithmetic is known to be, given what is known of its operands."""

import operator
from collections.abc import Callable, Sequence
from math import gcd
from typing import Any

from mlirnb.native.bounds.linear import INDEX_RANGE, Linear, Unknown

DEEPEST_INVARIANT = 6
"""Conditions are tested at each call, so they hold no more functions within each other than this."""


def _derived(
    function: Callable[[int, int], int], a: Linear, b: Linear, ends: Sequence[int], **bounds: Any
) -> Linear:
    """An unknown for `function(a, b)`, which lies between the least and the greatest of `ends`."""
    if min(ends) == max(ends):
        return Linear(ends[0])
    inputs = [*a.terms, *b.terms]
    known = max(inputs, key=lambda x: x.serial).derived
    if (function, a, b) not in known:
        unknown = Unknown(min(ends), max(ends), operands=(a, b), **bounds)
        if a.is_invariant and b.is_invariant and unknown.depth <= DEEPEST_INVARIANT:
            unknown.value = lambda arguments: function(a.at(arguments), b.at(arguments))
        known[function, a, b] = Linear.of(unknown)
    return known[function, a, b]


def product(a: Linear, b: Linear) -> Linear:
    if not a.terms or not b.terms:
        return a * b.constant if not b.terms else b * a.constant
    a, b = sorted((a, b), key=hash)
    return _derived(operator.mul, a, b, [x * y for x in a.range for y in b.range])


def quotient(a: Linear, divisor: int) -> Linear:
    """Rounded down. The terms that are multiples of the positive `divisor` are divided exactly."""
    multiples = {x: factor for x, factor in a.terms.items() if factor % divisor == 0}
    whole = Linear(a.constant - a.constant % divisor, multiples)
    rest = a - whole
    common = gcd(divisor, *rest.terms.values())
    rest, scale = rest.divided(common), divisor // common
    ends = [end // scale for end in rest.range]
    bounds = {"lowers": [rest - (scale - 1)], "uppers": [rest], "scale": scale}
    return whole.divided(divisor) + _derived(operator.floordiv, rest, Linear(scale), ends, **bounds)


def modulo(a: Linear, divisor: Linear) -> Linear:
    """For a positive `divisor`."""
    if divisor.known is not None and divisor.known > 0:
        remainder = a - quotient(a, divisor.known) * divisor.known
        if remainder.fits((0, divisor.known - 1)):
            return remainder
    return Linear.between([Linear(0)], [divisor - 1])


def minimum(a: Linear, b: Linear) -> Linear:
    """What divides both divides the result, so that a tile's size stays a multiple of an inner step."""
    gap = (a - b).range
    if gap[1] <= 0 or gap[0] >= 0:
        return a if gap[1] <= 0 else b
    common = gcd(a.divisor, b.divisor)
    a, b = a.divided(common), b.divided(common)
    return _derived(min, a, b, list(map(min, a.range, b.range)), uppers=(a, b), one_of=(a, b)) * common


def maximum(a: Linear, b: Linear) -> Linear:
    return minimum(a * -1, b * -1) * -1


def _floor(a: Linear, b: Linear) -> Linear | None:
    return None if b.known is None or b.known <= 0 else quotient(a, b.known)


def _truncated(a: Linear, b: Linear) -> Linear | None:
    """Rounding towards zero is flooring, for what is not negative."""
    return _floor(a, b) if a.range[0] >= 0 else None


RULES: dict[str, Callable[..., Linear | None]] = {
    "addi": Linear.__add__,
    "subi": Linear.__sub__,
    "muli": product,
    **dict.fromkeys(("divsi", "divui"), _truncated),
    "floordivsi": _floor,
    "ceildivsi": lambda a, b: _floor(a + b - 1, b),
    **dict.fromkeys(
        ("remsi", "remui"), lambda a, b: modulo(a, b) if a.range[0] >= 0 and b.range[0] > 0 else None
    ),
    "shrsi": lambda a, b: quotient(a, 2**b.constant) if b.known in range(8) else None,
    "minsi": minimum,
    "maxsi": maximum,
    "select": lambda _, a, b: Linear.anything((min(*a.range, *b.range), max(*a.range, *b.range))),
    **dict.fromkeys(("index_cast", "extsi", "trunci"), lambda a: a),
}
"""By arith op. They hold in unbounded integers."""


def result_of(name: str, *operands: Linear, within: tuple[int, int] = INDEX_RANGE) -> Linear | None:
    """`None` if nothing is known, as when the result could leave the range of its type and wrap around."""
    form = RULES[name](*operands) if name in RULES else None
    return form if form is not None and form.fits(within) else None


def induction_variable(start: Linear, stop: Linear, step: Linear) -> Linear:
    """Holds inside the loop alone. `step` is positive. The form's latest unknown is new, and counts the trips."""
    if step.known is not None and step.known > 1:
        trip = Linear.between([Linear(0)], [quotient(stop - start - 1, step.known)])
        if (variable := start + trip * step.known).fits():
            return variable
    return Linear.between([start], [stop - 1])


def greatest(form: Linear, depth: int = 0) -> Linear:
    """An invariant form that is never less than `form`."""
    if form.is_invariant:
        return form
    latest = max((x for x in form.terms if not x.value), key=lambda x: x.serial)
    factor, rest = form.terms[latest], form.without(latest)
    bounds = latest.uppers if factor > 0 else latest.lowers
    if not bounds or latest.scale > 1 or depth > DEEPEST_INVARIANT:
        return greatest(rest + factor * (latest.high if factor > 0 else latest.low), depth)
    first, *others = (greatest(rest + bound * factor, depth + 1) for bound in bounds)
    for other in others:
        if (less := minimum(first, other)).is_invariant:
            first = less
    return first
