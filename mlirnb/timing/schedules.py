"""One op's loop order, tile sizes and vector width, reduced to the part that the passes really carry out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mlirnb.analysis.cost_model import cost_of
from mlirnb.core.module import ModuleT, shared_op
from mlirnb.core.trace import BaseTrace
from mlirnb.debug.provenance import Provenance
from mlirnb.dialects import linalg
from mlirnb.ir.records import OpRecord
from mlirnb.support.errors import Error, counted

LOWERING = "lower-dialects"
PREPARATION = f"{LOWERING},dce,linalg-generalize-named-ops"
OWN_ORDER = "Vectorizing chooses its own order, so yours counts only among the tiled loops."
SCALAR_REST = "What whole vectors leave over stays in scalar loops."


class Loop(NamedTuple):
    iterator_type: str
    size: int


@dataclass(frozen=True)
class Candidate:
    """An op that can be scheduled. `number` is what the passes' `op=` calls it."""

    number: int
    name: str
    source: str
    loops: list[Loop]
    cost: float


@dataclass(frozen=True)
class Schedule:
    op: Candidate
    order: tuple[int, ...]
    sizes: tuple[int, ...]
    """For the loops as they first were. 0 leaves one whole."""
    width: int
    """0 makes no vectors."""
    notes: tuple[str, ...] = ()
    """What was asked for and left out, and why."""

    @property
    def passes(self) -> dict[str, str]:
        """By name, with their options."""
        passes, chosen = {}, f"op={self.op.number}"
        if self.order != tuple(sorted(self.order)):
            passes["linalg-interchange"] = f"order={','.join(map(str, self.order))} {chosen}"
        if any(self.sizes):
            passes["linalg-tile"] = f"sizes={','.join(str(self.sizes[loop]) for loop in self.order)} {chosen}"
        if self.width:
            passes["linalg-vectorize"] = f"width={self.width}"
        return passes

    @property
    def pipeline(self) -> list[str]:
        return [f"{name}{{{options}}}" for name, options in self.passes.items()]

    @property
    def label(self) -> str:
        """Such as `d0 d2/16 d1`. With vectors, only the tiled loops have a place that the user chose."""
        named = [loop for loop in self.order if self.sizes[loop] or not self.width]
        loops = " ".join(f"d{loop}/{self.sizes[loop]}" if self.sizes[loop] else f"d{loop}" for loop in named)
        width = f"width {self.width}" if self.width else ""
        return ", ".join(filter(None, [loops, width])) or "no loops"

    def without(self, note: str, **changes: object) -> Schedule:
        return replace(self, notes=(*self.notes, note), **changes)


def generics(trace: BaseTrace, state: int) -> list[OpRecord]:
    return [op for op in trace.recording.weave.ops_in(state) if op.op_type is linalg.GenericOp]


def prepare(module: ModuleT) -> tuple[ModuleT, list[Candidate]]:
    """The module with its ops as `linalg.generic`, and those."""
    trace = BaseTrace.record(module, PREPARATION)
    provenance, candidates = Provenance(trace.recording), []
    ops = (op for op in shared_op(trace.result).walk() if isinstance(op, linalg.GenericOp))
    for number, (op, record) in enumerate(zip(ops, generics(trace, len(trace)))):
        structured, source = linalg.Structured.of(op), provenance.story(record).ancestors[0]
        loops = [
            Loop(str(kind.value), size) for kind, size in zip(structured.iterators, structured.loop_sizes())
        ]
        name = f"%{(record.results or record.operands[-1:])[0].name}"
        origin = " at ".join(filter(None, [source.name, source.position]))
        candidates.append(Candidate(number, name, origin, loops, cost_of(op, 256)))
    if not candidates:
        raise Error("the module has no TOSA or linalg op to schedule")
    return trace.result, candidates


def asked_for(op: Candidate, order: Sequence[int], sizes: Sequence[int], width: int) -> Schedule:
    count = len(op.loops)
    if sorted(order) != list(range(count)) or len(sizes) != count or min(*sizes, width, 0) < 0:
        raise Error(
            f"{op.name} has {counted(count, 'loop')}: give each once in the order, and a size from 0 up"
        )
    schedule = Schedule(op, tuple(order), tuple(sizes), width)
    for number, (loop, size) in enumerate(zip(op.loops, sizes)):
        if size and 0 <= loop.size <= size:
            whole = (*schedule.sizes[:number], 0, *schedule.sizes[number + 1 :])
            schedule = schedule.without(f"d{number} is no longer than one tile.", sizes=whole)
    return schedule


def _tiled_loops_ordered(schedule: Schedule) -> Schedule:
    tiled = (loop for loop in schedule.order if schedule.sizes[loop])
    order = tuple(next(tiled) if size else loop for loop, size in enumerate(schedule.sizes))
    return schedule if order == schedule.order else schedule.without(OWN_ORDER, order=order)


def carry_out(prepared: ModuleT, wanted: Schedule) -> tuple[ModuleT, Schedule]:
    """The scheduled module, and the schedule less each part that a pass declined or would have ignored."""
    schedule = _tiled_loops_ordered(wanted) if wanted.width else wanted
    trace = BaseTrace.record(prepared, schedule.pipeline)
    provenance = Provenance(trace.recording)
    result, story = trace.result, provenance.story(generics(trace, 0)[wanted.op.number])
    applied = {trace[index].pass_name for index in story.rewritten_in} - {"linalg-vectorize"}
    left = [op for op in story.descendants if op.op_type is linalg.GenericOp]
    has_vectors = wanted.width and any(op.name.startswith("vector.") for op in story.descendants)
    if has_vectors or not left:
        applied.add("linalg-vectorize")
    undoings = {
        "linalg-interchange": ("reordered", {"order": tuple(sorted(wanted.order))}),
        "linalg-tile": ("tiled", {"sizes": (0,) * len(wanted.sizes)}),
        "linalg-vectorize": ("vectorized", {"width": 0}),
    }
    for name in schedule.passes:
        if name not in applied:
            refusals = (refusal for op in (story.op, *left) for refusal in provenance.story(op).refusals)
            reasons = [refusal.reason for refusal in refusals if refusal.pass_name == name]
            verb, undoing = undoings[name]
            return carry_out(
                prepared, wanted.without(": ".join([f"Not {verb}", *reasons[-1:]]) + ".", **undoing)
            )
    return result, schedule.without(SCALAR_REST) if has_vectors and left else schedule
