"""`Trace.check`: which rewrite changed what the program does?"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from mlirnb.comparison import TOLERANCES, Difference, Outcome
from mlirnb.debug.inputs import candidate_inputs
from mlirnb.debug.observing import Behaviour, CannotRun, Experiment, first_difference
from mlirnb.debug.verdict import Verdict
from mlirnb.display.progress import Progress
from mlirnb.errors import Error, RunError, counted
from mlirnb.module import Module
from mlirnb.outside.external import Exchange
from mlirnb.reference.semantics import Undefined
from mlirnb.rewrite.recording import Recording
from mlirnb.trace import Step, Trace

Finding = list[Difference] | None
"""Empty for a state that is right, and `None` for one that cannot run."""


def bisect(good: int, bad: int, judge: Callable[[int], Finding]) -> tuple[int, int]:
    """A right state and a wrong one, with nothing between them that can run."""
    unknown = list(range(good + 1, bad))
    while unknown:
        middle = unknown.pop(position := len(unknown) // 2)
        if (finding := judge(middle)) is not None:
            good, bad = (good, middle) if finding else (middle, bad)
            unknown = unknown[:position] if finding else unknown[position:]
    return good, bad


@dataclass
class _Checker:
    trace: Trace
    experiment: Experiment
    tolerance: float | None
    progress: Progress
    skipped: dict[int, str] = field(default_factory=dict)
    """Why each state that was tried cannot run."""
    states_run: int = 0

    def establish(self, is_given: bool, seed: int) -> int:
        """Finds the first state that runs, and what it does. Gives its number."""
        for state in range(len(self.trace) + 1):
            try:
                module = self.trace._state(state)
                self.arity = len(self.experiment.function(module).args)
                self.wanted = (
                    self.experiment.behaviour(module) if is_given else self._choose_inputs(module, seed)
                )
            except CannotRun as reason:
                self.skipped[state] = str(reason)
            except RunError as error:
                raise RunError(f"the program fails on these arguments before any rewrite: {error}") from None
            else:
                self.states_run += 1
                return state
        raise RunError(f"no state of this trace can run, so nothing can be checked: {self.skipped[state]}")  # pyright: ignore

    def _choose_inputs(self, module: Module, seed: int) -> Behaviour:
        accepted: list[tuple[Experiment, Behaviour]] = []
        failure = None
        for arguments in self._candidates(module, seed):
            try:
                accepted.append(
                    (trial := replace(self.experiment, arguments=arguments), trial.behaviour(module))
                )
            except RunError as error:
                failure = failure or error
                continue
            results = [x.astype(float) for x in accepted[-1][1].outcome.results if x.size]
            is_telling = all(np.isfinite(x).mean() > 0.75 for x in results)
            if is_telling or len(accepted) > 1:
                self.experiment, behaviour = accepted[-1 if is_telling else 0]
                return behaviour
        if not accepted:
            raise Error(
                f"no made-up arguments suit this program, so pass some to check. The first gave: {failure}"
            )
        self.experiment, behaviour = accepted[0]
        return behaviour

    def _candidates(self, module: Module, seed: int) -> Iterator[Sequence[Any]]:
        try:
            yield from candidate_inputs(self.experiment.function(module).function_type.inputs.data, seed)
        except Undefined as complaint:
            raise Error(f"arguments for this program cannot be made up: {complaint}") from None

    def judge_module(self, module: Module) -> list[Difference]:
        if len(self.experiment.function(module).args) != self.arity:
            raise CannotRun("its function takes other arguments")
        try:
            found = self.wanted.differences(self.experiment.behaviour(module), self.tolerance)
        except RunError as error:
            found = [Difference("the run", f"fails: {error}")]
        self.states_run += 1
        return found

    def judge(self, state: int) -> Finding:
        self.progress.update(f"running state {state}", state / max(len(self.trace), 1))
        try:
            return self.judge_module(self.trace._state(state))
        except CannotRun as reason:
            self.skipped[state] = str(reason)
            return None

    def narrowed(self, step: Step) -> tuple[Step, list[Difference] | None]:
        """A whole pass of an external tool is bisected further, by the count of its attempts."""
        exchange = step._application.pattern.definition
        if not isinstance(exchange, Exchange) or not exchange.invocation.attempts:
            return step, None

        @cache
        def state(count: int) -> Module | None:
            output = exchange.invocation.cut_short(count) if count >= 0 else None
            return Module(exchange.module(output)) if output else step.before if count < 0 else None

        @cache
        def judge(count: int) -> Finding:
            with suppress(CannotRun):
                return (module := state(count)) and self.judge_module(module)

        if state(0) is None:
            return step, None
        good, bad = bisect(-1, len(exchange.invocation.attempts), judge)
        before, after = (state(count) or step.before for count in (good, bad))
        recording = Recording.between(before._op, after._op, exchange.pattern_at(bad), step.pass_name)
        return (
            (Step(Trace.of(before, recording), 0, step.index), judge(bad))
            if recording.steps
            else (step, None)
        )

    def first_wrong_value(self, before: Module, after: Module) -> Difference | None:
        with suppress(RunError, CannotRun):
            recording = Recording.between(before._op, after._op)  # so that like values have like names
            renamed = Module._lazy(lambda: recording.weave.module(len(recording.steps)))
            return first_difference(
                self.experiment.values(before), self.experiment.values(renamed), self.tolerance
            )

    def description(self, is_given: bool, seed: int) -> str:
        outcome = self.wanted.outcome
        buffers = [x for x in outcome.arguments if x is not None]
        things = [
            counted(len(x), noun) for x, noun in ((outcome.results, "result"), (buffers, "buffer")) if x
        ]
        things += ["what is printed"] * bool(self.wanted.printed)
        floats = {x.dtype.name for x in (*outcome.results, *buffers)} & TOLERANCES.keys()
        closeness = [
            f"{name} within {TOLERANCES[name] if self.tolerance is None else self.tolerance:g}"
            for name in floats
        ]
        inputs = "the given arguments" if is_given else f"arguments made from seed {seed}"
        return (
            f"Compared {' and '.join(things) or 'only whether it fails'} in {self.states_run:,} of "
            f"{counted(len(self.trace) + 1, 'state')}, on {inputs}: {', '.join(sorted(closeness)) or 'exactly'}."
        )


def check(
    trace: Trace, experiment: Experiment, every_step: bool, tolerance: float | None, expected: Any, seed: int
) -> Verdict:
    is_given = bool(experiment.arguments) or expected is not None
    with Progress() as progress:
        checker = _Checker(trace, experiment, tolerance, progress)
        good = checker.establish(is_given, seed)
        step, value, found = None, None, _against_expected(checker, trace._state(good), expected)
        judge, ends = cache(checker.judge), (span.steps.stop for span in trace._recording.passes())
        for state in () if found else range(1, len(trace) + 1) if every_step else ends:
            if state > good and (finding := judge(state)) is not None:
                if not finding:
                    good = state
                    continue
                good, bad = bisect(good, state, judge)
                step, narrower = checker.narrowed(trace[bad - 1])
                found = narrower or judge(bad) or []
                value = checker.first_wrong_value(step.before if narrower else trace._state(good), step.after)
                break
    reasons = {trace[state - 1]: reason for state, reason in sorted(checker.skipped.items()) if state}
    return Verdict(
        step, found, value, reasons, checker.description(is_given, seed), checker.experiment.arguments
    )


def _against_expected(checker: _Checker, first: Module, expected: Any) -> list[Difference]:
    """From here on, states must give `expected`. Gives how the first one fails to."""
    if expected is None:
        return []
    if isinstance(expected, Mapping):
        wanted = {f"%{name.removeprefix('%')}": np.asarray(array) for name, array in expected.items()}
        values = checker.experiment.values(first)
        for name, array in wanted.items():
            if name not in values or values[name].shape != array.shape:
                raise Error(f"the function defines no value {name} of the shape {array.shape}")
        return [found] if (found := first_difference(wanted, values, checker.tolerance)) else []
    results = [np.asarray(x) for x in (expected if isinstance(expected, tuple | list) else [expected])]
    actual = checker.wanted
    checker.wanted = replace(actual, outcome=Outcome(results, actual.outcome.arguments))
    return checker.wanted.differences(actual, checker.tolerance)
