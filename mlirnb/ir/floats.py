"""Floats as MLIR prints them, digit for digit, since CHECK lines spell them out."""

from functools import lru_cache
from math import copysign, isfinite
from typing import Any

SHORT = 6
"""How many digits are tried first."""
EXACT = {32: 9, 64: 17}
"""How many tell all floats of a width apart."""
WIDE_INFINITIES = {80: 0xFFFF << 63, 128: 0x7FFF << 112}
"""xDSL cannot pack these types. Their NaNs are read as text."""
MOST_ZEROS = 3
"""That stand in place of an exponent."""


def _digits(magnitude: float, count: int) -> tuple[str, int]:
    """At most `count` digits, and the power of ten of the first.

    LLVM cuts off most of the others before it rounds, so that an f32 of 1e-6 has no short form.
    """
    numerator, denominator = magnitude.as_integer_ratio()
    places = denominator.bit_length() - 1
    whole = numerator * 5**places
    cut = max(whole.bit_length() - (count * 196 + 58) // 59, 0) * 59 // 196
    digits = str(whole // 10**cut)
    kept = digits[:count]
    rounded = str(int(kept) + (digits[count : count + 1] >= "5"))
    return rounded.rstrip("0"), len(digits) - 1 + cut - places + len(rounded) - len(kept)


def _exactly(magnitude: float, count: int) -> str | None:
    """`None` for a whole number that would have no decimal point."""
    digits, power = _digits(magnitude, count)
    zeros = power + 1 - len(digits)
    if power < -MOST_ZEROS or zeros > MOST_ZEROS or power >= count:
        return f"{digits[0]}.{digits[1:] or 0}E{power:+}"
    if power < 0:
        return f"0.{'0' * (-power - 1)}{digits}"
    return f"{digits[: power + 1]}.{digits[power + 1 :]}" if zeros < 0 else None


@lru_cache(4096)
def _magnitude_text(magnitude: float, type_: Any) -> str | None:
    digits, power = _digits(magnitude, SHORT) if magnitude else ("0", 0)
    short = f"{digits[0]}.{digits[1:]:0<{SHORT}}e{power:+03}"
    if type_.bitwidth < 32 or type_.round(float(short)) == magnitude:
        return short
    if type_.bitwidth > 64:
        # MLIR reads a decimal as an f64, and so do we. So no more digits count, and bits cannot stand in.
        return f"{magnitude:.16e}"
    return _exactly(magnitude, EXACT[type_.bitwidth])


def bits_text(data: bytes) -> str:
    return f"0x{int.from_bytes(data, 'little'):X}"


def float_text(value: float, type_: Any) -> str:
    if isfinite(value) and (text := _magnitude_text(abs(value), type_)):
        return f"-{text}" if copysign(1, value) < 0 else text
    if type_.bitwidth in WIDE_INFINITIES:
        return f"0x{WIDE_INFINITIES[type_.bitwidth] | (value < 0) << type_.bitwidth - 1:X}"
    return bits_text(type_.pack([value]))
