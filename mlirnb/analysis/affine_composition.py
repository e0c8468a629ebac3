"""Reading index arithmetic as affine expressions in valid dimensions and symbols."""

from collections.abc import Sequence
from itertools import product

from xdsl.dialects import affine, arith, scf
from xdsl.ir import Block, Operation, OpResult, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr

from mlirnb.dialects.affine.validity import is_dimension, is_symbol
from mlirnb.dialects.arith import predicate_of
from mlirnb.dialects.index import INDEX_TWINS
from mlirnb.ir.affine_expressions import (
    ONE,
    BinaryKind,
    Constant,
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

OPPOSITE = {"min": "max", "max": "min", "": ""}
COMPARED = {"slt": "min", "sle": "min", "sgt": "max", "sge": "max"}
EXTREMES = {"arith.minsi": "min", "arith.maxsi": "max", "affine.min": "min", "affine.max": "max"}
DEEPEST, MOST_RESULTS = 64, 16
"""Past these, a value is taken as it is, if that is valid."""


class NotAffine(Exception):
    """Says why a value has no affine expression."""


class Composer:
    """Follows values back through the arithmetic that made them. What it stops at becomes an input of the map."""

    def __init__(self) -> None:
        self.dimensions: list[SSAValue] = []
        self.symbols: list[SSAValue] = []
        self._known: dict[tuple[SSAValue, str], list[AffineExpr] | NotAffine] = {}
        self._depth = 0

    def expressions(self, value: SSAValue, extreme: str = "") -> list[AffineExpr]:
        """One expression; or with `extreme`, those whose `min` or `max` the value is. Raises `NotAffine`."""
        if (value, extreme) not in self._known:
            self._depth += 1
            try:
                self._known[value, extreme] = self._composed(value, extreme)
            except NotAffine as failure:
                self._known[value, extreme] = self._as_input(value) or failure
            self._depth -= 1
        found = self._known[value, extreme]
        if isinstance(found, NotAffine):
            raise found
        return found

    def applied(self, map_: AffineMap, operands: Sequence[SSAValue]) -> list[AffineExpr]:
        """The results of a map, composed with the arithmetic behind its operands."""
        inputs = [self.expressions(operand)[0] for operand in operands]
        dimensions, symbols = inputs[: map_.num_dims], inputs[map_.num_dims :]
        return [simplify(substitute(result, dimensions, symbols)) for result in map_.results]

    def map_of(self, results: Sequence[AffineExpr]) -> tuple[AffineMap, list[SSAValue]]:
        """With the values to apply it to, leaving out those that cancelled."""
        used = {part for expression in results for part in expression.dfs()}
        dimensions = [x for i, x in enumerate(self.dimensions) if AffineDimExpr(i) in used]
        symbols = [x for i, x in enumerate(self.symbols) if AffineSymExpr(i) in used]
        # What stands for an unused input does not matter.
        new_dimensions = [
            AffineDimExpr(dimensions.index(x)) if x in dimensions else ONE for x in self.dimensions
        ]
        new_symbols = [AffineSymExpr(symbols.index(x)) if x in symbols else ONE for x in self.symbols]
        renumbered = tuple(substitute(result, new_dimensions, new_symbols) for result in results)
        return AffineMap(len(dimensions), len(symbols), renumbered), dimensions + symbols

    def symbol(self, value: SSAValue) -> AffineExpr:
        """Takes a valid symbol as it is."""
        if value not in self.symbols:
            self.symbols.append(value)
        return AffineSymExpr(self.symbols.index(value))

    def _as_input(self, value: SSAValue) -> list[AffineExpr] | None:
        if is_symbol(value):
            return [self.symbol(value)]
        if not is_dimension(value):
            return None
        if value not in self.dimensions:
            self.dimensions.append(value)
        return [AffineDimExpr(self.dimensions.index(value))]

    def _composed(self, value: SSAValue, extreme: str) -> list[AffineExpr]:
        if (number := constant_int(value)) is not None and abs(number) < 2**63:
            return [Constant(number)]
        if not isinstance(value, OpResult):
            raise NotAffine(_about_argument(value))
        if self._depth > DEEPEST:
            raise NotAffine(f"{name_of(value)} comes from a chain of more than {DEEPEST} ops")
        found = tightest(list(map(simplify, self._through(value.op, extreme))), extreme)
        if not all(map(is_semi_affine, found)):
            raise NotAffine(f"{name_of(value)} multiplies or divides by a value that varies")
        if len(found) > MOST_RESULTS or not all(map(is_modest, found)):
            raise NotAffine(f"the expression for {name_of(value)} is too large")
        return found

    def _through(self, op: Operation, extreme: str) -> list[AffineExpr]:
        name, result = INDEX_TWINS.get(op.name, op.name), name_of(op.results[0])
        if selected := _extreme_selected_by(op):
            own_extreme, operands = selected, op.operands[1:]
        else:
            own_extreme, operands = EXTREMES.get(name), op.operands
        if own_extreme == "min" and extreme != "min":
            raise NotAffine(f"{result} is a minimum, which is affine only as an upper bound")
        if own_extreme == "max" and extreme != "max":
            raise NotAffine(f"{result} is a maximum, which is affine only as a lower bound")
        if name in ("affine.apply", "affine.min", "affine.max"):
            return self.applied(op.properties["map"].data, op.operands)  # pyright: ignore
        if own_extreme:
            return [found for operand in operands for found in self.expressions(operand, extreme)]
        if name == "arith.addi":
            return self._plus(operands[0], self.expressions(operands[1], extreme), extreme)
        if name == "arith.subi":
            return self._plus(operands[0], self._times(operands[1], -1, extreme), extreme)
        if name == "arith.muli":
            return self._product(op, extreme)
        raise NotAffine(
            f"{result} comes from {op_name(op)}, which is not affine, inside a loop or a condition"
        )

    def _plus(self, value: SSAValue, terms: Sequence[AffineExpr], extreme: str) -> list[AffineExpr]:
        return [
            binary(BinaryKind.Add, own, term)
            for own, term in product(self.expressions(value, extreme), terms)
        ]

    def _product(self, op: Operation, extreme: str) -> list[AffineExpr]:
        left, right = op.operands
        for factor, other in ((left, right), (right, left)):
            if (number := constant_int(factor)) is not None:
                return self._times(other, number, extreme)
        factors = [self.expressions(operand)[0] for operand in (left, right)]
        if not any(isinstance(factor, Constant) for factor in factors):
            raise NotAffine(f"{name_of(op.results[0])} is a product in which neither factor is a constant")
        return [binary(BinaryKind.Mul, *factors)]

    def _times(self, value: SSAValue, factor: int, extreme: str) -> list[AffineExpr]:
        """A negative factor turns a minimum into a maximum."""
        found = self.expressions(value, OPPOSITE[extreme] if factor < 0 else extreme)
        return [binary(BinaryKind.Mul, expression, Constant(factor)) for expression in found]


def _extreme_selected_by(op: Operation) -> str | None:
    """`select(a < b, a, b)` is a minimum too, and `select(a < b, b, a)` a maximum."""
    if not isinstance(op, arith.SelectOp):
        return None
    comparison = op.cond.owner
    if not isinstance(comparison, arith.CmpiOp) or set(comparison.operands) != {op.lhs, op.rhs}:
        return None
    extreme = COMPARED.get(predicate_of(comparison))
    if extreme is None or comparison.lhs is op.lhs:
        return extreme
    return OPPOSITE[extreme]


def tightest(candidates: list[AffineExpr], extreme: str) -> list[AffineExpr]:
    """Of those that differ only by a constant, one decides."""
    kept: list[AffineExpr] = []
    for candidate in candidates:
        for position, other in enumerate(kept):
            gap = terms_of(binary(BinaryKind.Add, candidate, negated(other)))
            if gap.keys() <= {ONE}:
                lesser, greater = (candidate, other) if gap.get(ONE, 0) < 0 else (other, candidate)
                kept[position] = lesser if extreme == "min" else greater
                break
        else:
            kept.append(candidate)
    return kept


def is_modest(expression: AffineExpr) -> bool:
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
        return f"{name_of(value)} is the induction variable of an {holder.name}, which is not an affine loop"
    return f"{name_of(value)} is an argument of {op_name(holder) if holder else 'a block'}"
