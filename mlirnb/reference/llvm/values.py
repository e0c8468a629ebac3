"""Making values of llvm's types, and asking which of their parts are poison."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from xdsl.ir import Attribute, SSAValue

from mlirnb.dialects.llvm.layout import holds_pointers, members_of
from mlirnb.dialects.llvm.types import is_aggregate, is_array
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import bit_width, is_vector, shape_of
from mlirnb.reference.allocation import require_room
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.pointers import NULL, Pointer
from mlirnb.reference.objects import Opaque
from mlirnb.reference.semantics import Undefined, Unsupported, storage

BYTES_PER_MEMBER = 128
"""Each number in an aggregate is an object of Python's."""


def each_lane(function: Callable[..., Any], *operands: Any) -> Any:
    """For pointers, which come alone or in an array of objects."""
    if not any(map(np.ndim, operands)):
        return function(*operands)
    return np.frompyfunc(function, len(operands), 1)(*operands)


def as_scalar(value: Any) -> Any:
    """A number that is not poison needs no array around it. One of more than 64 bits keeps it."""
    return value[()] if type(value) is np.ndarray and not value.ndim and not value.dtype.hasobject else value


def _count_members(type_: Any) -> int:
    if is_array(type_):
        return 1 + type_.size.data * _count_members(type_.type)
    return 1 + sum(map(_count_members, members_of(type_))) if is_aggregate(type_) else 1


def require_room_as_value(type_: Attribute) -> None:
    require_room([_count_members(type_)], BYTES_PER_MEMBER)


def zero(type_: Attribute) -> Any:
    if is_aggregate(type_):
        require_room_as_value(type_)
        return tuple(map(zero, members_of(type_)))
    if holds_pointers(type_):
        return np.full(shape_of(type_), NULL, object) if is_vector(type_) else NULL
    return np.zeros(shape_of(type_), storage(type_))


def undefined_lanes(frame: Frame, *values: Any) -> Any:
    """Where any of these numbers, pointers or vectors is poison, or `None` if nowhere."""
    masks = [mask for value in values if (mask := _undefined(frame, value)) is not None]
    return reduce(np.logical_or, masks) if masks else None


def _undefined(frame: Frame, value: Any) -> Any:
    if type(value) is Pointer:
        return np.True_ if value.is_poison else None
    if _is_vector_of_pointers(value):
        return mask if (mask := np.array([lane.is_poison for lane in value])).any() else None
    if type(value) is Opaque:
        raise Unsupported("its operand is an object that a user's op gave, and no value of llvm's")
    return frame.undefined(value)


def _is_vector_of_pointers(value: Any) -> bool:
    return (
        type(value) is np.ndarray and value.ndim == 1 and value.dtype == object and type(value[0]) is Pointer
    )


def is_undefined(frame: Frame, value: Any) -> bool:
    """Whether any part of it is."""
    if type(value) is tuple:
        return any(is_undefined(frame, member) for member in value)
    return _undefined(frame, value) is not None


def poisoned(frame: Frame, value: Any, lanes: Any = np.True_) -> Any:
    """`value`, with poison in `lanes`, which may be `None`."""
    if lanes is None:
        return value
    if type(value) is tuple:
        return tuple(poisoned(frame, member, lanes) for member in value)
    if type(value) is Pointer or _is_vector_of_pointers(value):
        return each_lane(lambda x, is_poison: replace(x, is_poison=True) if is_poison else x, value, lanes)
    return frame.marked(value, lanes)


def require_defined(frame: Frame, *values: SSAValue) -> None:
    for value in values:
        if is_undefined(frame, frame[value]):
            raise Undefined(f"it depends on {name_of(value)}, which is poison or was never written")


def count_in(frame: Frame, value: SSAValue) -> int:
    """A size or a length, which has no sign and must be defined."""
    require_defined(frame, value)
    return int(frame[value]) % 2 ** bit_width(value)
