"""What the result of integer arithmetic is known to be, given what is known of its operands."""

from collections.abc import Callable

from mlirnb.native.bounds.linear import INDEX_RANGE, Linear


def _spanning(*numbers: int) -> Linear:
    return Linear.anything((min(numbers), max(numbers)))


def _product(a: Linear, b: Linear) -> Linear:
    if not a.terms or not b.terms:
        return a * b.constant if not b.terms else b * a.constant
    return _spanning(*(x * y for x in a.range for y in b.range))


def _floor(a: Linear, b: Linear) -> Linear | None:
    if b.known is None or b.known <= 0:
        return None
    return _spanning(*(end // b.known for end in a.range))


def _quotient(a: Linear, b: Linear) -> Linear | None:
    """Rounding towards zero is flooring, for what is not negative."""
    return _floor(a, b) if a.range[0] >= 0 else None


def modulo(divisor: Linear) -> Linear:
    """Any number modulo a positive `divisor`."""
    return Linear.between([Linear(0)], [divisor - 1])


RULES: dict[str, Callable[..., Linear | None]] = {
    "addi": Linear.__add__,
    "subi": Linear.__sub__,
    "muli": _product,
    **dict.fromkeys(("divsi", "divui"), _quotient),
    "floordivsi": _floor,
    "ceildivsi": lambda a, b: _floor(a + b - 1, b),
    **dict.fromkeys(
        ("remsi", "remui"), lambda a, b: modulo(b) if a.range[0] >= 0 and b.range[0] > 0 else None
    ),
    "shrsi": lambda a, b: _floor(a, Linear(2**b.constant)) if b.known in range(8) else None,
    "minsi": lambda a, b: Linear.between([Linear(min(a.range[0], b.range[0]))], [a, b]),
    "maxsi": lambda a, b: Linear.between([a, b], [Linear(max(a.range[1], b.range[1]))]),
    "select": lambda _, a, b: _spanning(*a.range, *b.range),
    **dict.fromkeys(("index_cast", "extsi", "trunci"), lambda a: a),
}
"""By arith op. They hold in unbounded integers."""


def result_of(name: str, *operands: Linear, within: tuple[int, int] = INDEX_RANGE) -> Linear | None:
    """`None` if nothing is known, as when the result could leave the range of its type and wrap around."""
    form = RULES[name](*operands) if name in RULES else None
    return form if form is not None and form.fits(within) else None


def induction_variable(start: Linear, stop: Linear, step: Linear) -> Linear:
    """Holds inside the loop alone. `step` is positive."""
    last = stop - 1
    if start.known is not None and stop.known is not None and step.known is not None and step.known > 0:
        last -= (stop.known - 1 - start.known) % step.known
    return Linear.between([start], [last])
