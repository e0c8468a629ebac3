"""TOSA's assembly formats. They read MLIR 22's `{axis = 0 : i32}` and LLVM 24's `axis(0)`, and print the first."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import (
    BoolAttr,
    DenseArrayBase,
    IntegerAttr,
    StringAttr,
    TensorType,
    UnitAttr,
    i32,
    i64,
)
from xdsl.dialects.utils import parse_assignment, print_assignment
from xdsl.ir import Attribute, Block, Operation
from xdsl.parser import Parser
from xdsl.printer import Printer

from mlirnb.dialects.tosa.attributes import CHOICES
from mlirnb.ir.amendments import peek, resume_from
from mlirnb.ir.choices import Choice
from mlirnb.ir.declaring import DECLARATIONS, Syntax
from mlirnb.ir.declaring.assembly_format import properties_read_by
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, PropertyType
from mlirnb.ir.elements import dense, integers
from mlirnb.ir.retired import OLDER_TOSA
from mlirnb.ir.syntax import (
    read_result_types,
    read_typed_operands,
    split_properties,
    write_result_types,
    write_typed_operands,
)
from mlirnb.ir.types import DYNAMIC, element_of, index, shape_of
from mlirnb.support.errors import suggestion


def _read_entry(parser: Parser) -> tuple[str, Attribute]:
    """One `name = value` of a dictionary, where an enumeration may be a bare keyword."""
    name = parser.parse_identifier_or_str_literal()
    if not parser.parse_optional_punctuation("="):
        return name, UnitAttr()
    if (value := parser.parse_optional_attribute()) is not None:
        return name, value
    if name not in CHOICES:
        parser.raise_error(f"expected a value for {name}")
    return name, CHOICES[name](CHOICES[name].parse_keyword(parser))


def _read_clause(name: str, type_: PropertyType, parser: Parser) -> Attribute:
    """The value in LLVM 24's `name(value)` or `name<KEYWORD>`."""
    if name in CHOICES:
        return CHOICES[name](CHOICES[name].parse_parameter(parser))
    with parser.in_parens():
        if name == "axis":
            return IntegerAttr(parser.parse_integer(), i32)
        if type_.constraint is BoolAttr:
            return BoolAttr.from_bool(parser.parse_boolean())
        listed = parser.parse_optional_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_integer)
        if listed is None:
            return parser.parse_attribute()
        return DenseArrayBase.from_list(i32 if name == "perms" else i64, listed)


def _read(op_type: Any, parser: Parser) -> Operation:
    names = parser.parse_optional_undelimited_comma_separated_list(
        parser.parse_optional_unresolved_operand, parser.parse_unresolved_operand
    )
    entries: dict[str, Attribute] = {}
    known, position = properties_read_by(DECLARATIONS[op_type.name]), parser.pos
    while (name := parser.parse_optional_identifier()) is not None:
        if name not in known and peek(parser).text not in ("(", "<"):
            resume_from(parser, position)  # It is no clause, and may well be the next op.
            break
        if name not in known:
            parser.raise_error(f"{op_type.name} has no attribute {name}{suggestion(name, known)}", position)
        entries[name] = _read_clause(name, known[name].type, parser)
        position = parser.pos
    entries.update(
        parser.parse_optional_comma_separated_list(parser.Delimiter.BRACES, lambda: _read_entry(parser)) or ()
    )
    if not parser.parse_optional_punctuation(":"):
        parser.raise_error("expected ',' and another operand, or ':' and the op's type")
    position = parser.pos
    signature = parser.parse_function_type()
    properties, attributes = split_properties(op_type, entries)
    return op_type.create(
        operands=parser.resolve_operands(names or [], signature.inputs.data, position),
        result_types=signature.outputs.data,
        properties=properties,
        attributes=attributes,
    )


def _write(op: Operation, printer: Printer) -> None:
    # MLIR reads the dictionary of such an op by hand, and wants a value for each name.
    has_keywords = bool(CHOICES.keys() & DECLARATIONS[op.name].properties.keys())

    def write_entry(entry: tuple[str, Attribute]) -> None:
        name, value = entry
        printer.print_identifier_or_string_literal(name)
        if isinstance(value, Choice):
            printer.print_string(f" = {value.data}")
        elif has_keywords or not isinstance(value, UnitAttr):
            printer.print_string(" = ")
            printer.print_attribute(value)

    if op.operands:
        printer.print_string(" ")
    printer.print_list(op.operands, printer.print_ssa_value)
    entries = op.properties | op.attributes
    if entries.get("nan_mode") == PROPERTY_TYPES["nan_mode"].default:
        del entries["nan_mode"]
    if entries:
        with printer.delimited(" {", "}"):
            printer.print_list(sorted(entries.items()), write_entry)
    printer.print_string(" : ")
    printer.print_function_type(op.operand_types, op.result_types)


def _read_assignments(parser: Parser) -> tuple[Sequence[Any], Sequence[Any]]:
    """`(%argument = %value, …)`, as the arguments and the values."""
    pairs = (
        parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, lambda: parse_assignment(parser))
        or []
    )
    return [argument for argument, _ in pairs], [value for _, value in pairs]


def _write_assignments(printer: Printer, block: Block, values: Sequence[Any]) -> None:
    with printer.delimited(" (", ")"):
        printer.print_list(zip(block.args, values), lambda pair: print_assignment(printer, *pair))


def _read_cond_if(op_type: Any, parser: Parser) -> Operation:
    position, condition = parser.pos, parser.parse_unresolved_operand()
    _, values = _read_assignments(parser)
    if not parser.parse_optional_punctuation(":"):
        parser.raise_error(f"expected ':' and the condition's type. {OLDER_TOSA}")
    types = [parser.parse_type()]
    types += parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type) or []
    result_types, regions = read_result_types(parser), [parser.parse_region()]
    parser.parse_keyword("else")
    return op_type.create(
        operands=parser.resolve_operands([condition, *values], types, position),
        result_types=result_types,
        regions=[*regions, parser.parse_region()],
        attributes=parser.parse_optional_attr_dict(),
    )


def _write_cond_if(op: Operation, printer: Printer) -> None:
    condition, *values = op.operands
    printer.print_string(" ")
    printer.print_ssa_value(condition)
    if values:
        _write_assignments(printer, op.regions[0].block, values)
    printer.print_string(" : ")
    printer.print_attribute(condition.type)
    if values:
        printer.print_string(" ")
        printer.print_function_type(op.operand_types[1:], op.result_types)
    else:
        write_result_types(printer, op.result_types)
    for separator, region in zip((" ", " else "), op.regions):
        printer.print_string(separator)
        printer.print_region(region)
    printer.print_op_attributes(op.attributes)


def _read_while_loop(op_type: Any, parser: Parser) -> Operation:
    position = parser.pos
    arguments, values = _read_assignments(parser)
    parser.parse_punctuation(":")
    signature = parser.parse_function_type()
    operands = parser.resolve_operands(values, signature.inputs.data, position)
    condition = parser.parse_region([a.resolve(t) for a, t in zip(arguments, signature.inputs)])
    parser.parse_keyword("do")
    regions = [condition, parser.parse_region()]
    attributes = parser.parse_optional_attr_dict_with_keyword()
    return op_type.create(
        operands=operands,
        result_types=signature.outputs.data,
        regions=regions,
        attributes=attributes.data if attributes else {},
    )


def _write_while_loop(op: Operation, printer: Printer) -> None:
    _write_assignments(printer, op.regions[0].block, op.operands)
    printer.print_string(" : ")
    printer.print_function_type(op.operand_types, op.result_types)
    printer.print_string(" ")
    printer.print_region(op.regions[0], print_entry_block_args=False)
    printer.print_string(" do ")
    printer.print_region(op.regions[1])
    printer.print_op_attributes(op.attributes, print_keyword=True)


def _read_variable(op_type: Any, parser: Parser) -> Operation:
    visibility = parser.parse_optional_str_literal()
    properties: dict[str, Attribute] = {"sym_name": parser.parse_symbol_name()}
    attributes = parser.parse_optional_attr_dict()
    if visibility is not None:
        attributes["sym_visibility"] = StringAttr(visibility)
    if parser.parse_optional_punctuation("="):
        value: Any = parser.parse_attribute()
        properties["initial_value"], type_ = value, value.type
    else:
        parser.parse_punctuation(":")
        type_ = parser.parse_type()
    shape = [max(size, -1) for size in shape_of(type_)]
    properties |= {"type": element_of(type_), "var_shape": dense(TensorType(index, [len(shape)]), shape)}
    return op_type.create(properties=properties, attributes=attributes)


def _write_variable(op: Any, printer: Printer) -> None:
    printer.print_string(" ")
    printer.print_symbol_name(op.properties["sym_name"])
    printer.print_op_attributes(op.attributes)
    shape = [DYNAMIC if size < 0 else size for size in integers(op, "var_shape")]
    printer.print_string(" = " if "initial_value" in op.properties else " : ")
    printer.print_attribute(op.properties.get("initial_value", TensorType(op.properties["type"], shape)))


def _write_variable_access(op: Any, printer: Printer) -> None:
    printer.print_string(" ")
    printer.print_symbol_name(op.properties["name"])
    printer.print_op_attributes(op.attributes)
    printer.print_string(", " if op.operands else " : ")
    if op.operands:
        write_typed_operands(printer, op.operands)
    else:
        printer.print_attribute(op.results[0].type)


def _read_variable_access(op_type: Any, parser: Parser) -> Operation:
    name: StringAttr = parser.parse_symbol_name()
    attributes = parser.parse_optional_attr_dict()
    writes = op_type.name == "tosa.variable_write"
    parser.parse_punctuation("," if writes else ":")
    return op_type.create(
        operands=read_typed_operands(parser) if writes else [],
        result_types=[] if writes else [parser.parse_type()],
        properties={"name": name},
        attributes=attributes,
    )


USUAL = Syntax(_read, _write)
COND_IF = Syntax(_read_cond_if, _write_cond_if)
WHILE_LOOP = Syntax(_read_while_loop, _write_while_loop)
YIELD = "%inputs {} : !inputs"
CONST = Syntax(_read)
"""It prints in generic form, since MLIR 22 has no other."""
VARIABLE = Syntax(_read_variable, _write_variable)
VARIABLE_ACCESS = Syntax(_read_variable_access, _write_variable_access)
