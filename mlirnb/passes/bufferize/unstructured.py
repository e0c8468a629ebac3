"""The linalg ops that are no loop nest, written as ones that are."""

from collections.abc import Callable
from math import inf
from typing import Any

from xdsl.dialects import math
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineMap

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.linalg.unstructured import outer_order
from mlirnb.ir.elements import integers, mixed
from mlirnb.ir.types import element_of, rank_of
from mlirnb.passes.building import Builder, Size, Term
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

    packed = b.map([], b.sizes(op.dest), element_of(op.dest), element)
    rewriter.replace_with(op, b.cast(packed, op.result.type))


@pattern(on=["linalg.unpack"])
def unpack_to_generic(op: Any, rewriter: Rewriter) -> None:
    """An index's quotient by the tile's size finds the tile, and the remainder the place within it."""
    b, rank = Builder(rewriter), rank_of(op.dest)
    tiles = _tiles(b, op)

    def element() -> Term:
        at = [b.position(d) for d in range(rank)]
        outer = (at[d] // tiles[d] if d in tiles else at[d] for d in outer_order(op, rank))
        return b.extract(op.source, *outer, *(at[d] % tile for d, tile in tiles.items()))

    rewriter.replace_with(op, b.map([], b.sizes(op.dest), element_of(op.dest), element))


PATTERNS = [softmax_to_generics, pack_to_generic, unpack_to_generic]
