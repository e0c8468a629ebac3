"""The assembly formats of `stablehlo.reduce` and `stablehlo.while`."""

from typing import Any

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Block, Operation, Region
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Commutative

from mlirnb.ir.choices import read_word
from mlirnb.ir.declaring import DECLARATIONS, Syntax
from mlirnb.ir.declaring.assembly_format import read_list
from mlirnb.ir.declaring.properties import PROPERTY_TYPES
from mlirnb.ir.labels import name_of
from mlirnb.ir.traits import declared_with, has_trait
from mlirnb.ir.types import element_of


def applied_op(reduce: Operation) -> str | None:
    """The name of the op that is all there is to a reduction's body, if `applies` can say that body."""
    block = reduce.regions[0].first_block if reduce.regions else None
    combine, end = (block.first_op, block.last_op) if block else (None, None)
    if not (block and combine and end and combine.next_op is end and len(reduce.operands) == 2):
        return None
    if not (combine.name.startswith("stablehlo.") and has_trait(combine, Commutative)):
        return None
    scalar = TensorType(element_of(reduce.operands[0]), [])
    is_plain = (
        tuple(combine.operands) == block.args
        and tuple(end.operands) == combine.results
        and all(value.type == scalar for value in (*block.args, *combine.results))
    )
    return combine.name if is_plain and not (combine.attributes or end.attributes) else None


def _body_applying(name: str, scalar: TensorType[Any]) -> Region:
    block = Block(arg_types=[scalar, scalar])
    combine = DECLARATIONS[name].create([block.args], [scalar], {})
    block.add_ops([combine, DECLARATIONS["stablehlo.return"].create([combine.results], [], {})])
    return Region(block)


def _read_reducer(parser: Parser) -> Region:
    """`reducer(%a: type, %b: type) (%c: type, %d: type) {…}` has a pair of arguments for each input."""

    def argument() -> Parser.Argument:
        found = parser.parse_argument()
        found.location = parser.parse_optional_location()
        return found

    parser.parse_keyword("reducer")
    pairs = []
    while parser.parse_optional_punctuation("("):
        first = argument()
        parser.parse_punctuation(",")
        pairs.append((first, argument()))
        parser.parse_punctuation(")")
    return parser.parse_region([pair[side] for side in (0, 1) for pair in pairs])


def _read_reduce(op_type: Any, parser: Parser) -> Operation:
    def input_and_initial() -> tuple[Any, Any]:
        with parser.in_parens():
            operand = parser.parse_unresolved_operand()
            parser.parse_keyword("init")
            parser.parse_punctuation(":")
            return operand, parser.parse_unresolved_operand()

    pairs, applied = parser.parse_comma_separated_list(parser.Delimiter.NONE, input_and_initial), None
    if parser.parse_optional_keyword("applies"):
        commutative = [name for name in declared_with(Commutative) if name.startswith("stablehlo.")]
        applied = read_word(parser, tuple(commutative))
    for word in ("across", "dimensions", "="):
        parser.parse_characters(word)
    dimensions, attributes = PROPERTY_TYPES["dims"].read(parser), parser.parse_optional_attr_dict()
    parser.parse_punctuation(":")
    position, type_ = parser.pos, parser.parse_function_type()
    names = [pair[side] for side in (0, 1) for pair in pairs]
    operands = parser.resolve_operands(names, type_.inputs.data, position)
    body = (
        _body_applying(applied, TensorType(element_of(operands[0]), [])) if applied else _read_reducer(parser)
    )
    return op_type.create(
        operands=operands,
        result_types=type_.outputs.data,
        properties={"dimensions": dimensions},
        attributes=attributes,
        regions=[body],
    )


def _write_reduce(op: Any, printer: Printer) -> None:
    count, applied = len(op.operands) // 2, applied_op(op)
    pairs = zip(op.operands[:count], op.operands[count:])
    printer.print_string(", ".join(f"({name_of(x)} init: {name_of(initial)})" for x, initial in pairs))
    printer.print_string(f" applies {applied}" if applied else "")
    printer.print_string(f" across dimensions = {list(op.setting('dimensions'))}")
    printer.print_op_attributes(op.attributes)
    printer.print_string(" : ")
    printer.print_operation_type(op)
    if applied:
        return
    printer.print_string("\n reducer")
    arguments = op.body.block.args
    for pair in zip(arguments[:count], arguments[count:]):
        with printer.delimited("(", ") "):
            printer.print_list(pair, printer.print_block_argument)
    printer.print_region(op.body, print_entry_block_args=False)


def _read_while(op_type: Any, parser: Parser) -> Operation:
    def assignment() -> tuple[Any, Any]:
        argument = parser.parse_argument(expect_type=False)
        parser.parse_punctuation("=")
        return argument, parser.parse_unresolved_operand()

    pairs, types = parser.parse_comma_separated_list(parser.Delimiter.PAREN, assignment), []
    position = parser.pos
    if pairs:
        parser.parse_punctuation(":")
        types = read_list(parser, parser.parse_optional_type)
    operands = parser.resolve_operands([value for _, value in pairs], types, position)
    attributes = parser.parse_optional_attr_dict() if parser.parse_optional_keyword("attributes") else {}
    regions = []
    for keyword in ("cond", "do"):
        parser.parse_keyword(keyword)
        regions.append(parser.parse_region([name.resolve(type_) for (name, _), type_ in zip(pairs, types)]))
    return op_type.create(operands=operands, result_types=types, attributes=attributes, regions=regions)


def _write_while(op: Any, printer: Printer) -> None:
    pairs = zip(op.cond.block.args, op.operands)
    printer.print_string(f"({', '.join(f'{name_of(name)} = {name_of(value)}' for name, value in pairs)})")
    if op.operands:
        printer.print_string(" : ")
        printer.print_list(op.operand_types, printer.print_attribute)
    printer.print_op_attributes(op.attributes, print_keyword=True)
    for keyword, region in zip(("\ncond ", " do "), op.regions):
        printer.print_string(keyword)
        printer.print_region(region, print_entry_block_args=False)


def names_each_value_once(loop: Operation) -> bool:
    """The custom form of a loop gives each carried value one name and one type, for both of its regions."""
    cond, body = ([(name_of(x), x.type) for x in region.block.args] for region in loop.regions)
    return cond == body and tuple(type_ for _, type_ in cond) == loop.operand_types == loop.result_types


REDUCE = Syntax(_read_reduce, _write_reduce)
WHILE = Syntax(_read_while, _write_while)
