"""From a state that is wrong to the step that made it so."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from mlirnb.comparison import Difference, differing
from mlirnb.debug.check.behaviour import CannotRun
from mlirnb.debug.check.examining import Examination, Finding, Found
from mlirnb.debug.check.refinement import SaysNothing, unequal
from mlirnb.errors import ParseError, RunError
from mlirnb.module import Module
from mlirnb.outside.external import Exchange
from mlirnb.reference.budget import OutOfTime, within
from mlirnb.rewrite.recording import Recording
from mlirnb.trace import Step, Trace

NO_ANSWER = (CannotRun, OutOfTime, RunError, SaysNothing, ParseError)


@dataclass(frozen=True)
class Blame:
    step: Step
    differences: list[Difference]
    first_value: Difference | None


def bisect(good: int, bad: int, judge: Callable[[int], Finding]) -> tuple[int, int]:
    """A right state and a wrong one, with nothing between them that can run."""
    unknown = list(range(good + 1, bad))
    while unknown:
        middle = unknown.pop(position := len(unknown) // 2)
        if (finding := judge(middle)) is not None:
            good, bad = (good, middle) if finding else (middle, bad)
            unknown = unknown[:position] if finding else unknown[position:]
    return good, bad


def _narrowed(step: Step, judge_module: Callable[[Module], Finding]) -> tuple[Step, Finding]:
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
        with suppress(*NO_ANSWER):
            return (module := state(count)) and judge_module(module)

    if state(0) is None:
        return step, None
    good, bad = bisect(-1, len(exchange.invocation.attempts), judge)
    before, after = (state(count) or step.before for count in (good, bad))
    recording = Recording.between(before._op, after._op, exchange.pattern_at(bad), step.pass_name)
    return (Step(Trace.of(before, recording), 0, step.index), judge(bad)) if recording.steps else (step, None)


def _first_changed_value(
    examination: Examination, found: Found, before: Module, after: Module
) -> Difference | None:
    """Among those that have the same name and type in both."""
    with suppress(*NO_ANSWER), within(examination.effort.seconds):
        recording = Recording.between(before._op, after._op)  # so that like values have like names
        renamed = Module._lazy(lambda: recording.weave.module(len(recording.steps)))
        old, new = (
            examination.states.of(module).values(found.baseline.trial) for module in (before, renamed)
        )
        for name, (got, lost) in new.items():
            if name in old and (want := old[name].values).shape == got.shape and want.dtype == got.dtype:
                defined = True if (free := old[name].undefined) is None else ~free
                if lost is not None and (wrong := np.asarray(lost & defined)).any():
                    return differing(name, want, got, wrong, "poison or never written")
                if (wrong := np.asarray(unequal(want, got) & defined)).any():
                    return differing(name, want, got, wrong)
    return None


def blame(examination: Examination, found: Found) -> Blame:
    """Runs the state after each pass in order, and bisects the first pass that differs."""
    states, judge_on_trial = examination.states, partial(examination.judge_numbered, found.baseline)
    judge = cache(lambda number: found.differences if number == found.state else judge_on_trial(number))
    good, bad = states.start, found.state
    for number in (number for number in examination.checkpoints if number < found.state):
        if finding := judge(number):
            bad = number
            break
        good = good if finding is None else number
    good, bad = bisect(good, bad, judge)
    step, narrower = _narrowed(
        states.trace[bad - 1], lambda module: examination.judge(found.baseline, states.of(module))
    )
    before = step.before if narrower else states.trace._state(good)
    return Blame(
        step, narrower or judge(bad) or [], _first_changed_value(examination, found, before, step.after)
    )
