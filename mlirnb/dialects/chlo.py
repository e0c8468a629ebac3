"""CHLO: the ops that JAX emits beside StableHLO's. Their classes are here by name, as in `chlo.TopKOp`."""

from functools import partial
from typing import Any

from xdsl.dialects.builtin import i32

from mlirnb.dialects.stablehlo.ops import computes, elementwise
from mlirnb.dialects.stablehlo.rules.checker import Checker, rules_of
from mlirnb.dialects.stablehlo.rules.kinds import ANY, BOOLEAN, FLOAT, INEXACT, INTEGER, Kind, has_kinds
from mlirnb.ir.declaring import class_finder, declared_dialect
from mlirnb.ir.registry import leave_open, register_dialect
from mlirnb.ir.types import is_unranked, shape_of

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

KINDS = {
    "acos acosh asin asinh atan atanh cosh sinh tan square conj bessel_i1e": INEXACT,
    "digamma erf erf_inv erfc lgamma next_after polygamma zeta": FLOAT,
    "mulhi": INTEGER,
}


def _is_ranked(op: Any) -> bool:
    """Unlike StableHLO, CHLO takes tensors of unknown rank, of which nothing can be said."""
    return not any(map(is_unranked, (*op.operands, *op.results)))


def _has_one_type(kind: Kind, op: Any, check: Checker) -> None:
    if _is_ranked(op):
        has_kinds([kind], kind, op, numbered=False)
        check.same_type("", *op.operands, op.result)


for _names, _kind in KINDS.items():
    rules_of(_names, "chlo")(partial(_has_one_type, _kind))


@rules_of("is_inf is_neg_inf is_pos_inf", "chlo")
def _tests_floats(op: Any, check: Checker) -> None:
    if _is_ranked(op):
        has_kinds([FLOAT], BOOLEAN, op, numbered=False)
        check.same_shape("", op.operand, op.result)


@rules_of("top_k", "chlo")
def _top_k(op: Any, check: Checker) -> None:
    if not _is_ranked(op):
        return
    has_kinds([ANY], ANY, op, numbered=False)
    shape, k = shape_of(op.operand), op.setting("k")
    check("", shape, "{} has no last dimension to choose from", op.operand)
    check.at_least("", "k", 0, k)
    check.within("", "k", [k], shape[-1:])
    check.same_elements("", op.operand, op.values)
    check.elements("", op.indices, i32)
    for result in op.results:
        check.shape("", result, [*shape[:-1], k])


DIALECT = declared_dialect("chlo")
__getattr__ = class_finder("CHLO", DIALECT.operations)

register_dialect(DIALECT, lowering="lower-stablehlo")
leave_open("chlo")
