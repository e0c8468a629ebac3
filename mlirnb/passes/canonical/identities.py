"""Identities as text, such as `addi(addi(x, A), B) -> addi(x, A + B)`, and the patterns made of them.

| In an identity | Stands for |
|---|---|
| `addi(…)`, `slt(…)` | An op of arith, or an `arith.cmpi` with that predicate. Commutative ones match both ways. |
| `x`, `y` | Any value. |
| `A`, `B` | Any constant that is the same in each element. |
| `0`, `-1`, `MIN`, `MAX`, `INF` | That constant. `MIN` and `MAX` are signed, and a zero of a float has its sign. |
| `if nsz nnan` | The op must have these flags, or meet these `CONDITIONS`. |
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

from xdsl.dialects import arith
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.traits import Commutative

from mlirnb.dialects.arith import flags_of, predicate_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.traits import has_trait
from mlirnb.ir.types import (
    bit_width,
    dtype_of,
    element_of,
    index,
    integer_range,
    is_float,
    is_integer,
    is_scalar,
    is_static,
    with_element,
)
from mlirnb.passes.affine.symbols import mind_symbols
from mlirnb.passes.building import Builder
from mlirnb.passes.building.matching import uniform_number
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, pattern

PREDICATES = arith.CMPI_COMPARISON_OPERATIONS
CONSTANTS = ("A", "B")
WRAPPING = ("addi", "subi", "muli")
CASTS = ("extsi", "extui", "trunci", "index_cast", "index_castui", "bitcast")

CONDITIONS: dict[str, Callable[[Operation, Mapping[str, SSAValue]], bool]] = {
    "widens": lambda op, values: bit_width(values["x"]) < bit_width(op.results[0]),
    "narrows": lambda op, values: bit_width(values["x"]) > bit_width(op.results[0]),
    "lossless": lambda op, values: bit_width(values["x"]) <= bit_width(op.operands[0]),
    "sized": lambda op, values: element_of(op.results[0]) != index,
    "boolean": lambda op, values: values["c"].type == op.results[0].type,
    "alike": lambda op, values: values["x"].type == values["y"].type,
}


@dataclass(frozen=True)
class Call:
    name: str
    operands: tuple[Call | str, ...]


def _read(node: ast.expr) -> Call | str:
    if isinstance(node, ast.Call):
        return Call(ast.unparse(node.func), tuple(map(_read, node.args)))
    return ast.unparse(node)


def _short_name(op: Operation) -> str:
    return predicate_of(op) if isinstance(op, arith.CmpiOp) else op.name.removeprefix("arith.")


def _wrapped(number: int, type_: Attribute, *, unsigned: bool = False) -> int:
    least, _ = integer_range(bit_width(type_), unsigned=unsigned)
    return (number - least) % 2 ** bit_width(type_) + least


@dataclass(frozen=True)
class Match:
    """What the letters of an identity stand for so far, and the ops that it has gone through."""

    number_of: Callable[[SSAValue], Any]
    values: Mapping[str, SSAValue] = field(default_factory=dict)
    ops: tuple[Operation, ...] = ()

    def extended(self, term: Call | str, value: SSAValue) -> Iterator[Match]:
        """Each way in which `value` is that term."""
        if isinstance(term, Call):
            op = value.owner
            if isinstance(op, Operation) and _short_name(op) == term.name:
                commutes = has_trait(op, Commutative)
                for operands in [op.operands, op.operands[::-1]] if commutes else [op.operands]:
                    yield from replace(self, ops=(*self.ops, op)).extended_by_all(term.operands, operands)
        elif term.islower() or (term in CONSTANTS and self.number_of(value) is not None):
            if self.values.get(term, value) is value:
                yield replace(self, values={**self.values, term: value})
        elif term not in CONSTANTS and self._is_number(term, value):
            yield self

    def extended_by_all(self, terms: Sequence[Call | str], values: Sequence[SSAValue]) -> Iterator[Match]:
        if not terms:
            yield self
            return
        for match in self.extended(terms[0], values[0]):
            yield from match.extended_by_all(terms[1:], values[1:])

    def _is_number(self, term: str, value: SSAValue) -> bool:
        if (number := self.number_of(value)) is None:
            return False
        wanted = self.number(term, value.type)
        if is_float(value):
            return isinstance(wanted, float) and repr(number) == repr(wanted)
        return is_integer(value) and _wrapped(number - wanted, value.type) == 0

    def number(self, term: str, type_: Attribute, *, unsigned: bool = False) -> Any:
        """The exact value of a term such as `A + B`, which may not fit the type."""
        least, greatest = integer_range(bit_width(type_))
        names = {"MIN": least, "MAX": greatest, "INF": inf}
        for name in self.values.keys() & CONSTANTS:
            names[name] = _wrapped(self.number_of(self.values[name]), type_, unsigned=unsigned)
        return eval(term, names)


@dataclass(frozen=True)
class Identity:
    text: str
    before: Call
    after: Call | str
    conditions: tuple[str, ...]

    @staticmethod
    def read(text: str) -> Identity:
        equation, _, conditions = text.partition(" if ")
        before, after = (_read(ast.parse(side, mode="eval").body) for side in equation.split(" -> "))
        assert isinstance(before, Call)
        return Identity(text, before, after, tuple(conditions.split()))

    @property
    def op_name(self) -> str:
        return "arith.cmpi" if self.before.name in PREDICATES else f"arith.{self.before.name}"

    def matches(
        self, op: Operation, number_of: Callable[[SSAValue], Any] = uniform_number
    ) -> Iterator[Match]:
        return Match(number_of).extended(self.before, op.results[0])

    def obstacle(self, op: Operation, match: Match) -> str | None:
        """Why it does not hold of an op that has its form."""
        result = op.results[0].type
        for word in self.conditions:
            if word in CONDITIONS and not CONDITIONS[word](op, match.values):
                return f"{self.text} does not hold for these types"
            if word not in CONDITIONS and not flags_of(op) & {word, "fast"}:
                return f"{self.text}, but it lacks the flag {word}"
        if isinstance(self.after, Call):
            # A cast keeps the shape.
            first = match.values.get(str(self.after.operands[0]))
            fits = self.after.name not in CASTS or (
                first and with_element(first, element_of(result)) == result
            )
        elif self.after.islower():
            fits = match.values[self.after].type == result
        else:
            has_numbers = dtype_of(result) is not None or (is_scalar(result) and is_integer(result))
            fits = is_static(result) and has_numbers
        return None if fits else f"{self.text} cannot give a {result}"


def _overflow_flags(after: Call, match: Match, type_: Attribute) -> arith.IntegerOverflowAttr:
    """If no op overflowed, the new one gives the same exact number, unless its constant has overflowed."""
    constants = [term for term in map(str, after.operands) if not term.islower()]
    kept = []
    for flag, unsigned in ((arith.IntegerOverflowFlag.NSW, False), (arith.IntegerOverflowFlag.NUW, True)):
        numbers = [match.number(term, type_, unsigned=unsigned) for term in constants]
        fit = all(number == _wrapped(number, type_, unsigned=unsigned) for number in numbers)
        if numbers and fit and all(flag.value in flags_of(op) for op in match.ops):
            kept.append(flag)
    return arith.IntegerOverflowAttr(kept)


def _built(b: Builder, term: Call | str, match: Match) -> SSAValue:
    old = match.ops[0]
    type_ = old.results[0].type
    if isinstance(term, str):
        if term.islower():
            return match.values[term]
        number = match.number(term, type_)
        return b.constant(number if is_float(type_) else _wrapped(number, type_), type_).value
    first, *others = operands = [_built(b, operand, match) for operand in term.operands]
    if term.name in PREDICATES:
        return b.term(first).compare(term.name, *others).value
    properties: dict[str, Attribute] = {}
    if term.name in WRAPPING:
        properties["overflowFlags"] = _overflow_flags(term, match, type_)
    elif "fastmath" in old.properties:
        properties["fastmath"] = old.properties["fastmath"]
    return b.emit(op_type(f"arith.{term.name}"), *operands, result=type_, **properties).value


IDENTITIES: dict[str, list[Identity]] = {}
"""Those of every pattern, by the name of their op."""


def known_number(op: Operation, number_of: Callable[[SSAValue], Any]) -> Any:
    """What `op` gives by an identity that looks no further than its operands, such as `x * 0`. Otherwise `None`."""
    for identity in IDENTITIES.get(op.name, ()):
        is_flat = not any(isinstance(term, Call) for term in identity.before.operands)
        if is_flat and isinstance(identity.after, str) and not identity.after.islower():
            for match in identity.matches(op, number_of):
                if not identity.obstacle(op, match):
                    return match.number(identity.after, op.results[0].type)
    return None


def identities(*texts: str) -> Callable[[Callable[[], None]], Pattern]:
    """Makes a pattern that applies the first of these that holds. The function gives it a name and a docstring."""
    table = list(map(Identity.read, texts))
    for identity in table:
        IDENTITIES.setdefault(identity.op_name, []).append(identity)

    def rewrite(op: Operation, rewriter: Rewriter) -> None:
        name, obstacles = _short_name(op), []
        own = [identity for identity in table if identity.before.name == name]
        for identity in own:
            for match in identity.matches(op):
                if not (obstacle := identity.obstacle(op, match)):
                    value = _built(Builder(rewriter), identity.after, match)
                    mind_symbols(rewriter, op.results, [value])
                    return rewriter.replace_with(op, value)
                obstacles.append(obstacle)
        forms = " or ".join(dict.fromkeys(identity.text.partition(" -> ")[0] for identity in own))
        raise NoMatch(next(iter(obstacles), f"it is not {forms}" if own else f"none is about {name}"))

    def named_after(function: Callable[[], None]) -> Pattern:
        names = list(dict.fromkeys(identity.op_name for identity in table))
        doc = " ".join((function.__doc__ or "").split())
        return replace(pattern(on=names)(rewrite), name=function.__name__, doc=doc, definition=function)

    return named_after
