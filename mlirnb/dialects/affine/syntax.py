"""The pieces of affine ops' syntax in which values stand inside expressions or after maps."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from xdsl.dialects.builtin import AffineMapAttr, TensorType, i32
from xdsl.ir.affine import AffineConstantExpr, AffineExpr, AffineMap, AffineSymExpr
from xdsl.parser import Parser

from mlirnb.dialects.common.subscripts import Inputs, input_count, with_values
from mlirnb.ir.declaring import Adaptor, OperationState, Piece
from mlirnb.ir.elements import dense, integers
from mlirnb.ir.labels import name_of


class Subscripts(Piece):
    """`[%i + 1, symbol(%n)]`"""

    spells = ("map",)

    def read(self, parser: Parser, state: OperationState) -> None:
        inputs = Inputs(parser)
        results = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, inputs.expression)
        state.properties["map"], state.operands["indices"] = inputs.map(results), inputs.operands

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        printer.print_string(f"[{', '.join(with_values(adaptor.look_up('#map').data, adaptor['indices']))}]")


@dataclass
class Applied(Piece):
    """`#map(%i)[%n]`, for a map or a set."""

    property: str
    operands: str

    def __post_init__(self) -> None:
        self.spells = [self.property]

    def read(self, parser: Parser, state: OperationState) -> None:
        position = parser.pos
        state.properties[self.property] = parser.parse_attribute()
        space, value = state.look_up(f"#{self.property}").data, parser.parse_unresolved_operand
        dimensions = parser.parse_comma_separated_list(parser.Delimiter.PAREN, value)
        symbols = parser.parse_optional_comma_separated_list(parser.Delimiter.SQUARE, value) or []
        if (len(dimensions), len(symbols)) != (space.num_dims, space.num_symbols):
            parser.raise_error(
                f"this takes {space.num_dims} values in (…) and {space.num_symbols} in […]", position
            )
        state.operands[self.operands] = [*dimensions, *symbols]

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        attribute, names = adaptor.op.properties[self.property], list(map(name_of, adaptor[self.operands]))
        split = adaptor.look_up(f"#{self.property}").data.num_dims
        printer.print_attribute(attribute)
        dimensions, symbols = names[:split], names[split:]
        printer.print_string(f"({', '.join(dimensions)})")
        if symbols:
            printer.print_string(f"[{', '.join(symbols)}]")


@dataclass
class Bound(Applied):
    """A number, a symbol, or a map. `word` says how several results combine."""

    word: str
    SYMBOL = AffineMap(0, 1, (AffineSymExpr(0),))

    def read(self, parser: Parser, state: OperationState) -> None:
        position, combines = parser.pos, parser.parse_optional_keyword(self.word)
        if value := parser.parse_optional_unresolved_operand():
            state.properties[self.property] = AffineMapAttr(self.SYMBOL)
            state.operands[self.operands] = [value]
        elif (number := parser.parse_optional_integer(False)) is not None:
            state.properties[self.property] = AffineMapAttr(AffineMap.constant_map(number))
        else:
            super().read(parser, state)
            if len(state.properties[self.property].data.results) > 1 and not combines:
                parser.raise_error(f"a bound with several results needs '{self.word}' before it", position)

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        map_, values = adaptor.look_up(f"#{self.property}").data, adaptor[self.operands]
        if map_ == self.SYMBOL:
            printer.print_ssa_value(values[0])
        elif not values and len(map_.results) == 1 and isinstance(map_.results[0], AffineConstantExpr):
            printer.print_int(map_.results[0].value)
        else:
            if len(map_.results) > 1:
                printer.print_string(f"{self.word} ")
            super().write(printer, adaptor)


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

    def read(self, parser: Parser, state: OperationState) -> None:
        inputs = Inputs(parser)

        def group() -> list[AffineExpr]:
            if parser.parse_optional_keyword(self.word):
                return parser.parse_comma_separated_list(parser.Delimiter.PAREN, inputs.expression)
            return [inputs.expression()]

        groups = parser.parse_comma_separated_list(parser.Delimiter.PAREN, group)
        sizes = dense(TensorType(i32, [len(groups)]), list(map(len, groups)))
        state.properties |= zip(self.spells, (inputs.map([e for group in groups for e in group]), sizes))
        state.operands["map_operands"] += inputs.operands

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        map_, values, sizes = parallel_bounds(adaptor.op, self.side, adaptor["map_operands"])
        groups = grouped(with_values(map_, values), sizes)
        texts = (group[0] if len(group) == 1 else f"{self.word}({', '.join(group)})" for group in groups)
        printer.print_string(f"({', '.join(texts)})")
