"""The widget that a `Trace` displays as. Only the step on screen is sent to the browser."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from mlirnb.display import steps, stylesheet
from mlirnb.errors import counted

if TYPE_CHECKING:
    from mlirnb import Step, Trace

HERE = Path(__file__).parent
MARGIN = 25
"""Lines sent before and after a change, to scroll through."""


class Stepper(anywidget.AnyWidget):
    """Shows one step of a trace. `index` is its number: read it, set it, or observe it."""

    _esm = (HERE / "stepper.js").read_text(encoding="utf-8")
    _css = stylesheet() + (HERE / "stepper.css").read_text(encoding="utf-8")

    index = traitlets.CInt(0).tag(sync=True)
    _outline = traitlets.Dict().tag(sync=True)
    _frame = traitlets.Dict().tag(sync=True)

    def __init__(self, trace: Trace) -> None:
        self._trace, self._recording = trace, trace._recording
        recording = self._recording
        outline = {
            "count": len(trace),
            "passes": [
                {"name": span.name, "start": span.steps.start, "count": len(span.steps)}
                for span in recording.passes()
            ],
            "notice": steps.error_html(recording) + steps.nothing_happened_html(recording),
        }
        # Where a pipeline failed, its last step is the one to look at.
        index = max(len(trace) - 1, 0) if trace.error else 0
        super().__init__(_outline=outline, index=index, _frame=self._frame_at(index))

    @property
    def step(self) -> Step:
        """The step on screen."""
        return self._trace[self.index]

    @traitlets.validate("index")
    def _within_trace(self, proposal: Any) -> int:
        return self._trace[proposal.value].index if len(self._trace) or proposal.value else 0

    @traitlets.observe("index")
    def _show(self, change: Any) -> None:
        self._frame = self._frame_at(change.new)

    def _frame_at(self, index: int) -> dict[str, Any]:
        if not self._recording.steps:
            return {}
        return {
            "index": index,
            "heading": steps.heading_html(self._recording, index),
            "diff": steps.diff_html(self._recording.weave, index, MARGIN),
            "graph": steps.graph_html(self._recording, index),
        }

    def __repr__(self) -> str:
        return f"<Stepper over {counted(len(self._trace), 'step')}>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        static = steps.static_trace(self._recording, self.index)
        return {**data, "text/plain": repr(self._trace), "text/html": static}, metadata
