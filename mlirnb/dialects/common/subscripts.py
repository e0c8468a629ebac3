"""Affine expressions in which values stand, such as `%i + symbol(%n)`."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr
from xdsl.parser import Parser, UnresolvedOperand

from mlirnb.ir.affine_syntax import read_expression, show
from mlirnb.ir.labels import name_of


class Inputs:
    """The values in expressions such as `%i + symbol(%n)`, numbered as they come."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._dimensions: list[UnresolvedOperand] = []
        self._symbols: list[UnresolvedOperand] = []
        self._known: dict[tuple[str, int], AffineExpr] = {}

    def expression(self) -> AffineExpr:
        return read_expression(self._parser, self._value)

    def _value(self) -> AffineExpr:
        parser = self._parser
        is_symbol = parser.parse_optional_keyword("symbol") and parser.parse_punctuation("(")
        value = parser.parse_unresolved_operand("expected a number, a value such as %i, or symbol(%n)")
        if is_symbol:
            parser.parse_punctuation(")")
        key = (value.operand_name, value.index)
        if key not in self._known:
            values, kind = (self._symbols, AffineSymExpr) if is_symbol else (self._dimensions, AffineDimExpr)
            self._known[key] = kind(len(values))
            values.append(value)
        return self._known[key]

    @property
    def operands(self) -> list[UnresolvedOperand]:
        return self._dimensions + self._symbols

    def map(self, results: Sequence[AffineExpr]) -> AffineMapAttr:
        return AffineMapAttr(AffineMap(len(self._dimensions), len(self._symbols), tuple(results)))


def with_values(map_: AffineMap, values: Sequence[SSAValue]) -> list[str]:
    def name(leaf: Any) -> str:
        if isinstance(leaf, AffineSymExpr):
            return f"symbol({name_of(values[map_.num_dims + leaf.position])})"
        return name_of(values[leaf.position])

    return [show(expression, name) for expression in map_.results]


def input_count(map_: Any) -> int:
    return map_.num_dims + map_.num_symbols
