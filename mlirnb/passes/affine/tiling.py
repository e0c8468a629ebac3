"""`affine-loop-tile`: loops over tiles, around loops within a tile, wherever the dependences allow."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from xdsl.dialects import affine
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.analysis.affine_composition import Composer
from mlirnb.analysis.dependences import Dependences
from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.types import index
from mlirnb.passes.affine.scheduling import Bound, Header, band_of, perfect_nest, renest, starts_nest
from mlirnb.passes.loops.trips import trips_between
from mlirnb.passes.structured.ordering import rely_on
from mlirnb.rewrite import ChoosingPass, NoMatch, Pattern, Rewriter, pattern, register
from mlirnb.rewrite.choosing import require_at_least
from mlirnb.rewrite.spelling import Item
from mlirnb.rewrite.upstream import how_to_run_upstream
from mlirnb.support.errors import PassError

UNLISTED_SIZE = 4
"""MLIR's, for the loops that `tile-sizes` leaves out."""
LONGEST_TILE = 2**32


def _trips(header: Header) -> int | None:
    composer = Composer()
    starts, stops = composer.applied(*header.lower), composer.applied(*header.upper)
    return trips_between(starts[0], stops[0], Constant(header.step)) if len(starts + stops) == 2 else None


def _end_of_tile(header: Header, start: SSAValue, size: int) -> Bound:
    """Unless all tiles are known to be alike, the loop's own upper bound may come first."""
    trips = _trips(header)
    if trips is not None and (trips < size or trips % size == 0):
        return AffineMap(1, 0, (AffineDimExpr(0) + min(trips, size) * header.step,)), [start]
    map_, inputs = header.upper
    dimensions, symbols = inputs[: map_.num_dims], inputs[map_.num_dims :]
    ends = (AffineDimExpr(len(dimensions)) + size * header.step, *map_.results)
    return AffineMap(len(dimensions) + 1, len(symbols), ends), [*dimensions, start, *symbols]


def _for_whole_nest(op: affine.ForOp, sizes: Sequence[int], rest: int) -> list[int]:
    """As in MLIR: every loop of an outermost nest gets a size."""
    holder = op.parent_op()
    while holder is not None and not isinstance(holder, affine.ForOp):
        holder = holder.parent_op()
    if holder is not None:
        raise NoMatch("it lies in another affine loop, and only the option sizes tiles those")
    depth = len(perfect_nest(op))
    return [*sizes, *[rest] * depth][:depth]


@pattern
def tile_affine_loops(op: affine.ForOp, rewriter: Rewriter, *, sizes: Sequence[int], rest: int = 0) -> None:
    """Outer loops step from tile to tile, and inner ones within a tile.

    No dependence may point backwards in any loop.
    """
    if rest:
        sizes = _for_whole_nest(op, sizes, rest)
    band = band_of(op, len(sizes))
    if any(size * loop.step.value.data > LONGEST_TILE for size, loop in zip(sizes, band)):
        raise NoMatch(f"a tile would span more than {LONGEST_TILE:,} indices, and its end might overflow")
    dependences = Dependences(band, rewriter, others_may_overlap=bool(rest))
    rely_on(dependences.independence(lambda direction: ">" in direction), rewriter)
    outer = [Block(arg_types=[index]) for _ in band]
    inner = [Block(arg_types=[index]) for _ in band]
    tiles, points = [], []
    for header, size, block in zip(map(Header.of, band), sizes, outer):
        start = block.args[0]
        tiles.append(replace(header, name=f"{header.name}_tile", step=size * header.step))
        lower, upper = (AffineMap.identity(1), [start]), _end_of_tile(header, start, size)
        points.append(replace(header, lower=lower, upper=upper))
    renest(rewriter, band, outer + inner, tiles + points, [block.args[0] for block in inner])


@register
@dataclass(frozen=True)
class AffineLoopTile(ChoosingPass):
    """Tiles perfect nests of `affine.for`. Give it `tile-size` or `tile-sizes`, as in MLIR, or `sizes`.

    MLIR assumes that different arguments do not overlap. This marks those that are written `llvm.noalias`, and declines
    if a call in the module might break that.
    """

    name = "affine-loop-tile"
    tile_size: int = field(
        default=0,
        metadata={"doc": "Iterations in a tile, for every loop of each outermost nest.", "example": 4},
    )
    tile_sizes: tuple[int, ...] = field(
        default=(),
        metadata={
            "doc": f"The same, for each loop from the outermost. Any further loop gets {UNLISTED_SIZE}."
        },
    )
    sizes: tuple[int, ...] = field(
        default=(),
        metadata={"doc": "Tiles only as many loops as it lists, of every nest that is at least as deep."},
    )

    def patterns(self) -> Sequence[Pattern]:
        if self.sizes and (self.tile_size or self.tile_sizes):
            raise PassError(f"{self.name} takes either sizes, or tile-size or tile-sizes")
        if self.tile_size:
            require_at_least(1, self.name, **{"tile-size": self.tile_size})
            return [tile_affine_loops.using(sizes=(), rest=self.tile_size)]
        if self.tile_sizes:
            require_at_least(1, self.name, **{"tile-sizes": min(self.tile_sizes)})
            return [tile_affine_loops.using(sizes=self.tile_sizes, rest=UNLISTED_SIZE)]
        if not self.sizes:
            raise PassError(
                f"{self.name} needs a size, as in {self.name}{{tile-size=32}}. Only MLIR's chooses one for a "
                f"cache.{how_to_run_upstream(Item(self.name))}"
            )
        require_at_least(1, self.name, sizes=min(self.sizes))
        return [tile_affine_loops.using(sizes=self.sizes)]

    def is_for(self, op: Operation) -> bool:
        return starts_nest(op)
