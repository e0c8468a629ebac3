"""The func dialect."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, StringAttr
from xdsl.ir import Attribute, Operation, Region
from xdsl.traits import NoMemoryEffect

from mlirnb.dialects.common.control_flow import show_types
from mlirnb.dialects.common.formats import YIELDS
from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring import (
    Adaptor,
    OperationState,
    Piece,
    RegionSlot,
    declare,
    declared_dialect,
    refers,
    verifies,
)
from mlirnb.ir.registry import register_dialect
from mlirnb.ir.rules import require

VISIBILITIES = ("public", "private", "nested")
CALL_ATTRIBUTES = "#arg_attrs?:dictionaries #res_attrs?:dictionaries"
LIBRARY_NAME = "mlirnb.library_name"
"""On a declaration: the function of the library that it stands for, which may so be declared with several types."""


def library_name_of(declaration: func.FuncOp) -> str:
    name = declaration.attributes.get(LIBRARY_NAME)
    return name.data if isinstance(name, StringAttr) else declaration.sym_name.data


class FunctionDefinition(Piece):
    """`private @f(%x: f32 {…}) -> f32 attributes {…} {…}`"""

    def __init__(self, ends_in: str = "return") -> None:
        self.ends_in = ends_in

    def read(self, parser: Any, state: OperationState) -> None:
        def annotated(entry: Any) -> tuple[Any, DictionaryAttr]:
            attributes = DictionaryAttr(parser.parse_optional_attr_dict())
            if (location := parser.parse_optional_location()) and not isinstance(entry, Attribute):
                entry.location = location
            return entry, attributes

        def listed(read: Any) -> Any:
            return parser.parse_optional_comma_separated_list(
                parser.Delimiter.PAREN, lambda: annotated(read())
            )

        if peek(parser).text in VISIBILITIES:
            state.properties["sym_visibility"] = StringAttr(parser.parse_identifier())
        state.properties["sym_name"] = parser.parse_symbol_name()
        position = parser.pos
        inputs = parser.expect(
            lambda: listed(lambda: parser.parse_optional_argument() or parser.parse_type()), "expected '('"
        )
        outputs = listed(parser.parse_type) if parser.parse_optional_punctuation("->") else []
        outputs = [(parser.parse_type(), DictionaryAttr({}))] if outputs is None else outputs
        named = [entry for entry, _ in inputs if not isinstance(entry, Attribute)]
        if named and len(named) != len(inputs):
            parser.raise_error("either every argument has a name, or none has", position)
        state.properties["function_type"] = FunctionType.from_lists(
            [entry.type if named else entry for entry, _ in inputs], [type_ for type_, _ in outputs]
        )
        for name, entries in (("arg_attrs", inputs), ("res_attrs", outputs)):
            if any(attributes.data for _, attributes in entries):
                state.properties[name] = ArrayAttr(attributes for _, attributes in entries)
        if parser.parse_optional_keyword("attributes"):
            state.add_entries(parser.parse_optional_attr_dict())
        has_body = peek(parser).text == "{"
        state.regions["body"] = [parser.parse_region(named or None) if has_body else Region()]
        if has_body and not state.regions["body"][0].blocks:
            parser.raise_error(f"the body of a function must end in {self.ends_in}", position)

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        op: Any = adaptor.op
        entries = op.properties | op.attributes

        def listed(items: Sequence[Any], write: Any, name: str) -> None:
            def annotated(position: int) -> None:
                write(items[position])
                printer.print_op_attributes(
                    op.properties[name].data[position].data if name in entries else {}
                )

            with printer.in_parens():
                printer.print_list(range(len(items)), annotated)

        if "sym_visibility" in entries:
            printer.print_string(f"{op.sym_visibility.data} ")
        printer.print_symbol_name(op.sym_name)
        inputs, outputs = op.function_type.inputs.data, op.function_type.outputs.data
        if op.body.blocks:
            listed(op.body.blocks[0].args, printer.print_block_argument, "arg_attrs")
        else:
            listed(inputs, printer.print_attribute, "arg_attrs")
        if outputs:
            printer.print_string(" -> ")
        if len(outputs) == 1 and "res_attrs" not in entries and not isinstance(outputs[0], FunctionType):
            printer.print_attribute(outputs[0])
        elif outputs:
            listed(outputs, printer.print_attribute, "res_attrs")
        spelled = ("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs")
        printer.print_op_attributes(entries, reserved_attr_names=spelled, print_keyword=True)
        if op.body.blocks:
            printer.print_string(" ")
            printer.print_region(op.body, False, False)


# fmt: off
declare("func.func", f"#sym_name:name #function_type:type #sym_visibility?:string {CALL_ATTRIBUTES} #no_inline?:flag",
        "$all", regions=[RegionSlot("body", "arguments*=inputs(#function_type)", "func.return", "", count="?+")],
        pieces={"all": FunctionDefinition()})
declare("func.return", "arguments*", YIELDS, [NoMemoryEffect], inside="func.func")
declare("func.call", f"arguments* #callee:symbol {CALL_ATTRIBUTES} #no_inline?:flag -> res*",
        "#callee(%arguments) {} : !!")
declare("func.call_indirect", f"callee:function arguments*=inputs(callee) {CALL_ATTRIBUTES} -> res*=outputs(callee)",
        "%callee(%arguments) {} : !callee")
declare("func.constant", "#value:symbol -> result:function", "{} #value : !result", [NoMemoryEffect])
# fmt: on


@verifies("func.func")
def _function(op: func.FuncOp) -> None:
    visibility = op.sym_visibility.data if "sym_visibility" in op.properties else "public"  # pyright: ignore
    require(visibility in VISIBILITIES, f"its visibility must be one of {', '.join(VISIBILITIES)}")
    require(isinstance(op.function_type, FunctionType), "its function_type must be a function type")
    require(op.body.blocks or visibility != "public", "a function with no body must be private")
    for name, types in (("arg_attrs", op.function_type.inputs), ("res_attrs", op.function_type.outputs)):
        require(len(op.properties.get(name, types)) == len(types), f"its {name} needs {len(types)} entries")  # pyright: ignore
    for last in (block.last_op for block in op.body.blocks):
        if isinstance(last, func.ReturnOp):
            _returns_what_is_declared(last)


@verifies("func.return")
def _returns_what_is_declared(op: func.ReturnOp) -> None:
    if isinstance(function := op.parent_op(), func.FuncOp):
        declared, found = show_types(function.function_type.outputs), show_types(op.operand_types)
        require(declared == found, f"it returns {found}, but the function is declared to return {declared}")


@refers("func.call", by="callee", to="func.func")
@refers("func.constant", by="value", to="func.func")
def _has_the_functions_type(op: Operation, function: func.FuncOp) -> None:
    is_call = isinstance(op, func.CallOp)
    used = FunctionType.from_lists(op.operand_types, op.result_types) if is_call else op.results[0].type
    require(
        used == function.function_type,
        f"@{function.sym_name.data} has the type {function.function_type}, not {used}",
    )


register_dialect(declared_dialect("func", extends=func.Func))
