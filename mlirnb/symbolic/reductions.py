"""Sums and their like, of any length.

Each is an unknown. All that the solver learns of it is that a sum of the same terms is the same.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, permutations
from math import prod
from typing import Any

from mlirnb.smt.integers import ONE, ZERO, product
from mlirnb.smt.terms import FALSE, Bool, Term, parts_of
from mlirnb.symbolic.frame import Frame
from mlirnb.symbolic.numbers import combined
from mlirnb.symbolic.refinement import allows
from mlirnb.symbolic.runs import Run
from mlirnb.symbolic.values import (
    NoEncoding,
    Position,
    Scalar,
    Sizes,
    any_position_in,
    chosen,
    is_empty,
    positions_in,
    same,
    unknown_elements,
    within,
)
from mlirnb.symbolic.views import View, reshape_view, transpose_view

MOST_TERMS = 128
"""That are unrolled."""
MOST_ORDERS, MOST_PAIRS = 6, 400
ROUNDING = ("addf", "mulf")


@dataclass(eq=False)
class Reduction:
    kind: str
    sizes: Sizes
    term: Callable[[Position], Scalar]
    total: Scalar
    is_first: bool


def _unrolled(
    frame: Frame, kind: str, start: Scalar, sizes: Sizes, term: Callable[[Position], Scalar]
) -> Scalar:
    """A size that is no constant is taken to be within the bound."""
    bound = frame.run.strategy.bound or 0
    reach = tuple(size if size.known is not None else ZERO + bound for size in sizes)
    frame.run.assumptions += [frame.guard.implies(size <= most) for size, most in zip(sizes, reach)]
    for position in positions_in(reach):
        start = chosen(within(position, sizes), combined(kind, start, term(position)), start)
    return start


def reduced(
    frame: Frame, kind: str, start: Scalar, sizes: Sizes, term: Callable[[Position], Scalar]
) -> Scalar:
    """`kind` is the arith op that combines two terms, such as `addf`."""
    strategy = frame.run.strategy
    counts: list[Any] = [strategy.bound if size.known is None else size.known for size in sizes]
    if None not in counts and prod(counts) <= (MOST_TERMS if strategy.unrolls else 1):
        return _unrolled(frame, kind, start, sizes, term)
    is_short = None not in counts and prod(counts) <= MOST_TERMS
    frame.run.features.update(("loop", "short loop") if is_short else ("loop",))
    long = [d for d, size in enumerate(sizes) if size is not ONE]

    def term_at(position: Position) -> Scalar:
        return term(tuple(dict(zip(long, position)).get(d, ZERO) for d in range(len(sizes))))

    total = unknown_elements(start.value.sort, may_be_poison=True)(())
    reduction = Reduction(kind, tuple(sizes[d] for d in long), term_at, total, frame.side.is_first)
    frame.run.reductions |= dict.fromkeys(total, reduction)
    return chosen(is_empty(sizes), start, combined(kind, start, total))


def _orders(first: Sizes, later: Sizes) -> Iterator[tuple[Bool, View]]:
    """Ways to pair the terms, each with the condition under which it pairs them all."""
    if len(first) == len(later):
        views = (transpose_view(later, order) for order in permutations(range(len(later))))
        fitting = (view for view in islice(views, 720) if same(view.sizes, first) is not FALSE)
        yield from ((same(view.sizes, first), view) for view in islice(fitting, MOST_ORDERS))
    if first != later and (is_as_long := product(first).equals(product(later))) is not FALSE:
        yield is_as_long & ~is_empty(later), reshape_view(later, first)


def _axioms(run: Run, first: Reduction, later: Reduction) -> Iterator[Bool]:
    if first.kind != later.kind or first.total.value.sort != later.total.value.sort:
        return
    for fits, view in _orders(first.sizes, later.sizes):
        position = any_position_in(first.sizes)
        alike = within(position, first.sizes).implies(
            allows(first.term(position), later.term(view.to_whole(position)))
        )
        if first.kind in ROUNDING:
            run.caveats.add("order")
        yield (fits & alike).implies(allows(first.total, later.total))


def axioms_about(run: Run, terms: Sequence[Term]) -> list[Bool]:
    """For the reductions in `terms`, and those that their terms hold in turn."""
    axioms: list[Bool] = []
    paired = set[tuple[Reduction, Reduction]]()
    waiting = [terms]
    while waiting:
        found = dict.fromkeys(run.reductions[x] for x in parts_of(*waiting.pop()) if x in run.reductions)
        for pair in [(a, b) for a in found if a.is_first for b in found if not b.is_first]:
            if pair not in paired:
                paired.add(pair)
                axioms += (news := list(_axioms(run, *pair)))
                waiting += ([axiom] for axiom in news)
        if len(paired) > MOST_PAIRS:
            raise NoEncoding("it has too many reductions to match")
    return axioms
