"""A whole function as one native call.

Where only sizes decide what a driver does, it runs once for each set of sizes, on arrays that nothing reads. Its
allocations, views and checks are then done with. What remains is a list of kernels, and where their arguments lie.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Operation

from mlirnb.ir.elements import Array
from mlirnb.ir.types import index
from mlirnb.native import machine
from mlirnb.native.arena import ALIGNMENT, Memory, Tenant, place
from mlirnb.native.intrinsics.checks import Fault
from mlirnb.native.nest import Nest, Variant
from mlirnb.native.numpy_ops import LARGEST_UNALIGNED
from mlirnb.native.replay import ARENA, NUMBER, TEAM, replayer
from mlirnb.native.threads import new_team
from mlirnb.reference.allocation import UNCHECKED_BYTES, aligned, read_only, require_room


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
        return self.nest.run(
            self.variant, [new_team() if p.role == "team" else x for p, x in pairs], shared=True
        )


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


@dataclass
class _NativeRun:
    steps: list[Step]
    starts: list[int] = field(default_factory=list)
    """Of each step, in the table."""

    def __post_init__(self) -> None:
        entries: list[int] = []
        for step in self.steps:
            self.starts.append(len(entries))
            entries += step.entries()
        self._table, self._replay = np.array([*entries, 0], np.int64), replayer()

    def __call__(self, arrays: Sequence[Array]) -> None:
        try:
            self._replay(self._table, *arrays)
        except Fault as fault:
            variant: Any = self.steps[self.starts.index(int(arrays[0][:8].view(np.int64)[0]))].variant
            raise variant.failure(fault) from None


def _runs(steps: Sequence[Step]) -> list[Callable[[Sequence[Array]], None]]:
    runs: list[Callable[[Sequence[Array]], None]] = []
    for is_native, group in groupby(steps, lambda step: step.is_native):
        alike = list(group)
        runs += [_NativeRun(alike)] if is_native else [step.run_in_python for step in alike]
    return runs


def _with_room(shape: Sequence[int], dtype: Any) -> Array:
    require_room(shape, dtype.itemsize)
    return aligned(shape, dtype, ALIGNMENT)


def _maker(layout: Layout) -> Callable[[], Array]:
    if layout.nbytes >= UNCHECKED_BYTES:
        return partial(_with_room, layout.shape, layout.dtype)
    if layout.nbytes > LARGEST_UNALIGNED * layout.dtype.itemsize:
        return partial(aligned, layout.shape, layout.dtype, ALIGNMENT)
    return partial(np.empty, layout.shape, layout.dtype)


class Plan:
    def __init__(
        self,
        function: Callable[..., Sequence[Any]],
        arguments: Sequence[Array],
        fixed: Sequence[bool],
        memory: Memory,
    ) -> None:
        """`function` takes the arguments and a recorder. Those that are `fixed` have the same value in every call."""
        recorder, self._memory = Recorder(), memory
        stand_ins = [read_only(recorder.allocate(x.shape, x.dtype)) for x in arguments]
        given = list(recorder.buffers)
        returned = function(
            *(np.array(x) if f else y for x, y, f in zip(arguments, stand_ins, fixed)), recorder
        )
        self._returned, self.steps = list(map(recorder.view_of, returned)), recorder.steps
        results = {x.buffer: None for x in self._returned if isinstance(x, View) and x.buffer not in given}
        for base, buffer in enumerate([*given, *results], ARENA + 1):
            buffer.base = base
        self._results = [_maker(buffer.layout) for buffer in results]
        inner = [buffer.tenant for buffer in recorder.buffers if buffer.base == ARENA]
        self.arena_size = place([Tenant(1, 0, len(self.steps)), *inner])  # The replay has the first word.
        self._runs = _runs(self.steps)
        (only, *others), self.is_simple = self._returned or [None], False
        """Whether it is one run that fills one new tensor."""
        if isinstance(only, View) and results and not others and len(self._runs) == 1:
            part, whole = only.layout, only.buffer.layout
            if part.is_contiguous and (part.nbytes, part.dtype) == (whole.nbytes, whole.dtype):
                self.is_simple, self._results = True, [_maker(part)]

    def shortcut(self, arguments: Sequence[Array]) -> Array:
        """The call of a simple plan, in as few steps of Python as can be."""
        arena, result = self._memory.take(self.arena_size), self._results[0]()
        try:
            self._runs[0]((arena, *arguments, result))
        finally:
            self._memory.give_back(arena)
        return result

    def __call__(self, arguments: Sequence[Array], runs: Any = None) -> list[Any]:
        """`arguments` are contiguous."""
        arena = self._memory.take(self.arena_size)
        arrays = [arena, *arguments, *(make() for make in self._results)]
        try:
            for run in runs or self._runs:
                run(arrays)
        finally:
            self._memory.give_back(arena)
        return [_result(x, arrays) for x in self._returned]

    @cached_property
    def single_runs(self) -> list[Callable[[Sequence[Array]], None]]:
        """One for each step."""
        return [run for step in self.steps for run in _runs([step])]


def _result(x: Any, arrays: Sequence[Array]) -> Any:
    if not isinstance(x, View):
        return read_only(x) if isinstance(x, np.ndarray) else x
    return x.within(arrays)
