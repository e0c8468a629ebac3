"""`convert-func-to-llvm`: MLIR's calling convention.

A memref is passed as the fields of its descriptor, one argument each. Several results are returned as one struct.
"""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, IntegerAttr, SymbolRefAttr, i8, i64
from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.dialects.llvm.lowered_types import C_INTERFACE, FUNCTION_TYPE
from mlirnb.dialects.llvm.types import POINTER, struct_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import describe
from mlirnb.ir.types import is_memref, is_unranked
from mlirnb.passes.llvm.building import LLVMBuilder, create
from mlirnb.passes.llvm.c_interface import EMIT_C_INTERFACE, add_c_interface
from mlirnb.passes.llvm.conversion import LLVMConversion
from mlirnb.passes.llvm.descriptors import (
    RANK,
    RANKED,
    WORD,
    exploded,
    field_types,
    fields_of,
    packed,
    size_of_descriptor,
)
from mlirnb.passes.llvm.runtime import Runtime, call, function
from mlirnb.passes.llvm.types import llvm_type
from mlirnb.rewrite import NoMatch, Rewriter, pattern, register
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter
from mlirnb.rewrite.rewriter import module_around


def input_types(type_: Attribute) -> list[Attribute]:
    """Of the arguments that stand for one of this type."""
    converted = llvm_type(type_)
    return field_types(type_) if is_memref(type_) else [converted]


def output_types(signature: FunctionType) -> list[Attribute]:
    """One at most."""
    types = list(map(llvm_type, signature.outputs))
    return [struct_of(types)] if len(types) > 1 else types


def _moved_descriptor(b: LLVMBuilder, unranked: SSAValue, runtime: Runtime, *, to_heap: bool) -> SSAValue:
    """An unranked memref points into the stack of the function that made it. So it is returned by way of the heap."""
    old, size = b.member(unranked, [RANKED]), size_of_descriptor(b, b.member(unranked, [RANK]))
    if to_heap:
        (new,) = runtime.call("malloc", size)
    else:
        new = b.emit("alloca", size, to=POINTER, elem_type=i8, alignment=IntegerAttr(WORD, i64))
    b.copy_bytes(new, old, size)
    if not to_heap:
        runtime.call("free", old)
    return b.with_member(unranked, [RANKED], new)


def _runtime_for(b: LLVMBuilder, signature: FunctionType) -> Runtime:
    return Runtime(b, "malloc", "free") if any(map(is_unranked, signature.outputs)) else Runtime(b)


def _convert_call(
    b: LLVMBuilder, callee: str | SSAValue, arguments: Sequence[SSAValue], runtime: Runtime
) -> None:
    types, results = [x.type for x in arguments], b.op.results
    fields = exploded(b, types, list(map(b.converted, arguments)))
    values = call(b, callee, fields, output_types(FunctionType.from_lists(types, b.op.result_types)))
    if len(results) > 1:
        values = [b.member(values[0], [position]) for position in range(len(results))]
    pairs = zip(results, values)
    b.finish(
        *(_moved_descriptor(b, x, runtime, to_heap=False) if is_unranked(old) else x for old, x in pairs)
    )


def _convert_return(b: LLVMBuilder, outputs: Sequence[Attribute], runtime: Runtime) -> None:
    pairs = zip(b.op.operands, b.operands())
    values = [_moved_descriptor(b, x, runtime, to_heap=True) if is_unranked(old) else x for old, x in pairs]
    if len(values) > 1:
        values = [b.aggregate(outputs[0], (([position], x) for position, x in enumerate(values)))]
    b.rewriter.replace(b.op, create("return", values, [], {}))


def _explode_argument(b: LLVMBuilder, entry: Block, argument: BlockArgument) -> None:
    fields = []
    for name, type_ in zip(fields_of(argument), field_types(argument.type)):
        fields.append(b.rewriter.insert_block_argument(entry, argument.index, type_))
        fields[-1].name_hint = f"{name_of(argument)[1:]}.{name}".lstrip("0123456789.")
    b.rewriter.replace_all_uses_with(argument, packed(b, argument, fields))
    b.rewriter.erase_block_argument(argument)


def _convert_body(b: LLVMBuilder, op: func.FuncOp, runtime: Runtime) -> None:
    entry = op.body.blocks[0]
    assert entry.first_op is not None
    b.move_to(InsertPoint.before(entry.first_op), op)
    b.rewriter.convert_values([argument for argument in entry.args if not is_memref(argument)])
    for argument in list(filter(is_memref, entry.args)):
        _explode_argument(b, entry, argument)
    for end in [block.last_op for block in op.body.blocks if isinstance(block.last_op, func.ReturnOp)]:
        b.move_to(InsertPoint.before(end), end)
        _convert_return(b, output_types(op.function_type), runtime)


def _users_of(op: func.FuncOp, rewriter: Rewriter) -> list[Operation]:
    """The calls of it, and the ops that take its address."""
    named = rewriter.symbol_users(op.sym_name.data)
    users = [user for user in named if module_around(user) is module_around(op)]
    if other := next((user for user in users if user.name not in ("func.call", "func.constant")), None):
        raise NoMatch(f"{describe(other)} refers to it, so it must stay a func.func")
    return users


def _header(op: func.FuncOp, body: Region) -> Operation:
    """The `llvm.func` for `op`. A promise about a memref says nothing of the fields of its descriptor."""
    signature = op.function_type
    inputs = [field for type_ in signature.inputs for field in input_types(type_)]
    kept: dict[str, Any] = {
        name: op.properties[name] for name in ("sym_visibility", "no_inline") if name in op.properties
    }
    pairs = zip(signature.inputs, op.arg_attrs or ())
    notes = [
        DictionaryAttr({}) if is_memref(type_) else own for type_, own in pairs for _ in input_types(type_)
    ]
    if any(own.data for own in notes):
        kept["arg_attrs"] = ArrayAttr(notes)
    if op.res_attrs and len(signature.outputs) == 1 and not is_memref(signature.outputs.data[0]):
        kept["res_attrs"] = op.res_attrs
    new = function(op.sym_name.data, inputs, output_types(signature), body, **kept)
    new.attributes = {name: value for name, value in op.attributes.items() if name != "llvm.readnone"}
    if FunctionType.from_lists(inputs, output_types(signature)) != signature:
        new.attributes[FUNCTION_TYPE] = signature
    return new


@pattern
def lower_function(op: func.FuncOp, rewriter: ConversionRewriter) -> None:
    """Each memref argument becomes the fields of its descriptor, and several results become one struct.

    The returns and the calls change in the same step, since they must fit. An attribute remembers the old type.
    """
    for type_ in (*op.function_type.inputs, *op.function_type.outputs):
        llvm_type(type_)
    b, users, name = LLVMBuilder(op, rewriter), _users_of(op, rewriter), op.sym_name.data
    runtime = _runtime_for(b, op.function_type)
    if EMIT_C_INTERFACE in op.attributes and rewriter.find_symbol(C_INTERFACE + name):
        raise NoMatch(f"the name of its C interface, @{C_INTERFACE}{name}, is taken")
    for user in users:
        b.move_to(InsertPoint.before(user), user)
        if isinstance(user, func.CallOp):
            _convert_call(b, name, user.operands, runtime)
        else:
            b.finish(b.emit("mlir.addressof", to=POINTER, global_name=SymbolRefAttr(name)))
    if not op.is_declaration:
        _convert_body(b, op, runtime)
    new = _header(op, rewriter.move_region_contents_to_new_regions(op.body))
    rewriter.replace(op, new)
    if EMIT_C_INTERFACE in op.attributes:
        add_c_interface(b, new, op.function_type)


@pattern(on=["func.call_indirect"])
def lower_indirect_call(op: Operation, rewriter: ConversionRewriter) -> None:
    """A function as a value is its address, and `llvm.call` can take one in place of a name."""
    b, (callee, *arguments) = LLVMBuilder(op, rewriter), op.operands
    runtime = _runtime_for(b, callee.type)  # pyright: ignore
    _convert_call(b, b.converted(callee), arguments, runtime)


@register
class ConvertFuncToLLVM(LLVMConversion):
    """Turns functions, calls and returns into LLVM's, with MLIR's calling convention.

    A function that is marked `llvm.emit_c_interface` gets a second form for C, whose name starts with `_mlir_ciface_`.
    """

    name, dialect, lowerings = "convert-func-to-llvm", "func", (lower_function, lower_indirect_call)
