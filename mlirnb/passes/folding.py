"""Computing arith and math ops on constants. It shares no code with `reference/`, which judges it."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from xdsl.dialects import arith
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.dialects.arith import predicate_of
from mlirnb.dialects.index import INDEX_TWINS
from mlirnb.ir.elements import Array, constant_of, dense
from mlirnb.ir.types import (
    bit_width,
    dtype_of,
    element_of,
    integer_range,
    is_float,
    is_integer,
    is_scalar,
    is_static,
    is_tensor,
)
from mlirnb.passes.building import Builder
from mlirnb.passes.building.matching import match_constant
from mlirnb.rewrite import NoMatch, Rewriter, pattern

Fold = Callable[..., Any]


def _unsigned(fold: Fold) -> Fold:
    return lambda *operands: fold(*(x.view(f"u{x.itemsize}") for x in operands))


def _division(fold: Fold) -> Fold:
    def checked(a: Array, b: Array) -> Array:
        if not b.all() or ((b == -1) & (a == np.iinfo(a.dtype).min)).any():
            raise NoMatch("the division is undefined, which is for the running program to report")
        return fold(a, b)

    return checked


def _shift(fold: Fold) -> Fold:
    def checked(a: Array, b: Array) -> Array:
        if ((b < 0) | (b >= 8 * a.itemsize)).any():
            raise NoMatch("it shifts by more than the width")
        return fold(a, b)

    return checked


def _divide_upwards(a: Array, b: Array) -> Array:
    return np.where(a % b == 0, a // b, a // b + 1)


def _to_integer(op: Operation, numbers: Array) -> Array:
    least, greatest = integer_range(bit_width(op.results[0]), unsigned=op.name == "arith.fptoui")
    whole = np.trunc(numbers.astype(float))
    if not ((whole >= float(least)) & (whole < float(greatest + 1))).all():
        raise NoMatch(f"the number does not fit {element_of(op.results[0])}")
    return whole.astype(np.int64 if least else np.uint64)


def _extreme(choose: Fold, is_first: Fold) -> Fold:
    """NumPy takes either zero, where MLIR puts -0.0 below 0.0."""
    return lambda a, b: np.where(a == b, np.where(is_first(np.signbit(a)), a, b), choose(a, b))


FOLDS: dict[str, Fold] = {
    **dict.fromkeys(("arith.addi", "arith.addf"), operator.add),
    **dict.fromkeys(("arith.subi", "arith.subf"), operator.sub),
    **dict.fromkeys(("arith.muli", "arith.mulf"), operator.mul),
    **{f"arith.{name}": np.asarray for name in ("extsi", "trunci", "index_cast", "extf", "truncf", "sitofp")},
    "arith.andi": operator.and_,
    "arith.ori": operator.or_,
    "arith.xori": operator.xor,
    "arith.maxsi": np.maximum,
    "arith.maxui": _unsigned(np.maximum),
    "arith.select": np.where,
    "arith.minsi": np.minimum,
    "arith.minui": _unsigned(np.minimum),
    **{f"arith.{name}": _unsigned(np.asarray) for name in ("extui", "index_castui", "uitofp")},
    "arith.maximumf": _extreme(np.maximum, operator.invert),
    "arith.minimumf": _extreme(np.minimum, np.asarray),
    "arith.divf": operator.truediv,
    "arith.negf": operator.neg,
    "math.absf": np.abs,
    "math.absi": np.abs,
    "math.sqrt": np.sqrt,
    "math.sin": lambda x: np.sin(x.astype(float)),
    "math.cos": lambda x: np.cos(x.astype(float)),
    "math.rsqrt": lambda x: x.dtype.type(1) / np.sqrt(x),
    "math.powf": lambda x, y: np.power(x.astype(float), y.astype(float)),
    "arith.divsi": _division(lambda a, b: (a - np.fmod(a, b)) // b),
    "arith.remsi": _division(np.fmod),
    "arith.floordivsi": _division(operator.floordiv),
    "arith.ceildivsi": _division(_divide_upwards),
    "arith.divui": _unsigned(_division(operator.floordiv)),
    "arith.ceildivui": _unsigned(_division(_divide_upwards)),
    "arith.remui": _unsigned(_division(operator.mod)),
    "arith.shli": _shift(operator.lshift),
    "arith.shrsi": _shift(operator.rshift),
    "arith.shrui": _unsigned(_shift(operator.rshift)),
}
ORDERINGS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
COMPARISONS: dict[str, Fold] = {
    "eq": operator.eq,
    "ne": operator.ne,
    **{f"s{name}": compare for name, compare in ORDERINGS.items()},
    **{f"u{name}": _unsigned(compare) for name, compare in ORDERINGS.items()},
}
"""By the predicate of an `arith.cmpi`."""
ORDERED = {"eq": operator.eq, "ne": lambda a, b: (a < b) | (a > b), **ORDERINGS}


def _unordered(a: Array, b: Array) -> Array:
    return np.isnan(a) | np.isnan(b)


def _or_unordered(compare: Fold) -> Fold:
    return lambda a, b: compare(a, b) | _unordered(a, b)


FLOAT_COMPARISONS: dict[str, Fold] = {
    **{f"o{name}": compare for name, compare in ORDERED.items()},
    **{f"u{name}": _or_unordered(compare) for name, compare in ORDERED.items()},
    "uno": _unordered,
    "ord": lambda a, b: ~_unordered(a, b),
}
"""By the predicate of an `arith.cmpf`."""
BY_PREDICATE = {"arith.cmpi": COMPARISONS, "index.cmp": COMPARISONS, "arith.cmpf": FLOAT_COMPARISONS}
TO_INTEGER = ("arith.fptosi", "arith.fptoui")
FOLDED_OPS = [*FOLDS, *BY_PREDICATE, *TO_INTEGER, *INDEX_TWINS]


def _fold_of(op: Operation) -> Fold | None:
    if op.name in BY_PREDICATE:
        return BY_PREDICATE[op.name].get(predicate_of(op))
    return partial(_to_integer, op) if op.name in TO_INTEGER else FOLDS.get(INDEX_TWINS.get(op.name, op.name))


def _has_spare_bits(value: SSAValue) -> bool:
    return is_integer(value) and bit_width(value) not in (8, 16, 32, 64)


def _extended(numbers: Array, width: int, *, unsigned: bool) -> Array:
    """The low `width` bits of each, as 64 bits."""
    return numbers.astype(np.uint64 if unsigned else np.int64) << (64 - width) >> (64 - width)


def folded(op: Operation, operands: Sequence[Array]) -> Array:
    """What `op` gives for each element of `operands`. Raises `NoMatch` if that is not known here."""
    if (fold := _fold_of(op)) is None:
        raise NoMatch(f"{op.name} is not folded")
    result = op.results[0]
    if "roundingmode" in op.properties or (op.name == "arith.truncf" and bit_width(result) < 32):
        raise NoMatch("NumPy may round it another way")
    for value in (*op.operands, *op.results):
        if (dtype := dtype_of(value)) is None or (is_float(value) and bit_width(value) != 8 * dtype.itemsize):
            raise NoMatch(f"NumPy does not compute in {element_of(value)}")
    unsigned = "ui" in op.name or (op.name == "arith.cmpi" and predicate_of(op).startswith("u"))
    arrays = [
        _extended(array, bit_width(value), unsigned=unsigned) if _has_spare_bits(value) else array
        for value, array in zip(op.operands, map(np.asarray, operands))
    ]
    with np.errstate(all="ignore"):
        numbers = np.asarray(fold(*map(np.asarray, arrays)))
        if _has_spare_bits(result):
            numbers = _extended(numbers, bit_width(result), unsigned=False)
        return np.asarray(numbers).astype(dtype_of(result))


def compact(numbers: Array) -> Array:
    """A splat as its one number, so that it stays small."""
    return numbers if any(numbers.strides) or not numbers.size else np.asarray(numbers.flat[0])


def constant_with(b: Builder, numbers: Array, type_: Attribute) -> SSAValue:
    if is_scalar(type_):
        return b.constant(float(numbers) if is_float(type_) else int(numbers), type_).value
    return b.insert(arith.ConstantOp(dense(type_, numbers))).result


@pattern(on=FOLDED_OPS)
def fold_constants(op: Operation, rewriter: Rewriter) -> None:
    """Every operand is a constant, so the result is one too."""
    operands = [compact(match_constant(operand)) for operand in op.operands]
    result = op.results[0]
    if not is_static(result):
        raise NoMatch(f"a constant cannot have the type {result.type}")
    rewriter.replace_with(op, constant_with(Builder(rewriter), folded(op, operands), result.type))


fold_on_constants = replace(
    fold_constants,
    is_worth_trying=lambda op: not is_tensor(op.results[0]) and constant_of(op.operands[0]) is not None,
)
"""For passes that meet many ops which they need not say why they left, and that fold tensors as linalg ops."""
