"""Choosing the shape of a register tile, and how many tiles go together."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, prod

from xdsl.dialects import tensor
from xdsl.ir.affine import AffineDimExpr

from mlirnb.analysis.indexing_maps import loops_in, reduced_loops
from mlirnb.analysis.ownership import bridge_of
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import BinaryKind, Constant, binary
from mlirnb.ir.types import DYNAMIC, bit_width, has_identity_layout, is_memref, shape_of
from mlirnb.passes.optimize.contraction import Contraction, accumulator_registers, count_of, lanes_for
from mlirnb.passes.optimize.packing import sums_pairs
from mlirnb.passes.optimize.vectorize.lanes import panel_width
from mlirnb.rewrite import NoMatch
from mlirnb.target.host import registers

FIRST_CACHE, SECOND_CACHE = 2**14, 2**18
"""In bytes: as much of each level as one operand may count on.

Processors with 512-bit vectors have twice the second.
"""
MOST_ROWS = 8


@dataclass(frozen=True)
class TilePlan:
    column: int
    width: int
    rows: list[int]
    """Loops whose iterations, taken as one sequence, are the rows of tiles."""
    height: int
    block: int
    """How many tiles take a panel in turn before the next panel does, so that their inputs stay in cache."""
    summed: list[int]
    pairs: Contraction | None
    """The contraction, if its terms are to be summed two at a time."""

    @staticmethod
    def of(structured: Structured, width: int, height: int) -> TilePlan:
        """A `width` or a `height` of 0 is chosen here."""
        *rows, column = loops_in(structured.maps[-1])
        try:
            c = Contraction.of(structured)
        except NoMatch:
            c = None
        width, sizes = _width(structured, c, width), structured.loop_sizes()
        if c:
            rows = c.rows
        rows = [loop for loop in rows if sizes[loop] != DYNAMIC] or rows[-1:]
        if not height:
            accumulators = accumulator_registers(structured) if c else registers().count // 2
            registers_per_row = ceil(width / lanes_for(structured.outputs[0]))
            height = _best_height(
                [sizes[loop] for loop in rows], min(accumulators // registers_per_row, MOST_ROWS)
            )
        height = min(height, count_of(structured, rows))
        block = _block(c, height) if c else 1
        pairs = c if c and sums_pairs(c) and _lies_in_pairs(c, width) else None
        return TilePlan(column, width, rows, height, block, reduced_loops(structured), pairs)


def _width(structured: Structured, c: Contraction | None, wanted: int) -> int:
    column = loops_in(structured.maps[-1])[-1]
    panels = {width for map_ in structured.maps if (width := panel_width(map_, column))}
    if panels:
        if len(panels) > 1 or (wanted and wanted not in panels):
            raise NoMatch(f"an operand is packed in panels of {min(panels)}, which the vectors must match")
        return min(panels)
    if wanted:
        return wanted
    return c.width if c else min(2 * lanes_for(structured.outputs[0]), count_of(structured, [column]))


def _lies_in_pairs(c: Contraction, width: int) -> bool:
    """Whether each row of the right operand's panels is one run of memory, with two terms for each column."""
    right, subscripts = c.structured.operands[c.right], c.structured.maps[c.right].results
    tiles = {c.column: width, c.summed[-1]: 2}
    within_tile = [
        binary(BinaryKind.Mod, AffineDimExpr(loop), Constant(size)) for loop, size in tiles.items()
    ]
    which_tile = [
        binary(BinaryKind.FloorDiv, AffineDimExpr(loop), Constant(size)) for loop, size in tiles.items()
    ]
    if list(subscripts[-2:]) != within_tile or shape_of(right)[-2:] != (width, 2):
        return False
    if not all(e in which_tile or e.used_dims().isdisjoint(tiles) for e in subscripts[:-2]):
        return False
    bridge = bridge_of(right)
    buffer = bridge.memref if bridge else right
    if is_memref(buffer):
        return has_identity_layout(buffer)
    return not isinstance(right.owner, tensor.ExtractSliceOp)


def _best_height(sizes: Sequence[int], most: int) -> int:
    """A taller tile loads less for each product, but the last tile may repeat rows."""
    if DYNAMIC in sizes:
        return max(most, 1)

    def cost(height: int) -> float:
        tiles = ceil(prod(sizes) / height)
        is_uneven = len(sizes) > 0 and sizes[-1] % height != 0
        return tiles * (height + 0.5) * (1.02 if is_uneven else 1)

    return min(range(max(most, 1), 0, -1), key=cost)


def _block(c: Contraction, height: int) -> int:
    structured, depth = c.structured, count_of(c.structured, c.summed)
    if depth * count_of(structured, [c.column]) * bit_width(structured.operands[c.right]) // 8 <= FIRST_CACHE:
        return 1
    # Windows overlap, so only the loops that index the left operand by themselves add to what a row reads.
    own = count_of(structured, [loop for loop in c.summed if loop in loops_in(structured.maps[c.left])])
    room = SECOND_CACHE * max(registers().bits // 256, 1)
    return max(room * 8 // (own * bit_width(structured.operands[c.left]) * height), 8)
