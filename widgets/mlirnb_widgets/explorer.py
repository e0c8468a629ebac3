"""The widget of `Module.explore`: choose a rewrite, see what it would do, apply it, and undo it."""

from __future__ import annotations

from typing import Any, Generic

import traitlets

from mlirnb.core.module import ModuleT, shared_op
from mlirnb.core.trace import Step
from mlirnb.debug.alternatives import rewrites
from mlirnb.display import diffs, steps, styled
from mlirnb.rewrite.history import Weave
from mlirnb.rewrite.pipeline import Pipeline
from mlirnb.support.errors import Error, counted
from mlirnb_widgets import script_of, style_of
from mlirnb_widgets.live import LiveWidget

MARGIN = 8


class Explorer(LiveWidget, Generic[ModuleT]):
    """`module` is the current state, `choices` what applies to it, and `steps` what has been applied."""

    _esm = script_of("explorer")
    _css = style_of("explorer")

    _view = traitlets.Dict().tag(sync=True)

    def __init__(self, module: ModuleT, pipeline: Pipeline) -> None:
        self._pipeline, self._turn = pipeline, 0
        self._go_to(module, [])
        super().__init__([self._act, self._lines], **self._views())

    def apply(self, choice: int) -> None:
        step = self.choices[choice]
        self._go_to(step.after, [*self.steps, step])
        self._show()

    def undo(self) -> None:
        if self.steps:
            self._go_to(self.steps[-1].before, self.steps[:-1])
            self._show()

    def _go_to(self, module: ModuleT, applied: list[Step[ModuleT]]) -> None:
        """At the start, the first choice is previewed. After that, the last step shows until one is chosen."""
        found = rewrites(module, self._pipeline, None, applied)
        self.choices = [Step(step.trace, step.recorded[1], len(applied)) for step in found]
        self.module, self.steps, self._turn = module, applied, self._turn + 1
        self._chosen = 0 if self.choices and not applied else None

    def _act(self, action: str, choice: int, turn: int) -> None:
        if turn != self._turn:
            raise Error("The rewrites have changed since that click. Choose again.")
        if action == "apply":
            self.apply(choice)
        elif action == "undo":
            self.undo()
        else:
            self._chosen = choice
            self._show()

    @property
    def _on_screen(self) -> Step | None:
        if self._chosen is not None:
            return self.choices[self._chosen]
        return self.steps[-1] if self.steps else None

    def _lines(self, gap: list[list[int]]) -> str:
        if step := self._on_screen:
            recording, index = step.recorded
            return diffs.fill_gap(recording.weave, index, gap)
        return diffs.fill_gap(Weave.of(shared_op(self.module)), None, gap)

    def _body(self) -> str:
        if (step := self._on_screen) is None:
            heading, text = "No rewrite applies here.", diffs.state_html(Weave.of(shared_op(self.module)))
            return f'<div class="m-heading">{heading}</div><div class="m-diff m-scroll">{text}</div>'
        if self._chosen is None:
            kind = "m-right"
            title = f"<b>Step {step.index} was applied.</b> Its new lines are now part of the module."
        else:
            kind, title = "m-inconclusive", f"<b>Preview of step {step.index}.</b> It has not been applied."
        recording, index = step.recorded
        return (
            f'<div class="m-notice {kind}">{title}</div>'
            f'<div class="m-heading">{steps.heading_html(recording, index)}</div>'
            f'<div class="m-diff m-scroll">{diffs.diff_html(recording.weave, index, MARGIN)}</div>'
        )

    def _views(self) -> dict[str, Any]:
        body = self._body()
        summary = f"{counted(len(self.steps), 'step')} applied, {counted(len(self.choices), 'rewrite')} to choose from"
        view = {
            "choices": [[step.pattern, repr(step.op)] for step in self.choices],
            "chosen": self._chosen,
            "applied": [f"{step.index}: {step.pattern}" for step in self.steps],
            "turn": self._turn,
            "summary": summary,
            "body": body,
        }
        note = f'<div class="m-bar m-faint">{summary}. Run the cell to explore.</div>'
        return {"_view": view, "_still": styled(f'<div class="m-card">{body}{note}</div>')}

    def _show(self) -> None:
        with self.hold_sync():
            for name, value in self._views().items():
                setattr(self, name, value)

    def __repr__(self) -> str:
        return f"<Explorer: {counted(len(self.choices), 'rewrite')} to choose from>"
