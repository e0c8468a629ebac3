"""All that we take from Numba beyond its public API. docs/native.md says why.

Kernels use no arrays and no objects, so only Numba's type inference and lowering run here, and not its other
passes, its wrappers or its LLVM pipeline.

Arguments go by keyword, and Numba's objects have their class as an annotation. From these, a test finds each name
and parameter that this module relies on.
"""

import operator
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import callconv, codegen, compiler, cpu, funcdesc, lowering, targetconfig, typed_passes
from numba.core import ir as numba_ir
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing import templates
from numba.core.typing.context import BaseContext

from mlirnb.native.ranges import RangeLoop
from mlirnb.support.interrupts import holding_interrupts

INSTRUCTIONS = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
PARTS_OF_A_LOOP = ("getiter", "iternext", "pair_first", "pair_second")

_answers: dict[tuple[Any, ...], Any] = {}
_sizes: dict[str, int] = {}


class _TypingContext(BaseContext):
    """Knows Python's built-ins and our intrinsics, but not NumPy."""

    def resolve_function_type(self, func: Any, args: Any, kws: Any) -> Any:
        """Kernels ask the same few questions again and again."""
        question = (func, *args)
        if question not in _answers:
            _answers[question] = super().resolve_function_type(func=func, args=args, kws=kws)
        return _answers[question]


class _LoweringContext(cpu.CPUContext):
    def load_additional_registries(self) -> None:
        from numba.cpython import builtins, iterators, numbers, rangeobj  # noqa: F401 (they register themselves)

    def post_lowering(self, mod: Any, library: Any) -> None:
        """Numba would link its run-time library."""

    def get_abi_sizeof(self, ty: Any) -> int:
        """For each variable, Numba would have LLVM parse a module to find this."""
        name = str(ty)
        if name not in _sizes:
            _sizes[name] = super().get_abi_sizeof(ty=ty)
        return _sizes[name]


def _lower_for_loop(
    lower: lowering.Lower, loops: dict[str, RangeLoop], target: str, value: Any
) -> RangeLoop | None:
    """The loop, if this assignment is a part of one."""
    if isinstance(value, numba_ir.Var):
        return (
            loops.get(value.name)
            if isinstance(lower.typeof(varname=target), types.RangeIteratorType)
            else None
        )
    if not isinstance(value, numba_ir.Expr):
        return None
    if value.op == "call" and lower.typeof(varname=target) == types.range_state64_type:
        kinds = [lower.typeof(varname=x.name) for x in value.args]
        context: _LoweringContext = lower.context
        bounds = [
            context.cast(builder=lower.builder, val=lower.loadvar(name=x.name), fromty=kind, toty=types.int64)
            for x, kind in zip(value.args, kinds)
        ]
        return RangeLoop(lower.builder, bounds, [getattr(kind, "literal_value", None) for kind in kinds])
    loop = loops.get(value.value.name) if value.op in PARTS_OF_A_LOOP else None
    if loop and value.op == "iternext":
        loop.advance(lower.builder)
    elif loop and value.op != "getiter":
        lower.storevar(value=loop.value if value.op == "pair_first" else loop.has_more, name=target)
    return loop


class _Lower(lowering.Lower):
    @cached_property
    def _loops(self) -> dict[str, RangeLoop]:
        """By each of Numba's variables that stands for a range, its iterator, or what that gave."""
        return {}

    def lower_inst(self, inst: Any) -> None:
        if isinstance(inst, numba_ir.Assign) and (
            loop := _lower_for_loop(self, self._loops, inst.target.name, inst.value)
        ):
            self._loops[inst.target.name] = loop
            return
        super().lower_inst(inst=inst)
        # LLVM would take all loops to be as long, keep a short one's constants in registers, and spill the sums.
        if isinstance(inst, numba_ir.Branch) and (loop := self._loops.get(inst.cond.name)) and loop.trips:
            builder: Any = self.builder
            builder.block.terminator.set_weights([min(loop.trips, 2**30), 1])

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        """Offsets are most of a kernel. For each of their operators, Numba would search all that it knows."""
        names = [variable.name for variable in (expr.lhs, expr.rhs)]
        on_indices = all(types.unliteral(self.typeof(varname=name)) == types.int64 for name in names)
        if op not in INSTRUCTIONS or not on_indices:
            return super().lower_binop(resty=resty, expr=expr, op=op)
        operands = [self.loadvar(name=name) for name in names]
        return getattr(self.builder, INSTRUCTIONS[op])(*operands, flags=["nsw"])


class _Library(codegen.CPUCodeLibrary):
    """Numba's own would optimize and link the module."""

    def __init__(self, codegen: Any, name: str) -> None:
        """It would also call LLVM, and so wait until that has finished the kernel before."""

    def create_ir_module(self, name: str) -> Any:
        return ir.Module("kernel")

    def add_ir_module(self, ir_module: Any) -> None:
        pass


@cache
@holding_interrupts()
def _context() -> _LoweringContext:
    context: _LoweringContext = _LoweringContext(typingctx=_TypingContext())
    context.refresh()
    return context


def declare(function: Callable[..., None], signature_for: Callable[[Sequence[Any]], Any]) -> None:
    """Lets kernels call `function`. Unlike `numba.extending.type_callable`, this sees literals at the first try."""

    class Template(templates.AbstractTemplate):
        key = function
        prefer_literal = True

        def generic(self, args: Any, kws: Any) -> Any:
            return signature_for(args)

    templates.builtin_registry.register_global(val=function, typ=types.Function(Template))


def lower(function: Callable[..., None], parameters: tuple[Any, ...]) -> ir.Function:
    """`function` in a new LLVM module, in Numba's calling convention."""
    configurations: targetconfig.ConfigStack = targetconfig.ConfigStack()
    with global_compiler_lock, configurations.enter(flags=compiler.Flags()):
        context: _LoweringContext = _context()
        code = compiler.run_frontend(func=function)
        inferred: typed_passes._TypingResults = typed_passes.type_inference_stage(
            typingctx=context.typing_context,
            targetctx=context,
            interp=code,
            args=parameters,
            return_type=types.none,
        )
        description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            func_ir=code,
            typemap=inferred.typemap,
            restype=types.none,
            calltypes=inferred.calltypes,
            mangler=context.mangler,
            inline=True,
            noalias=False,
            abi_tags=(),
        )
        library = _Library(codegen=context.codegen(), name="kernel")
        with context.push_code_library(lib=library):
            lowerer: _Lower = _Lower(
                context=context, library=library, fndesc=description, func_ir=code, metadata={}
            )
            lowerer.lower()
    return lowerer.function


def _convention() -> callconv.CPUCallConv:
    context: _LoweringContext = _context()
    return context.call_conv


def call_lowered(
    builder: Any, function: ir.Function, parameters: tuple[Any, ...], arguments: list[Any]
) -> Any:
    """Calls what `lower` gave. The result is an `i1`: whether it left with a Python exception set."""
    convention: callconv.CPUCallConv = _convention()
    with global_compiler_lock:
        status: callconv.Status = convention.call_function(
            builder=builder, callee=function, resty=types.none, argtys=parameters, args=arguments
        )[0]
    return status.is_error


def return_with_exception(builder: Any) -> None:
    """Leaves the function that is being lowered. A Python exception has been set."""
    convention: callconv.CPUCallConv = _convention()
    convention.return_exc(builder=builder)
