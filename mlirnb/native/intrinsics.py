"""The words that generated kernels are written in. Each is a few LLVM instructions, inlined by Numba."""

from collections.abc import Callable
from math import inf, nan
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from mlirnb.native import halves, llvm
from mlirnb.native.arithmetic import COMPARISONS, CONVERSIONS, SAME_TYPE, Emit
from mlirnb.native.values import HALVES, Pointer, in_memory, in_registers, parts, value_type, width_of

POLL_INTERVAL = 2**22
"""How many ops a kernel may run before it asks Python whether it was interrupted."""

FAULT = FloatingPointError
"""What a failed check raises, with its number and two values. Nothing else in a kernel raises this."""


def kernel(function: Callable[..., None]) -> Any:
    """Compiles a function now, for the types that its parameters are annotated with."""
    parameters = tuple(function.__annotations__.values())
    options: Any = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    return numba.njit(types.none(*parameters), **options)(function)


WORDS: dict[str, Any] = {
    "kernel": kernel,
    "pointer": lambda type_: Pointer(parts(type_)[0]),
    "value_type": value_type,
    "index": types.int64,
    "inf": inf,
    "nan": nan,
    **{element: value_type(element) for element in ("i1", "i8", "i16", "i32", "i64", *HALVES, "f32", "f64")},
}


class Call:
    """One use of a word, as it is being compiled."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder = context, builder
        self.types, self.result_type, self.values = signature.args, signature.return_type, values

    def computable(self, position: int) -> Any:
        """An operand, widened if it is a half."""
        element, value = parts(self.types[position])[0], self.values[position]
        return halves.widen(self.builder, value, element) if element in HALVES else value

    def rounded(self, value: Any) -> Any:
        element = parts(self.result_type)[0]
        return halves.narrow(self.builder, value, element) if element in HALVES else value


def word(name: str, result_type: Callable[..., Any]) -> Callable[[Callable[[Call], Any]], None]:
    """Teaches Numba a function. `result_type` takes the types of the arguments."""

    def define(emit: Callable[[Call], Any]) -> None:
        def placeholder(*arguments: Any) -> None:
            raise TypeError(f"{name} exists only inside a kernel")

        placeholder.__name__ = placeholder.__qualname__ = name
        WORDS[name] = globals()[name] = placeholder

        @infer_global(placeholder)  # pyright: ignore
        class Typing(AbstractTemplate):
            def generic(self, arguments: Any, _: Any) -> Any:
                plain = [types.unliteral(argument) for argument in arguments]
                return signature(result_type(*plain), *plain)

        @lower_builtin(placeholder, types.VarArg(types.Any))
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:  # pyright: ignore
            value = emit(Call(context, builder, signature, values))
            return context.get_dummy_value() if value is None else value

    return define


def _named_last(*arguments: Any) -> Any:
    return arguments[-1].instance_type


def _nothing(*_: Any) -> Any:
    return types.none


def _computing(emit: Emit) -> Callable[[Call], Any]:
    return lambda call: call.rounded(emit(call.builder, *map(call.computable, range(len(call.values)))))


def _converting(emit: Emit) -> Callable[[Call], Any]:
    def convert(call: Call) -> Any:
        element, lanes = parts(call.result_type)
        target = in_registers("f64" if element in HALVES else element, lanes)
        source = call.computable(0)
        is_ready = element in HALVES and llvm.scalar_of(source) in (llvm.f32, llvm.f64)
        return call.rounded(source if is_ready else emit(call.builder, source, target))

    return convert


for _name, _emit in SAME_TYPE.items():
    word(_name, lambda first, *_: first)(_computing(_emit))
for _name, _emit in COMPARISONS.items():
    word(_name, lambda first, _: value_type("i1", parts(first)[1]))(_computing(_emit))
for _name, _emit in CONVERSIONS.items():
    word(_name, _named_last)(_converting(_emit))

word("select", lambda _, first, __: first)(lambda call: call.builder.select(*call.values))
word("bitcast", _named_last)(
    lambda call: call.builder.bitcast(call.values[0], in_registers(*parts(call.result_type)))
)


@word("constant", _named_last)
def _constant(call: Call) -> Any:
    """`constant(1.5, f32)`, or the same in every lane."""
    (element, lanes), number = parts(call.result_type), call.values[0]
    if element[0] == "i":
        scalar = call.builder.trunc(number, in_registers(element))
    else:
        scalar = (
            call.rounded(number) if element in HALVES else call.builder.fptrunc(number, in_registers(element))
        )
    return llvm.splat(call.builder, scalar, lanes) if lanes else scalar


@word("broadcast", _named_last)
def _broadcast(call: Call) -> Any:
    return llvm.splat(call.builder, call.values[0], parts(call.result_type)[1])


@word("offset", lambda pointer, _: pointer)
def _offset(call: Call) -> Any:
    """`offset(buffer, i)`: the address of element `i`."""
    return call.builder.gep(call.values[0], [call.values[1]])


def _address(call: Call, type_: Any) -> tuple[Any, int]:
    """Of the element that the first two arguments name, as a pointer to `type_`; and its alignment."""
    (element, lanes), (pointer, position) = parts(type_), call.values[:2]
    address = call.builder.gep(pointer, [position], inbounds=True)
    alignment = call.context.get_abi_sizeof(in_memory(element))
    return call.builder.bitcast(address, in_memory(element, lanes).as_pointer()), alignment


@word("load", lambda pointer, _, *named: _named_last(*named) if named else value_type(pointer.element))
def _load(call: Call) -> Any:
    """`load(buffer, i)`, or `load(buffer, i, f32x16)` for a vector."""
    address, alignment = _address(call, call.result_type)
    value, (element, lanes) = call.builder.load(address, align=alignment), parts(call.result_type)
    if element == "i1":
        return call.builder.icmp_unsigned("!=", value, llvm.like(value, 0))
    return call.builder.trunc(value, in_registers(element, lanes))


@word("store", _nothing)
def _store(call: Call) -> None:
    """`store(buffer, i, value)`"""
    address, alignment = _address(call, call.types[2])
    element, lanes = parts(call.types[2])
    extend = call.builder.zext if width_of(element) == 1 else call.builder.sext
    call.builder.store(extend(call.values[2], in_memory(element, lanes)), address, align=alignment)


def _fail_unless(call: Call, holds: Any, *reported: Any) -> None:
    builder = call.builder
    if lanes := llvm.lanes_of(holds):
        holds = llvm.call(builder, f"llvm.vector.reduce.and.v{lanes}i1", llvm.i1, [holds])
    with builder.if_then(builder.not_(holds), likely=False):
        python = call.context.get_python_api(builder)
        numbers = [python.long_from_longlong(number) for number in reported]
        python.err_set_object(f"PyExc_{FAULT.__name__}", details := python.tuple_pack(numbers))
        for reference in (*numbers, details):
            python.decref(reference)
        call.context.call_conv.return_exc(builder)


@word("check", _nothing)
def _check(call: Call) -> None:
    """`check(condition, number)` stops the kernel unless the condition holds in every lane."""
    _fail_unless(call, *call.values)


@word("check_index", _nothing)
def _check_index(call: Call) -> None:
    """`check_index(i, size, number)` stops the kernel unless 0 <= i < size."""
    position, size, number = call.values
    inside = call.builder.and_(
        call.builder.icmp_signed(">=", position, llvm.i64(0)), call.builder.icmp_signed("<", position, size)
    )
    _fail_unless(call, inside, number, position, size)


@word("poll", _nothing)
def _poll(call: Call) -> None:
    """`poll(work)` counts the ops that were run, and now and then lets Ctrl-C stop the kernel."""
    builder = call.builder
    counter = cgutils.alloca_once(builder, llvm.i64)
    with builder.goto_entry_block():
        builder.store(llvm.i64(0), counter)
    builder.store(work := builder.add(builder.load(counter), call.values[0]), counter)
    with builder.if_then(builder.icmp_unsigned(">", work, llvm.i64(POLL_INTERVAL)), likely=False):
        builder.store(llvm.i64(0), counter)
        raised = llvm.call(builder, "PyErr_CheckSignals", llvm.i32, [])
        with builder.if_then(builder.icmp_signed("!=", raised, llvm.i32(0)), likely=False):
            call.context.call_conv.return_exc(builder)


globals().update(WORDS)
__all__ = list(WORDS)  # pyright: ignore
