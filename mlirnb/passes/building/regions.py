"""Reusing the body of an op that is being replaced."""

from collections.abc import Callable

from xdsl.ir import Operation, Region

from mlirnb.rewrite import Rewriter


def moved_body(rewriter: Rewriter, region: Region, terminator: Callable[..., Operation]) -> Region:
    """The region's block, if it has one, now ending in `terminator` of what it yielded."""
    if (block := region.first_block) is not None and (last := block.last_op) is not None:
        rewriter.replace(last, terminator(*last.operands))
    return rewriter.move_region_contents_to_new_regions(region)
