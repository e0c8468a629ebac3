"""Constants, and the members of structs and arrays."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from xdsl.dialects.builtin import ArrayAttr
from xdsl.ir import Attribute, Operation

from mlirnb.dialects.llvm.constants import bytes_in
from mlirnb.dialects.llvm.layout import innermost_element, members_of
from mlirnb.dialects.llvm.types import is_aggregate
from mlirnb.ir.elements import Array, integers, to_array
from mlirnb.ir.types import is_float, shape_of
from mlirnb.ir.verbatim import Verbatim
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.values import as_scalar, poisoned, require_room_as_value, zero
from mlirnb.reference.numbers import rounded, wrapped
from mlirnb.reference.semantics import Unsupported, semantics, storage

_CONSTANTS = WeakKeyDictionary[Operation, Any]()


def numbers_in(attribute: Any, type_: Attribute) -> Array:
    """As elements of `type_`. The attribute's own may differ, as in `llvm.mlir.constant(1 : index) : i64`."""
    element = innermost_element(type_)
    if (text := bytes_in(attribute)) is not None:
        return np.frombuffer(text, np.int8)
    if (array := to_array(attribute)) is None:
        storage(element)
        raise Unsupported("its data is not in the file")
    if array.dtype == storage(element) and element == getattr(attribute.type, "element_type", attribute.type):
        return array
    if is_float(attribute.type) and not is_float(element):
        return array.view(storage(element))  # LLVM has no 8-bit floats, so they are held as integers.
    return rounded(array, element) if is_float(element) else wrapped(array, element)


def _nested(numbers: Array, type_: Attribute) -> Any:
    if not is_aggregate(type_):
        return (
            np.broadcast_to(numbers.flat[0], shape_of(type_))
            if numbers.size == 1
            else numbers.reshape(shape_of(type_))
        )
    members = members_of(type_)
    rows = [numbers] * len(members) if numbers.size <= 1 else numbers.reshape(len(members), -1)
    return tuple(map(_nested, rows, members))


def is_blank(attribute: Attribute) -> bool:
    """`#llvm.zero`, `#llvm.undef` or `#llvm.poison`."""
    return isinstance(attribute, Verbatim)


def constant_value(attribute: Any, type_: Attribute) -> Any:
    if is_blank(attribute):
        return zero(type_)
    if is_aggregate(type_):
        require_room_as_value(type_)
    if isinstance(attribute, ArrayAttr):
        return tuple(map(constant_value, attribute.data, members_of(type_)))
    return _nested(numbers_in(attribute, type_), type_)


@semantics("llvm.mlir.constant", in_context=True)
def constant(frame: Frame, op: Operation) -> Any:
    if op not in _CONSTANTS:
        _CONSTANTS[op] = as_scalar(constant_value(op.properties["value"], op.results[0].type))
    return _CONSTANTS[op]


@semantics("llvm.mlir.zero", in_context=True)
def all_zeros(frame: Frame, op: Operation) -> Any:
    return zero(op.results[0].type)


@semantics("llvm.mlir.undef", "llvm.mlir.poison", in_context=True)
def poison(frame: Frame, op: Operation) -> Any:
    return poisoned(frame, zero(op.results[0].type))


@semantics("llvm.extractvalue", in_context=True)
def extract(frame: Frame, op: Operation, aggregate: Any) -> Any:
    for position in integers(op, "position"):
        aggregate = aggregate[position]
    return aggregate


def _with_member(aggregate: Any, path: Sequence[int], member: Any) -> Any:
    if not path:
        return member
    at = path[0]
    return (*aggregate[:at], _with_member(aggregate[at], path[1:], member), *aggregate[at + 1 :])


@semantics("llvm.insertvalue", in_context=True)
def insert(frame: Frame, op: Operation, aggregate: Any, member: Any) -> Any:
    return _with_member(aggregate, integers(op, "position"), member)
