"""Fusing a producer into a loop: where only a slice of its result is wanted, only that slice is computed."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import tensor
from xdsl.dialects.builtin import TensorType
from xdsl.ir import Operation, OpResult, SSAValue

from mlirnb.analysis.effects import first_effect, is_pure
from mlirnb.analysis.indexing_maps import is_projection, loops_in
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import ONE
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.ir.types import element_of, is_memref
from mlirnb.passes.building import static_shape
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.structured.partitions import partition_with
from mlirnb.passes.structured.slices import (
    ZERO,
    Box,
    Range,
    box_of,
    erase_if_unused,
    kept_by,
    source_of_slices,
    take,
)
from mlirnb.passes.structured.tiles import emit_tile, iteration_space, output_boxes, require_tileable
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def require_recomputable(producer: Operation) -> None:
    """Raises `NoMatch` unless it may run later, and more than once."""
    if effect := first_effect(producer):
        raise NoMatch(f"the producer is or holds a {op_name(effect)}, whose effect must happen just once")
    if buffers := [x for inner in producer.walk() for x in inner.operands if is_memref(x)]:
        raise NoMatch(f"the producer reads {name_of(buffers[0])}, which may be written in the meantime")
    if not is_pure(producer):
        raise NoMatch(f"a second {op_name(producer)} need not give the same as the first")


def _producer_of(value: SSAValue, box: Box) -> tuple[Structured, list[int]]:
    """The op that makes `value`, and its loop for each dimension. Raises `NoMatch` unless it can make just `box`."""
    if not isinstance(value, OpResult) or not isinstance(value.op, linalg.StructuredOp):
        raise NoMatch(f"{name_of(value)} does not come from a structured linalg op")
    producer = Structured.of(value.op)
    map_ = producer.maps[len(producer.inputs) + value.index]
    if not is_projection(map_) or any(part.stride != ONE for part in box):
        raise NoMatch(f"this slice of {name_of(value)} is not made by one range of each loop")
    require_recomputable(value.op)
    require_tileable(producer, loops_in(map_))
    return producer, loops_in(map_)


def _checked_space(b: IndexBuilder, producer: Structured) -> list[Range]:
    with b.before(producer.op):
        return iteration_space(b, producer)


def _tile_for(space: Box, loops: Sequence[int], box: Box) -> list[Range]:
    """The iterations that make a box of the result. Reduced loops stay whole."""
    ranges = dict(zip(loops, box))
    return [ranges.get(loop, everything) for loop, everything in enumerate(space)]


def _room(b: IndexBuilder, output: SSAValue, box: Box) -> SSAValue:
    """A slice of an empty tensor is a smaller empty one, which can stay in the cache."""
    if isinstance(output.owner, tensor.EmptyOp):
        return b.empty([b.evaluate(part.size) for part in box], element_of(output))
    return take(b, output, box)


@pattern
def fuse_into_loop(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> Operation:
    """Only this slice of a result is wanted here. So compute just that, here, from slices of the producer's operands.

    It is still in the cache when it is used, and the whole never has to be stored.
    """
    b, sliced = IndexBuilder(rewriter), op.source
    value, box = source_of_slices(b, op)
    producer, loops = _producer_of(value, box)
    assert isinstance(value, OpResult)
    space = _checked_space(b, producer)
    tile = _tile_for(space, loops, box)
    boxes = output_boxes(b, producer, space, tile)
    fused = emit_tile(b, producer, space, tile, [_room(b, *pair) for pair in zip(producer.outputs, boxes)])
    result = take(b, fused.results[value.index], [Range(ZERO, part.size) for part in box], kept_by(op))
    rewriter.replace_with(op, b.cast(result, op.result.type))
    erase_if_unused(rewriter, sliced)
    return fused


@pattern
def fuse_into_destination(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> list[Operation]:
    """The tiles that update this tensor cover it, and none overlaps another. So its producer, such as a fill, can
    make each tile just before it is updated."""
    b = IndexBuilder(rewriter)
    partition = partition_with(b, op)
    value: Any = partition.whole
    producer, loops = _producer_of(value, box_of(b, op))
    if len(producer.outputs) != 1:
        raise NoMatch(f"the producer of {name_of(value)} has several results")
    space, fused = _checked_space(b, producer), []
    for slice_ in partition.slices:
        uses, box = list(slice_.result.uses), box_of(b, slice_)
        assert slice_.next_op is not None
        with b.before(slice_.next_op):
            type_ = TensorType(element_of(value), static_shape([b.evaluate(part.size) for part in box]))
            fused.append(
                emit_tile(b, producer, space, _tile_for(space, loops, box), [b.cast(slice_.result, type_)])
            )
            started = b.cast(fused[-1].results[0], slice_.result.type)
        for use in uses:
            rewriter.set_operand(use.operation, use.index, started)
    for use in partition.entries:
        rewriter.set_operand(use.operation, use.index, producer.outputs[0])
    erase_if_unused(rewriter, value)
    return fused
