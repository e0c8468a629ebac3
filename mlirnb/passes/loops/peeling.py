"""Peeling: the first iteration, or a last one that is partial, gets a loop of its own."""

from dataclasses import dataclass
from typing import Any

from xdsl.dialects import affine, scf
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.elements import constant_int
from mlirnb.ir.names import copy_names
from mlirnb.passes.building.facts import Facts
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.loops.trips import end_of_whole_steps, require_signed, trip_count
from mlirnb.passes.structured.slices import erase_if_unused
from mlirnb.passes.structured.tiling import is_multiple
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.rewrite.steps import Steps
from mlirnb.support.errors import counted


@dataclass
class Peeled:
    main: scf.ForOp
    peeled: scf.ForOp
    """It has one iteration at most."""


def _cut(op: scf.ForOp, rewriter: Rewriter, point: SSAValue) -> scf.ForOp:
    """Stops the loop at `point`, and gives a copy that goes on from there."""
    rest = op.clone()
    copy_names(op, rest)
    for own, copied in zip(op.results, rest.results):
        rewriter.replace_all_uses_with(own, copied)
    rest.operands = [point, op.ub, op.step, *op.results]
    rewriter.set_operand(op, 1, point)
    return rewriter.insert(rest, InsertPoint.after(op))


@pattern
def peel_last(op: scf.ForOp, rewriter: Rewriter) -> Peeled:
    """The loop stops after its last whole step, and a copy does what is left. So only the copy has a partial tile."""
    require_signed(op)
    b, step = IndexBuilder(rewriter), constant_int(op.step)
    if step is not None and is_multiple(b, b.expression(op.ub) - b.expression(op.lb), step):
        raise NoMatch(f"its step of {step} divides its range, so no iteration is partial")
    if trip_count(b, op) == 0:
        raise NoMatch("it has no iterations")
    return Peeled(op, _cut(op, rewriter, end_of_whole_steps(b, op)))


@pattern
def peel_first(op: scf.ForOp, rewriter: Rewriter) -> Peeled:
    """The loop stops after its first iteration, and a copy does the others."""
    require_signed(op)
    b = IndexBuilder(rewriter)
    trips, first, step = trip_count(b, op), constant_int(op.lb), constant_int(op.step)
    if trips is not None and trips < 2:
        raise NoMatch(f"it has {counted(trips, 'iteration')}")
    if trips is not None and first is not None and step is not None:
        point = b.constant(first + step, op.lb.type)
    else:
        point = b.term(op.lb) + op.step
        point = point if trips else point.minimum(op.ub)
    return Peeled(_cut(op, rewriter, point.value), op)


@pattern(on=["affine.min", "affine.max"])
def choose_by_loop_bounds(op: Any, rewriter: Rewriter) -> None:
    """Within the bounds of the loops around it, one of its candidates always wins."""
    b = IndexBuilder(rewriter)
    candidates, facts, sign = b.results_of(op) or [], Facts(b), 1 if isinstance(op, affine.MinOp) else -1
    for winner in sorted(candidates, key=lambda candidate: not isinstance(candidate, Constant)):
        if all(other == winner or facts.is_at_most(winner * sign, other * sign) for other in candidates):
            operands = list(op.operands)
            rewriter.replace_with(op, b.term(b.evaluate(winner)).value)
            return erase_if_unused(rewriter, *operands)
    raise NoMatch("which of its candidates wins depends on the iteration, or on sizes that are not known")


def _extremes_of(value: SSAValue) -> list[Operation]:
    """The `affine.min` and `affine.max` that take it, or an `affine.apply` of it."""
    users = list(dict.fromkeys(use.operation for use in value.uses))
    further = (op for user in users if isinstance(user, affine.ApplyOp) for op in _extremes_of(user.result))
    return [*(user for user in users if user.name in ("affine.min", "affine.max")), *further]


def simplify_tile_sizes(steps: Steps, peeled: Peeled) -> None:
    """After `peel_last`, the size of a tile is the step in the main loop, and what is left in the other."""
    for loop in (peeled.main, peeled.peeled):
        for op in _extremes_of(loop.body.block.args[0]):
            if steps.exists(op):
                steps.attempt(choose_by_loop_bounds, op)
