"""What a step did to the value of one op: the stepper's answer to a click."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.debug.debugger import Debugger
from mlirnb.debug.values.arguments import made_up, of_the_right_types
from mlirnb.debug.values.collecting import collected
from mlirnb.debug.values.following import Sides, StateValues, ValueChange, version_in
from mlirnb.debug.values.watching import Limits, OverLimit, Watcher
from mlirnb.debug.verdict import Verdict
from mlirnb.execution.comparison import Difference
from mlirnb.execution.entries import find_entry
from mlirnb.ir.records import OpRecord
from mlirnb.ir.types import array_shape, is_static
from mlirnb.reference.failures import UnsupportedOp
from mlirnb.rewrite.history import Weave
from mlirnb.support.errors import Error

MOST_OPS, MOST_ELEMENTS = 5000, 2**20
"""A larger program runs only on demand."""
AT_A_CLICK, ON_DEMAND = Limits(lambda loop: False, seconds=0.5), Limits(seconds=15)
"""For each of the two states. Compiling a loop would take longer than a click may."""


@dataclass(frozen=True)
class StepChanges:
    changes: list[ValueChange]
    notes: list[str]
    offer: str = ""
    """What a more patient try could do, if anything."""


class StepValues:
    """Runs the states of a trace as they are asked for, and remembers the last few."""

    def __init__(self, debugger: Debugger) -> None:
        self._debugger, self._trace = debugger, debugger.trace
        self._verdict: Verdict | None = None
        self._state = lru_cache(maxsize=4)(self._run)
        self._arguments: Sequence[Any] | None = None
        self._has_searched = False

    def _run(self, weave: Weave, number: int, limits: Limits) -> StateValues:
        module = BaseModule.unchecked(lambda: weave.module(number))
        verdict = self._verdict
        entry, library = (None, None) if verdict is None else (verdict.entry, verdict.library)
        if self._arguments is None:
            function = find_entry(shared_op(module), entry)
            self._arguments = made_up(module, entry) if self._has_searched else of_the_right_types(function)
        run = collected(Watcher(shared_op(module), library, limits).watch(self._arguments, entry))
        return StateValues(
            number, run, dict(zip(shared_op(module).walk(), weave.ops_in(number), strict=True))
        )

    def _follow(self, verdict: Verdict | None) -> None:
        if verdict is not self._verdict:
            self._verdict = verdict
            self._arguments = verdict.arguments if verdict is not None and verdict.arguments else None
            self._state.cache_clear()

    def changes(self, index: int, op_number: int, *, is_patient: bool) -> StepChanges:
        """Of the op with this number in the step's weave."""
        self._follow(self._debugger.verdict_for(index))
        recording, own = self._trace.recording.around(index)
        weave = recording.weave
        numbers = (own, own + 1) if len(self._trace) else (own, own)
        op = weave.ops[op_number]
        versions = [version_in(weave, op, number) for number in numbers]
        if not any(versions):
            return StepChanges(
                [], ["This op does not exist just before or after this step, so it has no value here."]
            )
        if not is_patient and any(
            _is_large(weave.ops_in(number), self._arguments or ()) for number in numbers
        ):
            return StepChanges([], ["This program is large, so it was not run for its values."], "Run it")
        limits = ON_DEMAND if is_patient else AT_A_CLICK
        try:
            before, after = (self._state(weave, number, limits) for number in numbers)
            if is_patient and self._could_search(before):
                self._has_searched, self._arguments = True, None
                self._state.cache_clear()
                before, after = (self._state(weave, number, limits) for number in numbers)
        except Error as error:
            return StepChanges([], [f"There are no values to show: {error}"])
        changes, notes = Sides(weave, before, after).changes(*versions)
        if self._arguments:
            is_checked = self._verdict is not None and self._arguments is self._verdict.arguments
            notes.append("On the arguments of the last check." if is_checked else "On made-up arguments.")
        if self._verdict is not None and any(map(_is_poison, self._verdict.differences)):
            notes.append("Only the check tells poison and unwritten memory from numbers.")
        errors = {side: state.run.error for side, state in (("before", before), ("after", after))}
        if str(errors["before"]) == str(errors["after"]):
            errors = {"before and after": errors["before"]}
        notes += (f"The run {side} this step stopped: {error}." for side, error in errors.items() if error)
        offer = "Look for arguments that suit it" if self._could_search(before) else ""
        if not is_patient and any(isinstance(error, OverLimit) for error in errors.values()):
            offer = f"Run each for up to {ON_DEMAND.seconds:g} s"
        return StepChanges(changes, notes, offer)

    def _could_search(self, state: StateValues) -> bool:
        is_refused = state.run.error is not None and not isinstance(
            state.run.error, OverLimit | UnsupportedOp
        )
        return is_refused and bool(self._arguments) and self._verdict is None and not self._has_searched


def _is_poison(difference: Difference) -> bool:
    return difference.actual is None and difference.wrong is not None


def _is_large(ops: Sequence[OpRecord], arguments: Sequence[Any]) -> bool:
    """The clock cannot stop one op half way, so large ones must not start."""
    labels = (x for op in ops for x in (*op.results, *op.operands) if is_static(x.type))
    arrays = (x for x in arguments if isinstance(x, np.ndarray))
    sizes = [*(prod(array_shape(x.type)) for x in labels), *(x.size for x in arrays)]
    return len(ops) > MOST_OPS or max(sizes, default=0) > MOST_ELEMENTS
