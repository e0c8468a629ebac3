"""When an op may overwrite the buffer behind a tensor: only if nothing can read its old contents afterwards.

A `writable` bridge says that its block owns the memory from there on: it was allocated in that block, or lent to it
by a loop or a condition that was itself allowed to overwrite it. So only that block has to be looked at.
"""

from collections.abc import Callable, Iterator
from typing import Any

from xdsl.dialects import bufferization, memref
from xdsl.ir import Block, Operation, OpResult, SSAValue, Use

from mlirnb.analysis.aliasing import VIEWS, is_bridge, passes_on, underlying, users_through_views
from mlirnb.analysis.indexing_maps import is_permutation
from mlirnb.analysis.updates import BRANCHING, same_box
from mlirnb.dialects import linalg

MATERIALIZE = "bufferization.materialize_in_destination"
READS_NO_ELEMENT = ("tensor.dim", "tensor.rank", "memref.dim", "memref.rank")
RESHAPES = ("memref.cast", "memref.collapse_shape", "memref.expand_shape")
"""Their result has all the elements of their operand, in the same order."""

Precedes = Callable[[Operation, Operation], bool]
"""Orders two ops of one block."""


def bridge_of(tensor: SSAValue) -> bufferization.ToTensorOp | None:
    """The `to_tensor` that made `tensor`, if it is one whose buffer keeps holding it."""
    op: Any = tensor.owner
    return op if is_bridge(op) else None


def is_owned_by(block: Block | None, tensor: SSAValue) -> bool:
    """A tensor from outside a loop is needed again by the next iteration, and an argument by the caller."""
    bridge = bridge_of(tensor)
    return bridge is not None and bridge.writable is not None and bridge.parent is block


def holds_nothing(tensor: SSAValue) -> bool:
    """Whether it is a `tensor.empty` or a part of one, so that its contents are not worth a copy."""
    if (bridge := bridge_of(tensor)) is None:
        return False
    root = underlying(bridge.memref)
    users = users_through_views(root)
    return isinstance(root.owner, memref.AllocOp) and all(
        is_bridge(user) or user.name in READS_NO_ELEMENT for user in users
    )


def _views_up_from(buffer: SSAValue) -> Iterator[Operation]:
    while isinstance(buffer, OpResult) and buffer.op.name in VIEWS:
        yield buffer.op
        buffer = buffer.op.operands[0]


def _before(names: tuple[str, ...], buffer: SSAValue) -> SSAValue:
    while isinstance(buffer, OpResult) and buffer.op.name in names:
        buffer = buffer.op.operands[0]
    return buffer


def _takes_box(view: Any, whole: SSAValue, box: Operation) -> bool:
    if not isinstance(view, memref.SubviewOp):
        return False
    casts = ("memref.cast",)
    return _before(casts, view.source) is _before(casts, whole) and same_box(view, box)


def is_box_of(part: SSAValue, whole: SSAValue, box: Operation) -> bool:
    """Whether the buffer `part` is just what the offsets, sizes and strides of `box` select in `whole`."""
    return _takes_box(_before(RESHAPES, part).owner, whole, box)


def is_same_memory(first: SSAValue, second: SSAValue) -> bool:
    """Of two buffers of one shape: whether they are known to agree element by element."""
    view = _before(RESHAPES, second).owner
    is_same_view = isinstance(view, memref.SubviewOp) and is_box_of(first, view.source, view)
    return is_same_view or _before(RESHAPES, first) is _before(RESHAPES, second)


def _needs_contents(use: Use, holder: SSAValue, written: SSAValue) -> bool:
    """Whether a use of the tensor in the buffer `holder` would notice a write to the buffer `written`."""
    op = use.operation
    if op.name == "tensor.insert_slice" and use.index == 1:
        return not any(_takes_box(view, holder, op) for view in _views_up_from(written))
    return op.name not in READS_NO_ELEMENT and not (op.name == MATERIALIZE and use.index == 1)


def _is_read_in_time(use: Use) -> bool:
    """Whether its op reads each element of this operand before it writes that element of its destination."""
    op = use.operation
    if not isinstance(op, linalg.StructuredOp):
        return op.name == "tensor.insert_slice" and use.index == 0  # An overlapping part is set aside first.
    maps, output = linalg.Structured.of(op).maps, len(op.operands) - 1
    is_the_output = len(op.results) == 1 and use.index != output and op.operands[use.index] is op.operands[-1]
    return is_the_output and maps[use.index] == maps[-1] and is_permutation(maps[-1])


def _is_needed_elsewhere(tensor: SSAValue, buffer: SSAValue, user: Operation) -> bool:
    """Ops are converted from the top down, so any other use that is left may come later."""
    is_wrapper, has_own_use = user.name in (*BRANCHING, "vector.mask"), False
    for use in tensor.uses:
        if use.operation is not user:
            if _needs_contents(use, buffer, buffer) and not (is_wrapper and user.is_ancestor(use.operation)):
                return True
        elif not _is_read_in_time(use):
            if has_own_use:
                return True
            has_own_use = True
    return False


def _hands_back(op: Operation, root: SSAValue) -> bool:
    """Whether `op` is one of those that end a block by giving lent memory its final contents."""
    if op.name != MATERIALIZE or underlying(op.operands[1]) is not root:
        return False
    while op.next_op is not None and op.name == MATERIALIZE:
        op = op.next_op
    return op.next_op is None


def may_overwrite(tensor: SSAValue, user: Operation, precedes: Precedes) -> bool:
    """Whether `user` may write into the buffer of `tensor`."""
    bridge, block = bridge_of(tensor), user.parent
    if not (bridge and block and is_owned_by(block, tensor)):
        return False
    buffer = bridge.memref
    if _is_needed_elsewhere(tensor, buffer, user):
        return False
    root = underlying(buffer)
    is_lent = root.owner is not block and getattr(root.owner, "parent", None) is not block

    def is_in_time(access: Operation) -> bool:
        return precedes(access, user) or (is_lent and _hands_back(access, root))

    # Whatever lent memory is a view of was looked at when it was lent.
    views = (view for view in _views_up_from(buffer) if view.parent is not block)
    for other in users_through_views(next((view.results[0] for view in views), root)):
        holder = other if other.parent is block else block.find_ancestor_op_in_block(other)
        if other is bridge or other.name in READS_NO_ELEMENT or (is_lent and holder is None):
            continue
        if is_bridge(other):
            uses = (x for x in other.results[0].uses if not (x.operation is user and _is_read_in_time(x)))
            if any(_needs_contents(use, other.operands[0], buffer) for use in uses):
                return False
        elif holder is None or passes_on(other) or not is_in_time(holder):
            return False
    return True
