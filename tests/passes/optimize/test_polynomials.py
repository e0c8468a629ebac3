"""`approximate-math` is as exact as it says, over the whole range of f32."""

import numpy as np
import pytest
from scipy import special

from helpers.common import function, op_counts, type_of


@pytest.mark.parametrize(
    "name, exact, ulps",
    [
        ("exp", np.exp, 2),
        ("log", np.log, 2),
        ("tanh", np.tanh, 8),
        ("erf", special.erf, 8),
        ("sigmoid", special.expit, 4),
        ("expm1", np.expm1, 8),
        ("log1p", np.log1p, 2),
        ("erfc", special.erfc, 8),
    ],
)
def test_polynomials_are_within_their_ulps(name, exact, ulps):
    x = np.r_[
        np.arange(0, 2**32, 1021, np.uint32).view("f"),
        np.array([np.inf, -np.inf, 0, -0.0, 1, 88.72, 88.73], "f"),
    ]
    t = type_of(x)
    op = f"tosa.sigmoid %x : ({t}) -> {t}" if name == "sigmoid" else f"math.{name} %x : {t}"
    optimized = function(f"(%x: {t}) -> {t}", f"%y = {op}\nreturn %y : {t}").apply("optimize")
    assert not op_counts(optimized).keys() & {"math.exp", f"math.{name}"}
    with np.errstate(all="ignore"):
        got, wanted = optimized.compile()(x), exact(x.astype(float))
        ordinary = np.isfinite(wanted.astype("f")) & np.isfinite(x) & ((x > -87) | (name != "sigmoid"))
        errors = np.abs(got - wanted)[ordinary] / np.spacing(np.abs(wanted[ordinary]).astype("f"))
        special_cases = ~np.isfinite(x) | ~np.isfinite(wanted.astype("f"))
        np.testing.assert_array_equal(got[special_cases], wanted.astype("f")[special_cases])
    assert errors.max() <= ulps
