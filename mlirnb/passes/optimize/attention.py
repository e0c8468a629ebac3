"""`fuse-attention`: the scores of a few queries at a time, from one product through the softmax into the next."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects import tensor
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.effects import is_pure
from mlirnb.analysis.indexing_maps import is_projection, loops_in
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.types import bit_width, rank_of
from mlirnb.passes.cleanup import reuse_earlier_result
from mlirnb.passes.optimize import tuning
from mlirnb.passes.optimize.contraction import Contraction, count_of
from mlirnb.passes.optimize.scheduling import SchedulePass, TargetedPass, fuse_start, is_ragged, tile, tiling
from mlirnb.passes.structured.fusing import fuse_into_destination, fuse_into_loop
from mlirnb.passes.structured.generics import on_tensors, only_moves
from mlirnb.passes.structured.splitting import split
from mlirnb.rewrite import NoMatch, Pattern, register
from mlirnb.rewrite.steps import Steps
from mlirnb.target.targets import Target

tile_into_queries = tiling(
    "tile_into_queries",
    "Take one head, and as many of its queries as have scores that fit in the cache.\n\n"
    "With the ops before it fused into these loops, the whole matrix of scores never exists.",
)


def _works_by_rows(op: object, outer: int) -> bool:
    """Whether each row of its result, counted by the first `outer` dimensions, needs only that row of its inputs."""
    if not isinstance(op, linalg.StructuredOp) or len(op.results) != 1 or not is_pure(op):
        return False
    return all(map(is_projection, Structured.of(op).maps)) and rank_of(op.results[0]) in (outer, outer + 1)


def _chain_to(scores: SSAValue, user: Operation) -> list[Operation]:
    """The ops that serve only to make `scores`, row by row, each before those that it reads."""
    outer, chain, pending = rank_of(scores) - 1, [user], [scores]
    while pending:
        value = pending.pop()
        op = value.owner
        is_needed_elsewhere = any(use.operation not in chain for use in value.uses)
        if (
            op in chain
            or is_needed_elsewhere
            or not _works_by_rows(op, outer)
            or op.parent is not user.parent
        ):
            continue
        assert isinstance(op, Operation)
        chain.append(op)
        structured = Structured.of(op)
        rows = loops_in(structured.maps[-1])[:outer]
        if not Contraction.find(structured):
            pending += [
                x for x, map_ in zip(structured.inputs, structured.maps) if loops_in(map_)[:outer] == rows
            ]
    kinds = [Structured.of(op) for op in chain[1:]]
    if not any(map(Contraction.find, kinds)) or all(rank_of(op.results[0]) > outer for op in chain[1:]):
        raise NoMatch("its left operand is not a product whose rows are then normalized")
    return chain[1:]


def _tiles(c: Contraction, target: Target) -> dict[int, int]:
    structured = c.structured
    read = loops_in(structured.maps[c.left])
    loops = read[:-1]
    if (
        not is_projection(structured.maps[c.left])
        or c.summed != read[-1:]
        or not loops
        or loops[-1:] != c.rows[-1:]
    ):
        raise NoMatch("it does not sum along the rows of its left operand")
    row_bytes = count_of(structured, c.summed) * bit_width(structured.operands[c.left]) // 8
    room = int(target.second_cache * tuning.CACHE_SHARE) // max(row_bytes, 1)
    if count_of(structured, loops) <= room:
        raise NoMatch("all its scores fit in the cache as they are")
    queries = max(room // tuning.QUERIES_AT_ONCE, 1) * tuning.QUERIES_AT_ONCE
    is_whole = 0 <= structured.loop_sizes()[loops[-1]] <= room
    return dict.fromkeys(loops[:-1], 1) | ({} if is_whole else {loops[-1]: queries})


def _fuse_slices(steps: Steps, value: SSAValue) -> None:
    """Like slices become one, so that no tile is computed twice."""
    slices = [op for op in steps.made if isinstance(op, tensor.ExtractSliceOp) and steps.exists(op)]
    slices = [op for op in dict.fromkeys(slices) if _source_of(op) is value and op.result.first_use]
    seen: dict[object, Operation] = {}
    order = (
        {op: position for position, op in enumerate(slices[0].parent.ops)}
        if slices and slices[0].parent
        else {}
    )
    for op in sorted(slices, key=lambda op: order.get(op, -1)):
        steps.attempt(reuse_earlier_result, op, seen=seen)
    for op in filter(steps.exists, slices):
        if not any(isinstance(use.operation, tensor.ExtractSliceOp) for use in op.result.uses):
            steps.attempt(fuse_into_loop, op)


def _source_of(op: tensor.ExtractSliceOp) -> SSAValue:
    return _source_of(op.source.owner) if isinstance(op.source.owner, tensor.ExtractSliceOp) else op.source


@register
@dataclass(frozen=True)
class FuseAttention(SchedulePass, TargetedPass):
    """Tiles the product of a softmax, and fuses the softmax and the product before it into those loops."""

    name = "fuse-attention"

    def patterns(self) -> Sequence[Pattern]:
        return [
            tile_into_queries,
            split,
            reuse_earlier_result.using(seen={}),
            fuse_into_loop,
            fuse_into_destination,
        ]

    def schedule(self, steps: Steps, op: Operation) -> None:
        if not steps.exists(op):
            return
        with steps.choosing_for(tile_into_queries, op):
            c = Contraction.of(on_tensors(op))
            tiles, chain = _tiles(c, Target.named(self.target)), _chain_to(op.operands[c.left], op)
        starts = [x.operands[-1] for x in chain if isinstance(x.operands[-1].owner, linalg.StructuredOp)]
        starts = [x for x in starts if only_moves(Structured.of(x.owner))]  # pyright: ignore
        rows = c.rows[-1]
        is_split = rows in tiles and c.structured.loop_sizes()[rows] > 0 and is_ragged(op, rows, tiles[rows])
        for part in steps.apply(split, op, loop=rows, multiple=tiles[rows]) if is_split else [op]:
            fuse_start(steps, part)
            steps.made.clear()
            fuse_start(steps, tile(steps, tile_into_queries, part, tiles).op)
            for value in [*(x.results[0] for x in chain), *dict.fromkeys(starts)]:
                _fuse_slices(steps, value)
