"""The signature of a function or of a call: `(%x: f32 {…}, ...) -> (f32 {…})`."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType
from xdsl.ir import Attribute, Operation, Region

from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring import OperationState
from mlirnb.ir.rules import require


@dataclass
class Signature:
    inputs: list[Attribute]
    outputs: list[Attribute]
    is_variadic: bool


def read_signature(parser: Any, state: OperationState, *, may_be_variadic: bool = False) -> Signature:
    """The attributes in it, and the names of the arguments, go into `state`."""

    def annotated(entry: Any) -> tuple[Any, DictionaryAttr]:
        attributes = DictionaryAttr(parser.parse_optional_attr_dict())
        if (location := parser.parse_optional_location()) and not isinstance(entry, Attribute):
            entry.location = location
        return entry, attributes

    def listed(read: Any) -> Any:
        return parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, lambda: annotated(read()))

    def argument() -> Any:
        if may_be_variadic and parser.parse_optional_punctuation("..."):
            return None if peek(parser).text == ")" else parser.raise_error("expected ')' after the ...")
        return parser.parse_optional_argument() or parser.parse_type()

    position = parser.pos
    written = parser.expect(lambda: listed(argument), "expected '('")
    inputs = [(entry, attributes) for entry, attributes in written if entry is not None]
    outputs = listed(parser.parse_type) if parser.parse_optional_punctuation("->") else []
    outputs = [(parser.parse_type(), DictionaryAttr({}))] if outputs is None else outputs
    named = state.arguments["arguments"] = [entry for entry, _ in inputs if not isinstance(entry, Attribute)]
    if named and len(named) != len(inputs):
        parser.raise_error("either every argument has a name, or none has", position)
    if not named:
        del state.arguments["arguments"]
    for name, entries in (("arg_attrs", inputs), ("res_attrs", outputs)):
        if any(attributes.data for _, attributes in entries):
            state.properties[name] = ArrayAttr(attributes for _, attributes in entries)
    types = [entry.type if named else entry for entry, _ in inputs]
    return Signature(types, [type_ for type_, _ in outputs], len(written) > len(inputs))


def write_signature(
    printer: Any,
    op: Any,
    inputs: Sequence[Attribute],
    outputs: Sequence[Attribute],
    *,
    is_variadic: bool = False,
) -> None:
    def listed(items: Sequence[Any], write: Any, name: str, more: str = "") -> None:
        def annotated(position: int) -> None:
            write(items[position])
            printer.print_op_attributes(
                op.properties[name].data[position].data if name in op.properties else {}
            )

        with printer.in_parens():
            printer.print_list(range(len(items)), annotated)
            printer.print_string(more)

    dots = (", ..." if inputs else "...") if is_variadic else ""
    if op.regions and op.regions[0].blocks:
        listed(op.regions[0].blocks[0].args, printer.print_block_argument, "arg_attrs", dots)
    else:
        listed(inputs, printer.print_attribute, "arg_attrs", dots)
    if outputs:
        printer.print_string(" -> ")
    is_annotated = any(entry.data for entry in op.properties.get("res_attrs", ()))
    if len(outputs) == 1 and not is_annotated and not isinstance(outputs[0], FunctionType):
        printer.print_attribute(outputs[0])
    elif outputs:
        listed(outputs, printer.print_attribute, "res_attrs")


def read_body(parser: Any, state: OperationState, ends_in: str) -> None:
    """A declaration has none."""
    position, has_body = parser.pos, peek(parser).text == "{"
    state.regions["body"] = [parser.parse_region(state.arguments.get("arguments")) if has_body else Region()]
    if has_body and not state.regions["body"][0].blocks:
        parser.raise_error(f"the body of a function must end in {ends_in}", position)


def write_body(printer: Any, function: Operation) -> None:
    if function.regions[0].blocks:
        printer.print_string(" ")
        printer.print_region(function.regions[0], False, False)


def has_attributes_for_each(op: Any, inputs: Sized, outputs: Sized) -> None:
    for name, entries in (("arg_attrs", inputs), ("res_attrs", outputs)):
        require(
            len(op.properties.get(name, entries)) == len(entries), f"its {name} needs {len(entries)} entries"
        )
