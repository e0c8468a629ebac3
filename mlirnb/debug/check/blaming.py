"""From a state that is wrong to the step that made it so."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.core.trace import BaseTrace, Step
from mlirnb.debug.check.behaviour import CannotRun
from mlirnb.debug.check.examining import Found
from mlirnb.debug.check.judging import Finding
from mlirnb.debug.check.refinement import SaysNothing, strict_difference
from mlirnb.execution.comparison import Difference
from mlirnb.external.passes import Exchange
from mlirnb.ir.reading import adopt
from mlirnb.reference.budget import OutOfTime, within
from mlirnb.rewrite.recording import Recording
from mlirnb.support.errors import ParseError, RunError

NO_ANSWER = (CannotRun, OutOfTime, RunError, SaysNothing, ParseError)


class Blame(NamedTuple):
    step: Step
    differences: list[Difference]
    first_value: Difference | None
    earliest: int
    """The first step that may be at fault. It is an earlier one if the states before `step` cannot run."""

    @property
    def headline(self) -> str:
        step = self.step
        if self.earliest < step.index:
            return f"One of steps {self.earliest} to {step.index} is wrong. No state between them could be compared."
        names = dict.fromkeys(filter(None, (step.pattern, step.pass_name)))
        asker = f" The script asked for it on {place.title}." if (place := step.application.place) else ""
        where = f" Its op is from {op.site}." if (op := step.application.op) and op.site else ""
        return f"Step {step.index} is the first wrong one: {' in '.join(names)}.{asker}{where}"


def bisect(good: int, bad: int, judge: Callable[[int], Finding]) -> tuple[int, int]:
    """A right state and a wrong one, with nothing between them that can run."""
    unknown = list(range(good + 1, bad))
    while unknown:
        position = len(unknown) // 2
        middle = unknown.pop(position)
        finding = judge(middle)
        if finding:
            bad, unknown = middle, unknown[:position]
        elif finding is not None:
            good, unknown = middle, unknown[position:]
    return good, bad


def _narrowed(step: Step, judge_module: Callable[[BaseModule], Finding]) -> tuple[Step, Finding]:
    """A whole pass of an external tool is bisected further, by the count of its attempts."""
    exchange = step.application.pattern.definition
    if not isinstance(exchange, Exchange) or not exchange.invocation.attempts:
        return step, None

    @cache
    def state(count: int) -> BaseModule | None:
        if count < 0:
            return step.before
        if not (output := exchange.invocation.cut_short(count)):
            return None
        adopted = adopt(exchange.module(output))
        return step.before.unchecked(lambda: adopted)

    @cache
    def judge(count: int) -> Finding:
        with suppress(*NO_ANSWER):
            if module := state(count):
                return judge_module(module)
        return None

    if state(0) is None:
        return step, None
    good, bad = bisect(-1, len(exchange.invocation.attempts), judge)
    before, after = (state(count) or step.before for count in (good, bad))
    recording = Recording.between(
        shared_op(before), shared_op(after), exchange.pattern_at(bad), step.pass_name
    )
    if not recording.steps:
        return step, None
    return Step(BaseTrace.of(before, recording), 0, step.index), judge(bad)


def _first_changed_value(found: Found, step: Step) -> Difference | None:
    """Among those that have the same name, shape and type before and after."""
    states, trial = found.examination.states, found.baseline.trial
    with suppress(*NO_ANSWER), within(found.examination.judge.seconds):
        states.of(step.before)  # Raises if it is only text.
        recording, own = step.recorded_ops  # There, like values have like names.
        modules = (BaseModule.unchecked(partial(recording.weave.module, number)) for number in (own, own + 1))
        old, new = (states.of(module).values(trial) for module in modules)
        for name in (name for name in new if name in old):
            is_alike = len({(seen.values.shape, seen.values.dtype) for seen in (old[name], new[name])}) == 1
            if is_alike and (difference := strict_difference(name, old[name], new[name])):
                return difference
    return None


def blame(found: Found) -> Blame:
    """Runs the state after each pass in order, and bisects the first pass that differs."""
    states, judge, baseline = found.examination.states, found.examination.judge, found.baseline

    @cache
    def finding(number: int) -> Finding:
        return found.differences if number == found.state else judge.finding(baseline, number)

    good, bad = states.start, found.state
    for number in (number for number in found.examination.checkpoints if number < found.state):
        if finding(number):
            bad = number
            break
        good = good if finding(number) is None else number
    good, bad = bisect(good, bad, finding)
    step, narrower = _narrowed(
        states.trace[bad - 1], lambda module: judge.differences(baseline, states.of(module))
    )
    return Blame(step, narrower or finding(bad) or [], _first_changed_value(found, step), good)
