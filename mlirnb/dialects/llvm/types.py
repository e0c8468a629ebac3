"""The types of the llvm dialect. Inside one of them, another leaves out its `!llvm.`."""

from collections.abc import Iterable, Sequence
from typing import Any

from xdsl.dialects import builtin
from xdsl.dialects.builtin import (
    ArrayAttr,
    IntAttr,
    IntegerType,
    NoneAttr,
    Signedness,
    StringAttr,
    UnitAttr,
    VectorType,
)
from xdsl.dialects.llvm import LLVMArrayType, LLVMFunctionType, LLVMPointerType, LLVMStructType, LLVMVoidType
from xdsl.ir import Attribute, BuiltinAttribute, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.printer import Printer

from mlirnb.ir.amendments import peek, unverified
from mlirnb.ir.attribute_syntax import READERS, WRITERS
from mlirnb.ir.printer import attribute_text
from mlirnb.ir.types import Typed, type_of
from mlirnb.ir.verbatim import VerbatimType

__all__ = [
    "POINTER",
    "VOID",
    "LLVMArrayType",
    "LLVMFunctionType",
    "LLVMPointerType",
    "LLVMStructType",
    "LLVMVoidType",
    "PackedStructType",
]

POINTER, VOID = LLVMPointerType(), LLVMVoidType()
FLOATS = (
    builtin.Float32Type,
    builtin.Float64Type,
    builtin.Float16Type,
    builtin.BFloat16Type,
    builtin.Float80Type,
    builtin.Float128Type,
)
KEYWORDS = "ptr struct array func void token label metadata target ppc_fp128 x86_amx".split()
"""Those after `void` are kept as text, and so is an opaque struct."""
LARGEST_ADDRESS_SPACE = 2**24 - 1


@irdl_attr_definition
class PackedStructType(ParametrizedAttribute, TypeAttribute, BuiltinAttribute):
    """A struct with no padding, which xDSL's class cannot be. It has the same fields."""

    name = "llvm.packed_struct"

    struct_name: StringAttr
    types: ArrayAttr[Attribute]

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(_struct_text(self))


def struct_of(members: Iterable[Attribute]) -> LLVMStructType:
    return LLVMStructType.from_type_list(list(members))


def function_type(
    inputs: Iterable[Attribute], output: Attribute = VOID, *, is_variadic: bool = False
) -> LLVMFunctionType:
    # xDSL would refuse a scalable vector or a packed struct.
    return unverified(LLVMFunctionType, ArrayAttr(inputs), output, UnitAttr() if is_variadic else NoneAttr())


def results_of(function: LLVMFunctionType) -> list[Attribute]:
    return [] if function.output == VOID else [function.output]


def is_pointer(typed: Typed) -> bool:
    return type(type_of(typed)) is LLVMPointerType


def is_struct(typed: Typed) -> bool:
    """Packed or not. Its members are in `.types`."""
    return type(type_of(typed)) in (LLVMStructType, PackedStructType)


def is_array(typed: Typed) -> bool:
    return type(type_of(typed)) is LLVMArrayType


def is_aggregate(typed: Typed) -> bool:
    return is_struct(typed) or is_array(typed)


def is_signless(type_: Attribute) -> bool:
    return type(type_) is IntegerType and type_.signedness.data == Signedness.SIGNLESS


def is_llvm_float(type_: Attribute) -> bool:
    """Smaller floats travel as integers."""
    return type(type_) in FLOATS or (type(type_) is VerbatimType and type_.data == "!llvm.ppc_fp128")


def lane_of(type_: Any) -> Attribute:
    """The element of a vector with one dimension, which is all that LLVM has. Any other type is given back."""
    return type_.element_type if type(type_) is VectorType and len(type_.shape) == 1 else type_


def is_compatible(type_: Attribute) -> bool:
    """Whether LLVM has values of this type."""
    lane = lane_of(type_)
    if is_signless(lane) or is_llvm_float(lane) or is_pointer(lane):
        return True
    return is_aggregate(type_) or (type(type_) is VerbatimType and type_.data.startswith(("!llvm.", "!ptr.")))


def address_space_of(pointer: Any) -> int:
    return pointer.addr_space.data if isinstance(pointer.addr_space, IntAttr) else 0


def member_count(aggregate: Any) -> int:
    return aggregate.size.data if is_array(aggregate) else len(aggregate.types)


def member_at(aggregate: Any, position: int) -> Attribute:
    return aggregate.type if is_array(aggregate) else aggregate.types.data[position]


def _read_inner(parser: Any) -> Attribute:
    if peek(parser).text in KEYWORDS:
        return parser.parse_alias_or_dialect_attribute(f"llvm.{parser.parse_identifier()}", True)
    return parser.parse_type()


def _read_member(parser: Any) -> Attribute:
    position, member = parser.pos, _read_inner(parser)
    if isinstance(member, LLVMVoidType | LLVMFunctionType):
        parser.raise_error(f"no value has the type {member}", position)
    return member


def _read_pointer(parser: Any) -> Attribute:
    if peek(parser).text != "<":
        return POINTER
    with parser.in_angle_brackets():
        space = parser.parse_optional_integer(allow_boolean=False, allow_negative=False)
        if space is None or space > LARGEST_ADDRESS_SPACE:
            parser.raise_error(
                "a pointer may name its address space, but not what it points to: write !llvm.ptr"
            )
    return LLVMPointerType(IntAttr(space)) if space else POINTER


def _read_array(parser: Any) -> Attribute:
    with parser.in_angle_brackets():
        size = parser.parse_shape_dimension(allow_dynamic=False)
        parser.parse_shape_delimiter()
        return LLVMArrayType(IntAttr(size), _read_member(parser))


def _read_struct(parser: Any) -> Attribute:
    with parser.in_angle_brackets():
        name = parser.parse_optional_str_literal()
        if name is not None:
            parser.parse_punctuation(",", " and the members of the struct")
            if parser.parse_optional_keyword("opaque"):
                return VerbatimType(f"!llvm.struct<{attribute_text(StringAttr(name))}, opaque>")
        kind = PackedStructType if parser.parse_optional_keyword("packed") else LLVMStructType
        members = parser.parse_comma_separated_list(parser.Delimiter.PAREN, lambda: _read_member(parser))
    return kind(StringAttr(name or ""), ArrayAttr(members))


def _read_function(parser: Any) -> Attribute:
    with parser.in_angle_brackets():
        output, position = _read_inner(parser), parser.pos
        inputs = parser.parse_comma_separated_list(
            parser.Delimiter.PAREN, lambda: parser.parse_optional_punctuation("...") or _read_member(parser)
        )
    if "..." in inputs[:-1]:
        parser.raise_error("the ... of a variadic function comes after its last argument", position)
    return function_type((x for x in inputs if x != "..."), output, is_variadic="..." in inputs)


def _inner_texts(types: Iterable[Attribute], more: Sequence[str] = ()) -> str:
    return ", ".join([*(attribute_text(type_).removeprefix("!llvm.") for type_ in types), *more])


def _struct_text(struct: Any) -> str:
    name = f"{attribute_text(struct.struct_name)}, " if struct.struct_name.data else ""
    packed = "packed " if isinstance(struct, PackedStructType) else ""
    return f"!llvm.struct<{name}{packed}({_inner_texts(struct.types)})>"


def _function_text(function: LLVMFunctionType) -> str:
    inputs = _inner_texts(function.inputs, ["..."] if function.is_variadic else [])
    return f"!llvm.func<{_inner_texts([function.output])} ({inputs})>"


READERS |= {
    "!llvm.ptr": _read_pointer,
    "!llvm.array": _read_array,
    "!llvm.struct": _read_struct,
    "!llvm.func": _read_function,
}
WRITERS |= {
    LLVMArrayType: lambda array: f"!llvm.array<{array.size.data} x {_inner_texts([array.type])}>",
    LLVMStructType: _struct_text,
    LLVMFunctionType: _function_text,
}
TYPES = (LLVMPointerType, LLVMArrayType, LLVMStructType, LLVMFunctionType, LLVMVoidType)
