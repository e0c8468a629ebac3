"""Behaviour for the functions and globals that a program only declares.

A function gives what its seed, its name and its count of calls say, whatever it is passed. So a step that rounds an
argument otherwise does not change all that follows. The calls and their arguments are compared instead.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any
from zlib import crc32

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Attribute, Operation

from mlirnb.debug.check.behaviour import Behaviour, CannotRun, Seen
from mlirnb.debug.check.numbers import UNUSUAL, Numbers, between
from mlirnb.debug.check.sizes import open_shape
from mlirnb.dialects.common.functions import is_definition
from mlirnb.dialects.func import library_name_of
from mlirnb.execution.library import Library
from mlirnb.ir.elements import Array
from mlirnb.ir.types import DYNAMIC, array_shape, compatible, dtype_of, element_of, index, is_memref
from mlirnb.reference.llvm.declarations import with_known_type
from mlirnb.reference.memory import laid_out
from mlirnb.reference.stablehlo.custom_calls import calls_library, declaration_for

CLOCKS = ("rtclock", "nanoTime")
"""These are defined, but would not give the same twice."""
PLAIN = [between(1, 4), between(0, 2), between(0, 0)]
MADE_UP_SIZE, WORLDS = 5, 32


def _declarations(symbols: Mapping[str, Operation]) -> Iterator[func.FuncOp]:
    for op in (inner for symbol in symbols.values() for inner in symbol.walk()):
        if isinstance(op, func.FuncOp) and op.is_declaration:
            yield op
        elif op.name == "llvm.func" and not is_definition(op) and (declaration := with_known_type(op)):
            yield declaration
        elif calls_library(op):
            yield declaration_for(op)


def _takes(function: func.FuncOp, arguments: Sequence[Any]) -> bool:
    types = function.function_type.inputs.data
    return len(types) == len(arguments) and all(
        compatible(np.shape(x), array_shape(type_)) and getattr(x, "dtype", None) == dtype_of(type_)
        for x, type_ in zip(arguments, types)
    )


class MadeUp:
    def __init__(self, symbols: Mapping[str, Operation], library: Library, numbers: Numbers) -> None:
        """Only what the first state declares is made up. A function that a step brings in has a meaning to keep."""
        self.functions: dict[str, list[func.FuncOp]] = {}
        """By their name in a library. A custom call may have several types."""
        for op in dict.fromkeys(_declarations(symbols)):
            name = library_name_of(op)
            if library.find(op) is None or name in set(CLOCKS) - library.supplied.keys():
                self.functions.setdefault(name, []).append(op)
        self.globals: dict[str, Any] = {
            name: op
            for name, op in symbols.items()
            if op.name == "memref.global" and "initial_value" not in op.properties
        }
        self._numbers = numbers

    def __bool__(self) -> bool:
        return bool(self.functions or self.globals)

    def declaration(self, name: str, arguments: Sequence[Any], type_: Attribute | None = None) -> func.FuncOp:
        """The first state's, for a call that has this type in another."""
        return max(self.functions[name], key=lambda op: (op.function_type == type_, _takes(op, arguments)))

    def draw(
        self, world: int, name: str, place: Sequence[int], type_: Attribute, shape: Sequence[int]
    ) -> Array:
        if dtype_of(type_) is None:
            raise CannotRun(f"mlirnb cannot make up a {type_} for @{name}")
        numbers = self._numbers
        numbers.rng = np.random.default_rng([world, crc32(name.encode()), *place])
        # An index may count trips or elements, so in most worlds it stays small.
        is_plain = world < 2 or (element_of(type_) == index and world % 4)
        return numbers.draw(numbers.pick(PLAIN[: 1 + world] if is_plain else UNUSUAL), type_, shape)


class World:
    """For one run. It notes each call in `behaviour`."""

    def __init__(
        self,
        made_up: MadeUp,
        seed: int,
        behaviour: Behaviour,
        see: Callable[[Any], Seen],
        put: Callable[..., None],
    ) -> None:
        """`see` and `put` read and write an array, with what is undefined in it."""
        self._made_up, self._behaviour, self._see, self._put = made_up, behaviour, see, put
        self._draw, self._counts = partial(made_up.draw, seed), Counter[str]()

    def call(self, function: func.FuncOp, arguments: Sequence[Any]) -> list[Array]:
        name, outputs = library_name_of(function), function.function_type.outputs
        self._counts[name] += 1
        self._behaviour.calls.append(f"@{name}")
        count = self._counts[name]
        first = self._made_up.declaration(name, arguments, function.function_type).function_type
        if (len(arguments), len(outputs)) != (len(first.inputs), len(first.outputs)):
            raise CannotRun(f"@{name} has no body, and is declared with another type")
        for position, argument in enumerate(arguments):
            if not isinstance(argument, func.FuncOp):
                seen = self._see(argument)
                title = f"argument {position} of call {count} to @{name}"
                self._behaviour.arrays[title] = seen._replace(values=seen.values.copy())
        for position, (argument, type_) in enumerate(zip(arguments, first.inputs)):
            if is_memref(type_) and argument.flags.writeable:
                self._put(argument, ..., self._draw(name, (count, position), type_, argument.shape))
        return [
            self._result(name, (count, position), *types)
            for position, types in enumerate(zip(first.outputs, outputs), len(arguments))
        ]

    def contents(self, name: str, definition: Any) -> Array:
        return self._result(
            name, (), first := self._made_up.globals[name].type, definition.properties.get("type", first)
        )

    def _result(self, name: str, place: Sequence[int], type_: Attribute, declared: Attribute) -> Array:
        """`declared` is the type in this state, which may be a buffer or a wider float."""
        shape = [MADE_UP_SIZE if size == DYNAMIC else size for size in open_shape(type_)]
        numbers = self._draw(name, place, type_, shape).astype(dtype_of(declared))
        if not is_memref(declared):
            return numbers
        buffer = laid_out(shape, declared)
        buffer[...] = numbers
        return buffer
