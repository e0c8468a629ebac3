"""The parts of StableHLO's assembly formats that are written by hand, for ops without regions."""

import json
import re
from typing import Any

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    IntegerAttr,
    TensorType,
    i1,
    i32,
    i64,
)
from xdsl.ir import Attribute, Operation
from xdsl.parser import Parser
from xdsl.printer import Printer

from mlirnb.dialects.stablehlo.attributes import ConvAttr, DotAttr, DotDimensions, read_dims, read_integer
from mlirnb.dialects.stablehlo.type_syntax import TYPE_PIECES
from mlirnb.ir.amendments import resume_from
from mlirnb.ir.choices import read_word
from mlirnb.ir.declaring import Adaptor, OperationState, Piece
from mlirnb.ir.declaring.assembly_format import read_list
from mlirnb.ir.declaring.properties import PROPERTY_TYPES
from mlirnb.ir.elements import dense
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.syntax import split_properties


class AllOperands(Piece):
    """Of whichever slots. With `comma`, one follows each, since a keyword comes next."""

    def __init__(self, *, comma: bool = False) -> None:
        self.comma = comma

    def read(self, parser: Parser, state: OperationState) -> None:
        operands = state.operands[state.declaration.operands[0].name]
        if not self.comma:
            operands += read_list(parser, parser.parse_optional_unresolved_operand)
        while self.comma and (operand := parser.parse_optional_unresolved_operand()):
            operands.append(operand)
            parser.parse_punctuation(",")
        # StableHLO prints a second comma for a dynamic_slice of rank 0.
        if self.comma:
            parser.parse_optional_punctuation(",")

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        printer.print_list(adaptor.op.operands, printer.print_ssa_value)
        printer.print_string("," if self.comma else "")

    def is_present(self, adaptor: Adaptor) -> bool:
        return bool(adaptor.op.operands)


class Ranges(Piece):
    """`[start:limit:stride, …]`, where a stride of 1 goes without saying."""

    spells = ("start_indices", "limit_indices", "strides")

    def read(self, parser: Parser, state: OperationState) -> None:
        def entry() -> tuple[int, int, int]:
            start = read_integer(parser)
            parser.parse_punctuation(":")
            return (
                start,
                read_integer(parser),
                read_integer(parser) if parser.parse_optional_punctuation(":") else 1,
            )

        ranges = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, entry)
        state.properties |= {name: integer_array(x[k] for x in ranges) for k, name in enumerate(self.spells)}

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        op: Any = adaptor.op
        ranges = zip(*map(op.setting, self.spells))
        shown = (
            f"{start}:{limit}" + (f":{stride}" if stride != 1 else "") for start, limit, stride in ranges
        )
        printer.print_string(f"[{', '.join(shown)}]")


class FloatFormat(Piece):
    """`e5m10`"""

    spells = ("exponent_bits", "mantissa_bits")

    def read(self, parser: Parser, state: OperationState) -> None:
        position = parser.pos
        bits = re.fullmatch(r"e(\d{1,9})m(\d{1,9})", parser.parse_optional_identifier() or "")
        if bits is None:
            parser.raise_error("expected the bits of the exponent and the mantissa, as in e5m10", position)
        state.properties |= {name: IntegerAttr(int(x), i32) for name, x in zip(self.spells, bits.groups())}

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        op: Any = adaptor.op
        printer.print_string("e{}m{}".format(*map(op.setting, self.spells)))


def _has_clause(parser: Parser, name: str) -> bool:
    """Reads `, name =` if that comes next."""
    position = parser.pos
    if parser.parse_optional_punctuation(",") and parser.parse_optional_keyword(name):
        return bool(parser.parse_punctuation("="))
    resume_from(parser, position)
    return False


class DotNumbers(Piece):
    """`, batching_dims = [0] x [0], contracting_dims = [2] x [1]`"""

    spells = ("dot_dimension_numbers",)

    def read(self, parser: Parser, state: OperationState) -> None:
        def pair() -> list[Any]:
            lhs = read_dims(parser)
            parser.parse_keyword("x")
            return [lhs, read_dims(parser)]

        batching = pair() if _has_clause(parser, "batching_dims") else [(), ()]
        if not _has_clause(parser, "contracting_dims"):
            parser.parse_optional_punctuation(",")
            parser.raise_error("expected the dimensions to sum over, as in contracting_dims = [1] x [0]")
        state.properties["dot_dimension_numbers"] = DotAttr(DotDimensions(*batching, *pair()))

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        lists = list(map(list, vars(adaptor.look_up("#dot_dimension_numbers").data).values()))
        if any(lists[:2]):
            printer.print_string(", batching_dims = {} x {}".format(*lists[:2]))
        printer.print_string(", contracting_dims = {} x {}".format(*lists[2:]))


class Precisions(Piece):
    """`, precision = [HIGH, HIGH]`, or nothing."""

    spells = ("precision_config",)

    def read(self, parser: Parser, state: OperationState) -> None:
        if _has_clause(parser, "precision"):
            words = parser.parse_comma_separated_list(
                parser.Delimiter.SQUARE, lambda: PROPERTY_TYPES["precision"].read(parser)
            )
            state.properties["precision_config"] = ArrayAttr(words)

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        op: Any = adaptor.op
        printer.print_string(f", precision = [{', '.join(op.setting('precision_config'))}]")

    def is_present(self, adaptor: Adaptor) -> bool:
        return "precision_config" in adaptor.op.properties


class ConvNumbers(Piece):
    """`[b, 0, f]x[0, i, o]->[b, 0, f]`"""

    spells = ("dimension_numbers",)

    def read(self, parser: Parser, state: OperationState) -> None:
        state.properties["dimension_numbers"] = ConvAttr(ConvAttr.parse_fields(parser))

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        printer.print_string(adaptor.look_up("#dimension_numbers").show_fields())


WINDOW_ENTRIES = {
    "stride": "window_strides",
    "pad": "padding",
    "lhs_dilate": "lhs_dilation",
    "rhs_dilate": "rhs_dilation",
    "reverse": "window_reversal",
}


def _read_window_entry(parser: Parser) -> tuple[str, Attribute]:
    word = read_word(parser, tuple(WINDOW_ENTRIES))
    parser.parse_punctuation("=")
    position, square = parser.pos, parser.Delimiter.SQUARE
    if word == "pad":
        pairs = parser.parse_comma_separated_list(square, lambda: read_dims(parser))
        if any(len(pair) != 2 for pair in pairs):
            parser.raise_error("each dimension is padded by two numbers, as in [[1, 1], [0, 2]]", position)
        return word, dense(TensorType(i64, [len(pairs), 2]), pairs)
    if word == "reverse":
        flips = parser.parse_comma_separated_list(square, parser.parse_integer)
        return word, DenseArrayBase.from_list(i1, list(map(bool, flips)))
    return word, integer_array(read_dims(parser))


class ConvWindow(Piece):
    """`{stride = [2], pad = [[1, 1]]}`"""

    spells = tuple(WINDOW_ENTRIES.values())

    def read(self, parser: Parser, state: OperationState) -> None:
        position = parser.pos
        for word, value in parser.parse_comma_separated_list(
            parser.Delimiter.BRACES, lambda: _read_window_entry(parser)
        ):
            if WINDOW_ENTRIES[word] in state.properties:
                parser.raise_error(f"{word} is given twice", position)
            state.properties[WINDOW_ENTRIES[word]] = value

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        op: Any = adaptor.op
        given = {word: op.setting(name) for word, name in WINDOW_ENTRIES.items() if name in op.properties}
        if "reverse" in given:
            given["reverse"] = list(map(bool, given["reverse"]))
        # JSON's lists and booleans are also MLIR's.
        printer.print_string(f"{{{', '.join(f'{word} = {json.dumps(x)}' for word, x in given.items())}}}")


def read_constant(op_type: Any, parser: Parser) -> Operation:
    """`dense<…> : type`, or much as in generic form if the result's type is another, as a quantized one is."""
    is_long = parser.parse_optional_punctuation("(") and parser.parse_punctuation(")")
    entries: dict[str, Any] = {}
    if is_long and parser.parse_optional_punctuation("<"):
        entries |= parser.parse_optional_attr_dict()
        parser.parse_punctuation(">")
    entries |= parser.parse_optional_attr_dict()
    if is_long:
        parser.parse_punctuation(":")
        types = parser.parse_function_type().outputs.data
    else:
        position = parser.pos
        value: Any = parser.parse_optional_attribute()
        if not PROPERTY_TYPES["tensor"].accepts(value):
            parser.raise_error("expected a constant such as dense<1.0> : tensor<f32>", position)
        entries["value"], types = value, [value.type]
    properties, attributes = split_properties(op_type, entries)
    return op_type.create(result_types=types, properties=properties, attributes=attributes)


def write_constant(op: Any, printer: Printer) -> None:
    value = op.properties["value"]
    if value.type != op.result.type:
        return printer.print_op_with_default_format(op)
    printer.print_op_attributes(op.attributes)
    printer.print_string(" ")
    return printer.print_attribute(value)


def refuse_custom_form(op_type: Any, parser: Any) -> Operation:
    form = f'"{op_type.name}"(operands) <{{properties}}> : (operand types) -> (result types)'
    return parser.refuse(f"{op_type.name} has only the generic form: write {form}", parser.last_start)


PIECES: dict[str, Piece] = {
    "operands": AllOperands(),
    "operands_then": AllOperands(comma=True),
    **TYPE_PIECES,
    "ranges": Ranges(),
    "format": FloatFormat(),
    "dot_numbers": DotNumbers(),
    "precision": Precisions(),
    "conv_numbers": ConvNumbers(),
    "window": ConvWindow(),
}
