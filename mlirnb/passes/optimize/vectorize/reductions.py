"""The schedule for a reduction along rows, such as a softmax's sum: a partial result in each lane, merged last."""

from xdsl.ir import Operation

from mlirnb.analysis.indexing_maps import loops_in, reduced_loops
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.types import bit_width
from mlirnb.passes.optimize import tuning
from mlirnb.passes.optimize.contraction import count_of
from mlirnb.passes.optimize.scheduling import fuse_start, tile
from mlirnb.passes.optimize.tile_shapes import power_of_two_up_to
from mlirnb.passes.optimize.vectorize.layouts import require_vectors_along, strided_operand
from mlirnb.passes.optimize.vectorize.register_tiles import tile_into_rows, tile_into_terms
from mlirnb.passes.optimize.vectorize.vectorizer import Vectorizer, has_own_start
from mlirnb.passes.structured.partial_reductions import tile_reduction
from mlirnb.passes.structured.vector_shapes import require_associative
from mlirnb.rewrite import NoMatch


def _loop_along_rows(structured: Structured) -> int:
    """The innermost reduced loop that vectors can take."""
    if not reduced_loops(structured):
        raise NoMatch("it does not reduce")
    require_vectors_along(structured)
    require_associative(structured)
    for loop in reversed(reduced_loops(structured)):
        if (
            not strided_operand(structured, loop)
            and count_of(structured, [loop]) >= tuning.SHORTEST_REDUCED_ROW
        ):
            return loop
    raise NoMatch(
        f"no reduced loop of {tuning.SHORTEST_REDUCED_ROW} iterations or more runs along the rows of all its inputs"
    )


def along_rows(v: Vectorizer, op: Operation, width: int) -> None:
    structured = Structured.of(op)
    with v.choosing_for(tile_reduction, op):
        lane = _loop_along_rows(structured)
    usual = tuning.PARTIAL_SUMS * v.target.lanes(bit_width(structured.outputs[0]))
    width = width or min(usual, power_of_two_up_to(count_of(structured, [lane])))
    others = {loop: 1 for loop in reduced_loops(structured) if loop != lane}
    has_start, kept = has_own_start(op), loops_in(structured.maps[-1])
    row = tile(v, tile_into_rows, v.choose_destination(op), dict.fromkeys(kept, 1))
    if has_start and row.loops:
        fuse_start(v, row.op)
    if has_start and isinstance(start := row.op.operands[-1].owner, linalg.StructuredOp):
        v.vectorize(start, 1)
    whole, *rest = v.parts(row.op, lane, width)
    sizes = Structured.of(whole).loop_sizes()
    if all(sizes[loop] == 1 for loop in others) and 0 <= sizes[lane] <= width:
        rest = [whole, *rest]
    else:
        tiles = {loop: 1 for loop in others if sizes[loop] != 1} | {lane: width}
        partial = v.apply(tile_reduction, whole, sizes=[tiles.get(loop, 0) for loop in range(len(sizes))])
        v.vectorize(partial.fills[0], 0)
        v.vectorize_sum(partial.op, partial.loops, width, lane)
        v.vectorize(partial.merges[0], 0)
    for part in rest:
        term = tile(v, tile_into_terms, part, others)
        v.vectorize_sum(term.op, term.loops, width, lane)
    v.lower()
