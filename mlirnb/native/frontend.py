"""From a kernel's Python to LLVM IR, with an entry that Python can call."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir

from mlirnb.native import llvm, numba_internals
from mlirnb.native.machine import ENTRY, PACKED_ENTRY
from mlirnb.native.numba_types import Pointer, in_memory

OBJECT, WORDS = llvm.pointer, llvm.i64.as_pointer()


def _unboxed(builder: Any, given: Any, type_: Any) -> Any:
    """The address of an array's elements, or the value of an integer."""
    if not isinstance(type_, Pointer):
        return llvm.call(builder, "PyLong_AsLongLong", llvm.i64, [given])
    # In NumPy's C interface, the data pointer is an array's first field after the object header.
    field = builder.gep(given, [llvm.i64(object.__basicsize__)])
    return builder.load(builder.bitcast(field, WORDS))


def _add_packed_entry(body: ir.Function, parameters: tuple[Any, ...]) -> ir.Function:
    entry = ir.Function(body.module, ir.FunctionType(llvm.i1, [WORDS]), PACKED_ENTRY)
    entry.attributes.add("noinline")
    builder, arguments = ir.IRBuilder(entry.append_basic_block()), []
    for position, type_ in enumerate(parameters):
        word = builder.gep(entry.args[0], [llvm.i64(position)])
        if isinstance(type_, Pointer):
            word = builder.bitcast(word, in_memory(type_.element).as_pointer().as_pointer())
        arguments.append(builder.load(word))
    builder.ret(numba_internals.call_lowered(builder, body, parameters, arguments))
    return entry


def _add_entry(packed_entry: ir.Function, parameters: tuple[Any, ...]) -> None:
    """A function of CPython's fast calling convention, which runs the kernel without the interpreter's lock."""
    type_ = ir.FunctionType(OBJECT, [OBJECT, OBJECT.as_pointer(), llvm.i64])
    entry = ir.Function(packed_entry.module, type_, ENTRY)
    builder = ir.IRBuilder(entry.append_basic_block())
    (none, objects, _), words = entry.args, builder.alloca(llvm.i64, len(parameters) + 1)
    for position, parameter in enumerate(parameters):
        given = builder.load(builder.gep(objects, [llvm.i64(position)]))
        builder.store(_unboxed(builder, given, parameter), builder.gep(words, [llvm.i64(position)]))
    thread = llvm.call(builder, "PyEval_SaveThread", OBJECT, [])
    has_raised = builder.call(packed_entry, [words])
    llvm.call(builder, "PyEval_RestoreThread", ir.VoidType(), [thread])
    with builder.if_then(has_raised, likely=False):
        builder.ret(OBJECT(None))
    llvm.call(builder, "Py_IncRef", ir.VoidType(), [none])
    builder.ret(none)


def llvm_of(function: Callable[..., None]) -> str:
    """For the types that its parameters are annotated with."""
    parameters = tuple(function.__annotations__.values())
    body = numba_internals.lower(function, parameters)
    body.linkage = "internal"
    _add_entry(_add_packed_entry(body, parameters), parameters)
    for variable in body.module.global_values:
        if variable.linkage == "common":
            variable.linkage = "internal"
    return str(body.module)
