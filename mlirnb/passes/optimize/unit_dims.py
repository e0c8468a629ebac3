"""`linalg-drop-unit-dims`: without loops and dimensions of size 1, most reshapes between ops cancel."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import tensor
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.analysis.indexing_maps import in_terms_of
from mlirnb.analysis.sizes import is_sure_to_fit, sizes_of
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import Constant, simplify, substitute
from mlirnb.ir.elements import constant_int, integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, element_of, is_static, is_tensor, rank_of, shape_of
from mlirnb.passes.building import Builder
from mlirnb.passes.building.builder import grouping
from mlirnb.passes.canonicalize import fold_static_size
from mlirnb.passes.cleanup import tidy_up
from mlirnb.passes.optimize.borders import sum_without_padding
from mlirnb.passes.optimize.sizes import reshaped
from mlirnb.passes.structured.generics import (
    copy_of_constant,
    empty_like,
    on_tensors,
    padding_value,
    rebuilt,
    size_of,
)
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register

RESHAPES = (tensor.CollapseShapeOp, tensor.ExpandShapeOp)


def _groups(kept: Sequence[int], rank: int) -> list[list[int]]:
    """Each dimension that goes joins the next that stays, or else the last."""
    if not kept:
        return []
    stops = [*(d + 1 for d in kept[:-1]), rank]
    return [list(range(start, stop)) for start, stop in zip([0, *stops], stops)]


def _squeezed(b: Builder, value: SSAValue, kept: Sequence[int]) -> SSAValue:
    shape, maker = [shape_of(value)[d] for d in kept], value.owner
    if len(kept) == rank_of(value):
        return value
    if isinstance(maker, tensor.EmptyOp):
        return empty_like(b, value, kept)
    if isinstance(maker, tensor.ExpandShapeOp) and list(shape_of(maker.src)) == shape:
        return maker.src  # An expansion to a rank that only ones add to can have split nothing else.
    return b.regroup(
        value, _groups(kept, rank_of(value)), [None if size == DYNAMIC else size for size in shape]
    )


def _unsqueezed(b: Builder, value: SSAValue, kept: Sequence[int], model: SSAValue) -> SSAValue:
    if len(kept) == rank_of(model):
        return value
    return b.regroup(
        value, _groups(kept, rank_of(model)), [size_of(b, model, d) for d in range(rank_of(model))]
    )


def _without_the_others(structured: Structured, stay: Sequence[int]) -> list[AffineExpr]:
    """Each old loop in terms of those that stay."""
    return [
        AffineDimExpr(stay.index(d)) if d in stay else Constant(0) for d in range(len(structured.iterators))
    ]


def _loops_that_stay(structured: Structured) -> list[int]:
    """Those of a size other than 1, and those whose window has room to spare.

    Without `i`, the subscript `i + k` would be a plain `k`, which says that its dimension is just as long as that loop.
    """
    sizes = structured.loop_sizes()
    stay = [
        loop
        for loop in range(len(sizes))
        if any(shape_of(structured.operands[x])[d] != 1 for x, d in structured.size_sources(loop))
    ]
    windows = [
        (subscript, size)
        for operand, map_ in zip(structured.operands, structured.maps)
        for subscript, size in zip(map_.results, shape_of(operand))
        if not isinstance(subscript, AffineDimExpr)
    ]
    while True:
        needed, loops = set(stay), _without_the_others(structured, stay)
        for subscript, size in windows:
            new = simplify(substitute(subscript, loops))
            if isinstance(new, AffineDimExpr) and (size == DYNAMIC or size != sizes[stay[new.position]]):
                needed |= subscript.used_dims()
        if len(needed) == len(stay):
            return stay
        stay = sorted(needed)


@pattern
def drop_unit_loops(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """A loop of one iteration is no loop, and a dimension that is only read at 0 can be reshaped away."""
    structured = on_tensors(op)
    stay = _loops_that_stay(structured)
    loops = _without_the_others(structured, stay)
    maps = [in_terms_of(map_, loops, len(stay)) for map_ in structured.maps]
    kept = [
        [d for d, size in enumerate(shape_of(operand)) if size != 1 or map_.results[d] != Constant(0)]
        for operand, map_ in zip(structured.operands, maps)
    ]
    if len(stay) == len(structured.iterators) and list(map(len, kept)) == list(
        map(rank_of, structured.operands)
    ):
        raise NoMatch("it has no loop or dimension of size 1 that can go")
    b = Builder(rewriter)
    operands = [_squeezed(b, x, own) if is_tensor(x) else x for x, own in zip(structured.operands, kept)]
    maps = [AffineMap(len(stay), 0, tuple(map_.results[d] for d in own)) for map_, own in zip(maps, kept)]
    results = rebuilt(b, structured, operands, maps, [structured.iterators[loop] for loop in stay], loops)
    outputs = zip(results, kept[len(structured.inputs) :], structured.outputs)
    rewriter.replace_with(op, *(_unsqueezed(b, result, own, output) for result, own, output in outputs))


@pattern
def drop_unit_dims_of_pad_or_slice(op: tensor.PadOp | tensor.ExtractSliceOp, rewriter: Rewriter) -> None:
    """Leave out the dimensions that have size 1 both before and after."""
    source, result, value = op.operands[0], op.results[0], padding_value(op)
    if len(op.operands) > 1 or not is_static(source) or rank_of(source) != rank_of(result):
        raise NoMatch("it has dynamic sizes, or changes the rank")
    if not value and (isinstance(op, tensor.PadOp) or set(integers(op, "static_strides")) != {1}):
        raise NoMatch("it pads with a value that varies, or slices with a stride")
    kept = [d for d, sizes in enumerate(zip(shape_of(source), shape_of(result))) if sizes != (1, 1)]
    if len(kept) == rank_of(source):
        raise NoMatch("it has no dimension of size 1")
    b = Builder(rewriter)
    smaller = _squeezed(b, source, kept)

    def of_kept(name: str) -> list[int]:
        return [integers(op, name)[d] for d in kept]

    if value:
        smaller = b.pad(
            smaller, of_kept("static_low"), of_kept("static_high"), lambda: copy_of_constant(b, value)
        )
    elif kept:
        smaller = b.slice(smaller, of_kept("static_offsets"), of_kept("static_sizes"))
    rewriter.replace_with(op, _unsqueezed(b, smaller, kept, result))


def _reshapes_needed(old: Sequence[int], new: Sequence[int]) -> int:
    """None, one that merges or splits dimensions, or one of each."""
    if old == new:
        return 0
    low, high = sorted((old, new), key=len)
    return 1 if len(low) < len(high) and grouping(high, low) is not None else 2


def _merge_dynamic_reshapes(op: tensor.CollapseShapeOp | tensor.ExpandShapeOp, rewriter: Rewriter) -> None:
    earlier: Any = op.src.owner
    if not isinstance(earlier, RESHAPES):
        raise NoMatch(f"{name_of(op.src)} is no reshape")
    if not all(map(is_sure_to_fit, (earlier, op))):
        raise NoMatch("it checks dynamic sizes")
    rewriter.replace_with(op, reshaped(Builder(rewriter), earlier.src, op.result, sizes_of(op.result)))


@pattern
def merge_reshapes(op: tensor.CollapseShapeOp | tensor.ExpandShapeOp, rewriter: Rewriter) -> None:
    """Of a chain of reshapes, only the first shape and the last matter."""
    (_merge_static_reshapes if is_static(op.result) else _merge_dynamic_reshapes)(op, rewriter)


def _merge_static_reshapes(op: tensor.CollapseShapeOp | tensor.ExpandShapeOp, rewriter: Rewriter) -> None:
    source, length = op.src, 1
    while isinstance(source.owner, RESHAPES) and is_static(source.owner.src):
        source, length = source.owner.src, length + 1
    if not is_static(source):
        raise NoMatch("it has dynamic sizes")
    b = Builder(rewriter)
    if isinstance(source.owner, tensor.EmptyOp):
        rewriter.replace_with(op, b.empty(shape_of(op.result), element_of(source)))
    elif _reshapes_needed(shape_of(source), shape_of(op.result)) < length:
        rewriter.replace_with(op, b.reshape(source, shape_of(op.result)))
    else:
        raise NoMatch(f"no fewer reshapes lead here from {name_of(source)}")


@pattern
def size_from_source(op: tensor.DimOp, rewriter: Rewriter) -> None:
    """A tensor's size is known before its elements are. Asking earlier leaves it with one user less, free to fuse."""
    maker: Any = op.source.owner
    dimension = constant_int(op.index)
    if dimension is None or dimension not in range(rank_of(op.source)):
        raise NoMatch(f"{name_of(op.index)} is not a constant dimension")
    b, dynamic = Builder(rewriter), shape_of(op.source)[:dimension].count(DYNAMIC)
    if isinstance(maker, linalg.StructuredOp):
        size = size_of(b, Structured.of(maker).outputs[maker.results.index(op.source)], dimension)
    elif isinstance(maker, tensor.EmptyOp):
        size = maker.dynamic_sizes[dynamic]
    elif isinstance(maker, tensor.ExpandShapeOp):
        _, *dynamic_sizes = maker.operands
        size = dynamic_sizes[dynamic]
    else:
        raise NoMatch(f"{name_of(op.source)} does not come from an op that is given its sizes")
    rewriter.replace_with(op, b.term(size).value)


@register
class DropUnitDims(GreedyPass):
    """Removes loops and dimensions of size 1 from ops on tensors, and cancels the reshapes between them."""

    name = "linalg-drop-unit-dims"

    def patterns(self) -> Sequence[Pattern]:
        first = [tidy_up, fold_static_size.with_benefit(2)]
        others = [drop_unit_dims_of_pad_or_slice, merge_reshapes, size_from_source, sum_without_padding]
        return [*first, drop_unit_loops, *others]
