"""`Trace` and `Step`: the fronts of a recorded pipeline."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, overload

from mlirnb.errors import PassError, counted
from mlirnb.ir.records import OpRecord
from mlirnb.module import Module
from mlirnb.rewrite import diff
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.session import Refusal, Session
from mlirnb.text import Text

if TYPE_CHECKING:
    from mlirnb_widgets import Stepper


class Step:
    """One pattern applied to one op."""

    def __init__(self, trace: Trace, index: int) -> None:
        self._trace, self._weave, application = trace, trace._recording.weave, trace._recording.steps[index]
        self.index = index
        self.pass_name = application.pass_name
        self.pattern = application.pattern.name
        self.op: OpRecord = application.op
        """The op that the pattern matched."""

    @property
    def before(self) -> Module:
        return self._trace._state(self.index)

    @property
    def after(self) -> Module:
        return self._trace._state(self.index + 1)

    @property
    def diff(self) -> str:
        """In unified format, with large constants elided."""
        return Text(diff.unified(diff.hunks(self._weave, self.index)))

    @property
    def added(self) -> list[OpRecord]:
        """The ops that this step made. The `origin` of each is the op that it came from."""
        return [op for op in self._weave.born_in(self.index + 1) if not op.is_revision]

    @property
    def removed(self) -> list[OpRecord]:
        survivors = {op.origin for op in self._weave.born_in(self.index + 1) if op.is_revision}
        return [op for op in self._weave.died_in(self.index + 1) if op not in survivors]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step) and (self._trace, self.index) == (other._trace, other.index)

    def __hash__(self) -> int:
        return hash((self._trace, self.index))

    def __repr__(self) -> str:
        return f"<Step {self.index} of {self.pass_name}: {self.pattern} on {self.op}>"

    def _repr_html_(self) -> str:
        from mlirnb.display.steps import static_step

        return static_step(self._trace._recording, self.index)


class Trace(Sequence[Step]):
    """The steps of a pipeline. It displays as the stepper."""

    def __init__(self, start: Module, session: Session, error: PassError | None) -> None:
        self._recording = recording = Recording.of(session, error)
        self.error = error
        """Why the pipeline stopped early, or `None`."""
        self.refusals: list[Refusal] = session.refusals
        """Each pattern that declined an op, with its reason."""

        @lru_cache(maxsize=4)
        def state(number: int) -> Module:
            return Module._lazy(lambda: recording.weave.module(number)) if number else start

        self._state = state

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

    def __repr__(self) -> str:
        return f"<Trace of {counted(len(self), 'step')}{', failed' if self.error else ''}>"

    @cached_property
    def stepper(self) -> Stepper:
        """The widget that this trace displays as. Read or set its `index` to follow or move it."""
        from mlirnb_widgets import Stepper

        return Stepper(self)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.stepper._repr_mimebundle_(**options)
