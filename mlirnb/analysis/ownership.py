"""When an op may overwrite the buffer behind a tensor: only if nothing can read its old contents afterwards."""

from collections.abc import Callable
from typing import Any

from xdsl.dialects import affine, bufferization, memref, scf
from xdsl.ir import Block, Operation, SSAValue

from mlirnb.analysis.aliasing import is_bridge, passes_on, underlying, users_through_views


def bridge_of(tensor: SSAValue) -> bufferization.ToTensorOp | None:
    """The `to_tensor` that made `tensor`, if it is one whose buffer keeps holding it."""
    op: Any = tensor.owner
    return op if is_bridge(op) else None


def _is_owned_by(block: Block, buffer: SSAValue) -> bool:
    """A buffer from outside a loop is needed again by the next iteration, and the caller's by the caller."""
    if isinstance(buffer.owner, Block):
        maker, home = buffer.owner.parent_op(), buffer.owner
    else:
        maker, home = buffer.owner, buffer.owner.parent
    is_new = isinstance(maker, memref.AllocOp | scf.ForOp | affine.ForOp | bufferization.ToBufferOp)
    return home is block and is_new and "read_only" not in maker.properties


def may_overwrite(
    tensor: SSAValue, user: Operation, precedes: Callable[[Operation, Operation], bool]
) -> bool:
    """Whether `user` may write into the buffer of its operand `tensor`. `precedes` orders two ops of one block."""
    bridge, block = bridge_of(tensor), user.parent
    if not (bridge and bridge.writable and tensor.has_one_use() and block and bridge.parent is block):
        return False
    buffer = underlying(bridge.memref)
    if not _is_owned_by(block, buffer):
        return False
    # Every other user of the buffer must be done with it by the time that it becomes this tensor.
    for other in users_through_views(buffer):
        if other is bridge:
            continue
        holder = other if other.parent is block else block.find_ancestor_op_in_block(other)
        if passes_on(other) or not holder or not precedes(holder, bridge):
            return False
    return True
