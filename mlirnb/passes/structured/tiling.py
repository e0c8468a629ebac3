"""Tiling: loops over small copies of an op, each on slices of its operands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import ceil

from xdsl.dialects import affine
from xdsl.dialects.builtin import DenseArrayBase, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineExpr

from mlirnb.analysis.indexing_maps import indexes_every_output
from mlirnb.dialects import linalg
from mlirnb.dialects.common.control_flow import loop_of
from mlirnb.dialects.linalg import Structured
from mlirnb.dialects.scf import FORALL_RANGES
from mlirnb.ir.affine_expressions import ONE, Constant, terms_of
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.types import index, is_tensor
from mlirnb.passes.building import Term
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.scalars import dynamic_sizes, static_shape
from mlirnb.passes.linalg_to_loops import induction_variable_name
from mlirnb.passes.structured.ordering import prepare_to_reorder
from mlirnb.passes.structured.slices import ZERO, Box, Range, put_back, put_back_in_parallel, take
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

    MLIR does not see that a step other than 1 divides a dynamic size, and a script must get the types that it gives.
    """
    if isinstance(extent, Constant) and extent.value <= step:
        return Range(start, extent)
    is_unseen = like_mlir and step != 1 and not isinstance(extent, Constant)
    if is_multiple(b, extent, step) and not is_unseen:
        return Range(start, Constant(step))
    return Range(start, b.least(Constant(step), extent - start))


def _update(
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
    stops = {
        loop: b.evaluate(space[loop].size) for loop in tiles
    }  # Before the loops, so that they nest perfectly.

    def nest(starts: dict[int, Term], tensors: Sequence[SSAValue]) -> Sequence[SSAValue]:
        b.note_shapes(tensors, structured.outputs)
        if len(starts) == len(tiles):
            tile = list(space)
            for loop, start in starts.items():
                tile[loop] = tile_at(b, b.expression(start), tiles[loop], space[loop].size, like_mlir)
            tiled.op, updated = _update(b, structured, space, tile, tensors)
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
    properties: dict[str, Attribute] = {
        name: DenseArrayBase.from_list(i64, entries) for name, entries in lists
    }
    properties |= {"mapping": mapping} if mapping else {}
    operands, types = [[], dynamic_sizes(stops), [], list(tensors)], [x.type for x in tensors]
    return b.insert(DECLARATIONS["scf.forall"].create(operands, types, properties, regions=[Region(body)]))


def _parallel_body(
    b: IndexBuilder, structured: Structured, space: Box, tile: Box, shared: Sequence[SSAValue]
) -> Operation:
    """Emits the op on one tile, and the terminator that says where its results go."""
    b.note_shapes(shared, structured.outputs)
    boxes = output_boxes(b, structured, space, tile)
    slices = [take(b, output, box) for output, box in zip(shared or structured.outputs, boxes)]
    op = emit_tile(b, structured, space, tile, slices)
    inserts = [put_back_in_parallel(b, *parts) for parts in zip(op.results, shared, boxes)]
    b.insert(DECLARATIONS["scf.forall.in_parallel"].create([], [], {}, regions=[Region(Block(inserts))]))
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


@pattern
def split(
    op: linalg.StructuredOp, rewriter: Rewriter, *, loop: int, at: int = 0, multiple: int = 0
) -> list[Operation]:
    """Cut one loop in two, each part with an op of its own: `at` a point, or after its last `multiple` of a number.

    Whole tiles then fit the first part, and only the second needs a mask or a smaller tile.
    """
    structured, b = Structured.of(op), IndexBuilder(rewriter)
    if loop not in range(len(structured.iterators)):
        raise NoMatch(f"it has {counted(len(structured.iterators), 'loop')}, so there is no d{loop}")
    size = structured.loop_sizes()[loop]
    if size >= 0 and not 0 < (size - size % multiple if multiple else at) < size:
        raise NoMatch(f"one part of d{loop}, which has {counted(size, 'iteration')}, would be empty")
    prepare_to_tile(structured, {loop: 0}, rewriter)
    space = iteration_space(b, structured)
    extent = space[loop].size
    point = b.expression(extent // multiple * multiple) if multiple else b.least(Constant(at), extent)
    tensors, parts = list(filter(is_tensor, structured.outputs)), []
    for range_ in (Range(ZERO, point), Range(point, b.expression(extent - point))):
        part, tensors = _update(b, structured, space, [*space[:loop], range_, *space[loop + 1 :]], tensors)
        parts.append(part)
    rewriter.replace_with(op, *tensors)
    return parts
