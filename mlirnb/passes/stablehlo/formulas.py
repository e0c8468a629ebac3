"""How each elementwise op of StableHLO and CHLO computes one element.

Where the specification leaves a result open, these give XLA's. None has undefined behaviour, so each keeps arith's
ops away from the operands for which they have it.
"""

from collections.abc import Callable
from math import inf
from typing import Any

from xdsl.dialects import math
from xdsl.dialects.builtin import f32, f64, i1
from xdsl.ir import Attribute

from mlirnb.ir.registry import op_type
from mlirnb.ir.types import bit_width, integer_range, is_float
from mlirnb.passes.building import Term
from mlirnb.passes.building.elements import signless
from mlirnb.passes.stablehlo import bits
from mlirnb.passes.stablehlo.lowering import reads_unsigned
from mlirnb.passes.stablehlo.special import SPECIAL

Formula = Callable[..., Term]
"""Takes the op, then one element of each operand."""


def _add(_: Any, x: Term, y: Term) -> Term:
    return x | y if x.type == i1 else x + y


def _overflows(x: Term, y: Term) -> Term:
    """Whether an integer division would be undefined in arith."""
    least, _ = integer_range(bit_width(x.type))
    return y == 0 if x.unsigned else (y == 0) | ((x == least) & (y == -1))


def _divide(_: Any, x: Term, y: Term) -> Term:
    if is_float(x.type):
        return x / y
    return (y == 0).select(-1, x / _overflows(x, y).select(1, y))


def _remainder(_: Any, x: Term, y: Term) -> Term:
    if is_float(x.type):
        return x.apply(op_type("arith.remf"), x, y)
    return (y == 0).select(x, x % _overflows(x, y).select(1, y))


def _power(_: Any, x: Term, y: Term) -> Term:
    if is_float(x.type):
        return x.apply(math.PowFOp, x, y)
    if x.unsigned:  # math.ipowi would take a large exponent for a negative one.
        root = x.apply(math.IPowIOp, x, y >> 1)
        return root * root * ((y & 1) == 1).select(x, 1)
    divides_by_zero = (x == 0) & (y < 0)
    return x.apply(math.IPowIOp, x, divides_by_zero.select(1, y))


def _sign(_: Any, x: Term) -> Term:
    if is_float(x.type):
        return x.compare("one", 0).select(x.apply(math.CopySignOp, x.like(1), x), x)
    return x.minimum(1) if x.unsigned else x.clip(-1, 1)


def _compare(op: Any, x: Term, y: Term) -> Term:
    if op.setting("compare_type") == "TOTALORDER" and is_float(x.type):
        x, y = bits.in_total_order(x), bits.in_total_order(y)
    return COMPARISONS[op.setting("comparison_direction")](x, y)


COMPARISONS = {
    "EQ": Term.__eq__,
    "NE": Term.__ne__,
    "LT": Term.__lt__,
    "LE": Term.__le__,
    "GT": Term.__gt__,
    "GE": Term.__ge__,
}


def converted(x: Term, type_: Attribute) -> Term:
    """As `stablehlo.convert` makes it, for an element type with its sign."""
    target, unsigned = signless(type_), reads_unsigned(type_)
    if target == x.type:
        return x.to(target, unsigned=unsigned)
    if target == i1:
        return (x != 0).to(i1, unsigned=True)
    if is_float(x.type) and not is_float(target):
        return _saturated(x if x.type == f64 else x.to(f32), target, unsigned)
    if is_float(x.type) and bit_width(x.type) == bit_width(target):
        return x.to(f32).to(target)
    return x.to(target, unsigned=unsigned)


def _saturated(x: Term, target: Attribute, unsigned: bool) -> Term:
    """Towards zero, and NaN to 0. The greatest integer may be no float, but the one after it is."""
    low, high = integer_range(bit_width(target), unsigned=unsigned)
    is_too_high = x >= high + 1
    fitting = (is_too_high | x.is_nan()).select(0, x.maximum(low))
    return is_too_high.select(high, fitting.to(target, unsigned=unsigned))


def _in_f32(formula: Callable[..., Term]) -> Formula:
    """Half-precision floats lose too much in a formula of several steps, so those are computed in f32."""

    def widened(_: Any, *elements: Term) -> Term:
        result = formula(*(x if bit_width(x.type) >= 32 else x.to(f32) for x in elements))
        return result.to(elements[0].type) if is_float(result.type) else result

    widened.__wrapped__ = formula  # pyright: ignore (the stepper shows its source)
    return widened


MATH_OPS = {
    **{f"stablehlo.{name}": name for name in "atan2 cbrt ceil floor log rsqrt sqrt tan tanh".split()},
    **{f"chlo.{name}": name for name in "acos acosh asin asinh atan atanh cosh erf erfc sinh tan".split()},
    "stablehlo.cosine": "cos",
    "stablehlo.count_leading_zeros": "ctlz",
    "stablehlo.exponential": "exp",
    "stablehlo.exponential_minus_one": "expm1",
    "stablehlo.log_plus_one": "log1p",
    "stablehlo.popcnt": "ctpop",
    "stablehlo.round_nearest_afz": "round",
    "stablehlo.round_nearest_even": "roundeven",
    "stablehlo.sine": "sin",
}
"""Those that the math dialect has too, with their names there."""


def _math_op(op: Any, *elements: Term) -> Term:
    return elements[0].apply(op_type(f"math.{MATH_OPS[op.name]}"), *elements)


FORMULAS: dict[str, Formula] = {
    "stablehlo.abs": lambda _, x: abs(x),
    "stablehlo.add": _add,
    "stablehlo.and": lambda _, x, y: x & y,
    "stablehlo.clamp": lambda _, low, x, high: x.clip(low, high),
    "stablehlo.compare": _compare,
    "stablehlo.convert": lambda op, x: converted(x, op.result.type.element_type),
    "stablehlo.divide": _divide,
    "stablehlo.imag": lambda _, x: x.like(0),
    "stablehlo.is_finite": _in_f32(lambda x: abs(x) < inf),
    "stablehlo.logistic": _in_f32(lambda x: 1 / (1 + (-x).apply(math.ExpOp))),
    "stablehlo.maximum": lambda _, x, y: x.maximum(y),
    "stablehlo.minimum": lambda _, x, y: x.minimum(y),
    "stablehlo.multiply": lambda _, x, y: x & y if x.type == i1 else x * y,
    "stablehlo.negate": lambda _, x: -x,
    "stablehlo.not": lambda _, x: ~x,
    "stablehlo.or": lambda _, x, y: x | y,
    "stablehlo.power": _power,
    "stablehlo.real": lambda _, x: x,
    "stablehlo.reduce_precision": bits.reduce_precision,
    "stablehlo.remainder": _remainder,
    "stablehlo.select": lambda _, condition, x, y: condition.select(x, y),
    "stablehlo.shift_left": bits.shift_left,
    "stablehlo.shift_right_arithmetic": bits.shift_right_arithmetic,
    "stablehlo.shift_right_logical": bits.shift_right_logical,
    "stablehlo.sign": _sign,
    "stablehlo.subtract": lambda _, x, y: x - y,
    "stablehlo.xor": lambda _, x, y: x ^ y,
    "chlo.conj": lambda _, x: x,
    "chlo.is_inf": _in_f32(lambda x: abs(x) == inf),
    "chlo.is_neg_inf": _in_f32(lambda x: x == -inf),
    "chlo.is_pos_inf": _in_f32(lambda x: x == inf),
    "chlo.mulhi": bits.high_half_of_product,
    "chlo.next_after": bits.next_after,
    "chlo.square": lambda _, x: x * x,
    **dict.fromkeys(MATH_OPS, _math_op),
    **{name: _in_f32(formula) for name, formula in SPECIAL.items()},
}
