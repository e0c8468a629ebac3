"""The formulas for CHLO's special functions, against SciPy."""

from functools import cache

import numpy as np
import pytest
from scipy import special

from helpers.common import element, function, op_counts

RANDOM = np.random.default_rng(0)
EDGES = [-np.inf, -1e20, -3, -2, -1, -0.5, 0, 1e-30, 0.5, 1, 2, 3, 8, 16, 1e10, np.inf, np.nan]


def between(low, high):
    return RANDOM.uniform(low, high, 2000)


def powers(low, high):
    return 10 ** between(low, high)


# Ranges of operands in which the relative error must be small.
FUNCTIONS = {
    "erf_inv": (special.erfinv, [[between(-1, 1)], [1 - powers(-16, 0)], [powers(-30, 0)]]),
    "lgamma": (
        special.gammaln,
        [[between(2.1, 20)], [powers(-30, -0.1)], [powers(1, 30)], [-powers(-30, 0)]],
    ),
    "digamma": (special.digamma, [[between(0, 20)], [powers(-30, 30)], [-powers(-30, -0.4)]]),
    "bessel_i1e": (special.i1e, [[between(-40, 40)], [powers(-30, 30)]]),
    "zeta": (
        special.zeta,
        [
            [1 + powers(-5, 1.5), powers(-1, 3)],
            [between(1, 3), powers(0, 15)],
            [2 * between(1, 6).round(), between(-40, 0)],
        ],
    ),
    "polygamma": (
        special.polygamma,
        [[between(0, 10).round(), powers(-2, 3)], [between(1, 25).round(), between(2, 20)]],
    ),
}
each_function = pytest.mark.parametrize("name", FUNCTIONS)
each_type = pytest.mark.parametrize("dtype", [np.float32, pytest.param(np.float64, marks=pytest.mark.long)])


def program(name, dtype):
    type_, names = f"tensor<?x{element(dtype)}>", ["%x", "%y"][: len(FUNCTIONS[name][1][0])]
    return function(
        f"({', '.join(f'{x}: {type_}' for x in names)}) -> {type_}",
        f'%r = "chlo.{name}"({", ".join(names)}) : ({", ".join([type_] * len(names))}) -> {type_}\n'
        f"return %r : {type_}",
    )


@cache
def lowered(name, dtype):
    module = program(name, dtype).apply("lower-stablehlo")
    return lambda *operands: module.run(*(np.asarray(x, dtype) for x in operands))


def assert_accurate(run, name, dtype):
    exact, ranges = FUNCTIONS[name]
    for operands in ranges:
        operands = [x.astype(dtype) for x in operands]
        with np.errstate(over="ignore"):
            want = exact(*(x.astype(float) for x in operands)).astype(dtype)
        np.testing.assert_allclose(run(*operands), want, 6e-7 if dtype == np.float32 else 1e-13)


@each_function
@each_type
def test_accuracy(name, dtype):
    assert_accurate(lowered(name, dtype), name, dtype)


@each_function
@each_type
def test_poles_and_limits_are_those_of_the_reference(name, dtype):
    operands = [x.ravel().astype(dtype) for x in np.meshgrid(*[EDGES] * len(FUNCTIONS[name][1][0]))]
    if len(operands) == 2:  # SciPy gives up on a huge order.
        operands = [x[~(operands[0] > 100)] for x in operands]
    np.testing.assert_allclose(lowered(name, dtype)(*operands), program(name, dtype).run(*operands), 1e-6)


def test_digits_are_kept_beside_a_zero():
    step = 2.0**-40
    run, euler = lowered("lgamma", np.float64), np.euler_gamma
    slopes = run([1 - step, 1 + step, 2 - step, 2 + step]) / step
    np.testing.assert_allclose(slopes, [euler, -euler, euler - 1, 1 - euler], 1e-11)
    assert run([1, 2]).tobytes() == bytes(16)


@pytest.mark.parametrize("name", ["lgamma", "digamma"])
def test_reflection(name):
    x = between(-100, 0)
    np.testing.assert_allclose(lowered(name, np.float64)(x), FUNCTIONS[name][0](x), 1e-13, 1e-13)


def test_odd_orders_cancel_between_two_poles():
    s, q = np.full(2000, 3.0), between(-20, 0)
    np.testing.assert_allclose(lowered("zeta", np.float64)(s, q), special.zeta(s, q), 1e-13, 1e-13)


def test_erf_inv_becomes_vectors_without_libm():
    module = program("erf_inv", np.float32).apply("lower-stablehlo").apply("optimize")
    assert "vector<" in str(module)
    assert not op_counts(module).keys() & {"math.log", "func.call"}
    assert_accurate(module.compile(), "erf_inv", np.float32)


@pytest.mark.long
@each_function
def test_compiled(name):
    assert_accurate(program(name, np.float64).apply("lower-stablehlo").compile(), name, np.float64)
