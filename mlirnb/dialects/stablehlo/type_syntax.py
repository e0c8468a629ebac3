"""The short ways in which StableHLO's ops write their types."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects.builtin import (
    ComplexType,
    FunctionType,
    TupleType,
)
from xdsl.ir import Attribute
from xdsl.parser import Parser
from xdsl.printer import Printer

from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring import Adaptor, OperationState, Piece
from mlirnb.ir.declaring.assembly_format import Signature, read_list
from mlirnb.ir.syntax import write_typed_operands
from mlirnb.ir.types import element_of, with_element


class ShortType(Signature):
    """The op's type as a function's, or only the result's type if those of the operands follow from it."""

    def __init__(self, operand_types: Callable[[Any, int], Sequence[Attribute]]) -> None:
        self.operand_types = operand_types
        """Takes the result's type and the number of operands."""

    def read(self, parser: Parser, state: OperationState) -> None:
        position = parser.pos
        if peek(parser).text == "(":
            return super().read(parser, state)
        result, count = parser.parse_type(), sum(map(len, state.operands.values()))
        type_ = FunctionType.from_lists(self.operand_types(result, count), [result])
        return self.assign(type_, state, position)

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        op = adaptor.op
        if tuple(self.operand_types(op.results[0].type, len(op.operands))) == tuple(op.operand_types):
            return printer.print_attribute(op.results[0].type)
        return super().write(printer, adaptor)


def _parts(complex_type: Attribute, count: int) -> list[Attribute]:
    element: Any = element_of(complex_type)
    return [
        with_element(complex_type, element.element_type if isinstance(element, ComplexType) else element)
    ] * count


def _members(tuple_type: Attribute, _: int) -> Sequence[Attribute]:
    return tuple_type.types.data if isinstance(tuple_type, TupleType) else ()


class SelectType(Signature):
    """The op's type as a function's, or the predicate's type and the one that the rest share."""

    def read(self, parser: Parser, state: OperationState) -> None:
        position = parser.pos
        if peek(parser).text == "(":
            return super().read(parser, state)
        predicate = parser.parse_type()
        parser.parse_punctuation(",", " and the type of the values to choose from")
        value = parser.parse_type()
        return self.assign(FunctionType.from_lists([predicate, value, value], [value]), state, position)

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        predicate, *values = *adaptor.op.operand_types, *adaptor.op.result_types
        if len(set(values)) == 1:
            return printer.print_list([predicate, values[0]], printer.print_attribute)
        return super().write(printer, adaptor)


class PassedThrough(Piece):
    """`%a, %b : type, type` for an op whose results have the types of its operands, or `()`."""

    def read(self, parser: Parser, state: OperationState) -> None:
        state.operands["operand"] = read_list(parser, parser.parse_optional_unresolved_operand)
        if state.operands["operand"]:
            parser.parse_punctuation(":")
            state.types["operand"] = state.types["res"] = read_list(parser, parser.parse_optional_type)
        else:
            parser.parse_punctuation("(")
            parser.parse_punctuation(")")

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        if not adaptor.op.operands:
            return printer.print_string("()")
        printer.print_string(" ")
        return write_typed_operands(printer, adaptor.op.operands)


TYPE_PIECES: dict[str, Piece] = {
    "type": ShortType(lambda result, count: [result] * count),
    "complex_type": ShortType(_parts),
    "tuple_type": ShortType(_members),
    "select_type": SelectType(),
    "passed_through": PassedThrough(),
}
