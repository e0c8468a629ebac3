"""Which rewrite changed what the program does? This chooses what to run, and gives the verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from math import inf
from numbers import Real
from time import perf_counter
from typing import Any

import numpy as np

from mlirnb.debug.check import reporting
from mlirnb.debug.check.behaviour import CannotRun
from mlirnb.debug.check.blaming import blame
from mlirnb.debug.check.examining import Effort, Examination, Found
from mlirnb.debug.check.expectations import unexpected
from mlirnb.debug.check.refinement import SaysNothing
from mlirnb.debug.check.states import States
from mlirnb.debug.check.symbols import is_defined
from mlirnb.debug.verdict import Doubt, Verdict
from mlirnb.display.progress import Progress
from mlirnb.errors import Error
from mlirnb.execution.library import Functions
from mlirnb.module import Module
from mlirnb.trace import Trace

SMALL_SECONDS, MODEL_SECONDS, MODEL_OPS = 5, 30, 40
"""A program of more ops counts as a model."""
SMALL_TRIALS, MODEL_TRIALS, BRIEF_TRIALS = 2500, 200, 60
"""Unless it is given a time, a search ends after this many attempts."""
SEARCH_SHARE = 0.7
"""Of the time. The rest is for shrinking and bisecting."""

_is_brief = ContextVar("is_brief", default=False)


@contextmanager
def briefly() -> Iterator[None]:
    """For a job that makes many checks."""
    token = _is_brief.set(True)
    try:
        yield
    finally:
        _is_brief.reset(token)


@dataclass(frozen=True)
class Options:
    arguments: Sequence[Any] = ()
    every_step: bool = False
    tolerance: float | None = None
    expected: Any = None
    entry: str | None = None
    library: Functions | None = None
    seed: int = 0
    seconds: float | None = None
    compiled: bool = False
    caller: str = "trace.check("
    """How a call of this check begins."""

    def __post_init__(self) -> None:
        if self.seconds is not None and not (isinstance(self.seconds, Real) and 0 < self.seconds < inf):
            raise ValueError(f"seconds must be a positive number, not {self.seconds!r}")
        if self.tolerance is not None and not (isinstance(self.tolerance, Real) and self.tolerance >= 0):
            raise ValueError(f"tolerance must be a number from 0 up, not {self.tolerance!r}")


def _effort(states: States, options: Options) -> Effort:
    is_model = sum(1 for _ in states.first.module.walk()) > MODEL_OPS
    seconds = options.seconds or (MODEL_SECONDS if is_model or options.arguments else SMALL_SECONDS)
    trials = BRIEF_TRIALS if _is_brief.get() else MODEL_TRIALS if is_model else SMALL_TRIALS
    most_trials = inf if options.seconds else trials
    return Effort(seconds, most_trials, options.every_step, options.compiled, options.tolerance, options.seed)


class _Check:
    def __init__(self, states: States, options: Options, progress: Progress) -> None:
        self.states, self.options, self.progress = states, options, progress
        self.effort, self.start = _effort(states, options), perf_counter()
        self.examinations: list[Examination] = []
        self.doubts: list[Doubt] = []
        self.remarks: list[str] = []

    def _deadline(self, share: float) -> float:
        return self.start + share * self.effort.seconds

    def _entries(self) -> list[str]:
        """The functions to call: the given one, and each that a change could affect and that others may call."""
        states, changes = self.states, self.states.changes
        if states.chosen:
            return [states.chosen]
        is_given = bool(self.options.arguments) or self.options.expected is not None
        default = states.name_of(None) if is_given else states.setting.default
        defined = [
            name for name, op in states.symbols.items() if is_defined(op) and name not in changes.called
        ]
        affected = [name for name in defined if name in changes.affected or self.options.compiled]
        if default and (is_given or default in affected or not affected):
            return list(dict.fromkeys([default, *affected]))
        return affected or defined[:1]

    def _begin(self, name: str, arguments: Sequence[Any] | None) -> Examination:
        self.examinations.append(examination := Examination(self.states, name, self.effort, self.progress))
        try:
            if arguments is None:
                examination.find_ordinary(max(self._deadline(0.5), perf_counter() + self.effort.seconds / 20))
            else:
                examination.take_given(arguments)
        except CannotRun as reason:
            examination.tally.cannot_run[self.states.start] = str(reason)
        return examination

    def _examine(self, names: Sequence[str]) -> None:
        """Every function gets ordinary arguments before any gets a long search."""
        begun = [self._begin(name, None) for name in names]
        for self.current in (examination for examination in begun if examination.first):
            self.current.try_first(inf if self.effort.every_step else self._deadline(SEARCH_SHARE / 2))
        searched = [
            e
            for e in begun
            if e.first
            and (e.name in self.states.changes.affected or self.effort.every_step or self.effort.compiled)
        ]
        for position, self.current in enumerate(searched):
            left = max(self._deadline(SEARCH_SHARE) - perf_counter(), self.effort.seconds / 10)
            self.current.try_more(perf_counter() + left / (len(searched) - position))

    def _examine_given(self, name: str) -> Verdict | None:
        self.current = examination = self._begin(name, self.options.arguments)
        if examination.first is None:
            return None
        if self.options.expected is not None:
            try:
                found = unexpected(examination, self.options.expected)
            except SaysNothing:
                reason = "The first state does not give the expected results, but rounding alone could explain nearly any."
                self.doubts.append(
                    Doubt(reason, "Pass arguments on which it is more stable, or set tolerance=.")
                )
            else:
                if found:
                    return replace(
                        self._verdict("The program is not as expected before any rewrite."), differences=found
                    )
        examination.try_first(
            self._deadline(1) if self.options.seconds and not self.effort.every_step else inf
        )
        examination.try_more(max(self._deadline(SEARCH_SHARE), perf_counter() + self.effort.seconds / 10))
        return None

    def _never_run(self) -> list[str]:
        ran = {e.name for e in self.examinations}.union(*(e.tally.functions_run for e in self.examinations))
        return [name for name in self.states.changes.changed if name not in ran]

    def _examine_unreached(self, name: str) -> None:
        """A pass may fit a private function to its callers, so it is no fault if it differs on other arguments."""
        doubt = Doubt(
            f"@{name} changed, but never ran.",
            f'Pass arguments that reach it, or check it alone with entry="{name}".',
        )
        if is_defined(self.states.symbols[name]):
            with suppress(Found):
                self._examine([name])
                return
            self.examinations.pop()
        self.doubts.append(doubt)

    def run(self) -> Verdict:
        names = self._entries()
        try:
            if self.options.arguments or self.options.expected is not None:
                if (verdict := self._examine_given(names.pop(0))) is not None:
                    return verdict
            self._examine(names)
        except Found as found:
            return self._wrong(found)
        if self.states.chosen and (left_out := self._never_run()):
            self.remarks.append(
                f"{reporting.functions(left_out)} changed too. Leave out entry= to check all that did."
            )
        for name in () if self.states.chosen else self._never_run():
            if name in self._never_run():  # Another may have reached it by now.
                self._examine_unreached(name)
        return self._verdict()

    def _verdict(self, headline: str = "", examination: Examination | None = None) -> Verdict:
        states, examination = self.states, examination or self.examinations[0]
        doubts = [*_doubts_about_trace(states.trace, states.start)]
        if not headline:
            doubts += [
                *self.doubts,
                *(doubt for e in self.examinations for doubt in reporting.doubts_about(e)),
            ]
            scope = f" on @{states.chosen}" if states.chosen else ""
            headline = INCONCLUSIVE if doubts else f"Tested: every state that ran agrees{scope}."
        skipped = {
            n: why for e in self.examinations for n, why in e.tally.cannot_run.items() if 0 < n <= states.last
        }
        return Verdict(
            headline,
            reporting.summary(states, self.examinations),
            examination.first.trial.arguments if examination.first else self.options.arguments,
            None if examination.name == states.setting.default else examination.name.rpartition("::")[2],
            doubts=doubts,
            remarks=[*self.remarks, *reporting.remarks_about(states, self.examinations)],
            skip_reasons={states.trace[number - 1]: why for number, why in sorted(skipped.items())},
        )

    def _wrong(self, found: Found) -> Verdict:
        examination = self.current
        found = examination.shrunk(found, max(self._deadline(0.9), perf_counter() + self.effort.seconds / 10))
        if found.state > self.states.last:
            verdict = replace(
                self._verdict("The compiled code is wrong.", examination), differences=found.differences
            )
        else:
            blamed = blame(examination, found)
            names = dict.fromkeys((blamed.step.pattern, blamed.step.pass_name))
            headline = f"Step {blamed.step.index} is the first wrong one: {' in '.join(names)}."
            verdict = replace(self._verdict(headline, examination), **vars(blamed))
        return replace(
            verdict, arguments=found.baseline.trial.arguments, call=self._call(found, verdict.entry)
        )

    def _call(self, found: Found, entry: str | None) -> str | None:
        if self.current.is_given:
            return None
        options = self.options
        keywords = {"entry": entry, "every_step": options.every_step or None, "tolerance": options.tolerance}
        keywords |= {"compiled": options.compiled or None}
        parts = [reporting.arguments_text(found.baseline.trial)] * bool(found.baseline.trial.arguments)
        parts += [f"{name}={value!r}" for name, value in keywords.items() if value is not None]
        parts += ["library=library"] * bool(options.library)
        return f"{options.caller}{', '.join(parts)}".removesuffix(", ") + ")"


INCONCLUSIVE = "Inconclusive: no fault was found, but not everything was compared."


def _doubts_about_trace(trace: Trace, start: int) -> Iterator[Doubt]:
    if trace.error:
        advice = "Only the steps before that were compared. Mend it, and check again."
        yield Doubt(f"The pipeline failed: {reporting.sentence(str(trace.error))}", advice)
    if start:
        reason = f"The steps up to {start - 1} were not compared, since the input is missing or cannot run."
        yield Doubt(reason, "For a log, give the input as load_dumps(path, start=module).")


def check(trace: Trace, options: Options) -> Verdict:
    reason = ""
    with Progress() as progress, np.errstate(all="ignore"):
        for start in (0, *(span.steps.stop for span in trace._recording.passes())):
            try:
                states = States(trace, start, options.entry, options.library)
            except CannotRun as why:
                reason = reason or str(why)
                continue
            return _Check(states, options, progress).run()
    doubt = Doubt(f"No state can run: {reporting.sentence(reason)}", "A check needs a func.func with a body.")
    return Verdict(
        INCONCLUSIVE,
        "Nothing was compared.",
        options.arguments,
        doubts=[*_doubts_about_trace(trace, 0), doubt],
    )


def ordinary_arguments(module: Module, seed: int = 0, entry: str | None = None) -> list[Any]:
    """Seeded arguments that the module runs on."""
    try:
        states = States(module.trace(""), 0, entry, None)
        with np.errstate(all="ignore"):
            examination = Examination(
                states, states.name_of(entry), _effort(states, Options(seed=seed)), Progress()
            )
            examination.find_ordinary(perf_counter() + examination.effort.seconds)
    except CannotRun as reason:
        raise Error(f"arguments for this program cannot be made up: {reason}") from None
    if examination.first is None:
        raise Error(
            f"no made-up arguments suit this program. The first gave: {examination.tally.failure or 'no end'}"
        )
    return list(examination.first.trial.arguments)
