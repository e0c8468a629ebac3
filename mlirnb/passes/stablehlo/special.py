"""CHLO's special functions, which neither the math dialect nor libm has, as formulas without branches.

A zero of a function is written as a factor, so that the result keeps its relative accuracy beside it.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from math import inf, log, nan, pi, tau

from xdsl.dialects import math
from xdsl.dialects.builtin import f32, f64

from mlirnb.passes.building import Term
from mlirnb.passes.building.horner import horner
from mlirnb.passes.stablehlo import coefficients

BERNOULLI = {
    2: 1 / 6,
    4: -1 / 30,
    6: 1 / 42,
    8: -1 / 30,
    10: 5 / 66,
    12: -691 / 2730,
    14: 7 / 6,
    16: -3617 / 510,
}
"""The Bernoulli numbers, of which the series for large arguments are made."""
LARGE = 8
"""From here on, those series are right to the last digits of an f64."""


def _ratio(x: Term, above: Sequence[float], below: Sequence[float]) -> Term:
    return horner(x, above) / horner(x, below)


def _log(x: Term) -> Term:
    return x.apply(math.LogOp)


def _power(x: Term, exponent: Term) -> Term:
    return x.apply(math.PowFOp, x, exponent)


def _angle(x: Term) -> Term:
    """πx less whole half turns, which are dropped while the number is still exact."""
    return pi * (x - x.apply(math.RoundEvenOp))


def _is_pole(x: Term) -> Term:
    """Of the gamma function: 0, -1, -2…"""
    return (x <= 0) & (x == x.apply(math.FloorOp))


def _in_f64(formula: Callable[..., Term]) -> Callable[..., Term]:
    """For a formula whose terms cancel, which would leave few of the digits of an f32."""

    @wraps(formula)
    def widened(*operands: Term) -> Term:
        return formula(*(x.to(f64) for x in operands)).to(operands[0].type)

    return widened


def erf_inv(x: Term) -> Term:
    """erf_inv(x) / x is smooth in w = -log(1 - x²), which stretches the steep ends."""
    w = -_log((1 - x) * (1 + x))
    slope = _ratio(w, *(coefficients.ERF_INV_F32 if x.type == f32 else coefficients.ERF_INV_F64))
    return x * (w == inf).select(inf, slope)


def _lgamma_of_positive(x: Term) -> Term:
    """Stirling's series for a large x, and a fit with zeros at 1 and 2 before. Below 1, Γ(x) = Γ(x + 1) / x."""
    log_x, below_one = _log(x), x < 1
    t = below_one.select(x, x - 1)
    near = t * (t - 1) * _ratio(t, *coefficients.LGAMMA) + below_one.select(-log_x, 0)
    series = horner(1 / (x * x), [number / (k * (k - 1)) for k, number in BERNOULLI.items()]) / x
    far = (x - 0.5) * (log_x - 1) + (log(tau) - 1) / 2 + series
    return (x < LARGE).select(near, far)


def lgamma(x: Term) -> Term:
    """A negative x is reflected: Γ(x) Γ(1 - x) = π / sin(πx)."""
    negative = x < 0
    y = _lgamma_of_positive(negative.select(1 - x, x))
    reflected = log(pi) - _log(abs(_angle(x).apply(math.SinOp))) - y
    return _is_pole(x).select(inf, negative.select(reflected, y))


def _digamma_of_positive(x: Term) -> Term:
    """The derivative of Stirling's series for a large x, and a fit before. Below 1, ψ(x) = ψ(x + 1) - 1 / x."""
    inverse, below_one = 1 / x, x < 1
    t = below_one.select(x, x - 1)
    root, rest = coefficients.DIGAMMA_ROOT
    near = (t - (root - 1) - rest) * _ratio(t, *coefficients.DIGAMMA) - below_one.select(inverse, 0)
    square = inverse * inverse
    far = _log(x) - inverse * 0.5 - square * horner(square, [number / k for k, number in BERNOULLI.items()])
    return (x < LARGE).select(near, far)


def digamma(x: Term) -> Term:
    """A negative x is reflected: ψ(x) = ψ(1 - x) - π / tan(πx). A pole is NaN, as its two sides differ in sign."""
    negative = x < 0
    y = _digamma_of_positive(negative.select(1 - x, x))
    reflected = y - pi / _angle(x).apply(math.TanOp)
    return _is_pole(x).select(nan, negative.select(reflected, y))


def _zeta_of_positive(s: Term, q: Term) -> Term:
    """The sum of (q + k)^-s over k ≥ 0: its first terms one by one, and the rest by Euler and Maclaurin's formula."""
    exponent, start = -s, q + LARGE
    step, series = 1 / (start * start), s.like(0)
    for k, number in reversed(BERNOULLI.items()):
        series = (number + series * step * (s + (k - 1)) * (s + k)) * (1 / (k * (k - 1)))
    integral = _power(start, 1 - s) / (s - 1)
    rest = integral * (1 + (s - 1) * (0.5 / start + s * step * series))
    total = (integral == 0).select(0, rest)  # The series may have overflowed.
    for k in reversed(range(LARGE)):
        total += _power(q + k if k else q, exponent)
    return total


def zeta(s: Term, q: Term) -> Term:
    """For a negative q, the terms are those from 0 upwards, and those from 0 downwards less those below q."""
    negative = q < 0
    upwards = _zeta_of_positive(s, negative.select(q - q.apply(math.FloorOp), q))
    downwards = _zeta_of_positive(s, q.apply(math.CeilOp) - q)
    sign = _power(s.like(-1), s)  # NaN unless s is whole, as is any power of a negative number.
    reflected = upwards + sign * downwards - sign * _zeta_of_positive(s, 1 - q)
    at_pole = (sign > 0).select(s.like(inf), nan)  # Only for an even s do its two sides agree.
    y = _is_pole(q).select(at_pole, negative.select(reflected, upwards))
    return (s > 1).select(y, (s == 1).select(s.like(inf), nan))


def polygamma(n: Term, x: Term) -> Term:
    """The nth derivative of digamma is (-1)^(n + 1) n! ζ(n + 1, x)."""
    s = n + 1
    factorial = _lgamma_of_positive(s).apply(math.ExpOp)
    return (n == 0).select(digamma(x), -_power(n.like(-1), n) * factorial * zeta(s, x))


def bessel_i1e(x: Term) -> Term:
    """An odd function, which starts as x / 2 and falls off as 1 / sqrt(2πx)."""
    size = abs(x)
    near = size * _ratio(size, *coefficients.I1E_NEAR)
    far = _ratio(1 / size, *coefficients.I1E_FAR) / size.apply(math.SqrtOp)
    return x.apply(math.CopySignOp, (size < 16).select(near, far), x)


SPECIAL: dict[str, Callable[..., Term]] = {
    "chlo.erf_inv": erf_inv,
    "chlo.lgamma": _in_f64(lgamma),
    "chlo.digamma": _in_f64(digamma),
    "chlo.polygamma": _in_f64(polygamma),
    "chlo.zeta": _in_f64(zeta),
    "chlo.bessel_i1e": _in_f64(bessel_i1e),
}
"""From an op's name to its formula, which takes terms of f32 or f64."""
