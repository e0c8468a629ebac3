"""Calls: of a function, through a pointer, of an intrinsic by its name, and of assembly code."""

from typing import Any

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.common.control_flow import show_types
from mlirnb.dialects.common.formats import CALL_ATTRIBUTES
from mlirnb.dialects.common.signatures import has_attributes_for_each, read_signature, write_signature
from mlirnb.dialects.llvm.pieces import BUNDLES, Bundles, has_a_tag_for_each_bundle
from mlirnb.dialects.llvm.rows import ANNOTATED, FAST
from mlirnb.dialects.llvm.types import LLVMFunctionType, is_pointer, results_of
from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring import Adaptor, OperationState, Piece, adaptor_of, declare, refers, verifies
from mlirnb.ir.printer import attribute_text
from mlirnb.ir.rules import require


def is_indirect(call: Operation) -> bool:
    """Then its first operand is the address of the function."""
    return call.name != "llvm.call_intrinsic" and "callee" not in call.properties


def arguments_of(call: Operation) -> tuple[SSAValue, ...]:
    """What the function is given: neither its own address, nor what is in operand bundles."""
    return tuple(adaptor_of(call)["arguments"][is_indirect(call) :])


class Callee(Piece):
    """`@f(%a, %b)` or `%address(%a, %b)`"""

    spells = ("callee",)

    def read(self, parser: Any, state: OperationState) -> None:
        if peek(parser).text.startswith("%"):
            state.operands["arguments"].append(parser.parse_unresolved_operand())
        else:
            state.properties["callee"] = SymbolRefAttr(parser.parse_symbol_name())
        state.operands["arguments"] += parser.parse_op_args_list()

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        if is_indirect(adaptor.op):
            printer.print_ssa_value(adaptor["arguments"][0])
        else:
            printer.print_attribute(adaptor.op.properties["callee"])
        printer.print_operands(arguments_of(adaptor.op))


class CallType(Piece):
    """`(i32 {…}) -> f32`, after the type of the address if there is one."""

    spells = ("arg_attrs", "res_attrs")

    def read(self, parser: Any, state: OperationState) -> None:
        address = []
        if state.declaration.name != "llvm.call_intrinsic" and "callee" not in state.properties:
            address = [parser.parse_type()]
            parser.parse_punctuation(",", " and the type of the function, after that of its address")
        signature = read_signature(parser, state)
        state.types |= {"arguments": address + signature.inputs, "res": signature.outputs}

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        op = adaptor.op
        if is_indirect(op):
            printer.print_attribute(op.operands[0].type)
            printer.print_string(", ")
        write_signature(printer, op, [argument.type for argument in arguments_of(op)], op.result_types)
        if not op.results:
            printer.print_string(" -> ()")


HINTS = " ".join(
    f"#{name}?:flag"
    for name in "convergent no_unwind will_return no_inline always_inline inline_hint".split()
)
CALLEES = "llvm.func llvm.mlir.alias llvm.mlir.ifunc"
PIECES = {"callee": Callee(), "bundles": Bundles(), "type": CallType()}

# fmt: off
declare("llvm.call", f"""arguments*:llvm {BUNDLES} #callee?:symbol #var_callee_type?:llvm_function {FAST} #CConv:cconv
        #TailCallKind:tail #memory_effects?:any {HINTS} {ANNOTATED} -> res?:llvm""",
        "|#CConv| |#TailCallKind| $callee |vararg(#var_callee_type)| $bundles {} : $type", pieces=PIECES)
declare("llvm.call_intrinsic", f"arguments*:llvm {BUNDLES} #intrin:string {FAST} {CALL_ATTRIBUTES} -> res?:llvm",
        "#intrin(%arguments) $bundles {} : $type", pieces=PIECES)
declare("llvm.inline_asm", """arguments*:llvm #asm_string:bytes #constraints:string #has_side_effects?:flag
        #is_align_stack?:flag #tail_call_kind:tail #asm_dialect?:asm_dialect #operand_attrs?:any -> res?:llvm""",
        "|has_side_effects#has_side_effects| |is_align_stack#is_align_stack| |tail_call_kind = <#tail_call_kind>| "
        "|convergent#convergent| |asm_dialect = #asm_dialect| |operand_attrs = #operand_attrs| {} "
        "#asm_string, #constraints %arguments : !!")
# fmt: on

verifies("llvm.call", "llvm.call_intrinsic")(has_a_tag_for_each_bundle)


@verifies("llvm.call", "llvm.call_intrinsic")
def has_a_callee(op: Any) -> None:
    if is_indirect(op):
        first = adaptor_of(op)["arguments"][:1]
        require(first and is_pointer(first[0]), "it needs a callee, or a pointer as its first operand")
    elif op.name == "llvm.call_intrinsic":
        require(
            op.properties["intrin"].data.startswith("llvm."), 'the name of an intrinsic starts with "llvm."'
        )
    has_attributes_for_each(op, arguments_of(op), op.results)
    if (type_ := op.properties.get("var_callee_type")) is not None:
        require(type_.is_variadic, "its vararg must be the type of a variadic function")
        _fits(op, type_, "its vararg is")


def _fits(call: Operation, type_: LLVMFunctionType, subject: str) -> None:
    given, taken = [argument.type for argument in arguments_of(call)], list(type_.inputs)
    named = given[: len(taken)] if type_.is_variadic else given
    if named != taken or list(call.result_types) != results_of(type_):
        used = f"{show_types(given)} -> {show_types(call.result_types)}"
        require(False, f"{subject} {attribute_text(type_)}, which cannot be called as {used}")


@refers("llvm.call", by="callee", to=CALLEES)
def has_the_functions_type(op: Any, function: Operation) -> None:
    if isinstance(type_ := function.properties.get("function_type"), LLVMFunctionType):
        name = f"@{op.properties['callee'].root_reference.data}"
        if type_.is_variadic and "var_callee_type" not in op.properties:
            require(False, f"{name} is variadic, so the call needs vararg({attribute_text(type_)})")
        _fits(op, type_, f"{name} has the type")
