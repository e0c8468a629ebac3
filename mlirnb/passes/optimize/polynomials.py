"""`approximate-math`: libm takes one number at a time. Polynomials are plain arithmetic, which vectors can do.

tools/fit_polynomials.py made the coefficients, which start with the constant term.
"""

import math as constants
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import bf16, f16, f32, i32
from xdsl.ir import Attribute, Operation

from mlirnb.ir.types import bit_width, element_of, is_tensor, with_element
from mlirnb.passes.building import Builder, Term
from mlirnb.passes.building.horner import PolynomialBuilder, horner, multiply_add
from mlirnb.passes.building.matching import uniform_number
from mlirnb.passes.optimize.scheduling import TargetedPass
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, SweepPass, pattern, register
from mlirnb.target.targets import HOST, Target

EXP = (0.5, 0.16666576, 0.041666854, 0.008363213, 0.0013901315)
LOG = (0.66666687, 0.39988703, 0.2958307)
TANH = (
    (1.0, 0.13381027, 0.0034955887, 2.0609088e-05, 1.33546685e-08),
    (1.0, 0.46714342, 0.025876984, 0.00032856356, 7.7765617e-07),
)
ERF = (
    (1.1283791, 0.18966714, 0.052668132, 0.0037383616, 0.0002850629, 2.0664752e-06),
    (1.0, 0.5014209, 0.11381909, 0.014914308, 0.0011573806, 3.827008e-05),
)
ERFC = (
    (1.0, 1.2454249, 0.7389757, 0.23274176, 0.033539236),
    (1.0, 2.3738048, 2.4175167, 1.3391324, 0.41254717, 0.059446163),
)
LN2_HIGH = 0.693359375
LN2_LOW = constants.log(2) - LN2_HIGH
"""The high part has so few bits that its product with an exponent is exact."""
ROUNDER = 1.5 * 2**23
"""Adding it leaves a small number rounded to an integer, in the low bits of the sum."""
ROUNDER_BITS, SQRT_HALF_BITS = 0x4B400000, 0x3F3504F3
EXPONENT_BIAS = 127
"""Of an f32, whose exponent lies above 23 bits of fraction."""
LARGEST_EXPONENT = 8
"""Of a power that becomes products. Each may add half an ulp of error, and each square doubles the error so far."""


def _bits_as(x: Term, element: Attribute) -> Term:
    return x.builder.emit(arith.BitcastOp, x, result=with_element(x.type, element))


def _exp(x: Term) -> Term:
    """exp(x) = 2**n * exp(r), where r = x - n ln 2 is small. The clamps leave a NaN as it is."""
    x = (x < -104).select(-104, x)
    x = (x > 89).select(89, x)
    rounded = multiply_add(x, 1 / constants.log(2), ROUNDER)
    n = rounded - ROUNDER
    r = multiply_add(n, -LN2_LOW, multiply_add(n, -LN2_HIGH, x))
    small = multiply_add(horner(r, EXP), r * r, r) + 1
    # In two factors, since 2**n itself may overflow or be subnormal.
    exponent = _bits_as(rounded, i32) - (ROUNDER_BITS - 2 * EXPONENT_BIAS)
    half = exponent >> 1
    return small * _bits_as(half << 23, f32) * _bits_as((exponent - half) << 23, f32)


def _log(x: Term) -> Term:
    """x = 2**n * (1 + f) with 1 + f near 1, and log(1 + f) = 2 atanh(s) with s = f / (2 + f)."""
    is_tiny = x < 2.0**-126
    bits = _bits_as(is_tiny.select(x * 2.0**23, x), i32)
    exponent = (bits - SQRT_HALF_BITS) >> 23
    f = _bits_as(bits - (exponent << 23), f32) - 1
    n = exponent.builder.emit(arith.SIToFPOp, exponent, result=x.type) - is_tiny.select(x.like(23), 0)
    s = f / (f + 2)
    square = s * s
    near_one = multiply_add(s, square * horner(square, LOG) - f, f)  # since 2 s = f - s f
    y = multiply_add(n, LN2_HIGH, multiply_add(n, LN2_LOW, near_one))
    special = (x == 0).select(x.like(-constants.inf), (x < 0).select(constants.nan, x))
    return ((x > 0) & (x < constants.inf)).select(y, special)


def _expm1(x: Term) -> Term:
    """Near 0, the polynomial of exp without its leading 1, which would swallow the digits of x."""
    return (abs(x) < 0.347).select(x * multiply_add(horner(x, EXP), x, 1), _exp(x) - 1)


def _log1p(x: Term) -> Term:
    """1 + x is rounded. What that lost, times the slope of the logarithm there, makes up for it."""
    rounded = x + 1
    y = _log(rounded)
    corrected = (abs(y) < constants.inf).select(y + (x - (rounded - 1)) / rounded, y)
    return (rounded == 1).select(x, corrected)


def _erfc(x: Term) -> Term:
    """exp(-x²) times a ratio of polynomials. exp would magnify the rounding of x², so that is found and undone."""
    size = abs(x)
    size = (size > 11).select(11, size)
    square, high = size * size, _bits_as(_bits_as(size, i32) & -(2**12), f32)  # whose square is exact
    lost = multiply_add(size - high, size + high, high * high - square)
    ratio = horner(size, ERFC[0]) / horner(size, ERFC[1])
    y = _exp(-square) * (ratio - ratio * lost)
    return (x < 0).select(2 - y, y)


def _saturating(above: Sequence[float], below: Sequence[float], limit: float) -> Callable[[Term], Term]:
    """An odd function that is 1 from `limit` on, and x P(x²) / Q(x²) before."""

    def formula(x: Term) -> Term:
        square = x * x
        y = x * (horner(square, above) / horner(square, below))
        return ((square > limit**2) | (y * y > 1)).select(x.apply(math.CopySignOp, x.like(1), x), y)

    return formula


FORMULAS = {
    "math.exp": _exp,
    "math.expm1": _expm1,
    "math.log": _log,
    "math.log1p": _log1p,
    "math.tanh": _saturating(*TANH, 9),
    "math.erf": _saturating(*ERF, 3.9),
    "math.erfc": _erfc,
}


@pattern(on=list(FORMULAS))
def math_to_polynomial(op: Operation, rewriter: Rewriter, *, target: str = HOST) -> None:
    """Bring the argument into a small range, where a polynomial is within a few units in the last place."""
    b, type_ = PolynomialBuilder(rewriter), op.results[0].type
    b.has_fma = Target.named(target).has_fma
    if is_tensor(type_) or element_of(type_) not in (f16, bf16, f32):
        raise NoMatch(f"the polynomials are for numbers of up to 32 bits, not for {type_}")
    wide = with_element(type_, f32)
    if wide == type_:
        return rewriter.replace_with(op, FORMULAS[op.name](b.term(op.operands[0])).value)
    result = FORMULAS[op.name](b.emit(arith.ExtFOp, op.operands[0], result=wide))
    return rewriter.replace_with(op, b.emit(arith.TruncFOp, result, result=type_).value)


@pattern(on=["math.powf", "math.fpowi"])
def power_to_products(op: Operation, rewriter: Rewriter) -> None:
    """The exponent is a small whole number, so a few products do: a square for each of its binary digits."""
    base, exponent = Builder(rewriter).term(op.operands[0]), uniform_number(op.operands[1])
    if exponent not in range(1, LARGEST_EXPONENT + 1) or is_tensor(base.type):
        raise NoMatch(f"it is no power of a number with a constant exponent from 1 to {LARGEST_EXPONENT}")
    is_narrow = bit_width(base.type) < 32
    wide = base.builder.emit(arith.ExtFOp, base, result=with_element(base.type, f32)) if is_narrow else base
    power = wide
    for digit in f"{int(exponent):b}"[1:]:
        power = power * power * wide if digit == "1" else power * power
    rewriter.replace_with(
        op, (base.builder.emit(arith.TruncFOp, power, result=base.type) if is_narrow else power).value
    )


@register
@dataclass(frozen=True)
class ApproximateMath(SweepPass, TargetedPass):
    """Replaces exponentials, logarithms, `tanh` and error functions with polynomials, and small powers with products.

    In f32, `exp`, `log` and `log1p` are within 2 ulps, and `expm1`, `tanh`, `erf` and `erfc` within 8. Infinities and
    NaN come out right.
    """

    name = "approximate-math"

    def patterns(self) -> Sequence[Pattern]:
        return [math_to_polynomial.using(target=self.target), power_to_products]
