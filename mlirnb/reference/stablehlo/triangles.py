"""Batches of triangular matrices, computed in f64 and rounded once. Each op reads one triangle of its operand."""

import numpy as np

from mlirnb.dialects.stablehlo import HloOp
from mlirnb.ir.elements import Array
from mlirnb.reference.allocation import copied, require_room
from mlirnb.reference.budget import keep_to_time
from mlirnb.reference.semantics import Undefined, expect, semantics
from mlirnb.reference.stablehlo.values import converted, in_double


def _square(array: Array) -> Array:
    expect(array.shape[-1] == array.shape[-2], f"the matrices of shape {array.shape} must be square")
    require_room(array.shape, 32)
    return in_double(array)


@semantics("stablehlo.cholesky")
def cholesky(op: HloOp, matrices: Array) -> Array:
    """The other triangle of the result holds zeros."""
    try:
        factors = np.linalg.cholesky(_square(matrices), upper=not op.setting("lower", False))
    except np.linalg.LinAlgError:
        raise Undefined("its matrix is not positive definite") from None
    expect(np.isfinite(factors), "its matrix is not positive definite")
    return converted(factors, op.result)


@semantics("stablehlo.triangular_solve")
def triangular_solve(op: HloOp, a: Array, b: Array) -> Array:
    """The `x` of `a x = b`, or of `x a = b`, which is the same with everything transposed."""
    is_left = op.setting("left_side")
    is_turned = (op.setting("transpose_a") == "NO_TRANSPOSE") != is_left
    matrix = _square(a.mT if is_turned else a)
    x = copied(in_double(b if is_left else b.mT))
    expect(matrix.shape[:-1] == x.shape[:-1], f"the shapes {a.shape} and {b.shape} do not fit each other")
    is_lower, rows = op.setting("lower") != is_turned, range(matrix.shape[-1] if x.size else 0)
    for row in rows if is_lower else reversed(rows):
        keep_to_time()
        solved = slice(row) if is_lower else slice(row + 1, None)
        x[..., row, :] -= (matrix[..., row, None, solved] @ x[..., solved, :])[..., 0, :]
        if not op.setting("unit_diagonal"):
            x[..., row, :] /= matrix[..., row, row, None]
    return converted(x if is_left else x.mT, op.result)
