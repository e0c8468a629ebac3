"""Which buffers an op writes. They stand in for the results that a loop or a store does not have."""

from collections.abc import Sequence

from xdsl.ir import Operation, OpResult, SSAValue

from mlirnb.analysis.effects import effect_of
from mlirnb.dialects import linalg
from mlirnb.ir.types import is_memref


def _destinations(op: Operation) -> Sequence[SSAValue]:
    if isinstance(op, linalg.StructuredOp):
        return linalg.Structured.of(op).outputs
    if op.regions or op.name.endswith("dealloc") or effect_of(op) != "writes":
        return ()
    return op.operands[1:] if op.name == "memref.copy" else op.operands


def _seen_from_outside(buffer: SSAValue, op: Operation) -> SSAValue | None:
    """What `buffer` is a view of, before `op`. `None` for memory that `op` allocates itself."""
    while op.is_ancestor(buffer.owner):
        if not (isinstance(buffer, OpResult) and buffer.op.operands and is_memref(buffer.op.operands[0])):
            return None
        buffer = buffer.op.operands[0]
    return buffer


def written_by(op: Operation) -> list[SSAValue]:
    """The buffers that it, or an op inside it, may write. A call may write any that it is given."""
    buffers = (x for inner in op.walk() for x in _destinations(inner) if is_memref(x))
    return list(dict.fromkeys(filter(None, (_seen_from_outside(buffer, op) for buffer in buffers))))
