"""Where an op on numbers gives poison: it broke one of its flags, or has no result for its operands."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from xdsl.ir import Operation

from mlirnb.dialects.common.flags import flags_of
from mlirnb.dialects.index import INDEX_TWINS
from mlirnb.dialects.llvm.twins import TWINS
from mlirnb.dialects.vector.rules import POISON
from mlirnb.ir.affine_expressions import expressions_of
from mlirnb.ir.elements import constant_of, integers
from mlirnb.ir.types import bit_width, integer_range, is_float, is_integer, rank_of
from mlirnb.reference.numbers import signed, unsigned

Rule = Callable[[Operation, Sequence[Any], Any], Any]
"""Takes an op, its operands and its result, and says which elements of the result are poison."""

UNBOUNDED = {
    "arith.addi": lambda a, b: a + b,
    "arith.subi": lambda a, b: a - b,
    "arith.muli": lambda a, b: a * b,
    "arith.shli": lambda a, b: a * 2 ** (b % 256),
    "arith.trunci": lambda a: a,
}
"""What the ops that may wrap would give if integers had no width."""


def _wraps(read: Callable[..., Any]) -> Rule:
    def rule(op: Operation, operands: Sequence[Any], result: Any) -> Any:
        is_small = bit_width(op.operands[0]) < 32 and op.name != "arith.shli"
        numbers = (np.asarray(read(x, op.operands[0])).astype(int if is_small else object) for x in operands)
        return UNBOUNDED[op.name](*numbers) != np.asarray(read(result, op.results[0])).astype(object)

    return rule


def _is_inexact(op: Operation, operands: Sequence[Any], result: Any) -> Any:
    read = signed if op.name.endswith("si") else unsigned
    a, b = (np.asarray(read(x, op.operands[0])).astype(object) for x in operands)
    return a % (2 ** (b % 256) if "shr" in op.name else b) != 0


def _meets(test: Callable[[Any], Any]) -> Rule:
    def rule(op: Operation, operands: Sequence[Any], result: Any) -> Any:
        pairs = zip([*operands, result], [*op.operands, op.results[0]])
        return reduce(np.logical_or, (test(x) for x, value in pairs if is_float(value)))

    return rule


def _shifts_too_far(op: Operation, operands: Sequence[Any], result: Any) -> Any:
    return unsigned(operands[1], op.results[0]) >= bit_width(op.results[0])


def _does_not_fit(op: Operation, operands: Sequence[Any], result: Any) -> Any:
    low, high = integer_range(bit_width(op.results[0]), unsigned=op.name == "arith.fptoui")
    whole = np.trunc(np.asarray(operands[0]).astype(np.float64))
    return ~((whole >= float(low)) & (whole < float(high + 1)))


def _casts_nan(op: Operation, operands: Sequence[Any], result: Any) -> Any:
    """TOSA calls the integer that a NaN gives unpredictable."""
    gives_number = is_integer(op.results[0]) and bit_width(op.results[0]) > 1
    return gives_number and is_float(op.operands[0]) and np.isnan(operands[0])


BY_FLAG: dict[str, Rule] = {
    "nsw": _wraps(signed),
    "nuw": _wraps(unsigned),
    "exact": _is_inexact,
    "disjoint": lambda op, operands, result: np.bitwise_and(*operands) != 0,
    "nneg": lambda op, operands, result: signed(operands[0], op.operands[0]) < 0,
    "is_zero_poison": lambda op, operands, result: operands[0] == 0,
    "is_int_min_poison": lambda op, operands, result: signed(result, op.results[0]) < 0,
    "nnan": _meets(np.isnan),
    "ninf": _meets(np.isinf),
}
BY_NAME: dict[str, Rule] = {
    **dict.fromkeys(("arith.shli", "arith.shrsi", "arith.shrui"), _shifts_too_far),
    **dict.fromkeys(("arith.fptosi", "arith.fptoui"), _does_not_fit),
    **dict.fromkeys(("llvm.intr.sshl.sat", "llvm.intr.ushl.sat"), _shifts_too_far),
    "tosa.cast": _casts_nan,
    "ub.poison": lambda op, operands, result: np.True_,
}


def _twin_name(op: Operation) -> str:
    return INDEX_TWINS.get(op.name) or TWINS.get(op.name, op.name)


def poison_flags(op: Operation) -> list[str]:
    """The flags of `op` that give poison when they are broken."""
    return sorted(flags_of(op) & BY_FLAG.keys())


def sources_of_poison(op: Operation) -> list[str]:
    """Its flags, and its name if some operands give poison."""
    if op.name == "llvm.getelementptr":
        return []  # Wherever its flags are broken, an access is out of bounds too, unless the pointer comes back.
    rule = BY_NAME.get(_twin_name(op))
    if rule is _shifts_too_far and (amount := constant_of(op.operands[1])) is not None:
        rule = rule if np.any(_shifts_too_far(op, [None, amount], None)) else None
    return [*poison_flags(op), op.name] if rule in (_shifts_too_far, _does_not_fit) else poison_flags(op)


def rules_for(op: Operation) -> list[Rule]:
    own = BY_NAME.get(_twin_name(op))
    return [BY_FLAG[flag] for flag in poison_flags(op)] + ([own] if own else [])


def poisoned_lanes(op: Operation) -> Any:
    """Those for which a vector op names the position -1, or `None`."""
    if op.name == "vector.shuffle":
        chosen = np.array(integers(op, "mask")) == POISON
        return chosen.reshape(-1, *[1] * (rank_of(op.results[0]) - 1))
    if op.name in ("vector.extract", "vector.insert") and POISON in integers(op, "static_position"):
        return np.True_
    return None


def overflows(map_: Any, operands: Sequence[Any]) -> bool:
    """Whether any part of an affine map or set leaves the range of an index."""
    if any(map(np.ndim, operands)) or all(abs(int(x)) < 2**31 for x in operands):
        return False
    numbers, (least, greatest) = list(map(int, operands)), integer_range(64)
    parts = (part for whole in expressions_of(map_) for part in whole.dfs())
    values = (part.eval(numbers[: map_.num_dims], numbers[map_.num_dims :]) for part in parts)
    try:
        return any(not least <= value <= greatest for value in values)
    except ZeroDivisionError:
        return False  # The op itself will say so.
