"""The elementwise formulas that work on bits."""

from typing import Any

import ml_dtypes
from xdsl.dialects import arith
from xdsl.ir import Attribute

from mlirnb.ir.elements import constant_int
from mlirnb.ir.types import bit_width, dtype_of, integer_range
from mlirnb.passes.building import Term
from mlirnb.passes.stablehlo.lowering import bits_of


def reinterpreted(x: Term, type_: Attribute) -> Term:
    return x if x.type == type_ else x.builder.emit(arith.BitcastOp, x, result=type_)


def _unsigned(x: Term) -> Term:
    return x.to(x.type, unsigned=True)


def _shifted_or_zero(shift: Any, x: Term, amount: Term) -> Term:
    """In arith, a shift by the width or more is poison."""
    width, known = bit_width(x.type), constant_int(amount.value)
    if known is not None and 0 <= known < width:
        return x.apply(shift, x, amount)
    amount = _unsigned(amount)
    return (amount < width).select(x.apply(shift, x, amount.minimum(width - 1)), 0)


def shift_left(_: Any, x: Term, amount: Term) -> Term:
    return _shifted_or_zero(arith.ShLIOp, x, amount)


def shift_right_logical(_: Any, x: Term, amount: Term) -> Term:
    return _shifted_or_zero(arith.ShRUIOp, x, amount)


def shift_right_arithmetic(_: Any, x: Term, amount: Term) -> Term:
    return x.apply(arith.ShRSIOp, x, _unsigned(amount).minimum(bit_width(x.type) - 1))


def high_half_of_product(_: Any, x: Term, y: Term) -> Term:
    multiply = arith.MulUIExtendedOp if x.unsigned else arith.MulSIExtendedOp
    return x.builder.term(x.builder.insert(multiply(x.value, y.value)).high)


def in_total_order(x: Term) -> Term:
    """An integer that orders floats as -NaN < -inf < -0 < +0 < inf < NaN: negative ones count downwards."""
    bits = reinterpreted(x, bits_of(x.type))
    _, magnitude = integer_range(bit_width(x.type))
    return (bits < 0).select(bits ^ magnitude, bits)


def next_after(_: Any, x: Term, towards: Term) -> Term:
    """Neighbouring floats of one sign have neighbouring bits."""
    sign, _ = integer_range(bit_width(x.type))
    bits, target = (reinterpreted(value, bits_of(x.type)) for value in (x, towards))
    grows = (x < towards) == (x > 0)
    moved = (x == 0).select((target & sign) | 1, grows.select(bits + 1, bits - 1))
    ordered = (x == towards).select(towards, reinterpreted(moved, x.type))
    return x.compare("uno", towards).select(x + towards, ordered)


def reduce_precision(op: Any, x: Term) -> Term:
    """Round the mantissa to the nearest, ties to even. An exponent that no longer fits gives infinity or zero."""
    format_ = ml_dtypes.finfo(dtype_of(x.type))
    dropped, exponent_bits = format_.nmant - op.setting("mantissa_bits"), op.setting("exponent_bits")
    bits = _unsigned(reinterpreted(x, bits_of(x.type)))
    if dropped > 0:
        almost_half = 2 ** (dropped - 1) - 1
        bits = (bits + almost_half + ((bits >> dropped) & 1)) & -(2**dropped)
    if exponent_bits < format_.nexp:
        all_ones, bias, new_bias = (
            2**format_.nexp - 1,
            2 ** (format_.nexp - 1) - 1,
            2 ** (exponent_bits - 1) - 1,
        )
        exponent, zero = (bits >> format_.nmant) & all_ones, bits & 2 ** (format_.bits - 1)
        bits = (exponent > bias + new_bias).select(zero | (all_ones << format_.nmant), bits)
        bits = (exponent <= bias - new_bias).select(zero, bits)
    return x.is_nan().select(x, reinterpreted(bits, x.type))
