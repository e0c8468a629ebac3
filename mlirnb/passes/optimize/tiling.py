"""`linalg-tile`: loops over small copies of an op, each on a part of its operands that fits in a cache."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import add, and_
from typing import Any

from xdsl.ir import Operation, Region, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr

from mlirnb.analysis.indexing_maps import indexes_every_output, is_projection, loops_in
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import ONE, terms_of
from mlirnb.ir.affine_syntax import show
from mlirnb.ir.elements import constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.types import DYNAMIC, bit_width, is_memref, is_tensor
from mlirnb.passes.bufferize.bridges import Bufferizer
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.linalg_to_loops import checked_loop_sizes, induction_variable_name
from mlirnb.passes.optimize.contraction import Contraction, count_of
from mlirnb.passes.structured.ordering import prepare_to_reorder
from mlirnb.rewrite import ChoosingPass, NoMatch, Pattern, Rewriter, SweepPass, pattern, register
from mlirnb.rewrite.choosing import require_at_least
from mlirnb.support.errors import counted

Ranges = Mapping[int, tuple[Size, Size]]
"""For each tiled loop, where the tile starts and how long it is."""
STREAMS = 16
CACHE_BYTES = 2**18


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
    starts = {loop: start for loop, (start, _) in ranges.items()}
    lengths = dict(enumerate(sizes)) | {loop: length for loop, (_, length) in ranges.items()}
    start = reduce(add, (starts[loop] * factor for loop, factor in factors.items() if loop in starts))
    last = reduce(add, ((lengths[loop] - 1) * factor for loop, factor in factors.items()))
    return start, last + (terms.get(ONE, 0) + 1)


def _body_of_tile(b: Builder, structured: Structured, ranges: Ranges) -> Region:
    """A `linalg.index` counts from the tile's start, so that start is added to it."""
    block = structured.body
    if not any(isinstance(inner, linalg.IndexOp) for inner in block.ops):
        return structured.op.regions[0].clone()

    def shifted(*elements: Term) -> list[SSAValue]:
        copies: dict[SSAValue, SSAValue] = {x: element.value for x, element in zip(block.args, elements)}
        for inner in list(block.ops)[:-1]:
            copy = b.insert(inner.clone(copies))
            if isinstance(inner, linalg.IndexOp) and inner.dim.value.data in ranges:
                start, _ = ranges[inner.dim.value.data]
                copies[inner.result] = (b.term(copy.results[0]) + b.term(start)).value
        return [copies.get(value, value) for value in structured.yielded]

    return b.region(block.arg_types, [name_of(x).removeprefix("%") for x in block.args], shifted)


def _emit_tile(
    b: Builder, structured: Structured, buffers: Sequence[SSAValue], ranges: Ranges, sizes: Sequence[Size]
) -> None:
    """The same op, on a view of each buffer."""
    views = []
    for buffer, map_ in zip(buffers, structured.maps):
        if map_.used_dims().isdisjoint(ranges):
            views.append(buffer)
            continue
        extents = [
            (0, b.size(buffer, d))
            if subscript.used_dims().isdisjoint(ranges)
            else _extent(subscript, ranges, sizes)
            for d, subscript in enumerate(map_.results)
        ]
        offsets, lengths = zip(*extents)
        views.append(b.slice(buffer, offsets, lengths))
    op, body = structured.op, _body_of_tile(b, structured, ranges)
    b.insert(op.create(operands=views, properties=op.properties, attributes=op.attributes, regions=[body]))


def _tiled_subscripts(structured: Structured, tiles: Mapping[int, int]) -> list[AffineExpr]:
    return [
        subscript
        for map_ in structured.maps
        for subscript in map_.results
        if subscript.used_dims() & tiles.keys()
    ]


def _has_iterations(structured: Structured, sizes: Sequence[Size], tiles: Mapping[int, int]) -> Term | bool:
    """With none, an operand need not be as large as a window's subscripts suggest, so it must not be sliced."""
    sliced = _tiled_subscripts(structured, tiles)
    dynamic = [size for loop, size in enumerate(sizes) if loop not in tiles and isinstance(size, Term)]
    if not dynamic or all(isinstance(subscript, AffineDimExpr) for subscript in sliced):
        return True
    return reduce(and_, (size > 0 for size in dynamic))


def _require_sliceable(structured: Structured, tiles: Mapping[int, int]) -> None:
    for subscript in _tiled_subscripts(structured, tiles):
        if not _is_sliceable(subscript):
            raise NoMatch(f"the subscript {show(subscript)} does not select one range for a tile")
    for buffer in filter(is_memref, structured.operands):
        if not layout_of(buffer):
            raise NoMatch(f"the layout of {name_of(buffer)} has no strides")
    if 0 in structured.loop_sizes():
        raise NoMatch("it has no iterations")


def tile(op: Operation, rewriter: Rewriter, tiles: Mapping[int, int]) -> None:
    """Where a static size does not divide, the rest gets a smaller op after the loop, so that tiles stay static."""
    structured = Structured.of(op)
    _require_sliceable(structured, tiles)
    within_a_tile = [loop for loop in range(len(structured.iterators)) if tiles.get(loop) != 1]
    prepare_to_reorder(structured, [*tiles, *within_a_tile], rewriter)
    b = Bufferizer(op, rewriter)
    outputs = [b.own(x) if is_tensor(x) else x for x in structured.outputs]
    buffers = [*(b.read(x) if is_tensor(x) else x for x in structured.inputs), *outputs]
    sizes = checked_loop_sizes(b, structured, buffers)
    has_iterations = _has_iterations(structured, sizes, tiles)

    def emit(pending: Sequence[int], ranges: Ranges) -> None:
        if not pending:
            b.when(has_iterations, lambda: _emit_tile(b, structured, buffers, ranges, sizes))
            return
        loop, *inner = pending
        size, step = sizes[loop], tiles[loop]
        is_static = isinstance(size, int)
        stop = size - size % step if is_static else size

        def body(start: Term) -> None:
            length = step if is_static else (size - start).minimum(step)
            emit(inner, {**ranges, loop: (start, length)})

        is_parallel = indexes_every_output(structured, loop)
        b.for_loop(0, stop, step, body, name=induction_variable_name(loop), independent=is_parallel)
        if is_static and stop < size:
            emit(inner, {**ranges, loop: (stop, size - stop)})

    emit(list(tiles), {})
    b.finish(*(buffer for buffer, old in zip(outputs, structured.outputs) if is_tensor(old)))


@pattern
def tile_loops(op: linalg.StructuredOp, rewriter: Rewriter, *, sizes: Sequence[int]) -> None:
    """Loop over tiles. Inside, the same op works on views of its operands. An op on tensors gets buffers for that."""
    own = Structured.of(op).loop_sizes()
    if len(sizes) > len(own):
        raise NoMatch(f"it has {counted(len(own), 'loop')}, but {len(sizes)} sizes are given")
    tiles = {
        loop: size for loop, size in enumerate(sizes) if size and (own[loop] == DYNAMIC or own[loop] > size)
    }
    if not tiles:
        raise NoMatch("it is no larger than one tile")
    tile(op, rewriter, tiles)


@pattern
def tile_single_row(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """With few rows, each element of the matrix is used once, and memory sets the pace. So read it in order.

    A few of its rows at a time are a few streams, which the processor fetches ahead.
    """
    structured = Structured.of(op)
    c = Contraction.of(structured)
    right, map_ = structured.operands[c.right], structured.maps[c.right]
    row, column = c.summed[-1], c.column
    lies_in_rows = is_projection(map_) and loops_in(map_)[-2:] == [row, column]
    if constant_of(right) is not None or not lies_in_rows:
        raise NoMatch(f"{name_of(right)} is packed, or does not lie in rows")
    matrix_bytes = count_of(structured, [row, column]) * bit_width(right) // 8
    if matrix_bytes <= CACHE_BYTES or count_of(structured, c.rows) > 4:
        raise NoMatch(f"{name_of(right)} fits in the cache, or is used for many rows")
    if count_of(structured, [column]) <= c.width or count_of(structured, [row]) <= STREAMS:
        raise NoMatch(f"{name_of(right)} is read in order already")
    tile(op, rewriter, {row: STREAMS})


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
