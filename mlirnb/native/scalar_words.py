"""The words that compute, check and poll. Those of arithmetic work on vectors too."""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils

from mlirnb.native import halves, llvm
from mlirnb.native.arithmetic import COMPARISONS, CONVERSIONS, SAME_TYPE, Emit
from mlirnb.native.threads import STOPPED
from mlirnb.native.values import HALVES, in_registers, parts, value_type
from mlirnb.native.words import FAULT, POLL_INTERVAL, Call, named_last, nothing, word
from mlirnb.reference.budget import keep_to_time


def compute(builder: Any, name: str, element: str, *values: Any) -> Any:
    """The op `name`, on values of `element`. Halves are computed in f32 and rounded."""
    if element not in HALVES:
        return SAME_TYPE[name](builder, *values)
    return halves.narrow(
        builder, SAME_TYPE[name](builder, *(halves.widen(builder, x, element) for x in values)), element
    )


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
    word(_name, named_last)(_converting(_emit))

word("select", lambda _, first, __: first)(lambda call: call.builder.select(*call.values))
word("bitcast", named_last)(
    lambda call: call.builder.bitcast(call.values[0], in_registers(*parts(call.result_type)))
)


@word("constant", named_last)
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


@word("broadcast", named_last)
def _broadcast(call: Call) -> Any:
    return llvm.splat(call.builder, call.values[0], parts(call.result_type)[1])


@word("libm", lambda _, first, *__: first)
def _libm(call: Call) -> Any:
    """`libm("sinf", x)` calls the C library."""
    return llvm.call(
        call.builder, call.types[0].literal_value, call.values[1].type, call.values[1:], pure=True
    )


binding.add_symbol("mlirnb_fault", id(FAULT))
binding.add_symbol("mlirnb_keep_to_time", id(keep_to_time))


def _with_python(builder: Any, name: str, count: int, emit: Callable[..., Any]) -> Any:
    """A function of `count` integers, made once for a kernel, that holds the interpreter's lock while it runs."""
    if name not in builder.module.globals:
        function = ir.Function(builder.module, ir.FunctionType(llvm.i32, [llvm.i64] * count), name)
        function.linkage = "internal"
        for attribute in ("noinline", "cold"):
            function.attributes.add(attribute)
        inner = ir.IRBuilder(function.append_basic_block())
        lock, result = llvm.call(inner, "PyGILState_Ensure", llvm.i32, []), emit(inner, *function.args)
        llvm.call(inner, "PyGILState_Release", ir.VoidType(), [lock])
        inner.ret(result)
    return builder.module.globals[name]


def _raise_fault(builder: Any, *numbers: Any) -> Any:
    details = llvm.call(builder, "PyTuple_New", llvm.pointer, [llvm.i64(len(numbers))])
    for position, number in enumerate(numbers):
        item = llvm.call(builder, "PyLong_FromLongLong", llvm.pointer, [number])
        llvm.call(builder, "PyTuple_SetItem", llvm.i32, [details, llvm.i64(position), item])
    kind = ir.GlobalVariable(builder.module, ir.IntType(8), "mlirnb_fault")
    llvm.call(builder, "PyErr_SetObject", ir.VoidType(), [kind, details])
    llvm.call(builder, "Py_DecRef", ir.VoidType(), [details])
    return llvm.i32(0)


def _fail_unless(call: Call, holds: Any, *reported: Any) -> None:
    builder = call.builder
    if lanes := llvm.lanes_of(holds):
        holds = llvm.call(builder, f"llvm.vector.reduce.and.v{lanes}i1", llvm.i1, [holds])
    with builder.if_then(builder.not_(holds), likely=False):
        builder.call(
            _with_python(builder, "raise_fault", 3, _raise_fault), [*reported, llvm.i64(0), llvm.i64(0)][:3]
        )
        call.context.call_conv.return_exc(builder)


@word("check", nothing)
def _check(call: Call) -> None:
    """`check(condition, number)` stops the kernel unless the condition holds in every lane."""
    _fail_unless(call, *call.values)


@word("check_index", nothing)
def _check_index(call: Call) -> None:
    """`check_index(i, size, number)` stops the kernel unless 0 <= i < size."""
    position, size, number = call.values
    inside = call.builder.and_(
        call.builder.icmp_signed(">=", position, llvm.i64(0)), call.builder.icmp_signed("<", position, size)
    )
    _fail_unless(call, inside, number, position, size)


@word("check_lanes", nothing)
def _check_lanes(call: Call) -> None:
    """`check_lanes(mask, places, size, number)` does the same for each lane of the mask."""
    (mask, positions, size, number), builder = call.values, call.builder
    lanes = llvm.lanes_of(mask)
    outside = builder.and_(mask, builder.icmp_unsigned(">=", positions, llvm.splat(builder, size, lanes)))
    strays = builder.select(outside, positions, llvm.like(positions, 0))
    worst = llvm.call(builder, f"llvm.vector.reduce.umax.v{lanes}i64", llvm.i64, [strays])
    _fail_unless(call, builder.not_(outside), number, worst, size)


def _variable(builder: Any, start: int) -> Any:
    """One that keeps its value from one use of the word to the next."""
    slot = cgutils.alloca_once(builder, llvm.i64)
    with builder.goto_entry_block():
        builder.store(llvm.i64(start), slot)
    return slot


def _visit_python(builder: Any) -> Any:
    """Gives 1 if the run is out of time or was interrupted: any Python code lets a signal's handler raise."""
    function = ir.GlobalVariable(builder.module, ir.IntType(8), "mlirnb_keep_to_time")
    result = llvm.call(builder, "PyObject_CallNoArgs", llvm.pointer, [function])
    llvm.call(builder, "Py_DecRef", ir.VoidType(), [result])
    return builder.zext(cgutils.is_null(builder, result), llvm.i32)


@word("poll", nothing)
def _poll(call: Call) -> None:
    """`poll(work)` counts the ops that were run, and now and then lets Ctrl-C or a deadline stop the kernel.

    With a team, as in `poll(work, team)`, so does another thread's failure.
    """
    builder, counter = call.builder, _variable(call.builder, 0)
    builder.store(work := builder.add(builder.load(counter), call.values[0]), counter)
    with builder.if_then(builder.icmp_unsigned(">", work, llvm.i64(POLL_INTERVAL)), likely=False):
        builder.store(llvm.i64(0), counter)
        for team in call.values[1:]:
            stop = builder.load_atomic(builder.gep(team, [llvm.i64(1)]), "monotonic", 8)
            _fail_unless(call, builder.icmp_signed("==", stop, llvm.i64(0)), llvm.i64(STOPPED))
        raised = builder.call(_with_python(builder, "visit_python", 0, _visit_python), [])
        with builder.if_then(builder.icmp_signed("!=", raised, llvm.i32(0)), likely=False):
            call.context.call_conv.return_exc(builder)


@word("takes_turn", lambda _: value_type("i1"))
def _takes_turn(call: Call) -> Any:
    """`takes_turn(team)`: whether this iteration is this thread's. Every thread passes them all, in order."""
    builder, passed, claimed = call.builder, _variable(call.builder, 0), _variable(call.builder, -1)
    turn = builder.load(passed)
    builder.store(builder.add(turn, llvm.i64(1)), passed)
    with builder.if_then(builder.icmp_signed("<", builder.load(claimed), turn)):
        builder.store(builder.atomic_rmw("add", call.values[0], llvm.i64(1), "monotonic"), claimed)
    return builder.icmp_signed("==", builder.load(claimed), turn)
