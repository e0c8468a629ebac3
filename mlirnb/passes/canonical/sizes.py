"""Constants among the sizes of slices, empty tensors, pads and loops become static entries."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import memref, tensor
from xdsl.dialects.builtin import TensorType
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.destinations import destination_of
from mlirnb.analysis.effects import first_effect
from mlirnb.dialects.common.subviews import lies_within, mixed_lists
from mlirnb.dialects.scf import forall_ranges
from mlirnb.ir.declaring import DECLARATIONS, adaptor_of
from mlirnb.ir.elements import constant_int, integers, mixed, with_dynamic
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.labels import name_of
from mlirnb.ir.layouts import subview_type
from mlirnb.ir.types import DYNAMIC, element_of, is_unranked, rank_of, shape_of
from mlirnb.passes.building import Builder
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.scalars import dynamic_sizes, is_known, static_shape
from mlirnb.passes.canonical.shapes import most_static, without_cast
from mlirnb.passes.loops.foralls import forall_like
from mlirnb.passes.structured.slices import kept_by, slice_op
from mlirnb.rewrite import NoMatch, Rewriter, pattern

LARGEST_SIZE = 2**31
"""A larger one stays an operand, so that no product of static sizes overflows."""


def _folded(entries: Sequence[Any], least: int = 0) -> list[Any]:
    """A constant below `least` stays an operand: it is wrong, but perhaps where the program never goes."""
    numbers = [entry if is_known(entry) else constant_int(entry) for entry in entries]
    return [n if n is not None and least <= n < LARGEST_SIZE else entry for n, entry in zip(numbers, entries)]


def require_within(lists: Sequence[Sequence[Any]], whole: SSAValue) -> None:
    """A slice that the types show to be out of bounds is not valid, even if it is never taken."""
    for offset, size, stride, extent in zip(*map(static_shape, lists), shape_of(whole)):
        if extent == DYNAMIC or offset == DYNAMIC:
            continue
        if offset >= extent or (
            DYNAMIC not in (size, stride) and not lies_within(offset, size, stride, extent)
        ):
            raise NoMatch("it would be out of bounds, which is for the running program to report")


def _static_lists(op: Any, whole: SSAValue, given: SSAValue) -> list[list[Any]]:
    old = mixed_lists(op)
    new = [_folded(entries, least) for entries, least in zip(old, (0, 0, 1))]
    if new == old and whole is given:
        raise NoMatch(
            f"no offset, size or stride is a constant operand, and no cast hides a size of {name_of(given)}"
        )
    require_within(new, whole)
    return new


@pattern
def make_slice_static(op: tensor.ExtractSliceOp | memref.SubviewOp, rewriter: Rewriter) -> None:
    """Constant offsets and sizes go into the op, and so into its type. A cast gives its users the old type."""
    is_view, b = isinstance(op, memref.SubviewOp), Builder(rewriter)
    source = op.source if is_view else without_cast(op.source)
    lists, kept = _static_lists(op, source, op.source), kept_by(op)
    type_ = TensorType(element_of(source), static_shape([lists[1][d] for d in kept]))
    if is_view:
        if len(kept) < rank_of(source) or 0 in lists[1]:
            raise NoMatch("it drops a dimension or is empty, so its strides depend on which sizes are static")
        type_ = subview_type(source, *lists)
    new = b.insert(slice_op(op.name, [source], lists, [type_]), op.result.name_hint)
    rewriter.replace_with(op, b.cast(new.results[0], op.result.type))


@pattern(on=["tensor.insert_slice", "tensor.parallel_insert_slice"])
def make_insertion_static(op: Any, rewriter: Rewriter) -> None:
    """Constant offsets and sizes go into the op. What it inserts is cast to those sizes."""
    b, destination = IndexBuilder(rewriter), without_cast(op.dest)
    lists = _static_lists(op, destination, op.dest)
    shape = static_shape([lists[1][d] for d in kept_by(op)])
    with b.before(op if op.results else op.parent_op()):
        part = b.cast(op.source, TensorType(element_of(op.source), shape))
    new = b.insert(slice_op(op.name, [part, destination], lists, [destination.type for _ in op.results]))
    rewriter.replace_with(op, *(b.cast(result, op.dest.type) for result in new.results))


@pattern
def make_empty_static(op: tensor.EmptyOp, rewriter: Rewriter) -> None:
    """A constant size goes into the type. A cast gives its users the old type."""
    old = with_dynamic(shape_of(op.tensor), op.operands)
    if (sizes := _folded(old)) == old:
        raise NoMatch("no size is a constant operand")
    b = Builder(rewriter)
    rewriter.replace_with(op, b.cast(b.empty(sizes, element_of(op.tensor)), op.tensor.type))


@pattern
def make_pad_static(op: tensor.PadOp, rewriter: Rewriter) -> None:
    """Constant amounts go into the op, and the sizes that follow from them into its type."""
    old = [mixed(op, "static_low", op.low), mixed(op, "static_high", op.high)]
    (low, high), source = map(_folded, old), without_cast(op.source)
    if [low, high] == old and source is op.source:
        raise NoMatch(f"no amount is a constant operand, and no cast hides a size of {name_of(source)}")
    parts = zip(static_shape(low), shape_of(source), static_shape(high))
    shape = most_static([DYNAMIC if DYNAMIC in part else sum(part) for part in parts], shape_of(op.result))
    amounts = {
        f"static_{name}": integer_array(static_shape(entries))
        for name, entries in (("low", low), ("high", high))
    }
    new = DECLARATIONS[op.name].create(
        [[source], dynamic_sizes(low), dynamic_sizes(high)],
        [TensorType(element_of(source), shape)],
        {**op.properties, **amounts},
        regions=[rewriter.move_region_contents_to_new_regions(op.region)],
    )
    b = Builder(rewriter)
    rewriter.replace_with(op, b.cast(b.insert(new, op.result.name_hint).result, op.result.type))


@pattern
def drop_pad_of_nothing(op: tensor.PadOp, rewriter: Rewriter) -> None:
    """It adds no element, and is not marked `nofold`."""
    if any(integers(op, "static_low")) or any(integers(op, "static_high")):
        raise NoMatch("it may add elements")
    if "nofold" in op.properties or first_effect(op):
        raise NoMatch("it is marked nofold, which asks for a copy, or its body has an effect")
    rewriter.replace_with(op, Builder(rewriter).cast(op.source, op.result.type))


@pattern(on=["scf.forall"])
def make_ranges_static(op: Operation, rewriter: Rewriter) -> None:
    """Constant bounds and steps are written as numbers."""
    old = forall_ranges(op)
    ranges = [(*_folded([start, stop]), *_folded([step], 1)) for start, stop, step in old]
    if ranges == old:
        raise NoMatch("no bound or step is a constant operand")
    body = rewriter.move_region_contents_to_new_regions(op.regions[0])
    rewriter.replace(op, forall_like(op, ranges, adaptor_of(op)["outputs"], body))


@pattern
def ask_size_of_source(op: tensor.DimOp, rewriter: Rewriter) -> None:
    """A slice or an empty tensor is given its sizes, and an update or a cast has those of its operand."""
    b, dimension = IndexBuilder(rewriter), constant_int(op.index)
    if is_unranked(op.source) or dimension is None or dimension not in range(rank_of(op.source)):
        raise NoMatch(f"{name_of(op.index)} is not a constant dimension")
    maker, shape = op.source.owner, shape_of(op.source)
    if shape[dimension] != DYNAMIC:
        raise NoMatch("the type gives this size")
    if isinstance(maker, tensor.EmptyOp):
        size = maker.operands[shape[:dimension].count(DYNAMIC)]
    elif isinstance(maker, tensor.ExtractSliceOp):
        size = mixed_lists(maker)[1][kept_by(maker)[dimension]]
    elif (source := destination_of(op.source) or without_cast(op.source)) is not op.source:
        size = b.size(source, dimension)
    else:
        raise NoMatch(f"{name_of(op.source)} does not come from an op that is given its sizes")
    rewriter.replace_with(op, b.term(size).value)
