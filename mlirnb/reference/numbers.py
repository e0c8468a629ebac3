"""Integers of any width and floats of any precision, on top of NumPy's 64-bit ones."""

from typing import Any

import numpy as np

from mlirnb.ir.elements import Array
from mlirnb.ir.types import Typed, bit_width, integer_range, is_unsigned
from mlirnb.reference.semantics import storage


def signed(x: Any, typed: Typed) -> Array:
    """The bits of `x` read as a two's complement number, in which a true i1 is -1."""
    if (spare := 64 - bit_width(typed)) < 0:
        return np.asarray(x, object)
    wide = np.asarray(x).astype(np.int64)
    return wide << spare >> spare if spare == 63 or is_unsigned(typed) else wide


def unsigned(x: Any, typed: Typed) -> Array:
    if bit_width(typed) > 64:
        return np.asarray(np.asarray(x, object) % 2 ** bit_width(typed), object)
    return np.asarray(x).astype(np.uint64) & np.uint64(2 ** bit_width(typed) - 1)


def wrapped(x: Any, typed: Typed) -> Array:
    """The low bits of any integers, stored as the type's elements are."""
    dtype, width = storage(typed), bit_width(typed)
    x = np.asarray(x)
    if width > 64:
        return np.asarray((x.astype(object) + 2 ** (width - 1)) % 2**width - 2 ** (width - 1), object)
    if x.dtype == object:
        x = np.asarray(x % 2**64, object).astype(np.uint64)
    if width == 8 * dtype.itemsize:
        return x.astype(dtype, copy=False)
    bits = x.astype(np.uint64 if dtype.kind in "ub" else np.int64)
    return (bits << (64 - width) >> (64 - width)).astype(dtype)


def rounded(x: Any, typed: Typed) -> Array:
    """The nearest float of the type."""
    dtype, x = storage(typed), np.asarray(x)
    if dtype.kind == "f" and x.dtype.kind in "fiub":
        return x.astype(dtype, copy=False)
    # ml_dtypes goes through f32, rounding twice. Rounding to odd first makes the second the only one that counts.
    exact = x.astype(np.float64)
    near = exact.astype(np.float32)
    bits = near.view(np.uint32)
    truncated = np.where(np.abs(near) > np.abs(exact), np.subtract(bits, 1), bits)
    odd = np.where(np.isfinite(exact) & (near != exact), truncated | np.uint32(1), truncated)
    return np.asarray(odd, np.uint32).view(np.float32).astype(dtype)


def saturated(x: Array, typed: Typed, *, as_unsigned: bool) -> Array:
    """Whole floats as integers: the nearest that the type holds, and 0 for NaN."""
    low, high = integer_range(bit_width(typed), unsigned=as_unsigned)
    if bit_width(typed) > 64:
        return wrapped(np.frompyfunc(lambda f: int(min(max(f, low), high)) if f == f else 0, 1, 1)(x), typed)
    dtype = np.uint64 if as_unsigned else np.int64
    exact = np.asarray(x, np.float64)
    inside = np.where((exact > low) & (exact < high + 1), exact, 0).astype(dtype)
    return wrapped(
        np.where(exact <= low, dtype(low), np.where(exact >= high + 1, dtype(high), inside)), typed
    )


def rounded_up_where(condition: Any, quotient: Any) -> Any:
    # NumPy's arithmetic on one integer of more than 64 bits gives one of Python's.
    dtype = getattr(quotient, "dtype", object)
    return np.where(condition, np.asarray(quotient + 1, dtype), np.asarray(quotient, dtype))[()]


def ceiling_quotient(a: Any, b: Any) -> Any:
    return rounded_up_where(a % b != 0, a // b)


def maximum(a: Any, b: Any) -> Array:
    """IEEE's: NaN wins, and -0 is less than +0."""
    return np.where(a == b, np.where(np.signbit(a), b, a), np.maximum(a, b))


def minimum(a: Any, b: Any) -> Array:
    return np.where(a == b, np.where(np.signbit(a), a, b), np.minimum(a, b))


def round_half_away(x: Array) -> Array:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def population(x: Array) -> Array:
    return np.asarray(np.bitwise_count(x)).astype(np.int64)


def bit_length(x: Array) -> Array:
    """Of unsigned integers."""
    if x.dtype == object:
        return np.vectorize(int.bit_length, [np.int64])(x)
    for shift in (1, 2, 4, 8, 16, 32):
        x = x | x >> np.uint64(shift)
    return population(x)


def erf(x: Array, *, complement: bool = False) -> Array:
    from scipy import special  # slow to import, and few programs need it

    return special.erfc(x) if complement else special.erf(x)
