"""What a step did to the value of one op: the stepper's answer to a click."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf, prod
from typing import TYPE_CHECKING, Any

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Operation

from mlirnb.debug.arguments import made_up, of_the_right_types
from mlirnb.debug.measures import Distance, as_floats
from mlirnb.debug.values import Value, Values, collected
from mlirnb.debug.watching import Limits, OverLimit, Watcher
from mlirnb.dialects.labels import Label, label_of
from mlirnb.dialects.types import array_shape, is_static
from mlirnb.dialects.work import work_of
from mlirnb.errors import Error
from mlirnb.execution.boundary import find_entry
from mlirnb.ir.records import OpRecord
from mlirnb.module import Module
from mlirnb.reference.interpreter import UnsupportedOp
from mlirnb.rewrite.history import Weave

if TYPE_CHECKING:
    from mlirnb.debug.verdict import Verdict
    from mlirnb.trace import Trace

MOST_OPS, MOST_ELEMENTS = 5000, 2**20
"""A larger program runs only on demand."""
MOST_NATIVE_WORK, MOST_COMPARED, MOST_SHOWN = 10**10, 2**25, 3


def _surely_ends(loop: Operation) -> bool:
    return work_of(loop, inf) < MOST_NATIVE_WORK and not any("call" in op.name for op in loop.walk())


# For each of the two states. Only the interpreter watches the clock, so few loops may be compiled.
AT_A_CLICK = Limits(lambda loop: False, seconds=0.5)
ON_DEMAND = Limits(_surely_ends, seconds=15)


@dataclass(frozen=True)
class Change:
    """Text stands in for a value that there is not, and says why."""

    before: Value | str
    after: Value | str

    @property
    def distance(self) -> Distance | str:
        if isinstance(self.before, str) or isinstance(self.after, str):
            return "There is nothing to compare."
        old, new = self.before.array, self.after.array
        if old.shape != new.shape:
            return f"The shapes {old.shape} and {new.shape} cannot be compared."
        if old.size > MOST_COMPARED:
            return "They are too large to compare here."
        distance = Distance.between(old, new)
        if self.before.is_stacked and distance.count:
            old, new = (np.sort(as_floats(array), axis=None) for array in (old, new))
            if np.array_equal(old, new, equal_nan=True):
                return "The same numbers come in another order."
        return distance


@dataclass(frozen=True)
class Changes:
    changes: list[Change]
    notes: list[str]
    offer: str = ""
    """What a more patient try could do, if anything."""


@dataclass
class _State:
    """One state's values, by the records and labels that the trace knows them under."""

    number: int
    run: Values
    records: dict[Operation, OpRecord]
    values: dict[Label | None, Value] = field(init=False)

    def __post_init__(self) -> None:
        self.values = {label_of(value._ssa): value for value in reversed(self.run._values.values())}

    def writes(self, op: OpRecord) -> list[Value]:
        return [value for value in self.run._writes if self.records[value._op] is op]

    def of(self, op: OpRecord) -> list[Value]:
        """What the op gives: its results, the buffers that it writes, or what its function returns."""
        if op is self.records[self.run._function]:
            buffers = (self.values.get(label_of(x)) for x in self.run._function.args)
            return [*self.run._returned, *(value for value in buffers if value and value.when)]
        labels = op.operands if op.op_type is func.ReturnOp else op.results
        return [self.values[label] for label in labels if label in self.values] + self.writes(op)

    def why_not(self, label: Label) -> str:
        reason = self.run._absent.get(f"%{label.name}")
        return f"No value: {reason}." if reason else "The run kept no value for it."


class StepValues:
    """Runs the states of a trace as they are asked for, and remembers the last few."""

    def __init__(self, trace: Trace) -> None:
        self._trace, self._verdict = trace, None
        self._state = lru_cache(maxsize=4)(self._run)
        self._arguments: Sequence[Any] | None = None
        self._has_searched = False

    def _run(self, weave: Weave, number: int, limits: Limits) -> _State:
        module = Module._lazy(lambda: weave.module(number))
        entry, library = (getattr(self._verdict, name, None) for name in ("entry", "library"))
        if self._arguments is None:
            function = find_entry(module._op, entry)
            self._arguments = made_up(module, entry) if self._has_searched else of_the_right_types(function)
        run = collected(Watcher(module._op, library, limits).watch(self._arguments, entry), self._arguments)
        return _State(number, run, dict(zip(module._op.walk(), weave.ops_in(number), strict=True)))

    def _follow(self, verdict: Verdict | None) -> None:
        if verdict is not self._verdict:
            self._verdict, self._arguments = verdict, (verdict is not None and verdict.arguments) or None
            self._state.cache_clear()

    def changes(self, index: int, op_number: int, *, is_patient: bool) -> Changes:
        """Of the op with this number in the step's weave."""
        self._follow(self._trace._verdict)
        has_steps = len(self._trace) > 0
        recording, own = self._trace._recording.around(index)
        weave, numbers = recording.weave, (own, own + has_steps)
        op = weave.ops[op_number]
        versions = [_version_in(weave, op, number) for number in numbers]
        if not any(versions):
            return Changes(
                [], ["This op does not exist just before or after this step, so it has no value here."]
            )
        if not is_patient and any(
            _is_large(weave.ops_in(number), self._arguments or ()) for number in numbers
        ):
            return Changes([], ["This program is large, so it was not run for its values."], "Run it")
        limits = ON_DEMAND if is_patient else AT_A_CLICK
        try:
            before, after = (self._state(weave, number, limits) for number in numbers)
            if is_patient and self._could_search(before):
                self._has_searched, self._arguments = True, None
                self._state.cache_clear()
                before, after = (self._state(weave, number, limits) for number in numbers)
        except Error as error:
            return Changes([], [f"There are no values to show: {error}"])
        changes, notes = _Step(weave, before, after).changes(*versions)
        if self._arguments:
            is_checked = self._verdict is not None and self._arguments is self._verdict.arguments
            notes.append("On the arguments of the last check." if is_checked else "On made-up arguments.")
        errors = {side: state.run.error for side, state in (("before", before), ("after", after))}
        if str(errors["before"]) == str(errors["after"]):
            errors = {"before and after": errors["before"]}
        notes += (f"The run {side} this step stopped: {error}." for side, error in errors.items() if error)
        offer = "Look for arguments that suit it" * self._could_search(before)
        if not is_patient and any(isinstance(error, OverLimit) for error in errors.values()):
            offer = f"Run each for up to {ON_DEMAND.seconds:g} s"
        return Changes(changes, notes, offer)

    def _could_search(self, state: _State) -> bool:
        is_refused = state.run.error is not None and not isinstance(
            state.run.error, OverLimit | UnsupportedOp
        )
        return is_refused and bool(self._arguments) and self._verdict is None and not self._has_searched


def _is_large(ops: Sequence[OpRecord], arguments: Sequence[Any]) -> bool:
    """The clock cannot stop one op half way, so large ones must not start."""
    labels = (x for op in ops for x in (*op.results, *op.operands) if is_static(x.type))
    sizes = [*(prod(array_shape(x.type)) for x in labels), *map(np.size, arguments)]
    return len(ops) > MOST_OPS or max(sizes, default=0) > MOST_ELEMENTS


def _version_in(weave: Weave, op: OpRecord, state: int) -> OpRecord | None:
    """The same op in another state, however it was moved or modified in between."""
    version: OpRecord | None = op
    while version and version.born > state:
        version = version.origin if version.is_revision else None
    while version and version.died <= state:
        revisions = (later for later in weave.born_in(version.died) if later.is_revision)
        version = next((later for later in revisions if later.origin is version), None)
    return version


@dataclass
class _Step:
    """Follows values from one side of a step to the other."""

    weave: Weave
    before: _State
    after: _State

    def changes(self, old: OpRecord | None, new: OpRecord | None) -> tuple[list[Change], list[str]]:
        """An op that has no value of its own shows that of the nearest op around it that has."""
        clicked = old or new
        while old or new:
            if changes := list(self._of(old, new)):
                shown = old or new
                inside = [f"The run kept no value for {clicked}, so this is for the {shown.name} around it."]  # pyright: ignore
                rest = [f"It has {len(changes) - MOST_SHOWN} more."] * (len(changes) > MOST_SHOWN)
                return changes[:MOST_SHOWN], inside * (shown is not clicked) + rest
            parent = old.parent(self.before.number) if old else new and new.parent(self.after.number)
            old, new = (
                parent and _version_in(self.weave, parent, s.number) for s in (self.before, self.after)
            )
            if parent and parent.op_type is func.FuncOp and (self.before.run.error or self.after.run.error):
                break
        return [], [f"The run kept no value for {clicked}."]

    def _of(self, old: OpRecord | None, new: OpRecord | None) -> Iterator[Change]:
        olds, news = self.before.of(old) if old else [], self.after.of(new) if new else []
        if (
            old
            and new
            and len(olds) == len(news)
            and (not old.results or len(old.results) == len(new.results))
        ):
            yield from map(Change, olds, news)
        elif olds:
            gone = "This step removed it, and no value took its place."
            yield from (Change(x, self._partner(x, self.before, self.after) or gone) for x in olds)
        elif news:
            yield from (Change(self._partner(x, self.after, self.before) or "It is new.", x) for x in news)
        elif new:  # It may be the very op at which the run now fails.
            labels = (label for label in new.results if label in self.before.values)
            yield from (Change(self.before.values[label], self.after.why_not(label)) for label in labels)

    def _partner(self, value: Value, here: _State, there: _State) -> Value | str | None:
        label = label_of(value._ssa)
        if label is None:
            return None
        if any(value is written for written in here.run._writes):
            return self._partner_of_write(value, label, here, there)
        other = self._label_in(label, here.number, there.number)
        return other and (there.values.get(other) or there.why_not(other))

    def _label_in(self, label: Label, here: int, there: int) -> Label | None:
        """A new value takes over the label of the one that it replaces. An older one only takes over its uses."""
        if self.weave.definer(label, there):
            return label
        for user in self.weave.users_in(label, here):
            other = _version_in(self.weave, user, there)
            if other and len(other.operands) == len(user.operands):
                partner = other.operands[user.operands.index(label)]
                if there > here or not self.weave.definer(partner, here):
                    return partner
        return None

    def _partner_of_write(
        self, value: Value, label: Label, here: _State, there: _State
    ) -> Value | str | None:
        """Several ops may take the place of one. Only the last to write a buffer leaves what that one did."""

        def last_write(state: _State, other: _State) -> Value | None:
            writes = (x for x in reversed(state.run._writes) if label_of(x._ssa) is label)
            return next(
                (x for x in writes if not _version_in(self.weave, state.records[x._op], other.number)), None
            )

        if version := _version_in(self.weave, here.records[value._op], there.number):
            same = (x for x in there.writes(version) if label_of(x._ssa) is label)
            return next(same, "The run did not get past it." if there.run.error else None)
        if value is not last_write(here, there):
            return "It is only a part of what the step rewrote."
        # Bufferization leaves the old tensor's label on a `to_tensor` of the new buffer.
        users = self.weave.users_in(label, here.number)
        tensors = (there.values.get(op.results[0]) for op in users if op.name == "bufferization.to_tensor")
        is_new = not self.weave.definer(label, there.number)
        found = last_write(there, here) or (next(filter(None, tensors), None) if is_new else None)
        return found or ("The run did not get that far." if there.run.error else None)
