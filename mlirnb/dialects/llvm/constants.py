"""Constants, globals and their addresses."""

from math import prod
from typing import Any

from xdsl.dialects import builtin
from xdsl.dialects.builtin import ArrayAttr, BytesAttr, FloatAttr, IntAttr, IntegerAttr, StringAttr, i8, i32
from xdsl.ir import Attribute, Operation
from xdsl.traits import ConstantLike, IsolatedFromAbove, Pure

from mlirnb.dialects.llvm.functions import returns_what_is_declared
from mlirnb.dialects.llvm.pieces import Linkage
from mlirnb.dialects.llvm.types import (
    LLVMArrayType,
    address_space_of,
    is_aggregate,
    is_array,
    is_compatible,
    is_signless,
    is_struct,
    member_at,
    member_count,
)
from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring import Adaptor, OperationState, Piece, RegionSlot, declare, refers, verifies
from mlirnb.ir.printer import attribute_text
from mlirnb.ir.rules import require
from mlirnb.ir.types import bit_width, element_of, is_float, is_integer, is_vector, shape_of
from mlirnb.ir.verbatim import Verbatim

ELEMENTS = (builtin.DenseIntOrFPElementsAttr, builtin.DenseResourceAttr)


def bytes_in(value: Attribute | None) -> bytes | None:
    """Of a constant that is written as a string."""
    if isinstance(value, StringAttr):
        return value.data.encode()
    return value.data if isinstance(value, BytesAttr) else None


class InitialValue(Piece):
    """`(1.0 : f32)` or `()`"""

    spells = ("value",)

    def read(self, parser: Any, state: OperationState) -> None:
        with parser.in_parens():
            if peek(parser).text != ")":
                state.properties["value"] = parser.parse_attribute()

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        with printer.in_parens():
            if "value" in adaptor.op.properties:
                printer.print_attribute(adaptor.op.properties["value"])


class GlobalType(Piece):
    """`: type`, which goes without saying for a string."""

    spells = ("global_type",)

    def read(self, parser: Any, state: OperationState) -> None:
        text = bytes_in(state.properties.get("value"))
        state.properties.setdefault("addr_space", IntegerAttr(0, i32))
        if text is not None and peek(parser).text != ":":
            state.properties["global_type"] = LLVMArrayType(IntAttr(len(text)), i8)
        else:
            parser.parse_punctuation(":", " and the type of the global")
            state.properties["global_type"] = parser.parse_type()

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        if bytes_in(adaptor.op.properties.get("value")) is None:
            printer.print_string(" : ")
            printer.print_attribute(adaptor.op.properties["global_type"])


SYMBOL = """#sym_name:name #linkage:linkage #visibility_:visibility #unnamed_addr:unnamed_addr #dso_local?:flag
    #thread_local_?:flag"""
KEYWORDS = "$linkage |#visibility_| |thread_local#thread_local_||(#tls_mode)| |#unnamed_addr|"
PIECES = {"linkage": Linkage(), "value": InitialValue(), "type": GlobalType()}
INITIALIZER = [RegionSlot("body", "", "llvm.return", "", count="?")]

# fmt: off
declare("llvm.mlir.constant", "#value:any -> res:llvm", "(#value) {} : !res", [Pure, ConstantLike])
declare("llvm.mlir.undef mlir.poison mlir.zero", "-> res:llvm", "{} : !res", [Pure])
declare("llvm.mlir.none", "-> res:llvm_token", "{} : !res", [Pure])
declare("llvm.mlir.global", f"""{SYMBOL} #global_type:type #value?:any #constant?:flag #externally_initialized?:flag
        #alignment?:i64 #addr_space?:i32 #section?:string #comdat?:nested_symbol #dbg_exprs?:any
        #target_specific_attrs?:any""",
        f"{KEYWORDS} |constant#constant| #sym_name$value |comdat(#comdat)| {{}}$type |{{body}}|", [IsolatedFromAbove],
        regions=INITIALIZER, pieces=PIECES)
declare("llvm.mlir.alias", f"{SYMBOL} #alias_type:type", f"{KEYWORDS} #sym_name {{}} : #alias_type {{body}}",
        [IsolatedFromAbove], regions=INITIALIZER, pieces=PIECES)
declare("llvm.mlir.addressof", "#global_name:symbol -> res:llvm_ptr", "#global_name {} : !res", [Pure])
declare("llvm.mlir.global_ctors", "#ctors:any #priorities:any #data:any",
        "ctors = #ctors, priorities = #priorities, data = #data {}")
declare("llvm.mlir.global_dtors", "#dtors:any #priorities:any #data:any",
        "dtors = #dtors, priorities = #priorities, data = #data {}")
declare("llvm.comdat", "#sym_name:name", "|#sym_visibility| #sym_name {body} {}", regions=[RegionSlot("body")])
declare("llvm.comdat_selector", "#sym_name:name #comdat:comdat_kind", "|#sym_visibility| #sym_name #comdat {}")
declare("llvm.module_flags", "#flags:any", "#flags {}")
declare("llvm.linker_options", "#options:strings", "#options {}")
# fmt: on


def _holds_number(type_: Attribute, number_type: Any) -> bool:
    """An integer may be given at any width. A float that LLVM lacks is held by an integer of its width."""
    if isinstance(number_type, builtin.ComplexType):
        return is_struct(type_) and list(type_.types) == [number_type.element_type] * 2  # pyright: ignore
    if is_integer(number_type):
        return is_signless(type_)
    is_bits = is_float(number_type) and is_signless(type_) and bit_width(type_) == bit_width(number_type)
    return type_ == number_type or is_bits


def _holds_elements(type_: Any, given: Any) -> bool:
    count = 1
    while is_array(type_) or is_vector(type_):
        count *= member_count(type_) if is_array(type_) else shape_of(type_)[0]
        type_ = member_at(type_, 0) if is_array(type_) else element_of(type_)
    return count == prod(shape_of(given)) and _holds_number(type_, element_of(given))


def _holds(type_: Attribute, value: Any) -> bool:
    if (string := bytes_in(value)) is not None:
        return type_ == LLVMArrayType(IntAttr(len(string)), i8)
    if isinstance(value, IntegerAttr | FloatAttr):
        return _holds_number(type_, value.type)
    if isinstance(value, ELEMENTS):
        return _holds_elements(type_, value.type)
    if isinstance(value, ArrayAttr):
        members: Any = value
        fits = is_aggregate(type_) and member_count(type_) == len(members)
        return fits and all(_holds(member_at(type_, position), x) for position, x in enumerate(members))
    # The bits of an f80 or an f128 are kept as text too.
    text = value.data if isinstance(value, Verbatim) else ""
    return text in ("#llvm.zero", "#llvm.undef", "#llvm.poison") or text.endswith(f" : {type_}")


def _require_fit(type_: Attribute, value: Any) -> None:
    if not _holds(type_, value):
        given = f"a value of type {value.type}" if hasattr(value, "type") else "its value"
        require(False, f"{given} does not fit the type {attribute_text(type_)}")


@verifies("llvm.mlir.constant")
def _has_a_value_of_its_type(op: Operation) -> None:
    _require_fit(op.results[0].type, op.properties["value"])


@verifies("llvm.mlir.global")
def _global(op: Any) -> None:
    type_ = op.properties["global_type"]
    require(is_compatible(type_), "its type must be one that LLVM has, not {}", type_)
    if "value" in op.properties:
        require(not op.regions[0].blocks, "it cannot have both a value and a region that computes one")
        _require_fit(type_, op.properties["value"])
    for block in op.regions[0].blocks:
        returns_what_is_declared(block.last_op)


@refers(
    "llvm.mlir.addressof", by="global_name", to="llvm.mlir.global llvm.func llvm.mlir.alias llvm.mlir.ifunc"
)
def _points_into_its_address_space(op: Operation, symbol: Any) -> None:
    if isinstance(space := symbol.properties.get("addr_space"), IntegerAttr):
        wanted = space.value.data
        require(
            address_space_of(op.results[0].type) == wanted,
            "its result must point into address space {}",
            wanted,
        )
