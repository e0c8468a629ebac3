"""Tiling a reduction so that its terms go into many partial results, which do not wait for each other."""

from collections.abc import Mapping, Sequence

from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import ONE, Constant
from mlirnb.ir.types import index, is_tensor, rank_of
from mlirnb.passes.building import Size, Term
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.induction_variables import induction_variable_name
from mlirnb.passes.structured.parallel_tiling import emit_forall, emit_in_parallel, numbered_tile, share_of
from mlirnb.passes.structured.partial_results import (
    SplitReduction,
    fill_with_identity,
    filled_by,
    merge,
    prepare_to_split,
)
from mlirnb.passes.structured.slices import ZERO, Box, Range, put_back, take, whole
from mlirnb.passes.structured.tiles import (
    body_of_tile,
    emit_tile,
    input_slices,
    iteration_space,
    require_tileable,
)
from mlirnb.passes.structured.tiling import loops_around, tile_at, tiled_loops
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _reductions_to_tile(structured: Structured, sizes: Sequence[int]) -> dict[int, int]:
    if not (tiles := tiled_loops(structured, sizes)):
        raise NoMatch("no loop is given a size, so there would be no partial results")
    require_tileable(structured, list(tiles))
    return tiles


def _start(
    b: IndexBuilder, structured: Structured, kinds: Sequence[str], extra: Sequence[Size]
) -> list[Operation]:
    """Each output gets partial results of its own shape, with `extra` dimensions after that."""
    return [
        fill_with_identity(b, output, [*map(b.evaluate, b.extents(output)), *extra], kind)
        for output, kind in zip(structured.outputs, kinds)
    ]


def _finish(
    b: IndexBuilder, structured: Structured, kinds: Sequence[str], partials: Sequence[SSAValue]
) -> list[Operation]:
    merges = [merge(b, *parts) for parts in zip(partials, structured.outputs, kinds)]
    b.replace_op(structured.op, *(result for op in merges for result in op.results))
    return merges


def _update_side_by_side(
    b: IndexBuilder,
    structured: Structured,
    space: Box,
    tiles: Mapping[int, Range],
    partials: Sequence[SSAValue],
) -> tuple[Operation, list[SSAValue]]:
    """A generic in which the loops of `tiles` are parallel, as each of their iterations has a result of its own."""
    tile, inputs = [tiles.get(loop, all_) for loop, all_ in enumerate(space)], len(structured.inputs)
    lanes = [Range(ZERO, part.size) for part in tiles.values()]
    boxes = [[*whole(b, output), *lanes] for output in structured.outputs]
    wider = [
        AffineMap(len(space), 0, (*m.results, *map(AffineDimExpr, tiles))) for m in structured.maps[inputs:]
    ]
    op = linalg.generic_op(
        input_slices(b, structured, space, tile),
        [take(b, partial, box) for partial, box in zip(partials, boxes)],
        [*structured.maps[:inputs], *wider],
        [linalg.PARALLEL if loop in tiles else kind for loop, kind in enumerate(structured.iterators)],
        body_of_tile(b, structured, tile),
    )
    b.insert(op, "tile")
    return op, [put_back(b, *parts) for parts in zip(op.results, partials, boxes)]


@pattern
def tile_reduction(op: linalg.StructuredOp, rewriter: Rewriter, *, sizes: Sequence[int]) -> SplitReduction:
    """Keep a partial result for each place in a tile, and merge them after the loop.

    A tile is then elementwise work, which suits vectors. The terms meet in another order, so floats round differently.
    """
    structured, b = Structured.of(op), IndexBuilder(rewriter)
    tiles = _reductions_to_tile(structured, sizes)
    kinds, space = prepare_to_split(structured, list(tiles), rewriter), iteration_space(b, structured)
    fills = _start(b, structured, kinds, list(tiles.values()))
    initial, inner = list(map(filled_by, fills)), op

    def nest(ranges: dict[int, Range], tensors: Sequence[SSAValue]) -> Sequence[SSAValue]:
        nonlocal inner
        b.note_shapes(tensors, initial)
        if len(ranges) == len(tiles):
            inner, updated = _update_side_by_side(b, structured, space, ranges, tensors or initial)
            return updated
        loop = list(tiles)[len(ranges)]
        step, extent = tiles[loop], space[loop].size

        def body(start: Term, *carried: SSAValue) -> Sequence[SSAValue]:
            return nest({**ranges, loop: tile_at(b, b.expression(start), step, extent)}, carried)

        return b.for_loop(0, b.evaluate(extent), step, body, tensors, induction_variable_name(loop))

    merges = _finish(b, structured, kinds, nest({}, list(filter(is_tensor, initial))) or initial)
    return SplitReduction(fills, inner, merges, loops_around(inner, len(tiles)))


def _update_own_part(
    b: IndexBuilder, structured: Structured, space: Box, tile: Box, body: Block, initial: Sequence[SSAValue]
) -> Operation:
    """The same op, on the one partial result that belongs to this iteration, and the terminator of `body`."""
    ivs, shared = [x for x in body.args if x.type == index], list(filter(is_tensor, body.args))
    b.note_shapes(shared, initial)
    own = [Range(b.expression(iv), ONE) for iv in ivs]
    boxes = [[*whole(b, output), *own] for output in structured.outputs]
    slices = [take(b, x, box, range(rank_of(x) - len(ivs))) for x, box in zip(shared or initial, boxes)]
    op = emit_tile(b, structured, space, tile, slices)
    emit_in_parallel(b, op.results, shared, boxes)
    return op


@pattern
def tile_reduction_using_forall(
    op: linalg.StructuredOp,
    rewriter: Rewriter,
    *,
    sizes: Sequence[int] = (),
    threads: Sequence[int] = (),
    mapping: Attribute | None = None,
) -> SplitReduction:
    """Each iteration of an `scf.forall` reduces its own range into a result of its own. Those are merged afterwards.

    Either the ranges' `sizes` are given, or how many `threads` share each loop.
    """
    structured, b = Structured.of(op), IndexBuilder(rewriter)
    tiles = _reductions_to_tile(structured, threads or sizes)
    kinds, space = prepare_to_split(structured, list(tiles), rewriter), iteration_space(b, structured)
    trips = [Constant(n) if threads else space[loop].size.ceil_div(n) for loop, n in tiles.items()]
    fills = _start(b, structured, kinds, list(map(b.evaluate, trips)))
    initial = list(map(filled_by, fills))
    tensors = list(filter(is_tensor, initial))
    body, tile = Block(arg_types=[*[index] * len(tiles), *(x.type for x in tensors)]), list(space)
    for argument, name in zip(body.args, [*map(induction_variable_name, tiles), *["shared"] * len(tensors)]):
        argument.name_hint = name
    with b.inside(body):
        for (loop, number), iv in zip(tiles.items(), map(b.expression, body.args)):
            tile[loop] = (share_of if threads else numbered_tile)(b, iv, number, space[loop].size)
        inner = _update_own_part(b, structured, space, tile, body, initial)
    forall = emit_forall(b, trips, tensors, body, mapping)
    return SplitReduction(fills, inner, _finish(b, structured, kinds, forall.results or initial), [forall])
