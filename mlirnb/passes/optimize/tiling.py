"""`linalg-tile`: loops over small copies of an op, each on a part of its operands that fits in a cache."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import add, and_
from typing import Any

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr

from mlirnb.dialects import linalg
from mlirnb.ir.affine_expressions import ONE, terms_of
from mlirnb.ir.affine_syntax import show
from mlirnb.ir.elements import constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.types import bit_width, is_memref, is_tensor
from mlirnb.passes.bufferize.bridges import Bufferizer
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.linalg_to_loops import COUNTER_NAMES, checked_loop_sizes
from mlirnb.passes.optimize.contraction import Contraction, count_of
from mlirnb.passes.optimize.generics import View, is_projection, loops_in
from mlirnb.passes.optimize.noalias import promise, promises_for
from mlirnb.passes.optimize.ordering import drop_overflow_flags, require_same_result
from mlirnb.rewrite import ChoosingPass, NoMatch, Pattern, Rewriter, SweepPass, pattern, register
from mlirnb.rewrite.choosing import require_at_least
from mlirnb.support.errors import counted

Ranges = Mapping[int, tuple[Size, Size]]
"""For each tiled loop, where the tile starts and how long it is."""
STREAMS, CACHE_BYTES = 16, 2**18


def _is_sliceable(subscript: AffineExpr) -> bool:
    return all(
        (term == ONE or isinstance(term, AffineDimExpr)) and factor > 0
        for term, factor in terms_of(subscript).items()
    )


def _extent(subscript: AffineExpr, ranges: Ranges, sizes: Sequence[Size]) -> tuple[Size, Size]:
    """The part of a dimension that a tile touches."""
    if isinstance(subscript, AffineDimExpr):
        return ranges[subscript.position]
    terms: Any = terms_of(subscript)
    factors = {term.position: factor for term, factor in terms.items() if term != ONE}
    start = reduce(add, (ranges[loop][0] * factor for loop, factor in factors.items() if loop in ranges))
    spans = ((ranges.get(loop, (0, sizes[loop]))[1] - 1) * factor for loop, factor in factors.items())
    return start, reduce(add, spans) + (terms.get(ONE, 0) + 1)


def _emit_tile(
    b: Builder, view: View, buffers: Sequence[SSAValue], ranges: Ranges, sizes: Sequence[Size]
) -> None:
    parts = []
    for buffer, map_ in zip(buffers, view.maps):
        if map_.used_dims() & ranges.keys():
            extents = [
                _extent(e, ranges, sizes) if e.used_dims() & ranges.keys() else (0, b.size(buffer, d))
                for d, e in enumerate(map_.results)
            ]
            buffer = b.slice(buffer, *zip(*extents))
        parts.append(buffer)
    op, body = view.op, view.op.regions[0].clone()
    if any(isinstance(inner, linalg.IndexOp) for inner in body.ops):

        def shifted(*elements: Any) -> list[SSAValue]:
            copies: Any = dict(zip(view.body.args, (element.value for element in elements)))
            for inner in list(view.body.ops)[:-1]:
                copy = b.insert(inner.clone(copies))  # pyright: ignore
                if isinstance(inner, linalg.IndexOp) and (loop := inner.dim.value.data) in ranges:
                    copies[inner.result] = (b.term(copy.results[0]) + b.term(ranges[loop][0])).value
            return [copies.get(value, value) for value in view.yielded]  # pyright: ignore

        body.erase()
        body = b.region(view.body.arg_types, [name_of(x)[1:] for x in view.body.args], shifted)
    b.insert(op.create(operands=parts, properties=op.properties, attributes=op.attributes, regions=[body]))


def _has_iterations(view: View, sizes: Sequence[Size], tiles: Mapping[int, int]) -> Term | bool:
    """With none, an operand need not be as large as a window's subscripts suggest, so it must not be sliced."""
    sliced = (e for map_ in view.maps for e in map_.results if e.used_dims() & tiles.keys())
    dynamic = [size for loop, size in enumerate(sizes) if loop not in tiles and isinstance(size, Term)]
    if not dynamic or all(isinstance(subscript, AffineDimExpr) for subscript in sliced):
        return True
    return reduce(and_, (size > 0 for size in dynamic))


def tile(op: Operation, rewriter: Rewriter, tiles: Mapping[int, int]) -> None:
    """Where a static size does not divide, the rest gets a smaller op after the loop, so that tiles stay static."""
    view = View.of(op)
    for subscript in (e for map_ in view.maps for e in map_.results if e.used_dims() & tiles.keys()):
        if not _is_sliceable(subscript):
            raise NoMatch(f"the subscript {show(subscript)} does not select one range for a tile")
    if odd := next((x for x in view.operands if is_memref(x) and not layout_of(x)), None):
        raise NoMatch(f"the layout of {name_of(odd)} has no strides")
    if 0 in view.loop_sizes():
        raise NoMatch("it has no iterations")
    order = [*tiles, *(loop for loop in range(len(view.iterators)) if tiles.get(loop) != 1)]
    require_same_result(view, order)
    promise(promises_for(view, rewriter), rewriter)
    drop_overflow_flags(view, rewriter, order)
    b = Bufferizer(op, rewriter)
    outputs = [b.own(x) if is_tensor(x) else x for x in view.outputs]
    buffers = [*(b.read(x) if is_tensor(x) else x for x in view.inputs), *outputs]
    sizes = checked_loop_sizes(b, view, buffers)
    has_iterations = _has_iterations(view, sizes, tiles)

    def emit(pending: Sequence[int], ranges: Ranges) -> None:
        if not pending:
            return b.when(has_iterations, lambda: _emit_tile(b, view, buffers, ranges, sizes))
        (loop, *inner), is_static = pending, isinstance(sizes[pending[0]], int)
        size, step = sizes[loop], tiles[loop]
        whole = size - size % step if is_static else size

        def body(start: Any) -> None:
            emit(inner, {**ranges, loop: (start, step if is_static else (size - start).minimum(step))})

        is_free = all(loop in loops_in(map_) for map_ in view.maps[len(view.inputs) :])
        b.loop(0, whole, step, body, name=COUNTER_NAMES[loop % len(COUNTER_NAMES)], independent=is_free)
        return emit(inner, {**ranges, loop: (whole, size - whole)}) if is_static and whole < size else None

    emit(list(tiles), {})
    b.finish(*outputs[: len(op.results)])


@pattern
def tile_loops(op: linalg.StructuredOp, rewriter: Rewriter, *, sizes: Sequence[int]) -> None:
    """Loop over tiles. Inside, the same op works on views of its operands. An op on tensors gets buffers for that."""
    own = View.of(op).loop_sizes()
    if len(sizes) > len(own):
        raise NoMatch(f"it has {counted(len(own), 'loop')}, but {len(sizes)} sizes are given")
    if not (tiles := {loop: size for loop, size in enumerate(sizes) if size and not 0 <= own[loop] <= size}):
        raise NoMatch("it is no larger than one tile")
    tile(op, rewriter, tiles)


@pattern
def tile_single_row(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """With few rows, each element of the matrix is used once, and memory sets the pace. So read it in order.

    A few of its rows at a time are a few streams, which the processor fetches ahead.
    """
    c = Contraction.of(view := View.of(op))
    right, read = view.operands[c.right], view.maps[c.right]
    if (
        constant_of(right) is not None
        or not is_projection(read)
        or loops_in(read)[-2:] != [c.summed[-1], c.column]
    ):
        raise NoMatch(f"{name_of(right)} is packed, or does not lie in rows")
    if (
        count_of(view, loops_in(read)[-2:]) * bit_width(right) // 8 <= CACHE_BYTES
        or count_of(view, c.rows) > 4
    ):
        raise NoMatch(f"{name_of(right)} fits in the cache, or is used for many rows")
    if count_of(view, [c.column]) <= c.width or count_of(view, c.summed[-1:]) <= STREAMS:
        raise NoMatch(f"{name_of(right)} is read in order already")
    tile(op, rewriter, {c.summed[-1]: STREAMS})


@register
@dataclass(frozen=True)
class LinalgTile(ChoosingPass):
    """Splits each linalg op into loops over tiles."""

    name = "linalg-tile"
    sizes: tuple[int, ...] = field(
        metadata={"doc": "For each loop, from the outermost. 0 leaves it whole.", "example": (4,)}
    )

    def patterns(self) -> Sequence[Pattern]:
        require_at_least(0, self.name, sizes=min(self.sizes, default=0))
        return [tile_loops.using(sizes=self.sizes)]


@register
class TileStreams(SweepPass):
    """Tiles each product of a vector and a large matrix, so that the matrix is read in order."""

    name = "tile-streams"

    def patterns(self) -> Sequence[Pattern]:
        return [tile_single_row]
