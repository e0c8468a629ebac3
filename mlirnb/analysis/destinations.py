"""Destination-passing style: many ops on tensors give an updated copy of one of their operands, of the same shape."""

from xdsl.dialects import scf
from xdsl.ir import BlockArgument, OpResult, SSAValue

from mlirnb.dialects import linalg

UPDATED_OPERAND = {
    "tensor.insert": 1,
    "tensor.insert_slice": 1,
    "vector.transfer_write": 1,
    "linalg.pack": 1,
    "linalg.unpack": 1,
    "linalg.softmax": 1,
    "bufferization.materialize_in_destination": 1,
}


def destination_of(value: SSAValue) -> SSAValue | None:
    """The tensor that `value` is an update of. For what a loop carries or gives, that is what it started with."""
    if isinstance(value, BlockArgument):
        loop = value.block.parent_op()
        if loop is None or loop.name not in ("scf.for", "scf.forall"):
            return None
        from_the_end = value.index - len(value.block.args)
        return destination_of(loop.results[from_the_end]) if -from_the_end <= len(loop.results) else None
    assert isinstance(value, OpResult)
    op, from_the_end = value.op, value.index - len(value.op.results)
    if op.name in UPDATED_OPERAND:
        return op.operands[UPDATED_OPERAND[op.name]]
    is_update = isinstance(op, linalg.StructuredOp) or op.name == "scf.forall"
    if is_update or (isinstance(op, scf.ForOp) and _only_updates(op, from_the_end)):
        return op.operands[from_the_end]
    return None


def _only_updates(loop: scf.ForOp, position: int) -> bool:
    """Whether an iteration passes on an update of the tensor that it got, and not some other."""
    block = loop.body.block
    assert block.last_op is not None
    value = block.last_op.operands[position]
    while isinstance(value, OpResult):
        value = destination_of(value)
    return value is block.args[position]
