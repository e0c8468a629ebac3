"""How often an `scf.for` runs, and where to cut its range."""

from xdsl.dialects import scf
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineExpr

from mlirnb.ir.affine_expressions import Constant, simplify
from mlirnb.ir.elements import constant_int
from mlirnb.ir.types import index
from mlirnb.passes.building import Term
from mlirnb.passes.building.facts import Facts
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.rewrite import NoMatch


def require_signed(op: scf.ForOp) -> None:
    """And a step that is positive, as far as can be told."""
    if "unsignedCmp" in op.properties:
        raise NoMatch("it compares its bounds as unsigned numbers")
    if (step := constant_int(op.step)) is not None and step <= 0:
        raise NoMatch("its step is not positive, which is for the running program to report")


def trips_between(start: AffineExpr, stop: AffineExpr, step: AffineExpr) -> int | None:
    span = simplify(stop - start)
    if not isinstance(span, Constant) or not isinstance(step, Constant) or step.value <= 0:
        return None
    return max(0, -(-span.value // step.value))


def trip_count(b: IndexBuilder, op: scf.ForOp) -> int | None:
    """`None` if only the running program can tell."""
    return trips_between(*map(b.expression, (op.lb, op.ub, op.step)))


def _after_groups(b: IndexBuilder, op: scf.ForOp, size: int, counts_partial: bool) -> SSAValue:
    """Where the loop stands after as many groups of `size` steps as it has. That is its start if it does not run."""
    start, stop, step = map(b.expression, (op.lb, op.ub, op.step))
    if isinstance(step, Constant) and (
        op.lb.type == index or (isinstance(start, Constant) and isinstance(stop, Constant))
    ):
        span = stop - start + (step.value - 1 if counts_partial else 0)
        point = simplify(start + span // (size * step.value) * (size * step.value))
        point = point if Facts(b).is_at_most(start, point) else b.greatest(start, point)
        if isinstance(point, Constant):
            return b.constant(point.value, op.lb.type).value
        return b.term(b.evaluate(point)).value
    # The length of a range may be past the signed numbers of its type, so it is divided as an unsigned one.
    length = Term(b, (b.term(op.ub).maximum(op.lb) - op.lb).value, unsigned=True)
    steps = length // op.step
    if counts_partial:
        steps = (length % op.step != 0).select(steps + 1, steps)
    return ((steps if size == 1 else steps - steps % size) * op.step + op.lb).value


def end_of_whole_steps(b: IndexBuilder, op: scf.ForOp) -> SSAValue:
    """Where a last step starts that would pass the upper bound."""
    return _after_groups(b, op, 1, counts_partial=False)


def end_of_whole_groups(b: IndexBuilder, op: scf.ForOp, size: int) -> SSAValue:
    """Where the iterations start that are too few to fill a group of `size`."""
    return _after_groups(b, op, size, counts_partial=True)
