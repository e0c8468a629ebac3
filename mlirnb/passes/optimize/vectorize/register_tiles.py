"""The schedule for a reduction into rows: matmuls, convolutions and pools.

A tile of the output, a few rows by a few vectors, stays in registers while the whole sum runs. On tensors, the fill or
bias before the op and the elementwise op after it join its loops, so that their results never go to memory.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from xdsl.ir import Operation

from mlirnb.analysis.indexing_maps import is_permutation, loops_in
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.types import DYNAMIC
from mlirnb.passes.optimize.panels import panels_of, read_from_panel
from mlirnb.passes.optimize.scheduling import fuse_start, is_ragged, tile, tiling
from mlirnb.passes.optimize.tile_shapes import whole_registers
from mlirnb.passes.optimize.vectorize.tile_plans import TilePlan
from mlirnb.passes.optimize.vectorize.vectorizer import Vectorizer, can_join, has_own_start
from mlirnb.passes.structured.generics import only_user
from mlirnb.rewrite import Pattern

tile_for_the_cache = tiling(
    "tile_for_the_cache",
    "Take a block of rows at a time, and one panel of columns after the other.\n\n"
    "The panel serves every row of the block, and the block is still in the cache for the next panel.",
)
tile_into_register_tiles = tiling(
    "tile_into_register_tiles",
    "Cut the result into tiles of a few rows by a few vectors, which fit in the processor's registers.\n\n"
    "Each number that is loaded will then serve a whole row or column of a tile.",
)
tile_into_terms = tiling(
    "tile_into_terms",
    "Loop over the terms of the sum. What is left inside is small enough to be a few vector ops.",
)
tile_into_rows = tiling("tile_into_rows", "Take one row at a time, which keeps the code short.")


def _finish_of(op: Operation) -> Operation | None:
    """The elementwise op that alone uses its result, along the same rows."""
    user = only_user(op.results[0]) if op.results else None
    if user is None or not can_join(user, op) or user.operands[-1] is op.results[0]:
        return None
    finish = Structured.of(user)
    maps = {map_ for x, map_ in zip(finish.inputs, finish.maps) if x is op.results[0]}
    if len(maps) != 1 or not is_permutation(*maps) or loops_in(*maps)[-1] != loops_in(finish.maps[-1])[-1]:
        return None
    return user


@dataclass(frozen=True)
class _Schedule:
    """It tiles the last op, which is the finish if there is one, and fuses the others into those tiles."""

    v: Vectorizer
    plan: TilePlan
    has_start: bool
    finish_input: int | None
    loops: Mapping[int, int]
    """For each loop of the reduction's output, that of the last op."""

    def run(self, op: Operation) -> None:
        """Whole tiles first, and then the columns and rows that they leave."""
        plan = self.plan
        for columns in self._split(op, plan.column, plan.width):
            size = self._sizes(columns)[plan.column]
            width = plan.width if size == DYNAMIC else min(plan.width, whole_registers(size, plan.lanes))
            heights = plan.heights(width)
            if plan.rows_in_cache and self._leaves_rows_whole(columns, heights):
                columns = self._block(columns, width, heights)  # The rest then finds the panel in the cache.
            for part, own_heights in self._rows(columns, heights):
                self._tiles(part, width, own_heights)
                self.v.lower()

    def _leaves_rows_whole(self, op: Operation, heights: Mapping[int, int]) -> bool:
        """Whether the loop over rows has a rest, and lies within one block."""
        rows = self.plan.rows[-1:]
        has_rest = any(is_ragged(op, self.loops[row], heights[row]) for row in rows)
        return has_rest and rows[0] not in self.plan.block(self._sizes(op), heights)

    def _rows(self, op: Operation, heights: Mapping[int, int]) -> list[tuple[Operation, Mapping[int, int]]]:
        """The parts, each with the heights of its tiles. A rest of unknown size goes row by row."""
        if not self.plan.rows:
            return [(op, heights)]
        row = self.plan.rows[-1]
        whole, *rest = self._split(op, row, heights[row])
        rest_heights = dict.fromkeys(heights, 1) if self._sizes(whole)[row] == DYNAMIC else heights
        return [(whole, heights), *((part, rest_heights) for part in rest)]

    def _block(self, op: Operation, width: int, heights: Mapping[int, int]) -> Operation:
        block = self.plan.block(self._sizes(op), heights)
        return self._tile(tile_for_the_cache, op, block | {self.plan.column: width})

    def _sizes(self, op: Operation) -> dict[int, int]:
        sizes = Structured.of(op).loop_sizes()
        return {loop: sizes[own] for loop, own in self.loops.items()}

    def _keep_start_inside(self, op: Operation) -> None:
        if self.has_start and self.finish_input is None:
            fuse_start(self.v, op)

    def _split(self, op: Operation, loop: int, size: int) -> list[Operation]:
        parts = self.v.parts(op, self.loops[loop], size)
        if len(parts) > 1:
            self._keep_start_inside(parts[0])
        return parts

    def _tile(self, pattern: Pattern, op: Operation, tiles: Mapping[int, int]) -> Operation:
        tiled = tile(self.v, pattern, op, {self.loops[loop]: size for loop, size in tiles.items()})
        if tiled.loops:
            self._keep_start_inside(tiled.op)
        return tiled.op

    def _tiles(self, op: Operation, width: int, heights: Mapping[int, int]) -> None:
        plan, sizes, panel = self.plan, self._sizes(op), {self.plan.column: width}
        order = {**heights, **panel}
        if plan.rows_in_cache and not 0 <= sizes[plan.column] <= width:
            block = plan.block(sizes, heights)
            if any(size > heights[loop] for loop, size in block.items()):
                op, order = self._block(op, width, heights), heights
            else:
                order = {
                    **block,
                    **panel,
                    **heights,
                }  # Each panel serves all the rows before the next one's turn.
        self._one_tile(self._tile(tile_into_register_tiles, op, order), width)

    def _one_tile(self, last: Operation, width: int) -> None:
        v, main, start = self.v, last, last.operands[-1].owner
        if self.finish_input is not None:
            main = v.fuse(last.operands[self.finish_input])
            start = v.fuse(main.operands[-1]) if self.has_start else None
        if self.has_start and isinstance(start, linalg.StructuredOp):
            v.vectorize(start, width)
        term = tile(v, tile_into_terms, main, self.plan.terms)
        is_packed = any(map(panels_of, term.op.operands))
        v.vectorize_sum((is_packed and v.attempt(read_from_panel, term.op)) or term.op, term.loops, width)
        if self.finish_input is not None:
            rows = dict.fromkeys(loops_in(Structured.of(last).maps[-1])[:-1], 1)
            v.vectorize(tile(v, tile_into_rows, last, rows).op, width)


def in_register_tiles(
    v: Vectorizer, op: Operation, width: int, height: int, *, gathers: bool = False
) -> None:
    structured = Structured.of(op)
    with v.choosing_for(tile_into_register_tiles, op):
        plan = TilePlan.of(structured, v.target, width, height, gathers=gathers)
    kept, has_start = loops_in(structured.maps[-1]), has_own_start(op)
    if finish := _finish_of(op):
        last = v.choose_destination(finish, other_than=[*op.results, *op.operands])
        position = list(last.operands).index(op.results[0])
        loops = dict(zip(kept, loops_in(Structured.of(last).maps[position])))
        _Schedule(v, plan, has_start, position, loops).run(last)
    else:
        _Schedule(v, plan, has_start, None, dict(zip(kept, kept))).run(v.choose_destination(op))
