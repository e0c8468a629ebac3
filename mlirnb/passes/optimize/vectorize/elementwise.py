"""The schedules for ops in which every iteration writes an element of its own."""

from xdsl.ir import Operation

from mlirnb.analysis.indexing_maps import is_permutation, loops_in
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, bit_width
from mlirnb.passes.optimize import tuning
from mlirnb.passes.optimize.contraction import count_of
from mlirnb.passes.optimize.scheduling import is_ragged, tile, tiling
from mlirnb.passes.optimize.vectorize.layouts import is_contiguous, require_vectors_along, strided_operand
from mlirnb.passes.optimize.vectorize.register_tiles import tile_into_rows
from mlirnb.passes.optimize.vectorize.vectorizer import Vectorizer
from mlirnb.passes.structured.generics import copies_one_input
from mlirnb.rewrite import NoMatch
from mlirnb.target.targets import Target

tile_into_vectors = tiling(
    "tile_into_vectors",
    "Loop over runs of neighbours along the output's rows, each as long as a few registers.",
)
tile_into_blocks = tiling(
    "tile_into_blocks",
    "Squares that are near each other go together, so that few pages of memory are in use at a time.",
)
tile_into_squares = tiling(
    "tile_into_squares",
    "A square can be loaded by its rows, turned over in registers, and stored by its rows.",
)


def _along_rows(structured: Structured) -> int:
    """The loop that runs along its output's rows."""
    if not structured.iterators:
        raise NoMatch("it has no loop")
    if not is_permutation(structured.maps[-1]):
        raise NoMatch("it reduces")
    lane = loops_in(structured.maps[-1])[-1]
    require_vectors_along(structured, lane)
    if not is_contiguous(structured.outputs[0], structured.maps[-1], lane):
        raise NoMatch(f"{name_of(structured.outputs[0])} has no contiguous rows")
    return lane


def _best_width(structured: Structured, lane: int, target: Target) -> int:
    ops = structured.body.ops
    widest = max(bit_width(value) for inner in ops for value in (*inner.operands, *inner.results))
    if strided_operand(structured, lane):
        vectors = 1
    elif len(ops) > tuning.LONG_BODY and widest <= 32 and count_of(structured, [lane]) >= tuning.LONG_ROW:
        vectors = tuning.VECTORS_FOR_A_LONG_BODY
    else:
        vectors = tuning.VECTORS_AT_ONCE
    return vectors * target.lanes(min(max(widest, 16), 32))


def in_vectors(v: Vectorizer, op: Operation, width: int) -> None:
    structured = Structured.of(op)
    with v.choosing_for(tile_into_vectors, op):
        lane = _along_rows(structured)
        if count_of(structured, [lane]) < tuning.FEWEST_LANES and not width:
            raise NoMatch(f"its rows have fewer than {tuning.FEWEST_LANES} elements")
        if (strided := strided_operand(structured, lane)) and structured.loop_sizes()[lane] == DYNAMIC:
            raise NoMatch(f"{strided} is not read in one run along the output's rows")
    width = width or _best_width(structured, lane, v.target)
    # A copy goes by its source, which the processor then fetches ahead.
    is_copy = copies_one_input(structured) and is_permutation(structured.maps[0])
    rows = {loop: 1 for loop in loops_in(structured.maps[0 if is_copy else -1]) if loop != lane}
    op = v.choose_destination(op)
    if is_ragged(op, lane, width):
        op = tile(v, tile_into_rows, op, rows).op
    for part in v.parts(op, lane, width):
        v.vectorize(tile(v, tile_into_vectors, part, rows | {lane: width}).op, width)
    v.lower()


def _square(structured: Structured, width: int, target: Target) -> tuple[int, int, int]:
    """The loops along the rows of the output and of the input, and the side of a square."""
    lane = _along_rows(structured)
    if not copies_one_input(structured) or not is_permutation(structured.maps[0]):
        raise NoMatch("it does more than rearrange one input")
    other, sizes = loops_in(structured.maps[0])[-1], structured.loop_sizes()
    usual = max(target.lanes(bit_width(structured.outputs[0])), min(tuning.SQUARE_SIDES))
    side = next((n for n in tuning.SQUARE_SIDES if n <= min(width or usual, sizes[lane], sizes[other])), None)
    if other == lane or side is None or not is_contiguous(structured.inputs[0], structured.maps[0], other):
        raise NoMatch("it does not turn rows into columns, or those are short or dynamic")
    return lane, other, side


def in_squares(v: Vectorizer, op: Operation, width: int) -> None:
    """For a transpose. The strips that whole squares leave stay as they are, for scalar loops."""
    structured = Structured.of(op)
    with v.choosing_for(tile_into_squares, op):
        lane, other, side = _square(structured, width, v.target)
    block = dict.fromkeys(loops_in(structured.maps[-1]), 1)
    op = v.choose_destination(op)
    for loop in (other, lane):
        op = v.parts(op, loop, side)[0]
        block[loop] = next(n for n in tuning.BLOCK_SIDES if Structured.of(op).loop_sizes()[loop] % n == 0)
    op = tile(v, tile_into_blocks, op, block).op
    v.vectorize(tile(v, tile_into_squares, op, {lane: side, other: side}).op, side)
    v.lower()
