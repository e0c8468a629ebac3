"""The functions that are computed in f64 and rounded once. CHLO's special functions are SciPy's."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlirnb.ir.elements import Array
from mlirnb.reference.numbers import round_half_away


def _special(name: str) -> Callable[..., Array]:
    def function(*operands: Any) -> Array:
        from scipy import special  # slow to import, and few programs need it

        return getattr(special, name)(*operands)

    return function


def _is_pole(x: Array) -> Array:
    """Of the gamma function."""
    return (x <= 0) & (x == np.floor(x))


def _lgamma(x: Array) -> Array:
    return np.where(np.isinf(x), np.inf, _special("gammaln")(x))


def _digamma(x: Array) -> Array:
    return np.where(_is_pole(x), np.nan, _special("psi")(x))


def _zeta(x: Array, q: Array) -> Array:
    """Hurwitz's. At a pole, it is infinite only if both sides agree on the sign."""
    at_pole = np.where((x % 2 == 0) & (x > 1), np.inf, np.nan)
    return np.where(_is_pole(q) & (x != 1), at_pole, _special("zeta")(x, q))


def _polygamma(n: Array, x: Array) -> Array:
    derivative = np.where(n % 2 == 1, 1, -1) * _special("gamma")(n + 1) * _zeta(n + 1, x)
    return np.where((n < 0) | (n != np.floor(n)), np.nan, np.where(n == 0, _digamma(x), derivative))


def _logistic(x: Array) -> Array:
    small = np.exp(-np.abs(x))
    return np.where(x < 0, small, 1) / (1 + small)


IN_DOUBLE: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, name) for name in "atan2 cbrt log power sqrt tan tanh".split()},
    **{name: getattr(np, name) for name in "acos acosh asin asinh atan atanh cosh sinh".split()},
    "cosine": np.cos,
    "exponential": np.exp,
    "exponential_minus_one": np.expm1,
    "log_plus_one": np.log1p,
    "logistic": _logistic,
    "round_nearest_afz": round_half_away,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sine": np.sin,
    "bessel_i1e": _special("i1e"),
    "digamma": _digamma,
    "erf": _special("erf"),
    "erf_inv": _special("erfinv"),
    "erfc": _special("erfc"),
    "lgamma": _lgamma,
    "polygamma": _polygamma,
    "zeta": _zeta,
}
