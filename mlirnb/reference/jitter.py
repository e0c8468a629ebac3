"""What `mlirnb.jitter` does to a number."""

from typing import Any

import numpy as np

from mlirnb.dialects.jitter import JitterOp
from mlirnb.reference.semantics import means


@means(JitterOp.name, per_element=True)
def jitter(op: JitterOp, value: Any, seed: Any, sized_by: Any = None) -> Any:
    noise, x = op.noise.for_shape(None if sized_by is None else sized_by.shape), np.asarray(value)
    share = (bits := x.view(np.int64)) * seed * 2.0**-63  # from -1 to 1, since the product wraps
    result = x * (1 + share * noise.spread)
    if (is_unlucky := (share > 0) & ((abs(x) < noise.least) | (abs(x) > noise.most))).any():
        result = np.where(is_unlucky, x * np.where(abs(x) < noise.least, 0, np.inf), result)
    if noise.spare_bits:
        result = np.where(bits & (2**noise.spare_bits - 1) == 0, x, result)
    return np.where(x == 0, -x, result) if noise.either_zero and seed * np.int64(op.salt) < 0 else result
