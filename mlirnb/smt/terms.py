"""Terms of SMT-LIB, and the Boolean ones among them.

Equal terms are one object, and each is simplified as it is made. So most steps are proved with no solver at all:
both sides give the very same term.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from math import inf
from time import perf_counter
from typing import Any, NamedTuple, Self, TypeVar
from weakref import WeakValueDictionary

CONSTANT, UNKNOWN = "constant", "unknown"
"""Operators of our own. An unknown is a variable, or with operands an uninterpreted function."""
COMMUTATIVE = {
    "=",
    "and",
    "or",
    "*",
    "bvadd",
    "bvmul",
    "bvand",
    "bvor",
    "bvxor",
    "fp.add RNE",
    "fp.mul RNE",
    "fp.eq",
}


class Sort(NamedTuple):
    name: str
    kind: type[Term]
    width: int = 0
    exponent_width: int = 0


class Term:
    __slots__ = ("__weakref__", "detail", "number", "operands", "operator", "sort")
    operator: str
    """As SMT-LIB spells it, if it has it."""
    operands: tuple[Any, ...]
    detail: Any
    """The value of a constant, the name of an unknown, or the factors of a sum."""
    sort: Sort
    number: int
    """Greater than that of each operand."""

    @property
    def known(self) -> Any:
        """The value of a constant, and otherwise `None`."""
        return self.detail if self.operator == CONSTANT else None

    def equals(self, other: Any) -> Bool:
        """Whether they are the same value. For floats, +0 is not -0, and all NaNs are alike."""
        if self is other or self.operator == other.operator == CONSTANT:
            return truth(self is other)
        for choice, constant in ((self, other), (other, self)):
            if choice.operator == "ite" and all(
                x.operator == CONSTANT for x in (*choice.operands[1:], constant)
            ):
                condition, then, otherwise = choice.operands
                return condition.select(then.equals(constant), otherwise.equals(constant))
        return make(BOOL, "=", self, other)

    def unless(self, condition: Bool, other: Any) -> Any:
        """For `Bool.select`."""
        return make(self.sort, "ite", condition, other, self)

    def with_operands(self, operands: Iterable[Term]) -> Self:
        return make(self.sort, self.operator, *operands, detail=self.detail)

    def __bool__(self) -> bool:
        raise TypeError("a term is neither true nor false until it is solved")


T = TypeVar("T", bound=Term)


class OutOfTime(Exception):
    """Making the terms took too long."""


_terms = WeakValueDictionary[Hashable, Any]()
_numbers = count()
_deadline = ContextVar("deadline", default=inf)


@contextmanager
def until(deadline: float) -> Iterator[None]:
    token = _deadline.set(deadline)
    try:
        yield
    finally:
        _deadline.reset(token)


def require_time() -> None:
    if perf_counter() > _deadline.get():
        raise OutOfTime


def in_order(terms: Iterable[T]) -> list[T]:
    return sorted(terms, key=lambda term: term.number)


def make(sort: Sort, operator: str, *operands: Term, detail: Hashable = None) -> Any:
    if operator in COMMUTATIVE:
        operands = tuple(in_order(operands))
    key = (sort, operator, operands, detail)
    if (term := _terms.get(key)) is None:
        require_time()
        term = sort.kind()
        term.sort, term.operator, term.operands, term.detail = key
        term.number = next(_numbers)
        _terms[key] = term
    return term


def unknown(sort: Sort, name: str, *operands: Term) -> Any:
    return make(sort, UNKNOWN, *operands, detail=name)


def new_name() -> str:
    return f"#{next(_numbers)}"


class Bool(Term):
    __slots__ = ()

    def __invert__(self) -> Bool:
        if self.operator == CONSTANT:
            return truth(not self.known)
        return self.operands[0] if self.operator == "not" else make(BOOL, "not", self)

    def __and__(self, other: Bool) -> Bool:
        return all_of((self, other))

    def __or__(self, other: Bool) -> Bool:
        return any_of((self, other))

    def implies(self, other: Bool) -> Bool:
        return TRUE if self is other else ~self | other

    def equals(self, other: Bool) -> Bool:
        return self.select(other, ~other)

    def select(self, then: T, otherwise: T) -> T:
        if self is TRUE or then is otherwise:
            return then
        if self is FALSE:
            return otherwise
        if self.operator == "not":
            return (~self).select(otherwise, then)
        return otherwise.unless(self, then)

    def unless(self, condition: Bool, other: Bool) -> Bool:
        if other.operator == CONSTANT:
            return condition | self if other is TRUE else ~condition & self
        if self.operator == CONSTANT:
            return ~condition | other if self is TRUE else condition & other
        return super().unless(condition, other)


BOOL = Sort("Bool", Bool)
TRUE: Bool = make(BOOL, CONSTANT, detail=True)
FALSE: Bool = make(BOOL, CONSTANT, detail=False)


def truth(flag: bool) -> Bool:
    return TRUE if flag else FALSE


def _joined(operator: str, conditions: Iterable[Bool], neutral: Bool) -> Bool:
    parts: dict[Bool, None] = {}
    for condition in conditions:
        if condition is not neutral:
            if condition.operator == CONSTANT:
                return condition
            is_short = condition.operator == operator and len(condition.operands) < 32
            parts |= dict.fromkeys(condition.operands if is_short else [condition])
    if any(part.operator == "not" and part.operands[0] in parts for part in parts):
        return ~neutral
    return make(BOOL, operator, *parts) if len(parts) > 1 else next(iter(parts), neutral)


def all_of(conditions: Iterable[Bool]) -> Bool:
    return _joined("and", conditions, TRUE)


def any_of(conditions: Iterable[Bool]) -> Bool:
    return _joined("or", conditions, FALSE)


def parts_of(*terms: Term) -> list[Term]:
    """These and all that they are made of, each after its operands."""
    found, waiting = set(terms), list(terms)
    while waiting:
        news = set(waiting.pop().operands) - found
        found |= news
        waiting += news
    return in_order(found)


_SIMPLIFYING: dict[str, Callable[..., Term]] = {
    "not": Bool.__invert__,
    "and": lambda *conditions: all_of(conditions),
    "or": lambda *conditions: any_of(conditions),
    "ite": Bool.select,
    "=": lambda a, b: a.equals(b),
}


def substituted(term: T, decided: Mapping[Any, Bool]) -> T:
    """With some Boolean parts replaced."""
    made: dict[Term, Any] = dict(decided)
    for part in parts_of(term):
        if part not in made and any(operand in made for operand in part.operands):
            operands = [made.get(operand, operand) for operand in part.operands]
            simplifying = _SIMPLIFYING.get(part.operator)
            made[part] = simplifying(*operands) if simplifying else part.with_operands(operands)
    return made.get(term, term)
