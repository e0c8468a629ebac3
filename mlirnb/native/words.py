"""How a word of generated kernels is defined. Each is a few LLVM instructions, inlined by Numba."""

from collections.abc import Callable
from math import inf, nan
from typing import Any

from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from mlirnb.native import halves, machine
from mlirnb.native.frontend import llvm_of
from mlirnb.native.values import HALVES, Pointer, parts, value_type

POLL_INTERVAL = 2**22
"""How many ops a kernel may run before it asks Python whether it was interrupted."""

FAULT = FloatingPointError
"""What a failed check raises, with its number and two values. Nothing else in a kernel raises this."""


def kernel(function: Callable[..., None]) -> Callable[..., None]:
    """Compiles a function now, for the types that its parameters are annotated with."""
    return machine.loaded(
        machine.target_machine().emit_object(machine.optimized(llvm_of(function), vectorize=True))
    )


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
        WORDS[name] = globals()[name] = placeholder  # Numba looks for it in its module

        @infer_global(placeholder)  # pyright: ignore
        class Typing(AbstractTemplate):
            prefer_literal = True

            def generic(self, arguments: Any, _: Any) -> Any:
                plain = [x if isinstance(x, types.StringLiteral) else types.unliteral(x) for x in arguments]
                return signature(result_type(*plain), *plain)

        @lower_builtin(placeholder, types.VarArg(types.Any))
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:  # pyright: ignore
            value = emit(Call(context, builder, signature, values))
            return context.get_dummy_value() if value is None else value

    return define


def named_last(*arguments: Any) -> Any:
    return arguments[-1].instance_type


def nothing(*_: Any) -> Any:
    return types.none
