"""How much each op on floats leaves open. A step may round otherwise, reorder a sum, or use another libm."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import ml_dtypes
from xdsl.dialects.builtin import f32
from xdsl.ir import BlockArgument, Operation, SSAValue

from mlirnb.debug.check.terms import Terms, accumulator_of, is_reducer, terms_of
from mlirnb.dialects import linalg
from mlirnb.dialects.common.flags import flags_of
from mlirnb.dialects.common.functions import is_function
from mlirnb.dialects.jitter import Noise, root
from mlirnb.dialects.libm import C_NAMES, Function, in_double
from mlirnb.dialects.llvm.twins import TWINS
from mlirnb.dialects.vector.rules import combining_kind
from mlirnb.ir.elements import constant_of
from mlirnb.ir.types import Typed, bit_width, dtype_of, is_float, is_memref


def _names(dialect: str, names: str) -> set[str]:
    return {f"{dialect}.{name}" for name in names.split()}


FUSED = {"math.fma", "vector.fma"}
SUMS = {"arith.addf", "arith.subf", "tosa.add", "tosa.sub", "stablehlo.add", "stablehlo.subtract", *FUSED}
PRODUCTS = {"arith.mulf", "tosa.mul", "stablehlo.multiply"}
STEEP = {
    *_names("math", "exp exp2 expm1 sin cos tan sinh cosh erfc sincos"),
    *_names("tosa", "exp sin cos sigmoid"),
    *_names("stablehlo", "exponential exponential_minus_one sine cosine tan logistic"),
    *_names("chlo", "tan sinh cosh erfc"),
}
"""These are computed from a reduced argument, whose own rounding they magnify."""
VANISHING = {"math.exp", "math.exp2", "math.erfc", "tosa.exp", "tosa.sigmoid"}
VANISHING |= {"stablehlo.exponential", "stablehlo.logistic", "chlo.erfc"}
POWERS = {"math.powf", "math.fpowi", "tosa.pow", "stablehlo.power"}
SERIES = {"chlo.lgamma": 0, "chlo.digamma": 0, "chlo.polygamma": 1, "chlo.zeta": 1}
"""Their terms cancel, so the error is that of a nearby argument, at this position."""
FUNCTIONS = {
    "arith.divf",
    *_names("math", "acos acosh asin asinh atan atan2 atanh cbrt erf log log10 log1p log2 rsqrt sqrt tanh"),
    *_names("tosa", "erf log reciprocal rsqrt tanh"),
    *_names("stablehlo", "atan2 cbrt divide log log_plus_one rsqrt sqrt tanh"),
    *_names("chlo", "acos acosh asin asinh atan atanh bessel_i1e erf erf_inv square"),
    *STEEP,
    *POWERS,
    *SERIES,
}
EITHER_ZERO = {
    *_names("arith", "maxnumf minnumf"),
    "math.clampf",
    *_names("tosa", "maximum minimum clamp reduce_max reduce_min max_pool2d"),
}
"""Their definitions do not say which of two zeros is the greater."""

STEEP |= {"llvm.intr.exp10"}
FUNCTIONS |= {"llvm.intr.exp10"}
EITHER_ZERO |= _names("llvm.intr.vector.reduce", "fmax fmin")
for _kind in (FUSED, SUMS, PRODUCTS, STEEP, VANISHING, POWERS, FUNCTIONS, EITHER_ZERO):
    _kind |= {name for name, twin in TWINS.items() if twin in _kind}
LLVM_REDUCTIONS = _names("llvm.intr", "vector.reduce.fadd vector.reduce.fmul matrix.multiply")

EXACT_IN_LIBM = "fabs ceil floor round roundeven rint trunc fmod copysign fmax fmin".split()

ULPS, HALF_ULPS = 16, 2
"""The most that an f32 or f64 is moved by, and a half, which is computed in f32 and rounded once. It is twice what
an op may be off by, so that a number near a step, as in `floor`, often lands on its other side."""
POWER_FACTOR = 8
UNKNOWN_TERMS, MANY_TERMS = 16, 1024
"""Where overflow is in question: how many terms a total may yet grow by, and how many a loop may add up."""


@dataclass(frozen=True)
class Leeway:
    operands: dict[int, Noise] = field(default_factory=dict)
    """By position."""
    result: Noise | None = None
    sized_by: Sequence[int] = ()
    """For a `SumNoise`, the operands that it goes by."""


def _limits(typed: Typed) -> Any:
    return ml_dtypes.finfo(dtype_of(typed))


def _spread(typed: Typed) -> float:
    return float(_limits(typed).eps) * (ULPS if bit_width(typed) >= 32 else HALF_ULPS)


def spread_of_user_op(op: Operation) -> float:
    """By the narrowest float that it takes or gives. Those inside an object count as f32."""
    floats = [x for x in (*op.operands, *op.results) if is_float(x) and dtype_of(x) is not None]
    return max(map(_spread, floats or [f32]))


def _rounding(typed: Typed) -> Noise:
    return Noise(_spread(typed), least=float(_limits(typed).smallest_normal))


def _summands(op: Operation) -> Sequence[SSAValue]:
    return op.operands[2:] if op.name in FUSED else op.operands[:2]


def _repeated_constant(value: SSAValue) -> Any:
    maker: Any = value.owner
    is_broadcast = getattr(maker, "name", "").startswith(
        ("stablehlo.broadcast", "stablehlo.dynamic_broadcast")
    )
    return constant_of(maker.operands[0] if is_broadcast else value)


def rounds_on_purpose(op: Operation) -> bool:
    """Whether it adds a constant so large that the sum is a whole number, which is a common way to round."""
    if op.name not in SUMS or not is_float(op.results[0]) or dtype_of(op.results[0]) is None:
        return False
    whole, constants = 1 / float(_limits(op.results[0]).eps), map(_repeated_constant, _summands(op))
    return any(x is not None and x.size and whole <= abs(float(x.flat[0])) <= 2 * whole for x in constants)


def _is_carried(value: SSAValue, op: Operation) -> bool:
    """Whether `value` may be what `op` gave in the iteration before."""
    if isinstance(value, BlockArgument):
        holder = value.block.parent_op()
        if isinstance(holder, linalg.StructuredOp):
            return value.index >= len(linalg.Structured.of(holder).inputs)
        return not is_function(holder) or value.block is not value.block.parent.first_block  # pyright: ignore
    if value.owner.name == "llvm.load":  # pyright: ignore
        return any(use.operation.name == "llvm.store" for use in op.results[0].uses)
    buffers = set(filter(is_memref, value.owner.operands))  # pyright: ignore
    return any(buffers.intersection(use.operation.operands) for use in op.results[0].uses)


def _may_be_reordered(op: Operation) -> bool:
    return "reassoc" in flags_of(op) or any(_is_carried(term, op) for term in _summands(op))


def _in_a_fixed_order(op: Operation) -> Leeway:
    rounding, limits = _rounding(op.results[0]), _limits(op.results[0])
    neighbours = [*(x.owner for x in _summands(op)), *(use.operation for use in op.results[0].uses)]
    is_chained = op.name in SUMS and any(getattr(other, "name", "") in SUMS for other in neighbours)
    if is_chained or op.name in FUSED:
        # Its parts may be rounded at other points, but must not come to overflow.
        terms = dict.fromkeys(range(len(op.operands)), Noise(rounding.spread, is_term=True))
        return Leeway(terms, Noise(least=rounding.least))
    # An f64 has been rounded already. So it counts as exact only if it is short, and a product if its factors are.
    unless_exact = replace(rounding, spare_bits=52 - min(limits.nmant, 26))
    factors = range(2 if op.name in PRODUCTS and bit_width(op.results[0]) == 64 else 0)
    return Leeway(dict.fromkeys(factors, replace(unless_exact, least=0)), unless_exact)


def _sum_or_product(op: Operation) -> Leeway:
    limits, rounding = _limits(op.results[0]), _rounding(op.results[0])
    if not _may_be_reordered(op):
        return _in_a_fixed_order(op)
    if op.name in PRODUCTS:
        least, most = (root(float(end), UNKNOWN_TERMS) for end in (limits.smallest_normal, limits.max))
        return Leeway(dict.fromkeys(range(2), Noise(rounding.spread, least=least, most=most)), rounding)
    # In another order, terms that cancel here may not. So the error goes by the terms, and not by their sum.
    total = Noise(rounding.spread, most=float(limits.max) / UNKNOWN_TERMS, is_term=True)
    carried = [_is_carried(x, op) for x in op.operands]
    term = (
        replace(total, most=float(limits.max) / MANY_TERMS)
        if any(carried) and op.name not in FUSED
        else total
    )
    operands = {position: total if is_total else term for position, is_total in enumerate(carried)}
    return Leeway(operands, Noise(least=rounding.least, most=total.most))


def _of_many_terms(op: Operation, terms: Terms) -> Leeway:
    accumulator = accumulator_of(op)
    limits, rounding = _limits(accumulator), _rounding(op.results[0])
    shared = replace(terms.noise, spread=rounding.spread, per_term=_spread(accumulator))
    least = 0 if shared.factors else float(limits.smallest_normal)
    operand = replace(shared, least=least, most=float(limits.max), is_term=True)
    operand = replace(operand, needs_finite=False, is_normwise=False, feeds_itself=False)
    # Each term may underflow. And TOSA and StableHLO leave open at which zero a sum starts.
    floor, either_zero = float(limits.smallest_subnormal), op.name.startswith(("tosa.", "stablehlo."))
    result = replace(shared, floor=floor, least=rounding.least, either_zero=either_zero, factors=1)
    if result.feeds_itself:
        result = replace(result, most=float(limits.max), factors=2)
    floats = (position for position in terms.operands if is_float(op.operands[position]))
    return Leeway(dict.fromkeys(floats, operand), result, terms.sized_by)


def _of_function(typed: Typed, name: str) -> Leeway:
    rounding = _rounding(typed)
    if name in SERIES:
        return Leeway({SERIES[name]: Noise(rounding.spread)}, rounding)
    if name in POWERS and bit_width(typed) >= 32:  # As exp(y log x), the error grows with the exponent.
        return Leeway(result=replace(rounding, spread=rounding.spread * POWER_FACTOR))
    if name in VANISHING and bit_width(typed) == 64:  # Our own may give 0 early, with no wider float to tell.
        rounding = replace(rounding, floor=rounding.least)
    return Leeway({0: Noise(HALF_ULPS * float(_limits(typed).eps))} if name in STEEP else {}, rounding)


def of_libm(function: Function) -> Leeway:
    if (c_name := in_double(function).name) in EXACT_IN_LIBM:
        return Leeway()
    return _of_function(function.element, next((op for op in C_NAMES if C_NAMES[op] == c_name), ""))


def _of_arithmetic(op: Operation) -> Leeway:
    if op.name in SUMS or op.name in PRODUCTS:
        return Leeway() if rounds_on_purpose(op) or is_reducer(op) else _sum_or_product(op)
    if op.name in FUNCTIONS:
        return _of_function(op.results[0], op.name)
    if op.name == "arith.truncf" and "contract" in flags_of(op):
        return Leeway(result=_rounding(op.results[0]))
    if op.name in LLVM_REDUCTIONS:
        term = Noise(
            _spread(op.results[0]), most=float(_limits(op.results[0]).max) / MANY_TERMS, is_term=True
        )
        return Leeway(dict.fromkeys(range(len(op.operands)), term), _rounding(op.results[0]))
    terms = terms_of(op)
    return _of_many_terms(op, terms) if terms else Leeway()


def leeway_of(op: Operation) -> Leeway:
    if not op.results or not is_float(op.results[0]) or dtype_of(op.results[0]) is None:
        return Leeway()
    leeway, ignores_zeros = _of_arithmetic(op), "nsz" in flags_of(op)
    is_reduction = op.name in ("vector.reduction", "vector.multi_reduction")
    if ignores_zeros or op.name in EITHER_ZERO or (is_reduction and combining_kind(op).endswith("numf")):
        leeway = replace(leeway, result=replace(leeway.result or Noise(), either_zero=True))
    if ignores_zeros:
        floats = (position for position, value in enumerate(op.operands) if is_float(value))
        operands = {i: replace(leeway.operands.get(i, Noise()), either_zero=True) for i in floats}
        leeway = replace(leeway, operands=operands)
    return leeway
