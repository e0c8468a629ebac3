"""Choosing how a reduction into rows is cut: into register tiles, and blocks of those that fit in a cache."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, prod

from mlirnb.analysis.indexing_maps import loops_in, reduced_loops
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, bit_width, is_float
from mlirnb.passes.optimize import tuning
from mlirnb.passes.optimize.contraction import Contraction, count_of
from mlirnb.passes.optimize.tile_shapes import best_heights, best_width, most_rows, power_of_two_from
from mlirnb.passes.optimize.vectorize.layouts import (
    is_contiguous,
    panel_width,
    require_vectors_along,
    strided_operand,
)
from mlirnb.rewrite import NoMatch
from mlirnb.target.targets import Target


@dataclass(frozen=True)
class TilePlan:
    target: Target
    sizes: list[int]
    """Of the op's loops."""
    lanes: int
    """In a register."""
    column: int
    width: int
    outer: list[int]
    """The output's other loops. Those of a batch come first, so that one right operand is in use at a time."""
    rows: list[int]
    """Those of them along which a tile may have several rows."""
    height: int
    """0 leaves that to the plan."""
    terms: dict[int, int]
    """For each reduced loop, how many of its terms are taken at once."""
    is_contraction: bool
    is_float: bool
    rows_in_cache: int
    """How many rows of the left operand stay there while the panels pass. 0 if it is the right operand that stays."""

    @staticmethod
    def of(structured: Structured, target: Target, width: int, height: int, *, gathers: bool) -> TilePlan:
        """Raises `NoMatch` for an op that register tiles do not suit. `gathers` accepts short or strided rows."""
        kept = loops_in(structured.maps[-1])
        if not 0 < len(kept) < len(structured.iterators):
            raise NoMatch("it does not reduce into rows")
        *outer, column = kept
        require_vectors_along(structured, column)
        if not is_contiguous(structured.outputs[0], structured.maps[-1], column):
            raise NoMatch(f"{name_of(structured.outputs[0])} has no contiguous rows")
        strided = strided_operand(structured, column, reads_panels=True)
        if strided and not (gathers and structured.loop_sizes()[column] != DYNAMIC):
            raise NoMatch(f"{strided} is not contiguous along the output's rows")
        if count_of(structured, [column]) < tuning.FEWEST_LANES and not gathers:
            raise NoMatch(f"its rows have fewer than {tuning.FEWEST_LANES} elements")
        c = Contraction.find(structured)
        outer.sort(key=lambda loop: c is not None and loop in c.rows)
        return TilePlan(
            target,
            structured.loop_sizes(),
            target.lanes(bit_width(structured.outputs[0])),
            column,
            _width(structured, c, target, width),
            outer,
            _readable_together(structured, c.rows if c else outer, column),
            height,
            {loop: 2 if _panel_width(structured, loop) == 2 else 1 for loop in reduced_loops(structured)},
            c is not None,
            is_float(structured.outputs[0]),
            _rows_in_cache(c, target) if c else 0,
        )

    def heights(self, width: int) -> dict[int, int]:
        """For tiles of this width: their size in each of the outer loops."""
        vectors = ceil(width / self.lanes)
        most = most_rows(vectors, self.target, is_fused=self.is_float)
        if not self.is_contraction:  # Each row loads operands of its own, which need registers too.
            most = max(min(most, self.target.registers // 2 // vectors), 1)
        heights = dict(zip(self.rows, best_heights([self.sizes[loop] for loop in self.rows], vectors, most)))
        if self.height and self.rows:
            heights = {self.rows[-1]: self.height}
        return {loop: heights.get(loop, 1) for loop in self.outer}

    def block(self, sizes: Mapping[int, int], heights: Mapping[int, int]) -> dict[int, int]:
        """As many tiles as take one panel in turn, so that their rows are still in the cache for the next panel.

        `sizes` are those of the outer loops. A loop that is whole in a block is left out.
        """
        room = max(self.rows_in_cache, tuning.FEWEST_TILES_IN_A_BLOCK * prod(heights.values()))
        block = dict.fromkeys(self.outer, 1)
        for loop in reversed(self.rows):
            size, most = sizes[loop], max(room // heights[loop], 1)
            if size == DYNAMIC or size > room:
                # Blocks of like size keep threads evenly busy.
                tiles = ceil(size / heights[loop])
                block[loop] = heights[loop] * (most if size == DYNAMIC else ceil(tiles / ceil(tiles / most)))
                break
            del block[loop]
            room //= size
        return block


def _rows_in_cache(c: Contraction, target: Target) -> int:
    structured = c.structured
    left, right = structured.operands[c.left], structured.operands[c.right]
    if (
        count_of(structured, [*c.summed, c.column]) * bit_width(right) // 8
        <= tuning.FIRST_CACHE * tuning.CACHE_SHARE
    ):
        return 0
    # Windows overlap, so only the loops that index the left operand by themselves add to what a row reads.
    own = count_of(structured, [loop for loop in c.summed if loop in loops_in(structured.maps[c.left])])
    return max(int(target.second_cache * tuning.CACHE_SHARE) * 8 // (own * bit_width(left)), 1)


def _readable_together(structured: Structured, rows: list[int], column: int) -> list[int]:
    """The innermost of `rows` that one transfer can read along with the columns."""
    for first in range(len(rows)):
        try:
            require_vectors_along(structured, *rows[first:], column)
            return rows[first:]
        except NoMatch:
            continue
    return []


def _panel_width(structured: Structured, loop: int) -> int | None:
    widths = (panel_width(x, map_, loop) for x, map_ in zip(structured.inputs, structured.maps))
    return next(filter(None, widths), None)


def _width(structured: Structured, c: Contraction | None, target: Target, wanted: int) -> int:
    column = loops_in(structured.maps[-1])[-1]
    if panel := _panel_width(structured, column):
        if wanted not in (0, panel):
            raise NoMatch(f"an operand is packed in panels of {panel}, which the vectors must match")
        return panel
    if wanted:
        return wanted
    if c:
        return best_width(c, target)
    usual = tuning.VECTORS_AT_ONCE * target.lanes(bit_width(structured.outputs[0]))
    return min(usual, power_of_two_from(count_of(structured, [column])))
