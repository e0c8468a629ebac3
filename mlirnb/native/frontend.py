"""From a kernel's Python to LLVM IR, by Numba's type inference and lowering.

Kernels use no arrays and no objects, so Numba's other passes and its wrapper would only take time.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import compiler, cpu, funcdesc, lowering, targetconfig, typed_passes
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing.context import BaseContext

from mlirnb.native import llvm
from mlirnb.native.machine import ENTRY
from mlirnb.native.values import Pointer
from mlirnb.support.interrupts import holding_interrupts

OBJECT = llvm.pointer
INSTRUCTIONS = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}


class _Typing(BaseContext):
    """Knows Python's built-ins and our words, but not NumPy. A kernel asks the same few questions again and again."""

    def init(self) -> None:
        self._answers: dict[Any, Any] = {}

    def resolve_function_type(self, func: Any, args: Any, kws: Any) -> Any:
        if (key := (func, *args)) not in self._answers:
            self._answers[key] = super().resolve_function_type(func, args, kws)
        return self._answers[key]


class _Target(cpu.CPUContext):
    def load_additional_registries(self) -> None:
        from numba.cpython import builtins, iterators, numbers, rangeobj  # noqa: F401 (they register themselves)

    def post_lowering(self, mod: Any, library: Any) -> None:
        """Numba would link its run-time library."""

    def get_abi_sizeof(self, ty: Any) -> int:
        return (
            _sizes[name]
            if (name := str(ty)) in _sizes
            else _sizes.setdefault(name, super().get_abi_sizeof(ty))
        )


_sizes: dict[str, int] = {}


@cache
@holding_interrupts()
def _target() -> Any:
    (context := _Target(_Typing())).refresh()
    return context


class _Lowering(lowering.Lower):
    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        """Offsets are most of a kernel. For each of their operators, Numba would search all that it knows."""
        names = expr.lhs.name, expr.rhs.name
        if op not in INSTRUCTIONS or any(types.unliteral(self.typeof(name)) != types.int64 for name in names):
            return super().lower_binop(resty, expr, op)
        return getattr(self.builder, INSTRUCTIONS[op])(*map(self.loadvar, names), flags=["nsw"])


class _Library:
    """Takes the place of Numba's, which would optimize and link the module."""

    def create_ir_module(self, name: str) -> Any:
        return ir.Module("kernel")

    def add_ir_module(self, module: Any) -> None:
        pass

    add_linking_library = add_ir_module


def _add_entry(context: Any, body: Any, parameters: tuple[Any, ...]) -> None:
    """A function of CPython's fast calling convention, which runs `body` without the interpreter's lock."""
    body.linkage = "internal"
    entry = ir.Function(body.module, ir.FunctionType(OBJECT, [OBJECT, OBJECT.as_pointer(), llvm.i64]), ENTRY)
    builder, (none, objects, _), arguments = ir.IRBuilder(entry.append_basic_block()), entry.args, []
    for position, type_ in enumerate(parameters):
        given = builder.load(builder.gep(objects, [llvm.i64(position)]))
        if isinstance(type_, Pointer):
            # In NumPy's C interface, the data pointer is an array's first field after the object header.
            field = builder.gep(given, [llvm.i64(object.__basicsize__)])
            arguments.append(builder.load(builder.bitcast(field, context.get_value_type(type_).as_pointer())))
        else:
            arguments.append(llvm.call(builder, "PyLong_AsLongLong", llvm.i64, [given]))
    thread = llvm.call(builder, "PyEval_SaveThread", OBJECT, [])
    status, _ = context.call_conv.call_function(builder, body, types.none, parameters, arguments)
    llvm.call(builder, "PyEval_RestoreThread", ir.VoidType(), [thread])
    with builder.if_then(status.is_error, likely=False):
        builder.ret(OBJECT(None))
    llvm.call(builder, "Py_IncRef", ir.VoidType(), [none])
    builder.ret(none)


def llvm_of(function: Callable[..., None]) -> str:
    """For the types that its parameters are annotated with."""
    parameters, flags = tuple(function.__annotations__.values()), compiler.Flags()
    with global_compiler_lock, targetconfig.ConfigStack().enter(flags):
        context, code = _target(), compiler.run_frontend(function)
        found = typed_passes.type_inference_stage(
            context.typing_context, context, code, parameters, types.none
        )
        description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            code,
            found.typemap,
            types.none,
            found.calltypes,
            context.mangler,
            inline=True,
            noalias=False,
            abi_tags=(),
        )
        with context.push_code_library(library := _Library()):
            (lowered := _Lowering(context, library, description, code, {})).lower()
        _add_entry(context, lowered.function, parameters)
    for variable in lowered.module.global_values:
        variable.linkage = "internal" if variable.linkage == "common" else variable.linkage
    return str(lowered.module)
