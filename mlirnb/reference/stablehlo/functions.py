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


def _odd(name: str) -> Callable[..., Array]:
    """SciPy drops the sign of a zero."""
    return lambda x: np.copysign(_special(name)(x), x)


def _is_pole(x: Array) -> Array:
    """Of the gamma function."""
    return (x <= 0) & (x == np.floor(x))


def _lgamma(x: Array) -> Array:
    return np.where(np.isinf(x), np.inf, _special("gammaln")(x))


def _digamma(x: Array) -> Array:
    return np.where(_is_pole(x), np.nan, _special("psi")(x))


def _zeta_of_positive(x: Array, q: Array) -> Array:
    """For a huge `x`, SciPy's corrections overflow. The first term is then all that counts."""
    total = _special("zeta")(x, q)
    return np.where(np.isnan(total) & (x > 1), q**-x, total)


def _zeta(x: Array, q: Array) -> Array:
    """Hurwitz's: the sum of `(q + k)**-x` for `k` from 0. SciPy would add the terms below zero one by one."""
    sign = np.power(-1, x)
    both_ways = _zeta_of_positive(x, q - np.floor(q)) + sign * _zeta_of_positive(x, np.ceil(q) - q)
    total = np.where(q < 0, both_ways - sign * _zeta_of_positive(x, 1 + abs(q)), _zeta_of_positive(x, abs(q)))
    # A pole is infinite only if both its sides agree on the sign.
    total = np.where(_is_pole(q), np.where((sign > 0) & (x > 1), np.inf, np.nan), total)
    return np.where(x == 1, np.inf, total)


def _polygamma(n: Array, x: Array) -> Array:
    derivative = -np.power(-1, n) * _special("gamma")(n + 1) * _zeta(n + 1, x)
    return np.where(n == 0, _digamma(x), derivative)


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
    "bessel_i1e": _odd("i1e"),
    "digamma": _digamma,
    "erf": _special("erf"),
    "erf_inv": _odd("erfinv"),
    "erfc": _special("erfc"),
    "lgamma": _lgamma,
    "polygamma": _polygamma,
    "zeta": _zeta,
}
