"""Fits the coefficients in mlirnb/passes/optimize/polynomials.py, for the least relative error at the worst point."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval, polyvander
from scipy.special import erf, erfcx


def fit(
    name: str, function: Callable[[Any], Any], low: float, high: float, above: int, below: int = 0
) -> None:
    """A ratio of polynomials of these degrees, by least squares that weigh the worst points ever more."""
    x = low + (high - low) * (1 - np.cos(np.pi * (np.arange(4000) + 0.5) / 4000)) / 2
    y, scale, weights, denominator = function(x), max(abs(low), high), np.ones(x.size), np.ones(x.size)
    columns = np.hstack([polyvander(x / scale, above), -y[:, None] * polyvander(x / scale, below)[:, 1:]])
    for _ in range(300):
        rows = np.sqrt(weights) / (y * denominator)
        solution = np.linalg.lstsq(columns * rows[:, None], y * rows)[0]
        p, q = (
            c / scale ** np.arange(c.size) for c in (solution[: above + 1], np.r_[1, solution[above + 1 :]])
        )
        error = np.abs(polyval(x, p) / (denominator := polyval(x, q)) / y - 1)
        weights = weights * error / (weights @ error)
    parts = [
        f"({', '.join(str(np.float32(c)) for c in coefficients)})"
        for coefficients in (p, q)[: 1 + bool(below)]
    ]
    print(f"{name} = {', '.join(parts)}  # error {error.max():.1e}")


fit("EXP", lambda r: (np.expm1(r) - r) / r**2, -0.347, 0.347, 4)
fit("LOG", lambda t: (2 * np.arctanh(np.sqrt(t)) / np.sqrt(t) - 2) / t, 1e-5, 0.0295, 2)
fit("TANH", lambda t: np.tanh(np.sqrt(t)) / np.sqrt(t), 0, 9.0**2, 4, 4)
fit("ERF", lambda t: erf(np.sqrt(t)) / np.sqrt(t), 0, 3.9**2, 5, 5)
fit("ERFC", erfcx, 0, 11, 4, 5)
