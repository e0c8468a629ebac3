"""From a kernel's Python to LLVM IR, with an entry that Python can call."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir

from mlirnb.native import llvm, numba_internals
from mlirnb.native.machine import ENTRY
from mlirnb.native.numba_types import Pointer, in_memory

OBJECT = llvm.pointer


def _unboxed(builder: Any, given: Any, type_: Any) -> Any:
    """The address of an array's elements, or the value of an integer."""
    if not isinstance(type_, Pointer):
        return llvm.call(builder, "PyLong_AsLongLong", llvm.i64, [given])
    # In NumPy's C interface, the data pointer is an array's first field after the object header.
    field = builder.gep(given, [llvm.i64(object.__basicsize__)])
    return builder.load(builder.bitcast(field, in_memory(type_.element).as_pointer().as_pointer()))


def _add_entry(body: ir.Function, parameters: tuple[Any, ...]) -> None:
    """A function of CPython's fast calling convention, which runs `body` without the interpreter's lock."""
    entry = ir.Function(body.module, ir.FunctionType(OBJECT, [OBJECT, OBJECT.as_pointer(), llvm.i64]), ENTRY)
    builder = ir.IRBuilder(entry.append_basic_block())
    none, objects, _ = entry.args
    arguments = [
        _unboxed(builder, builder.load(builder.gep(objects, [llvm.i64(position)])), type_)
        for position, type_ in enumerate(parameters)
    ]
    thread = llvm.call(builder, "PyEval_SaveThread", OBJECT, [])
    has_raised = numba_internals.call_lowered(builder, body, parameters, arguments)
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
    _add_entry(body, parameters)
    for variable in body.module.global_values:
        if variable.linkage == "common":
            variable.linkage = "internal"
    return str(body.module)
