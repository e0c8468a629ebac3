"""A program's own `to_tensor` is a snapshot of a buffer. The buffer can stand in for it only until it is written."""

from collections.abc import Sequence

from xdsl.dialects import bufferization, memref
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.aliasing import (
    ALLOCATIONS,
    is_foreign,
    is_function_argument,
    may_hide,
    passes_on,
    underlying,
    users_through_views,
)
from mlirnb.analysis.effects import effect_of
from mlirnb.dialects import linalg
from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import describe
from mlirnb.ir.types import is_memref


def _written_by(op: Operation) -> Sequence[SSAValue]:
    if effect_of(op) != "writes":
        return ()
    if isinstance(op, linalg.StructuredOp):
        return linalg.Structured.of(op).outputs
    if isinstance(op, memref.CopyOp):
        return [op.destination]
    return list(filter(is_memref, op.operands))


def may_overlap(first: SSAValue, second: SSAValue) -> bool:
    """Of two buffers that are no views. An allocation is new, so no argument or global is part of it."""
    if first is second:
        return True
    both = (first, second)
    are_known = all(
        is_function_argument(x) or isinstance(x.owner, (*ALLOCATIONS, memref.GetGlobalOp)) for x in both
    )
    return not (are_known and any(isinstance(x.owner, ALLOCATIONS) for x in both))


def _is_private(root: SSAValue) -> bool:
    """Whether a callee can reach it only as a memref argument, and not as a global or through a handle."""
    return isinstance(root.owner, ALLOCATIONS) and not any(map(may_hide, users_through_views(root)))


def _may_write(op: Operation, root: SSAValue) -> bool:
    if is_foreign(op) and effect_of(op) == "writes":
        return True
    if op.name in ("func.call", "func.call_indirect") and not _is_private(root):
        return True
    return any(may_overlap(root, underlying(written)) for written in _written_by(op))


def change_risk(snapshot: bufferization.ToTensorOp, again: bufferization.ToBufferOp) -> str | None:
    """Why the snapshot's buffer may not stay as it is for as long as `again` needs it. `None` if it does."""
    name, block = name_of(snapshot.tensor), snapshot.parent
    assert block is not None
    readers = list(users_through_views(again.memref)) if again.read_only else [again]
    for reader in readers:
        if reader is not again and passes_on(reader):
            return f"{describe(reader)} passes {name} on, so it is not known how long that is needed"
    pending = {block.find_ancestor_op_in_block(reader) for reader in readers}
    op, root = snapshot.next_op, underlying(snapshot.memref)
    while pending:
        if op is None:
            return f"{name} is needed in another block"
        for inner in op.walk():
            if _may_write(inner, root):
                return f"{describe(inner)} may write {name_of(snapshot.memref)} while {name} is still needed"
        pending.discard(op)
        op = op.next_op
    return None
