"""Passes that are schedules: they choose sizes for an op, and then aim one small rewrite after another at it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from xdsl.dialects import tensor
from xdsl.ir import Operation

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.types import DYNAMIC
from mlirnb.passes.structured.fusing import fuse_into_destination
from mlirnb.passes.structured.tiling import Tiled, tile_using_for
from mlirnb.rewrite import ChoosingPass, NoMatch, Pass, Pattern
from mlirnb.rewrite.session import Session
from mlirnb.rewrite.steps import Steps
from mlirnb.target import targets

UNLIKELY = "else_is_unlikely"
"""On an `scf.if`: its second branch is so rare that it is better compiled quickly than made fast."""


def require_likely(op: Operation) -> None:
    holder = op.parent_op()
    if holder and UNLIKELY in holder.attributes and op.parent_region() is holder.regions[-1]:
        raise NoMatch("it hardly ever runs, so it is not worth the time to compile")


@dataclass(frozen=True, kw_only=True)
class TargetedPass(Pass):
    target: str = field(default=targets.HOST, metadata={"doc": targets.OPTION})

    def __post_init__(self) -> None:
        targets.Target.named(self.target)


def tiling(name: str, doc: str) -> Pattern:
    """`tile_using_for`, under a name that says what these tiles are for."""
    return replace(tile_using_for, name=name, doc=doc)


def tile(steps: Steps, pattern: Pattern, op: Operation, tiles: Mapping[int, int]) -> Tiled:
    """`tiles` has the loops in the order in which to nest them. One that is no longer than its tile needs no loop."""
    own = Structured.of(op).loop_sizes()
    wanted = {loop: size for loop, size in tiles.items() if own[loop] == DYNAMIC or own[loop] > size}
    if not wanted:
        return Tiled(op)
    sizes = [wanted.get(loop, 0) for loop in range(len(own))]
    return steps.apply(pattern, op, sizes=sizes, order=list(wanted))


def fuse_start(steps: Steps, op: Operation) -> None:
    """Brings the fill or bias before an op that was just split or tiled into its tile."""
    if isinstance(slice_ := op.operands[-1].owner, tensor.ExtractSliceOp):
        steps.attempt(fuse_into_destination, slice_)


def is_ragged(op: Operation, loop: int, size: int) -> bool:
    """Whether whole tiles may leave a rest of the loop."""
    own = Structured.of(op).loop_sizes()[loop]
    return size > 1 and (own == DYNAMIC or (own > size and own % size != 0))


@dataclass(frozen=True)
class SchedulePass(ChoosingPass):
    """Its `patterns` are those that it may call, and the first speaks for it where it leaves an op alone."""

    def is_for(self, op: Operation) -> bool:
        return isinstance(op, linalg.StructuredOp)

    def schedule(self, steps: Steps, op: Operation) -> None:
        """A `NoMatch` ends the schedule. The steps so far stand, since each is right by itself."""
        raise NotImplementedError

    def chosen(self, session: Session) -> Sequence[Operation]:
        speaker, candidates = self.patterns()[0], list(filter(self.is_for, session.scope.walk()))
        chosen = self._choose(candidates) if self.op else candidates
        for op in candidates if self.op else ():
            if op not in chosen:
                session.refuse(speaker, op, f"op={self.op} chooses another op")
        return chosen

    def run(self, session: Session) -> None:
        for op in self.chosen(session):
            with suppress(NoMatch):
                self.schedule(Steps(session), op)
