"""Recording what a driver does: its kernels in order, and where in its buffers their arguments lie."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Operation

from mlirnb.ir.elements import Array
from mlirnb.ir.types import index
from mlirnb.native import machine
from mlirnb.native.arena import ALIGNMENT, Tenant
from mlirnb.native.nest import Nest, Variant
from mlirnb.native.replay import ARENA, NUMBER, TEAM
from mlirnb.native.threads import new_team
from mlirnb.reference.allocation import aligned
from mlirnb.reference.failures import called_at
from mlirnb.support.errors import RunError


def _address(array: Array) -> int:
    return array.__array_interface__["data"][0]


def _owner(array: Any) -> object:
    while getattr(array, "base", None) is not None:
        array = array.base
    return array


class Layout(NamedTuple):
    """All of an array but its memory."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    strides: tuple[int, ...]
    nbytes: int
    is_contiguous: bool

    @staticmethod
    def of(array: Array) -> Layout:
        return Layout(array.shape, array.dtype, array.strides, array.nbytes, array.flags.c_contiguous)


@dataclass(eq=False)
class Buffer:
    """Memory that each call has anew: an argument, a result, or a part of the arena."""

    layout: Layout
    tenant: Tenant
    base: int = ARENA


class View(NamedTuple):
    buffer: Buffer
    offset: int
    layout: Layout

    @property
    def entry(self) -> tuple[int, int]:
        return self.buffer.base, self.buffer.tenant.offset + self.offset

    def within(self, arrays: Sequence[Array]) -> Array:
        """In a call with these arrays, the first of which is the arena."""
        (base, offset), (shape, dtype, strides, nbytes, _) = self.entry, self.layout
        if not nbytes:
            return np.empty(shape, dtype)
        return np.ndarray(shape, dtype, arrays[base - ARENA].reshape(-1).view(np.uint8), offset, strides)


@dataclass
class Step:
    nest: Nest | None
    """Without one, it copies its first argument into its second."""
    variant: Variant | None
    arguments: list[Any]
    """Integers, constant arrays and views."""
    is_native: bool
    caller: Operation | None
    """The call that it is part of."""
    values: Sequence[Any] = ()
    """The nest's inputs, each a number or a layout."""

    def entries(self) -> Iterator[int]:
        assert self.variant is not None
        passed = list(self.variant.passed(zip(self.variant.writer.parameters, self.arguments)))
        yield from (machine.packed_entry(self.variant.load()), len(passed))
        for parameter, x in passed:
            if parameter.role == "team":
                yield from (TEAM, 0)
            else:
                yield from x.entry if isinstance(x, View) else (NUMBER, x if type(x) is int else _address(x))

    def run_in_python(self, arrays: Sequence[Array]) -> None:
        arguments = [x.within(arrays) if isinstance(x, View) else x for x in self.arguments]
        if not (self.nest and self.variant):
            return np.copyto(arguments[1], arguments[0])
        pairs = zip(self.variant.writer.parameters, arguments)
        try:
            return self.nest.run(
                self.variant, [new_team() if p.role == "team" else x for p, x in pairs], shared=True
            )
        except RunError as error:
            called_at(error, self.caller)
            raise


class Recorder:
    """Stands in for a driver's allocations and kernels."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.buffers: list[Buffer] = []
        self._stand_ins: dict[int, tuple[Buffer, Array]] = {}
        """By the identity of the object that owns their memory."""
        self.caller: Operation | None = None

    @contextmanager
    def inside(self, call: Operation) -> Iterator[None]:
        self.caller = call
        yield
        self.caller = None

    def _adopt(self, array: Array) -> Array:
        self.buffers.append(Buffer(Layout.of(array), Tenant(array.nbytes, len(self.steps), len(self.steps))))
        self._stand_ins[id(_owner(array))] = self.buffers[-1], array
        return array

    def allocate(self, shape: Sequence[int], dtype: Any) -> Array:
        """Nothing touches this memory, so it takes none."""
        return self._adopt(aligned(shape, dtype, ALIGNMENT))

    def contiguous(self, array: Array) -> Array:
        if array.flags.c_contiguous and array.flags.aligned:
            return array
        copy = self.allocate(array.shape, array.dtype)
        self.steps.append(Step(None, None, [self.view_of(array), self.view_of(copy)], False, self.caller))
        return copy

    def view_of(self, x: Any) -> Any:
        """Anything else is the same in every call."""
        if not isinstance(x, np.ndarray) or id(_owner(x)) not in self._stand_ins:
            return x
        buffer, whole = self._stand_ins[id(_owner(x))]
        buffer.tenant.last = len(self.steps)
        return View(buffer, _address(x) - _address(whole), Layout.of(x))

    def call(self, nest: Nest, *values: Any) -> Sequence[Array]:
        variant, arguments, is_shared = nest.prepare(values)
        for parameter, argument in zip(variant.writer.parameters, arguments):
            if parameter.role in ("scratch", "result"):
                self._adopt(argument)
        sizes = [
            x if value.type == index else Layout.of(np.asarray(x)) for value, x in zip(nest.inputs, values)
        ]
        self.steps.append(
            Step(nest, variant, list(map(self.view_of, arguments)), not is_shared, self.caller, sizes)
        )
        return arguments[len(arguments) - len(nest.outputs) :]
