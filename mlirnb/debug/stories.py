"""The life of one op in a trace: where it came from, what was tried on it, and what it became."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from mlirnb.errors import Error, suggestion
from mlirnb.ir.locations import given_places, show_place
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.session import Refusal


class Genealogy:
    """A recording's ops, indexed for stories."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.children: dict[OpRecord | None, list[OpRecord]] = defaultdict(list)
        self.refusals: dict[OpRecord, list[Refusal]] = defaultdict(list)
        self.applied: dict[OpRecord | None, list[int]] = defaultdict(list)
        for op in recording.weave.ops:
            self.children[op.origin].append(op)
        for refusal in recording.refusals:
            self.refusals[refusal.op].append(refusal)
        for index, step in enumerate(recording.steps):
            self.applied[step.op].append(index)
        self.texts = {line.op: line.text.strip() for line in reversed(recording.weave.lines)}

    def find(self, name: str, state: int | None) -> OpRecord:
        """The op that defines a value, or has this name: in `state`, or else the last that ever did."""
        ops = self.recording.weave.ops if state is None else self.recording.weave.ops_in(state)
        names = {op: [op.name, *(f"%{result.name}" for result in op.results)] for op in ops}
        if found := [op for op in ops if name in names[op]]:
            return max(found, key=lambda op: op.born)
        hint = suggestion(name, {own for known in names.values() for own in known})
        raise Error(
            f"no op {'in this trace' if state is None else 'in this state'} is or defines {name}{hint}"
        )


@dataclass(frozen=True, repr=False)
class Story:
    _genealogy: Genealogy
    op: OpRecord

    @cached_property
    def _versions(self) -> list[OpRecord]:
        """The op itself, as it was moved and modified."""
        versions = [self.op]
        while versions[0].is_revision and versions[0].origin:
            versions.insert(0, versions[0].origin)
        while later := next((op for op in self._genealogy.children[versions[-1]] if op.is_revision), None):
            versions.append(later)
        return versions

    @cached_property
    def ancestors(self) -> list[OpRecord]:
        """From the op in the source to this one. Each but the first was made by step `born - 1`."""
        chain, op = [], self.op
        while op is not None:
            chain += [op] * (not op.is_revision)
            op = op.origin
        return chain[::-1]

    @property
    def locations(self) -> list[str]:
        """Its place in the MLIR text, then what `loc(…)` said there, such as PyTorch's call stack."""
        return [*filter(None, [self.op.position]), *map(show_place, given_places(self.op.location))]

    @property
    def refusals(self) -> list[Refusal]:
        return [refusal for op in self._versions for refusal in self._genealogy.refusals[op]]

    @property
    def rewritten_in(self) -> list[int]:
        """The steps that applied a pattern to it."""
        return [index for op in self._versions for index in self._genealogy.applied[op]]

    @property
    def removed_in(self) -> int | None:
        return None if self._survives(last := self._versions[-1]) else last.died - 1

    def _survives(self, op: OpRecord) -> bool:
        """A rewrite that made invalid IR has marked what it removed, although it never became a step."""
        return op.died > len(self._genealogy.recording.steps)

    @cached_property
    def descendants(self) -> list[OpRecord]:
        """The ops of the last state that it became."""
        found, pending = [], [self._versions[0]]
        while pending:
            found.append(op := pending.pop())
            pending += self._genealogy.children[op]
        weave = self._genealogy.recording.weave
        return sorted(
            (op for op in found if self._survives(op) and op in weave.printed), key=weave.numbers.__getitem__
        )

    def __repr__(self) -> str:
        steps, (source, *made) = self._genealogy.recording.steps, self.ancestors
        fate = ", ".join(
            f"{count} {name}" for name, count in Counter(op.name for op in self.descendants).items()
        )
        end = "Where the pipeline failed" if self._genealogy.recording.error else "In the end"
        return "\n".join(
            [
                f"{self.op} comes from {source} at {', '.join(self.locations) or 'no known place'}",
                *(f"  step {op.born - 1}: {steps[op.born - 1].pattern.name} made {op}" for op in made),
                *(f"{r.pattern} in {r.pass_name} declined: {r.reason}" for r in self.refusals),
                *(f"{steps[index].pattern.name} applied in step {index}" for index in self.rewritten_in),
                f"{end} it is {fate or 'gone'}.",
            ]
        )

    def _repr_html_(self) -> str:
        from mlirnb.display import styled
        from mlirnb.display.inspection import story_html

        return styled(f'<div class="m-card">{story_html(self)}</div>')
