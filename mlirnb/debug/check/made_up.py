"""Behaviour for the functions and globals that a program only declares.

A function gives what its seed, its name and its count of calls say, whatever it is passed. So a step that rounds an
argument otherwise does not change all that follows. The calls and their arguments are compared instead.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from zlib import crc32

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Attribute, Operation

from mlirnb.debug.check.behaviour import Behaviour, CannotRun, Seen
from mlirnb.debug.check.numbers import ORDINARY, UNUSUAL, Numbers
from mlirnb.dialects.elements import Array
from mlirnb.dialects.types import DYNAMIC, array_shape, dtype_of, element_of, index, is_memref, is_unranked
from mlirnb.execution.library import Library
from mlirnb.reference.memory import laid_out

CLOCKS = ("rtclock", "nanoTime")
"""These are defined, but would not give the same twice."""
CALLS = "the order of calls"
MADE_UP_SIZE, WORLDS = 5, 32


class MadeUp:
    def __init__(self, symbols: Mapping[str, Operation], library: Library, numbers: Numbers) -> None:
        """Only what the first state declares is made up. A function that a step brings in has a meaning to keep."""
        functions = (op for op in symbols.values() if isinstance(op, func.FuncOp) and op.is_declaration)
        self.functions = {
            op.sym_name.data: op
            for op in functions
            if library.find(op) is None or op.sym_name.data in set(CLOCKS) - library.supplied.keys()
        }
        self.globals: dict[str, Any] = {
            name: op
            for name, op in symbols.items()
            if op.name == "memref.global" and "initial_value" not in op.properties
        }
        self._numbers = numbers

    def __bool__(self) -> bool:
        return bool(self.functions or self.globals)

    def draw(self, type_: Attribute, shape: Sequence[int], world: int, name: str, *place: int) -> Array:
        if dtype_of(type_) is None:
            raise CannotRun(f"mlirnb cannot make up a {type_} for @{name}; supply it with library=")
        numbers = self._numbers
        numbers.rng = np.random.default_rng([world, crc32(name.encode()), *place])
        # An index may count trips or elements, so in most worlds it stays small.
        is_plain = world < 2 or (element_of(type_) == index and world % 4)
        return numbers.draw(
            numbers.pick(ORDINARY[2 : 4 + 2 * bool(world)] if is_plain else UNUSUAL), type_, shape
        )


class World:
    """For one run. It notes each call in `behaviour`."""

    def __init__(self, made_up: MadeUp, seed: int, behaviour: Behaviour, see: Callable[[Any], Seen]) -> None:
        self._made_up, self._seed, self._behaviour, self._see = made_up, seed, behaviour, see
        self._counts, self.order = Counter[str](), list[str]()

    def call(
        self, function: func.FuncOp, arguments: Sequence[Any], write: Callable[..., None]
    ) -> list[Array]:
        name = function.sym_name.data
        self._counts[name] += 1
        self.order.append(f"@{name}")
        count, first = self._counts[name], self._made_up.functions[name].function_type
        if (len(arguments), len(function.function_type.outputs)) != (len(first.inputs), len(first.outputs)):
            raise CannotRun(f"@{name} has no body, and is declared with another type")
        for position, argument in enumerate(arguments):
            if not isinstance(argument, func.FuncOp):
                seen = self._see(np.array(argument))._replace(undefined=self._see(argument).undefined)
                self._behaviour.arrays[f"argument {position} of call {count} to @{name}"] = seen
        for position, (argument, type_) in enumerate(zip(arguments, first.inputs)):
            if is_memref(type_) and argument.flags.writeable:
                write(
                    argument,
                    ...,
                    self._made_up.draw(type_, argument.shape, self._seed, name, count, position),
                )
        return [
            self._result(type_, declared, name, count, len(arguments) + position)
            for position, (type_, declared) in enumerate(zip(first.outputs, function.function_type.outputs))
        ]

    def contents(self, name: str, declared: Attribute) -> Array:
        return self._result(self._made_up.globals[name].type, declared, name)

    def _result(self, type_: Attribute, declared: Any, name: str, *place: int) -> Array:
        """`declared` is the type in this state, which may be a buffer or a wider float."""
        shape = [
            MADE_UP_SIZE if n == DYNAMIC else n
            for n in ([DYNAMIC] if is_unranked(type_) else array_shape(type_))
        ]
        numbers = self._made_up.draw(type_, shape, self._seed, name, *place).astype(dtype_of(declared))
        if not is_memref(declared):
            return numbers
        (buffer := laid_out(shape, declared))[...] = numbers
        return buffer
