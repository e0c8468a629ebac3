"""Computing arith and math ops on constants. It shares no code with `reference/`, which judges it."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from xdsl.dialects import arith
from xdsl.ir import Operation

from mlirnb.dialects.arith import predicate_of
from mlirnb.ir.elements import Array, constant_of, dense
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import bit_width, dtype_of, element_of, is_float, is_scalar, is_vector
from mlirnb.passes.building import Builder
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
    "arith.extui": _unsigned(np.asarray),
    "arith.divf": operator.truediv,
    "arith.negf": operator.neg,
    "math.absf": np.abs,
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
FLOAT_COMPARISONS: dict[str, Fold] = {
    "oeq": operator.eq,
    "une": operator.ne,
    "one": lambda a, b: (a < b) | (a > b),
    **{f"o{name}": compare for name, compare in ORDERINGS.items()},
}
"""By the predicate of an `arith.cmpf`. Those for which NumPy has no operator are not folded."""
BY_PREDICATE = {"arith.cmpi": COMPARISONS, "arith.cmpf": FLOAT_COMPARISONS}
FOLDED_OPS = [*FOLDS, *BY_PREDICATE]
ON_BOOLEANS = ("arith.andi", "arith.ori", "arith.xori", "arith.select", "arith.extui")


def folded(op: Operation, operands: Sequence[Array]) -> Array:
    """What `op` gives for each element of `operands`. Raises `NoMatch` if that is not known here."""
    fold = BY_PREDICATE[op.name].get(predicate_of(op)) if op.name in BY_PREDICATE else FOLDS.get(op.name)
    if fold is None:
        raise NoMatch(f"{op.name} is not folded")
    if "roundingmode" in op.properties or (op.name == "arith.truncf" and bit_width(op.results[0]) < 32):
        raise NoMatch("NumPy may round it another way")
    for value in (*op.operands, *op.results):
        dtype, is_boolean = dtype_of(value), bit_width(value) == 1
        fills_its_bytes = dtype is not None and bit_width(value) == 8 * dtype.itemsize
        is_comparison = op.name in BY_PREDICATE and value is op.results[0]
        if not (fills_its_bytes or (is_boolean and (op.name in ON_BOOLEANS or is_comparison))):
            raise NoMatch(f"NumPy does not compute in {element_of(value)}")
    with np.errstate(all="ignore"):
        return np.asarray(fold(*map(np.asarray, operands))).astype(dtype_of(op.results[0]))


@pattern(on=FOLDED_OPS)
def fold_constants(op: Operation, rewriter: Rewriter) -> None:
    """Every operand is a constant, so the result is one too."""
    operands = []
    for operand in op.operands:
        array = constant_of(operand)
        if array is None:
            raise NoMatch(f"{name_of(operand)} is not a constant")
        operands.append(array)
    result = op.results[0]
    if is_vector(result):
        rewriter.replace(op, arith.ConstantOp(dense(result.type, folded(op, operands))))
    elif is_scalar(result):
        array = folded(op, operands)
        number = float(array) if is_float(result) else int(array)
        rewriter.replace_with(op, Builder(rewriter).constant(number, result.type).value)
    else:
        raise NoMatch("whole tensors are folded as linalg ops, by fold-constants")


fold_on_constants = replace(
    fold_constants, is_worth_trying=lambda op: constant_of(op.operands[0]) is not None
)
"""For passes that meet many ops which they need not say why they left."""
