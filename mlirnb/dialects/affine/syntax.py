"""The pieces of affine ops' syntax in which values stand inside expressions or after maps."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from xdsl.dialects.builtin import AffineMapAttr, TensorType, i32
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr
from xdsl.parser import Parser, UnresolvedOperand

from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.affine_syntax import read_expression, show
from mlirnb.ir.declaring import Adaptor, OperationState, Piece
from mlirnb.ir.elements import dense, integers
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
        if (key := (value.operand_name, value.index)) not in self._known:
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
        is_symbol = isinstance(leaf, AffineSymExpr)
        text = name_of(values[leaf.position + map_.num_dims * is_symbol])
        return f"symbol({text})" if is_symbol else text

    return [show(expression, name) for expression in map_.results]


def input_count(map_: Any) -> int:
    return map_.num_dims + map_.num_symbols


class Subscripts(Piece):
    """`[%i + 1, symbol(%n)]`"""

    spells = ("map",)

    def read(self, parser: Parser, draft: OperationState) -> None:
        inputs = Inputs(parser)
        results = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, inputs.expression)
        draft.properties["map"], draft.operands["indices"] = inputs.map(results), inputs.operands

    def write(self, printer: Any, parts: Adaptor) -> None:
        printer.print_string(f"[{', '.join(with_values(parts.look_up('#map').data, parts['indices']))}]")


@dataclass
class Applied(Piece):
    """`#map(%i)[%n]`, for a map or a set."""

    property: str
    operands: str

    def __post_init__(self) -> None:
        self.spells = [self.property]

    def read(self, parser: Parser, draft: OperationState) -> None:
        position, draft.properties[self.property] = parser.pos, parser.parse_attribute()
        space, value = draft.look_up(f"#{self.property}").data, parser.parse_unresolved_operand
        dimensions = parser.parse_comma_separated_list(parser.Delimiter.PAREN, value)
        symbols = parser.parse_optional_comma_separated_list(parser.Delimiter.SQUARE, value) or []
        if (len(dimensions), len(symbols)) != (space.num_dims, space.num_symbols):
            parser.raise_error(
                f"this takes {space.num_dims} values in (…) and {space.num_symbols} in […]", position
            )
        draft.operands[self.operands] = [*dimensions, *symbols]

    def write(self, printer: Any, parts: Adaptor) -> None:
        attribute, names = parts.op.properties[self.property], list(map(name_of, parts[self.operands]))
        split = parts.look_up(f"#{self.property}").data.num_dims
        printer.print_attribute(attribute)
        printer.print_string(
            f"({', '.join(names[:split])})" + f"[{', '.join(names[split:])}]" * bool(names[split:])
        )


@dataclass
class Bound(Applied):
    """A number, a symbol, or a map. `word` says how several results combine."""

    word: str
    SYMBOL = AffineMap(0, 1, (AffineSymExpr(0),))

    def read(self, parser: Parser, draft: OperationState) -> None:
        position, combines = parser.pos, parser.parse_optional_keyword(self.word)
        if value := parser.parse_optional_unresolved_operand():
            draft.properties[self.property], draft.operands[self.operands] = (
                AffineMapAttr(self.SYMBOL),
                [value],
            )
        elif (number := parser.parse_optional_integer(False)) is not None:
            draft.properties[self.property] = AffineMapAttr(AffineMap.constant_map(number))
        else:
            super().read(parser, draft)
            if len(draft.properties[self.property].data.results) > 1 and not combines:
                parser.raise_error(f"a bound with several results needs '{self.word}' before it", position)

    def write(self, printer: Any, parts: Adaptor) -> None:
        map_, values = parts.look_up(f"#{self.property}").data, parts[self.operands]
        if map_ == self.SYMBOL:
            printer.print_ssa_value(values[0])
        elif not values and len(map_.results) == 1 and isinstance(map_.results[0], Constant):
            printer.print_int(map_.results[0].value)
        else:
            printer.print_string(f"{self.word} " * (len(map_.results) > 1))
            super().write(printer, parts)


def parallel_bounds(
    op: Any, side: str, values: Sequence[Any]
) -> tuple[AffineMap, Sequence[Any], Sequence[int]]:
    """Of an `affine.parallel`: the map of one side, its share of the operands, and how many results each loop has."""
    map_, split = op.properties[f"{side}BoundsMap"].data, input_count(op.properties["lowerBoundsMap"].data)
    return map_, values[:split] if side == "lower" else values[split:], integers(op, f"{side}BoundsGroups")


def grouped(results: Sequence[Any], sizes: Sequence[int]) -> list[list[Any]]:
    supply = iter(results)
    return [list(islice(supply, size)) for size in sizes]


class ParallelBounds(Piece):
    """`(0, max(%i, 2))`"""

    def __init__(self, side: str, word: str) -> None:
        self.side, self.word, self.spells = side, word, [f"{side}BoundsMap", f"{side}BoundsGroups"]

    def read(self, parser: Parser, draft: OperationState) -> None:
        inputs = Inputs(parser)

        def group() -> list[AffineExpr]:
            if parser.parse_optional_keyword(self.word):
                return parser.parse_comma_separated_list(parser.Delimiter.PAREN, inputs.expression)
            return [inputs.expression()]

        groups = parser.parse_comma_separated_list(parser.Delimiter.PAREN, group)
        sizes = dense(TensorType(i32, [len(groups)]), list(map(len, groups)))
        draft.properties |= zip(self.spells, (inputs.map([e for group in groups for e in group]), sizes))
        draft.operands["map_operands"] += inputs.operands

    def write(self, printer: Any, parts: Adaptor) -> None:
        map_, values, sizes = parallel_bounds(parts.op, self.side, parts["map_operands"])
        groups = grouped(with_values(map_, values), sizes)
        texts = (group[0] if len(group) == 1 else f"{self.word}({', '.join(group)})" for group in groups)
        printer.print_string(f"({', '.join(texts)})")
