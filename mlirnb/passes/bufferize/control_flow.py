"""Loops and conditions that pass tensors in and out of their regions."""

from xdsl.dialects import scf
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.dialects.types import is_tensor
from mlirnb.passes.bufferize.bridges import Bufferizer, buffer_type, to_buffer
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _pass_buffers(b: Bufferizer, op: Operation, *, owned: bool) -> list[SSAValue]:
    """The op's operands, with a buffer made just before it for each tensor."""
    point = InsertPoint.before(op)
    return [
        b.rewriter.insert(to_buffer(x, read_only=not owned), point).memref if is_tensor(x) else x
        for x in op.operands
    ]


def _convert_block(b: Bufferizer, block: Block, *, owned: bool) -> None:
    for argument in filter(is_tensor, block.args):
        buffer = b.rewriter.insert_block_argument(block, argument.index, buffer_type(argument))
        buffer.name_hint = "carried"
        b.rewriter.insertion_point = InsertPoint.at_start(block)
        b.rewriter.replace_all_uses_with(argument, b.as_tensor(buffer, writable=owned))
        b.rewriter.erase_block_argument(argument)
    assert block.last_op is not None
    block.last_op.operands = _pass_buffers(b, block.last_op, owned=owned)
    b.rewriter.notify_op_modified(block.last_op)


@pattern
def pass_buffers_through_regions(op: scf.IfOp | scf.ForOp | scf.WhileOp, rewriter: Rewriter) -> None:
    """Buffers go in and out of the regions instead of tensors.

    An `scf.for` owns the buffers that it carries, so that its body can update them in place.
    """
    if not any(map(is_tensor, (*op.operands, *op.results))):
        raise NoMatch("it passes no tensor in or out")
    b, owned = Bufferizer(op, rewriter), isinstance(op, scf.ForOp)
    for region in op.regions:
        _convert_block(b, region.block, owned=owned)
    rewriter.insertion_point = InsertPoint.before(op)
    converted = op.create(
        operands=_pass_buffers(b, op, owned=owned),
        result_types=[buffer_type(result) if is_tensor(result) else result.type for result in op.results],
        attributes=op.attributes,
        regions=[rewriter.move_region_contents_to_new_regions(region) for region in op.regions],
    )
    pairs = zip(op.results, b.insert(converted).results)
    b.replace([b.as_tensor(new, writable=owned) if is_tensor(old) else new for old, new in pairs])


PATTERNS = [pass_buffers_through_regions]
