"""A whole function as one native call.

Where only sizes decide what a driver does, it runs once for each set of sizes, on arrays that nothing reads. Its
allocations, views and checks are then done with. What remains is a list of kernels, and where their arguments lie.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import numpy as np

from mlirnb.ir.elements import Array
from mlirnb.native.arena import ALIGNMENT, Memory, Tenant, allocate, place
from mlirnb.native.intrinsics.checks import Fault
from mlirnb.native.numpy_ops import LARGEST_UNALIGNED
from mlirnb.native.recording import Layout, Recorder, Step, View
from mlirnb.native.replay import ARENA, replayer
from mlirnb.reference.allocation import UNCHECKED_BYTES, aligned, read_only
from mlirnb.reference.failures import called_at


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
            step: Any = self.steps[self.starts.index(int(arrays[0][:8].view(np.int64)[0]))]
            raise called_at(step.variant.failure(fault), step.caller) from None


def _runs(steps: Sequence[Step]) -> list[Callable[[Sequence[Array]], None]]:
    runs: list[Callable[[Sequence[Array]], None]] = []
    for is_native, group in groupby(steps, lambda step: step.is_native):
        alike = list(group)
        runs += [_NativeRun(alike)] if is_native else [step.run_in_python for step in alike]
    return runs


def _maker(layout: Layout) -> Callable[[], Array]:
    if layout.nbytes >= UNCHECKED_BYTES:
        return partial(allocate, layout.shape, layout.dtype)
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
        self.is_simple = False
        """Whether it is one run that fills one new tensor."""
        if len(self._returned) == len(results) == len(self._runs) == 1:
            part, whole = self._returned[0].layout, self._returned[0].buffer.layout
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
