"""The form of a function that C can call or define. It takes each memref as a pointer to its descriptor.

Compilers disagree on how to return a struct, so one is stored where a further first argument points.
"""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, StringAttr, UnitAttr
from xdsl.ir import Attribute, Block, Region
from xdsl.rewriter import InsertPoint

from mlirnb.dialects.common.functions import is_definition, name_of_symbol, type_of_function
from mlirnb.dialects.llvm.attributes import LinkageAttr
from mlirnb.dialects.llvm.lowered_types import C_INTERFACE
from mlirnb.dialects.llvm.types import POINTER, is_struct
from mlirnb.ir.types import is_memref
from mlirnb.passes.llvm.building import LLVMBuilder
from mlirnb.passes.llvm.descriptors import exploded, fields_of, packed
from mlirnb.passes.llvm.runtime import call, function
from mlirnb.passes.llvm.types import llvm_type
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, SweepPass, pattern, register

EMIT_C_INTERFACE = "llvm.emit_c_interface"


def add_c_interface(b: LLVMBuilder, lowered: Any, signature: FunctionType) -> None:
    """For an `llvm.func` that had this type. If it has a body, C's form calls it, and otherwise it calls C's."""
    name, outputs = C_INTERFACE + name_of_symbol(lowered), type_of_function(lowered).outputs.data
    inputs = [POINTER if is_memref(type_) else llvm_type(type_) for type_ in signature.inputs]
    returns_struct = any(map(is_struct, outputs))
    in_c = ([POINTER, *inputs], []) if returns_struct else (inputs, outputs)
    if is_definition(lowered):
        other = function(name, *in_c, Region(Block(arg_types=in_c[0])))
        _call_from_c(b, other.regions[0].block, lowered, signature.inputs.data)
    else:
        other = function(name, *in_c, Region(), sym_visibility=StringAttr("private"))
        lowered.properties["linkage"] = LinkageAttr("private")
        lowered.regions[0].add_block(Block(arg_types=type_of_function(lowered).inputs))
        _call_into_c(b, lowered, name, signature.inputs.data)
    other.attributes[EMIT_C_INTERFACE] = UnitAttr()
    b.insert(other, InsertPoint.after(lowered))


def _call_from_c(b: LLVMBuilder, body: Block, lowered: Any, types: Sequence[Attribute]) -> None:
    b.move_to(InsertPoint.at_end(body), b.rewriter.root)
    pairs = zip(types, body.args[len(body.args) - len(types) :])
    values = [b.emit("load", x, to=llvm_type(type_)) if is_memref(type_) else x for type_, x in pairs]
    outputs = type_of_function(lowered).outputs.data
    results = call(b, name_of_symbol(lowered), exploded(b, types, values), outputs)
    if any(map(is_struct, outputs)):
        b.perform("store", results[0], body.args[0])
        results = []
    b.perform("return", *results)


def _call_into_c(b: LLVMBuilder, lowered: Any, name: str, types: Sequence[Attribute]) -> None:
    body, outputs = lowered.regions[0].block, type_of_function(lowered).outputs.data
    b.move_to(InsertPoint.at_end(body), b.rewriter.root)
    given = iter(body.args)
    arguments = [
        b.on_stack(packed(b, type_, [next(given) for _ in fields_of(type_)]))
        if is_memref(type_)
        else next(given)
        for type_ in types
    ]
    if any(map(is_struct, outputs)):
        call(b, name, [room := b.emit("alloca", 1, to=POINTER, elem_type=outputs[0]), *arguments], [])
        b.perform("return", b.emit("load", room, to=outputs[0]))
    else:
        b.perform("return", *call(b, name, arguments, outputs))


@pattern
def request_c_interface(op: func.FuncOp, rewriter: Rewriter) -> None:
    """Mark the function, so that `convert-func-to-llvm` adds a form of it that takes pointers to descriptors."""
    if op.is_declaration:
        raise NoMatch("it is defined elsewhere, where it may have no such form")
    if EMIT_C_INTERFACE in op.attributes:
        raise NoMatch("it is marked already")
    op.attributes[EMIT_C_INTERFACE] = UnitAttr()
    rewriter.notify_op_modified(op)


@register
class RequestCWrappers(SweepPass):
    """Marks each function that has a body with `llvm.emit_c_interface`."""

    name = "llvm-request-c-wrappers"

    def patterns(self) -> Sequence[Pattern]:
        return [request_c_interface]
