"""Conversions between f32 and the two half-precision formats, in integer arithmetic that any processor has."""

from typing import Any

from llvmlite import ir

from mlirnb.native.llvm import f32, i32, intrinsic, like, scalar_of, shaped_like

INFINITY, MAGNITUDE = 0x7F800000, 0x7FFFFFFF
F16_EXPONENT_GAP = 127 - 15


def _bits(builder: Any, x: Any) -> Any:
    return builder.bitcast(x, shaped_like(x, i32))


def _float(builder: Any, bits: Any) -> Any:
    return builder.bitcast(bits, shaped_like(bits, f32))


def widen(builder: Any, half: Any, element: str) -> Any:
    bits = builder.zext(half, shaped_like(half, i32))
    high = builder.shl(bits, like(bits, 16))
    if element == "bf16":
        return _float(builder, high)
    # With the fields moved into place, a multiplication mends the exponent, even of a subnormal.
    moved = builder.shl(builder.and_(bits, like(bits, 0x7FFF)), like(bits, 13))
    unscaled = _float(builder, moved)
    finite = _bits(builder, builder.fmul(unscaled, like(unscaled, 2.0**F16_EXPONENT_GAP)))
    is_special = builder.icmp_unsigned(">=", moved, like(bits, 0x7C00 << 13))
    magnitude = builder.select(is_special, builder.or_(moved, like(bits, INFINITY)), finite)
    return _float(builder, builder.or_(magnitude, builder.and_(high, like(bits, -(2**31)))))


def _rounded_to_odd(builder: Any, x: Any) -> Any:
    """An f64 as an f32 that rounds to a half as the f64 would."""
    near = builder.fptrunc(x, shaped_like(x, f32))
    back, absolute, bits = builder.fpext(near, x.type), intrinsic("fabs"), _bits(builder, near)
    overshot = builder.fcmp_ordered(">", absolute(builder, back), absolute(builder, x))
    inexact = builder.fcmp_ordered("!=", back, x)
    towards_zero = builder.sub(bits, builder.zext(overshot, bits.type))
    return _float(builder, builder.or_(towards_zero, builder.zext(inexact, bits.type)))


def _drop_bits(builder: Any, bits: Any, count: int) -> Any:
    """A shift right that rounds to nearest, and ties to even."""
    is_odd = builder.and_(builder.lshr(bits, like(bits, count)), like(bits, 1))
    return builder.lshr(
        builder.add(builder.add(bits, is_odd), like(bits, 2 ** (count - 1) - 1)), like(bits, count)
    )


def narrow(builder: Any, x: Any, element: str) -> Any:
    """From f32 or f64."""
    bits = _bits(builder, x if scalar_of(x) == f32 else _rounded_to_odd(builder, x))
    magnitude = builder.and_(bits, like(bits, MAGNITUDE))
    if element == "bf16":
        half = _drop_bits(builder, magnitude, 16)
        nan = 0x7FC0
    else:
        normal = _drop_bits(builder, builder.sub(magnitude, like(bits, F16_EXPONENT_GAP << 23)), 13)
        # Adding 0.5 leaves a subnormal half, correctly rounded, in the low bits of the sum.
        size = _float(builder, magnitude)
        subnormal = builder.sub(_bits(builder, builder.fadd(size, like(size, 0.5))), like(bits, 0x3F000000))
        is_small = builder.fcmp_ordered("<", size, like(size, 2.0**-14))
        half = intrinsic("umin")(builder, builder.select(is_small, subnormal, normal), like(bits, 0x7C00))
        nan = 0x7E00
    half = builder.select(builder.icmp_unsigned(">", magnitude, like(bits, INFINITY)), like(bits, nan), half)
    sign = builder.lshr(builder.xor(bits, magnitude), like(bits, 16))
    return builder.trunc(builder.or_(half, sign), shaped_like(x, ir.IntType(16)))
