"""Lowered triangular solves and Cholesky factors, against NumPy."""

from itertools import product

import ml_dtypes
import numpy as np
import pytest

from mlirnb.passes.stablehlo import linear_algebra

from helpers.common import EXECUTORS, assert_same, function, reasons, type_of

BOTH = (False, True)
SLOW = pytest.mark.long


def program(name, properties, *operands, dynamic=False):
    types, names = [type_of(x, dynamic=dynamic) for x in operands], ["%a", "%b"][: len(operands)]
    return function(
        f"({', '.join(map(': '.join, zip(names, types)))}) -> {types[-1]}",
        f'%r = "stablehlo.{name}"({", ".join(names)}) <{{{properties}}}> : ({", ".join(types)}) -> {types[-1]}\n'
        f"return %r : {types[-1]}",
    )


def lowered(*arguments, **options):
    return program(*arguments, **options).apply("lower-stablehlo")


def flag(value):
    return str(value).lower()


def triangle(a, lower, other):
    inside = np.tri(a.shape[-1], dtype=bool)
    return np.where(inside if lower else inside.T, a, np.array(other, a.dtype))


def positive_definite(*shape):
    x = np.random.default_rng(0).uniform(-1, 1, (*shape, shape[-1]))
    return x @ x.mT + shape[-1] * np.eye(shape[-1])


def assert_solves(execute, shape, left, lower, unit, transposition, dynamic=False):
    """All that the op must not read is NaN."""
    b = np.random.default_rng(1).normal(size=shape)
    a = positive_definite(*shape[:-2], shape[-2 if left else -1]) / 4
    diagonal = np.eye(a.shape[-1], dtype=bool) & unit
    given, meant = (
        np.where(diagonal, np.nan, triangle(a, lower, np.nan)),
        np.where(diagonal, 1, triangle(a, lower, 0)),
    )
    inverse = np.linalg.inv(meant if transposition == "NO_TRANSPOSE" else meant.mT)
    properties = (
        f"left_side = {flag(left)}, lower = {flag(lower)}, unit_diagonal = {flag(unit)}, "
        f"transpose_a = #stablehlo<transpose {transposition}>"
    )
    module = lowered("triangular_solve", properties, given, b, dynamic=dynamic)
    assert_same(execute(module)(given, b), inverse @ b if left else b @ inverse, 1e-11)


def assert_factors(execute, shape, lower, dynamic=False):
    a = positive_definite(*shape)
    given = triangle(a, lower, np.nan)
    module = lowered("cholesky", f"lower = {flag(lower)}", given, dynamic=dynamic)
    assert_same(execute(module)(given), np.linalg.cholesky(a, upper=not lower), 1e-13)


@pytest.mark.parametrize(
    "form", list(product(BOTH, BOTH, BOTH, ["NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"])), ids=str
)
def test_every_form_of_solve(form):
    assert_solves(EXECUTORS["run"], (2, 4, 3), *form)


@pytest.mark.parametrize("executor", ["run", *(pytest.param(x, marks=SLOW) for x in ("compile", "optimize"))])
@pytest.mark.parametrize("dynamic", BOTH)
@pytest.mark.parametrize("shape", [(0, 2), (2, 0), (1, 1), (0, 3, 3), (2, 1, 5, 1), (19, 21)], ids=str)
def test_sizes(shape, dynamic, executor):
    lower = len(shape) == 2
    assert_solves(EXECUTORS[executor], shape, dynamic, lower, False, "NO_TRANSPOSE", dynamic)
    assert_factors(EXECUTORS[executor], shape[:-1], lower != dynamic, dynamic)


@pytest.mark.parametrize("pivot", [-1, 0, np.nan])
@pytest.mark.parametrize("row", [0, 2])
def test_only_the_matrix_that_is_not_positive_definite_gives_nan(row, pivot):
    a = np.stack([4 * np.eye(3)] * 2)
    a[0, row, row] = pivot
    assert_same(
        lowered("cholesky", "lower = true", a).run(a), np.stack([np.full((3, 3), np.nan), 2 * np.eye(3)])
    )


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_narrow_floats_are_rounded_once(dtype):
    a = positive_definite(12).astype(dtype)
    got = lowered("cholesky", "lower = true", a).run(a)
    assert got.dtype == dtype
    half_ulp = float(ml_dtypes.finfo(dtype).eps) / 2
    np.testing.assert_allclose(got.astype(float), np.linalg.cholesky(a.astype(float)), half_ulp, 1e-6)


def test_the_loops_wait_for_the_simplest_form():
    a = np.eye(2)
    properties = (
        "left_side = false, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose ADJOINT>"
    )
    solve, factor = program("triangular_solve", properties, a, a), program("cholesky", "lower = true", a)
    assert reasons(solve.trace(linear_algebra.solve_by_substitution)) == ["it is not yet of the form A X = B"]
    assert reasons(factor.trace(linear_algebra.cholesky_by_rows)) == ["it asks for the lower triangle"]
