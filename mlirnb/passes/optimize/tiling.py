"""`linalg-tile` and `tile-streams`: loops over tiles that fit in a cache."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from xdsl.ir import Operation

from mlirnb.analysis.indexing_maps import is_projection, loops_in
from mlirnb.analysis.reductions import reordering_risk
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.elements import constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, bit_width
from mlirnb.passes.optimize import tuning
from mlirnb.passes.optimize.contraction import Contraction, count_of
from mlirnb.passes.optimize.panels import panels_of
from mlirnb.passes.optimize.scheduling import SchedulePass, TargetedPass, is_ragged, tile, tiling
from mlirnb.passes.optimize.tile_shapes import best_width
from mlirnb.passes.structured.splitting import split
from mlirnb.passes.structured.tiles import require_tileable
from mlirnb.passes.structured.tiling import tile_using_for, tiled_loops
from mlirnb.rewrite import NoMatch, Pattern, register
from mlirnb.rewrite.choosing import require_at_least
from mlirnb.rewrite.steps import Steps
from mlirnb.target.targets import Target

tile_loops = replace(tile_using_for, name="tile_loops")
tile_single_row = tiling(
    "tile_single_row",
    "With few rows, each element of the matrix is used once, and memory sets the pace. So read it in order.\n\n"
    "A few of its rows at a time are a few streams, which the processor fetches ahead.",
)


def tile_statically(steps: Steps, pattern: Pattern, op: Operation, tiles: Mapping[int, int]) -> None:
    """Where a static size does not divide, the rest is split off first, so that all tiles have static sizes."""
    sizes, loops = Structured.of(op).loop_sizes(), list(tiles)
    ragged = next(
        (loop for loop in loops if sizes[loop] != DYNAMIC and is_ragged(op, loop, tiles[loop])), None
    )
    outer = loops if ragged is None else loops[: loops.index(ragged)]
    inner = tile(steps, pattern, op, {loop: tiles[loop] for loop in outer}).op
    if ragged is not None:
        for part in steps.apply(split, inner, loop=ragged, multiple=tiles[ragged]):
            tile_statically(steps, pattern, part, {loop: tiles[loop] for loop in loops[len(outer) :]})


def _tiles(structured: Structured, sizes: Sequence[int]) -> dict[int, int]:
    own = structured.loop_sizes()
    tiles = {loop: n for loop, n in tiled_loops(structured, sizes).items() if not 0 <= own[loop] <= n}
    if not tiles:
        raise NoMatch("it is no larger than one tile")
    require_tileable(structured, list(tiles))
    if risk := reordering_risk(structured, [*tiles, *(d for d in range(len(own)) if tiles.get(d) != 1)]):
        raise NoMatch(risk)
    return tiles


def _streams(structured: Structured, target: Target) -> dict[int, int]:
    c = Contraction.of(structured)
    right, map_ = structured.operands[c.right], structured.maps[c.right]
    row, column = c.summed[-1], c.column
    lies_in_rows = is_projection(map_) and loops_in(map_)[-2:] == [row, column]
    if constant_of(right) is not None or panels_of(right) or not lies_in_rows:
        raise NoMatch(f"{name_of(right)} is packed, or does not lie in rows")
    matrix_bytes = count_of(structured, [row, column]) * bit_width(right) // 8
    if (
        matrix_bytes <= target.second_cache * tuning.CACHE_SHARE
        or count_of(structured, c.rows) > tuning.FEW_ROWS
    ):
        raise NoMatch(f"{name_of(right)} fits in the cache, or is used for many rows")
    if (
        count_of(structured, [column]) <= best_width(c, target)
        or count_of(structured, [row]) <= tuning.STREAMS
    ):
        raise NoMatch(f"{name_of(right)} is read in order already")
    return {row: tuning.STREAMS}


@register
@dataclass(frozen=True)
class LinalgTile(SchedulePass):
    """Splits each linalg op into loops over tiles. What a static size leaves over gets a smaller op of its own."""

    name = "linalg-tile"
    sizes: tuple[int, ...] = field(
        metadata={"doc": "For each loop, from the outermost. 0 leaves it whole.", "example": (4,)}
    )

    def patterns(self) -> Sequence[Pattern]:
        require_at_least(0, self.name, sizes=min(self.sizes, default=0))
        return [tile_loops, split]

    def schedule(self, steps: Steps, op: Operation) -> None:
        with steps.choosing_for(tile_loops, op):
            tiles = _tiles(Structured.of(op), self.sizes)
        tile_statically(steps, tile_loops, op, tiles)


@register
@dataclass(frozen=True)
class TileStreams(SchedulePass, TargetedPass):
    """Tiles each product of a vector and a large matrix, so that the matrix is read in order."""

    name = "tile-streams"

    def patterns(self) -> Sequence[Pattern]:
        return [tile_single_row, split]

    def schedule(self, steps: Steps, op: Operation) -> None:
        with steps.choosing_for(tile_single_row, op):
            tiles = _streams(Structured.of(op), Target.named(self.target))
        tile_statically(steps, tile_single_row, op, tiles)
