"""Prints mlirnb/passes/stablehlo/coefficients.py: ratios of polynomials that match special functions."""

import textwrap
from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np
from mpmath import mp

mp.dps = 80
F32, F64 = 3e-8, 1e-15


def points(low: float, high: float, number: int) -> list[Any]:
    """Chebyshev's points in log(1 + x). They crowd at the low end, where these functions bend most."""
    start, stop = mp.log1p(low), mp.log1p(high)
    angles = (mp.pi * (k + 0.5) / number for k in range(number))
    return [mp.expm1(start + (stop - start) * (1 - mp.cos(angle)) / 2) for angle in angles]


def interpolate(function: Callable[[Any], Any], xs: list[Any]) -> tuple[list[Any], list[Any]]:
    """P and Q with Q(0) = 1 and P(x) = function(x) Q(x) at each of `xs`, which is a linear system."""
    ys, below = [function(x) for x in xs], (len(xs) - 1) // 2
    above = len(xs) - below
    rows = [[x**k for k in range(above)] + [-y * x ** (k + 1) for k in range(below)] for x, y in zip(xs, ys)]
    solution = list(mp.lu_solve(rows, ys))
    return solution[:above], [1, *solution[above:]]


def fit(name: str, function: Callable[[Any], Any], low: float, high: float, tolerance: float) -> None:
    """The ratio with the fewest coefficients whose relative error is within `tolerance`."""
    samples = [(x, function(x)) for x in points(low, high, 400)]
    for size in count(3):
        p, q = interpolate(function, points(low, high, size))
        error = max(abs(mp.polyval(p[::-1], x) / mp.polyval(q[::-1], x) / y - 1) for x, y in samples)
        if error < tolerance:
            break
    rounded = np.float32 if tolerance == F32 else float
    print(f"{name} = (  # from {low:g} to {high:g}, with a relative error of {float(error):.0e}")
    for coefficients in (p, q):
        text = f"({', '.join(str(rounded(c)) for c in coefficients)}),"
        print(textwrap.fill(text, 110, initial_indent=" " * 4, subsequent_indent=" " * 5))
    print(")")


def erf_inv_over_x(w: Any) -> Any:
    x = mp.sqrt(-mp.expm1(-w))
    return mp.erfinv(x) / x


def i1e(x: Any) -> Any:
    return mp.besseli(1, x) * mp.exp(-x)


print(
    '"""Numerators and denominators, from the constant term on. tools/fit_special_functions.py made them."""'
)
print("\n# fmt: off")
root = mp.findroot(mp.digamma, 1.5)
print(f"DIGAMMA_ROOT = ({float(root)}, {float(root - float(root))})  # rounded, and the rest")
fit("ERF_INV_F32", erf_inv_over_x, 0, 16, F32)
fit("ERF_INV_F64", erf_inv_over_x, 0, 36.1, F64)
fit("LGAMMA", lambda t: mp.loggamma(t + 1) / (t * (t - 1)), 0, 7, F64)
fit("DIGAMMA", lambda t: mp.digamma(t + 1) / (t + 1 - root), 0, 7, F64)
fit("I1E_NEAR", lambda x: i1e(x) / x, 0, 16, F64)
fit("I1E_FAR", lambda t: i1e(1 / t) / mp.sqrt(t), 0, 1 / 16, F64)
print("# fmt: on")
