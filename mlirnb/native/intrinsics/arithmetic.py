"""The LLVM IR of each arith and math op. Python's operators would widen, floor, and mishandle NaN.

Nothing here gives poison, which could talk LLVM out of a later bounds check.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from xdsl.dialects.arith import CMPF_COMPARISON_OPERATIONS, CMPI_COMPARISON_OPERATIONS

from mlirnb.native.llvm import call, f32, f64, i1, intrinsic, like, per_lane, scalar_of, shaped_like, suffix

Emit = Callable[..., Any]
"""Takes an LLVM builder and the operands."""

_SAME_IN_C = (
    "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2"
)
LIBM_FUNCTIONS = {name: name for name in f"{_SAME_IN_C} round sin sinh tan tanh".split()} | {
    "powf": "pow",
    "remf": "fmod",
}
"""By op. The f32 function's name ends in a further `f`."""

INSTRUCTIONS = {
    **{"addi": "add", "subi": "sub", "muli": "mul", "andi": "and_", "ori": "or_", "xori": "xor"},
    **{"divsi": "sdiv", "divui": "udiv", "remui": "urem", "select": "select"},
    **{"addf": "fadd", "subf": "fsub", "mulf": "fmul", "divf": "fdiv", "negf": "fneg"},
}
LLVM_INTRINSICS = {
    **{"maxsi": "smax", "minsi": "smin", "maxui": "umax", "minui": "umin", "ctpop": "ctpop"},
    **{"maximumf": "maximum", "minimumf": "minimum", "maxnumf": "maxnum", "minnumf": "minnum"},
    **{"absf": "fabs", "roundeven": "rint"},
    **{name: name for name in ("ceil", "floor", "trunc", "sqrt", "copysign", "fma")},
}
SYMBOLS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def _libm(name: str) -> Emit:
    def emit(builder: Any, *operands: Any) -> Any:
        scalar = scalar_of(operands[0])
        symbol = f"{name}f" if scalar == f32 else name
        return per_lane(builder, lambda *xs: call(builder, symbol, scalar, xs, pure=True), operands)

    return emit


def _instruction(name: str) -> Emit:
    return lambda builder, *operands: getattr(builder, name)(*operands)


def _shift(name: str) -> Emit:
    def emit(builder: Any, x: Any, amount: Any) -> Any:
        return getattr(builder, name)(x, intrinsic("umin")(builder, amount, like(x, scalar_of(x).width - 1)))

    return emit


def _signed_remainder(builder: Any, x: Any, y: Any) -> Any:
    # The least integer modulo -1 is 0, but the instruction would trap.
    return builder.srem(x, builder.select(builder.icmp_signed("==", y, like(y, -1)), like(y, 1), y))


def _rounding_division(upwards: bool) -> Emit:
    def emit(builder: Any, x: Any, y: Any) -> Any:
        inexact = builder.icmp_signed("!=", builder.srem(x, y), like(x, 0))
        truncated_wrongly = builder.icmp_signed(">=" if upwards else "<", builder.xor(x, y), like(x, 0))
        correction = builder.zext(builder.and_(inexact, truncated_wrongly), x.type)
        return (builder.add if upwards else builder.sub)(builder.sdiv(x, y), correction)

    return emit


def _unsigned_ceiling(builder: Any, x: Any, y: Any) -> Any:
    inexact = builder.icmp_unsigned("!=", builder.urem(x, y), like(x, 0))
    return builder.add(builder.udiv(x, y), builder.zext(inexact, x.type))


def _integer_power(builder: Any, base: Any, exponent: Any) -> Any:
    result, square = like(base, 1), base
    for bit in range(scalar_of(base).width - 1):
        is_set = builder.trunc(builder.lshr(exponent, like(base, bit)), shaped_like(base, i1))
        result = builder.select(is_set, builder.mul(result, square), result)
        square = builder.mul(square, square)
    is_fraction = builder.and_(
        builder.icmp_signed("<", exponent, like(base, 0)),
        builder.icmp_unsigned(">", builder.add(base, like(base, 1)), like(base, 2)),
    )
    return builder.select(is_fraction, like(base, 0), result)


def _float_power(builder: Any, base: Any, exponent: Any) -> Any:
    wide = shaped_like(base, f64)
    return builder.fptrunc(
        _libm("pow")(builder, builder.fpext(base, wide), builder.sitofp(exponent, wide)), base.type
    )


def _high_half(extend: str) -> Emit:
    def emit(builder: Any, x: Any, y: Any) -> Any:
        width = scalar_of(x).width
        product = builder.mul(
            *(getattr(builder, extend)(v, shaped_like(x, ir.IntType(2 * width))) for v in (x, y))
        )
        return builder.trunc(builder.lshr(product, like(product, width)), x.type)

    return emit


SAME_TYPE: dict[str, Emit] = {
    **{name: _instruction(instruction) for name, instruction in INSTRUCTIONS.items()},
    **{name: intrinsic(llvm_name) for name, llvm_name in LLVM_INTRINSICS.items()},
    **{name: _libm(function) for name, function in LIBM_FUNCTIONS.items()},
    "absi": intrinsic("abs", i1(0)),
    "ctlz": intrinsic("ctlz", i1(0)),
    "cttz": intrinsic("cttz", i1(0)),
    "shli": _shift("shl"),
    "shrsi": _shift("ashr"),
    "shrui": _shift("lshr"),
    "remsi": _signed_remainder,
    "floordivsi": _rounding_division(upwards=False),
    "ceildivsi": _rounding_division(upwards=True),
    "ceildivui": _unsigned_ceiling,
    "mulsi_high": _high_half("sext"),
    "mului_high": _high_half("zext"),
    "ipowi": _integer_power,
    "fpowi": _float_power,
    "rsqrt": lambda builder, x: builder.fdiv(like(x, 1), intrinsic("sqrt")(builder, x)),
}
"""Ops whose result has the type of their operands."""


def _compare_integers(predicate: str) -> Emit:
    kind = "icmp_unsigned" if predicate.startswith("u") else "icmp_signed"
    symbol = SYMBOLS[predicate.removeprefix("u").removeprefix("s")]
    return lambda builder, x, y: getattr(builder, kind)(symbol, x, y)


def _compare_floats(predicate: str) -> Emit:
    return lambda builder, x, y: builder.fcmp_ordered(predicate, x, y)


COMPARISONS: dict[str, Emit] = {
    **{f"cmpi_{predicate}": _compare_integers(predicate) for predicate in CMPI_COMPARISON_OPERATIONS},
    **{f"cmpf_{predicate}": _compare_floats(predicate) for predicate in CMPF_COMPARISON_OPERATIONS},
}


def _resize(extend: str) -> Emit:
    def emit(builder: Any, x: Any, type_: Any) -> Any:
        shrinks = getattr(type_, "element", type_).width < scalar_of(x).width
        return builder.trunc(x, type_) if shrinks else getattr(builder, extend)(x, type_)

    return emit


def _change_precision(builder: Any, x: Any, type_: Any) -> Any:
    return builder.fpext(x, type_) if scalar_of(x) == f32 else builder.fptrunc(x, type_)


def _saturating(name: str) -> Emit:
    return lambda builder, x, type_: call(
        builder, f"llvm.{name}.sat.{suffix(type_)}.{suffix(x.type)}", type_, [x]
    )


CONVERSIONS: dict[str, Emit] = {
    **dict.fromkeys(("extsi", "trunci", "index_cast"), _resize("sext")),
    **dict.fromkeys(("extui", "index_castui"), _resize("zext")),
    **dict.fromkeys(("extf", "truncf"), _change_precision),
    **{name: _instruction(name) for name in ("sitofp", "uitofp")},
    **{name: _saturating(name) for name in ("fptosi", "fptoui")},
}
"""These also take the LLVM type of the result."""
