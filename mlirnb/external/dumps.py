"""A recording whose states are the dumps in a log. Only those that are looked at get read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Generic

from mlirnb.core.module import ModuleT
from mlirnb.external.logs import Dump, assembled, find_dumps
from mlirnb.external.texts import difference
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite import Pattern
from mlirnb.rewrite.history import Weave
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.session import Application
from mlirnb.support.errors import PassError

EMPTY = "module {\n}\n"
MOST_KEPT = 4


@dataclass(frozen=True)
class DumpedState:
    """The last dump of the whole module, if there was one, and each function's latest dump since."""

    module: Dump | None
    functions: Sequence[Dump]

    def after(self, dump: Dump) -> DumpedState:
        if dump.symbol is None:
            return DumpedState(dump, ())
        return DumpedState(
            self.module, list(({own.symbol: own for own in self.functions} | {dump.symbol: dump}).values())
        )

    def holds(self, dump: Dump) -> bool:
        if self.functions and not dump.symbol:
            return False
        same_scope = self.functions if dump.symbol else [self.module]
        return any(own and (own.symbol, own.checksum) == (dump.symbol, dump.checksum) for own in same_scope)


def _effects(dumps: Sequence[Dump]) -> Iterator[tuple[str | None, Dump]]:
    """Each dump with the pass whose work it shows, or `None` if it shows the input."""
    has_afters = any(dump.is_after for dump in dumps)
    last_pass: dict[str | None, str] = {}
    latest = None
    for dump in dumps:
        cause = latest if dump.symbol is None else last_pass.get(dump.symbol, last_pass.get(None))
        if dump.is_after or not (has_afters and cause):
            yield dump.pass_name if dump.is_after else cause, dump
        if not dump.symbol:
            last_pass.clear()
        latest = last_pass[dump.symbol] = dump.pass_name


@dataclass(frozen=True)
class DumpRecording(Recording, Generic[ModuleT]):
    state: Callable[[int], ModuleT] = field(kw_only=True)
    _recent: dict[int, Recording] = field(default_factory=dict)
    """The few steps that were last looked at, the latest last."""

    def around(self, index: int) -> tuple[Recording, int]:
        recent = self._recent.pop(index, None)
        self._recent[index] = recent or difference(
            self.state(index), self.state(index + 1), self.steps[index]
        )
        if len(self._recent) > MOST_KEPT:
            del self._recent[next(iter(self._recent))]
        return self._recent[index], 0

    def index_of(self, op: OpRecord) -> int | None:
        return next(
            (index for index, recording in self._recent.items() if op in recording.weave.numbers), None
        )


def read_log(
    path: Path, start: ModuleT | None, from_text: Callable[[str, str], ModuleT]
) -> DumpRecording[ModuleT]:
    """`start` is the input, if it is known. `from_text` makes a module of a state's text and its name."""
    dumps = find_dumps(path)
    effects, first = list(_effects([dump for dump in dumps if not dump.has_failed])), DumpedState(None, ())
    for pass_name, dump in effects:
        first = first if pass_name else first.after(dump)
    states, steps = [first], list[Application]()
    for pass_name, dump in effects:
        if pass_name and not states[-1].holds(dump):
            doc = f"The dump of {f'@{dump.symbol}' if dump.symbol else 'the module'} after this pass."
            steps.append(Application(len(steps), pass_name, Pattern(pass_name, doc), None, 0))
            states.append(states[-1].after(dump))
    if start is None and first.module is None:
        states = _with_callees(states)
    failed = next(
        (PassError(f"the log says that {dump.pass_name} failed") for dump in dumps if dump.has_failed), None
    )

    @lru_cache(MOST_KEPT)
    def module(number: int) -> ModuleT:
        whole = states[number].module
        text = assembled(whole.text() if whole else str(start or EMPTY), states[number].functions)
        return from_text(text, f"state {number} of {path.name}")

    return DumpRecording(Weave([], []), steps, [], failed, state=module)


def _with_callees(states: list[DumpedState]) -> list[DumpedState]:
    """Until the first dump of the whole module, a function that is yet to be dumped stands in as it first is."""
    firsts: dict[str | None, Dump] = {}
    for dump in (dump for state in states if state.module is None for dump in state.functions):
        firsts.setdefault(dump.symbol, dump)
    return states[:1] + [
        state
        if state.module
        else replace(state, functions=[*(firsts | {d.symbol: d for d in state.functions}).values()])
        for state in states[1:]
    ]
