"""Vectors that are read from tensors, or written into them."""

from collections.abc import Iterator
from typing import Any

from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.ir.types import has_identity_layout, is_tensor
from mlirnb.passes.bufferize.bridges import Bufferizer
from mlirnb.rewrite import NoMatch, Rewriter, pattern

MASK = "vector.mask"
WRITES = ("vector.transfer_write", "vector.scatter")
SPARSE = ("vector.gather", "vector.scatter")
"""Their offsets count elements, so the rows of their buffer must follow each other."""


def _with_mask(op: Operation) -> Operation:
    parent = op.parent_op()
    return parent if parent is not None and parent.name == MASK else op


def _without_mask(op: Operation) -> Any:
    return op.regions[0].block.first_op if op.name == MASK else op


def _base(access: Operation) -> SSAValue:
    return next(filter(is_tensor, access.operands))


@pattern(on=["vector.transfer_read", "vector.gather"])
def vector_read_from_buffer(op: Operation, rewriter: Rewriter) -> None:
    """The same read works on a buffer."""
    b = Bufferizer(op, rewriter)
    rewriter.insertion_point = InsertPoint.before(_with_mask(op))
    rewriter.set_operand(op, 0, b.contiguous(_base(op)) if op.name in SPARSE else b.read(_base(op)))
    b.erase_unused_bridges()


def _run_of_writes(op: Operation) -> Iterator[Operation]:
    """`op`, and each transfer in its block that is the only user of the one before."""
    while True:
        yield op
        user = op.results[0].get_user_of_unique_use()
        if user is None or user.name != "vector.transfer_write" or _with_mask(user).parent is not op.parent:
            return
        op = _with_mask(user)


def _write_to(op: Operation, buffer: SSAValue) -> Operation:
    """The same write, with any mask around it, but with no result."""
    operands = [buffer if is_tensor(operand) else operand for operand in op.operands]
    regions = [
        Region(Block([_write_to(write, buffer), type(end).create()]))
        for write, end in (r.ops for r in op.regions)
    ]
    return op.create(operands=operands, properties=op.properties, attributes=op.attributes, regions=regions)


@pattern(on=[*WRITES, MASK])
def vector_write_to_buffer(op: Operation, rewriter: Rewriter) -> None:
    """The same write works on a buffer, and has no result. Writes that only carry on from it go to that buffer too."""
    access = _without_mask(op)
    if _with_mask(op) is not op:
        raise NoMatch("it is converted together with the vector.mask around it")
    if access.name not in WRITES or (len(op.operands) > 1 and op is not access):
        raise NoMatch("it masks no write")
    b, writes = Bufferizer(op, rewriter, [_base(access)]), list(_run_of_writes(op))
    buffer = b.write(_base(access))
    if access.name in SPARSE and not has_identity_layout(buffer):
        buffer = b.copy(buffer)
    for write in writes:
        rewriter.insertion_point = InsertPoint.before(write)
        b.insert(rewriter.derive(_write_to(write, buffer), write))
    rewriter.replace_with(writes.pop(), b.as_tensor(buffer, writable=True))
    for write in reversed(writes):
        rewriter.erase(write)
    b.erase_unused_bridges()


PATTERNS = [vector_read_from_buffer, vector_write_to_buffer]
