"""Ops on numbers. Most have a twin in arith or math, and the rest are computed on integers without a width."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add, mul, sub
from typing import Any

import ml_dtypes
import numpy as np
from xdsl.dialects.builtin import i64
from xdsl.ir import Operation

from mlirnb.dialects.llvm.flags import flags_of
from mlirnb.dialects.llvm.layout import holds_pointers
from mlirnb.dialects.llvm.twins import TWINS, twin_of
from mlirnb.ir.types import bit_width, element_of, integer_range, is_float
from mlirnb.reference.failures import LeftOpen
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.encoding import from_bytes, to_bytes
from mlirnb.reference.llvm.values import (
    as_scalar,
    each_lane,
    is_undefined,
    poisoned,
    require_defined,
    undefined_lanes,
)
from mlirnb.reference.numbers import round_half_away, rounded, saturated, signed, unsigned, wrapped
from mlirnb.reference.poison import rules_for
from mlirnb.reference.scalars import rounded_in_mode, scalar_op
from mlirnb.reference.semantics import SEMANTICS, expect, semantics

DIVISIONS = {"llvm.sdiv", "llvm.udiv", "llvm.srem", "llvm.urem"}
ON_OFFSETS = {"llvm.add": add, "llvm.sub": sub, "llvm.mul": mul}
Function = Callable[..., Any]


def _with_poison(frame: Frame, op: Operation, operands: Sequence[Any], result: Any) -> Any:
    """Lanes are poison where an operand's are, or where the op broke one of its flags."""
    if not frame.judges:
        return result
    known: Any = frame.interpreter.rules  # pyright: ignore
    if op not in known:
        known[op] = rules_for(op)
    masks = [rule(twin_of(op) if op.name in TWINS else op, operands, result) for rule in known[op]]
    if (taken := undefined_lanes(frame, *(frame[x] for x in op.operands))) is not None:
        masks.append(taken)
    if is_float(op.results[0]) and "nsz" in flags_of(op):
        # Either sign is allowed, so a program that needs the usual one is wrong.
        result = np.where(result == 0, -result, result)
    return poisoned(frame, result, reduce(np.logical_or, masks)) if masks else result


def _addresses(pointers: Any) -> Any:
    return np.asarray(each_lane(lambda pointer: pointer.address, pointers), np.uint64).astype(np.int64)


@semantics(*TWINS, in_context=True)
def as_its_twin(frame: Frame, op: Operation, *operands: Any) -> Any:
    if op.name in ON_OFFSETS and type(operands[0]) is type(operands[1]) is np.int64:
        # Most ops of a lowered loop are these. No flag can be broken, and Python's integers are quicker.
        a, b = map(int, operands)
        if min(a, b, exact := ON_OFFSETS[op.name](a, b)) >= 0 and exact < 2**63 and op.results[0].type == i64:
            return np.int64(exact)
    if op.name in DIVISIONS:
        require_defined(frame, op.operands[1])
    if op.name == "llvm.srem":
        least, _ = integer_range(bit_width(op.results[0]))
        a, b = (signed(x, op.results[0]) for x in operands)
        expect((a != least) | (b != -1), "the quotient overflows")
    if op.name == "llvm.icmp" and holds_pointers(op.operands[0]):
        operands = tuple(map(_addresses, operands))
    twin = twin_of(op)
    return _with_poison(frame, op, operands, as_scalar(SEMANTICS[type(twin)].function(twin, *operands)))


def _lanewise(functions: dict[str, Function]) -> None:
    """Each takes the op and its operands. A tuple that it gives is a struct."""
    for name, function in functions.items():

        def meaning(frame: Frame, op: Operation, *operands: Any, function: Function = function) -> Any:
            return _with_poison(frame, op, operands, function(op, *operands))

        semantics(f"llvm.intr.{name}", in_context=True)(meaning)


def _exact(op: Operation, read: Function, operands: Sequence[Any]) -> list[Any]:
    return [np.asarray(read(x, op.operands[0])).astype(object) for x in operands]


def _with_overflow(read: Function, function: Function) -> Function:
    def meaning(op: Operation, *operands: Any) -> tuple[Any, Any]:
        exact = np.asarray(function(*_exact(op, read, operands)), object)
        result = wrapped(exact, op.operands[0])
        return result, np.asarray(_exact(op, read, [result])[0] != exact, bool)

    return meaning


def _saturating(read: Function, function: Function) -> Function:
    def meaning(op: Operation, *operands: Any) -> Any:
        low, high = integer_range(bit_width(op.results[0]), unsigned=read is unsigned)
        clamped = each_lane(
            lambda *xs: min(max(function(*map(int, xs)), low), high), *_exact(op, read, operands)
        )
        return wrapped(np.asarray(clamped, object), op.results[0])

    return meaning


def _on_integers(read: Function, function: Function) -> Function:
    """`function` takes the width, and then one lane of each operand."""

    def meaning(op: Operation, *operands: Any) -> Any:
        width = bit_width(op.operands[0])
        lanes = each_lane(lambda *xs: function(width, *map(int, xs)), *_exact(op, read, operands))
        return wrapped(np.asarray(lanes, object), op.results[0])

    return meaning


READERS = {"s": signed, "u": unsigned}
for _sign, _read in READERS.items():
    _lanewise({f"{_sign}{f.__name__}.with.overflow": _with_overflow(_read, f) for f in (add, sub, mul)})
    _lanewise({f"{_sign}{f.__name__}.sat": _saturating(_read, f) for f in (add, sub)})
    _lanewise({f"{_sign}shl.sat": _saturating(_read, lambda a, b: a << b % 256)})
    _lanewise({f"{_sign}cmp": _on_integers(_read, lambda width, a, b: (a > b) - (a < b))})

ON_BITS: dict[str, Function] = {
    "fshl": lambda width, high, low, by: (high << width | low) << by % width >> width,
    "fshr": lambda width, high, low, by: (high << width | low) >> by % width,
    "bitreverse": lambda width, x: int(f"{x:0{width}b}"[::-1], 2),
    "bswap": lambda width, x: int.from_bytes(x.to_bytes(width // 8, "big"), "little"),
}
_lanewise({name: _on_integers(unsigned, function) for name, function in ON_BITS.items()})


def _wide(x: Any) -> Any:
    return np.asarray(x).astype(np.float64)


def _to_integer(round_: Function) -> Function:
    return lambda op, x: saturated(round_(_wide(x)), op.results[0], as_unsigned=False)


def _split_exponent(op: Any, x: Any) -> tuple[Any, Any]:
    fraction, exponent = np.frexp(_wide(x))
    return rounded(fraction, op.operands[0]), wrapped(exponent, op.results[0].type.types.data[1])


def _is_in_classes(op: Any, x: Any) -> Any:
    """Bits 0 and 1 of the mask are the NaNs. Bits 2 to 9 run from -inf over the two zeros to +inf."""
    x, wanted = np.asarray(x), op.properties["bit"].value.data
    limits, size = ml_dtypes.finfo(x.dtype), abs(_wide(x))
    rank = (size > 0).astype(int) + (size >= float(limits.smallest_normal)) + np.isinf(size)
    is_quiet = x.view(f"u{x.itemsize}") >> (limits.nmant - 1) & 1
    position = np.where(np.isnan(size), is_quiet.astype(int), np.where(np.signbit(x), 5 - rank, 6 + rank))
    return wanted >> position & 1 == 1


def _in_both(*names: str) -> Function:
    return lambda op, x: tuple(scalar_op(name, element_of(op.operands[0]), 1)(x) for name in names)


_lanewise(
    {
        "exp10": lambda op, x: rounded(10.0 ** _wide(x), op.results[0]),
        "ldexp": lambda op, x, n: rounded(
            np.ldexp(_wide(x), np.clip(signed(n, op.operands[1]), -5000, 5000)), op.results[0]
        ),
        "frexp": _split_exponent,
        "sincos": _in_both("math.sin", "math.cos"),
        "is.fpclass": _is_in_classes,
        **dict.fromkeys(("lround", "llround"), _to_integer(round_half_away)),
        **dict.fromkeys(("lrint", "llrint"), _to_integer(np.rint)),
    }
)

ROUNDING_MODES = {0: "toward_zero", 1: "to_nearest_even", 2: "upward", 3: "downward", 4: "to_nearest_away"}
"""As llvm numbers them. Any other is whatever the processor is set to, which is to the nearest."""


def _narrowed(op: Any, x: Any) -> Any:
    return rounded_in_mode(
        x, op.results[0], ROUNDING_MODES.get(op.properties["roundingmode"].value.data, ROUNDING_MODES[1])
    )


_lanewise({"experimental.constrained.fptrunc": _narrowed})
_lanewise({"experimental.constrained.fpext": lambda op, x: rounded(x, op.results[0])})


@semantics("llvm.select", in_context=True)
def select(frame: Frame, op: Operation, condition: Any, if_true: Any, if_false: Any) -> Any:
    """The operand that is not chosen may be poison."""
    if np.ndim(condition):
        masks = (undefined_lanes(frame, x) for x in (if_true, if_false))
        lanes = np.where(condition, *(False if mask is None else mask for mask in masks))
        chosen = poisoned(frame, np.where(condition, if_true, if_false), lanes)
    else:
        chosen = if_true if condition else if_false
    if (lanes := frame.undefined(condition)) is not None and np.ndim(condition):
        lanes = lanes | (False if (own := undefined_lanes(frame, chosen)) is None else own)
    return poisoned(frame, chosen, lanes)


@semantics("llvm.freeze", in_context=True)
def freeze(frame: Frame, op: Operation, value: Any) -> Any:
    if frame.judges and is_undefined(frame, value):
        raise LeftOpen("llvm.freeze takes poison, and may give any value")
    return value


@semantics("llvm.bitcast", in_context=True)
def bitcast(frame: Frame, op: Operation, value: Any) -> Any:
    source, target = op.operands[0].type, op.results[0].type
    return value if holds_pointers(source) else from_bytes(frame, to_bytes(frame, value, source), target)


@semantics("llvm.ptrtoint", in_context=True)
def pointer_to_integer(frame: Frame, op: Operation, pointers: Any) -> Any:
    addresses = np.asarray(each_lane(frame.interpreter.addresses.address_of, pointers), object)
    return poisoned(frame, wrapped(addresses, op.results[0]), undefined_lanes(frame, pointers))


@semantics("llvm.inttoptr", in_context=True)
def integer_to_pointer(frame: Frame, op: Operation, numbers: Any) -> Any:
    space = frame.interpreter.addresses
    pointers = each_lane(lambda x: space.pointer_at(int(x) % 2**64), unsigned(numbers, op.operands[0]))
    return poisoned(frame, pointers, frame.undefined(numbers))


@semantics("llvm.intr.assume", in_context=True)
def assume(frame: Frame, op: Operation, condition: Any, *bundles: Any) -> None:
    """Like `memref.assume_alignment`, a promise in a bundle is not tested."""
    require_defined(frame, op.operands[0])
    expect(condition, "what it assumes does not hold")


UNCHANGED = "expect expect.with.probability ssa.copy threadlocal.address launder.invariant.group strip.invariant.group"


@semantics("llvm.addrspacecast", *(f"llvm.intr.{name}" for name in UNCHANGED.split()), in_context=True)
def unchanged(frame: Frame, op: Operation, value: Any, *hints: Any) -> Any:
    return value
