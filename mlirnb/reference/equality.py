"""Comparing two values of a user's type, which may be any objects."""

from typing import Any

import numpy as np

from mlirnb.ir.elements import Array
from mlirnb.reference.objects import holds_floats


def as_numbers(thing: Any) -> Array | None:
    """If it is a number, or an array or nested list of them. A complex number counts as two."""
    try:
        array = np.array(thing)
    except (TypeError, ValueError):
        return None
    if array.dtype.kind == "c":
        return np.stack([np.real(array), np.imag(array)], -1)
    if array.dtype.kind in "biu" or holds_floats(array):
        return array
    are_long_integers = array.dtype.kind == "O" and all(isinstance(x, int) for x in array.flat)
    return array if are_long_integers else None


def are_equal(first: Any, second: Any) -> bool | None:
    """`None` if neither their numbers nor `==` can tell."""
    if first is second:
        return True
    ours, theirs = as_numbers(first), as_numbers(second)
    if ours is not None and theirs is not None:
        return ours.shape == theirs.shape and bool(
            np.all((ours == theirs) | ((ours != ours) & (theirs != theirs)))
        )
    if first is None or second is None:
        return False
    # Without an `__eq__` of its own, an object equals only itself.
    if type(first) is not type(second) or type(first).__eq__ is object.__eq__:
        return None
    try:
        return bool(first == second)
    except Exception:  # Such as that of a dataclass that holds an array.
        return None
