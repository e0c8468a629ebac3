"""The intrinsics that can stop a kernel, and the one by which threads share a loop."""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir

from mlirnb.native import llvm
from mlirnb.native.intrinsics.defining import IntrinsicCall, intrinsic, nothing
from mlirnb.native.numba_internals import return_with_exception
from mlirnb.native.numba_types import value_type
from mlirnb.reference.budget import keep_to_time

POLL_INTERVAL = 2**22
"""How many ops a kernel may run before it asks Python whether it was interrupted."""

STOPPED = -1
"""The number of the fault with which a thread leaves when another has failed."""

ZERO = llvm.i64(0)


class Fault(Exception):
    """What a failed check raises, with its number and two values. Nothing but a kernel raises this."""


binding.add_symbol("mlirnb_fault", id(Fault))
binding.add_symbol("mlirnb_keep_to_time", id(keep_to_time))


def _with_python(builder: Any, name: str, count: int, emit: Callable[..., Any]) -> Any:
    """A function of `count` integers, made once for a kernel, that holds the interpreter's lock while it runs."""
    function = llvm.declared(builder.module, name)
    if function is None:
        function = ir.Function(builder.module, ir.FunctionType(llvm.i32, [llvm.i64] * count), name)
        function.linkage = "internal"
        for attribute in ("noinline", "cold"):
            function.attributes.add(attribute)
        inner = ir.IRBuilder(function.append_basic_block())
        lock = llvm.call(inner, "PyGILState_Ensure", llvm.i32, [])
        result = emit(inner, *function.args)
        llvm.call(inner, "PyGILState_Release", ir.VoidType(), [lock])
        inner.ret(result)
    return function


def _raise_fault(builder: Any, *numbers: Any) -> Any:
    details = llvm.call(builder, "PyTuple_New", llvm.pointer, [llvm.i64(len(numbers))])
    for position, number in enumerate(numbers):
        item = llvm.call(builder, "PyLong_FromLongLong", llvm.pointer, [number])
        llvm.call(builder, "PyTuple_SetItem", llvm.i32, [details, llvm.i64(position), item])
    kind = ir.GlobalVariable(builder.module, ir.IntType(8), "mlirnb_fault")
    llvm.call(builder, "PyErr_SetObject", ir.VoidType(), [kind, details])
    llvm.call(builder, "Py_DecRef", ir.VoidType(), [details])
    return llvm.i32(0)


def _fail_unless(call: IntrinsicCall, holds: Any, number: Any, first: Any = ZERO, second: Any = ZERO) -> None:
    """`first` and `second` are for the message."""
    builder = call.builder
    if lanes := llvm.lanes_of(holds):
        holds = llvm.call(builder, f"llvm.vector.reduce.and.v{lanes}i1", llvm.i1, [holds])
    with builder.if_then(builder.not_(holds), likely=False):
        builder.call(_with_python(builder, "raise_fault", 3, _raise_fault), [number, first, second])
        return_with_exception(builder)


@intrinsic("check", nothing)
def _check(call: IntrinsicCall) -> None:
    """`check(condition, number)` stops the kernel unless the condition holds in every lane."""
    _fail_unless(call, *call.values)


@intrinsic("check_index", nothing)
def _check_index(call: IntrinsicCall) -> None:
    """`check_index(i, size, number)` stops the kernel unless 0 <= i < size."""
    position, size, number = call.values
    inside = call.builder.and_(
        call.builder.icmp_signed(">=", position, ZERO), call.builder.icmp_signed("<", position, size)
    )
    _fail_unless(call, inside, number, position, size)


@intrinsic("check_at", nothing)
def _check_at(call: IntrinsicCall) -> None:
    """`check_at(condition, i, number)` is `check`, and reports `i`."""
    holds, position, number = call.values
    _fail_unless(call, holds, number, position)


@intrinsic("check_range", nothing)
def _check_range(call: IntrinsicCall) -> None:
    """`check_range(i, count, size, number)` stops the kernel unless 0 <= i <= i + count <= size."""
    (position, count, size, number), builder = call.values, call.builder
    fits = builder.icmp_unsigned("<=", count, size)
    inside = builder.and_(fits, builder.icmp_unsigned("<=", position, builder.sub(size, count)))
    _fail_unless(call, inside, number, position, count)


@intrinsic("check_lanes", nothing)
def _check_lanes(call: IntrinsicCall) -> None:
    """`check_lanes(mask, places, size, number)` does the same for each lane of the mask."""
    (mask, positions, size, number), builder = call.values, call.builder
    lanes = llvm.lanes_of(mask)
    outside = builder.and_(mask, builder.icmp_unsigned(">=", positions, llvm.splat(builder, size, lanes)))
    strays = builder.select(outside, positions, llvm.like(positions, 0))
    worst = llvm.call(builder, f"llvm.vector.reduce.umax.v{lanes}i64", llvm.i64, [strays])
    _fail_unless(call, builder.not_(outside), number, worst, size)


def _visit_python(builder: Any) -> Any:
    """Gives 1 if the run is out of time or was interrupted: any Python code lets a signal's handler raise."""
    function = ir.GlobalVariable(builder.module, ir.IntType(8), "mlirnb_keep_to_time")
    result = llvm.call(builder, "PyObject_CallNoArgs", llvm.pointer, [function])
    llvm.call(builder, "Py_DecRef", ir.VoidType(), [result])
    return builder.zext(builder.icmp_unsigned("==", result, llvm.pointer(None)), llvm.i32)


@intrinsic("poll", nothing)
def _poll(call: IntrinsicCall) -> None:
    """`poll(cost)` counts the ops that were run, and now and then lets Ctrl-C or a deadline stop the kernel.

    With a team, as in `poll(cost, team)`, so does another thread's failure.
    """
    builder, counter = call.builder, llvm.stack_slot(call.builder, ZERO)
    spent = builder.add(builder.load(counter), call.values[0])
    builder.store(spent, counter)
    with builder.if_then(builder.icmp_unsigned(">", spent, llvm.i64(POLL_INTERVAL)), likely=False):
        builder.store(ZERO, counter)
        for team in call.values[1:]:
            stop = builder.load_atomic(builder.gep(team, [llvm.i64(1)]), "monotonic", 8)
            _fail_unless(call, builder.icmp_signed("==", stop, ZERO), llvm.i64(STOPPED))
        raised = builder.call(_with_python(builder, "visit_python", 0, _visit_python), [])
        with builder.if_then(builder.icmp_signed("!=", raised, llvm.i32(0)), likely=False):
            return_with_exception(builder)


@intrinsic("takes_turn", lambda _: value_type("i1"))
def _takes_turn(call: IntrinsicCall) -> Any:
    """`takes_turn(team)`: whether this iteration is this thread's. Every thread passes them all, in order."""
    builder = call.builder
    passed, claimed = llvm.stack_slot(builder, ZERO), llvm.stack_slot(builder, llvm.i64(-1))
    turn = builder.load(passed)
    builder.store(builder.add(turn, llvm.i64(1)), passed)
    with builder.if_then(builder.icmp_signed("<", builder.load(claimed), turn)):
        builder.store(builder.atomic_rmw("add", call.values[0], llvm.i64(1), "monotonic"), claimed)
    return builder.icmp_signed("==", builder.load(claimed), turn)
