"""What the questions about one trace share: its indexes, and the verdict of its last check or proof."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from mlirnb.core.trace import BaseTrace, Step
from mlirnb.debug.check.options import Options
from mlirnb.debug.provenance import Provenance
from mlirnb.debug.search import matcher, search_labels
from mlirnb.debug.verdict import StepProof, Verdict


class Debugger:
    """A `Trace` and its stepper both ask this, so each sees what the other found."""

    def __init__(self, trace: BaseTrace) -> None:
        self.trace = trace
        self.verdict: Verdict | None = None
        self.options, self.was_proof = Options(), False
        """What gave that verdict."""

    def check(self, options: Options) -> Verdict:
        from mlirnb.debug.check.checking import check  # slow to load

        self.verdict = check(self.trace, options)
        self.options, self.was_proof = options, False
        return self.verdict

    def prove(self, options: Options) -> Verdict:
        from mlirnb.debug.prove.proving import prove  # slow to load

        self.verdict = prove(self.trace, options)
        self.options, self.was_proof = options, True
        return self.verdict

    @property
    def proofs(self) -> Sequence[StepProof]:
        """Empty after a check, which may have found what contradicts an earlier proof."""
        return () if self.verdict is None else self.verdict.proofs

    def verdict_for(self, index: int) -> Verdict | None:
        """A proof may find several wrong steps, each with arguments of its own."""
        fault = self.proofs[index].fault if self.proofs else None
        return self.verdict if fault is None else fault

    def find(self, wanted: str | Callable[[Step], object], start: int = 0) -> Iterator[Step]:
        """As `Trace.find` does, from the step at `start` on."""
        steps = (self.trace[index] for index in range(start, len(self.trace)))
        if callable(wanted):
            return filter(wanted, steps)
        matches = matcher(str(wanted))
        return (step for step in steps if matches(self.search_labels[step.index]))

    @cached_property
    def search_labels(self) -> list[str]:
        return search_labels(self.trace.recording)

    @cached_property
    def provenance(self) -> Provenance:
        return Provenance(self.trace.recording)

    @property
    def start_index(self) -> int:
        """The step most worth seeing: the one that was blamed, or the last before a failure."""
        if self.verdict is not None and self.verdict.step:
            return self.verdict.step.index
        return max(len(self.trace) - 1, 0) if self.trace.error else 0
