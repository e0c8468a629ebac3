"""Index arithmetic as a kernel is written: each result has its source text, and what is known of its value."""

from collections.abc import Callable
from dataclasses import dataclass

from mlirnb.native.bounds import Linear

OPERATORS = {"addi": "+", "subi": "-", "muli": "*"}


@dataclass(frozen=True)
class Index:
    """A 64-bit integer."""

    text: str
    form: Linear

    @staticmethod
    def of(number: int) -> "Index":
        return Index(str(number), Linear(number))

    @property
    def known(self) -> int | None:
        return None if self.form.terms else self.form.constant

    @property
    def factor(self) -> str:
        """Its text, safe to multiply or subtract."""
        return f"({self.text})" if " + " in self.text or " - " in self.text else self.text


def _constant(form: Linear) -> int | None:
    return None if form.terms else form.constant


def _spanning(*numbers: int) -> Linear:
    return Linear.between((), (), (min(numbers), max(numbers)))


def _product(a: Linear, b: Linear) -> Linear:
    if not a.terms or not b.terms:
        return a * b.constant if not b.terms else b * a.constant
    return _spanning(*(x * y for x in a.range for y in b.range))


def _quotient(a: Linear, b: Linear, *, floors: bool = False, upwards: bool = False) -> Linear | None:
    if (divisor := _constant(b) or 0) <= 0 or not (floors or upwards or a.range[0] >= 0):
        return None
    return _spanning(*((end + upwards * (divisor - 1)) // divisor for end in a.range))


def _remainder(a: Linear, b: Linear) -> Linear | None:
    return Linear.between([Linear(0)], [b - 1]) if a.range[0] >= 0 and b.range[0] > 0 else None


FACTS: dict[str, Callable[..., Linear | None]] = {
    "addi": Linear.__add__,
    "subi": Linear.__sub__,
    "muli": _product,
    "divsi": _quotient,
    "divui": _quotient,
    "floordivsi": lambda a, b: _quotient(a, b, floors=True),
    "ceildivsi": lambda a, b: _quotient(a, b, upwards=True),
    "remsi": _remainder,
    "remui": _remainder,
    "shrsi": lambda a, b: (
        _quotient(a, Linear(2**b.constant), floors=True) if _constant(b) in range(8) else None
    ),
    "minsi": lambda a, b: Linear.between([Linear(min(a.range[0], b.range[0]))], [a, b]),
    "maxsi": lambda a, b: Linear.between([a, b], [Linear(max(a.range[1], b.range[1]))]),
    "select": lambda _, a, b: _spanning(*a.range, *b.range),
    **dict.fromkeys(("index_cast", "extsi", "trunci"), lambda a: a),
}
"""What an op's result is known to be, if it does not overflow."""


def operation(name: str, a: Index, b: Index) -> Index:
    form = FACTS[name](a.form, b.form)
    if form is None or not form.fits():
        return Index(f"{name}({a.text}, {b.text})", Linear.between((), ()))
    if not form.terms:
        return Index.of(form.constant)
    if name not in OPERATORS:
        return Index(f"{name}({a.text}, {b.text})", form)
    left, right = a.factor if name == "muli" else a.text, b.text if name == "addi" else b.factor
    return Index(f"{left} {OPERATORS[name]} {right}", form)


def add(a: Index, b: Index) -> Index:
    return a if b.known == 0 else b if a.known == 0 else operation("addi", a, b)


def subtract(a: Index, b: Index) -> Index:
    return a if b.known == 0 else operation("subi", a, b)


def multiply(a: Index, b: Index) -> Index:
    return a if b.known == 1 else b if a.known == 1 else operation("muli", a, b)
