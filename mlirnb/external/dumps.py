"""`load_dumps`: a trace whose states are the dumps in a log. Only those that are looked at get parsed."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from mlirnb.external.logs import Dump, assembled, find_dumps
from mlirnb.external.texts import TextModule, difference
from mlirnb.ir.records import OpRecord
from mlirnb.module import Module
from mlirnb.rewrite import Pattern
from mlirnb.rewrite.history import Weave
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.session import Application
from mlirnb.support.errors import PassError
from mlirnb.trace import Trace

EMPTY = "module {\n}\n"
MOST_KEPT = 4


@dataclass(frozen=True)
class State:
    """The last dump of the whole module, if there was one, and each function's latest dump since."""

    module: Dump | None
    functions: Sequence[Dump]

    def after(self, dump: Dump) -> State:
        if dump.symbol is None:
            return State(dump, ())
        return State(
            self.module, list(({own.symbol: own for own in self.functions} | {dump.symbol: dump}).values())
        )

    def holds(self, dump: Dump) -> bool:
        same_scope = self.functions if dump.symbol else [] if self.functions else [self.module]
        return any(own and (own.symbol, own.checksum) == (dump.symbol, dump.checksum) for own in same_scope)


def _effects(dumps: Sequence[Dump]) -> Iterator[tuple[str | None, Dump]]:
    """Each dump with the pass whose work it shows, or `None` if it shows the input."""
    has_afters, last_pass, latest = any(dump.is_after for dump in dumps), dict[str | None, str](), None
    for dump in dumps:
        cause = latest if dump.symbol is None else last_pass.get(dump.symbol, last_pass.get(None))
        if dump.is_after or not (has_afters and cause):
            yield dump.pass_name if dump.is_after else cause, dump
        last_pass = (last_pass if dump.symbol else {}) | {dump.symbol: (latest := dump.pass_name)}


@dataclass(frozen=True)
class DumpRecording(Recording):
    states: Sequence[Module] = ()
    _recent: dict[int, Recording] = field(default_factory=dict)
    """The few steps that were last looked at, the latest last."""

    def around(self, index: int) -> tuple[Recording, int]:
        recent = self._recent.pop(index, None)
        self._recent[index] = recent or difference(
            self.states[index], self.states[index + 1], self.steps[index]
        )
        if len(self._recent) > MOST_KEPT:
            del self._recent[next(iter(self._recent))]
        return self._recent[index], 0

    def index_of(self, op: OpRecord) -> int | None:
        return next(
            (index for index, recording in self._recent.items() if op in recording.weave.numbers), None
        )


class _States(Sequence[Module]):
    def __init__(self, states: Sequence[State], start: Module | None, name: str) -> None:
        @lru_cache(maxsize=4)
        def module(number: int) -> Module:
            whole = states[number].module
            text = assembled(whole.text() if whole else str(start or EMPTY), states[number].functions)
            return TextModule(text, f"state {number} of {name}")

        self._module, self._length = module, len(states)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, number: int) -> Module:  # pyright: ignore
        return self._module(number)


def load_dumps(path: str | os.PathLike[str], start: Module | None = None) -> Trace:
    """A trace of the passes in a log of IR dumps, or in a `--mlir-print-ir-tree-dir` folder.

    A log of dumps after each pass lacks the input. Give it as `start`, and the first pass is checked too.
    """
    dumps = find_dumps(Path(path))
    effects, first = list(_effects([dump for dump in dumps if not dump.has_failed])), State(None, ())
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
    modules = _States(states, start, Path(path).name)
    return Trace(DumpRecording(Weave([], []), steps, [], failed, states=modules), modules.__getitem__)


def _with_callees(states: list[State]) -> list[State]:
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
