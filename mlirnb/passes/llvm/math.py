"""`convert-math-to-llvm`: math ops become intrinsics, or short formulas of them."""

from collections.abc import Callable
from math import inf
from typing import Any

import ml_dtypes
from xdsl.dialects.builtin import IntegerAttr, f64, i1
from xdsl.ir import Operation, SSAValue

from mlirnb.ir.types import dtype_of, element_of
from mlirnb.passes.building.elements import computing_type
from mlirnb.passes.llvm.arithmetic import flags_for, table
from mlirnb.passes.llvm.building import LLVMBuilder
from mlirnb.passes.llvm.conversion import LLVMConversion
from mlirnb.rewrite import pattern, register
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter

INTRINSICS = table(
    "math",
    """absf=fabs copysign fma sqrt ceil floor trunc round roundeven exp exp2 log log2 log10 powf=pow
    sin cos tan asin acos atan atan2 sinh cosh tanh absi=abs ctlz cttz ctpop""",
)
MAY_BE_POISON = {"abs": "is_int_min_poison", "ctlz": "is_zero_poison", "cttz": "is_zero_poison"}
"""These intrinsics ask whether one input gives poison. In the math dialect, it does not."""


@pattern(on=list(INTRINSICS))
def lower_to_intrinsic(op: Operation, rewriter: ConversionRewriter) -> None:
    """An intrinsic is a function that LLVM knows. It becomes an instruction if the processor has one, or calls libm."""
    b, name = LLVMBuilder(op, rewriter), INTRINSICS[op.name]
    properties = flags_for(f"intr.{name}", op)
    if name in MAY_BE_POISON:
        properties[MAY_BE_POISON[name]] = IntegerAttr(0, i1)
    b.row_by_row(lambda *rows: b.emit(f"intr.{name}", *rows, **properties))


def _reciprocal_root(b: LLVMBuilder, x: SSAValue) -> SSAValue:
    root = b.emit("intr.sqrt", b.cast("fpext", x, computing_type(x)))
    return b.cast("fptrunc", b.emit("fdiv", 1.0, root), element_of(x))


def _whole_power(b: LLVMBuilder, x: SSAValue, exponent: SSAValue) -> SSAValue:
    """`llvm.intr.powi` would round after each product, and takes only one exponent for a whole vector."""
    power = b.emit("intr.pow", b.cast("fpext", x, f64), b.cast("sitofp", exponent, f64))
    return b.cast("fptrunc", power, element_of(x))


def _is_normal(b: LLVMBuilder, x: SSAValue) -> SSAValue:
    size, least = b.emit("intr.fabs", x), float(ml_dtypes.finfo(dtype_of(x)).smallest_normal)
    return b.emit("and", b.compare("oge", size, least), b.compare("olt", size, inf))


FORMULAS: dict[str, Callable[..., Any]] = {
    "math.rsqrt": _reciprocal_root,
    "math.fpowi": _whole_power,
    "math.sincos": lambda b, x: [b.emit("intr.sin", x), b.emit("intr.cos", x)],
    "math.clampf": lambda b, x, low, high: b.emit("intr.maximum", b.emit("intr.minimum", x, high), low),
    "math.isnan": lambda b, x: b.compare("uno", x, x),
    "math.isinf": lambda b, x: b.compare("oeq", b.emit("intr.fabs", x), inf),
    "math.isfinite": lambda b, x: b.compare("olt", b.emit("intr.fabs", x), inf),
    "math.isnormal": _is_normal,
}


@pattern(on=list(FORMULAS))
def lower_by_formula(op: Operation, rewriter: ConversionRewriter) -> None:
    """No intrinsic does quite this, but a few together do, without losing digits.

    `expm1` and `log1p` have no formula: `exp(x) - 1` is 0 for a tiny x, which is the very thing that they are for.
    """
    b = LLVMBuilder(op, rewriter)
    b.row_by_row(lambda *rows: FORMULAS[op.name](b, *rows))


@register
class ConvertMathToLLVM(LLVMConversion):
    """Turns math ops into LLVM's intrinsics. Those that have none, such as `erf` and `expm1`, stay for
    `convert-math-to-libm`."""

    name, dialect, lowerings = "convert-math-to-llvm", "math", (lower_to_intrinsic, lower_by_formula)
