"""One run of a program, by an interpreter that keeps every value that it computes."""

from __future__ import annotations

import io
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cache
from math import inf
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, Region, SSAValue

from mlirnb.debug.values.buffers import written_by
from mlirnb.debug.values.measures import compact
from mlirnb.execution.boundary import Boundary
from mlirnb.execution.comparison import fresh_copies
from mlirnb.execution.entries import find_entry
from mlirnb.execution.library import Functions, Library
from mlirnb.execution.program import Program
from mlirnb.ir.elements import Array
from mlirnb.ir.types import dtype_of, is_integer, is_memref
from mlirnb.reference.allocation import available_bytes
from mlirnb.reference.budget import OutOfTime, within
from mlirnb.reference.interpreter import Frame, complete
from mlirnb.reference.limited import LimitedFrame, LimitedInterpreter
from mlirnb.reference.llvm.facade import function_behind
from mlirnb.reference.objects import Opaque, holds_floats, is_opaque
from mlirnb.reference.semantics import Running, built_in
from mlirnb.support.errors import RunError

MOST_RUNS, MOST_ELEMENTS = 10_000, 2**20
"""What is kept of one value that is computed again and again."""
MOST_SNAPSHOT_BYTES = 2**28

BATCHED = ("linalg.", "tensor.generate", "tensor.pad")
"""The interpreter runs their bodies on many elements at once, in no order that would mean anything to a user."""


def is_batched(op: Operation) -> bool:
    entry = built_in(op)
    return op.name.startswith(BATCHED) or bool(entry and entry.in_batches)


class OverLimit(RunError):
    """The run was stopped, through no fault of the program."""


@dataclass(frozen=True)
class Limits:
    may_compile: Callable[[Operation], bool] = lambda loop: True
    """Native code shows no values."""
    seconds: float = inf
    repeats: float = inf
    """How often ops may run, beyond once each. Then the run raises `TooManyOps`."""


def _holds_numbers(value: SSAValue) -> bool:
    return dtype_of(value) is not None or is_integer(value)


def _is_kept(value: SSAValue) -> bool:
    return _holds_numbers(value) or is_opaque(value)


def _with_plain_numbers(member: Any) -> Any:
    """A struct of llvm's, as it reads best."""
    if type(member) is tuple:
        return tuple(map(_with_plain_numbers, member))
    return member.tolist() if isinstance(member, np.ndarray | np.generic) else member


def as_array(held: Any, value: SSAValue) -> Array:
    """An object of a user's type is the one element, even if it is a list, unless it is an array of numbers."""
    if not is_opaque(value):
        return np.asarray(held, dtype_of(value) or object)
    thing = held.value if isinstance(held, Opaque) else held
    if type(thing) is np.ndarray and (thing.dtype.kind in "biu" or holds_floats(thing)):
        return thing
    array = np.empty((), object)
    array[()] = _with_plain_numbers(thing) if type(held) is tuple else thing
    return array


def _snapshot(array: Array) -> Array:
    return np.broadcast_to(compact(array).copy(), array.shape)


class Watcher(LimitedInterpreter):
    def __init__(self, module: ModuleOp, library: Functions | None, limits: Limits) -> None:
        super().__init__(self._shortcut, Library(library))
        self.ops_left = limits.repeats + sum(1 for _ in module.walk())
        # A program of its own, or else earlier runs would decide which loops are compiled.
        self._module, self._program, self._supplied = module, Program(module), frozenset(library or ())
        self._limits, self._may_compile = limits, cache(limits.may_compile)
        self._hiding = 0
        self._room, self._snapshot_room = available_bytes() // 2, MOST_SNAPSHOT_BYTES
        self._has_buffers = any(is_memref(x) for op in module.walk() for x in op.operands)
        self._ran: set[Operation] = set()
        self.runs: dict[SSAValue, list[Array]] = defaultdict(list)
        """The first runs of each value, in the order of the run. Buffers are live, and so end as the run left them."""
        self.counts: Counter[SSAValue] = Counter()
        self.writes: dict[Operation, dict[SSAValue, Array]] = {}
        """For each op of a function that ran once, the buffers that it wrote, just after it."""
        self.compiled: set[Operation] = set()
        self.results: Sequence[Any] = ()
        self.printed, self.error = "", None

    def watch(self, arguments: Sequence[Any], entry: str | None) -> Watcher:
        """Raises a `RunError` only if the call cannot begin. A later one is kept as `error`."""
        self.arguments, self.entry = arguments, find_entry(self._module, entry, arguments)
        self.function = function_behind(self.entry)
        if (boundary := Boundary(self.entry)).fallback and boundary.breaks_noalias(arguments):
            return self.watch(arguments, boundary.fallback)

        def body(values: list[Any]) -> Sequence[Any]:
            try:
                with within(self._limits.seconds):
                    self.results = complete(self.call(self.entry, values))
            except OutOfTime:
                self.error = OverLimit(f"it ran for more than {self._limits.seconds:g} s")
            except RunError as error:
                self.error = error
            except KeyboardInterrupt:
                self.error = RunError("it was interrupted")
            return ()

        with redirect_stdout(printed := io.StringIO()), np.errstate(all="ignore"):
            boundary.call(body, fresh_copies(arguments))
        self.printed = printed.getvalue()
        return self

    def new_frame(self) -> Frame:
        return _WatchedFrame(self)

    def _shortcut(self, op: Operation) -> Callable[[Frame], Sequence[Any]] | None:
        if not self._may_compile(op) or not (faster := self._program.shortcut(self._supplied, op)):
            return None
        self._note_compiled(op)

        def unwatched(frame: Frame) -> Sequence[Any]:
            with self.hiding():
                return faster(frame)

        return unwatched

    def _note_compiled(self, op: Operation) -> None:
        if op not in self.compiled:
            self.compiled.add(op)
            for call in (inner for inner in op.walk() if isinstance(inner, func.CallOp)):
                self._note_compiled(self.symbols.look_up(call, call.callee))

    @contextmanager
    def hiding(self) -> Iterator[None]:
        self._hiding += 1
        try:
            yield
        finally:
            self._hiding -= 1

    def keep(self, frame: Frame, values: Iterable[SSAValue]) -> None:
        if self._hiding:
            return
        for value in filter(_is_kept, values):
            array, kept = as_array(frame[value], value), self.runs[value]
            is_full = len(kept) >= MOST_RUNS or (len(kept) + 1) * array.size > MOST_ELEMENTS
            if not kept or (len(kept) == self.counts[value] and array.shape == kept[0].shape and not is_full):
                if self._room < (size := compact(array).nbytes):
                    raise OverLimit("its values take more than half of the free memory")
                self._room -= size
                # A tensor or a vector may be a view of a buffer that is written later.
                kept.append(_snapshot(array) if self._has_buffers and not is_memref(value) else array)
            self.counts[value] += 1

    def finish(self, frame: Frame, op: Operation) -> None:
        self.keep(frame, op.results)
        if op in self._ran:
            self.writes.pop(op, None)
        elif self._has_buffers and not self._hiding and isinstance(op.parent_op(), func.FuncOp):
            buffers = {x: frame[x] for x in written_by(op) if _holds_numbers(x)}
            self._snapshot_room -= sum(array.nbytes for array in buffers.values())
            if self._snapshot_room >= 0:
                self.writes[op] = {x: _snapshot(array) for x, array in buffers.items()}
        self._ran.add(op)


class _WatchedFrame(LimitedFrame):
    interpreter: Watcher

    def run(self, region: Region, arguments: Sequence[Any] = ()) -> Running[list[Any]]:  # pyright: ignore
        if region.parent and region.parent.name.startswith(BATCHED):
            with self.interpreter.hiding():
                return (yield from super().run(region, arguments))
        return (yield from super().run(region, arguments))

    def _evaluate(self, op: Operation, **options: Any) -> Any:
        if not is_batched(op) or op.name.startswith(BATCHED):
            return super()._evaluate(op, **options)
        with self.interpreter.hiding():
            return complete(super()._evaluate(op))

    def update(self, arguments: Iterable[tuple[SSAValue, Any]]) -> None:  # pyright: ignore
        """This is how a block gets its arguments."""
        super().update(given := dict(arguments))
        self.interpreter.keep(self, given)

    def _define(self, op: Operation, outcome: Any) -> None:
        super()._define(op, outcome)
        self.interpreter.finish(self, op)
