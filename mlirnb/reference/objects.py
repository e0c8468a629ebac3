"""Values as a user's Python sees them, and the way back, on which each is made to fit its type."""

import operator
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
from xdsl.dialects.builtin import FunctionType

from mlirnb.ir.elements import Array
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.types import (
    Typed,
    array_shape,
    compatible,
    is_float,
    is_integer,
    is_memref,
    is_scalar,
    is_unranked,
    type_of,
)
from mlirnb.reference.allocation import copied, has_layout, laid_out, read_only, require_room
from mlirnb.reference.numbers import rounded, wrapped
from mlirnb.reference.ownership import fenced, owner_of
from mlirnb.reference.semantics import storage
from mlirnb.support.text import shortened


@dataclass(eq=False)
class Opaque:
    """Holds a value of a user's type, so that nothing takes it for a tensor, or for a list of results."""

    value: Any
    twin: "Opaque | None" = None
    """In a check, what it would be with other junk in the poison that it was made from."""


class Misfit(Exception):
    """An object cannot be a value of some type. The message says what the object is, as in "a float"."""


def is_opaque(typed: Typed) -> bool:
    """Whether mlirnb knows nothing of what the values of this type are."""
    type_ = type_of(typed)
    if not is_scalar(type_) or is_integer(type_) or is_float(type_):
        return False
    return not isinstance(type_, FunctionType) and type_.name != "tosa.shape"


def shown(value: Any) -> str:
    """On one short line."""
    if isinstance(value, np.ndarray | np.generic):
        return shortened(
            " ".join(np.array2string(np.asarray(value), threshold=8, separator=", ").split()), 80
        )
    brief = reprlib.Repr()
    brief.maxother = 80
    return " ".join(brief.repr(value).split())


def to_python(value: Any, typed: Typed) -> Any:
    """A NumPy scalar, a read-only tensor, a buffer, or the user's own object."""
    if type(value) is Opaque:
        return value.value
    if is_memref(typed):
        return value.view()
    if not is_scalar(typed):
        return read_only(value)
    return np.asarray(value, storage(typed))[()] if is_integer(typed) or is_float(typed) else value


def to_keep(value: Any, typed: Typed) -> Any:
    """The same, for Python that may hold on to it. A tensor may lie in a buffer that is written later."""
    is_array = not is_scalar(typed) and not is_memref(typed)
    return to_python(copied(value) if is_array else value, typed)


def from_python(given: Any, typed: Typed, buffers: Sequence[Array] = ()) -> Any:
    """Floats are rounded, and integers wrap. A memref may be a view of one of `buffers`. Raises `Misfit`."""
    if is_opaque(typed):
        return Opaque(given)
    if is_memref(typed):
        return _buffer(given, typed, buffers)
    # A copy, since its owner may yet change it.
    return copied(_numbers(given, typed))


def holds_floats(array: Array) -> bool:
    """NumPy does not count bf16 and f8 among its own."""
    return array.dtype.kind == "f" or "float" in array.dtype.name


def _array(given: Any) -> Array:
    try:
        array = np.asarray(given)
        # NumPy makes floats of an empty list, and of integers that no one of its types holds.
        return np.array(given, object) if isinstance(given, list | tuple) and holds_floats(array) else array
    except (TypeError, ValueError):
        raise Misfit(f"{shown(given)}, which is no array of numbers") from None


def _integer(number: Any) -> int:
    if holds_floats(np.asarray(number)):
        raise Misfit(f"the float {number}")
    return int(number) if isinstance(number, np.bool_) else operator.index(number)


def _float(number: Any) -> float:
    if isinstance(number, str | bytes | complex):
        raise TypeError
    try:
        return float(number)
    except OverflowError:
        return inf if number > 0 else -inf


def _one_by_one(array: Array, typed: Typed) -> Array:
    convert, dtype = (_float, np.float64) if is_float(typed) else (_integer, object)
    numbers = []
    for element in array.flat:
        try:
            numbers.append(convert(element))
        except (TypeError, ValueError):
            raise Misfit(f"{shown(element)}, of type {type(element).__name__}") from None
    return np.array(numbers, dtype).reshape(array.shape)


def _require_shape(array: Array, typed: Typed) -> None:
    if not is_unranked(typed) and not compatible(array.shape, array_shape(typed)):
        raise Misfit(f"an array of shape {array.shape}" if array.ndim else "a single number")


def _numbers(given: Any, typed: Typed) -> Array:
    dtype, array = storage(typed), _array(given)
    require_room(array.shape, dtype.itemsize)
    if array.dtype.kind not in "biu" and not holds_floats(array):
        array = _one_by_one(array.astype(object), typed)
    _require_shape(array, typed)
    if dtype.kind in "biuO":
        if holds_floats(array):
            raise Misfit("an array of floats" if array.ndim else f"the float {array}")
        return np.asarray(wrapped(array, typed))
    with np.errstate(all="ignore"):
        return np.asarray(rounded(array, typed))


def _can_be_shared(array: Array, typed: Typed) -> bool:
    """Native code would read it through a pointer, with strides that count whole elements."""
    if array.dtype != storage(typed) or array.dtype.hasobject or not array.flags.aligned:
        return False
    return all(stride % array.itemsize == 0 for stride in array.strides) and has_layout(array, typed)


def _buffer(given: Any, typed: Typed, buffers: Sequence[Array]) -> Array:
    """An array that fits is shared, and anything else is copied into a new buffer."""
    layout = layout_of(typed)
    offset = (layout and layout.offset) or 0
    if isinstance(given, np.ndarray):
        array = np.asarray(given).view()
        _require_shape(array, typed)
        is_view = any(owner_of(array) is owner_of(buffer) for buffer in buffers)
        if _can_be_shared(array, typed):
            return array if is_view else fenced(array, offset)
        if is_view:
            raise Misfit(f"a view of {array.dtype} with strides of {array.strides} bytes")
    numbers = _numbers(given, typed)
    buffer = laid_out(list(numbers.shape), typed)
    buffer[...] = numbers
    return fenced(buffer, offset) if offset else buffer
