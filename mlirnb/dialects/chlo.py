"""CHLO: the ops that JAX emits beside StableHLO's. Their classes are here by name, as in `chlo.TopKOp`."""

from typing import Any

from mlirnb.dialects.stablehlo.ops import computes, elementwise
from mlirnb.ir.declaring import declared_dialect
from mlirnb.ir.registry import leave_open, register_dialect
from mlirnb.support.errors import suggestion

UNARY = "%operand {} : !operand -> !res"

elementwise("chlo.acos acosh asin asinh atan atanh cosh sinh tan square conj", "operand", UNARY)
elementwise("chlo.bessel_i1e digamma erf erf_inv erfc lgamma", "operand", UNARY)
elementwise("chlo.is_inf is_neg_inf is_pos_inf", "operand", UNARY)
elementwise("chlo.next_after", "x y", "%x, %y {} : !x, !y -> !res")
elementwise("chlo.polygamma", "n x", "%n, %x {} : !n, !x -> !res")
elementwise("chlo.zeta", "x q", "%x, %q {} : !x, !q -> !res")
elementwise("chlo.mulhi", "lhs rhs", "%lhs, %rhs {} : !lhs, !rhs -> !res")
computes(
    "chlo.top_k",
    "operand #k:i64 -> values indices",
    "(%operand, k = #k) {} : !operand -> (!values, !indices)",
)

DIALECT = declared_dialect("chlo")
CLASSES = {op_type.__name__: op_type for op_type in DIALECT.operations}


def __getattr__(name: str) -> Any:
    if name not in CLASSES:
        raise AttributeError(f"CHLO has no op class {name}{suggestion(name, CLASSES)}")
    return CLASSES[name]


register_dialect(DIALECT, lowering="lower-stablehlo")
leave_open("chlo")
