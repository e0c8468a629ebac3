"""linalg's products on float buffers, by the BLAS that comes with SciPy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import blas

from mlirnb.ir.elements import Array

MOST_PRODUCTS = 2**32
"""In one call, since Ctrl-C has to wait for it."""


def _routine(name: str, like: Array) -> Any:
    return getattr(blas, f"{'s' if like.dtype == np.float32 else 'd'}{name}")


def _column_major(matrix: Array) -> tuple[Array, bool]:
    """The transpose as BLAS can read it without a copy, and whether BLAS must then transpose it."""
    return (
        (matrix, True) if matrix.flags.f_contiguous and not matrix.flags.c_contiguous else (matrix.T, False)
    )


def _keep(written: Array, out: Array) -> None:
    """SciPy works on a copy of an output whose strides BLAS cannot take."""
    if written.ctypes.data != out.ctypes.data:
        out[...] = written


def matmul(a: Array, b: Array, out: Array) -> None:
    """BLAS is column-major, so this computes the transpose: outᵀ += bᵀ aᵀ."""
    right, flips_right = _column_major(b)
    for start in range(0, len(a), rows := max(MOST_PRODUCTS // b.size, 1)):
        (left, flips_left), part = _column_major(a[start : start + rows]), out[start : start + rows].T
        _keep(_routine("gemm", out)(1, right, left, 1, part, flips_right, flips_left, overwrite_c=True), part)


def batch_matmul(a: Array, b: Array, out: Array) -> None:
    for matrices in zip(a, b, out):
        matmul(*matrices)


def vecmat(vector: Array, matrix: Array, out: Array) -> None:
    transposed, flips = _column_major(matrix)
    _keep(_routine("gemv", out)(1, transposed, vector, 1, out, trans=flips, overwrite_y=True), out)


def dot(a: Array, b: Array, out: Array) -> None:
    out += _routine("dot", out)(a, b)


ROUTINES: dict[str, Callable[[Array, Array, Array], None]] = {
    "linalg.matmul": matmul,
    "linalg.batch_matmul": batch_matmul,
    "linalg.vecmat": vecmat,
    "linalg.matvec": lambda matrix, vector, out: vecmat(vector, matrix.T, out),
    "linalg.dot": dot,
}
