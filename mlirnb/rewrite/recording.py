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
from mlirnb.rewrite.session import Application, Refusal, Session
from mlirnb.support.errors import PassError

DIFFERENCE = Pattern("difference", "")


@dataclass(frozen=True)
class PassSpan:
    name: str
    steps: range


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

    def around(self, index: int) -> tuple[Recording, int]:
        """A recording whose weave holds this step, and the step's index there. A log of dumps makes one on demand."""
        return self, index

    def index_of(self, op: OpRecord) -> int | None:
        """A step for which `around` gives the recording that `op` is from, if it is from this trace."""
        return 0 if op in self.weave.numbers else None

    def passes(self) -> list[PassSpan]:
        """Those that made any steps."""
        spans, start = [], 0
        for (_, name), steps in groupby(self.steps, lambda step: (step.pass_number, step.pass_name)):
            stop = start + len(list(steps))
            spans.append(PassSpan(name, range(start, stop)))
            start = stop
        return spans
