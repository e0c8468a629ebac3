"""Which rewrite changed what the program does? This chooses the functions to examine, and gives the verdict.

Each is run on ordinary arguments first, and then on unusual ones. A fault that is found is shrunk, and then blamed
on a step.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from time import perf_counter
from typing import Any

import numpy as np

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.core.trace import BaseTrace
from mlirnb.debug.check import doubts, reporting
from mlirnb.debug.check.behaviour import CannotRun
from mlirnb.debug.check.blaming import blame
from mlirnb.debug.check.examining import Examination, Found
from mlirnb.debug.check.expectations import unexpected
from mlirnb.debug.check.options import Effort, Options, series
from mlirnb.debug.check.pasting import call_text
from mlirnb.debug.check.refinement import SaysNothing
from mlirnb.debug.check.search import by_turns
from mlirnb.debug.check.states import States
from mlirnb.debug.verdict import Doubt, Verdict
from mlirnb.dialects.common.functions import is_definition
from mlirnb.execution.boundary import flat_arguments
from mlirnb.execution.entries import is_public
from mlirnb.support.errors import Error
from mlirnb.support.progress import Progress

FIRST_SHARE, SEARCH_SHARE, SHRINKING_SHARE = 0.35, 0.7, 0.9
"""Of the time: when the first input, the search and the shrinking are to be done."""
LEAST_SHARE = 0.1
"""What each of them gets even so."""
INCONCLUSIVE = "Inconclusive: no fault was found, but not everything was compared."


class _Check:
    def __init__(self, states: States, options: Options, progress: Progress, *, is_found: bool) -> None:
        self.states, self.options, self.progress, self.is_found = states, options, progress, is_found
        self.effort, self.start = Effort.on(states.first.module, options), perf_counter()
        self.examinations: list[Examination] = []
        self.doubts: list[Doubt] = []
        self._least_seconds = LEAST_SHARE * self.effort.seconds

    def _deadline(self, share: float) -> float:
        return max(self.start + share * self.effort.seconds, perf_counter() + self._least_seconds)

    def _entries(self) -> list[str]:
        """The functions to call: the given one, and each that a change could affect and that others may call."""
        states, changes = self.states, self.states.changes
        if states.chosen:
            return [states.chosen]
        default = states.name_of(None) if self.options.is_given else states.setting.default
        erased = {
            n for n, op in states.symbols.items() if not is_public(op) and n not in states.last_read.symbols
        }
        left_out = changes.called | erased
        defined = [name for name, op in states.symbols.items() if is_definition(op) and name not in left_out]
        affected = [name for name in defined if self._may_differ(name)]
        if default and (self.options.is_given or default in affected or not affected):
            return list(dict.fromkeys([default, *affected]))
        return affected or [next(name for name, op in states.symbols.items() if is_definition(op))]

    def _may_differ(self, name: str) -> bool:
        return name in self.states.changes.affected or self.options.every_step or self.options.compiled

    def _begin(self, name: str, arguments: Sequence[Any] | None, deadline: float) -> Examination:
        examination = Examination(self.states, name, self.options, self.effort, self.progress)
        self.examinations.append(examination)
        try:
            if arguments is None:
                examination.find_ordinary(deadline)
            else:
                examination.take_given(arguments)
        except CannotRun as reason:
            examination.tally.cannot_run[self.states.start] = str(reason)
        return examination

    def _examine(self, names: Sequence[str]) -> None:
        """Every function gets ordinary arguments before any gets a long search."""
        deadline = self._deadline(FIRST_SHARE)
        begun = [self._begin(name, None, _part_of(deadline, len(names) - i)) for i, name in enumerate(names)]
        ready = [examination for examination in begun if examination.first]
        for examination in ready:
            examination.try_first(inf if self.options.every_step else deadline)
        self._search([examination for examination in ready if self._may_differ(examination.name)])

    def _search(self, examinations: Sequence[Examination]) -> None:
        start, deadline = perf_counter(), self._deadline(SEARCH_SHARE)
        for done, _ in enumerate(by_turns(*(examination.more_trials() for examination in examinations)), 1):
            share = self.effort.share_done(done / len(examinations), perf_counter() - start, deadline - start)
            if share >= 1:
                return
            self.progress.update(f"trying input {done:,}", (1 + share) / 2)

    def _examine_given(self, name: str) -> None:
        arguments = self.options.arguments
        with suppress(CannotRun):  # That is reported below.
            arguments = flat_arguments(self.states.setting.function(name, arguments), arguments)
        if (examination := self._begin(name, arguments, inf)).first is None:
            return
        try:
            if found := unexpected(examination, self.options.expected):
                raise Found(examination, examination.first, self.states.start, found)
        except SaysNothing:
            self.doubts.append(doubts.UNSTABLE_EXPECTATION)
        is_limited = self.options.seconds and not self.options.every_step
        examination.try_first(self._deadline(1) if is_limited else inf)
        self._search([examination])

    def _never_run(self) -> list[str]:
        ran = {name for e in self.examinations for name in (e.name, *e.tally.functions_run)}
        return [name for name in self.states.changes.changed if name not in ran]

    def _examine_unreached(self, name: str) -> None:
        """A pass may fit a private function to its callers, so it is no fault if it differs on other arguments."""
        if can_run := is_definition(self.states.symbols[name]):
            with suppress(Found):
                self._examine([name])
                return
            self.examinations.pop()
        self.doubts.append(doubts.never_ran(name, can_run=can_run))

    def run(self, caller: str) -> Verdict:
        names = self._entries()
        try:
            if self.options.is_given:
                self._examine_given(names.pop(0))
            self._examine(names)
        except Found as found:
            return self._wrong(found, caller)
        unreached = [] if self.states.chosen else self._never_run()
        self._least_seconds /= max(len(unreached), 1)
        for name in unreached:
            if name in self._never_run():  # Another may have reached it by now.
                self._examine_unreached(name)
        self.doubts += [doubt for examination in self.examinations for doubt in doubts.about(examination)]
        verdict = self._verdict(self.examinations[0])
        where = f" on @{self.states.chosen}" if self.states.chosen else ""
        tested = f"Tested: every state that ran agrees{where}."
        return replace(verdict, headline=INCONCLUSIVE if verdict.doubts else tested)

    def _verdict(self, examination: Examination) -> Verdict:
        """All but its headline, and what is wrong."""
        states = self.states
        left_out = self._never_run() if states.chosen else []
        skipped = {
            n: why for e in self.examinations for n, why in e.tally.cannot_run.items() if 0 < n <= states.last
        }
        is_default = examination.name == states.setting.default
        return Verdict(
            headline="",
            compared=reporting.summary(self.examinations),
            arguments=examination.first.trial.arguments if examination.first else self.options.arguments,
            entry=None if is_default else examination.name.rpartition("::")[2],
            library=self.options.library,
            doubts=[*doubts.about_trace(states.trace, states.start), *self.doubts],
            remarks=list(reporting.remarks(self.examinations, left_out)),
            skip_reasons={states.trace[number - 1]: why for number, why in sorted(skipped.items())},
        )

    def _wrong(self, found: Found, caller: str) -> Verdict:
        examination = found.examination
        is_users = examination.is_given and not self.is_found
        found = found if is_users else examination.shrunk(found, self._deadline(SHRINKING_SHARE))
        findings: dict[str, Any] = {"differences": found.differences}
        if found.state == self.states.start:
            headline = "The program is not as expected before any rewrite."
        elif found.state > self.states.last:
            headline = "The compiled code is wrong."
        else:
            blamed = blame(found)
            findings = {
                "step": blamed.step,
                "differences": blamed.differences,
                "first_value": blamed.first_value,
            }
            headline = blamed.headline
        verdict, arguments = self._verdict(examination), found.baseline.trial.arguments
        if not is_users:
            findings["call"] = call_text(caller, arguments, replace(self.options, entry=verdict.entry))
        return replace(verdict, headline=headline, arguments=arguments, **findings)


def _part_of(deadline: float, parts: int) -> float:
    """The end of the first of that many equal parts of the time that is left."""
    now = perf_counter()
    return now + (deadline - now) / parts


def check(
    trace: BaseTrace, options: Options, caller: str = "trace.check(", *, is_found: bool = False
) -> Verdict:
    """`caller` is how a call of this check begins. With `is_found`, the arguments are a solver's, and are shrunk."""
    verdict = _from_first_that_runs(trace, options, caller, is_found=is_found)
    if (current := series.get()) and not is_found:
        current.statuses.add(verdict.status)
    return replace(verdict, checked=(trace, options))


def _from_first_that_runs(trace: BaseTrace, options: Options, caller: str, *, is_found: bool) -> Verdict:
    """If the input cannot run, a later state stands in for it, so that the steps after that are still checked."""
    failed: Verdict | None = None
    reason = ""
    with Progress() as progress, np.errstate(all="ignore"):
        for start in (0, *(span.steps.stop for span in trace.recording.passes())):
            try:
                states = States(trace, start, options.entry, options.library)
                attempt = _Check(states, options, progress, is_found=is_found)
            except CannotRun as why:
                reason = reason or str(why)
                continue
            verdict = attempt.run(caller)
            if any(e.first or start not in e.tally.cannot_run for e in attempt.examinations):
                return verdict if failed is None or verdict.status == "wrong" else failed
            failed = verdict if failed is None else failed
    if failed is not None:
        return failed
    all_doubts = [*doubts.about_trace(trace, 0), doubts.nothing_runs(reason)]
    return Verdict(INCONCLUSIVE, "Nothing was compared.", options.arguments, doubts=all_doubts)


def ordinary_arguments(module: BaseModule, seed: int = 0, entry: str | None = None) -> list[Any]:
    """Seeded arguments that the module runs on, to its end or for as long as a check would wait."""
    options = Options(seed=seed)
    try:
        states = States(BaseTrace.record(module, ""), 0, entry, None)
        effort = Effort.on(shared_op(module), options)
        examination = Examination(states, states.name_of(entry), options, effort, Progress())
        with np.errstate(all="ignore"):
            examination.find_ordinary(perf_counter() + effort.seconds)
    except CannotRun as reason:
        raise Error(f"arguments for this program cannot be made up: {reason}") from None
    trial = examination.first.trial if examination.first else examination.tally.outran.get(0)
    if trial is None:
        raise Error(next(doubts.about(examination)).reason)
    return list(trial.arguments)
