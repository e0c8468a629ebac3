"""Index arithmetic as a kernel is written: each result has its source text, and what is known of its value."""

from dataclasses import dataclass

from mlirnb.native.bounds import Linear
from mlirnb.native.bounds.arithmetic import result_of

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
        return self.form.known

    @property
    def factor(self) -> str:
        """Its text, safe to multiply or subtract."""
        return f"({self.text})" if " + " in self.text or " - " in self.text else self.text


def operation(name: str, a: Index, b: Index) -> Index:
    form = result_of(name, a.form, b.form)
    if form is not None and form.known is not None:
        return Index.of(form.known)
    if form is None or name not in OPERATORS:
        return Index(f"{name}({a.text}, {b.text})", form or Linear.anything())
    return Index(f"{a.factor if name == 'muli' else a.text} {OPERATORS[name]} {b.factor}", form)


def add(a: Index, b: Index) -> Index:
    if b.known == 0:
        return a
    return b if a.known == 0 else operation("addi", a, b)


def subtract(a: Index, b: Index) -> Index:
    return a if b.known == 0 else operation("subi", a, b)


def multiply(a: Index, b: Index) -> Index:
    if b.known == 1:
        return a
    return b if a.known == 1 else operation("muli", a, b)
