"""`Trace` and `Step`: the fronts of a recorded pipeline."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from mlirnb.execution.library import Functions
from mlirnb.ir.records import OpRecord
from mlirnb.module import Module
from mlirnb.rewrite import diff
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.session import Refusal
from mlirnb.support.errors import counted
from mlirnb.support.text import Text

if TYPE_CHECKING:
    from mlirnb_widgets.stepper import Stepper

    from mlirnb.debug.alternatives import Divergence
    from mlirnb.debug.provenance import Provenance, Story
    from mlirnb.debug.statistics import PatternCounts
    from mlirnb.debug.verdict import Verdict
    from mlirnb.display.tables import Table
    from mlirnb.timing.report import Report


class Step:
    """One pattern applied to one op."""

    def __init__(self, trace: Trace, position: int, index: int | None = None) -> None:
        """`index` is for a step that is part of a larger one, in another trace."""
        self._trace, self._position, self._application = trace, position, trace._recording.steps[position]
        self.index = position if index is None else index
        self.pass_name = self._application.pass_name
        self.pattern = self._application.pattern.name

    @property
    def _around(self) -> tuple[Recording, int]:
        return self._trace._recording.around(self._position)

    @property
    def op(self) -> OpRecord | None:
        """The op that the pattern matched. `None` for a dump that mlirnb cannot read."""
        recording, own = self._around
        return recording.steps[own].op

    @property
    def source(self) -> str:
        """The pattern's Python."""
        return Text(self._application.pattern.source)

    @property
    def before(self) -> Module:
        return self._trace._state(self._position)

    @property
    def after(self) -> Module:
        return self._trace._state(self._position + 1)

    @property
    def diff(self) -> str:
        """In unified format, with large constants elided."""
        recording, own = self._around
        return Text(diff.unified(diff.hunks(recording.weave, own)))

    @property
    def added(self) -> list[OpRecord]:
        """The ops that this step made. The `origin` of each is the op that it came from."""
        recording, own = self._around
        return [op for op in recording.weave.born_in(own + 1) if not op.is_revision]

    @property
    def removed(self) -> list[OpRecord]:
        recording, own = self._around
        survivors = {op.origin for op in recording.weave.born_in(own + 1) if op.is_revision}
        return [op for op in recording.weave.died_in(own + 1) if op not in survivors]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step) and (self._trace, self.index) == (other._trace, other.index)

    def __hash__(self) -> int:
        return hash((self._trace, self.index))

    def __repr__(self) -> str:
        where = f" on {self._application.op}" * bool(self._application.op)
        return f"<Step {self.index} of {self.pass_name}: {self.pattern}{where}>"

    def _repr_html_(self) -> str:
        from mlirnb.display.steps import static_step

        return static_step(*self._around)


class Trace(Sequence[Step]):
    """The steps of a pipeline. It displays as the stepper."""

    def __init__(self, recording: Recording, state: Callable[[int], Module]) -> None:
        self._recording, self._state = recording, state
        self._verdict: Verdict | None = None
        self.error = recording.error
        """Why the pipeline stopped early, or `None`."""
        self.refusals: list[Refusal] = recording.refusals
        """Each pattern that declined an op, with its reason."""

    @staticmethod
    def of(start: Module, recording: Recording) -> Trace:
        def state(number: int) -> Module:
            return Module._lazy(lambda: recording.weave.module(number)) if number else start

        return Trace(recording, lru_cache(maxsize=4)(state))

    @cached_property
    def result(self) -> Module:
        """The module after the last step. Raises `error`, if there is one."""
        if self.error:
            raise self.error
        return self._state(len(self))

    def __len__(self) -> int:
        return len(self._recording.steps)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        if isinstance(index, slice):
            return [Step(self, number) for number in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no step {index}: the trace has {counted(len(self), 'step')}")
        return Step(self, range(len(self))[index])

    def check(
        self,
        *args: Any,
        every_step: bool = False,
        tolerance: float | None = None,
        expected: Any = None,
        entry: str | None = None,
        library: Functions | None = None,
        seed: int = 0,
        seconds: float | None = None,
        compiled: bool = False,
    ) -> Verdict:
        """Finds the first step that changes what the program does on `args`, or searches for arguments that show one.

        The search ends within about 5 s on a small program and 30 s on a model, or goes on for `seconds`. `expected`
        is the result or results that the program must give, or a dictionary of arrays by value name. With
        `compiled`, the native code of the last state is compared too.
        """
        from mlirnb.debug.check.checking import check
        from mlirnb.debug.check.options import Options

        options = Options(args, every_step, tolerance, expected, entry, library, seed, seconds, compiled)
        self._verdict = check(self, options)
        if "stepper" in vars(self):
            self.stepper.mark()
        return self._verdict

    def find(self, wanted: str | Callable[[Step], object]) -> list[Step]:
        """The steps that hold every word of `wanted`, or for which it is true.

        A step holds its pass, pattern and op, and the name, line and `loc(…)` of each source op that it works on.
        """
        return list(self._matching(wanted, 0))

    def _matching(self, wanted: str | Callable[[Step], object], start: int) -> Iterator[Step]:
        from mlirnb.debug.search import matcher

        indices = range(start, len(self))
        if callable(wanted):
            return filter(wanted, (Step(self, index) for index in indices))
        matches = matcher(str(wanted))
        return (Step(self, index) for index in indices if matches(self._search_labels[index]))

    @cached_property
    def _search_labels(self) -> list[str]:
        from mlirnb.debug.search import search_labels

        return search_labels(self._recording)

    @cached_property
    def _provenance(self) -> Provenance:
        from mlirnb.debug.provenance import Provenance

        return Provenance(self._recording)

    def explain(self, op: str | OpRecord, step: int | None = None) -> Story:
        """Where an op came from, what was tried on it, and what it became.

        `op` is a value such as `"%7"`, an op's name, or an op of a step. A name means the op that has it
        just before `step`, or else the last op that had it.
        """
        return self._provenance.story(op, step)

    def statistics(self) -> Table[PatternCounts]:
        """For each pattern: how often it applied and declined, and the time that it took."""
        from mlirnb.debug.statistics import pattern_table

        return pattern_table(self._recording)

    def compare(self, other: Trace) -> Divergence | None:
        """The first step at which the two traces do different things, if there is one."""
        from mlirnb.debug.alternatives import divergence

        return divergence(self, other)

    def benchmark(self, *args: Any, seconds: float = 1.0, flops: float | None = None) -> Report:
        """Times the first state, and the state after each pass."""
        from mlirnb.timing.studies import along

        return along(self, args, seconds, flops)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one HTML file that steps with no kernel and no network."""
        from mlirnb_widgets.page import save

        save(self, Path(path))

    def __repr__(self) -> str:
        return f"<Trace of {counted(len(self), 'step')}{', failed' if self.error else ''}>"

    @property
    def _start_index(self) -> int:
        """The step most worth seeing: the one that was blamed, or the last before a failure."""
        if self._verdict is not None and self._verdict.step:
            return self._verdict.step.index
        return max(len(self) - 1, 0) if self.error else 0

    @cached_property
    def stepper(self) -> Stepper:
        """The widget that this trace displays as. Read or set its `index` to follow or move it."""
        from mlirnb_widgets.stepper import Stepper

        return Stepper(self)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = self.stepper._repr_mimebundle_(**options)
        return data | {"text/plain": repr(self)}, metadata
