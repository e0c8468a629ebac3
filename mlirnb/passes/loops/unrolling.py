"""Unrolling an `scf.for`, by a factor or altogether."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import scf
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.dialects.scf import induction_variable_may_wrap
from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import bit_width, index, integer_range
from mlirnb.passes.affine.scheduling import LONGEST_BODY
from mlirnb.passes.building import Term
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.loops.trips import end_of_whole_groups, require_signed, trip_count
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _require_room(op: scf.ForOp, copies: int) -> None:
    if copies > 1 and copies * len(list(op.body.walk())) > LONGEST_BODY:
        raise NoMatch(f"{copies:,} copies of its body would be more than {LONGEST_BODY:,} ops")


def _advanced(b: IndexBuilder, start: SSAValue, step: SSAValue, count: int) -> SSAValue:
    """`start + count * step`"""
    if count == 0:
        return start
    position = b.expression(b.expression(start) + b.expression(step) * count)
    if isinstance(position, Constant):
        return b.constant(position.value, start.type).value
    if start.type == index:
        return b.term(b.evaluate(position)).value
    return (b.term(start) + _times(b, step, count)).value


def _times(b: IndexBuilder, step: SSAValue, count: int) -> Term:
    number = constant_int(step)
    return b.term(step) * count if number is None else b.constant(number * count, step.type)


def _iterations(
    b: IndexBuilder, op: scf.ForOp, start: SSAValue, count: int, carried: Sequence[SSAValue]
) -> Sequence[SSAValue]:
    """A copy of the body for each. Gives what the last yields."""
    for number in range(count):
        carried = b.copy_body(op.body.block, [_advanced(b, start, op.step, number), *carried])
    return carried


def _loop_of_copies(
    b: IndexBuilder, op: scf.ForOp, start: SSAValue, stop: SSAValue, copies: int, initial: Sequence[SSAValue]
) -> Operation:
    """A loop, each of whose iterations does `copies` of those of `op`."""
    step = op.step if copies == 1 else _times(b, op.step, copies).value
    body = Block(arg_types=op.body.block.arg_types)
    for own, old in zip(body.args, op.body.block.args):
        own.name_hint = old.name_hint
    with b.inside(body):
        b.insert(scf.YieldOp(*_iterations(b, op, body.args[0], copies, body.args[1:])))
    loop = scf.ForOp(start, stop, step, initial, body)
    loop.attributes.update(op.attributes)
    return b.insert(loop)


def _require_longer_step(op: scf.ForOp, factor: int) -> None:
    step: Any = constant_int(op.step)
    greatest = integer_range(bit_width(op.step))[1]
    is_narrow = op.step.type != index and (step is None or induction_variable_may_wrap(op))
    if is_narrow or (step or 1) * factor > greatest:
        raise NoMatch(
            f"{factor} times its step {name_of(op.step)} may take it past the range of {op.step.type}"
        )


@pattern
def unroll(op: scf.ForOp, rewriter: Rewriter, *, factor: int) -> list[Operation]:
    """Each iteration does the work of several, and a second loop does what is left.

    The order stays, so this is always allowed. Where one of the two would have one iteration, it needs no loop.
    """
    require_signed(op)
    if factor < 1:
        raise NoMatch("the factor must be at least 1")
    b = IndexBuilder(rewriter)
    trips, loops, carried = trip_count(b, op), [], op.iter_args
    groups, left = (None, None if factor > 1 else 0) if trips is None else divmod(trips, factor)
    if groups != 0:
        _require_room(op, factor)
        _require_longer_step(op, factor)
    point = op.ub if left == 0 else op.lb if groups == 0 else end_of_whole_groups(b, op, factor)
    for start, stop, count, copies in ((op.lb, point, groups, factor), (point, op.ub, left, 1)):
        if count == 1:
            carried = _iterations(b, op, start, copies, carried)
        elif count != 0:
            loops.append(_loop_of_copies(b, op, start, stop, copies, carried))
            carried = loops[-1].results
    rewriter.replace_with(op, *carried)
    return loops


@pattern
def unroll_fully(op: scf.ForOp, rewriter: Rewriter) -> None:
    """The number of iterations is known, so copies of the body can take the loop's place."""
    require_signed(op)
    b = IndexBuilder(rewriter)
    if (trips := trip_count(b, op)) is None:
        raise NoMatch("only the running program knows how many iterations it has")
    _require_room(op, trips)
    rewriter.replace_with(op, *_iterations(b, op, op.lb, trips, op.iter_args))


@pattern
def inline_single_iteration(op: scf.ForOp, rewriter: Rewriter) -> None:
    """A loop of one iteration is its body, and a loop of none gives the values that it starts with."""
    require_signed(op)
    trips, block = trip_count(IndexBuilder(rewriter), op), op.body.block
    if trips not in (0, 1):
        raise NoMatch("it may have more than one iteration")
    results = list(op.iter_args)
    if trips:
        *_, terminator = block.ops
        rewriter.inline_block(block, InsertPoint.before(op), [op.lb, *op.iter_args])
        results = list(terminator.operands)
        rewriter.erase(terminator)
    rewriter.replace_with(op, *results)
