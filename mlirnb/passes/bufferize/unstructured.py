"""The linalg ops that are no loop nest, written as ones that are."""

from collections.abc import Callable, Mapping
from math import inf
from typing import Any

from xdsl.dialects import math
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.linalg.unstructured import outer_order
from mlirnb.ir.elements import integers, mixed
from mlirnb.ir.types import element_of, is_static, rank_of, shape_of
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.building.scalars import is_known
from mlirnb.passes.structured.packs import Tiling
from mlirnb.rewrite import Rewriter, pattern


@pattern(on=["linalg.softmax"])
def softmax_to_generics(op: Any, rewriter: Rewriter) -> None:
    """Subtract the maximum, so that no exponential overflows. Then divide each by their sum."""
    b = Builder(rewriter)
    axis, rank, element = op.dimension.value.data, rank_of(op.input), element_of(op.input)
    sizes, kept = b.sizes(op.input), [d for d in range(rank) if d != axis]
    each, per_row = AffineMap.identity(rank), projection(rank, kept)

    def reduced(source: SSAValue, start: float, combine: Callable[[Term, Term], Term]) -> SSAValue:
        iterators = [linalg.REDUCTION if d == axis else linalg.PARALLEL for d in range(rank)]
        initial = b.filled([sizes[d] for d in kept], b.constant(start, element))
        return b.generic_with_maps([source], [initial], [each, per_row], iterators, combine)[0]

    peaks = reduced(op.input, -inf, Term.maximum)
    powers = b.map(
        [op.input, peaks], sizes, element, lambda x, peak: (x - peak).apply(math.ExpOp), [each, per_row]
    )
    totals = reduced(powers, 0, lambda x, total: x + total)
    maps, iterators = [each, per_row, each], [linalg.PARALLEL] * rank
    quotients = b.generic_with_maps(
        [powers, totals], [op.output], maps, iterators, lambda x, total, _: x / total
    )
    rewriter.replace_with(op, *quotients)


def _tiles(b: Builder, op: Any) -> dict[int, Size]:
    return dict(zip(integers(op, "inner_dims_pos"), mixed(op, "static_inner_tiles", map(b.term, op.tiles))))


def _divide(tiles: dict[int, Size], plain: SSAValue) -> bool:
    shape = shape_of(plain)
    return is_static(plain) and all(is_known(tile) and shape[d] % tile == 0 for d, tile in tiles.items())


def _to_plain(op: Any, tiles: dict[int, Size], rank: int) -> AffineMap:
    """From the indices of a packed element to those of the plain one. The tiles are static."""
    at: dict[int, AffineExpr] = {d: AffineDimExpr(loop) for loop, d in enumerate(outer_order(op, rank))}
    for loop, (d, tile) in enumerate(tiles.items(), rank):
        at[d] = at[d] * tile + AffineDimExpr(loop)
    return AffineMap(rank + len(tiles), 0, tuple(at[d] for d in range(rank)))


def _generic(
    b: Builder, output: SSAValue, body: Callable[..., Term], inputs: Mapping[SSAValue, AffineMap] = {}
) -> SSAValue:
    """It has a loop for each dimension of `output`."""
    maps = [*inputs.values(), AffineMap.identity(rank_of(output))]
    return b.generic_with_maps(list(inputs), [output], maps, [linalg.PARALLEL] * rank_of(output), body)[0]


@pattern(on=["linalg.pack"])
def pack_to_generic(op: Any, rewriter: Rewriter) -> None:
    """Each element of a tile comes from the tile's number times its size, plus the place within it."""
    b, rank = Builder(rewriter), rank_of(op.source)
    tiles, sizes = _tiles(b, op), b.sizes(op.source)

    def element() -> Term:
        at = {d: b.position(loop) for loop, d in enumerate(outer_order(op, rank))}
        for loop, (d, tile) in enumerate(tiles.items(), rank):
            at[d] = at[d] * tile + b.position(loop)
        indices = [at[d] for d in range(rank)]
        if op.padding is None or not tiles:
            return b.extract(op.source, *indices)
        inside, *others = (at[d] < b.term(sizes[d]) for d in tiles)
        for other in others:
            inside &= other
        return b.term(b.choose(inside, lambda: b.extract(op.source, *indices).value, lambda: op.padding))

    if _divide(tiles, op.source):
        packed = _generic(b, op.dest, lambda x, _: x, {op.source: _to_plain(op, tiles, rank)})
    else:
        packed = _generic(b, op.dest, lambda _: element())
    rewriter.replace_with(op, packed)


@pattern(on=["linalg.unpack"])
def unpack_to_generic(op: Any, rewriter: Rewriter) -> None:
    """An index's quotient by the tile's size finds the tile, and the remainder the place within it.

    Where whole tiles fill the result, a reshape splits each index in these two, and no division is needed.
    """
    b, rank = Builder(rewriter), rank_of(op.dest)
    tiles, order = _tiles(b, op), list(outer_order(op, rank))

    def element(_: Term) -> Term:
        at = [b.position(d) for d in range(rank)]
        outer = (at[d] // tiles[d] if d in tiles else at[d] for d in order)
        return b.extract(op.source, *outer, *(at[d] % tile for d, tile in tiles.items()))

    if not (tiles and _divide(tiles, op.dest) and is_static(op.source)):
        return rewriter.replace_with(op, _generic(b, op.dest, element))
    tiling = Tiling(tiles, order)
    packed_dimensions, groups = tiling.in_plain_order(), tiling.groups()
    split = b.regroup(op.dest, groups, [shape_of(op.source)[d] for d in packed_dimensions])
    to_packed = projection(rank_of(split), [packed_dimensions.index(d) for d in range(rank_of(split))])
    filled = _generic(b, split, lambda x, _: x, {op.source: to_packed})
    return rewriter.replace_with(op, b.regroup(filled, groups, shape_of(op.dest)))


PATTERNS = [softmax_to_generics, pack_to_generic, unpack_to_generic]
