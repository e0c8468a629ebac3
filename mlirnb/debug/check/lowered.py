"""The state in which a user's ops have been lowered to ours.

Their semantics say what they compute, and not how it is rounded. The lowering chooses that, so the errors that its
own ops make are allowed. They are measured from its own exact result, so a wrong formula gains nothing by them.
"""

from functools import cached_property

from mlirnb.debug.check.behaviour import Behaviour, CannotRun, Trial
from mlirnb.debug.check.running import State
from mlirnb.debug.check.states import States
from mlirnb.debug.check.wide_state import WideState


class Lowered:
    def __init__(self, states: States) -> None:
        self._states = states

    @cached_property
    def _state(self) -> State | None:
        """The first, after a pass, that holds the fewest of a user's ops. What later passes do gets no such leeway."""
        best = self._states.first
        for number in self._states.ends:
            if not best.user_ops:
                break
            try:
                best = min(best, self._states[number], key=lambda state: len(state.user_ops))
            except CannotRun:
                continue
        return None if best is self._states.first else best

    @cached_property
    def _wide(self) -> WideState | None:
        return WideState(self._state.module, self._state.setting) if self._state else None

    @property
    def may_round(self) -> bool:
        """If not, the ops only compare and move floats, and there is no sum to reorder."""
        return self._wide is None or self._wide.rounds

    def sample(self, trial: Trial, number: int) -> Behaviour | None:
        """Number 0 is exact, number 1 is the state as it is, and the others have random errors."""
        if self._state is None or self._wide is None or not self._wide.has_noise:
            return None
        return self._state.behaviour(trial) if number == 1 else self._wide.sample(trial, number)
