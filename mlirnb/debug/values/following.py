"""Which value after a step stands for which value before it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from xdsl.ir import Operation

from mlirnb.debug.values.mapping import KeptValue, Values
from mlirnb.debug.values.measures import Distance, as_floats
from mlirnb.dialects.common.functions import arguments_of, is_function
from mlirnb.ir.labels import Label, label_of
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite.history import Weave

MOST_COMPARED, MOST_SHOWN = 2**25, 3


@dataclass(frozen=True)
class ValueChange:
    """Text stands in for a value that there is not, and says why."""

    before: KeptValue | str
    after: KeptValue | str

    @property
    def distance(self) -> Distance | str:
        if isinstance(self.before, str) or isinstance(self.after, str):
            return "There is nothing to compare."
        if self.before.is_object or self.after.is_object:
            return "Only numbers are compared here."
        old, new = self.before.array, self.after.array
        if old.shape != new.shape:
            return f"The shapes {old.shape} and {new.shape} cannot be compared."
        if old.size > MOST_COMPARED:
            return "They are too large to compare here."
        distance = Distance.between(old, new)
        if not distance.count and (np.signbit(as_floats(old)) != np.signbit(as_floats(new)))[old == 0].any():
            return "Only the sign of a zero differs."
        if self.before.is_stacked and distance.count:
            old, new = (np.sort(as_floats(array), axis=None) for array in (old, new))
            if np.array_equal(old, new, equal_nan=True):
                return "The same numbers come in another order."
        return distance


@dataclass
class StateValues:
    """One state's values, by the records and labels that the trace knows them under."""

    number: int
    run: Values
    records: dict[Operation, OpRecord]
    values: dict[Label | None, KeptValue] = field(init=False)

    def __post_init__(self) -> None:
        self.values = {label_of(value.ssa): value for value in reversed(self.run.by_name.values())}

    def writes(self, op: OpRecord) -> list[KeptValue]:
        return [value for value in self.run.writes if self.records[value.operation] is op]

    def of(self, op: OpRecord) -> list[KeptValue]:
        """What the op gives: its results, the buffers that it writes, or what its function returns."""
        if op is self.records[self.run.function]:
            buffers = (self.values.get(label_of(x)) for x in arguments_of(self.run.function))
            return [*self.run.returned, *(value for value in buffers if value and value.when)]
        labels = op.operands if op.name in ("func.return", "llvm.return") else op.results
        return [self.values[label] for label in labels if label in self.values] + self.writes(op)

    def why_not(self, label: Label) -> str:
        reason = self.run.absent.get(f"%{label.name}")
        return f"No value: {reason}." if reason else "The run kept no value for it."


def version_in(weave: Weave, op: OpRecord, state: int) -> OpRecord | None:
    """The same op in another state, however it was moved or modified in between."""
    version: OpRecord | None = op
    while version and version.born > state:
        version = version.origin if version.is_revision else None
    while version and version.died <= state:
        revisions = (later for later in weave.born_in(version.died) if later.is_revision)
        version = next((later for later in revisions if later.origin is version), None)
    return version


@dataclass
class Sides:
    """Follows values from one side of a step to the other."""

    weave: Weave
    before: StateValues
    after: StateValues

    def changes(self, old: OpRecord | None, new: OpRecord | None) -> tuple[list[ValueChange], list[str]]:
        """An op that has no value of its own shows that of the nearest op around it that has."""
        clicked = old or new
        while old or new:
            if changes := list(self._of(old, new)):
                shown, notes = old or new, []
                if shown and shown is not clicked:
                    notes.append(
                        f"The run kept no value for {clicked}, so this is for the {shown.name} around it."
                    )
                if len(changes) > MOST_SHOWN:
                    notes.append(f"It has {len(changes) - MOST_SHOWN} more.")
                return changes[:MOST_SHOWN], notes
            parent = old.parent(self.before.number) if old else new and new.parent(self.after.number)
            old, new = (
                parent and version_in(self.weave, parent, s.number) for s in (self.before, self.after)
            )
            if parent and is_function(parent) and (self.before.run.error or self.after.run.error):
                break
        return [], [f"The run kept no value for {clicked}."]

    def _of(self, old: OpRecord | None, new: OpRecord | None) -> Iterator[ValueChange]:
        olds = self.before.of(old) if old else []
        news = self.after.of(new) if new else []
        if (
            old
            and new
            and len(olds) == len(news)
            and (not old.results or len(old.results) == len(new.results))
        ):
            yield from map(ValueChange, olds, news)
        elif olds:
            gone = "This step removed it, and no value took its place."
            yield from (ValueChange(x, self._partner(x, self.before, self.after) or gone) for x in olds)
        elif news:
            yield from (
                ValueChange(self._partner(x, self.after, self.before) or "It is new.", x) for x in news
            )
        elif new:  # It may be the very op at which the run now fails.
            labels = (label for label in new.results if label in self.before.values)
            yield from (ValueChange(self.before.values[label], self.after.why_not(label)) for label in labels)

    def _partner(self, value: KeptValue, here: StateValues, there: StateValues) -> KeptValue | str | None:
        label = label_of(value.ssa)
        if label is None:
            return None
        if any(value is written for written in here.run.writes):
            return self._partner_of_write(value, label, here, there)
        other = self._label_in(label, here.number, there.number)
        return other and (there.values.get(other) or there.why_not(other))

    def _label_in(self, label: Label, here: int, there: int) -> Label | None:
        """A new value takes over the label of the one that it replaces. An older one only takes over its uses."""
        if self.weave.definer(label, there):
            return label
        for user in self.weave.users_in(label, here):
            other = version_in(self.weave, user, there)
            if other and len(other.operands) == len(user.operands):
                partner = other.operands[user.operands.index(label)]
                if there > here or not self.weave.definer(partner, here):
                    return partner
        return None

    def _partner_of_write(
        self, value: KeptValue, label: Label, here: StateValues, there: StateValues
    ) -> KeptValue | str | None:
        """Several ops may take the place of one. Only the last to write a buffer leaves what that one did."""

        def last_write(state: StateValues, other: StateValues) -> KeptValue | None:
            writes = (x for x in reversed(state.run.writes) if label_of(x.ssa) is label)
            return next(
                (x for x in writes if not version_in(self.weave, state.records[x.operation], other.number)),
                None,
            )

        if version := version_in(self.weave, here.records[value.operation], there.number):
            same = (x for x in there.writes(version) if label_of(x.ssa) is label)
            return next(same, "The run did not get past it." if there.run.error else None)
        if value is not last_write(here, there):
            return "It is only a part of what the step rewrote."
        # Bufferization leaves the old tensor's label on a `to_tensor` of the new buffer.
        users = self.weave.users_in(label, here.number)
        tensors = (there.values.get(op.results[0]) for op in users if op.name == "bufferization.to_tensor")
        is_new = not self.weave.definer(label, there.number)
        found = last_write(there, here) or (next(filter(None, tensors), None) if is_new else None)
        return found or ("The run did not get that far." if there.run.error else None)
