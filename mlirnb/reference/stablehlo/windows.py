"""The windows that `convolution`, `reduce_window` and `select_and_scatter` slide over a tensor."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlirnb.dialects.stablehlo.classes import Window
from mlirnb.ir.elements import Array
from mlirnb.reference.allocation import require_addressable, strided
from mlirnb.reference.stablehlo.layout import padded, padded_shape


def windows_of(array: Array, sizes: Sequence[int], window: Window, filler: Any) -> Array:
    """A view with the position of the window, and then the position in it.

    The window slides along the last dimensions, and `filler` stands in the padding and between dilated elements.
    """
    fixed = array.ndim - len(sizes)
    lows, highs = ([0] * fixed + [edges[side] for edges in window.padding] for side in (0, 1))
    interiors = [0] * fixed + [dilation - 1 for dilation in window.base_dilations]
    lengths = padded_shape(array.shape, lows, highs, interiors)[fixed:]
    spans = [size and (size - 1) * dilation + 1 for size, dilation in zip(sizes, window.window_dilations)]
    counts = [
        (length - span) // stride + 1 if length >= max(span, 1) else 0
        for length, span, stride in zip(lengths, spans, window.strides)
    ]
    require_addressable(shape := [*array.shape[:fixed], *counts, *sizes], 8)
    if 0 in shape:
        return np.empty(shape, array.dtype)
    whole = padded(array, filler, lows, highs, interiors)
    steps = whole.strides[fixed:]
    between = (step * stride for step, stride in zip(steps, window.strides))
    within = (step * dilation for step, dilation in zip(steps, window.window_dilations))
    return strided(whole, shape, [*whole.strides[:fixed], *between, *within])
