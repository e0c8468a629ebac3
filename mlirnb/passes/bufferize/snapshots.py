"""A program's own `to_tensor` is a snapshot of a buffer. The buffer can stand in for it only until it is written."""

from collections.abc import Sequence

from xdsl.dialects import bufferization, memref
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.effects import effect_of
from mlirnb.dialects import linalg
from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import describe
from mlirnb.ir.types import is_memref
from mlirnb.passes.bufferize.ownership import (
    ALLOCATIONS,
    is_parameter,
    passes_on,
    underlying,
    users_through_views,
)
from mlirnb.rewrite import NoMatch


def _written_by(op: Operation) -> Sequence[SSAValue]:
    if effect_of(op) != "writes":
        return ()
    if isinstance(op, linalg.StructuredOp):
        return linalg.Structured.of(op).outputs
    return op.operands[1:] if isinstance(op, memref.CopyOp) else list(filter(is_memref, op.operands))


def _may_overlap(first: SSAValue, second: SSAValue) -> bool:
    """Of two buffers that are no views. An allocation is new, so no argument or global is part of it."""
    is_known = all(
        is_parameter(x) or isinstance(x.owner, (*ALLOCATIONS, memref.GetGlobalOp)) for x in (first, second)
    )
    return first is second or not (
        is_known and any(isinstance(x.owner, ALLOCATIONS) for x in (first, second))
    )


def _may_write(op: Operation, root: SSAValue) -> bool:
    if op.name in ("func.call", "func.call_indirect") and not isinstance(root.owner, ALLOCATIONS):
        return True  # The callee may reach it as a global.
    return any(_may_overlap(root, underlying(written)) for written in _written_by(op))


def require_unchanged(snapshot: bufferization.ToTensorOp, again: bufferization.ToBufferOp) -> None:
    """Raises `NoMatch` unless the snapshot's buffer stays as it is, for as long as `again` needs it."""
    name, block = name_of(snapshot.tensor), snapshot.parent
    readers = list(users_through_views(again.memref)) if again.read_only else [again]
    if heir := next((reader for reader in readers if reader is not again and passes_on(reader)), None):
        raise NoMatch(f"{describe(heir)} passes {name} on, so it is not known how long that is needed")
    pending = {block and block.find_ancestor_op_in_block(reader) for reader in readers}
    op, root = snapshot, underlying(snapshot.memref)
    while pending:
        if (op := op.next_op) is None:
            raise NoMatch(f"{name} is needed in another block")
        if writer := next((inner for inner in op.walk() if _may_write(inner, root)), None):
            raise NoMatch(
                f"{describe(writer)} may write {name_of(snapshot.memref)} while {name} is still needed"
            )
        pending.discard(op)
