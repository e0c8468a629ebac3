"""Resizing an image."""

import numpy as np

from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.ir.elements import Array
from mlirnb.ir.types import DYNAMIC, shape_of
from mlirnb.reference.allocation import require_room
from mlirnb.reference.semantics import expect, semantics
from mlirnb.reference.tosa.values import exact, require_rank, stored


@semantics("tosa.resize")
def resize(op: TosaOp, image: Array, scale: Array, offset: Array, border: Array) -> Array:
    """Along the height and then along the width, which is the same as mixing four pixels at once."""
    require_rank(4, image)
    expect(scale > 0, f"each entry of the scale {scale.tolist()} must be positive")
    pixels, declared = exact(image), shape_of(op.result) or [DYNAMIC] * 4
    for axis, (numerator, denominator) in enumerate(scale.reshape(2, 2).tolist(), 1):
        last = image.shape[axis] - 1
        span = last * numerator - int(offset[axis - 1]) + int(border[axis - 1])
        expect(
            last == 0 or (last > 0 and span % denominator == 0), f"the size {last + 1} does not fit the scale"
        )
        size = declared[axis] if last == 0 and declared[axis] != DYNAMIC else int(span // denominator + 1)
        require_room([pixels.size // (last + 1), size], 32)
        before, past = np.divmod(np.arange(size) * denominator + offset[axis - 1], numerator)
        low, high = (pixels.take(np.clip(position, 0, last), axis) for position in (before, before + 1))
        past = past.reshape([-1] + [1] * (3 - axis))
        if op.choice("mode") == "NEAREST_NEIGHBOR":
            pixels = np.where(2 * past >= numerator, high, low)
        elif pixels.dtype.kind != "f":
            pixels = low * (numerator - past) + high * past
        elif last:
            pixels = low * (1 - past / numerator) + high * (past / numerator)
        else:
            pixels = low
    return stored(pixels, op.result)
