"""Fixed-point scaling and lookup tables."""

from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.ir.types import bit_width, integer_range, is_unsigned
from mlirnb.smt.bits import Bits
from mlirnb.smt.integers import integer
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.numbers import strictly
from mlirnb.symbolic.ops.scalars import per_element
from mlirnb.symbolic.ops.tosa.elementwise import single
from mlirnb.symbolic.values import NoEncoding, Position, Scalar, Tensor, same


def scaled(frame: Frame, value: Bits, multiplier: Bits, shift: Bits, *, double_round: bool = False) -> Bits:
    """`value * multiplier / 2**shift`, rounding halves up, as 32 bits."""
    frame.require(shift.less(64, signed=False))
    value, multiplier, shift = (x.resized(64) for x in (value, multiplier, shift))
    rounding = (shift.like(1) << shift).shifted_right(1, signed=False)
    if double_round:
        again = value.less(0).select(value.like(-(2**30)), value.like(2**30))
        rounding += shift.less(32).select(value.like(0), again)
    return (value * multiplier + rounding).shifted_right(shift, signed=True).resized(32)


def _rounds_twice(op: TosaOp) -> bool:
    return op.choice("rounding_mode") == "DOUBLE_ROUND"


@encoding("tosa.apply_scale")
def apply_scale(frame: Frame, op: TosaOp, *operands: Value) -> list[Value]:
    def compute(inner: Frame, elements: list[Scalar]) -> list[Scalar]:
        width = bit_width(op.result)
        return [
            strictly(lambda *xs: scaled(inner, *xs, double_round=_rounds_twice(op)).resized(width), *elements)
        ]

    return per_element(frame, op, operands, compute)


@encoding("tosa.rescale")
def rescale(
    frame: Frame, op: TosaOp, tensor: Tensor, multiplier: Tensor, shift: Tensor, *zero_points: Tensor
) -> Tensor:
    from_signed = not (op.flag("input_unsigned") or is_unsigned(op.operands[0]))
    to_signed = not (op.flag("output_unsigned") or is_unsigned(op.result))
    width, zeros = bit_width(op.result), [single(frame, x) for x in zero_points]
    if width > 32 or (op.flag("per_channel") and not tensor.sizes):
        raise NoEncoding(f"a tosa.rescale to {op.result.type} has no encoding")
    channels = tensor.sizes[-1:] if op.flag("per_channel") else [integer(1)]
    frame.require(same(multiplier.sizes, channels) & same(shift.sizes, channels))
    low, high = integer_range(width, unsigned=not to_signed)

    def element(inner: Frame, position: Position) -> Scalar:
        def compute(x: Bits, factor: Bits, amount: Bits, input_zp: Bits, output_zp: Bits) -> Bits:
            centred = x.resized(64, signed=from_signed) - input_zp.resized(64, signed=from_signed)
            result = scaled(inner, centred, factor, amount, double_round=_rounds_twice(op))
            moved = result + output_zp.resized(32, signed=to_signed)
            return moved.maximum(low).minimum(min(high, 2**31 - 1)).resized(width)

        channel = position[-1:] if op.flag("per_channel") else (0,)
        return strictly(compute, tensor[position], multiplier[channel], shift[channel], *zeros)

    return frame.tensor(tensor.sizes, element)


@encoding("tosa.table")
def table(frame: Frame, op: TosaOp, tensor: Tensor, entries: Tensor) -> Tensor:
    is_plain, width = bit_width(op.operands[0]) == 8, bit_width(op.result)
    frame.require(entries.sizes[0].equals(256 if is_plain else 513))

    def element(inner: Frame, position: Position) -> Scalar:
        x = inner.defined(tensor[position])
        if is_plain:
            return strictly(lambda entry: entry.resized(width), entries[[x.signed() + 128]])
        first, fraction = x.shifted_right(7, signed=True).signed() + 256, (x & 127).resized(width)

        def between(a: Bits, b: Bits) -> Bits:
            return (a.resized(width) << 7) + (b.resized(width) - a.resized(width)) * fraction

        return strictly(between, entries[[first]], entries[[first + 1]])

    return frame.tensor(tensor.sizes, element)
