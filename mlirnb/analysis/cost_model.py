"""The cost model: an estimate of how many ops a loop runs."""

from collections.abc import Sequence
from itertools import chain
from math import prod
from typing import Any

from xdsl.dialects import affine, scf
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineMap

from mlirnb.analysis.block_loops import BlockLoop, ops_inside
from mlirnb.analysis.counted_loops import range_of
from mlirnb.dialects import linalg
from mlirnb.dialects.affine.ops import applied_maps
from mlirnb.dialects.common.control_flow import is_loop
from mlirnb.dialects.scf import forall_ranges
from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.elements import constant_int, integers
from mlirnb.ir.types import DYNAMIC, is_vector, shape_of

LANES_PER_OP = 8
USUAL_TRIPS = 64
"""Of a compiled loop whose length is not written in the program."""


def _constants_in(map_: AffineMap) -> list[int | None]:
    return [result.value if isinstance(result, Constant) else None for result in map_.results]


def _usual(bound: SSAValue) -> int | None:
    """Every tile but the last has the size that its `affine.min` names."""
    if isinstance(bound.owner, affine.MinOp):
        return min((size for size in _constants_in(bound.owner.map.data) if size is not None), default=None)
    return constant_int(bound)


def lanes_of(op: Operation) -> int:
    """How many numbers it computes or combines."""
    if op.name == "vector.contract":
        maps: Any = op.properties["indexing_maps"]
        pairs = (zip(map_.data.results, shape_of(x)) for map_, x in zip(maps, op.operands))
        return prod(dict(chain.from_iterable(pairs)).values())
    widest = op.operands if op.name in ("vector.multi_reduction", "vector.reduction") else op.results
    return prod(shape_of(widest[0])) if widest and is_vector(widest[0]) else 1


def loop_ranges(op: Operation) -> list[Sequence[int | None]]:
    """The start, stop and step of each of its loops, `None` where unknown."""
    if isinstance(op, scf.ForOp):
        return [[constant_int(op.lb), _usual(op.ub), constant_int(op.step)]]
    if op.name == "scf.forall":
        return [[x if isinstance(x, int) else constant_int(x) for x in loop] for loop in forall_ranges(op)]
    if isinstance(op, scf.ParallelOp):
        loops = zip(op.lowerBound, op.upperBound, op.step)
        return [[constant_int(bound) for bound in loop] for loop in loops]
    if isinstance(op, affine.ForOp | affine.ParallelOp):
        starts, stops = (_constants_in(map_) for map_, _ in applied_maps(op))
        steps = [op.step.value.data] if isinstance(op, affine.ForOp) else integers(op, "steps")
        return list(zip(starts, stops, steps))
    if isinstance(op, linalg.StructuredOp):
        return [(0, None if size == DYNAMIC else size, 1) for size in linalg.Structured.of(op).loop_sizes()]
    if isinstance(op, BlockLoop):
        return [range_of(op)]
    return [(None, None, None)] if is_loop(op) else []


def cost_of(op: Operation, unknown_trips: float) -> float:
    """How many ops it runs, if each loop without constant bounds makes `unknown_trips`.

    A long vector counts as several.
    """
    if not (inside := ops_inside(op)):
        return max(lanes_of(op) / LANES_PER_OP, 1)
    trips = prod(
        unknown_trips if start is None or stop is None or not step else max((stop - start) / step, 1)
        for start, stop, step in loop_ranges(op)
    )
    return 1 + trips * sum(cost_of(inner, unknown_trips) for inner in inside)


def busiest(ops: Sequence[Operation], unknown_trips: float) -> Operation:
    """The innermost loop, among or in `ops`, where most of their time is likely to go. Without one, the first op."""
    found = ops[0]
    while loops := list(filter(is_loop, ops)):
        found = max(loops, key=lambda loop: cost_of(loop, unknown_trips))
        ops = [inner for region in found.regions for block in region.blocks for inner in block.ops]
    return found
