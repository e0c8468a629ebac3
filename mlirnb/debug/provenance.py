"""The life of one op in a trace: where it came from, what was tried on it, and what it became."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from mlirnb.debug.omissions import omissions
from mlirnb.ir.locations import given_places, show_place
from mlirnb.ir.python_lines import PythonLine
from mlirnb.ir.records import NEVER, BlockRecord, OpRecord
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.session import Refusal
from mlirnb.support import views
from mlirnb.support.errors import Error, counted, suggestion

T = TypeVar("T")
MOST_LISTED = 12
UNKNOWN_ORIGIN = "The pass does not say from which op."


def abridged(items: Sequence[T], line: Callable[[T], str]) -> list[str]:
    """A line for each, but for the middle of a long list, such as the thousand turns of a cycle."""
    end = MOST_LISTED // 2
    if len(items) <= MOST_LISTED + 1:
        return list(map(line, items))
    return [*map(line, items[:end]), f"⋯ {len(items) - 2 * end:,} more", *map(line, items[-end:])]


def listed_layers(layers: Sequence[str], most: int = 3) -> str:
    rest = len(layers) - most
    return ", ".join(layers[:most]) + (f", and {counted(rest, 'more layer')}" if rest > 0 else "")


class Provenance:
    """A recording's ops, indexed by what each came from and became."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.children: dict[OpRecord | None, list[OpRecord]] = defaultdict(list)
        self.contents: dict[BlockRecord | None, list[OpRecord]] = defaultdict(list)
        self.refusals: dict[OpRecord, list[Refusal]] = defaultdict(list)
        self.applied: dict[OpRecord | None, list[int]] = defaultdict(list)
        ops = recording.weave.ops
        for op in ops:
            self.contents[op.block].append(op)
            for origin in (op.origin, *op.other_origins):
                self.children[origin].append(op)
        for refusal in recording.refusals:
            self.refusals[refusal.op].append(refusal)
        for index, step in enumerate(recording.steps):
            self.applied[step.op].append(index)
        self.revisions = {op.origin: op for op in ops if op.is_revision}
        self.survivors = {gone: op for op in ops for gone in op.merged}
        self.texts = {line.op: line.text.strip() for line in reversed(recording.weave.lines)}

    def story(self, op: str | OpRecord, step: int | None = None) -> OpProvenance:
        """For `Trace.explain`. A log of dumps tells of one step at a time."""
        count = len(self.recording.steps)
        if not isinstance(op, str):
            if (step := self.recording.index_of(op)) is None:
                raise Error(f"{op} is not an op of this trace")
        elif step is not None:
            step = min(step + count if step < 0 else step, count)
        elif not self.recording.weave.ops:
            raise Error(f"a log is read one step at a time, so say which: explain({op!r}, step=0)")
        index = max(min(step or 0, count - 1), 0)
        recording, own = self.recording.around(index, needs_ops=True) if count else (self.recording, 0)
        provenance = self if recording is self.recording else Provenance(recording)
        first_step = index - own
        if not recording.weave.ops:
            raise Error(f"mlirnb cannot read the dumps of step {index}, so it knows only their text")
        if isinstance(op, str):
            op = provenance.find(op, None if step is None else step - first_step)
        return OpProvenance(provenance, op, first_step)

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

    def within(self, op: OpRecord, state: int) -> Iterator[OpRecord]:
        """The ops in its regions, at any depth."""
        for block in (block for region in op.regions for block in region):
            for inner in (inner for inner in self.contents[block] if inner.exists_in(state)):
                yield from (inner, *self.within(inner, state))


@dataclass(frozen=True, repr=False)
class OpProvenance:
    provenance: Provenance
    op: OpRecord
    first_step: int = 0
    """The index, in the whole trace, of the first step of the provenance's recording."""

    @cached_property
    def versions(self) -> list[OpRecord]:
        """The op itself, as it was moved and modified."""
        versions = [self.ancestors[-1]]
        while later := self.provenance.revisions.get(versions[-1]):
            versions.append(later)
        return versions

    @cached_property
    def ancestors(self) -> list[OpRecord]:
        """From the op in the source to this one. Each but the first was made by step `born - 1`.

        One whose `born` is 0 went without saying in the op before it, as the body of a `linalg.matmul` does.
        """
        chain, op = [], self.op
        while op is not None:
            if not op.is_revision:
                chain.append(op)
            op = op.origin
        return chain[::-1]

    @property
    def sources(self) -> list[OpRecord]:
        """Every op of the source that went into it. The first is the first of its `ancestors`."""
        return list(self.versions[-1].sources())

    @property
    def joined(self) -> list[OpRecord]:
        """The ops that were merged into it."""
        return [gone for op in self.versions for gone in op.merged]

    @property
    def has_unknown_origin(self) -> bool:
        return self.ancestors[0].block is None and len(self.ancestors) > 1

    @property
    def locations(self) -> list[str]:
        """Its place in the MLIR text, then what `loc(…)` said there, such as PyTorch's call stack."""
        source = self.op if self.has_unknown_origin else self.ancestors[0]
        return [*filter(None, [source.position]), *map(show_place, given_places(source.location))]

    @property
    def layer(self) -> str | None:
        return self.op.layer

    @property
    def python_line(self) -> PythonLine | None:
        return self.op.python_line

    @property
    def refusals(self) -> list[Refusal]:
        return [refusal for op in self.versions for refusal in self.provenance.refusals[op]]

    def reason_for(self, refusal: Refusal) -> str:
        """A pattern might take the op as it is now, had it come later."""
        last = self._last_change
        if last is None or refusal.state > last:
            return refusal.reason
        return f"{refusal.reason} (before step {self.first_step + last} changed it)"

    @cached_property
    def _last_change(self) -> int | None:
        contents = [(op.operands, op.properties, op.attributes) for op in self.versions]
        changed = (op for op, old, new in zip(self.versions[1:], contents, contents[1:]) if old != new)
        return max((op.born - 1 for op in changed), default=None)

    @property
    def failures(self) -> list[str]:
        """How the pipeline failed on this op, if it did."""
        runs = self.provenance.recording.runs or ()
        return list(
            dict.fromkeys(run.failures[op] for run in runs for op in self.versions if op in run.failures)
        )

    @property
    def omissions(self) -> list[str]:
        """Why each other pass that has patterns for it left it alone, or that no pass has."""
        return omissions(self.provenance.recording, self.versions, self.rewritten_in)

    @property
    def rewritten_in(self) -> list[int]:
        """The steps that applied a pattern to it."""
        return [index for op in self.versions for index in self.provenance.applied[op]]

    @property
    def removed_in(self) -> int | None:
        died = self.versions[-1].died
        return None if died == NEVER else died - 1

    @property
    def merged_into(self) -> OpRecord | None:
        """The older op that took over its work, if one did."""
        return self.provenance.survivors.get(self.versions[-1])

    @cached_property
    def descendants(self) -> list[OpRecord]:
        """The ops of the last state that it became, alone or with others. Its body goes with it if it is removed."""
        provenance, weave = self.provenance, self.provenance.recording.weave
        body = () if self.removed_in is None else provenance.within(self.versions[-1], self.removed_in)
        pending = [(op, op.born) for op in (self.versions[0], *body)]
        # What was made of an op before this one was merged into it owes this one nothing.
        since: dict[OpRecord, int] = {}
        while pending:
            op, state = pending.pop()
            if state < since.get(op, NEVER):
                since[op] = state
                pending += ((child, child.born) for child in provenance.children[op] if child.born >= state)
                if survivor := provenance.survivors.get(op):
                    pending.append((survivor, op.died + 1))
        left = (op for op in since if op.died == NEVER and op in weave.printed)
        return sorted(left, key=weave.numbers.__getitem__)

    def __repr__(self) -> str:
        recording, (source, *made) = self.provenance.recording, self.ancestors

        def step(index: int) -> str:
            return f"step {self.first_step + index}: {recording.steps[index].pattern.name}"

        def making(op: OpRecord) -> str:
            others = f", taking in {', '.join(map(repr, op.other_origins))}" if op.other_origins else ""
            return f"  {step(op.born - 1)} made {op}{others}" if op.born else f"  it implies {op}"

        def also(op: OpRecord) -> str:
            return f"  also from {op} at {op.position or 'no known place'}{op.site.aside}"

        places = self.locations[:1] if self.op.site else self.locations
        fate = Counter(op.name for op in self.descendants)
        end = "Where the pipeline failed" if recording.error else "In the end"
        lines = [
            f"{self.op} comes from {source} at {', '.join(places) or 'no known place'}",
            *([f"  in {listed_layers(self.op.layers)}"] if self.op.layers else []),
            *([f"  at {line}: {line.text}".removesuffix(": ")] if (line := self.python_line) else []),
            *abridged(made, making),
            *([f"  {UNKNOWN_ORIGIN}"] if self.has_unknown_origin else []),
            *abridged(self.joined, lambda op: f"  {step(op.died - 1)} merged {op} into it"),
            *abridged(self.sources[1:], also),
            *(f"{r.pattern} in {r.pass_name} declined: {self.reason_for(r)}" for r in self.refusals),
            *abridged(
                self.rewritten_in,
                lambda i: f"{recording.steps[i].pattern.name} applied in step {self.first_step + i}",
            ),
            *self.failures,
            *self.omissions,
            *([f"It was merged into {self.merged_into}."] if self.merged_into else []),
            f"{'After this step' if recording.runs is None else end} it is "
            f"{', '.join(f'{count} {name}' for name, count in fate.items()) or 'gone'}.",
        ]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return views.html(self)
