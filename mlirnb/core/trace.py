"""A recorded pipeline as a sequence of steps, with a module between each two."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Generic, Self, overload

from mlirnb.core.module import ModuleT, shared_op
from mlirnb.ir.python_lines import PythonLine
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite import diff
from mlirnb.rewrite.pipeline import Pipeline, resolve, run_passes
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.scripts import Handle
from mlirnb.rewrite.session import Refusal, Session
from mlirnb.support import views
from mlirnb.support.collecting import collecting_rarely
from mlirnb.support.errors import PassError, counted
from mlirnb.support.text import Text

MOST_STATES_KEPT = 4


def _aside(op: OpRecord) -> str:
    others = len(op.layers) - 1
    return f" ({op.site}, and {counted(others, 'more layer')})" if others > 0 else op.site.aside


class Step(Generic[ModuleT]):
    """One pattern applied to one op."""

    def __init__(self, trace: BaseTrace[ModuleT], position: int, index: int | None = None) -> None:
        """`index` is for a step that is part of a larger one, in another trace."""
        self.trace, self._position = trace, position
        self.index = position if index is None else index
        self.application = trace.recording.steps[position]
        self.pass_name = self.application.pass_name
        self.pattern = self.application.pattern.name

    @property
    def recorded(self) -> tuple[Recording, int]:
        """A recording whose weave holds this step, and the step's index there."""
        return self.trace.recording.around(self._position)

    @property
    def recorded_ops(self) -> tuple[Recording, int]:
        """The same, with the ops of even a large dump."""
        return self.trace.recording.around(self._position, needs_ops=True)

    @property
    def op(self) -> OpRecord | None:
        """The op that the pattern matched. `None` for a dump that mlirnb cannot read."""
        recording, own = self.recorded_ops
        return recording.steps[own].op

    @property
    def layer(self) -> str | None:
        """Of that op, such as `"encoder/layer.0/attention"`. Its `.layers` has all that it works for."""
        return self.op.layer if self.op else None

    @property
    def python_line(self) -> PythonLine | None:
        """The line of Python that made that op."""
        return self.op.python_line if self.op else None

    @property
    def transform(self) -> OpRecord | None:
        """The op of a transform script that asked for this step, if one did."""
        return self.application.place.op if self.application.place else None

    @property
    def line(self) -> int | None:
        """The line of `transform` in the text that the script was read from."""
        return self.application.place.line if self.application.place else None

    @property
    def handles(self) -> dict[str, Handle]:
        """What the script's handles hold after this step, by names such as `"%matmul"`."""
        place = self.application.place
        return {handle.name: handle for handle in place.handles(self._position + 1).values()} if place else {}

    @property
    def source(self) -> str:
        """The pattern's Python."""
        return Text(self.application.pattern.source)

    @property
    def before(self) -> ModuleT:
        return self.trace.state(self._position)

    @property
    def after(self) -> ModuleT:
        return self.trace.state(self._position + 1)

    @property
    def diff(self) -> str:
        """In unified format, with large constants elided."""
        recording, own = self.recorded
        return Text(diff.unified(diff.hunks(recording.weave, own)))

    @property
    def added(self) -> list[OpRecord]:
        """The ops that this step made. The `origin` of each is the op that it came from."""
        recording, own = self.recorded_ops
        return [op for op in recording.weave.born_in(own + 1) if not op.is_revision]

    @property
    def removed(self) -> list[OpRecord]:
        recording, own = self.recorded_ops
        survivors = {op.origin for op in recording.weave.born_in(own + 1) if op.is_revision}
        return [op for op in recording.weave.died_in(own + 1) if op not in survivors]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step) and (self.trace, self.index) == (other.trace, other.index)

    def __hash__(self) -> int:
        return hash((self.trace, self.index))

    def __repr__(self) -> str:
        where = f" on {self.application.op}{_aside(self.application.op)}" if self.application.op else ""
        line = f", {self.application.place.title}" if self.application.place else ""
        return f"<Step {self.index} of {self.pass_name}{line}: {self.pattern}{where}>"

    def _repr_html_(self) -> str:
        return views.html(self)


class BaseTrace(Sequence[Step[ModuleT]]):
    """State 0 is the module as it was given, and step `i` leads to state `i + 1`."""

    def __init__(self, recording: Recording, state: Callable[[int], ModuleT]) -> None:
        self.recording = recording
        self.state = state
        """Gives the module that has this number."""
        self.error = recording.error
        """Why the pipeline stopped early, or `None`."""
        self.refusals: list[Refusal] = recording.refusals
        """Each pattern that declined an op, with its reason."""

    @classmethod
    def of(cls, start: ModuleT, recording: Recording) -> Self:
        """Each later state is rebuilt from the recording when it is looked at."""

        @lru_cache(MOST_STATES_KEPT)
        def state(number: int) -> ModuleT:
            return start.unchecked(lambda: recording.weave.module(number)) if number else start

        return cls(recording, state)

    @classmethod
    def between(cls, before: ModuleT, after: ModuleT) -> Self:
        """One step from any module to any other, or none if they are alike."""
        return cls(Recording.between(shared_op(before), shared_op(after)), (before, after).__getitem__)

    @classmethod
    @collecting_rarely()
    def record(cls, start: ModuleT, pipeline: Pipeline) -> Self:
        """Runs `pipeline`. If a pass fails, the trace keeps the steps before that."""
        passes, session = resolve(pipeline), Session(shared_op(start), record=True)
        error = None
        try:
            run_passes(session, passes)
        except PassError as failure:
            error = failure
        return cls.of(start, Recording.of(session, error))

    @cached_property
    def result(self) -> ModuleT:
        """The module after the last step. Raises `error`, if there is one."""
        if self.error:
            raise self.error
        return self.state(len(self))

    def __len__(self) -> int:
        return len(self.recording.steps)

    @overload
    def __getitem__(self, index: int) -> Step[ModuleT]: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step[ModuleT]]: ...
    def __getitem__(self, index: int | slice) -> Step[ModuleT] | list[Step[ModuleT]]:
        if isinstance(index, slice):
            return [Step(self, number) for number in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no step {index}: the trace has {counted(len(self), 'step')}")
        return Step(self, range(len(self))[index])

    def __repr__(self) -> str:
        return f"<Trace of {counted(len(self), 'step')}{', failed' if self.error else ''}>"
