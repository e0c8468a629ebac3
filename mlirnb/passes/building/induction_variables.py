"""The induction variables of a linalg op's loops, and the subscripts that its indexing maps make of them."""

from collections.abc import Mapping

from xdsl.dialects import affine
from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr, AffineExpr, AffineMap

from mlirnb.passes.building import Builder, Term

INDUCTION_VARIABLE_NAMES = "ijklmnpqrstuvw"


def induction_variable_name(loop: int) -> str:
    return INDUCTION_VARIABLE_NAMES[loop % len(INDUCTION_VARIABLE_NAMES)]


def subscript(b: Builder, expression: AffineExpr, ivs: Mapping[int, Term]) -> SSAValue:
    """Its value, given the induction variable of each loop that it uses."""
    if isinstance(expression, AffineDimExpr):
        return ivs[expression.position].value
    if isinstance(expression, AffineConstantExpr):
        return b.constant(expression.value).value
    used = sorted(expression.used_dims())
    count = max(used, default=-1) + 1
    map_ = AffineMap(count, 0, (expression,)).drop_dims([d not in used for d in range(count)])
    return b.insert(affine.ApplyOp([ivs[d].value for d in used], AffineMapAttr(map_))).result
