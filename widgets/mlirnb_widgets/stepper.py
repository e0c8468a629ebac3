"""The widget that a `Trace` displays as. Only the step on screen is sent to the browser."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from mlirnb.display import steps, stylesheet
from mlirnb.display.scenes import MARGIN, Scenes
from mlirnb.errors import counted
from mlirnb_widgets import asset

if TYPE_CHECKING:
    from mlirnb import Step, Trace

QUESTIONS = ("labels", "story", "values", "source", "statistics", "check")
WIDEST_MARGIN = 400


class Stepper(anywidget.AnyWidget):
    """Shows one step of a trace. `index` is its number: read it, set it, or observe it."""

    _esm = asset("stepper.js")
    _css = stylesheet() + asset("stepper.css")

    index = traitlets.CInt(0).tag(sync=True)
    _outline = traitlets.Dict().tag(sync=True)
    _frame = traitlets.Dict().tag(sync=True)
    _verdict = traitlets.Dict().tag(sync=True)
    _filter = traitlets.Dict().tag(sync=True)

    def __init__(self, trace: Trace) -> None:
        self._trace, self._scenes, self._margin = trace, Scenes(trace), MARGIN
        scenes, index = self._scenes, trace._start_index
        super().__init__(
            _outline=scenes.outline(), index=index, _frame=scenes.frame(index), _verdict=scenes.verdict()
        )
        self.on_msg(self._answer)

    @property
    def step(self) -> Step:
        """The step on screen."""
        return self._trace[self.index]

    def run_to(self, wanted: str | Callable[[Step], object]) -> Step | None:
        """Moves to the next step that `Trace.find` would give, if there is one."""
        step = next(self._trace._matching(wanted, self.index + 1), None)
        self.index = step.index if step else self.index
        return step

    def filter(self, wanted: str | Callable[[Step], object]) -> None:
        """From now on, the buttons and keys move among the steps that `Trace.find` gives."""
        text = wanted if isinstance(wanted, str) else f"{getattr(wanted, '__name__', 'predicate')}(step)"
        self._filter = {"text": text, "matches": [step.index for step in self._trace.find(wanted)]}

    def mark(self) -> None:
        """Shows the verdict of the last check, and its step."""
        self._verdict = self._scenes.verdict()
        if self._verdict["step"] is not None:
            self.index = self._verdict["step"]

    @traitlets.validate("index")
    def _within_trace(self, proposal: Any) -> int:
        return self._trace[proposal.value].index if len(self._trace) or proposal.value else 0

    @traitlets.observe("index")
    def _show(self, change: Any) -> None:
        self._frame, self._margin = self._scenes.frame(change.new), MARGIN

    def _answer(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if message["question"] == "more":
            self._margin = min(4 * self._margin, WIDEST_MARGIN)
            self._frame = self._scenes.frame(self.index, self._margin)
        elif message["question"] in QUESTIONS:
            self.send(
                {
                    "id": message["id"],
                    "answer": getattr(self._scenes, message["question"])(*message["details"]),
                }
            )

    def __repr__(self) -> str:
        return f"<Stepper over {counted(len(self._trace), 'step')}>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        static = steps.static_trace(self._trace._recording, self.index)
        return {**data, "text/plain": repr(self._trace), "text/html": static}, metadata
