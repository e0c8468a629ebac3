"""What follows about an index from the loops around it, and from the `affine.min` and `affine.max` that made it."""

from itertools import chain, product
from typing import Any

from xdsl.dialects import affine
from xdsl.ir import BlockArgument, Operation, SSAValue
from xdsl.ir.affine import AffineBinaryOpExpr, AffineExpr

from mlirnb.analysis.inequalities import (
    CONSTANT,
    LinearForm,
    at_most,
    equal,
    less_than,
    may_hold,
    weighted_sum,
)
from mlirnb.dialects.common.control_flow import loop_of
from mlirnb.dialects.scf import forall_ranges
from mlirnb.ir.affine_expressions import ONE, Binary, BinaryKind, Constant, terms_of
from mlirnb.passes.building.indices import IndexBuilder

MOST_UNKNOWNS, MOST_CHOICES, LARGEST_BOUND = 24, 3, 2**31
"""Facts past these are left out, which only means that less can be shown."""


def range_of(value: SSAValue | None) -> tuple[Any, ...] | None:
    """The start, stop and step, if it is an induction variable."""
    if loop := loop_of(value):
        return loop.lb, loop.ub, loop.step
    if isinstance(value, BlockArgument) and (op := value.block.parent_op()) and op.name == "scf.forall":
        return forall_ranges(op)[value.index]
    return None


def is_at_most(b: IndexBuilder, first: AffineExpr | int, second: AffineExpr | int) -> bool:
    """Whether that is sure. Most such questions are about numbers that differ by a constant."""
    first, second = b.expression(first), b.expression(second)
    gap = b.expression(second - first)
    return gap.value >= 0 if isinstance(gap, Constant) else Facts(b).is_at_most(first, second)


class Facts:
    """Gathers linear facts about the terms that it is asked about. A claim holds if its opposite contradicts them."""

    def __init__(self, b: IndexBuilder) -> None:
        self._b = b
        self._unknowns: set[AffineExpr] = set()
        self._facts: list[LinearForm] = []
        self._choices: list[list[list[LinearForm]]] = []
        """A minimum is equal to one of its candidates. Each of them is tried."""

    def is_at_most(self, first: AffineExpr, second: AffineExpr) -> bool:
        opposite = less_than(self._form(second), self._form(first))
        cases = product(*self._choices[:MOST_CHOICES])
        return not any(may_hold([opposite, *self._facts, *chain(*case)]) for case in cases)

    def greatest(self, size: AffineExpr) -> int | None:
        """The least number that a size is sure not to exceed."""
        if isinstance(size, Constant):
            return size.value
        if not self.is_at_most(size, Constant(LARGEST_BOUND)):
            return None
        too_low, enough = -1, 1
        while not self.is_at_most(size, Constant(enough)):
            too_low, enough = enough, 2 * enough
        while enough - too_low > 1:
            middle = (too_low + enough) // 2
            too_low, enough = (
                (too_low, middle) if self.is_at_most(size, Constant(middle)) else (middle, enough)
            )
        return enough

    def _form(self, expression: AffineExpr) -> LinearForm:
        terms = terms_of(expression)
        for term in terms:
            if term != ONE and term not in self._unknowns and len(self._unknowns) < MOST_UNKNOWNS:
                self._unknowns.add(term)
                self._learn(term)
        return {CONSTANT if term == ONE else term: factor for term, factor in terms.items()}

    def _learn(self, term: AffineExpr) -> None:
        value, own = self._b.value_behind(term), self._form(term)
        if isinstance(term, Binary):
            self._learn_of_division(term)
        elif value is None:  # It is the size of a tensor.
            self._facts.append(own)
        elif isinstance(maker := value.owner, Operation) and maker.name in ("affine.min", "affine.max"):
            candidates = list(map(self._form, self._b.results_of(maker) or [term]))
            is_least = isinstance(maker, affine.MinOp)
            self._facts += [at_most(own, x) if is_least else at_most(x, own) for x in candidates]
            self._choices.append([equal(own, candidate) for candidate in candidates])
        elif range_ := range_of(value):
            start, stop, step = map(self._b.expression, range_)
            self._facts += [at_most(self._form(start), own), less_than(own, self._form(stop))]
            if isinstance(step, Constant):
                trips: LinearForm = {(term, "trips"): step.value}
                self._facts += equal(own, weighted_sum((1, self._form(start)), (1, trips)))

    def _learn_of_division(self, term: AffineBinaryOpExpr) -> None:
        if term.kind == BinaryKind.Mul or not isinstance(term.rhs, Constant) or term.rhs.value <= 0:
            return
        divisor, dividend = term.rhs.value, self._form(term.lhs)
        if term.kind == BinaryKind.Mod:
            whole = self._form(Binary(BinaryKind.FloorDiv, term.lhs, term.rhs))
            self._facts += equal({term: 1}, weighted_sum((1, dividend), (-divisor, whole)))
            return
        sign = 1 if term.kind == BinaryKind.FloorDiv else -1
        gap = weighted_sum((sign, dividend), (-sign * divisor, {term: 1}))
        self._facts += [gap, less_than(gap, {CONSTANT: divisor})]
