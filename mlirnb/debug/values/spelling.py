"""Numbers and arrays as short text."""

from typing import Any

import numpy as np

from mlirnb.debug.values.measures import as_floats
from mlirnb.ir.elements import Array, holds_integers

MOST_SPELT_OUT = 64


def number(x: Any) -> str:
    return str(x) if isinstance(x, int) else f"{x:.4g}"


def elements(array: Array, width: int = 100) -> str:
    # NumPy would write the narrow floats that it does not know with no regard for `formatter`.
    shown = array if holds_integers(array) or array.size > 2**20 else as_floats(array)
    widths = [len(number(x)) for x in as_floats(shown.flat[:MOST_SPELT_OUT])]
    room = max(widths, default=0) if shown.ndim > 1 else 0  # Only a matrix has columns to line up.
    formatter: Any = {"float": lambda x: number(x).rjust(room)}
    return np.array2string(shown, width, threshold=MOST_SPELT_OUT, edgeitems=2, formatter=formatter)
