"""Elementwise ops."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from xdsl.ir import SSAValue

from mlirnb.dialects.tosa.ops import ElementwiseOp, TosaOp
from mlirnb.ir.elements import to_array
from mlirnb.ir.types import bit_width, integer_range, is_float, is_unsigned
from mlirnb.smt import floats
from mlirnb.smt.bits import Bits, bit
from mlirnb.smt.floats import Float
from mlirnb.smt.integers import ZERO, Int
from mlirnb.smt.terms import all_of
from mlirnb.symbolic import numbers
from mlirnb.symbolic.frame import Frame, encoding
from mlirnb.symbolic.numbers import COMBINING, at_least_f32, converted, strictly, transcendental
from mlirnb.symbolic.ops import integers
from mlirnb.symbolic.ops.scalars import compared_floats, selected
from mlirnb.symbolic.values import NoEncoding, Position, Scalar, Sizes, Tensor, number, sort_of


def is_signed(typed: SSAValue) -> bool:
    """TOSA's i1 is a Boolean."""
    return not is_unsigned(typed) and bit_width(typed) > 1


def single(frame: Frame, tensor: Tensor) -> Scalar:
    """The one element of a zero point, a shift or a condition."""
    frame.require(all_of(size.equals(1) for size in tensor.sizes))
    return tensor[(0,) * len(tensor.sizes)]


def clipped(wide: Bits, typed: SSAValue, *, unsigned: bool) -> Bits:
    low, high = integer_range(bit_width(typed), unsigned=unsigned)
    return wide.maximum(low).minimum(high).resized(bit_width(typed))


def extreme(op: TosaOp, x: Any, y: Any, *, greater: bool) -> Any:
    if isinstance(x, Float):
        return numbers.loose_extreme(x, y, greater=greater, ignores_nan=op.ignores_nan)
    return COMBINING[f"{'max' if greater else 'min'}{'s' if is_signed(op.operands[0]) else 'u'}i"](x, y)


def _shift_amount(frame: Frame, amount: Bits) -> Bits:
    frame.require(amount.less(amount.width, signed=False))
    return amount


def _arithmetic_right_shift(frame: Frame, op: TosaOp, x: Bits, y: Bits) -> Bits:
    amount = _shift_amount(frame, y)
    shifted, last_bit_out = x.shifted_right(amount, signed=True), x.shifted_right(amount - 1, signed=True) & 1
    return amount.equals(0).select(shifted, shifted + last_bit_out) if op.flag("round") else shifted


def _intdiv(frame: Frame, op: TosaOp, x: Bits, y: Bits) -> Bits:
    name = "divsi" if is_signed(op.result) else "divui"
    frame.require(integers.is_divisible(name, x, y))
    return integers.division(name, set(), x, y)[0]


def _mul(frame: Frame, op: TosaOp, x: Any, y: Any, shift: Bits) -> Any:
    frame.require(shift.less(64, signed=False))
    sort, signed = sort_of(op.result), is_signed(op.operands[0])
    plain = converted(x, sort, signed=signed) * converted(y, sort, signed=signed)
    if isinstance(x, Float) or shift.known == 0:
        return plain
    amount, exact = shift.resized(64), x.resized(64, signed=signed) * y.resized(64, signed=signed)
    half = (amount.like(1) << amount).shifted_right(1, signed=False)
    return (exact + half).shifted_right(amount, signed=True).resized(sort.width)


def _negate(frame: Frame, op: TosaOp, x: Any, input_zp: Any, output_zp: Any) -> Any:
    if isinstance(x, Float) or x.width == 64:
        return -x
    wide, before, after = (
        y.resized(x.width + 2, signed=is_signed(op.result)) for y in (x, input_zp, output_zp)
    )
    return clipped(after - (wide - before), op.result, unsigned=is_unsigned(op.result))


def _clamp(frame: Frame, op: TosaOp, x: Any) -> Any:
    low, high = (number(to_array(op.properties[name]), op.result) for name in ("min_val", "max_val"))
    return extreme(op, extreme(op, x, low, greater=True), high, greater=False)


def _saturated(x: Float, result: SSAValue) -> Bits:
    whole, width, signed = (
        x.converted(at_least_f32(x.sort)).rounded("RNE"),
        bit_width(result),
        is_signed(result),
    )
    inside = whole.truncated(width, signed=signed)
    low, high = map(inside.like, integer_range(width, unsigned=not signed))
    return numbers.fits(whole, width, signed=signed).select(
        inside, whole.test("fp.isNegative").select(low, high)
    )


def _cast(frame: Frame, op: TosaOp, x: Any) -> Any:
    if bit_width(op.result) == 1:
        return bit(~x.is_zero() if isinstance(x, Float) else x.is_true())
    if isinstance(x, Float) and not is_float(op.result):
        return _saturated(x, op.result)
    return converted(x, sort_of(op.result), signed=is_signed(op.operands[0]))


def _sigmoid(x: Float) -> Float:
    one = floats.one(at_least_f32(x.sort))
    return (one / (one + transcendental("exp", -x.converted(one.sort)))).converted(x.sort)


def _comparison(relation: str) -> Callable[..., Bits]:
    def compare(frame: Frame, op: TosaOp, x: Any, y: Any) -> Bits:
        if isinstance(x, Float):
            return bit(compared_floats(f"o{relation}", x, y))
        sign = "" if relation == "eq" else "s" if is_signed(op.operands[0]) else "u"
        return bit(integers.compared(sign + relation, x, y))

    return compare


def _plain(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda frame, op, *operands: function(*operands)


def _absolute(frame: Frame, op: TosaOp, x: Any) -> Any:
    return abs(x) if isinstance(x, Float) else numbers.absolute(x) if is_signed(op.result) else x


BITWISE = {"and": operator.and_, "or": operator.or_, "xor": operator.xor, "not": lambda x: x ^ -1}
ELEMENTWISE: dict[str, Callable[..., Any]] = {
    **{
        f"{kind}_{name}": _plain(function)
        for name, function in BITWISE.items()
        for kind in ("bitwise", "logical")
    },
    **{
        name: _plain(lambda x, name=name: transcendental(name, x))
        for name in ("cos", "erf", "exp", "log", "rsqrt", "sin", "tanh")
    },
    "abs": _absolute,
    "add": _plain(operator.add),
    "arithmetic_right_shift": _arithmetic_right_shift,
    "cast": _cast,
    "ceil": _plain(lambda x: x.rounded("RTP")),
    "clamp": _clamp,
    "clz": _plain(lambda x: numbers.zeros_before_a_one(x, leading=True)),
    "equal": _comparison("eq"),
    "floor": _plain(lambda x: x.rounded("RTN")),
    "greater": _comparison("gt"),
    "greater_equal": _comparison("ge"),
    "intdiv": _intdiv,
    "logical_left_shift": lambda frame, op, x, y: x << _shift_amount(frame, y),
    "logical_right_shift": lambda frame, op, x, y: x.shifted_right(_shift_amount(frame, y), signed=False),
    "maximum": lambda frame, op, x, y: extreme(op, x, y, greater=True),
    "minimum": lambda frame, op, x, y: extreme(op, x, y, greater=False),
    "mul": _mul,
    "negate": _negate,
    "pow": _plain(lambda x, y: transcendental("powf", x, y)),
    "reciprocal": _plain(lambda x: floats.one(x.sort) / x),
    "sigmoid": _plain(_sigmoid),
    "sub": _plain(operator.sub),
}


def _common_size(frame: Frame, sizes: Sequence[Int]) -> Int:
    constants = [size for size in sizes if size.known not in (None, 1)]
    common = constants[0] if constants else reduce(lambda a, b: a.equals(1).select(b, a), sizes)
    frame.require(all_of(size.equals(1) | size.equals(common) for size in sizes))
    return common


def _stretched(tensor: Tensor, sizes: Sizes, position: Position) -> Scalar:
    pairs = zip(position, tensor.sizes, sizes)
    return tensor[[i if own is size else own.equals(1).select(ZERO, i) for i, own, size in pairs]]


def _element(frame: Frame, op: TosaOp, elements: list[Scalar]) -> Scalar:
    if op.name == "tosa.select":
        return selected(*elements)
    if op.name == "tosa.intdiv":
        frame.defined(elements[1])
    result = strictly(lambda *xs: ELEMENTWISE[op.name.removeprefix("tosa.")](frame, op, *xs), *elements)
    x = elements[0].value
    is_unpredictable = op.name == "tosa.cast" and isinstance(x, Float) and isinstance(result.value, Bits)
    return result.poisoned_by(x.is_nan()) if is_unpredictable and result.value.width > 1 else result


@encoding("tosa.select", *(f"tosa.{name}" for name in ELEMENTWISE))
def elementwise(frame: Frame, op: ElementwiseOp, *operands: Tensor) -> Tensor:
    tensors, singles = operands[: len(op.tensors)], [single(frame, x) for x in operands[len(op.tensors) :]]
    if len({len(x.sizes) for x in tensors}) > 1 or any(
        sort_of(x).kind is Int for x in (*op.operands, op.result)
    ):
        raise NoEncoding(f"a {op.name} of these types has no encoding")
    sizes = tuple(_common_size(frame, sizes) for sizes in zip(*(x.sizes for x in tensors)))
    return frame.tensor(
        sizes, lambda inner, at: _element(inner, op, [*(_stretched(x, sizes, at) for x in tensors), *singles])
    )
