"""`tosa-to-arith`: constants, and the scalar fixed-point multiplication."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import arith
from xdsl.dialects.builtin import i64

from mlirnb.dialects.tosa import ops as tosa
from mlirnb.ir.types import is_scalar, with_element
from mlirnb.passes.building import Term
from mlirnb.passes.building.elements import signless
from mlirnb.passes.tosa_lowering import Lowering, TosaConversion
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, pattern, register


@pattern
def const_to_arith(op: tosa.ConstOp, rewriter: Rewriter) -> None:
    """The same data, under the name that every dialect knows."""
    b = Lowering(op, rewriter)
    values: Any = op.properties["values"]
    type_ = with_element(op.result, signless(op.result))
    retyped = values.new(
        [type_ if parameter is values.type else parameter for parameter in values.parameters]
    )
    b.finish(b.insert(arith.ConstantOp(retyped)).result)


@pattern
def apply_scale_to_arith(op: tosa.ApplyScaleOp, rewriter: Rewriter) -> None:
    """`(value * multiplier + half) >> shift`, in 64 bits. Double rounding adds 2**30 more, away from zero."""
    if not is_scalar(op.result):
        raise NoMatch(f"it scales a whole {op.result.type}, not one integer")
    b = Lowering(op, rewriter)
    value, multiplier, shift = (Term(b, operand).to(i64) for operand in op.operands)
    half = (1 << shift).to(i64, unsigned=True) >> 1
    total = value * multiplier + half
    if op.choice("rounding_mode") == "DOUBLE_ROUND":
        total += (shift > 31).select((value >= 0).select(value.like(2**30), -(2**30)), 0)
    b.finish((total >> shift).to(op.result.type).value)


@register
class TosaToArith(TosaConversion):
    """Turns `tosa.const` and `tosa.apply_scale` into arith ops."""

    name = "tosa-to-arith"

    def patterns(self) -> Sequence[Pattern]:
        return [const_to_arith, apply_scale_to_arith]
