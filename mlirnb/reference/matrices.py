"""The product of matrices, on which TOSA's and StableHLO's dot products and convolutions rest."""

import numpy as np

from mlirnb.ir.elements import Array
from mlirnb.reference.allocation import require_room


def _largest(integers: Array) -> int:
    return max(int(integers.max()), -int(integers.min()))


def matrix_product(left: Array, right: Array) -> Array:
    """NumPy's is far faster in f64, which is exact for integers as long as they stay below 2**53."""
    require_room([*left.shape[:-1], right.shape[-1]], 8)
    has_integers = left.dtype.kind != "f" and left.size and right.size
    if has_integers and left.shape[-1] * _largest(left) * _largest(right) < 2**53:
        return (left.astype(np.float64) @ right.astype(np.float64)).astype(np.int64)
    return left @ right
