"""The widget that a `Trace` displays as. Only the step on screen is sent to the browser."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import traitlets

from mlirnb.core.trace import Step
from mlirnb.debug.check.options import Options
from mlirnb.debug.debugger import Debugger
from mlirnb.display.scenes import Scenes
from mlirnb.display.verdicts import verdict_html
from mlirnb.support.errors import counted
from mlirnb_widgets import script_of, style_of
from mlirnb_widgets.live import LiveWidget


class Stepper(LiveWidget):
    """Shows one step of a trace. `index` is its number: read it, set it, or observe it."""

    _esm = script_of("panel", "stepper")
    _css = style_of("stepper")

    index = traitlets.CInt(0).tag(sync=True)
    _outline = traitlets.Dict().tag(sync=True)
    _frame = traitlets.Dict().tag(sync=True)
    _verdict = traitlets.Dict().tag(sync=True)
    _filter = traitlets.Dict().tag(sync=True)

    def __init__(self, debugger: Debugger) -> None:
        self._debugger, self._trace = debugger, debugger.trace
        self._scenes = scenes = Scenes(debugger)
        index = debugger.start_index
        super().__init__(
            [
                self._move,
                scenes.lines,
                scenes.labels,
                scenes.story,
                scenes.values,
                scenes.source,
                scenes.statistics,
                self._check,
                self._prove,
            ],
            _outline=scenes.outline(),
            index=index,
            _frame=scenes.frame(index),
            _verdict=scenes.verdict(),
        )

    @property
    def step(self) -> Step:
        """The step on screen."""
        return self._trace[self.index]

    def run_to(self, wanted: str | Callable[[Step], object]) -> Step | None:
        """Moves to the next step that `Trace.find` would give, if there is one."""
        step = next(self._debugger.find(wanted, self.index + 1), None)
        self.index = step.index if step else self.index
        return step

    def filter(self, wanted: str | Callable[[Step], object]) -> None:
        """From now on, the buttons and keys move among the steps that `Trace.find` gives."""
        text = wanted if isinstance(wanted, str) else f"{getattr(wanted, '__name__', 'predicate')}(step)"
        self._filter = {"text": text, "matches": [step.index for step in self._debugger.find(wanted)]}

    def mark(self) -> None:
        """Shows the verdict of the last check or proof, and its step."""
        with self.hold_sync():
            self._verdict = self._scenes.verdict()
            if self._verdict["step"] is not None:
                self.index = self._verdict["step"]
            self._frame = self._scenes.frame(self.index)  # It says how its step fared.

    def is_view_of(self, result: object) -> bool:
        return result is self or result is self._trace

    def _check(self) -> str:
        verdict = self._debugger.check(Options())
        self.mark()
        return verdict_html(verdict)

    def _prove(self) -> str:
        verdict = self._debugger.prove(Options())
        self.mark()
        return verdict_html(verdict)

    def _move(self, index: int) -> None:
        self.index = index
        self._show()  # The last move may have been interrupted before its frame was made.

    @traitlets.validate("index")
    def _within_trace(self, proposal: Any) -> int:
        return self._trace[proposal.value].index if len(self._trace) or proposal.value else 0

    @traitlets.observe("index")
    def _show(self, _: Any = None) -> None:
        if self._frame.get("index") != self.index:
            with self.hold_sync():
                self._frame = self._scenes.frame(self.index)

    @traitlets.observe("_frame", "_verdict")
    def _keep_still(self, _: Any) -> None:
        self._still = self._scenes.still(self._frame, self._verdict)

    def __repr__(self) -> str:
        return f"<Stepper over {counted(len(self._trace), 'step')}>"
