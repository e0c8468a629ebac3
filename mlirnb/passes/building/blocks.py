"""Cutting a block in two, to put other blocks between the halves."""

from collections import Counter
from collections.abc import Sequence
from itertools import count, islice

from xdsl.dialects import scf
from xdsl.ir import Block, Operation
from xdsl.irdl import IRDLOperation, OptSingleBlockRegionDef, SingleBlockRegionDef, VarSingleBlockRegionDef
from xdsl.traits import IsTerminator, SingleBlockImplicitTerminator

from mlirnb.analysis.aliasing import is_foreign
from mlirnb.dialects.common.functions import is_function
from mlirnb.ir.names import block_name, op_name, set_block_name
from mlirnb.rewrite import NoMatch, Rewriter

SINGLE_BLOCK = (SingleBlockRegionDef, OptSingleBlockRegionDef, VarSingleBlockRegionDef)
NAMES_COMPARED = 200
"""A new block's name differs from those of this many others. A step that adds more numbers them afterwards."""


def _may_have_several_blocks(holder: Operation) -> bool:
    if not is_foreign(holder):
        return is_function(holder) or isinstance(holder, scf.ExecuteRegionOp)
    # An op of another dialect, such as `gpu.func`, is taken to allow them unless it says otherwise.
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
    taken = {block_name(other) for other in islice(block.parent.blocks, NAMES_COMPARED)}
    names = (f"{wanted}_{number}" if number else wanted for number in count())
    set_block_name(block, next(name for name in names if name not in taken))


def number_blocks(blocks: Sequence[Block]) -> None:
    """`^head`, `^head_1` and so on, from the top down."""
    seen: Counter[str] = Counter()
    for block in blocks:
        stem = block_name(block).rstrip("0123456789").removesuffix("_")
        set_block_name(block, f"{stem}_{seen[stem]}" if seen[stem] else stem)
        seen[stem] += 1


def cut_after(op: Operation, rewriter: Rewriter) -> Block:
    """Moves what follows `op` into a new block, which gets the op's results as its arguments."""
    assert op.parent is not None and op.parent.parent is not None
    # xDSL's `split_before` counts the blocks above, so many cuts would take quadratic time.
    op.parent.parent.insert_block_after(rest := Block(arg_types=op.result_types), op.parent)
    while (following := op.next_op) is not None:
        rest.add_op(op.parent.detach_op(following))
    name_block(rest, "done")
    rewriter.handle_block_creation(rest)
    return rest
