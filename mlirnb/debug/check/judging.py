"""Running the states of one function on a trial, within limits, and keeping count of what came of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from math import inf
from time import perf_counter

from mlirnb.debug.check.behaviour import Behaviour, CannotRun, Trial
from mlirnb.debug.check.lowered import Lowered
from mlirnb.debug.check.refinement import Baseline, SaysNothing
from mlirnb.debug.check.running import BrokenNoalias, State
from mlirnb.debug.check.states import States
from mlirnb.execution.comparison import Difference
from mlirnb.ir.elements import Array
from mlirnb.reference.allocation import available_bytes
from mlirnb.reference.budget import OutOfTime, within
from mlirnb.reference.equality import are_equal
from mlirnb.reference.failures import LeftOpen, OutOfMemory
from mlirnb.support.errors import RunError

Finding = list[Difference] | None
"""Empty for a state that is right, and `None` for one that could not be compared."""

LARGE_INTEGER, MOST_ELEMENTS = 2**13, 2**20
"""An argument past the first may be a count of trips or of elements. Then no array may grow past the second."""
BYTES_PER_ELEMENT = 128
"""For one array with its shadow, its copies and the samples of its rounding."""
NOT_REPEATABLE = "does something else each time that it runs on the same arguments"
QUICK, SLOWER = 0.25, 20
"""On unusual arguments the first state gets these seconds, or that many times as long as on ordinary ones."""


@dataclass
class Tally:
    """What came of all trials on one function. The keys are the numbers of states."""

    compared: Counter[int] = field(default_factory=Counter)
    said_nothing: Counter[int] = field(default_factory=Counter)
    why_nothing: dict[int, str] = field(default_factory=dict)
    """The first reason other than rounding."""
    cannot_run: dict[int, str] = field(default_factory=dict)
    outran: dict[int, Trial] = field(default_factory=dict)
    too_large: dict[int, str] = field(default_factory=dict)
    inputs: int = 0
    with_numbers: int = 0
    """Of those inputs, how many gave anything but NaN."""
    functions_run: set[str] = field(default_factory=set)
    untracked: set[str] = field(default_factory=set)
    unseen_effects: set[str] = field(default_factory=set)
    """The user's ops that leave no trace, and that a later state does not run alike."""
    assumes_noalias: bool = False
    refusal: str = ""
    """Why the first state failed on the first arguments that did not suit it."""

    def count(self, baseline: Baseline) -> None:
        self.inputs += 1
        if not baseline.behaviour.is_all_nan:
            self.with_numbers += 1
        self.functions_run |= baseline.behaviour.functions_run


def is_wild(trial: Trial) -> bool:
    """Whether it is made up, and could ask for endless loops or huge arrays."""
    if not trial.is_unusual:
        return False
    integers = (x for x in trial.arrays if x.dtype.kind in "iuO" and x.size)
    is_large = any(x.max() > LARGE_INTEGER or x.min() < -LARGE_INTEGER for x in integers)
    return is_large or trial.world > 1


def _require_at_most(most: float, arrays: Sequence[Array]) -> int:
    if (largest := max((array.size for array in arrays), default=0)) > most:
        raise OutOfMemory(f"an array of {largest:,} elements is more than a check has room for")
    return largest


def _require_repeatable(first: Behaviour, again: Behaviour) -> None:
    """A user's semantics may count their calls, or draw random numbers."""
    if first.outline != again.outline or any(
        are_equal(seen.values[()], again.arrays[name].values[()]) is False
        for name, seen in first.arrays.items()
        if seen.undefined is None
    ):
        raise CannotRun(f"it {NOT_REPEATABLE}")


class Judge:
    def __init__(self, states: States, seconds: float, tolerance: float | None) -> None:
        """`seconds` is the most that one run may take."""
        self.states, self.seconds, self.tolerance, self.tally = states, seconds, tolerance, Tally()
        self._usual_seconds, self._most_elements = 0.0, MOST_ELEMENTS
        self._lowered = Lowered(states)
        self._room = available_bytes() // BYTES_PER_ELEMENT

    def baseline(self, trial: Trial) -> Baseline:
        """Raises what running the first state does."""
        start, wild = perf_counter(), is_wild(trial)
        seconds = min(self.seconds, max(QUICK, SLOWER * self._usual_seconds) if trial.is_unusual else inf)
        most = min(self._most_elements if wild else inf, self._room)
        _require_at_most(most, trial.arrays)
        with within(seconds, most):
            behaviour = self.states.first.behaviour(trial, patient=not wild)
        # A splat takes no memory until it is compared.
        largest = _require_at_most(
            most, [*trial.arrays, *(seen.values for seen in behaviour.arrays.values())]
        )
        if not trial.is_unusual:
            self._usual_seconds = perf_counter() - start
            self._most_elements = max(MOST_ELEMENTS, 64 * largest)
        if self.states.first.user_ops and not trial.is_unusual:
            with within(seconds, most):
                _require_repeatable(behaviour, self.states.first.behaviour(trial))
        samples = partial(self._sample, trial), partial(self._sample_lowered, trial)
        return Baseline(trial, behaviour, *samples, self.tolerance, self.states.stated_error)

    def _sample(self, trial: Trial, number: int) -> Behaviour | None:
        if not self.states.wide.has_noise:
            return None
        with within(2 * self.seconds, self._room):
            sample = self.states.wide.sample(trial, number)
        sample.met_extremes = sample.met_extremes and self._lowered.may_round
        return sample

    def _sample_lowered(self, trial: Trial, number: int) -> Behaviour | None:
        try:
            with within(2 * self.seconds, self._room):
                return self._lowered.sample(trial, number)
        except (RunError, CannotRun, OutOfTime):
            return None

    def differences(self, baseline: Baseline, state: State) -> list[Difference]:
        """Raises `CannotRun`, `OutOfTime`, `OutOfMemory` or `SaysNothing`."""
        trial = baseline.trial
        try:
            with within(
                self.seconds, min(16 * self._most_elements, self._room) if is_wild(trial) else self._room
            ):
                behaviour = state.behaviour(trial)
        except OutOfMemory:
            raise
        except LeftOpen as reason:
            raise SaysNothing(str(reason)) from None
        except RunError as error:
            if isinstance(error, BrokenNoalias) and trial.is_unusual:
                self.tally.assumes_noalias = True
                raise SaysNothing from None
            baseline.require_poison_known()
            baseline.require_stable()
            return [Difference("the run", f"fails: {error}")]
        self.tally.untracked |= behaviour.untracked
        earlier, later = baseline.behaviour.silent_calls, behaviour.silent_calls
        changed = {name for name in earlier | later if earlier.get(name) != later.get(name)}
        self.tally.unseen_effects |= changed - state.seen_to_act
        return baseline.differences(behaviour)

    def finding(self, baseline: Baseline, number: int) -> Finding:
        try:
            found = self.differences(baseline, self.states[number])
        except CannotRun as reason:
            self.tally.cannot_run.setdefault(number, str(reason))
        except OutOfTime:
            self.tally.outran.setdefault(number, baseline.trial)
        except OutOfMemory as error:
            self.tally.too_large.setdefault(number, str(error))
        except SaysNothing as why:
            self.tally.said_nothing[number] += 1
            if str(why):
                self.tally.why_nothing.setdefault(number, str(why))
        else:
            self.tally.compared[number] += 1
            return found
        return None
