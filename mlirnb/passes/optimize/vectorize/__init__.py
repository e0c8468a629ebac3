"""`linalg-vectorize`: chooses a schedule for each linalg op, and takes it step by step to loops over vectors."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from xdsl.dialects import tensor
from xdsl.ir import Operation

from mlirnb.analysis.indexing_maps import reduced_loops
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.passes.loops.hoisting import hoist_accumulator, hoist_accumulator_in_buffer
from mlirnb.passes.optimize.panels import pack_without_padding, read_from_panel
from mlirnb.passes.optimize.scheduling import SchedulePass, TargetedPass
from mlirnb.passes.optimize.vectorize import destinations, elementwise, reductions, register_tiles
from mlirnb.passes.optimize.vectorize.vectorizer import Vectorizer
from mlirnb.passes.structured.fusing import fuse_into_destination, fuse_into_loop
from mlirnb.passes.structured.packs import lower_pack
from mlirnb.passes.structured.partial_reductions import tile_reduction
from mlirnb.passes.structured.splitting import split
from mlirnb.passes.structured.vectorizing import vectorize
from mlirnb.passes.vectors import lowering
from mlirnb.passes.vectors.contractions import fuse_multiply_add
from mlirnb.rewrite import NoMatch, Pattern, register
from mlirnb.rewrite.choosing import require_at_least
from mlirnb.rewrite.session import Session
from mlirnb.support.errors import PassError
from mlirnb.target.targets import Target

WIDEST, TALLEST = 256, 32
Schedule = Callable[[Vectorizer, Operation], None]


@register
@dataclass(frozen=True)
class LinalgVectorize(SchedulePass, TargetedPass):
    """Tiles, fuses and vectorizes each linalg op, with sizes that suit the target. Tensors stay tensors.

    Reductions go first, and take their neighbours along.
    """

    name = "linalg-vectorize"
    width: int = field(
        default=0, metadata={"doc": f"Elements in a vector, up to {WIDEST}. 0 fills a few registers."}
    )
    rows: int = field(
        default=0, metadata={"doc": f"Rows in a register tile, up to {TALLEST}. 0 takes as many as fit."}
    )

    def patterns(self) -> Sequence[Pattern]:
        require_at_least(0, self.name, width=self.width, rows=self.rows)
        if self.width > WIDEST or self.rows > TALLEST:
            raise PassError(f"{self.name} takes a width of up to {WIDEST}, and up to {TALLEST} rows")
        return [
            register_tiles.tile_into_register_tiles,
            register_tiles.tile_for_the_cache,
            register_tiles.tile_into_terms,
            register_tiles.tile_into_rows,
            elementwise.tile_into_vectors,
            elementwise.tile_into_blocks,
            elementwise.tile_into_squares,
            *(split, tile_reduction, fuse_into_loop, fuse_into_destination, lower_pack, read_from_panel),
            pack_without_padding,
            destinations.copy_before_padding,
            destinations.write_into_padding,
            destinations.write_into_input,
            destinations.write_into_empty,
            *(vectorize, fuse_multiply_add, hoist_accumulator, hoist_accumulator_in_buffer),
            *lowering.FORWARDING,
            *lowering.to_rows(fused=True),
        ]

    def run(self, session: Session) -> None:
        v, ops = Vectorizer(session, target=Target.named(self.target)), list(self.chosen(session))
        if not self.op:
            ops += self._prepare(v)
        tiles = partial(register_tiles.in_register_tiles, width=self.width, height=self.rows)
        reducing = [tiles, partial(reductions.along_rows, width=self.width), partial(tiles, gathers=True)]
        others = [
            partial(schedule, width=self.width)
            for schedule in (elementwise.in_squares, elementwise.in_vectors)
        ]
        for schedules in (reducing, others):
            for op in ops:
                _first_that_applies(v, schedules, op)

    def _prepare(self, v: Vectorizer) -> list[Operation]:
        """Packs and pads move data too. Gives the linalg ops that now do that."""
        added = []
        for op in list(v.session.scope.walk()):
            if op.name == "linalg.pack" and (copies := v.attempt(pack_without_padding, op)):
                added += copies
            elif op.name == "linalg.pack":
                lowered = v.apply(lower_pack, op)
                added.append(lowered.transpose)
                op = lowered.pad
            if isinstance(op, tensor.PadOp) and not v.attempt(destinations.write_into_padding, op):
                with suppress(NoMatch):
                    copy, pad = v.apply(destinations.copy_before_padding, op)
                    v.apply(destinations.write_into_padding, pad)
                    added.append(copy)
        return added


def explains_scalars(pattern: Pattern, op: Operation) -> bool:
    """Whether this pattern's refusal says why `op` gets no vectors. Others only say that it is not of their kind."""
    if pattern.name not in {
        "tile_into_register_tiles",
        "tile_reduction",
        "tile_into_vectors",
    } or not isinstance(op, linalg.StructuredOp):
        return False
    structured = Structured.of(op)
    if not reduced_loops(structured):
        return pattern.name == "tile_into_vectors"
    return pattern.name == ("tile_into_register_tiles" if structured.maps[-1].results else "tile_reduction")


def _first_that_applies(v: Vectorizer, schedules: Sequence[Schedule], op: Operation) -> None:
    for schedule in schedules:
        if v.exists(op):
            v.made.clear()
            with suppress(NoMatch):
                schedule(v, op)
