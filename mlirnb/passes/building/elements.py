"""The element types that lowered ops compute in."""

from math import inf

from xdsl.dialects.builtin import IntegerType, f32
from xdsl.ir import Attribute

from mlirnb.ir.types import Typed, bit_width, element_of, integer_range, is_float, is_unsigned


def signless(typed: Typed) -> Attribute:
    """The element type without its sign, since arith and linalg know only signless integers."""
    element = element_of(typed)
    return IntegerType(element.bitwidth) if isinstance(element, IntegerType) else element


def computing_type(typed: Typed) -> Attribute:
    """Half-precision floats lose too much in a formula of several steps, so those are computed in f32."""
    return f32 if is_float(typed) and bit_width(typed) < 32 else signless(typed)


def limits(typed: Typed) -> tuple[float, float]:
    """The least and the greatest element."""
    return (-inf, inf) if is_float(typed) else integer_range(bit_width(typed), unsigned=is_unsigned(typed))
