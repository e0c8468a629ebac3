"""Tiling: loops over small copies of an op, each on slices of its operands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from xdsl.dialects import affine
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineExpr

from mlirnb.analysis.indexing_maps import indexes_every_output
from mlirnb.dialects import linalg
from mlirnb.dialects.common.control_flow import loop_of
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import ONE, Constant, terms_of
from mlirnb.ir.types import is_tensor
from mlirnb.passes.building import Term
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.induction_variables import induction_variable_name
from mlirnb.passes.structured.ordering import prepare_to_reorder
from mlirnb.passes.structured.slices import Box, Range, put_back, take
from mlirnb.passes.structured.tiles import emit_tile, iteration_space, output_boxes, require_tileable
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.support.errors import counted


@dataclass
class Tiled:
    op: Operation
    """The op on one tile."""
    loops: list[Operation] = field(default_factory=list)
    """From the outermost."""


def tiled_loops(structured: Structured, sizes: Sequence[int], order: Sequence[int] = ()) -> dict[int, int]:
    """The size for each loop that has one. Loops that `order` leaves out follow those in it."""
    count = len(structured.iterators)
    if len(sizes) > count:
        raise NoMatch(f"it has {counted(count, 'loop')}, but {len(sizes)} sizes are given")
    if min(sizes, default=0) < 0:
        raise NoMatch("a tile's size cannot be negative")
    if len(set(order) & set(range(count))) != len(order):
        raise NoMatch(f"the order {list(order)} is no permutation of its {counted(count, 'loop')}")
    loops = dict.fromkeys([*order, *range(count)])
    return {loop: sizes[loop] for loop in loops if loop < len(sizes) and sizes[loop]}


def prepare_to_tile(structured: Structured, tiles: Mapping[int, int], rewriter: Rewriter) -> None:
    require_tileable(structured, list(tiles))
    within_a_tile = [loop for loop in range(len(structured.iterators)) if tiles.get(loop) != 1]
    prepare_to_reorder(structured, [*tiles, *within_a_tile], rewriter)


def is_multiple(b: IndexBuilder, size: AffineExpr, step: int) -> bool:
    """Whether `step` is sure to divide `size`, which may be the length of an outer loop's tile."""

    def divides(term: AffineExpr) -> bool:
        value = b.value_behind(term)
        if value is None:
            return False
        if isinstance(value.owner, affine.MinOp):
            return all(is_multiple(b, candidate, step) for candidate in b.results_of(value.owner) or [ONE])
        loop = loop_of(value)
        return loop is not None and all(is_multiple(b, b.expression(x), step) for x in (loop.lb, loop.step))

    return all(factor % step == 0 or divides(term) for term, factor in terms_of(size).items())


def tile_at(
    b: IndexBuilder, start: AffineExpr, step: int, extent: AffineExpr, like_mlir: bool = False
) -> Range:
    """The tile that begins at `start`. Unless `step` divides the loop, the last is shorter, so its size is dynamic.

    A script must get the types that MLIR gives. That does not see the size of a loop's only tile, or that a step other
    than 1 divides a dynamic size.
    """
    if isinstance(extent, Constant) and extent.value <= step and not like_mlir:
        return Range(start, extent)
    is_unseen = like_mlir and step != 1 and not isinstance(extent, Constant)
    if is_multiple(b, extent, step) and not is_unseen:
        return Range(start, Constant(step))
    return Range(start, b.least(Constant(step), extent - start))


def update_tile(
    b: IndexBuilder, structured: Structured, space: Box, tile: Box, tensors: Sequence[SSAValue]
) -> tuple[Operation, list[SSAValue]]:
    """Emits the op on one tile, and gives it with what becomes of `tensors`. An op on buffers has none."""
    boxes = output_boxes(b, structured, space, tile)
    slices = [take(b, output, box) for output, box in zip(tensors or structured.outputs, boxes)]
    op = emit_tile(b, structured, space, tile, slices)
    return op, [put_back(b, *parts) for parts in zip(op.results, tensors, boxes)]


def loops_around(op: Operation, count: int) -> list[Operation]:
    holder = op.parent_op()
    return [*loops_around(holder, count - 1), holder] if count and holder else []


@pattern
def tile_using_for(
    op: linalg.StructuredOp,
    rewriter: Rewriter,
    *,
    sizes: Sequence[int],
    order: Sequence[int] = (),
    like_mlir: bool = False,
) -> Tiled:
    """Loop over tiles. Inside, the same op works on slices of its operands, and its result goes back into the whole.

    A size of 0 leaves a loop as it is.
    """
    structured, b = Structured.of(op), IndexBuilder(rewriter)
    tiles, tiled = tiled_loops(structured, sizes, order), Tiled(op)
    if not tiles:
        return tiled
    prepare_to_tile(structured, tiles, rewriter)
    space = iteration_space(b, structured)
    # Computed before the loops, so that those nest perfectly.
    stops = {loop: b.evaluate(space[loop].size) for loop in tiles}

    def nest(starts: dict[int, Term], tensors: Sequence[SSAValue]) -> Sequence[SSAValue]:
        b.note_shapes(tensors, structured.outputs)
        if len(starts) == len(tiles):
            tile = list(space)
            for loop, start in starts.items():
                tile[loop] = tile_at(b, b.expression(start), tiles[loop], space[loop].size, like_mlir)
            tiled.op, updated = update_tile(b, structured, space, tile, tensors)
            return updated
        loop = list(tiles)[len(starts)]
        return b.for_loop(
            0,
            stops[loop],
            tiles[loop],
            lambda start, *carried: nest({**starts, loop: start}, carried),
            tensors,
            induction_variable_name(loop),
            independent=indexes_every_output(structured, loop),
        )

    rewriter.replace_with(op, *nest({}, list(filter(is_tensor, structured.outputs))))
    return Tiled(tiled.op, loops_around(tiled.op, len(tiles)))
