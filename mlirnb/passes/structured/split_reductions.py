"""Splitting a reduction in two without a loop: by a reshape that gives it a parallel dimension."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import TensorType
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.analysis.indexing_maps import in_terms_of
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.dialects.linalg.structured import projection
from mlirnb.ir.affine_syntax import show
from mlirnb.ir.types import DYNAMIC, element_of, rank_of
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.scalars import static_shape
from mlirnb.passes.structured.generics import on_tensors, rebuilt
from mlirnb.passes.structured.partial_results import (
    SplitReduction,
    combined,
    fill_with_identity,
    prepare_to_split,
)
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.support.errors import counted


def first_reduction(structured: Structured, factor: int) -> tuple[int, int]:
    """The loop and its size. Raises `NoMatch` unless `factor` divides that."""
    if linalg.REDUCTION not in structured.iterators:
        raise NoMatch("it has no reduction")
    loop = structured.iterators.index(linalg.REDUCTION)
    size = structured.loop_sizes()[loop]
    if size == DYNAMIC:
        raise NoMatch(f"the size of d{loop} is dynamic")
    if factor < 1 or size % factor or not size:
        raise NoMatch(f"d{loop} has {counted(size, 'iteration')}, which do not split by {factor}")
    for subscript in (subscript for map_ in structured.maps for subscript in map_.results):
        if loop in subscript.used_dims() and not isinstance(subscript, AffineDimExpr):
            raise NoMatch(f"d{loop} is part of the subscript {show(subscript)}, which no reshape splits")
    return loop, size


def _split_input(
    b: IndexBuilder, value: SSAValue, map_: AffineMap, loop: int, parts: Sequence[int]
) -> SSAValue:
    if loop not in map_.used_dims():
        return value
    groups, sizes, shape = [], [], []
    for subscript, extent in zip(map_.results, b.extents(value)):
        is_split = subscript == AffineDimExpr(loop)
        own = parts if is_split else [b.evaluate(extent)]
        groups.append(range(len(sizes), len(sizes) + len(own)))
        sizes += own
        shape += [parts[0] * parts[1]] if is_split else static_shape(own)
    return b.regroup(b.cast(value, TensorType(element_of(value), shape)), groups, sizes)


def _split_map(map_: AffineMap, loops: Sequence[AffineExpr], loop: int) -> AffineMap:
    """`loop` becomes two subscripts, its own and the one after it."""
    results: list[AffineExpr] = []
    for old, new in zip(map_.results, in_terms_of(map_, loops, len(loops) + 1).results):
        results += [old, AffineDimExpr(loop + 1)] if old == AffineDimExpr(loop) else [new]
    return AffineMap(len(loops) + 1, 0, tuple(results))


def _inserted(entries: Sequence[Any], position: int, entry: Any) -> list[Any]:
    return [*entries[:position], entry, *entries[position:]]


def _merged(b: IndexBuilder, partial: SSAValue, output: SSAValue, position: int, kind: str) -> Any:
    rank = rank_of(partial)
    maps = [AffineMap.identity(rank), projection(rank, [d for d in range(rank) if d != position])]
    iterators = _inserted([linalg.PARALLEL] * (rank - 1), position, linalg.REDUCTION)
    return b.generic_with_maps([partial], [output], maps, iterators, lambda *pair: combined(kind, *pair))[
        0
    ].owner


@pattern
def split_reduction(
    op: linalg.StructuredOp,
    rewriter: Rewriter,
    *,
    factor: int,
    position: int = 0,
    inner_parallel: bool = False,
) -> SplitReduction:
    """Reshape the reduced dimension into two. One of them is parallel, with `factor` results that a second op merges.

    Each takes a stretch of the terms, or with `inner_parallel`, every `factor`-th. They lie along dimension `position`.
    """
    structured, b = on_tensors(op), IndexBuilder(rewriter)
    (loop, size), inputs = first_reduction(structured, factor), len(structured.inputs)
    if not all(0 <= position <= rank_of(output) for output in structured.outputs):
        raise NoMatch(f"its output has no place {position} for another dimension")
    kinds = prepare_to_split(structured, [loop], rewriter)
    parts, parallel = (
        ([size // factor, factor], loop + 1) if inner_parallel else ([factor, size // factor], loop)
    )
    loops: list[AffineExpr] = [AffineDimExpr(d + (d > loop)) for d in range(len(structured.iterators))]
    loops[loop] = AffineDimExpr(loop) * parts[1] + AffineDimExpr(loop + 1)
    operands = [_split_input(b, x, map_, loop, parts) for x, map_ in zip(structured.inputs, structured.maps)]
    maps, fills = [_split_map(map_, loops, loop) for map_ in structured.maps], []
    for number, (output, kind) in enumerate(zip(structured.outputs, kinds), inputs):
        sizes = _inserted(list(map(b.evaluate, b.extents(output))), position, factor)
        fills.append(fill_with_identity(b, output, sizes, kind))
        subscripts = _inserted(maps[number].results, position, AffineDimExpr(parallel))
        maps[number] = AffineMap(len(loops) + 1, 0, tuple(subscripts))
    iterators = _inserted(structured.iterators, parallel, linalg.PARALLEL)
    partials: Any = rebuilt(
        b, structured, [*operands, *(x.results[0] for x in fills)], maps, iterators, loops
    )
    merges = [
        _merged(b, x, output, position, kind) for x, output, kind in zip(partials, structured.outputs, kinds)
    ]
    rewriter.replace_with(op, *(merge.results[0] for merge in merges))
    return SplitReduction(fills, partials[0].owner, merges)
