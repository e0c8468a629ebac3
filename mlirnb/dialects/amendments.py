"""Corrections to xDSL's op definitions and syntax, where they accept less than MLIR does.

They are made in place, so that xDSL's own classes, passes and users' patterns keep matching.
"""

from typing import Any

from xdsl.dialects import bufferization, memref, tensor
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    DenseResourceAttr,
    StringAttr,
    TensorType,
    UnitAttr,
)
from xdsl.ir import Attribute, Operation
from xdsl.irdl import IRDLOperation, OperandDef, OptPropertyDef, ResultDef, base
from xdsl.parser import Parser
from xdsl.printer import Printer

from mlirnb.dialects.syntax import SYNTAX, Syntax, declare_format, split_properties
from mlirnb.dialects.types import MEMREFS, TENSORS, element_of, shape_of

ANY_TENSOR, ANY_MEMREF = (base(ranked) | base(unranked) for ranked, unranked in (TENSORS, MEMREFS))
ELEMENTS = base(DenseIntOrFPElementsAttr) | base(DenseResourceAttr)

DEFINITIONS: dict[type[IRDLOperation], dict[str, Any]] = {
    bufferization.ToTensorOp: {"memref": ANY_MEMREF, "tensor": ANY_TENSOR},
    bufferization.ToBufferOp: {"memref": ANY_MEMREF, "tensor": ANY_TENSOR},
    memref.GlobalOp: {"sym_visibility": base(StringAttr), "initial_value": base(UnitAttr) | ELEMENTS},
}
"""New constraints by operand or result name. Any other name is an optional property."""

FORMATS: dict[type[IRDLOperation], str] = {
    memref.CastOp: "$source attr-dict `:` type($source) `to` type($dest)",
    memref.CopyOp: "$source `,` $destination attr-dict `:` type($source) `to` type($destination)",
    tensor.EmptyOp: "`(` $dynamic_sizes `)` attr-dict `:` type($tensor)",
}


def _amend(op_type: type[IRDLOperation], name: str, constraint: Any) -> None:
    definition = op_type.get_irdl_definition()
    for entries, declare in ((definition.operands, OperandDef), (definition.results, ResultDef)):
        for position, (existing, _) in enumerate(entries):
            if existing == name:
                entries[position] = (name, declare(constraint))  # pyright: ignore
                return
    definition.properties[name] = OptPropertyDef(constraint)


def _read_global(_: Any, parser: Parser) -> Operation:
    entries: dict[str, Attribute] = {}
    if (visibility := parser.parse_optional_str_literal()) is not None:
        entries["sym_visibility"] = StringAttr(visibility)
    if parser.parse_optional_keyword("constant"):
        entries["constant"] = UnitAttr()
    entries["sym_name"] = parser.parse_symbol_name()
    parser.parse_punctuation(":")
    entries["type"] = type_ = parser.parse_type()
    if parser.parse_optional_punctuation("="):
        if parser.parse_optional_keyword("uninitialized"):
            entries["initial_value"] = UnitAttr()
        else:
            typed_parser: Any = parser
            entries["initial_value"] = typed_parser.parse_elements(
                TensorType(element_of(type_), shape_of(type_))
            )
    properties, attributes = split_properties(memref.GlobalOp, entries | parser.parse_optional_attr_dict())
    return memref.GlobalOp.create(properties=properties, attributes=attributes)


def _write_global(op: memref.GlobalOp, printer: Printer) -> None:
    entries = op.properties | op.attributes
    if "sym_visibility" in entries:
        printer.print_string(" ")
        printer.print_attribute(entries.pop("sym_visibility"))
    printer.print_string(" constant " if entries.pop("constant", None) else " ")
    printer.print_symbol_name(op.sym_name)
    printer.print_string(" : ")
    printer.print_attribute(entries.pop("type"))
    if isinstance(value := entries.pop("initial_value", None), UnitAttr):
        printer.print_string(" = uninitialized")
    elif value is not None:
        printer.print_string(" = ")
        typed_printer: Any = printer
        typed_printer.print_elements(value)
    printer.print_op_attributes(entries, reserved_attr_names=["sym_name"])


for _op_type, _constraints in DEFINITIONS.items():
    for _name, _constraint in _constraints.items():
        _amend(_op_type, _name, _constraint)
for _op_type, _format in FORMATS.items():
    declare_format(_op_type, _format)
SYNTAX[memref.GlobalOp] = Syntax(_read_global, _write_global)
