"""From `vector.multi_reduction` to ops on rows."""

from typing import Any

from xdsl.dialects import vector
from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import SSAValue

from mlirnb.dialects.common.combining import combining_op
from mlirnb.dialects.vector.rules import combining_kind
from mlirnb.ir.elements import integers
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import is_float, is_vector, rank_of
from mlirnb.passes.vectors.building import Position, VectorBuilder, is_masked
from mlirnb.passes.vectors.unrolling import replace_by_rows, rows_of
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _across_lanes(b: VectorBuilder, op: Any, row: SSAValue, total: SSAValue) -> SSAValue:
    properties = {
        "kind": op.properties["kind"],
        "fastmath": FastMathFlagsAttr([FastMathFlag.REASSOC] if is_float(total) else "none"),
    }
    return b.emit(vector.ReductionOp, row, total, result=total.type, **properties).value


@pattern(on=["vector.multi_reduction"])
def reduce_row_by_row(op: Any, rewriter: Rewriter) -> None:
    """Rows that go into one row of the result are combined lane by lane. A row that goes into one number becomes a
    `vector.reduction`, which may combine its halves first. A float sum then rounds in another order."""
    source, start = op.operands
    if is_masked(op) or not rank_of(source):
        raise NoMatch("it is masked, or has no rows")
    b, reduced, rows = VectorBuilder(rewriter), integers(op, "reduction_dims"), rows_of(source)
    combine = op_type(f"arith.{combining_op(combining_kind(op), source)}")
    totals: dict[Position, SSAValue] = {}
    for row in rows:
        place = tuple(at for d, at in enumerate(row) if d not in reduced)
        total, terms = totals.get(place) or b.part(start, place), b.part(source, row)
        if is_vector(total):
            totals[place] = b.emit(combine, total, terms, result=total.type).value
        else:
            totals[place] = _across_lanes(b, op, terms, total)
    replace_by_rows(b, op, totals)
