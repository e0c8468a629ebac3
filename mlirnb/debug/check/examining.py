"""Holding the later states of one function to its first, on one trial after another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import cycle, islice
from math import inf
from time import perf_counter
from typing import Any

import numpy as np

from mlirnb.comparison import Difference
from mlirnb.debug.check.behaviour import Behaviour, CannotRun, Trial
from mlirnb.debug.check.made_up import WORLDS
from mlirnb.debug.check.numbers import Numbers
from mlirnb.debug.check.refinement import Baseline, SaysNothing
from mlirnb.debug.check.running import BrokenPromise, State
from mlirnb.debug.check.search import Search
from mlirnb.debug.check.shrinking import shrink
from mlirnb.debug.check.states import States
from mlirnb.display.progress import Progress
from mlirnb.errors import RunError
from mlirnb.reference.budget import OutOfTime, within
from mlirnb.reference.interpreter import OutOfMemory

Finding = list[Difference] | None
"""Empty for a state that is right, and `None` for one that could not be compared."""

LARGE_INTEGER, MOST_ELEMENTS = 2**13, 2**20
"""An argument past the first may be a count of trips or of elements. Then no array may be past the second."""
QUICK = 0.25
"""In seconds: the least that the first state gets on arguments that nobody asked for."""


class Found(Exception):
    def __init__(self, baseline: Baseline, state: int, differences: list[Difference]) -> None:
        self.baseline, self.state, self.differences = baseline, state, differences


@dataclass(frozen=True)
class Effort:
    seconds: float
    """For one run of a state."""
    most_trials: float
    every_step: bool
    compiled: bool
    tolerance: float | None
    seed: int


@dataclass
class Tally:
    """What came of all trials on one function."""

    compared: Counter[int] = field(default_factory=Counter)
    """For each state, on how many trials it agreed."""
    cannot_run: dict[int, str] = field(default_factory=dict)
    outran: dict[int, Trial] = field(default_factory=dict)
    too_large: dict[int, str] = field(default_factory=dict)
    said_nothing: Counter[int] = field(default_factory=Counter)
    inputs: int = 0
    with_numbers: int = 0
    """Of those inputs, how many gave anything but NaN."""
    functions_run: set[str] = field(default_factory=set)
    untracked: set[str] = field(default_factory=set)
    assumes_apart: bool = False
    failure: str = ""
    """Why the first state did not end on the first arguments that it refused."""


def _is_wild(trial: Trial) -> bool:
    integers = (x for x in map(np.asarray, trial.arguments) if x.dtype.kind in "iuO" and x.size)
    return trial.world > 1 or any(x.max() > LARGE_INTEGER or x.min() < -LARGE_INTEGER for x in integers)


def _fingerprint(trial: Trial) -> int:
    arrays = [np.asarray(x) for x in trial.arguments]
    sharing = [[x is y for y in trial.arguments] for x in trial.arguments]
    contents = (str(x) if x.dtype == object else x.tobytes() for x in arrays)
    return hash((trial.world, str(sharing), *((x.shape, x.strides) for x in arrays), *contents))


class Examination:
    def __init__(self, states: States, name: str, effort: Effort, progress: Progress) -> None:
        self.states, self.name, self.effort, self.tally = states, name, effort, Tally()
        self.first: Baseline | None = None
        """On the given arguments, or on ordinary ones."""
        self._progress, self.is_given, self._ordinary_seconds = progress, False, inf
        self._target, self._others = states.start, list[int]()
        self._tried, self._wasted = set[int](), 0.0
        self._attempt: Callable[[list[Any]], int | None] = self._attempt_ordinary
        self._search: Search | None = None
        self._turns: Iterator[int] = iter(())
        self._candidates: list[Baseline] = []

    def baseline(self, trial: Trial) -> Baseline:
        """Raises what running the first state does."""
        is_extra = self.first is not None and not self.is_given
        seconds = (
            min(self.effort.seconds, max(QUICK, 20 * self._ordinary_seconds))
            if is_extra
            else self.effort.seconds
        )
        is_wild = is_extra and _is_wild(trial)
        with within(seconds, self._most_elements if is_wild else inf):
            behaviour = self.states.first.behaviour(trial, patient=not is_wild)
        return Baseline(trial, behaviour, partial(self._sample, trial), self.effort.tolerance)

    @property
    def _most_elements(self) -> float:
        assert self.first is not None
        return max([MOST_ELEMENTS, *(64 * np.size(x) for x in self.first.trial.arguments)])

    def _sample(self, trial: Trial, number: int) -> Behaviour | None:
        if not self.states.wide.has_noise:
            return None
        with within(2 * self.effort.seconds):
            return self.states.wide.sample(trial, number)

    def _start(self, baseline: Baseline) -> None:
        self.first = baseline
        self._tried.add(_fingerprint(baseline.trial))

    def take_given(self, arguments: Sequence[Any]) -> None:
        self.is_given = True
        try:
            self._start(self.baseline(Trial(self.name, arguments)))
        except OutOfTime:
            self.tally.outran[self.states.start] = Trial(self.name, arguments)
        except RunError as error:
            raise RunError(f"the program fails on these arguments before any rewrite: {error}") from None

    def find_ordinary(self, deadline: float) -> None:
        """Prefers arguments on which the results are numbers."""
        functions = [
            f.symbols.get(self.name, f.module) if len(f.symbols) > 8 else f.module
            for f in (self.states.first, self.states.last_read)
        ]
        numbers = Numbers(functions, self.effort.seed)
        self._search = Search(self.states.first.function(self.name), numbers, lambda x: self._attempt(x))
        try:
            for suits in self._search.ordinary():
                if suits and (self._is_telling(self._candidates[-1]) or len(self._candidates) > 1):
                    break
                if perf_counter() > deadline:
                    break
        except MemoryError as complaint:
            self.tally.failure = f"its arguments are too large: {complaint}"
        if self._candidates:
            self._start(next(filter(self._is_telling, self._candidates), self._candidates[0]))

    @staticmethod
    def _is_telling(baseline: Baseline) -> bool:
        arrays = (seen for seen in baseline.behaviour.arrays.values() if seen.values.size)
        return all(
            np.isfinite(values.astype(float)).mean() > 0.75 and (undefined is None or not undefined.all())
            for values, undefined in arrays
        )

    def _attempt_ordinary(self, arguments: list[Any]) -> int | None:
        for world in range(4 if self.states.setting.made_up else 1):
            start = perf_counter()
            try:
                self._candidates.append(self.baseline(Trial(self.name, arguments, world)))
            except OutOfTime:
                self.tally.outran.setdefault(self.states.start, Trial(self.name, arguments))
            except RunError as error:
                self.tally.failure = self.tally.failure or str(error)
            else:
                self._ordinary_seconds = perf_counter() - start
                self.tally.outran.clear()
                return None
        return int(self.states.first.ops_run)

    def judge(self, baseline: Baseline, state: State) -> list[Difference]:
        """Raises `CannotRun`, `OutOfTime`, `OutOfMemory` or `SaysNothing`."""
        is_wild = not self.is_given and baseline is not self.first and _is_wild(baseline.trial)
        try:
            with within(self.effort.seconds, 16 * self._most_elements if is_wild else inf):
                behaviour = state.behaviour(baseline.trial)
        except OutOfMemory:
            raise
        except RunError as error:
            if isinstance(error, BrokenPromise) and not self.is_given:
                self.tally.assumes_apart = True
                raise SaysNothing from None
            baseline.require_stable()
            return [Difference("the run", f"fails: {error}")]
        self.tally.untracked |= behaviour.untracked
        return baseline.differences(behaviour)

    def judge_numbered(self, baseline: Baseline, number: int) -> Finding:
        try:
            found = self.judge(baseline, self.states[number])
        except CannotRun as reason:
            self.tally.cannot_run.setdefault(number, str(reason))
        except OutOfTime:
            self.tally.outran.setdefault(number, baseline.trial)
        except OutOfMemory as error:
            self.tally.too_large.setdefault(number, str(error))
        except SaysNothing:
            self.tally.said_nothing[number] += 1
        else:
            self.tally.compared[number] += 1
            return found
        return None

    def _require_right(self, baseline: Baseline, number: int) -> bool:
        """Whether the state could be compared."""
        if found := self.judge_numbered(baseline, number):
            raise Found(baseline, number, found)
        return found is not None

    def _count(self, baseline: Baseline) -> None:
        self.tally.inputs += 1
        self.tally.with_numbers += not baseline.behaviour.is_all_nan
        self.tally.functions_run |= baseline.behaviour.functions_run

    @property
    def checkpoints(self) -> Sequence[int]:
        return (
            range(self.states.start + 1, self.states.last + 1) if self.effort.every_step else self.states.ends
        )

    def try_first(self, deadline: float) -> None:
        """On the last state that runs, and then on the others for as long as there is time."""
        assert self.first is not None
        self._count(self.first)
        waiting, total = list(self.checkpoints), len(self.checkpoints)
        while waiting and self._target == self.states.start:
            self._progress.update(f"running state {waiting[-1]}", 0)
            self._require_right(self.first, number := waiting.pop())
            self._target = self._target if number in self.tally.cannot_run else number
        self._require_compiled(self.first)
        for number in waiting:
            if perf_counter() > deadline:
                break
            self._progress.update(f"running state {number}", len(self._others) / total / 2)
            self._others += [number] * self._require_right(self.first, number)

    def _require_compiled(self, baseline: Baseline) -> None:
        if (
            self.effort.compiled
            and self._target == self.states.last
            and self._target not in self.tally.outran
        ):
            self._require_right(baseline, self.states.last + 1)

    def try_more(self, deadline: float) -> None:
        """Each trial runs on the last state, and on one of the others in turn."""
        assert self.first is not None
        has_worlds, start = bool(self.states.setting.made_up), perf_counter()
        self._turns, self._attempt = cycle(self._others), self._attempt_unusual
        if self._search and self.first.trial.arguments:
            attempts = self._search.unusual()
        else:
            trials = (replace(self.first.trial, world=world) for world in range(WORLDS * has_worlds))
            attempts = map(self._attempt_trial, trials)
        if self._target == self.states.start and not self.effort.compiled:
            return
        for done, _ in enumerate(attempts, 1):
            share = max(
                done / self.effort.most_trials, (perf_counter() - start) / max(deadline - start, 1e-9)
            )
            if share >= 1 or self._target in self.tally.outran or done > 100 * len(self._tried):
                return
            self._progress.update(f"trying input {self.tally.inputs:,} of @{self.name}", (1 + share) / 2)

    def _attempt_unusual(self, arguments: list[Any]) -> int | None:
        world = len(self._tried) % WORLDS if self.states.setting.made_up else 0
        return self._attempt_trial(Trial(self.name, arguments, world))

    def _attempt_trial(self, trial: Trial) -> int | None:
        if (fingerprint := _fingerprint(trial)) in self._tried:
            return 0
        self._tried.add(fingerprint)
        if self._wasted > self.effort.seconds / 8 and _is_wild(trial):
            return 0
        start = perf_counter()
        try:
            baseline = self.baseline(trial)
        except OutOfTime:
            self._wasted += perf_counter() - start
            return 0
        except (RunError, CannotRun):
            return 0
        if any(
            seen.values.size > self._most_elements and _is_wild(trial)
            for seen in baseline.behaviour.arrays.values()
        ):
            return 0
        if self._target == self.states.start or self._require_right(baseline, self._target):
            self._count(baseline)
        self._require_compiled(baseline)
        for number in islice(self._turns, len(self._others) if self.effort.every_step else 1):
            if number not in self.tally.outran:
                self._require_right(baseline, number)
        return None

    def shrunk(self, found: Found, deadline: float) -> Found:
        if self.is_given:
            return found

        def shows(arguments: list[Any]) -> bool:
            nonlocal found
            if perf_counter() > deadline:
                raise TimeoutError
            self._progress.update("shrinking the input that shows a fault", 1)
            try:
                baseline = self.baseline(replace(found.baseline.trial, arguments=arguments))
                differences = self.judge(baseline, self.states[found.state])
            except (RunError, CannotRun, OutOfTime, SaysNothing):
                return False
            if is_same := bool(differences) and differences[0].what == found.differences[0].what:
                found = Found(baseline, found.state, differences)
            return is_same

        shrink(
            self.states.first.function(self.name).function_type.inputs.data,
            found.baseline.trial.arguments,
            shows,
        )
        return found
