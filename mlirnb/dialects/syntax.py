"""Hand-written syntax, for the ops that are not declared by a row: TOSA's, and linalg's structured ops."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.parser import Parser
from xdsl.printer import Printer

from mlirnb.dialects.definitions import definition_of


@dataclass(frozen=True)
class Syntax:
    """Everything after an op's name. Without `read` or `write`, xDSL's own is used."""

    read: Callable[[Any, Parser], Operation] | None = None
    write: Callable[[Any, Printer], None] | None = None


SYNTAX: dict[type[Operation], Syntax] = {}


def split_properties(
    op_type: type[IRDLOperation], entries: dict[str, Attribute]
) -> tuple[dict[str, Attribute], dict[str, Attribute]]:
    """Sorts the entries of one `{…}` into the op's properties and its other attributes."""
    known = definition_of(op_type).properties
    return {k: v for k, v in entries.items() if k in known}, {
        k: v for k, v in entries.items() if k not in known
    }


def read_typed_operands(parser: Parser) -> Sequence[SSAValue]:
    """`%a, %b : type, type`, or nothing."""
    position = parser.pos
    names = parser.parse_optional_undelimited_comma_separated_list(
        parser.parse_optional_unresolved_operand, parser.parse_unresolved_operand
    )
    if not names:
        return []
    parser.parse_punctuation(":")
    types = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
    return parser.resolve_operands(names, types, position)


def write_typed_operands(printer: Printer, values: Sequence[SSAValue]) -> None:
    printer.print_list(values, printer.print_ssa_value)
    printer.print_string(" : ")
    printer.print_list((value.type for value in values), printer.print_attribute)


def read_result_types(parser: Parser) -> list[Attribute]:
    """`-> type`, `-> (type, type)`, or nothing."""
    if not parser.parse_optional_punctuation("->"):
        return []
    types = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type)
    if types is None:
        types = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
    return list(types)


def write_result_types(printer: Printer, types: Iterable[Attribute]) -> None:
    if types := list(types):
        printer.print_string(" -> (" if len(types) > 1 else " -> ")
        printer.print_list(types, printer.print_attribute)
        printer.print_string(")" if len(types) > 1 else "")
