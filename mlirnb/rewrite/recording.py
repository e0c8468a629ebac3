"""A finished trace as plain data. Every view of it is a pure function of this."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

from mlirnb.errors import PassError
from mlirnb.rewrite.history import Weave
from mlirnb.rewrite.session import Application, Refusal, Session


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

    @staticmethod
    def of(session: Session, error: PassError | None) -> Recording:
        assert session.history is not None
        return Recording(session.history.finish(), session.applications, session.refusals, error)

    def passes(self) -> list[PassSpan]:
        """Those that made any steps."""
        spans, start = [], 0
        for (_, name), steps in groupby(self.steps, lambda step: (step.pass_number, step.pass_name)):
            spans.append(PassSpan(name, range(start, start := start + len(list(steps)))))
        return spans
