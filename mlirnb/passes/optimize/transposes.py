"""`sink-transposes`: a transpose moves down, until it meets one that undoes it or becomes an indexing map."""

from collections.abc import Sequence
from itertools import chain, count
from typing import Any

from xdsl.dialects import tensor
from xdsl.dialects.builtin import IntegerAttr, TensorType, i64
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.analysis.indexing_maps import in_terms_of, is_permutation, loops_in
from mlirnb.analysis.sizes import sizes_of
from mlirnb.dialects import linalg
from mlirnb.dialects.common.shapes import reassociation
from mlirnb.dialects.linalg import Structured
from mlirnb.dialects.linalg.structured import projection
from mlirnb.ir.elements import integers, mixed
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import element_of, rank_of, shape_of
from mlirnb.passes.building import Builder
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.cleanup import tidy_up
from mlirnb.passes.optimize.fusion import read_through_rearrangement
from mlirnb.passes.structured.generics import (
    constant_border,
    copies_one_input,
    copy_of_constant,
    elementwise,
    empty_like,
    only_moves,
    rebuilt,
    size_of,
)
from mlirnb.passes.structured.slices import box_of, take
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register

Order = Sequence[int]
"""For each dimension of a tensor as it is stored, the dimension of its transpose that this becomes."""


def transposed_from(value: SSAValue) -> tuple[SSAValue, Order]:
    """Raises `NoMatch` unless `value` is a transpose."""
    if isinstance(value.owner, linalg.GenericOp) and len(value.owner.results) == 1:
        structured = Structured.of(value.owner)
        if (
            copies_one_input(structured)
            and len(structured.body.ops) == 1
            and all(map(is_permutation, structured.maps))
        ):
            (source,), result_loops = structured.inputs, loops_in(structured.maps[1])
            order = [result_loops.index(loop) for loop in loops_in(structured.maps[0])]
            if order != sorted(order) and [shape_of(value)[d] for d in order] == list(shape_of(source)):
                return source, order
    raise NoMatch(f"{name_of(value)} is not a transpose")


def transpose_back(b: Builder, stored: SSAValue, order: Order) -> SSAValue:
    if list(order) == sorted(order):
        return stored
    sizes = [size_of(b, stored, order.index(d)) for d in range(len(order))]
    return b.map([stored], sizes, element_of(stored), lambda x: x, [projection(len(order), list(order))])


def transpose_to(b: Builder, value: SSAValue, order: Order) -> SSAValue:
    return transpose_back(b, value, [list(order).index(d) for d in range(len(order))])


@pattern
def sink_transpose(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """The inputs all lie in another order than the result. Compute in their order, and transpose afterwards.

    The next op reads through that transpose in turn, until it meets one that undoes it.
    """
    structured = elementwise(op)
    layouts = {map_ for map_ in structured.maps[:-1] if is_permutation(map_)}
    if only_moves(structured):
        raise NoMatch("it is a transpose itself")
    if len(layouts) != 1 or structured.maps[-1] in layouts:
        raise NoMatch("its inputs share no other order")
    b = Builder(rewriter)
    order, result_order = loops_in(layouts.pop()), loops_in(structured.maps[-1])
    loops = [AffineDimExpr(order.index(loop)) for loop in range(len(order))]
    maps = [
        *(in_terms_of(map_, loops, len(order)) for map_ in structured.maps[:-1]),
        AffineMap.identity(len(order)),
    ]
    room = empty_like(b, structured.outputs[0], [result_order.index(loop) for loop in order])
    (result,) = rebuilt(b, structured, [*structured.inputs, room], maps, loops=loops)
    back = [projection(len(order), order), structured.maps[-1]]
    rewriter.replace_with(
        op, *b.generic_with_maps([result], structured.outputs, back, structured.iterators, lambda x, _: x)
    )


@pattern
def sink_through_pad(op: tensor.PadOp, rewriter: Rewriter) -> None:
    """Pad the tensor as it is stored, and transpose afterwards."""
    (source, order), value = transposed_from(op.source), constant_border(op)
    if not value:
        raise NoMatch("its border does not have static widths and one constant value")
    b = Builder(rewriter)
    low, high = ([integers(op, name)[d] for d in order] for name in ("static_low", "static_high"))
    padded = b.pad(source, low, high, lambda: copy_of_constant(b, value))
    rewriter.replace_with(op, b.cast(transpose_back(b, padded, order), op.result.type))


@pattern
def sink_through_slice(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> None:
    """Slice the tensor as it is stored, and transpose afterwards."""
    (source, order), b = transposed_from(op.source), IndexBuilder(rewriter)
    if rank_of(op.result) != rank_of(source):
        raise NoMatch("it drops a dimension")
    box = box_of(b, op)
    rewriter.replace_with(
        op, b.cast(transpose_back(b, take(b, source, [box[d] for d in order]), order), op.result.type)
    )


@pattern
def sink_through_concat(op: tensor.ConcatOp, rewriter: Rewriter) -> None:
    """All the parts are stored in the same order. Join them as they are, and transpose afterwards."""
    sources, (order, *others) = zip(*map(transposed_from, op.inputs))
    if any(other != order for other in others):
        raise NoMatch("its parts are stored in different orders")
    b, type_ = Builder(rewriter), TensorType(element_of(op.result), [shape_of(op.result)[d] for d in order])
    joined = b.emit(
        tensor.ConcatOp, *sources, result=type_, dim=IntegerAttr(order.index(op.dim.value.data), i64)
    )
    rewriter.replace_with(op, transpose_back(b, joined.value, order))


def _numbered(groups: Sequence[Sequence[int]]) -> list[list[int]]:
    """Groups of the same lengths, whose members count from 0."""
    numbers = count()
    return [[next(numbers) for _ in group] for group in groups]


@pattern
def sink_through_reshape(op: tensor.ExpandShapeOp | tensor.CollapseShapeOp, rewriter: Rewriter) -> None:
    """Reshape the tensor as it is stored, and transpose afterwards. What merges must lie together there too."""
    (source, order), groups, b = transposed_from(op.src), reassociation(op), Builder(rewriter)
    if rank_of(op.result) == rank_of(source):
        raise NoMatch("it neither merges nor splits a dimension")
    if isinstance(op, tensor.ExpandShapeOp):
        stored, new_order = [groups[d] for d in order], [part for d in order for part in groups[d]]
        sizes: Any = mixed(op, "static_output_shape", map(b.term, op.operands[1:]))
    else:
        new_order = sorted(range(len(groups)), key=lambda d: order.index(groups[d][0]))
        stored, sizes = [groups[d] for d in new_order], shape_of(op.result)
        if list(chain(*stored)) != order:
            raise NoMatch(f"the dimensions that it merges are not neighbours in {name_of(source)}")
    reshaped = b.regroup(source, _numbered(stored), [sizes[d] for d in new_order])
    rewriter.replace_with(op, transpose_back(b, reshaped, new_order))


@pattern
def erase_copy(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """Each element goes where it came from, as when two transposes have met."""
    structured = elementwise(op)
    if not copies_one_input(structured) or structured.maps[0] != structured.maps[1]:
        raise NoMatch("it is not a plain copy")
    (source,), (output,) = structured.inputs, structured.outputs
    if source.type != output.type or sizes_of(source) != sizes_of(output):
        raise NoMatch("it checks a dynamic size")
    rewriter.replace_with(op, source)


@register
class SinkTransposes(GreedyPass):
    """Moves transposes past elementwise ops, pads, slices and reshapes, until they cancel or become an indexing map."""

    name = "sink-transposes"

    def patterns(self) -> Sequence[Pattern]:
        through = [sink_through_pad, sink_through_slice, sink_through_concat, sink_through_reshape]
        return [tidy_up, erase_copy.with_benefit(2), read_through_rearrangement, sink_transpose, *through]
