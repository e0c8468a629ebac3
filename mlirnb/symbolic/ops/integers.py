"""The integer ops of arith and math, on single numbers. An `index` may be an `Int`, and all others are `Bits`."""

from collections.abc import Callable
from typing import Any

from mlirnb.smt.bits import Bits, bit
from mlirnb.smt.integers import Int, integer
from mlirnb.smt.terms import FALSE, Bool, any_of
from mlirnb.symbolic import numbers
from mlirnb.symbolic.numbers import COMBINING, is_less, least_integer, unsigned
from mlirnb.symbolic.values import as_bits

WRAPPING: dict[str, Callable[[Any, Any], Any]] = {
    "addi": lambda x, y: x + y,
    "subi": lambda x, y: x - y,
    "muli": lambda x, y: x * y,
}
DIVISIONS = ("divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui")
SHIFTS = ("shli", "shrsi", "shrui")
COUNTS: dict[str, Callable[[Bits], Bits]] = {
    "absi": numbers.absolute,
    "ctlz": lambda x: numbers.zeros_before_a_one(x, leading=True),
    "cttz": lambda x: numbers.zeros_before_a_one(x, leading=False),
    "ctpop": numbers.population,
}
WRAP_FLAGS = {"nsw": True, "nuw": False}
"""Whether each reads the operands as signed."""


def _wraps(name: str, x: Any, y: Any, *, signed: bool) -> Bool:
    if isinstance(x, Int):
        exact = WRAPPING[name](*((x, y) if signed else (unsigned(x), unsigned(y))))
        return ~exact.fits_index() if signed else (exact < 0) | (exact >= 2**64)
    width = 2 * x.width if name == "muli" else x.width + 1
    exact = WRAPPING[name](x.resized(width, signed=signed), y.resized(width, signed=signed))
    return ~exact.equals(WRAPPING[name](x, y).resized(width, signed=signed))


def wrapping(name: str, flags: set[str], x: Any, y: Any) -> tuple[Any, Bool]:
    """The result, and whether it is poison."""
    result = WRAPPING[name](x, y)
    broken = (_wraps(name, x, y, signed=signed) for flag, signed in WRAP_FLAGS.items() if flag in flags)
    return result.wrapped() if isinstance(result, Int) else result, any_of(broken)


def is_divisible(name: str, x: Any, y: Any) -> Bool:
    least: Any = integer(-(2**63)) if isinstance(x, Int) else least_integer(x.width)
    overflows = x.equals(least) & y.equals(-1) if name.endswith("divsi") else FALSE
    return ~y.equals(0) & ~overflows


def _truncated(x: Any, y: Any, *, signed: bool) -> tuple[Any, Any]:
    """The quotient and the remainder."""
    if isinstance(x, Bits):
        return x.apply("bvsdiv" if signed else "bvudiv", y), x.apply("bvsrem" if signed else "bvurem", y)
    if not signed:
        return unsigned(x) // unsigned(y), unsigned(x) % unsigned(y)
    a, b = ((number < 0).select(-number, number) for number in (x, y))
    return (x < 0).equals(y < 0).select(a // b, -(a // b)), (x < 0).select(-(a % b), a % b)


def division(name: str, flags: set[str], x: Any, y: Any) -> tuple[Any, Bool]:
    signed = name.endswith("si")
    quotient, remainder = _truncated(x, y, signed=signed)
    is_inexact = ~remainder.equals(0)
    is_negative = ~is_less(x, x - x, signed=signed).equals(is_less(y, y - y, signed=signed))
    if name.startswith("floor"):
        quotient = (is_inexact & is_negative).select(quotient - 1, quotient)
    elif name.startswith("ceil"):
        quotient = (is_inexact & ~is_negative).select(quotient + 1, quotient)
    result = remainder if name.startswith("rem") else quotient
    return result.wrapped() if isinstance(result, Int) else result, is_inexact if "exact" in flags else FALSE


def shift(name: str, flags: set[str], x: Any, amount: Any) -> tuple[Any, Bool]:
    if isinstance(x, Int) and amount.known in range(63) and not flags:
        scale = 2**amount.known
        return (
            x * scale if name == "shli" else (x if name == "shrsi" else unsigned(x)) // scale
        ).wrapped(), FALSE
    x, amount = as_bits(x), as_bits(amount)
    too_far = ~amount.less(x.width, signed=False)
    if name != "shli":
        result = x.shifted_right(amount, signed=name == "shrsi")
        return result, too_far | (~(result << amount).equals(x) if "exact" in flags else FALSE)
    result = x << amount
    undone = (
        result.shifted_right(amount, signed=signed) for flag, signed in WRAP_FLAGS.items() if flag in flags
    )
    return result, too_far | any_of(~back.equals(x) for back in undone)


def compared(predicate: str, x: Any, y: Any) -> Bool:
    if predicate in ("eq", "ne"):
        return x.equals(y) if predicate == "eq" else ~x.equals(y)
    signed, relation = predicate[0] == "s", predicate[1:]
    holds = is_less(*((x, y) if relation in ("lt", "ge") else (y, x)), signed=signed)
    return holds if relation in ("lt", "gt") else ~holds


def extended(name: str, x: Any, y: Any) -> list[Bits]:
    x, y = as_bits(x), as_bits(y)
    if name == "addui_extended":
        return [x + y, bit((x + y).less(x, signed=False))]
    a, b = (number.resized(2 * x.width, signed=name == "mulsi_extended") for number in (x, y))
    return [COMBINING["muli"](x, y), (a * b).field(x.width, x.width)]


def resized(name: str, flags: set[str], x: Any, width: int) -> tuple[Bits, Bool]:
    x = as_bits(x)
    result = x.resized(width, signed=not name.endswith("ui"))
    undone = (result.resized(x.width, signed=signed) for flag, signed in WRAP_FLAGS.items() if flag in flags)
    return result, any_of(~back.equals(x) for back in undone)
