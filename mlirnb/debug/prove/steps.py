"""The solver's work on a whole trace: which step gets how much time, and running what it finds."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from time import perf_counter
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from mlirnb.core.module import shared_op
from mlirnb.core.trace import BaseTrace
from mlirnb.debug.check.checking import check
from mlirnb.debug.check.options import Options
from mlirnb.debug.check.pairs import OF_A_PAIR
from mlirnb.debug.check.symbols import symbols_of
from mlirnb.debug.prove.attempts import (
    FLOATS_MAY_DIFFER,
    MAY_DIFFER,
    TIME_RAN_OUT,
    UP_TO_BOUND,
    Attempt,
    Finding,
)
from mlirnb.debug.prove.edits import Index
from mlirnb.debug.verdict import Verdict
from mlirnb.dialects.common.functions import is_definition
from mlirnb.rewrite.recording import Recording
from mlirnb.smt.solver import Solver
from mlirnb.support.errors import ParseError, RunError
from mlirnb.support.progress import Progress, quietly

SECONDS, SECONDS_PER_STEP = 30, 0.1
TRIES = (0.5, 4, None)
"""The seconds for each step in turn, so that a hard one leaves time for others. At last they share what is left."""
REPLAY = 1, 5
"""The least and the most seconds for running a counterexample."""
MOST_OPS = 100
"""In a larger module, a step of a trace is tried on whole functions only if its own ops seem to differ."""
MOST_OPS_TO_REFUTE = 400
TELLING = (UP_TO_BOUND, FLOATS_MAY_DIFFER)
"""Reasons that say more than those of a step's own ops do."""


def _has_function(module: ModuleOp) -> bool:
    return any(map(is_definition, symbols_of(module).values()))


def blames(verdict: Verdict, number: int) -> bool:
    """That step, or a part of it."""
    return verdict.step is not None and verdict.step.index == number


class Proof:
    def __init__(self, trace: BaseTrace, options: Options, solver: Solver, *, is_pair: bool) -> None:
        self.trace, self.solver, self.is_pair = trace, solver, is_pair
        self.options = replace(options, seconds=None)
        self.deadline = perf_counter() + (options.seconds or SECONDS + SECONDS_PER_STEP * len(trace))
        self.findings = [Finding(TIME_RAN_OUT)] * len(trace)

    @cached_property
    def _index(self) -> Index:
        return Index(self.trace.recording.weave)

    def run(self) -> None:
        waiting = [number for number, finding in enumerate(self.findings) if not finding.is_final]
        with Progress() as progress:
            for most in TRIES if len(waiting) > 1 else TRIES[-1:]:
                turn, waiting = waiting, []
                for done, number in enumerate(turn):
                    progress.update(f"proving step {number}", done / len(turn))
                    left = self.deadline - perf_counter()
                    seconds = min(most, left) if most else left / (len(turn) - done)
                    if seconds > 0 and not self._try(number, seconds, is_first_try=most == TRIES[0]):
                        waiting.append(number)

    def _try(self, number: int, seconds: float, *, is_first_try: bool) -> bool:
        """Gives whether another try would change nothing."""
        attempt = Attempt(self.solver, perf_counter() + seconds, self.options, partial(self._replay, number))
        recording = self.trace.recording
        if self.is_pair or recording.runs is None:
            self.findings[number] = self._of_two_states(attempt, number)
            return self.findings[number].is_final or not attempt.ran_out
        local = self.findings[number] = attempt.on_step(self._index, number)
        most_ops = MOST_OPS_TO_REFUTE if local.reason == MAY_DIFFER else MOST_OPS
        if not local.is_final and recording.weave.op_spans.existing(number).sum() <= most_ops:
            if is_first_try:
                return False
            whole = attempt.on_modules(*self._modules(number))
            self.findings[number] = whole if whole.is_final or whole.reason in TELLING else local
        return self.findings[number].is_final or not attempt.ran_out

    def _modules(self, number: int) -> tuple[ModuleOp, ModuleOp]:
        return shared_op(self.trace.state(number)), shared_op(self.trace.state(number + 1))

    def _of_two_states(self, attempt: Attempt, number: int) -> Finding:
        """Nothing says which ops were touched, so those are guessed, and only if need be."""
        recording = self.trace.recording
        if reason := recording.why_skipped(number) or recording.why_skipped(number + 1):
            return Finding(reason)
        try:
            modules = self._modules(number)
        except ParseError:
            return Finding("mlirnb cannot read one of its states")
        if not _has_function(modules[0]):
            return Finding("the state before it defines no function")
        whole = attempt.on_modules(*modules)
        if (
            whole.is_final
            or whole.reason in (MAY_DIFFER, FLOATS_MAY_DIFFER)
            or perf_counter() > attempt.deadline
        ):
            return whole
        guessed = recording if self.is_pair else Recording.between(*modules)
        local = attempt.on_step(Index(guessed.weave), 0) if guessed.steps else whole
        return local if local.is_final else whole

    def _replay(self, number: int, function: str, arguments: Sequence[Any]) -> Verdict | None:
        """On the whole trace if that shows the fault, and otherwise on the two states alone."""
        options = replace(
            self.options,
            arguments=arguments,
            entry=function.rpartition("::")[2],
            seconds=min(max(self.deadline - perf_counter(), REPLAY[0]), REPLAY[1]),
            expected=None,
            compiled=False,
        )
        step = self.trace[number]
        with suppress(RunError), quietly():
            if self.is_pair:
                verdict = check(self.trace, options, OF_A_PAIR, is_found=True)
                return verdict if verdict.status == "wrong" else None
            caller = f"mlirnb.check(trace[{number}].before, trace[{number}].after, "
            alone = check(BaseTrace.between(step.before, step.after), options, caller, is_found=True)
            if alone.status != "wrong":
                return None
            with suppress(RunError):
                if blames(verdict := check(self.trace, options, is_found=True), number):
                    return verdict
            return replace(
                alone, step=step, headline=f"Step {number} is wrong: {step.pattern} in {step.pass_name}."
            )
        return None
