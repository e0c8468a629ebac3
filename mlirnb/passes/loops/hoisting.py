"""Hoisting an accumulator: what every iteration reads and writes back is read once, carried, and written once."""

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects import scf
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.effects import effect_of
from mlirnb.analysis.noalias import Independence, independence_of_buffers
from mlirnb.analysis.speculation import speculation_risk
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.ir.types import is_memref, is_tensor
from mlirnb.passes.building.scalars import INDEPENDENT
from mlirnb.passes.loops.carrying import carry_instead
from mlirnb.passes.structured.ordering import rely_on
from mlirnb.passes.vectors.accesses import Access
from mlirnb.passes.vectors.building import VectorBuilder
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _always_runs(loop: scf.ForOp) -> bool:
    start, stop = constant_int(loop.lb), constant_int(loop.ub)
    return start is not None and stop is not None and 0 <= start < stop


def _needed_inside(loop: scf.ForOp, values: Sequence[SSAValue]) -> list[Operation]:
    """The ops in the loop that compute `values`, in order. Raises `NoMatch` unless they can all go before it."""
    needed: dict[Operation, None] = {}
    for value in values:
        op = value.owner
        if not loop.is_ancestor(op):
            continue
        if (
            not isinstance(op, Operation)
            or op.regions
            or effect_of(op) != "none"
            or op.name == "tensor.empty"
        ):
            raise NoMatch(f"{name_of(value)} changes from one iteration to the next")
        if not _always_runs(loop) and speculation_risk(op):
            raise NoMatch(f"the loop may not run at all, and {op_name(op)} is not safe to run before it")
        needed |= dict.fromkeys([*_needed_inside(loop, op.operands), op])
    return list(needed)


def _pairs(b: VectorBuilder, loop: scf.ForOp, accesses: Sequence[Access]) -> Iterator[tuple[Access, Access]]:
    """Each read with a later write of the same elements, which nothing else touches."""
    own = [access for access in accesses if access.op.parent is loop.body.block]
    for number, read in enumerate(own):
        write = next((x for x in own[number:] if x.is_write and x.matches(read)), None)
        if write and not read.is_write and all(x in (read, write) or x.avoids(b, read) for x in accesses):
            yield read, write


def _updates(b: VectorBuilder, loop: scf.ForOp, position: int) -> list[Access]:
    """All that touches a carried tensor on its way through the body, in order. Nothing if that is not known."""
    block, accesses = loop.body.block, []
    version: SSAValue = block.args[1 + position]
    while True:
        uses = [use for use in version.uses if use.operation is not block.last_op or use.index != position]
        found: Any = [Access.of(b, use.operation) for use in uses if use.operation.name != "tensor.dim"]
        if None in found or any(access.base is not version or access.value is version for access in found):
            return []
        reads, writes = ([x for x in found if x.is_write == is_write] for is_write in (False, True))
        accesses += reads + writes
        if not writes:
            return accesses if len(uses) < version.uses.get_length() else []
        if len(writes) > 1 or len(uses) < version.uses.get_length():
            return []
        version = writes[0].op.results[0]


def _movable(b: VectorBuilder, loop: scf.ForOp, read: Access, write: Access) -> list[Operation]:
    """What must go before the loop with them."""
    bases = [read.base, write.base] if is_memref(read.base) else []
    needed = _needed_inside(loop, [*bases, *read.op.operands[1:], *write.op.operands[2:]])
    if not _always_runs(loop) and not read.is_in_bounds(b):
        raise NoMatch(f"the loop may not run at all, and {name_of(read.value)} may then be out of bounds")
    return needed


def _carry(
    rewriter: Rewriter, loop: scf.ForOp, read: Access, write: Access, position: int | None
) -> Operation:
    """Moves `read` before the loop and `write` after it. `position` is that of the carried tensor, if it is one."""
    block = loop.body.block
    carried = rewriter.insert_block_argument(block, len(block.args), read.value.type)
    carried.name_hint = "acc"
    rewriter.replace_all_uses_with(read.value, carried)
    written, dropped = write.op.operands[0], []
    if position is not None:
        rewriter.replace_all_uses_with(write.op.results[0], write.op.operands[1])
        read.op.operands[0] = write.op.operands[1] = loop.iter_args[position]
        if block.last_op and block.last_op.operands[position] is block.args[1 + position]:
            rewriter.replace_all_uses_with(block.args[1 + position], loop.iter_args[position])
            dropped = [position]
    for op in (read.op, write.op):
        op.detach()
    rewriter.insert(read.op)
    loop.attributes.pop(INDEPENDENT, None)
    results: Any
    results, (total,) = carry_instead(rewriter, loop, dropped, [read.value], [written])
    rewriter.insert(write.op).operands[0] = total
    if position is not None:
        write.op.operands[1] = results[position] or loop.iter_args[position]
        results[position] = write.op.results[0]
    rewriter.replace_with(loop, *results)
    return total.owner  # pyright: ignore


def _move_before(rewriter: Rewriter, loop: scf.ForOp, ops: Sequence[Operation]) -> None:
    for op in ops:
        op.detach()
        rewriter.insert(op, InsertPoint.before(loop))


@pattern
def hoist_accumulator(op: scf.ForOp, rewriter: Rewriter) -> Operation:
    """Every iteration reads the same part of a tensor, and writes it back. So read it before the loop, let the loop
    carry that, and write it once at the end. A vector then stays in registers for the whole sum."""
    b, reason = VectorBuilder(rewriter), "no part of a tensor that it carries is just read and written back"
    for position in (position for position, result in enumerate(op.results) if is_tensor(result)):
        for read, write in _pairs(b, op, _updates(b, op, position)):
            try:
                _move_before(rewriter, op, _movable(b, op, read, write))
                return _carry(rewriter, op, read, write, position)
            except NoMatch as refusal:
                reason = refusal.reason
    raise NoMatch(reason)


def _independence(rewriter: Rewriter, loop: scf.ForOp, own: Sequence[Access]) -> Independence:
    """What it takes for nothing but `own` to touch their buffer in the loop."""
    others: list[SSAValue] = []
    for inner in loop.walk():
        if effect_of(inner) in ("reads", "writes") and all(inner is not access.op for access in own):
            if not inner.name.startswith(("vector.", "memref.", "linalg.", "affine.", "cf.assert")):
                return Independence(f"what {op_name(inner)} touches is not known")
            others += filter(is_memref, inner.operands)
    return independence_of_buffers(own[0].base, others, rewriter)


@pattern
def hoist_accumulator_in_buffer(op: scf.ForOp, rewriter: Rewriter) -> Operation:
    """The same for a part of a buffer, if nothing else in the loop can touch that."""
    b, reason = VectorBuilder(rewriter), "no part of a buffer is just read and written back in each iteration"
    by_buffer: dict[SSAValue, list[Access]] = {}
    for access in filter(None, (Access.of(b, inner) for inner in op.walk())):
        if is_memref(access.base):
            by_buffer.setdefault(access.base, []).append(access)
    for accesses in by_buffer.values():
        for read, write in _pairs(b, op, accesses):
            try:
                needed = _movable(b, op, read, write)
                rely_on(_independence(rewriter, op, accesses), rewriter)
                _move_before(rewriter, op, needed)
                return _carry(rewriter, op, read, write, None)
            except NoMatch as refusal:
                reason = refusal.reason
    raise NoMatch(reason)
