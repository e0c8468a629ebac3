"""The intrinsics that compute. They work on scalars and vectors alike."""

from collections.abc import Callable
from typing import Any

from mlirnb.native import llvm
from mlirnb.native.intrinsics import halves
from mlirnb.native.intrinsics.arithmetic import COMPARISONS, CONVERSIONS, SAME_TYPE, Emit
from mlirnb.native.intrinsics.defining import IntrinsicCall, intrinsic, named_last
from mlirnb.native.numba_types import HALVES, element_and_lanes, in_registers, with_element


def compute(builder: Any, name: str, element: str, *values: Any) -> Any:
    """The op `name`, on values of `element`. Halves are computed in f32 and rounded."""
    if element not in HALVES:
        return SAME_TYPE[name](builder, *values)
    return halves.narrow(
        builder, SAME_TYPE[name](builder, *(halves.widen(builder, x, element) for x in values)), element
    )


def _computing(emit: Emit) -> Callable[[IntrinsicCall], Any]:
    return lambda call: call.rounded(emit(call.builder, *map(call.computable, range(len(call.values)))))


def _converting(emit: Emit) -> Callable[[IntrinsicCall], Any]:
    def convert(call: IntrinsicCall) -> Any:
        element, lanes = element_and_lanes(call.result_type)
        target = in_registers("f64" if element in HALVES else element, lanes)
        source = call.computable(0)
        is_ready = element in HALVES and llvm.scalar_of(source) in (llvm.f32, llvm.f64)
        return call.rounded(source if is_ready else emit(call.builder, source, target))

    return convert


for _name, _emit in SAME_TYPE.items():
    intrinsic(_name, lambda first, *_: first)(_computing(_emit))
for _name, _emit in COMPARISONS.items():
    intrinsic(_name, lambda first, _: with_element(first, "i1"))(_computing(_emit))
for _name, _emit in CONVERSIONS.items():
    intrinsic(_name, named_last)(_converting(_emit))

intrinsic("select", lambda _, first, __: first)(lambda call: call.builder.select(*call.values))


def _bitcast(call: IntrinsicCall) -> Any:
    return call.builder.bitcast(call.values[0], in_registers(*element_and_lanes(call.result_type)))


intrinsic("bitcast", named_last)(_bitcast)
intrinsic("bitcast_lanes", named_last, "joined pieces")(_bitcast)


@intrinsic("constant", named_last)
def _constant(call: IntrinsicCall) -> Any:
    """`constant(1.5, f32)`, or the same in every lane."""
    (element, lanes), number = element_and_lanes(call.result_type), call.values[0]
    if element.startswith("i"):
        scalar = call.builder.trunc(number, in_registers(element))
    elif element in HALVES:
        scalar = call.rounded(number)
    else:
        scalar = call.builder.fptrunc(number, in_registers(element))
    return llvm.splat(call.builder, scalar, lanes) if lanes else scalar


@intrinsic("broadcast", named_last)
def _broadcast(call: IntrinsicCall) -> Any:
    return llvm.splat(call.builder, call.values[0], element_and_lanes(call.result_type)[1])


@intrinsic("libm", lambda _, first, *__: first)
def _libm(call: IntrinsicCall) -> Any:
    """`libm("sinf", x)` calls the C library."""
    return llvm.call(
        call.builder, call.types[0].literal_value, call.values[1].type, call.values[1:], pure=True
    )
