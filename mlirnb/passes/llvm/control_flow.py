"""`convert-cf-to-llvm`: branches, and assertions. A step that changes blocks restates the whole function, so each
pattern here does all of its kind in that function."""

from typing import Any

from xdsl.dialects import cf
from xdsl.dialects.builtin import i32
from xdsl.ir import Block, Operation
from xdsl.rewriter import InsertPoint

from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.locations import describe
from mlirnb.passes.building.blocks import cut_after, name_block, number_blocks, require_room_for_blocks
from mlirnb.passes.llvm.building import LLVMBuilder, create
from mlirnb.passes.llvm.conversion import LLVMConversion
from mlirnb.passes.llvm.runtime import Runtime
from mlirnb.passes.llvm.types import llvm_type
from mlirnb.rewrite import NoMatch, pattern, register
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter

BRANCHES = ("cf.br", "cf.cond_br", "cf.switch")


def blocks_around(op: Operation) -> list[Block]:
    region = op.parent_region()
    assert region is not None
    return list(region.blocks)


@pattern(on=BRANCHES)
def lower_branches(op: Operation, rewriter: ConversionRewriter) -> None:
    """LLVM has the same branches. What a block takes and what is passed to it must change their types together."""
    _, *blocks = all_blocks = blocks_around(op)
    ends = [block.last_op for block in all_blocks if block.last_op and block.last_op.successors]
    if other := next((end for end in ends if not end.name.startswith(("cf.", "llvm."))), None):
        raise NoMatch(f"{describe(other)} branches to the same blocks, and would pass them the old types")
    for value in (*(x for block in blocks for x in block.args), *(x for end in ends for x in end.operands)):
        llvm_type(value)
    for block in blocks:
        rewriter.convert_values(block.args)
    for end in (end for end in ends if end.name in BRANCHES):
        operands = [rewriter.remapped(value, end) for value in end.operands]
        name = end.name.removeprefix("cf.")
        rewriter.replace(end, create(name, operands, [], end.properties, successors=end.successors))


@pattern
def lower_assertions(op: cf.AssertOp, rewriter: ConversionRewriter) -> None:
    """Where the condition is false, branch to a block that prints the message and ends the process."""
    require_room_for_blocks(op)
    b, blocks = LLVMBuilder(op, rewriter), blocks_around(op)
    runtime, failures = Runtime(b, "puts", "abort"), list[Block]()
    assertions: list[Any] = [x for block in blocks for x in block.ops if isinstance(x, cf.AssertOp)]
    for assertion in assertions:
        failures.append(failed := Block())
        assertion.parent_region().add_block(failed)
        name_block(failed, "failed")
        b.move_to(InsertPoint.at_end(failed), assertion)
        runtime.call("puts", runtime.string(assertion.msg.data, "assert_msg"))
        runtime.call("abort")
        b.perform("unreachable")
    # From the bottom up, each cut moves only the ops as far as the last cut.
    for assertion, failed in zip(reversed(assertions), reversed(failures)):
        name_block(rest := cut_after(assertion, rewriter), "holds")
        segments = {"operandSegmentSizes": integer_array([1, 0, 0], i32)}
        rewriter.replace(
            assertion, create("cond_br", [assertion.arg], [], segments, successors=[rest, failed])
        )
    old = set(blocks)
    number_blocks([block for block in failures[0].parent.blocks if block not in old])  # pyright: ignore


@register
class ConvertCfToLLVM(LLVMConversion):
    """Turns branches into LLVM's, and gives blocks the new types. An assertion calls `puts` and `abort`."""

    name, dialect, lowerings = "convert-cf-to-llvm", "cf", (lower_branches, lower_assertions)
