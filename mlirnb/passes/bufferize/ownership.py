"""When an op may overwrite the buffer behind a tensor: only if nothing can read its old contents afterwards."""

from collections.abc import Iterator
from typing import Any

from xdsl.dialects import affine, bufferization, memref, scf
from xdsl.ir import Block, Operation, OpResult, SSAValue

from mlirnb.analysis.aliasing import function_around, is_bridge
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import is_memref
from mlirnb.rewrite import Rewriter

ALLOCATIONS = (memref.AllocOp, memref.AllocaOp)
VIEWS = {
    memref.SubviewOp,
    memref.CollapseShapeOp,
    memref.ExpandShapeOp,
    memref.CastOp,
    op_type("memref.reshape"),
}


def bridge_of(tensor: SSAValue) -> bufferization.ToTensorOp | None:
    """The `to_tensor` that made `tensor`, if it promises that its buffer keeps holding it."""
    op: Any = tensor.owner
    return op if is_bridge(op) else None


def is_parameter(value: SSAValue) -> bool:
    function = function_around(value.owner.parent_op())
    return function is not None and value.owner is function.body.first_block


def underlying(buffer: SSAValue) -> SSAValue:
    """The buffer that `buffer` is a view of, or itself."""
    while isinstance(buffer, OpResult) and type(buffer.op) in VIEWS:
        buffer = buffer.op.operands[0]
    return buffer


def users_through_views(buffer: SSAValue) -> Iterator[Operation]:
    pending = [buffer]
    while pending:
        for use in pending.pop().uses:
            if type(use.operation) in VIEWS:
                pending.append(use.operation.results[0])
            else:
                yield use.operation


def passes_on(user: Operation) -> bool:
    """Whether the memory of a buffer that it uses may be reached through another value afterwards."""
    if not user.results:
        return user.next_op is None  # a terminator
    return isinstance(user, bufferization.ToTensorOp) or any(map(is_memref, user.results))


def may_overwrite(tensor: SSAValue, user: Operation, rewriter: Rewriter) -> bool:
    bridge, block = bridge_of(tensor), user.parent
    if not (bridge and bridge.writable and tensor.has_one_use() and block and bridge.parent is block):
        return False
    root = underlying(bridge.memref)
    # A buffer from outside a loop is needed again by the next iteration, and the caller's by the caller.
    maker, home = (
        (root.owner.parent_op(), root.owner)
        if isinstance(root.owner, Block)
        else (root.owner, root.owner.parent)
    )
    is_own = isinstance(maker, memref.AllocOp | scf.ForOp | affine.ForOp | bufferization.ToBufferOp)
    if home is not block or not is_own or "read_only" in maker.properties:
        return False
    for other in users_through_views(root):
        holder = other if other.parent is block else block.find_ancestor_op_in_block(other)
        if other is not bridge and (passes_on(other) or not holder or not rewriter.precedes(holder, bridge)):
            return False
    return True
