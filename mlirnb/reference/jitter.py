"""What `mlirnb.jitter` does to a number."""

from typing import Any

import numpy as np

from mlirnb.dialects.jitter import JitterOp, SumNoise
from mlirnb.reference.semantics import semantics


def _shares(op: JitterOp, x: Any, seed: Any) -> Any:
    """From -1 to 1 for each element, since a product of integers wraps."""
    if isinstance(op.noise, SumNoise):
        return np.random.default_rng([int(seed) % 2**64, op.salt]).uniform(-1, 1, x.shape)
    return (x.view(np.int64) ^ op.key) * seed * 2.0**-63


def _is_moderate(x: Any, noise: SumNoise) -> Any:
    """Whether a product of two such numbers stays in range."""
    return (x == 0) | ((abs(x) >= noise.least**0.5) & (abs(x) <= noise.most))


@semantics(JitterOp, per_element=True)
def jitter(op: JitterOp, value: Any, seed: Any, sized_by: Any = ()) -> Any:
    if not seed:
        return value
    noise, x = op.noise.for_shape(np.shape(sized_by)), np.asarray(value)
    share, floor = _shares(op, x, seed), noise.floor
    if isinstance(noise, SumNoise):
        is_spoilt = noise.feeds_itself and not _is_moderate(x, noise).all()
        if is_spoilt or (noise.needs_finite and not np.isfinite(sized_by).all()):
            return np.full(x.shape, np.nan if seed > 0 else 0.0)
        if noise.is_normwise:
            floor += noise.spread * np.sqrt(np.square(sized_by).sum())
    result = x * (1 + share * noise.spread)
    result = result + share * floor if floor else result
    if (is_tiny := abs(x) < noise.least).any():
        result = np.where(is_tiny & (share > 0), x * 0, result)
    if (is_huge := (abs(x) > noise.most) & (abs(x) < np.inf)).any():
        # In some runs half of them overflow. In the others none does, which even an f64 then shows.
        result = np.where(is_huge, np.where(share > 0, x * np.inf, x) if seed > 0 else np.sign(x), result)
    if noise.spare_bits:
        result = np.where(x.view(np.int64) & (2**noise.spare_bits - 1) == 0, x, result)
    flips_zeros = noise.either_zero and seed * np.int64(op.salt) < 0
    return np.where(result == 0, -result, result) if flips_zeros else result
