"""From plain Python values to the attributes that TOSA's properties hold. A misfit raises `ValueError`."""

from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
from xdsl.dialects.builtin import (
    BoolAttr,
    DenseArrayBase,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    TensorType,
    i32,
    i64,
)
from xdsl.ir import Attribute

from mlirnb.dialects.tosa.attributes import CHOICES
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, PropertyType
from mlirnb.ir.elements import dense
from mlirnb.ir.types import (
    bit_width,
    dtype_of,
    element_for,
    index,
    integer_range,
    is_float,
    is_integer,
    is_unsigned,
)
from mlirnb.support.errors import suggestion


def _expect(holds: bool, wanted: str, value: object) -> None:
    if not holds:
        raise ValueError(f"must be {wanted}, not {value!r}")


def _integer(value: Any, type_: Attribute) -> int:
    _expect(isinstance(value, Integral) and not isinstance(value, bool), "an integer", value)
    least, greatest = integer_range(bit_width(type_), unsigned=is_unsigned(type_))
    _expect(least <= int(value) <= greatest, f"from {least} to {greatest}, to fit {type_}", value)
    return int(value)


def _integers(value: Any, type_: IntegerType) -> Attribute:
    _expect(isinstance(value, Iterable) and not isinstance(value, str), "a list of integers", value)
    entries = list(value)
    _expect(all(isinstance(entry, Integral) for entry in entries), "a list of integers", value)
    return DenseArrayBase.from_list(type_, [_integer(entry, type_) for entry in entries])


def _flag(value: Any) -> Attribute:
    _expect(isinstance(value, bool | np.bool_), "True or False", value)
    return BoolAttr.from_bool(bool(value))


def _string(value: Any) -> Attribute:
    _expect(isinstance(value, str), "a string", value)
    return StringAttr(value)


def _keyword(value: Any, choice: Any) -> Attribute:
    if not isinstance(value, str) or value not in choice.cases:
        hint = suggestion(str(value).upper(), choice.cases)
        raise ValueError(f"must be one of {', '.join(choice.cases)}, not {value!r}{hint}")
    return choice(value)


def _number(value: Any, element: Any) -> Attribute:
    if is_integer(element):
        return IntegerAttr(_integer(value, element), element)
    _expect(is_float(element), "an attribute, since the input holds no plain numbers", value)
    _expect(isinstance(value, Real) or np.asarray(value).dtype == dtype_of(element), "a number", value)
    return FloatAttr(float(value), element)


def _element_for(dtype: np.dtype[Any]) -> Attribute:
    if (element := element_for(dtype)) is None:
        raise ValueError(f"must hold booleans, integers or floats, not {dtype}")
    return element


def _data(value: Any, element: Attribute | None) -> Attribute:
    array = np.asarray(value)
    own = _element_for(array.dtype)
    element = own if element is None else element
    if dtype_of(element) is None:
        raise ValueError(f"must be an attribute, since NumPy has no {element}")
    if is_integer(element) and element != own and array.size:
        _expect(is_integer(own), "integers", value)
        is_natural = is_unsigned(element) or bit_width(element) == 1
        least, greatest = integer_range(bit_width(element), unsigned=is_natural)
        fits = least <= int(array.min()) and int(array.max()) <= greatest
        _expect(fits, f"from {least} to {greatest}, to fit {element}", value)
    return dense(TensorType(element, array.shape), array)


CONVERSIONS: dict[PropertyType, Callable[[Any], Attribute]] = {
    PROPERTY_TYPES["i32"]: lambda value: IntegerAttr(_integer(value, i32), i32),
    PROPERTY_TYPES["i32s"]: lambda value: _integers(value, i32),
    PROPERTY_TYPES["i64s"]: lambda value: _integers(value, i64),
    PROPERTY_TYPES["bool"]: _flag,
    PROPERTY_TYPES["bool_or_false"]: _flag,
    PROPERTY_TYPES["string"]: _string,
    PROPERTY_TYPES["elements"]: lambda value: _data(value, index),
}


def attribute_for(type_: PropertyType, value: Any, element: Attribute | None) -> Attribute:
    """`element` is the type of the numbers in a bound or a constant, if the op decides it."""
    if isinstance(value, Attribute):
        if not type_.accepts(value):
            raise ValueError(f"must be {type_.description}, not {value}")
        return value
    if type_ is PROPERTY_TYPES["number"]:
        return _number(value, element)
    if type_ is PROPERTY_TYPES["data"]:
        return _data(value, element)
    if type_.constraint in CHOICES.values():
        return _keyword(value, type_.constraint)
    _expect(type_ in CONVERSIONS, f"{type_.description} of xDSL's", value)
    return CONVERSIONS[type_](value)
