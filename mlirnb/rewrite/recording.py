"""A finished trace as plain data. Every view of it is a pure function of this."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from xdsl.dialects.builtin import ModuleOp

from mlirnb.ir.names import clone
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite.history import Weave
from mlirnb.rewrite.pattern import Pattern
from mlirnb.rewrite.runs import PassRun
from mlirnb.rewrite.scripts import ScriptPlace
from mlirnb.rewrite.session import Application, Refusal, Session
from mlirnb.support.errors import PassError

DIFFERENCE = Pattern("difference", "")


@dataclass(frozen=True)
class PassSpan:
    name: str
    steps: range
    place: ScriptPlace | None = None


@dataclass(frozen=True)
class Recording:
    weave: Weave
    steps: list[Application]
    refusals: list[Refusal]
    error: PassError | None
    seconds_declining: Mapping[tuple[str, str], float] = field(default_factory=dict)
    """By pass and pattern."""
    runs: Sequence[PassRun] | None = None
    """Of every pass of the pipeline. `None` where only the steps are known, as in a log."""

    @staticmethod
    def of(session: Session, error: PassError | None) -> Recording:
        assert session.history is not None
        weave = session.history.finish(len(session.applications))
        return Recording(
            weave, session.applications, session.refusals, error, session.seconds_declining, session.runs
        )

    @staticmethod
    def between(
        before: ModuleOp, after: ModuleOp, pattern: Pattern = DIFFERENCE, pass_name: str = ""
    ) -> Recording:
        """One step from any module to any other, or none if they are alike."""
        session = Session(before, record=True)
        session.begin_pass(pass_name)
        session.become(clone(after), pattern, 0)
        return Recording.of(session, None)

    def around(self, index: int, *, needs_ops: bool = False) -> tuple[Recording, int]:
        """A recording whose weave holds this step, and the step's index there.

        A log of dumps makes one on demand. For a large step that has only lines, unless it `needs_ops`.
        """
        return self, index

    def why_skipped(self, number: int) -> str | None:
        """Why a check is to leave this state out unread, as one that a log leaves open."""
        return None

    def index_of(self, op: OpRecord) -> int | None:
        """A step for which `around` gives the recording that `op` is from, if it is from this trace."""
        return 0 if op in self.weave.numbers else None

    def passes(self) -> list[PassSpan]:
        """Those that made any steps. Each line of a transform script counts as a pass."""
        spans, start = [], 0
        for _, steps in groupby(self.steps, _stage):
            for name, place, count in _parts(list(steps)):
                spans.append(PassSpan(name, range(start, start + count), place))
                start += count
        return spans


def _stage(step: Application) -> object:
    return step.place.repeater() if step.place else (step.pass_number, step.pass_name)


def _parts(steps: Sequence[Application]) -> list[tuple[str, ScriptPlace | None, int]]:
    """A `foreach` that comes back to a line counts as one."""
    if not (first := steps[0].place):
        return [(steps[0].pass_name, None, len(steps))]
    runs = [(place, len(list(run))) for place, run in groupby(step.place for step in steps) if place]
    if len({place.op for place, _ in runs}) < len(runs):
        runs = [(first.repeater(), len(steps))]
    return [(place.name.rpartition(".")[2], place, count) for place, count in runs]
