"""Holding the later states of one function to its first, on one trial after another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle, islice
from time import perf_counter
from typing import Any

import numpy as np

from mlirnb.debug.check.behaviour import CannotRun, Trial
from mlirnb.debug.check.judging import Judge, is_wild
from mlirnb.debug.check.made_up import WORLDS
from mlirnb.debug.check.numbers import Numbers
from mlirnb.debug.check.options import Effort, Options
from mlirnb.debug.check.refinement import Baseline, SaysNothing
from mlirnb.debug.check.search import Search, Suitability
from mlirnb.debug.check.shrinking import is_as_telling, shrink
from mlirnb.debug.check.states import States
from mlirnb.debug.check.user_values import require_copyable
from mlirnb.execution.comparison import Difference
from mlirnb.ir.elements import holds_integers
from mlirnb.reference.budget import OutOfTime
from mlirnb.reference.failures import LeftOpen, OutOfMemory
from mlirnb.support.errors import RunError
from mlirnb.support.progress import Progress

MOST_REPEATS = 100
"""A search ends when it makes each trial this often, since then there are few to make."""
MOST_WASTED = 1 / 8
"""Of the time, on arguments that only make the first state loop for long."""


@dataclass
class Found(Exception):
    """A fault."""

    examination: Examination
    baseline: Baseline
    state: int
    differences: list[Difference]


def _fingerprint(trial: Trial) -> int:
    arrays = trial.arrays
    sharing = tuple(x is y for x in trial.arguments for y in trial.arguments)
    contents = (str(x) if x.dtype == object else x.tobytes() for x in arrays)
    return hash((trial.world, sharing, *((x.shape, x.strides) for x in arrays), *contents))


def _is_telling(baseline: Baseline) -> bool:
    """Whether most of what it gives is numbers."""
    arrays = (seen.values for seen in baseline.behaviour.arrays.values() if not holds_integers(seen.values))
    return all(np.isfinite(array.astype(float)).mean() > 0.75 for array in arrays if array.size)


class Examination:
    def __init__(
        self, states: States, name: str, options: Options, effort: Effort, progress: Progress
    ) -> None:
        self.states, self.name, self.options = states, name, options
        self._effort, self._progress = effort, progress
        self.judge = Judge(states, effort.seconds, options.tolerance)
        self.tally, self.is_given = self.judge.tally, False
        self.first: Baseline | None = None
        """On the given arguments, or on ordinary ones."""
        self._search: Search | None = None
        self._target, self._others = states.start, list[int]()
        """The last state that runs, and the earlier ones that do."""
        self._turns: Iterator[int] = iter(())
        self._tried, self._wasted, self._owed = set[int](), 0.0, 0.0

    @property
    def checkpoints(self) -> Sequence[int]:
        every = range(self.states.start + 1, self.states.last + 1)
        return every if self.options.every_step else self.states.ends

    def _baseline_on(self, arguments: Sequence[Any]) -> Baseline | None:
        """In the first world that suits the program."""
        for world in range(WORLDS if self.states.setting.made_up else 1):
            trial = Trial(self.name, arguments, world, is_unusual=world > 1)
            try:
                return self.judge.baseline(trial)
            except OutOfTime:
                self.tally.outran.setdefault(self.states.start, trial)
                break
            except OutOfMemory as error:
                self.tally.too_large.setdefault(self.states.start, str(error))
                break
            except RunError as error:
                if isinstance(error, LeftOpen) and self.is_given:
                    raise CannotRun(str(error)) from None
                self.tally.refusal = self.tally.refusal or str(error)
        return None

    def take_given(self, arguments: Sequence[Any]) -> None:
        self.is_given = True
        require_copyable(arguments, self.states.first.function(self.name).args)
        self.first = self._baseline_on(arguments)
        if self.first is None and self.tally.refusal:
            raise RunError(f"the program fails on these arguments before any rewrite: {self.tally.refusal}")

    def find_ordinary(self, deadline: float) -> None:
        suited: list[Baseline] = []

        def attempt(arguments: list[Any]) -> Suitability:
            if baseline := self._baseline_on(arguments):
                suited.append(baseline)
            return Suitability(baseline is not None, self.states.first.ops_run)

        numbers = Numbers(self.states.code_of(self.name), self.options.seed)
        self._search = Search(self.states.first.function(self.name), numbers)
        try:
            for _ in self._search.ordinary(attempt):
                if any(map(_is_telling, suited[-1:])) or len(suited) > 1 or perf_counter() > deadline:
                    break
        except MemoryError as complaint:
            self.tally.too_large[self.states.start] = f"for its arguments, {complaint}"
        if suited:
            self.first = next(filter(_is_telling, suited), suited[0])
            self.tally.outran.clear()
            self.tally.too_large.clear()

    def _require_right(self, baseline: Baseline, number: int) -> bool:
        """Gives whether the state could be compared."""
        if found := self.judge.finding(baseline, number):
            raise Found(self, baseline, number, found)
        return found is not None

    def _require_right_when_compiled(self, baseline: Baseline) -> None:
        last = self.states.last
        if self.options.compiled and self._target == last and not {last, last + 1} & self.tally.outran.keys():
            self._require_right(baseline, last + 1)

    def try_first(self, deadline: float) -> None:
        """On the last state that runs, and then on the others for as long as there is time."""
        assert self.first is not None
        self.tally.count(self.first)
        self._tried.add(_fingerprint(self.first.trial))
        waiting = list(self.checkpoints)
        while waiting and self._target == self.states.start:
            self._progress.update(f"running state {waiting[-1]}", 0)
            self._require_right(self.first, number := waiting.pop())
            self._target = self._target if number in self.tally.cannot_run else number
        self._require_right_when_compiled(self.first)
        for done, number in enumerate(waiting):
            if perf_counter() > deadline:
                break
            self._progress.update(f"running state {number}", done / len(waiting) / 2)
            if self._require_right(self.first, number):
                self._others.append(number)

    def more_trials(self) -> Iterator[None]:
        """Yields after each. It runs on the last state, and on one of the others in turn."""
        assert self.first is not None
        if self._target == self.states.start and not self.options.compiled:
            return
        self._turns, arguments = cycle(self._others), self.first.trial.arguments
        if self._search and arguments:
            attempts = self._search.unusual(self._attempt)
        elif self.states.setting.made_up:
            attempts = (self._attempt(arguments) for _ in range(WORLDS))
        else:
            return
        for done, _ in enumerate(attempts, 1):
            if self._target in self.tally.outran or done > MOST_REPEATS * len(self._tried):
                return
            yield

    def _attempt(self, arguments: Sequence[Any]) -> Suitability:
        world = len(self._tried) % WORLDS if self.states.setting.made_up else 0
        trial = Trial(self.name, arguments, world, is_unusual=True)
        if (fingerprint := _fingerprint(trial)) in self._tried:
            return Suitability(False)
        self._tried.add(fingerprint)
        start = perf_counter()
        if (baseline := self._unusual_baseline(trial)) is None:
            return Suitability(False)
        if self._target == self.states.start or self._require_right(baseline, self._target):
            self.tally.count(baseline)
        self._require_right_when_compiled(baseline)
        self._try_others(baseline, perf_counter() - start)
        return Suitability(True)

    def _try_others(self, baseline: Baseline, seconds_on_ends: float) -> None:
        """They only show a fault that a later step undoes, so they get no more time than the first and the last."""
        self._owed += seconds_on_ends
        if self._owed <= 0 and not self.options.every_step:
            return
        count, start = len(self._others) if self.options.every_step else 1, perf_counter()
        for number in islice(self._turns, count):
            if number not in self.tally.outran:
                self._require_right(baseline, number)
        self._owed -= perf_counter() - start

    def _unusual_baseline(self, trial: Trial) -> Baseline | None:
        """`None` if the first state is undefined on it, or takes too long."""
        start = perf_counter()
        try:
            if self._wasted < MOST_WASTED * self._effort.seconds or not is_wild(trial):
                return self.judge.baseline(trial)
        except OutOfTime:
            self._wasted += perf_counter() - start
        except CannotRun as reason:
            self.tally.cannot_run.setdefault(self.states.start, str(reason))
        except RunError:
            pass
        return None

    def shrunk(self, found: Found, deadline: float) -> Found:
        """The same fault, on plainer arguments."""

        original = found.differences[0]

        def shows(arguments: list[Any]) -> bool:
            nonlocal found
            if perf_counter() > deadline:
                raise TimeoutError
            self._progress.update("shrinking the input that shows a fault", 1)
            with suppress(RunError, CannotRun, OutOfTime, SaysNothing):
                baseline = self.judge.baseline(
                    replace(found.baseline.trial, arguments=arguments, is_unusual=True)
                )
                differences = self.judge.differences(baseline, self.states[found.state])
                if differences and is_as_telling(differences[0], original):
                    found = Found(self, baseline, found.state, differences)
                    return True
            return False

        types = self.states.first.function(self.name).function_type.inputs.data
        shrink(types, found.baseline.trial.arguments, shows)
        return found
