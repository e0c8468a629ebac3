"""Reusing the body of an op that is being replaced."""

from collections.abc import Callable, Sequence

from xdsl.ir import Block, Operation, Region, SSAValue

from mlirnb.ir.names import copy_names
from mlirnb.passes.building.scalars import ScalarBuilder
from mlirnb.rewrite import Rewriter


def moved_body(rewriter: Rewriter, region: Region, terminator: Callable[..., Operation]) -> Region:
    """The region's block, if it has one, now ending in `terminator` of what it yielded."""
    if (block := region.first_block) is not None and (last := block.last_op) is not None:
        rewriter.replace(last, terminator(*last.operands))
    return rewriter.move_region_contents_to_new_regions(region)


def copy_body(b: ScalarBuilder, block: Block, arguments: Sequence[SSAValue]) -> list[SSAValue]:
    """Emits the block's ops for these arguments, and gives what it yields."""
    copies: dict[SSAValue, SSAValue] = dict(zip(block.args, arguments))
    *ops, terminator = block.ops
    for op in ops:
        copy_names(op, b.insert(op.clone(copies)))
    return [copies.get(value, value) for value in terminator.operands]
