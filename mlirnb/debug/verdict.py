"""What a check or a proof found."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from mlirnb.core.trace import BaseTrace, Step
from mlirnb.debug.check.options import Options
from mlirnb.debug.report.bug_report import BugReport
from mlirnb.execution.comparison import Difference
from mlirnb.execution.library import Functions
from mlirnb.external.tool import Tool
from mlirnb.support import views
from mlirnb.support.errors import counted

Status = Literal["wrong", "inconclusive", "tested", "proved"]
StepStatus = Literal["wrong", "unknown", "tested", "proved"]


class Doubt(NamedTuple):
    """Why a check that found no fault cannot say that there is none."""

    reason: str
    advice: str

    def __str__(self) -> str:
        return f"{self.reason} {self.advice}"


@dataclass(frozen=True, repr=False)
class StepProof:
    """How far `prove` came with one step."""

    step: Step
    status: StepStatus
    """A step is tested if `check` found that of the whole trace, and did not have to skip its state."""
    reason: str = ""
    """Why it is neither proved nor wrong."""
    caveats: Sequence[str] = ()
    """What its proof takes for granted."""
    fault: Verdict | None = None
    """Of a wrong one, with the arguments that show it."""

    def __repr__(self) -> str:
        return f"<Step {self.step.index} is {self.status}{f': {self.reason}' if self.reason else ''}>"


@dataclass(frozen=True, repr=False)
class Verdict:
    headline: str
    compared: str
    arguments: Sequence[Any]
    """Those that show the fault, or else the first that were tried."""
    entry: str | None = None
    """The function that they are for, if it is not the one that runs by default."""
    library: Functions | None = None
    """The functions that were supplied."""
    step: Step | None = None
    """The first wrong one."""
    differences: list[Difference] = field(default_factory=list)
    """How the wrong state differs."""
    first_value: Difference | None = None
    """The first value inside the function that the step changed, if there is one."""
    call: str | None = None
    """Python that shows the fault again."""
    doubts: list[Doubt] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    skip_reasons: dict[Step, str] = field(default_factory=dict)
    checked: tuple[BaseTrace, Options] | None = field(default=None, compare=False)
    """For `report`, which runs the passes again."""
    proofs: Sequence[StepProof] = ()
    """One for each step, if this is from `prove`."""
    is_proved: bool = False

    @property
    def status(self) -> Status:
        if self.differences:
            return "wrong"
        if self.doubts:
            return "inconclusive"
        return "proved" if self.is_proved else "tested"

    @property
    def proved(self) -> list[Step]:
        """The steps that hold for every input."""
        return [proof.step for proof in self.proofs if proof.status == "proved"]

    @property
    def ok(self) -> bool:
        return self.status in ("tested", "proved")

    def __bool__(self) -> bool:
        return self.ok

    @property
    def skipped(self) -> list[Step]:
        """The steps after which the state was tried, and could not run."""
        return list(self.skip_reasons)

    @property
    def notes(self) -> list[str]:
        notes = [note for note in (self.compared, *self.remarks) if note]
        if self.skip_reasons:
            step, reason = next(iter(self.skip_reasons.items()))
            if not any(reason in doubt.reason for doubt in self.doubts) or len(self.skipped) > 1:
                notes.append(
                    f"Skipped {counted(len(self.skipped), 'state')}, such as that after step {step.index}: {reason}"
                )
        if self.step and any(step.index == self.step.index - 1 for step in self.skipped):
            notes.append(
                "The state before this step cannot run, so the fault may lie in the steps just before it."
            )
        return notes

    def report(
        self, path: str | os.PathLike[str] | None = None, *, tool: Tool | None = None, seconds: float = 60
    ) -> BugReport:
        """A small program with a `main` that prints, commands without and with the faulty pass, and their outputs.

        It is written to `path` as Markdown. Reducing stops after `seconds`. `tool` is the `mlir-opt` to write the
        commands for, if no `external` pass names one. For a pass that failed, the report shows that failure.
        """
        from mlirnb.debug.report.making import report  # slow to load

        made = report(self, tool, seconds)
        if path is not None:
            made.save(path)
        return made

    def __repr__(self) -> str:
        lines = [self.headline, *map(str, self.differences)]
        if self.first_value:
            lines.append(f"The first value that differs: {self.first_value}")
        if self.call:
            lines.append(f"To see it again: {self.call}")
        lines += [*map(str, self.doubts), *self.notes]
        if self.step:
            lines.append(self.step.diff)
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return views.html(self)
