"""How an intrinsic is defined. Each is a few LLVM instructions, which Numba puts in place of its call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, nan
from typing import Any

from numba import types
from numba.extending import lower_builtin

from mlirnb.native import machine, numba_internals
from mlirnb.native.frontend import llvm_of
from mlirnb.native.intrinsics import halves
from mlirnb.native.numba_types import HALVES, Pointer, element_and_lanes, value_type


def kernel(function: Callable[..., None]) -> Callable[..., None]:
    """Compiles a function now, for the types that its parameters are annotated with."""
    return machine.loaded(
        machine.target_machine().emit_object(machine.optimized(llvm_of(function), vectorize=True))
    )


KERNEL_GLOBALS: dict[str, Any] = {
    "kernel": kernel,
    "pointer": lambda type_: Pointer(element_and_lanes(type_)[0]),
    "value_type": value_type,
    "index": types.int64,
    "inf": inf,
    "nan": nan,
    **{element: value_type(element) for element in ("i1", "i8", "i16", "i32", "i64", *HALVES, "f32", "f64")},
}
"""All the names that a kernel may use: these, and each intrinsic."""


@dataclass
class IntrinsicCall:
    """One use of an intrinsic, as it is being compiled. The types are Numba's, and the values are LLVM's."""

    builder: Any
    types: Sequence[Any]
    result_type: Any
    values: Sequence[Any]

    def computable(self, position: int) -> Any:
        """An operand, widened if it is a half."""
        element, value = element_and_lanes(self.types[position])[0], self.values[position]
        return halves.widen(self.builder, value, element) if element in HALVES else value

    def rounded(self, value: Any) -> Any:
        element = element_and_lanes(self.result_type)[0]
        return halves.narrow(self.builder, value, element) if element in HALVES else value


@dataclass(frozen=True)
class Intrinsic:
    result_type: Callable[..., Any]
    """Takes the types of the arguments."""
    emit: Callable[[IntrinsicCall], Any]

    def signature_for(self, arguments: Sequence[Any]) -> Any:
        """A string keeps its literal type, from which `emit` reads it."""
        plain = [x if isinstance(x, types.StringLiteral) else types.unliteral(x) for x in arguments]
        return self.result_type(*plain)(*plain)


INTRINSICS: dict[str, Intrinsic] = {}


def intrinsic(name: str, result_type: Callable[..., Any]) -> Callable[[Callable[[IntrinsicCall], Any]], None]:
    """Teaches Numba a function."""

    def define(emit: Callable[[IntrinsicCall], Any]) -> None:
        def placeholder(*arguments: Any) -> None:
            raise TypeError(f"{name} exists only inside a kernel")

        def lower(_: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(IntrinsicCall(builder, signature.args, signature.return_type, values))

        placeholder.__name__ = placeholder.__qualname__ = name
        KERNEL_GLOBALS[name] = placeholder
        INTRINSICS[name] = Intrinsic(result_type, emit)
        numba_internals.declare(placeholder, INTRINSICS[name].signature_for)
        lower_builtin(placeholder, types.VarArg(types.Any))(lower)

    return define


def named_last(*arguments: Any) -> Any:
    """The result type of an intrinsic whose last argument is a type."""
    return arguments[-1].instance_type


def nothing(*_: Any) -> Any:
    return types.none
