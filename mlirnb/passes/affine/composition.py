"""Reading index arithmetic as affine expressions in valid dimensions and symbols."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from xdsl.dialects import affine, arith, scf
from xdsl.ir import Block, Operation, OpResult, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr

from mlirnb.dialects.affine.validity import is_dimension, is_symbol
from mlirnb.dialects.arithmetic import INDEX_TWINS, predicate_of
from mlirnb.ir.affine_expressions import (
    ONE,
    Constant,
    Kind,
    binary,
    is_semi_affine,
    negated,
    simplify,
    substitute,
    terms_of,
)
from mlirnb.ir.affine_syntax import MOST_OPERATORS
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.rewrite import NoMatch

OPPOSITE = {"min": "max", "max": "min", "": ""}
EXTREMES = {"arith.minsi": "min", "arith.maxsi": "max", "affine.min": "min", "affine.max": "max"}
DEEPEST, MOST_RESULTS = 64, 16
"""Past these, a value is taken as it is, if that is valid."""


class Composer:
    """Follows values back through the arithmetic that made them. What it stops at becomes an input of the map."""

    def __init__(self) -> None:
        self.dimensions: list[SSAValue] = []
        self.symbols: list[SSAValue] = []
        self._known: dict[tuple[SSAValue, str], list[AffineExpr] | NoMatch] = {}
        self._depth = 0

    def expressions(self, value: SSAValue, extreme: str = "") -> list[AffineExpr]:
        """One expression; or with `extreme`, those whose `min` or `max` the value is. Raises `NoMatch`."""
        if (value, extreme) not in self._known:
            self._depth += 1
            try:
                self._known[value, extreme] = self._composed(value, extreme)
            except NoMatch as refusal:
                self._known[value, extreme] = self._as_input(value) or refusal
            self._depth -= 1
        if isinstance(found := self._known[value, extreme], NoMatch):
            raise found
        return found

    def applied(self, map_: AffineMap, operands: Sequence[SSAValue]) -> list[AffineExpr]:
        inputs = [self.expressions(operand)[0] for operand in operands]
        return [
            simplify(substitute(e, inputs[: map_.num_dims], inputs[map_.num_dims :])) for e in map_.results
        ]

    def map_of(self, results: Sequence[AffineExpr]) -> tuple[AffineMap, list[SSAValue]]:
        """With the values to apply it to, leaving out those that cancelled."""
        used = {part for expression in results for part in expression.dfs()}
        dimensions = [x for i, x in enumerate(self.dimensions) if AffineDimExpr(i) in used]
        symbols = [x for i, x in enumerate(self.symbols) if AffineSymExpr(i) in used]
        renamed = (
            [AffineDimExpr(dimensions.index(x)) if x in dimensions else ONE for x in self.dimensions],
            [AffineSymExpr(symbols.index(x)) if x in symbols else ONE for x in self.symbols],
        )
        return AffineMap(
            len(dimensions), len(symbols), tuple(substitute(e, *renamed) for e in results)
        ), dimensions + symbols

    def _as_input(self, value: SSAValue) -> list[AffineExpr] | None:
        for is_valid, inputs, kind in (
            (is_symbol, self.symbols, AffineSymExpr),
            (is_dimension, self.dimensions, AffineDimExpr),
        ):
            if is_valid(value):
                inputs += [value] * (value not in inputs)
                return [kind(inputs.index(value))]
        return None

    def _composed(self, value: SSAValue, extreme: str) -> list[AffineExpr]:
        if (number := constant_int(value)) is not None and abs(number) < 2**63:
            return [Constant(number)]
        if not isinstance(value, OpResult):
            raise NoMatch(_about_argument(value))
        if self._depth > DEEPEST:
            raise NoMatch(f"{name_of(value)} comes from a chain of more than {DEEPEST} ops")
        found = _tightest(list(map(simplify, self._through(value.op, extreme))), extreme)
        if not all(map(is_semi_affine, found)):
            raise NoMatch(f"{name_of(value)} multiplies or divides by a value that varies")
        if len(found) > MOST_RESULTS or not all(map(_is_modest, found)):
            raise NoMatch(f"the expression for {name_of(value)} is too large")
        return found

    def _through(self, op: Operation, extreme: str) -> list[AffineExpr]:
        name, result = INDEX_TWINS.get(op.name, op.name), name_of(op.results[0])
        kind, operands = _selection(op) or (EXTREMES.get(name), op.operands)
        if kind and kind != extreme:
            fitting = {"min": "an upper", "max": "a lower"}[kind]
            raise NoMatch(f"{result} is a {kind}imum, which is affine only as {fitting} bound")
        if name in ("affine.apply", "affine.min", "affine.max"):
            return self.applied(op.properties["map"].data, op.operands)  # pyright: ignore
        if kind:
            return [e for operand in operands for e in self.expressions(operand, extreme)]
        if name in ("arith.addi", "arith.subi"):
            left, right = op.operands
            terms = (
                self.expressions(right, extreme) if name == "arith.addi" else self._times(right, -1, extreme)
            )
            return [binary(Kind.Add, *pair) for pair in product(self.expressions(left, extreme), terms)]
        if name == "arith.muli":
            for factor, other in (op.operands, op.operands[::-1]):
                if (number := constant_int(factor)) is not None:
                    return self._times(other, number, extreme)
            factors = [self.expressions(operand)[0] for operand in op.operands]
            if not any(isinstance(factor, Constant) for factor in factors):
                raise NoMatch(f"{result} is a product in which neither factor is a constant")
            return [binary(Kind.Mul, *factors)]
        raise NoMatch(f"{result} comes from {op_name(op)}, which is not affine, inside a loop or a condition")

    def _times(self, value: SSAValue, factor: int, extreme: str) -> list[AffineExpr]:
        """A negative factor turns a minimum into a maximum."""
        found = self.expressions(value, OPPOSITE[extreme] if factor < 0 else extreme)
        return [binary(Kind.Mul, expression, Constant(factor)) for expression in found]


def _selection(op: Operation) -> tuple[str, Sequence[SSAValue]] | None:
    """`select(a < b, a, b)` is a minimum too."""
    comparison: Any = op.operands[0].owner if isinstance(op, arith.SelectOp) else None
    if not isinstance(comparison, arith.CmpiOp) or set(comparison.operands) != set(op.operands[1:]):
        return None
    kind = {"sl": "min", "sg": "max"}.get(predicate_of(comparison)[:2])
    return kind and (kind if comparison.lhs is op.operands[1] else OPPOSITE[kind], op.operands[1:])  # pyright: ignore


def _tightest(candidates: list[AffineExpr], extreme: str) -> list[AffineExpr]:
    """Of those that differ only by a constant, one decides."""
    kept: list[AffineExpr] = []
    for candidate in candidates:
        for position, other in enumerate(kept):
            if (gap := terms_of(binary(Kind.Add, candidate, negated(other)))).keys() <= {ONE}:
                kept[position] = candidate if (gap.get(ONE, 0) < 0) == (extreme == "min") else other
                break
        else:
            kept.append(candidate)
    return kept


def _is_modest(expression: AffineExpr) -> bool:
    parts = list(expression.dfs())
    return len(parts) < MOST_OPERATORS and all(
        abs(part.value) < 2**63 for part in parts if isinstance(part, Constant)
    )


def _about_argument(value: SSAValue) -> str:
    block = value.owner
    assert isinstance(block, Block)
    holder = block.parent_op() or block.ops.first
    if isinstance(holder, scf.ForOp | affine.ForOp) and value is not block.args[0]:
        return f"{name_of(value)} is carried from one iteration to the next"
    if isinstance(holder, scf.ForOp | scf.ParallelOp):
        return f"{name_of(value)} is the counter of an {holder.name}, and only affine loops' counters are dimensions"
    return f"{name_of(value)} is an argument of {op_name(holder) if holder else 'a block'}"
