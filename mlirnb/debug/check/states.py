"""The states of a trace, ready to run."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property, lru_cache

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from mlirnb.analysis.stated_errors import stated_error
from mlirnb.core.module import BaseModule, shared_op
from mlirnb.core.trace import BaseTrace
from mlirnb.debug.check.behaviour import CannotRun
from mlirnb.debug.check.compiled_state import CompiledState
from mlirnb.debug.check.made_up import MadeUp
from mlirnb.debug.check.numbers import Numbers
from mlirnb.debug.check.running import Setting, State
from mlirnb.debug.check.symbols import ChangedSymbols, reachable, symbols_of
from mlirnb.debug.check.wide_state import WideState
from mlirnb.dialects.common.functions import is_definition
from mlirnb.execution.entries import find_function
from mlirnb.execution.library import Functions, Library
from mlirnb.support.errors import ParseError, RunError

KEPT = 32


def _op_of(module: BaseModule) -> ModuleOp:
    try:
        return shared_op(module)
    except ParseError as error:
        raise CannotRun(str(error).partition("\n")[0]) from None


class States:
    """They are numbered from 0, the input, to `len(trace)`. One further stands for the last one, compiled."""

    def __init__(self, trace: BaseTrace, start: int, entry: str | None, library: Functions | None) -> None:
        """`start` is the state that the others are held to. Raises `CannotRun` if it is unreadable or empty."""
        self.trace, self.start, self.last = trace, start, len(trace)
        if reason := trace.recording.why_skipped(start):
            raise CannotRun(reason)
        self._module = module = _op_of(trace.state(start))
        self.symbols = symbols_of(module)
        if not any(map(is_definition, self.symbols.values())):
            raise CannotRun("it defines no function")
        self.ends = [span.steps.stop for span in trace.recording.passes() if span.steps.stop > start]
        """The states after each pass."""
        self.chosen = None if entry is None else self.name_of(entry)
        supplied = Library(library)
        made_up = MadeUp(self.symbols, supplied, Numbers([[module]], 0))
        self.setting = Setting(supplied, made_up, self.symbols, self._default())
        self._numbered = lru_cache(KEPT)(self._make)

    @cached_property
    def stated_error(self) -> float:
        """What the steps say that they add to the error of floats."""
        with suppress(CannotRun):
            return 0 if stated_error(self._module) else stated_error(_op_of(self.trace.state(self.last)))
        return 0

    def name_of(self, entry: str | None) -> str:
        function = find_function(self._module, entry)
        return next(name for name, op in self.symbols.items() if op is function)

    def _default(self) -> str | None:
        try:
            return self.name_of(None)
        except RunError:
            return None

    def of(self, module: BaseModule) -> State:
        return State(_op_of(module), self.setting, may_lower=True)

    def _make(self, number: int) -> State:
        if reason := self.trace.recording.why_skipped(min(number, self.last)):
            raise CannotRun(reason)
        if number <= self.last:
            return self.of(self.trace.state(number))
        return CompiledState(self.trace.state(self.last), self.setting)

    def __getitem__(self, number: int) -> State:
        return self.first if number == self.start else self._numbered(number)

    @cached_property
    def first(self) -> State:
        return State(self._module, self.setting)

    @cached_property
    def wide(self) -> WideState:
        return WideState(self._module, self.setting)

    @cached_property
    def last_read(self) -> State:
        """The last that mlirnb can read."""
        for number in reversed(self.ends):
            try:
                return self[number]
            except CannotRun:
                continue
        return self.first

    def code_of(self, name: str) -> list[list[Operation]]:
        """A function and all that it uses, in the first state and in the last."""
        return [reachable(state.symbols, name) for state in (self.first, self.last_read)]

    @cached_property
    def changes(self) -> ChangedSymbols:
        return ChangedSymbols.between(self.symbols, self.last_read.symbols)
