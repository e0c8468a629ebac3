"""When a later value is one of those that an earlier one allows, as a formula.

Each formula speaks of one unknown element. If it holds whichever that is, it holds for all.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import Any

from mlirnb.smt.floats import Float
from mlirnb.smt.terms import (
    BOOL,
    FALSE,
    TRUE,
    UNKNOWN,
    Bool,
    Term,
    all_of,
    any_of,
    in_order,
    parts_of,
    substituted,
    unknown,
)
from mlirnb.symbolic.memory import Buffer, Memory, Root
from mlirnb.symbolic.runs import Run
from mlirnb.symbolic.values import (
    NoEncoding,
    Position,
    Scalar,
    Sizes,
    Tensor,
    any_position_in,
    positions_in,
    same,
    within,
)

CHOICE = "choice of "
MOST_CHOICES = 3
MOST_POSITIONS = 256


def choice(kind: str, *operands: Term) -> Bool:
    """Of an op that may give either of two results. It decides alike whenever its operands are the same."""
    return unknown(BOOL, CHOICE + kind, *in_order(operands))


def with_open_sign(number: Float, kind: str, *operands: Term) -> Float:
    """If it is a zero, it may be the other one."""
    return (number.is_zero() & choice(kind, *operands)).select(-number, number)


def _choices_in(term: Term) -> list[Term]:
    return [part for part in parts_of(term) if part.operator == UNKNOWN and part.detail.startswith(CHOICE)]


def _allowed_values(first: Term, later: Term) -> Iterator[Term]:
    """The first program may choose as it likes. The later one must be right however it chooses."""
    yield first
    if first is not later and (own := _choices_in(first)):
        shared = set(_choices_in(later))
        own = [part for part in own if part not in shared]
        tried = product((FALSE, TRUE), repeat=len(own)) if len(own) <= MOST_CHOICES else [[FALSE] * len(own)]
        yield from (substituted(first, dict(zip(own, decisions))) for decisions in tried)


def allows(first: Scalar, later: Scalar) -> Bool:
    if first.value.sort != later.value.sort:
        raise NoEncoding("a change of type has no encoding")
    is_alike = any_of(value.equals(later.value) for value in _allowed_values(first.value, later.value))
    return later.poison.implies(first.poison) & (first.poison | is_alike)


def _positions(run: Run, sizes: Sizes) -> Iterable[Position]:
    known = [size.known for size in sizes]
    if None not in known and 1 < prod(known) <= MOST_POSITIONS:
        run.features.add("small tensor")
        if run.strategy.unrolls:
            return positions_in(sizes)
    return [any_position_in(sizes)]


def refines(run: Run, first: Any, later: Any) -> Bool:
    """For buffers, that they are the same memory."""
    if first is later:
        return TRUE
    if any(isinstance(first, kind) != isinstance(later, kind) for kind in (Scalar, Tensor)):
        raise NoEncoding("a change of type has no encoding")
    if isinstance(first, Scalar):
        return allows(first, later)
    if len(first.sizes) != len(later.sizes) or (
        isinstance(first, Buffer) and first.root.name != later.root.name
    ):
        return FALSE

    def at(position: Position) -> Bool:
        if isinstance(first, Tensor):
            return allows(first[position], later[position])
        return same(first.view.to_whole(position), later.view.to_whole(position))

    elements = (
        within(position, first.sizes).implies(at(position)) for position in _positions(run, first.sizes)
    )
    return same(first.sizes, later.sizes) & all_of(elements)


def all_refine(run: Run, first: Sequence[Any], later: Sequence[Any]) -> Bool:
    return all_of(refines(run, *pair) for pair in zip(first, later, strict=True))


def memory_refines(run: Run, first: Memory, later: Memory, roots: Iterable[tuple[Root, Root]]) -> Bool:
    """What the first program freed may hold anything. Nothing else may be freed."""
    return all_of(
        first.is_alive(a).implies(
            later.is_alive(b)
            & a.writable.implies(b.writable)
            & refines(run, first.contents(Buffer.all_of(a)), later.contents(Buffer.all_of(b)))
        )
        for a, b in roots
    )
