"""Tiling into an `scf.forall`, whose tiles may run at once."""

from collections.abc import Sequence
from functools import partial
from math import ceil

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineExpr

from mlirnb.analysis.indexing_maps import indexes_every_output
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.dialects.scf import FORALL_RANGES
from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.types import index, is_tensor
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.induction_variables import induction_variable_name
from mlirnb.passes.building.scalars import dynamic_sizes, static_shape
from mlirnb.passes.structured.slices import Box, Range, put_back_in_parallel, take
from mlirnb.passes.structured.tiles import emit_tile, iteration_space, output_boxes
from mlirnb.passes.structured.tiling import Tiled, prepare_to_tile, tile_at, tiled_loops
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def numbered_tile(
    b: IndexBuilder, number: AffineExpr, size: int, extent: AffineExpr, like_mlir: bool = False
) -> Range:
    return tile_at(b, b.expression(number * size), size, extent, like_mlir)


def share_of(b: IndexBuilder, thread: AffineExpr, threads: int, extent: AffineExpr) -> Range:
    """One thread's part of a loop. The last threads may get less, or nothing."""
    if isinstance(extent, Constant):
        size = ceil(extent.value / threads)
        if size * (threads - 1) < extent.value:
            return numbered_tile(b, thread, size, extent)
        start, most = thread * size, Constant(size)
    else:
        most = extent.ceil_div(threads)
        start = b.expression(b.evaluate(thread) * b.evaluate(most))
    start = b.least(start, extent)
    return Range(start, b.least(most, extent - start))


def emit_forall(
    b: IndexBuilder,
    trips: Sequence[AffineExpr],
    tensors: Sequence[SSAValue],
    body: Block,
    mapping: Attribute | None,
) -> Operation:
    stops = [b.evaluate(count) for count in trips]
    lists = zip(FORALL_RANGES.values(), ([0] * len(stops), static_shape(stops), [1] * len(stops)))
    properties: dict[str, Attribute] = {name: integer_array(entries) for name, entries in lists}
    properties |= {"mapping": mapping} if mapping else {}
    operands, types = [[], dynamic_sizes(stops), [], list(tensors)], [x.type for x in tensors]
    return b.insert(DECLARATIONS["scf.forall"].create(operands, types, properties, regions=[Region(body)]))


def emit_in_parallel(
    b: IndexBuilder, parts: Sequence[SSAValue], shared: Sequence[SSAValue], boxes: Sequence[Box]
) -> None:
    """The terminator of an `scf.forall`, which puts each part into its box of a shared tensor."""
    inserts = [put_back_in_parallel(b, *entry) for entry in zip(parts, shared, boxes)]
    b.insert(DECLARATIONS["scf.forall.in_parallel"].create([], [], {}, regions=[Region(Block(inserts))]))


def _parallel_body(
    b: IndexBuilder, structured: Structured, space: Box, tile: Box, shared: Sequence[SSAValue]
) -> Operation:
    """Emits the op on one tile, and the terminator that says where its results go."""
    b.note_shapes(shared, structured.outputs)
    boxes = output_boxes(b, structured, space, tile)
    slices = [take(b, output, box) for output, box in zip(shared or structured.outputs, boxes)]
    op = emit_tile(b, structured, space, tile, slices)
    emit_in_parallel(b, op.results, shared, boxes)
    return op


@pattern
def tile_using_forall(
    op: linalg.StructuredOp,
    rewriter: Rewriter,
    *,
    sizes: Sequence[int] = (),
    threads: Sequence[int] = (),
    order: Sequence[int] = (),
    mapping: Attribute | None = None,
    like_mlir: bool = False,
) -> Tiled:
    """One `scf.forall` over tiles, which may run at once. Each says at its end which slice of the result it made.

    Either the tiles' `sizes` are given, or how many `threads` share each loop.
    """
    structured, b = Structured.of(op), IndexBuilder(rewriter)
    if not (tiles := tiled_loops(structured, threads or sizes, order)):
        return Tiled(op)
    if shared := [loop for loop in tiles if not indexes_every_output(structured, loop)]:
        raise NoMatch(f"all iterations of d{shared[0]} update the same elements, so they cannot run at once")
    prepare_to_tile(structured, tiles, rewriter)
    space, tensors = iteration_space(b, structured), list(filter(is_tensor, structured.outputs))
    body, tile = Block(arg_types=[*[index] * len(tiles), *(x.type for x in tensors)]), list(space)
    for argument, name in zip(body.args, [*map(induction_variable_name, tiles), *["shared"] * len(tensors)]):
        argument.name_hint = name
    with b.inside(body):
        for (loop, number), iv in zip(tiles.items(), map(b.expression, body.args)):
            part = share_of if threads else partial(numbered_tile, like_mlir=like_mlir)
            tile[loop] = part(b, iv, number, space[loop].size)
        inner = _parallel_body(b, structured, space, tile, body.args[len(tiles) :])
    trips = [Constant(n) if threads else space[loop].size.ceil_div(n) for loop, n in tiles.items()]
    forall = emit_forall(b, trips, tensors, body, mapping)
    rewriter.replace_with(op, *forall.results)
    return Tiled(inner, [forall])
