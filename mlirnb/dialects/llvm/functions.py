"""`llvm.func` and `llvm.return`."""

import re
from typing import Any

from xdsl.dialects.builtin import IntegerAttr, i32
from xdsl.ir import Attribute, Operation
from xdsl.traits import IsolatedFromAbove, NoMemoryEffect

from mlirnb.dialects.common.control_flow import show_types
from mlirnb.dialects.common.formats import CALL_ATTRIBUTES, YIELDS
from mlirnb.dialects.common.signatures import (
    has_attributes_for_each,
    read_body,
    read_signature,
    write_body,
    write_signature,
)
from mlirnb.dialects.llvm import rows  # noqa: F401
from mlirnb.dialects.llvm.attributes import word_in
from mlirnb.dialects.llvm.types import VOID, function_type, is_compatible, results_of
from mlirnb.ir.declaring import Adaptor, OperationState, Piece, RegionSlot, declare, verifies
from mlirnb.ir.rules import require
from mlirnb.ir.verbatim import Verbatim

FLAGS = """dso_local convergent no_inline always_inline inline_hint no_unwind will_return optimize_none arm_streaming
    arm_locally_streaming arm_streaming_compatible arm_new_za arm_in_za arm_out_za arm_inout_za arm_preserves_za"""
STRINGS = """sym_visibility garbageCollector section target_cpu tune_cpu reciprocal_estimates prefer_vector_width
    denormal_fp_math denormal_fp_math_f32 fp_contract instrument_function_entry instrument_function_exit"""
OTHERS = """personality passthrough function_entry_count memory_effects alignment vscale_range frame_pointer
    target_features no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math vec_type_hint work_group_size_hint
    reqd_work_group_size intel_reqd_sub_group_size uwtable_kind"""
HINTS = " ".join(
    f"#{name}?:{kind}"
    for names, kind in ((FLAGS, "flag"), (STRINGS, "string"), (OTHERS, "any"))
    for name in names.split()
)
"""What a function tells LLVM's optimizer and its back ends."""


class Signature(Piece):
    """`(%x: f32 {…}, ...) -> f32 vscale_range(1, 16)`"""

    spells = ("function_type", "arg_attrs", "res_attrs", "vscale_range")

    def read(self, parser: Any, state: OperationState) -> None:
        position = parser.pos
        signature = read_signature(parser, state, may_be_variadic=True)
        if len(signature.outputs) > 1:
            parser.raise_error("an llvm.func has at most one result: put several in a struct", position)
        (output,) = signature.outputs or [VOID]
        state.properties["function_type"] = function_type(
            signature.inputs, output, is_variadic=signature.is_variadic
        )
        if parser.parse_optional_keyword("vscale_range"):
            least, most = (
                IntegerAttr(bound, i32)
                for bound in parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_integer)
            )
            state.properties["vscale_range"] = Verbatim(
                f"#llvm.vscale_range<minRange = {least}, maxRange = {most}>"
            )

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        op, type_ = adaptor.op, adaptor.look_up("#function_type")
        write_signature(printer, op, type_.inputs.data, results_of(type_), is_variadic=type_.is_variadic)
        if (bounds := op.properties.get("vscale_range")) is not None:
            printer.print_string(f" vscale_range({', '.join(re.findall(r'= (-?[0-9]+)', str(bounds)))})")


class Body(Piece):
    def read(self, parser: Any, state: OperationState) -> None:
        read_body(parser, state, "llvm.return")

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        write_body(printer, adaptor.op)


# fmt: off
declare("llvm.func", f"""#sym_name:name #function_type:llvm_function #linkage:linkage #CConv:cconv
        #visibility_:visibility #unnamed_addr:unnamed_addr #comdat?:nested_symbol {CALL_ATTRIBUTES} {HINTS}""",
        "|#linkage| |#visibility_| |#unnamed_addr| |#CConv| #sym_name$signature |comdat(#comdat)| |attributes {}|$body",
        [IsolatedFromAbove],
        regions=[RegionSlot("body", "arguments*=inputs(#function_type)", "llvm.return", "", count="?+")],
        pieces={"signature": Signature(), "body": Body()})
declare("llvm.return", "arguments*:llvm", YIELDS, [NoMemoryEffect],
        inside="llvm.func llvm.mlir.global llvm.mlir.alias func.func")
# fmt: on


@verifies("llvm.func")
def _function(op: Any) -> None:
    type_ = op.properties["function_type"]
    for each in (*type_.inputs, *results_of(type_)):
        require(
            is_compatible(each), "its arguments and its result must be of types that LLVM has, not {}", each
        )
    has_attributes_for_each(op, type_.inputs, results_of(type_))
    linkage = word_in(op.properties["linkage"]) if "linkage" in op.properties else "external"
    require(linkage != "common", "only a global can have common linkage")
    rule = "with no body, its linkage must be external or extern_weak"
    require(op.regions[0].blocks or linkage in ("external", "extern_weak"), rule)
    for last in (block.last_op for block in op.regions[0].blocks):
        if last.name == "llvm.return":
            returns_what_is_declared(last)


def _declared_results(holder: Any) -> list[Attribute] | None:
    match holder.name:
        case "llvm.func":
            return results_of(holder.properties["function_type"])
        case "func.func":
            return list(holder.properties["function_type"].outputs)
        case "llvm.mlir.global":
            return [holder.properties["global_type"]]
    return None


@verifies("llvm.return")
def returns_what_is_declared(op: Operation) -> None:
    require(len(op.operands) <= 1, "it returns at most one value: put several in a struct")
    declared = _declared_results(op.parent_op())
    if declared is not None and declared != list(op.operand_types):
        require(False, f"it returns {show_types(op.operand_types)}, but must return {show_types(declared)}")
