"""`licm`: loop-invariant code motion."""

from collections.abc import Sequence
from dataclasses import replace

from xdsl.dialects import affine, scf
from xdsl.ir import Operation
from xdsl.rewriter import InsertPoint
from xdsl.traits import IsTerminator

from mlirnb.analysis.speculation import speculation_risk
from mlirnb.dialects.common.control_flow import LOOPS
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register


def _is_in_a_loop(op: Operation) -> bool:
    holder = op.parent_op()
    return (
        holder is not None
        and holder.name in LOOPS
        and not op.has_trait(IsTerminator, value_if_unregistered=False)
    )


def _has_fixed_trips(op: Operation) -> bool:
    """Such a loop ends, so it is as safe as the ops in it."""
    if isinstance(op, scf.ForOp):
        return None not in map(constant_int, (op.lb, op.ub)) and (constant_int(op.step) or 0) > 0
    return isinstance(op, affine.ForOp) and len(op.operands) == len(op.results)


@pattern
def hoist_invariant(op: Operation, rewriter: Rewriter) -> None:
    """Every iteration computes the same here, so compute it once, before the loop. It then runs even if the loop
    does not, so it must be an op that cannot fail."""
    loop = op.parent_op()
    if loop is None or not _is_in_a_loop(op):
        raise NoMatch("it is not one of the computations in a loop's body")
    for operand in (operand for inner in op.walk() for operand in inner.operands):
        if loop.is_ancestor(operand.owner) and not op.is_ancestor(operand.owner):
            raise NoMatch(f"{name_of(operand)} is defined inside the loop")
    for inner in op.walk():
        if not _has_fixed_trips(inner) and (risk := speculation_risk(inner)):
            raise NoMatch(f"{op_name(inner)} is not safe to run before the loop: {risk}")
    op.detach()
    rewriter.insert(op, InsertPoint.before(loop))


@register
class LoopInvariantCodeMotion(GreedyPass):
    """Moves what does not change between iterations out of scf and affine loops, one loop at a time. Loads,
    allocations and anything that may fail, such as a division by a variable, stay where they are."""

    name = "licm"

    def patterns(self) -> Sequence[Pattern]:
        return [replace(hoist_invariant, is_worth_trying=_is_in_a_loop)]


@register
class LicmByFullName(LoopInvariantCodeMotion):
    """`licm` under MLIR's name."""

    name = "loop-invariant-code-motion"
