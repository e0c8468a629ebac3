"""`finalize-bufferize`: the tensors that `bufferize` leaves, since they run as they are. LLVM has none at all."""

from collections.abc import Sequence

from xdsl.dialects import bufferization, memref
from xdsl.ir import Operation
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.aliasing import is_bridge
from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import describe
from mlirnb.ir.types import is_tensor, is_unranked
from mlirnb.passes.bufferize import Bufferize
from mlirnb.passes.bufferize.bridges import Bufferizer, buffer_type, to_buffer
from mlirnb.passes.llvm.control_flow import BRANCHES, blocks_around
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, pattern, register


@pattern
def snapshot_to_copy(op: bufferization.ToTensorOp, rewriter: Rewriter) -> None:
    """The buffer may be written while the tensor is still needed. So the tensor gets a copy of its own."""
    if is_bridge(op) or is_unranked(op.tensor):
        raise NoMatch("it shares its buffer's memory already, or its sizes are not known")
    b = Bufferizer(op, rewriter)
    b.finish(b.copy(op.memref))


@pattern
def unranked_round_trip(op: bufferization.ToBufferOp, rewriter: Rewriter) -> None:
    """This tensor came from a buffer that was cast to forget its rank. Copy that from before the cast."""
    bridge = op.tensor.owner
    if not is_unranked(op.tensor) or not is_bridge(bridge):
        raise NoMatch(f"{name_of(op.tensor)} does not come from an unranked buffer")
    b, cast = Bufferizer(op, rewriter), (buffer := bridge.operands[0]).owner  # pyright: ignore
    if not op.read_only and not isinstance(cast, memref.CastOp):
        raise NoMatch("it needs a copy, whose sizes cannot be known without the rank")
    b.replace([b.cast(buffer if op.read_only else b.copy(cast.source), op.memref.type)])  # pyright: ignore


@pattern(on=BRANCHES)
def pass_buffers_to_blocks(op: Operation, rewriter: Rewriter) -> None:
    """Each block of the function takes buffers in place of tensors, and each branch passes it ones of its own."""
    _, *blocks = all_blocks = blocks_around(op)
    ends = [block.last_op for block in all_blocks if block.last_op and block.last_op.successors]
    if other := next((end for end in ends if end.name not in BRANCHES), None):
        raise NoMatch(f"{describe(other)} branches to the same blocks, and would pass them tensors")
    for block in blocks:
        rewriter.insertion_point = InsertPoint.at_start(block)
        for argument in list(filter(is_tensor, block.args)):
            buffer = rewriter.insert_block_argument(block, argument.index, buffer_type(argument))
            rewriter.replace_all_uses_with(
                argument, Bufferizer(op, rewriter).as_tensor(buffer, writable=False)
            )
            rewriter.erase_block_argument(argument)
    for end in ends:
        for position, tensor in enumerate(end.operands):
            if is_tensor(tensor):
                bridge = rewriter.insert(to_buffer(tensor, read_only=False), InsertPoint.before(end))
                rewriter.set_operand(end, position, bridge.memref)


@register
class FinalizeBufferize(Bufferize):
    """`bufferize`, and also the tensors that are passed to blocks, or are snapshots of a buffer that changes."""

    name = "finalize-bufferize"

    def patterns(self) -> Sequence[Pattern]:
        return [snapshot_to_copy, pass_buffers_to_blocks, *super().patterns(), unranked_round_trip]

    def legality(self, op: Operation) -> bool | None:
        is_snapshot = isinstance(op, bufferization.ToTensorOp) and not is_bridge(op) and op.tensor.first_use
        if is_snapshot or (op.name in BRANCHES and any(map(is_tensor, op.operands))):
            return None
        return super().legality(op)
