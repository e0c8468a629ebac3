"""How an intrinsic is defined. Each is a few LLVM instructions, which Numba puts in place of its call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf, nan
from typing import Any

from numba import types
from numba.extending import lower_builtin

from mlirnb.native import machine, numba_internals
from mlirnb.native.frontend import llvm_of
from mlirnb.native.intrinsics import halves, pieces
from mlirnb.native.numba_types import HALVES, Pointer, element_and_lanes, piece_widths, value_type


def kernel(function: Callable[..., None]) -> Callable[..., None]:
    """Compiles a function now, for the types that its parameters are annotated with."""
    return machine.loaded(machine.object_code(machine.optimized(llvm_of(function), vectorize=True)))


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
    first_lane: int = 0
    """If these are pieces of longer vectors, where in those they start."""

    def computable(self, position: int) -> Any:
        """An operand, widened if it is a half."""
        element, value = element_and_lanes(self.types[position])[0], self.values[position]
        return halves.widen(self.builder, value, element) if element in HALVES else value

    def rounded(self, value: Any) -> Any:
        element = element_and_lanes(self.result_type)[0]
        return halves.narrow(self.builder, value, element) if element in HALVES else value


Emit = Callable[[IntrinsicCall], Any]


@dataclass(frozen=True)
class Intrinsic:
    result_type: Callable[..., Any]
    """Takes the types of the arguments."""
    emit: Emit

    def signature_for(self, arguments: Sequence[Any]) -> Any:
        """A string keeps its literal type, from which `emit` reads it."""
        plain = [x if isinstance(x, types.StringLiteral) else types.unliteral(x) for x in arguments]
        return self.result_type(*plain)(*plain)


INTRINSICS: dict[str, Intrinsic] = {}


def _is_cut(type_: Any) -> bool:
    return len(piece_widths(type_)) > 1


def _each_piece(emit: Emit, call: IntrinsicCall) -> Any:
    """An operand that is not in pieces goes to each as it is."""
    cut = next(filter(_is_cut, (call.result_type, *call.types)), None)
    if cut is None:
        return emit(call)

    def part(type_: Any, number: int) -> Any:
        return value_type(type_.element, piece_widths(type_)[number]) if _is_cut(type_) else type_

    results = []
    for number, span in enumerate(pieces.spans(cut)):
        values = [
            pieces.piece(call.builder, x, number) if _is_cut(t) else x
            for x, t in zip(call.values, call.types)
        ]
        own = [part(type_, number) for type_ in call.types]
        results.append(
            emit(IntrinsicCall(call.builder, own, part(call.result_type, number), values, span.start))
        )
    return pieces.packed(call.builder, results, call.result_type) if _is_cut(call.result_type) else None


def _joined_pieces(emit: Emit, call: IntrinsicCall) -> Any:
    builder = call.builder
    values = [
        pieces.Lanes(builder, [x], [type_]).vector(range(type_.lanes)) if _is_cut(type_) else x
        for x, type_ in zip(call.values, call.types)
    ]
    result = emit(replace(call, values=values))
    if not _is_cut(call.result_type):
        return result
    parts = [pieces.shuffle(builder, result, result, span) for span in pieces.spans(call.result_type)]
    return pieces.packed(builder, parts, call.result_type)


TAKES = {
    "each piece": _each_piece,
    "joined pieces": _joined_pieces,
    "all pieces": lambda emit, call: emit(call),
}
"""How an intrinsic gets a vector that is in pieces: in a call for each, as one LLVM vector, or as it is."""


def intrinsic(
    name: str, result_type: Callable[..., Any], takes: str = "each piece"
) -> Callable[[Emit], None]:
    """Teaches Numba a function."""

    def define(plain: Emit) -> None:
        emit = partial(TAKES[takes], plain)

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
