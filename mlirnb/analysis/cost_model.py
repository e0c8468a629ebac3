"""Estimates of how much a loop does."""

from collections.abc import Sequence
from math import prod

from xdsl.dialects import affine, scf
from xdsl.ir import Operation

from mlirnb.dialects import linalg
from mlirnb.dialects.affine.ops import applied_maps
from mlirnb.dialects.control import is_loop
from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.elements import constant_int, integers
from mlirnb.ir.types import DYNAMIC, is_vector, shape_of


def _ranges(op: Operation) -> list[Sequence[int | None]]:
    """The start, stop and step of each of its loops, `None` where unknown."""
    if isinstance(op, scf.ForOp):
        return [[constant_int(bound) for bound in op.operands[:3]]]
    if isinstance(op, scf.ParallelOp):
        return [
            [constant_int(bound) for bound in loop] for loop in zip(op.lowerBound, op.upperBound, op.step)
        ]
    if isinstance(op, affine.ForOp | affine.ParallelOp):
        ends = (
            [e.value if isinstance(e, Constant) else None for e in m.results] for m, _ in applied_maps(op)
        )
        return list(
            zip(*ends, [op.step.value.data] if isinstance(op, affine.ForOp) else integers(op, "steps"))
        )
    if isinstance(op, linalg.StructuredOp):
        return [(0, None if size == DYNAMIC else size, 1) for size in linalg.Structured.of(op).loop_sizes()]
    return [[None] * 3] * is_loop(op)


def cost_of(op: Operation, unknown_trips: float) -> float:
    """How many ops it runs, if each loop without constant bounds makes `unknown_trips`.

    A long vector counts as several.
    """
    if not op.regions:
        return max(prod(shape_of(op.results[0])) / 8, 1) if op.results and is_vector(op.results[0]) else 1
    trips = prod(
        unknown_trips if start is None or stop is None or not step else max((stop - start) / step, 1)
        for start, stop, step in _ranges(op)
    )
    inside = (inner for region in op.regions for block in region.blocks for inner in block.ops)
    return 1 + trips * sum(cost_of(inner, unknown_trips) for inner in inside)
