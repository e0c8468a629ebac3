"""Cutting a block in two, to put other blocks between the halves."""

from itertools import count

from xdsl.dialects import func, scf
from xdsl.ir import Block, Operation
from xdsl.irdl import IRDLOperation, OptSingleBlockRegionDef, SingleBlockRegionDef, VarSingleBlockRegionDef
from xdsl.traits import IsTerminator, SingleBlockImplicitTerminator

from mlirnb.analysis.aliasing import is_foreign
from mlirnb.ir.names import block_name, op_name, set_block_name
from mlirnb.rewrite import NoMatch, Rewriter

SINGLE_BLOCK = (SingleBlockRegionDef, OptSingleBlockRegionDef, VarSingleBlockRegionDef)


def _may_have_several_blocks(holder: Operation) -> bool:
    if not is_foreign(holder):
        return isinstance(holder, (func.FuncOp, scf.ExecuteRegionOp))
    # An op of another dialect, such as `llvm.func`, is taken to allow them unless it says otherwise.
    if holder.has_trait(SingleBlockImplicitTerminator, value_if_unregistered=False):
        return False
    regions = holder.get_irdl_definition().regions if isinstance(holder, IRDLOperation) else []
    return not any(isinstance(region, SINGLE_BLOCK) for _, region in regions)


def require_room_for_blocks(op: Operation) -> None:
    holder, block = op.parent_op(), op.parent
    assert holder is not None and block is not None and block.last_op is not None
    if not _may_have_several_blocks(holder):
        raise NoMatch(f"the body of the {op_name(holder)} around it must stay a single block")
    if not block.last_op.has_trait(IsTerminator):
        raise NoMatch("its block has no terminator, so it cannot be one of several")


def name_block(block: Block, wanted: str) -> None:
    assert block.parent is not None
    taken = {block_name(other) for other in block.parent.blocks}
    names = (f"{wanted}_{number}" if number else wanted for number in count())
    set_block_name(block, next(name for name in names if name not in taken))


def cut_after(op: Operation, rewriter: Rewriter) -> Block:
    """Moves what follows `op` into a new block, which gets the op's results as its arguments."""
    assert op.parent is not None and op.next_op is not None
    rest = op.parent.split_before(op.next_op, arg_types=op.result_types)
    name_block(rest, "done")
    rewriter.handle_block_creation(rest)
    return rest
