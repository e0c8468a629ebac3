"""The assembly formats of structured linalg ops."""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, StringAttr
from xdsl.dialects.linalg.attrs import IteratorType, IteratorTypeAttr
from xdsl.dialects.linalg.ops import BroadcastOp, GenericOp, ReduceOp, TransposeOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.parser import Parser
from xdsl.printer import Printer

from mlirnb.dialects.linalg.bodies import BodyBuilder
from mlirnb.dialects.linalg.named import NAMED, ElementwiseKind, named_op, row_of
from mlirnb.dialects.linalg.structured import Structured
from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring import DECLARATIONS, Syntax
from mlirnb.ir.declaring.properties import PROPERTY_TYPES
from mlirnb.ir.elements import integers
from mlirnb.ir.syntax import (
    read_result_types,
    read_typed_operands,
    split_properties,
    write_result_types,
    write_typed_operands,
)
from mlirnb.ir.types import element_of, is_tensor
from mlirnb.support.errors import suggestion

LISTS = {TransposeOp: "permutation", BroadcastOp: "dimensions", ReduceOp: "dimensions"}
CONTINUED = "\n    "


def _read_group(parser: Parser, keyword: str) -> Sequence[SSAValue]:
    if not parser.parse_optional_keyword(keyword):
        return []
    with parser.in_parens():
        return read_typed_operands(parser)


def _write_groups(printer: Printer, op: Operation, separator: str = " ") -> None:
    structured = Structured.of(op)
    for keyword, values in (("ins", structured.inputs), ("outs", structured.outputs)):
        if values:
            printer.print_string(f"{separator}{keyword}(")
            write_typed_operands(printer, values)
            printer.print_string(")")


def _read_generic(_: Any, parser: Parser) -> Operation:
    position = parser.pos
    traits = parser.parse_attribute()
    if not isinstance(traits, DictionaryAttr) or not isinstance(traits.data.get("iterator_types"), ArrayAttr):
        parser.raise_error("expected {indexing_maps = […], iterator_types = […]}", position)
    properties, attributes = split_properties(GenericOp, dict(traits.data))
    properties["iterator_types"] = ArrayAttr(
        IteratorTypeAttr(IteratorType(kind.data)) if isinstance(kind, StringAttr) else kind
        for kind in cast(ArrayAttr, traits.data["iterator_types"])
    )
    operands = [_read_group(parser, "ins"), _read_group(parser, "outs")]
    if parser.parse_optional_keyword("attrs"):
        parser.parse_punctuation("=")
        attributes |= parser.parse_optional_attr_dict()
    body = parser.parse_region()
    return GenericOp.build(
        operands=operands,
        result_types=[read_result_types(parser)],
        properties=properties,
        attributes=attributes,
        regions=[body],
    )


def _write_generic(op: GenericOp, printer: Printer) -> None:
    """Over several lines, unlike MLIR: with its maps inline, one line would fit no screen."""
    traits = {
        "indexing_maps": op.indexing_maps,
        "iterator_types": ArrayAttr(StringAttr(str(kind.data.value)) for kind in op.iterator_types),
        **{name: op.properties[name] for name in ("doc", "library_call") if name in op.properties},
    }
    for position, (name, value) in enumerate(sorted(traits.items())):
        printer.print_string(f"{',' if position else ' {'}{CONTINUED}{name} = ")
        printer.print_attribute(value)
    printer.print_string("}")
    _write_groups(printer, op, CONTINUED)
    if op.attributes:
        printer.print_string(" attrs =")
        printer.print_op_attributes(op.attributes)
    printer.print_string(" ")
    printer.print_region(op.body)
    write_result_types(printer, op.result_types)


def _read_named(op_type: Any, parser: Parser) -> Operation:
    position = parser.pos
    entries: dict[str, Attribute] = {}
    if op_type.name == "linalg.elementwise" and peek(parser).text == "<":
        entries["kind"] = ElementwiseKind(ElementwiseKind.parse_parameter(parser))  # As MLIR 24 has it.
    for name in ("kind", "indexing_maps"):
        if parser.parse_optional_keyword(name):
            parser.parse_punctuation("=")
            entries[name] = parser.parse_attribute()
    entries |= parser.parse_optional_attr_dict()
    inputs, outputs = _read_group(parser, "ins"), _read_group(parser, "outs")
    wanted = row_of(op_type.name, entries).inputs
    if len(inputs) != wanted or len(outputs) != 1:
        parser.raise_error(f"{op_type.name} takes {wanted} values in ins(…) and one in outs(…)", position)
    properties, attributes = split_properties(op_type, entries | parser.parse_optional_attr_dict())
    op = named_op(op_type.name, inputs, outputs, properties, read_result_types(parser))
    op.attributes = attributes
    return op


def _write_named(op: Operation, printer: Printer) -> None:
    row = NAMED[op.name]
    if "kind" in op.properties:
        printer.print_string(f" kind={op.properties['kind']}")
    if op.name == "linalg.contract" or (
        "indexing_maps" in op.properties and row.maps(op) != row.default_maps(op)
    ):
        printer.print_string(" indexing_maps = ")
        printer.print_attribute(op.properties["indexing_maps"])
    implied = ("kind", "indexing_maps", "operandSegmentSizes", "linalg.memoized_indexing_maps")
    printer.print_op_attributes(op.properties | op.attributes, reserved_attr_names=implied)
    _write_groups(printer, op)
    write_result_types(printer, op.result_types)


def _read_listed(op_type: Any, parser: Parser) -> Operation:
    """`linalg.map` and `linalg.reduce` have a body, or name its one op in braces."""
    is_map = op_type.name == "linalg.map"
    has_body, combiner = is_map or op_type is ReduceOp, None
    if has_body and parser.parse_optional_punctuation("{"):
        combiner = (_read_op_name(parser), parser.parse_optional_attr_dict())
        parser.parse_punctuation("}")
    position, inputs, outputs = parser.pos, _read_group(parser, "ins"), _read_group(parser, "outs")
    is_paired = len(inputs) == len(outputs) and (len(outputs) == 1 or (op_type is ReduceOp and not combiner))
    if not outputs or not (len(outputs) == 1 if is_map else is_paired):
        parser.raise_error(
            f"{op_type.name} cannot take {len(inputs)} inputs and {len(outputs)} outputs", position
        )
    properties = {}
    if op_type in LISTS:
        parser.parse_keyword(LISTS[op_type])
        parser.parse_punctuation("=")
        properties[LISTS[op_type]] = PROPERTY_TYPES["i64s"].read(parser)
    attributes = parser.parse_optional_attr_dict()
    body = BodyBuilder([element_of(operand) for operand in (*inputs, *outputs)], unsigned=False)
    if combiner:
        operands = body.block.args[:-1] if is_map else body.block.args[::-1]
        own, others = split_properties(*combiner)
        inner: Any = body.emit(combiner[0], *operands, **own)
        inner.op.attributes = others
        region = body.yielding(inner)
    elif has_body:
        arguments = parser.parse_comma_separated_list(parser.Delimiter.PAREN, lambda: _read_argument(parser))
        region = parser.parse_region(arguments)
    else:
        region = body.yielding(body.block.args[0])
    return op_type.create(
        operands=[*inputs, *outputs],
        result_types=[output.type for output in outputs if is_tensor(output)],
        properties=properties,
        attributes=attributes,
        regions=[region],
    )


def _read_argument(parser: Parser) -> Parser.Argument:
    argument = parser.parse_argument()
    parser.parse_optional_location()
    return argument


def _read_op_name(parser: Parser) -> type[Operation]:
    position, name = parser.pos, parser.parse_identifier()
    if name not in DECLARATIONS:
        parser.raise_error(f"unknown operation {name}{suggestion(name, DECLARATIONS)}", position)
    return DECLARATIONS[name].op_type


def applied_op(op: Operation) -> tuple[str, tuple[tuple[str, Attribute], ...]] | None:
    """The name and attributes of the one op that a `linalg.map` or `linalg.reduce` applies in the usual order."""
    if op.name not in ("linalg.map", "linalg.reduce") or len(op.regions[0].blocks) != 1:
        return None
    block = op.regions[0].block
    inner, last = block.first_op, block.last_op
    if inner is None or last is None or inner.next_op is not last or last.attributes or inner.regions:
        return None
    usual = block.args[:-1] if op.name == "linalg.map" else block.args[::-1]
    if not usual or tuple(inner.operands) != usual or tuple(last.operands) != inner.results:
        return None
    if inner.name not in DECLARATIONS or inner.result_types != block.arg_types[-1:]:
        return None
    row = DECLARATIONS[inner.name]
    if row.has_segments or not inner.properties.keys() <= row.properties.keys():
        return None
    said = {
        name: x for name, x in inner.properties.items() if name != "fastmath" or x != row.defaults.get(name)
    }
    return inner.name, tuple((said | inner.attributes).items())


def _write_listed(op: Operation, printer: Printer) -> None:
    if applied := applied_op(op):
        with printer.delimited(f" {{ {applied[0]}", " }"):
            printer.print_op_attributes(dict(applied[1]))
    _write_groups(printer, op)
    if name := LISTS.get(type(op)):  # pyright: ignore
        printer.print_string(f" {name} = {list(integers(op, name))}")
    printer.print_op_attributes(op.attributes)
    if op.name in ("linalg.map", "linalg.reduce") and not applied:
        printer.print_string(f"{CONTINUED}(")
        printer.print_list(op.regions[0].block.args, printer.print_block_argument)
        printer.print_string(") ")
        printer.print_region(op.regions[0], print_entry_block_args=False)


GENERIC = Syntax(_read_generic, _write_generic)
LISTED = Syntax(_read_listed, _write_listed)
NAMED_OP = Syntax(_read_named, _write_named)
