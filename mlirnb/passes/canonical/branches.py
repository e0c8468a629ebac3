"""Branches, checks and calls whose outcome is known, and the blocks that they leave behind."""

from collections.abc import Set
from dataclasses import replace
from typing import Any

from xdsl.dialects import cf, func
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.block_loops import Edge, edges_from
from mlirnb.ir.blocks import reachable_blocks
from mlirnb.ir.elements import constant_int, to_array
from mlirnb.ir.labels import name_of
from mlirnb.passes.building.matching import match_producer
from mlirnb.rewrite import NoMatch, Rewriter, pattern

WITH_BLOCKS = ["func.func", "scf.execute_region"]


@pattern
def erase_true_assertion(op: cf.AssertOp, rewriter: Rewriter) -> None:
    """Its condition is the constant `true`."""
    if not constant_int(op.arg):
        raise NoMatch(f"{name_of(op.arg)} is not known to be true")
    rewriter.erase(op)


@pattern(on=["func.call_indirect"])
def call_directly(op: Operation, rewriter: Rewriter) -> None:
    """The function that it calls is a constant, so the call can name it."""
    constant = match_producer(op.operands[0], "func.constant")
    call = func.CallOp.create(
        operands=op.operands[1:],
        result_types=op.result_types,
        properties={**op.properties, "callee": constant.properties["value"]},
        attributes=op.attributes,
    )
    rewriter.replace(op, call)


def edges_taken(op: Any, flag: int | None) -> list[Edge]:
    """By a branch of cf: one if its condition or flag is known, and otherwise all."""
    edges = edges_from(op.parent)
    if flag is None:
        return edges
    if isinstance(op, cf.ConditionalBranchOp):
        return [edges[0 if flag else 1]]
    cases: Any = to_array(op.case_values) if op.case_blocks else ()
    return [edge for case, edge in zip(cases, edges[1:]) if case == flag][:1] or edges[:1]


@pattern
def take_known_branch(op: cf.ConditionalBranchOp | cf.SwitchOp, rewriter: Rewriter) -> None:
    """It goes the same way each time: by a constant, or because all its ways are one."""
    edge, *others = edges_taken(op, constant_int(op.operands[0]))
    if any(other != edge for other in others):
        raise NoMatch(f"{name_of(op.operands[0])} is not a constant")
    rewriter.replace(op, cf.BranchOp(edge.target, *edge.arguments))


def _has_several_blocks(op: Operation) -> bool:
    return op.regions[0].first_block is not op.regions[0].last_block


@pattern(on=WITH_BLOCKS)
def erase_unreachable_blocks(op: Operation, rewriter: Rewriter) -> None:
    """No branch leads to them from the first block."""
    region = op.regions[0]
    reachable = set(reachable_blocks(region))
    if len(reachable) == len(region.blocks):
        raise NoMatch("each of its blocks may be reached")
    for block in [block for block in region.blocks if block not in reachable]:
        region.detach_block(block).drop_all_references()
    rewriter.notify_op_modified(op)


def _only_jump(block: Block) -> cf.BranchOp | None:
    """The branch that ends it, if that always goes to a block that nothing else leads to."""
    end = block.last_op
    return end if isinstance(end, cf.BranchOp) and end.successor.has_one_use() else None


@pattern(on=WITH_BLOCKS)
def merge_blocks(op: Operation, rewriter: Rewriter) -> None:
    """A block that is reached by one `cf.br` alone can follow right where that stands."""
    blocks = list(filter(_only_jump, reachable_blocks(op.regions[0])))
    if not blocks:
        raise NoMatch("no block is reached by one cf.br alone")
    for block in blocks:
        while block.parent and (jump := _only_jump(block)):
            target, arguments = jump.successor, tuple(jump.operands)
            rewriter.erase(jump)
            for argument, value in zip(target.args, arguments):
                rewriter.replace_all_uses_with(argument, value)
            rewriter.inline_block(target, InsertPoint.at_end(block), arguments)


def _is_reached_by_cf_alone(block: Block) -> bool:
    return all(isinstance(use.operation, cf.BranchOp | cf.ConditionalBranchOp) for use in block.uses)


def _stop_passing(branch: Any, unused: Set[SSAValue], rewriter: Rewriter) -> None:
    edges = [
        (edge.target, [x for x, argument in zip(edge.arguments, edge.target.args) if argument not in unused])
        for edge in edges_from(branch.parent)
    ]
    if isinstance(branch, cf.BranchOp):
        new = cf.BranchOp(edges[0][0], *edges[0][1])
    else:
        new = cf.ConditionalBranchOp(branch.cond, *edges[0], *edges[1])
    new.properties = branch.properties | new.properties
    new.attributes = branch.attributes
    rewriter.replace(branch, new)


@pattern(on=WITH_BLOCKS)
def erase_unused_block_arguments(op: Operation, rewriter: Rewriter) -> None:
    """Nothing uses them, so the branches need not pass them."""
    blocks = filter(_is_reached_by_cf_alone, list(op.regions[0].blocks)[1:])
    unused = dict.fromkeys(argument for block in blocks for argument in block.args if not argument.first_use)
    if not unused:
        raise NoMatch("each argument of a block after a cf.br or a cf.cond_br is used")
    for branch in dict.fromkeys(use.operation for argument in unused for use in argument.block.uses):
        _stop_passing(branch, unused.keys(), rewriter)
    for argument in unused:
        rewriter.erase_block_argument(argument)


ON_REGIONS = [
    replace(pattern, is_worth_trying=_has_several_blocks)
    for pattern in (erase_unreachable_blocks, merge_blocks, erase_unused_block_arguments)
]
