"""What else it takes to bring a producer into a loop: for a pad, for any other op, and for uses after the loop."""

from xdsl.dialects import tensor
from xdsl.dialects.builtin import TensorType
from xdsl.ir import Operation, OpResult, Use
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.destinations import destination_of
from mlirnb.dialects.common.subviews import mixed_lists
from mlirnb.dialects.scf import forall_ranges
from mlirnb.ir.affine_expressions import ONE
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.elements import mixed
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import element_of
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.scalars import dynamic_sizes, static_shape
from mlirnb.passes.loops.foralls import forall_like
from mlirnb.passes.structured.fusing import require_recomputable
from mlirnb.passes.structured.partitions import countings, require_cover
from mlirnb.passes.structured.slices import (
    ZERO,
    Range,
    box_of,
    erase_if_unused,
    kept_by,
    put_back_in_parallel,
    take,
)
from mlirnb.rewrite import NoMatch, Rewriter, pattern


@pattern
def copy_into_loop(op: Operation, rewriter: Rewriter, *, user: Operation) -> Operation:
    """No slice says that less than the whole result is wanted. So a copy of the op computes it where it is used."""
    require_recomputable(op)
    anchor = user.parent_op() if user.name == "tensor.parallel_insert_slice" else user
    assert anchor is not None
    copy = rewriter.insert(op.clone(), InsertPoint.before(anchor))
    for position, operand in enumerate(user.operands):
        if isinstance(operand, OpResult) and operand.op is op:
            rewriter.set_operand(user, position, copy.results[operand.index])
    erase_if_unused(rewriter, *op.results)
    return copy


@pattern
def fuse_pad_into_loop(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> Operation:
    """A slice of a padded tensor is a slice of the source, with as much of the padding as it overlaps."""
    b, pad = IndexBuilder(rewriter), op.source.owner
    if not isinstance(pad, tensor.PadOp) or any(x.first_use for x in pad.region.block.args):
        raise NoMatch(f"{name_of(op.source)} is not padded with one value")
    if set(mixed_lists(op)[2]) - {1}:
        raise NoMatch("the slice has strides")
    require_recomputable(pad)
    box, inner, lows, highs = box_of(b, op), [], [], []
    for part, low, extent in zip(
        box, map(b.expression, mixed(pad, "static_low", pad.low)), b.extents(pad.source)
    ):
        start = b.least(b.greatest(part.offset - low, ZERO), extent)
        stop = b.least(b.greatest(part.offset + part.size - low, ZERO), extent)
        before = b.least(b.greatest(low - part.offset, ZERO), part.size)
        inner.append(Range(start, b.expression(stop - start), ONE))
        lows.append(b.evaluate(before))
        highs.append(b.evaluate(part.size - before - (stop - start)))
    type_ = TensorType(element_of(pad.source), static_shape([b.evaluate(part.size) for part in box]))
    amounts = (
        dynamic_sizes(lows),
        dynamic_sizes(highs),
        pad.region.clone(),
        static_shape(lows),
        static_shape(highs),
    )
    fused = b.insert(
        rewriter.derive(tensor.PadOp(take(b, pad.source, inner), *amounts, type_), pad), "padded"
    )
    result = take(b, fused.result, [Range(ZERO, part.size) for part in box], kept_by(op))
    rewriter.replace_with(op, b.cast(result, op.result.type))
    erase_if_unused(rewriter, pad.result)
    return fused


def _uses_after(loop: Operation, value: OpResult, rewriter: Rewriter) -> list[Use]:
    assert loop.parent is not None
    holders = ((use, loop.parent.find_ancestor_op_in_block(use.operation)) for use in value.uses)
    return [
        use for use, holder in holders if holder and holder is not loop and rewriter.precedes(loop, holder)
    ]


@pattern
def yield_slices(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> Operation:
    """The threads' slices cover this tensor, so the loop can put them together again, for those who use it later.

    Once its producer is fused, nothing is then computed twice.
    """
    b, loop, whole = IndexBuilder(rewriter), op.parent_op(), op.source
    if loop is None or loop.name != "scf.forall" or not isinstance(whole, OpResult):
        raise NoMatch("it is not right inside an scf.forall")
    later, destination = _uses_after(loop, whole, rewriter), destination_of(whole)
    if not later or destination is None or loop.is_ancestor(whole.op):
        raise NoMatch(f"{name_of(whole)} is no update of a tensor that is used after the loop")
    require_cover(b, op, whole, countings(b, loop))
    block = loop.regions[0].block
    assert block.last_op is not None
    shared = rewriter.insert_block_argument(block, len(block.args), whole.type)
    shared.name_hint = "shared"
    insert = put_back_in_parallel(b, op.result, shared, box_of(b, op))
    rewriter.insert(insert, InsertPoint.at_end(block.last_op.regions[0].block))
    body = rewriter.move_region_contents_to_new_regions(loop.regions[0])
    larger = forall_like(loop, forall_ranges(loop), [*adaptor_of(loop)["outputs"], destination], body)
    rewriter.replace(loop, larger, larger.results[:-1])
    for use in later:
        rewriter.set_operand(use.operation, use.index, larger.results[-1])
    return larger
