"""What `Trace.check` found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mlirnb.comparison import Difference
from mlirnb.errors import counted

if TYPE_CHECKING:
    from mlirnb.trace import Step


@dataclass(frozen=True, repr=False)
class Verdict:
    step: Step | None
    """The first wrong one."""
    differences: list[Difference]
    """How the state after it differs. With no step, how the first state differs from `expected`."""
    first_value: Difference | None
    """The first value inside the function that the step changed, if there is one."""
    skip_reasons: dict[Step, str]
    compared: str
    arguments: Sequence[Any]

    @property
    def ok(self) -> bool:
        return not self.differences

    def __bool__(self) -> bool:
        return self.ok

    @property
    def skipped(self) -> list[Step]:
        """The steps after which the state was tried, and could not run."""
        return list(self.skip_reasons)

    @property
    def headline(self) -> str:
        if self.step is None:
            return (
                "Every state that ran agrees."
                if self.ok
                else "The program is not as expected before any rewrite."
            )
        names = dict.fromkeys((self.step.pattern, self.step.pass_name))
        return f"Step {self.step.index} is the first wrong one: {' in '.join(names)}."

    @property
    def notes(self) -> list[str]:
        notes = [self.compared]
        if self.skip_reasons:
            step, reason = next(iter(self.skip_reasons.items()))
            notes.append(
                f"Skipped {counted(len(self.skipped), 'state')}, such as that after step {step.index}: {reason}"
            )
        if self.step and any(step.index == self.step.index - 1 for step in self.skipped):
            notes.append(
                "The state before this step cannot run, so the fault may lie in the steps just before it."
            )
        return notes

    def __repr__(self) -> str:
        value = [f"The first value that differs: {self.first_value}"] * bool(self.first_value)
        diff = [self.step.diff] if self.step else []
        return "\n".join([self.headline, *map(str, self.differences), *value, *self.notes, *diff])

    def _repr_html_(self) -> str:
        from mlirnb.display.verdicts import static_verdict

        return static_verdict(self)
