"""The text of the few ops that a report's `main` is made of."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute

from mlirnb.ir.printer import attribute_text
from mlirnb.ir.types import index


class Written(NamedTuple):
    """A value in the text."""

    name: str
    type: Attribute

    def __str__(self) -> str:
        return self.name

    @property
    def typed(self) -> str:
        return f"{self.name} : {attribute_text(self.type)}"


def quoted(text: str) -> str:
    return attribute_text(StringAttr(text))


class Writer:
    def __init__(self, symbols: set[str]) -> None:
        self.symbols, self.globals, self.lines = symbols, list[str](), list[str]()
        self._numbers, self._indices = count(), dict[int, Written]()

    def symbol(self, wanted: str) -> str:
        """A name that no other symbol has."""
        names = (f"{wanted}_{number}" if number else wanted for number in count())
        self.symbols.add(name := next(name for name in names if name not in self.symbols))
        return name

    def fresh(self, type_: Attribute, stem: str = "") -> Written:
        return Written(f"%{stem}{next(self._numbers)}", type_)

    def define(self, type_: Attribute, op: str) -> Written:
        """`op` is all that comes before the type of its result."""
        value = self.fresh(type_)
        self.lines.append(f"{value} = {op} {attribute_text(type_)}")
        return value

    def cast(self, op: str, value: Written, type_: Attribute) -> Written:
        return value if value.type == type_ else self.define(type_, f"{op} {value.typed} to")

    def index(self, number: int) -> Written:
        return self._indices.setdefault(number, Written(f"%c{number}", index))

    def say(self, text: str) -> None:
        self.lines.append(f"vector.print str {quoted(text)}")

    @contextmanager
    def loop(self, trips: Written) -> Iterator[Written]:
        counter = self.fresh(index, "i")
        self.lines.append(f"scf.for {counter} = {self.index(0)} to {trips} step {self.index(1)} {{")
        yield counter
        self.lines.append("}")

    def function(self, signature: str, results: Sequence[Written] = ()) -> str:
        constants = (f"{value} = arith.constant {n} : index" for n, value in sorted(self._indices.items()))
        types = ", ".join(attribute_text(value.type) for value in results)
        ending = f"func.return {', '.join(map(str, results))} : {types}" if results else "func.return"
        return "\n".join([*self.globals, f"func.func {signature} {{", *constants, *self.lines, ending, "}"])
