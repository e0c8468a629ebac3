"""The func dialect."""

from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, StringAttr
from xdsl.ir import Operation
from xdsl.traits import NoMemoryEffect

from mlirnb.dialects.common.control_flow import show_types
from mlirnb.dialects.common.formats import CALL_ATTRIBUTES, YIELDS
from mlirnb.dialects.common.signatures import (
    has_attributes_for_each,
    read_body,
    read_signature,
    write_body,
    write_signature,
)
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
        if peek(parser).text in VISIBILITIES:
            state.properties["sym_visibility"] = StringAttr(parser.parse_identifier())
        state.properties["sym_name"] = parser.parse_symbol_name()
        signature = read_signature(parser, state)
        state.properties["function_type"] = FunctionType.from_lists(signature.inputs, signature.outputs)
        if parser.parse_optional_keyword("attributes"):
            state.add_entries(parser.parse_optional_attr_dict())
        read_body(parser, state, self.ends_in)

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        op: Any = adaptor.op
        entries = op.properties | op.attributes
        if "sym_visibility" in entries:
            printer.print_string(f"{op.sym_visibility.data} ")
        printer.print_symbol_name(op.sym_name)
        write_signature(printer, op, op.function_type.inputs.data, op.function_type.outputs.data)
        spelled = ("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs")
        printer.print_op_attributes(entries, reserved_attr_names=spelled, print_keyword=True)
        write_body(printer, op)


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
    has_attributes_for_each(op, op.function_type.inputs, op.function_type.outputs)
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
