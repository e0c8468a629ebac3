"""The widget of `Module.explore`: choose a rewrite, see what it would do, apply it, and undo it."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from mlirnb.display import steps, styled, stylesheet
from mlirnb.errors import Error, counted
from mlirnb.rewrite.pipeline import Pipeline
from mlirnb_widgets import asset

if TYPE_CHECKING:
    from mlirnb import Module, Step


class Explorer(anywidget.AnyWidget):
    """`module` is the current state, `choices` what applies to it, and `steps` what has been applied."""

    _esm = asset("explorer.js")
    _css = stylesheet() + asset("explorer.css")

    _view = traitlets.Dict().tag(sync=True)

    def __init__(self, module: Module, pipeline: Pipeline) -> None:
        super().__init__()
        self.module, self._pipeline = module, pipeline
        self.steps: list[Step] = []
        self._offer(module)
        self.on_msg(self._obey)

    def apply(self, choice: int) -> None:
        step = self.choices[choice]
        self._offer(step.after, [*self.steps, step])

    def undo(self) -> None:
        if self.steps:
            self._offer(self.steps[-1].before, self.steps[:-1])

    def _offer(self, module: Module, applied: list[Step] | None = None) -> None:
        self.choices: list[Step] = module.rewrites(self._pipeline)
        self.module, self.steps = module, applied or []
        self._preview(0)

    def _preview(self, chosen: int, notice: str = "") -> None:
        if self.choices:
            recording, index = self.choices[chosen]._around
            heading, diff = steps.heading_html(recording, index), steps.diff_html(recording.weave, index, 1)
        else:
            heading, diff = (
                "No rewrite applies here.",
                steps.state_html(self.module.trace("")._recording.weave),
            )
        self._view = {
            "choices": [[step.pattern, repr(step.op)] for step in self.choices],
            "chosen": chosen,
            "applied": [step.pattern for step in self.steps],
            "preview": f'{notice}<div class="m-heading">{heading}</div><div class="m-diff m-scroll">{diff}</div>',
        }

    def _obey(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if message["applied"] != len(self.steps):
            return  # It was meant for a state that has gone.
        actions = {"preview": self._preview, "apply": self.apply, "undo": lambda _: self.undo()}
        try:
            actions[message["action"]](message["choice"])
        except Error as error:
            self._preview(message["choice"], f'<div class="m-error"><pre>{escape(str(error))}</pre></div>')

    def __repr__(self) -> str:
        return f"<Explorer: {counted(len(self.choices), 'rewrite')} to choose from>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        note = f"This is one of {counted(len(self.choices), 'rewrite')}. Run the cell to choose among them."
        static = styled(
            f'<div class="m-card">{self._view["preview"]}<div class="m-bar m-faint">{note}</div></div>'
        )
        return {**data, "text/plain": repr(self), "text/html": static}, metadata
