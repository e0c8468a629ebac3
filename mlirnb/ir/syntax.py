"""Reads and writes an op by the assembly format in its row, and has parts for the hand-written ones."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any

from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.parser import Parser
from xdsl.printer import Printer

from mlirnb.ir.declaring import DECLARATIONS, Syntax
from mlirnb.ir.declaring.assembly_format import assembly_format_of
from mlirnb.ir.declaring.newer import TAKE_ANY_DICTIONARY, newer_entries

DEFAULT_DIALECTS = {
    "builtin.module": "builtin",
    "func.func": "func",
    "transform.sequence": "transform",
    "transform.with_pdl_patterns": "transform",
}
"""Directly inside these ops, MLIR leaves that dialect out of a name, unless what remains has a dot."""


def read_custom(op_type: type[Operation], parser: Parser) -> Operation:
    """Everything after the op's name."""
    declaration = DECLARATIONS.get(op_type.name)
    syntax = declaration.assembly_format if declaration else Syntax()
    if isinstance(syntax, str):
        return assembly_format_of(op_type.name).read(parser)
    return syntax.read(op_type, parser) if syntax.read else op_type.parse(parser)


def custom_writer(op: Operation) -> Callable[[Operation, Printer], None] | None:
    """What prints the op from its name on. `None` if that is left to xDSL."""
    declaration = DECLARATIONS.get(op.name)
    if declaration is None:
        return None
    if not declaration.fits_format(op) or _needs_generic_form(op):
        return write_generic
    if isinstance(declaration.assembly_format, str):
        return _write_declared
    write = declaration.assembly_format.write
    return partial(_write_by_hand, write) if write else None


def _needs_generic_form(op: Operation) -> bool:
    """No other would carry a newer property to MLIR 22 and 24 alike."""
    return bool(newer_entries(op.name, op.attributes)) and op.name not in TAKE_ANY_DICTIONARY


def _printed_name(op: Operation) -> str:
    dialect, _, own = op.name.partition(".")
    holder = op.parent_op()
    around = DEFAULT_DIALECTS.get(holder.name) if holder else "builtin"
    return own if around == dialect and "." not in own else op.name


def _write_declared(op: Operation, printer: Printer) -> None:
    printer.print_string(_printed_name(op))
    assembly_format_of(op.name).write(printer, op)


def write_generic(op: Operation, printer: Printer) -> None:
    printer.print_string_literal(op.name)
    printer.print_op_with_default_format(op)


def _write_by_hand(write: Callable[[Any, Printer], None], op: Operation, printer: Printer) -> None:
    printer.print_string(_printed_name(op))
    write(op, printer)


def property_names(op_type: type[Operation]) -> Collection[str]:
    if declaration := DECLARATIONS.get(op_type.name):
        is_complete = declaration.checked_by == "signature"
        return declaration.properties if is_complete else declaration.definition.properties
    return op_type.get_irdl_definition().properties if issubclass(op_type, IRDLOperation) else ()


def complete_properties(op: Operation) -> None:
    """In generic form, a property may stand among the attributes, and one with a default may be left out."""
    known = property_names(type(op))
    defaults = DECLARATIONS[op.name].stored_defaults if op.name in DECLARATIONS else {}
    misplaced = [name for name in op.attributes if name in known and name not in op.properties]
    op.properties = defaults | op.properties | {name: op.attributes.pop(name) for name in misplaced}
    if op.name in DECLARATIONS:
        op.properties = DECLARATIONS[op.name].modernized(op.properties)


def split_properties(
    op_type: type[Operation], entries: dict[str, Attribute]
) -> tuple[dict[str, Attribute], dict[str, Attribute]]:
    """Sorts the entries of one `{…}` into the op's properties and its other attributes."""
    known = property_names(op_type)
    properties = {name: value for name, value in entries.items() if name in known}
    attributes = {name: value for name, value in entries.items() if name not in known}
    return properties, attributes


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
