"""The widget of `Module.schedule`: try loop orders, tile sizes and vector widths, and see what each is worth."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from mlirnb.comparison import Outcome
from mlirnb.dialects import linalg
from mlirnb.dialects.types import show_shape
from mlirnb.dialects.work import work_of
from mlirnb.display import styled, stylesheet
from mlirnb.display.inspection import python_html
from mlirnb.display.progress import quietly
from mlirnb.display.steps import state_html
from mlirnb.errors import Error, counted
from mlirnb.rewrite.history import Weave
from mlirnb.text import duration, shortened
from mlirnb.timing.benchmarking import benchmark
from mlirnb_widgets import asset

if TYPE_CHECKING:
    from mlirnb import Module
    from mlirnb.execution.kernel import Kernel

PREPARATION = "lower-tosa,linalg-generalize-named-ops"
LONGEST_LISTING = 60_000


@dataclass(frozen=True)
class Try:
    pipeline: str
    label: str
    module: Module
    kernel: Kernel
    seconds: float


class Scheduler(anywidget.AnyWidget):
    """Schedules the linalg op that does the most work.

    `tries` holds each so far, and `pipeline` is the one on screen.
    """

    _esm = asset("scheduler.js")
    _css = stylesheet() + asset("scheduler.css")

    pipeline = traitlets.Unicode().tag(sync=True)
    _loops = traitlets.List().tag(sync=True)
    _view = traitlets.Dict().tag(sync=True)

    def __init__(self, module: Module, arguments: Sequence[Any]) -> None:
        generics = [op for op in module.apply(PREPARATION)._op.walk() if isinstance(op, linalg.GenericOp)]
        if not generics:
            raise Error("the module has no TOSA or linalg op to schedule")
        self._number = max(range(len(generics)), key=lambda number: work_of(generics[number], 256))
        view = linalg.Structured.of(generics[self._number])
        loops = [
            f"{kind.value}, {show_shape([size])}" for kind, size in zip(view.iterators, view.loop_sizes())
        ]
        super().__init__(
            _loops=loops, _view={"tries": [], "chosen": None, "tab": "IR", "listing": "", "status": ""}
        )
        self._module, self._arguments = module, arguments
        self._worker, self._expected = ThreadPoolExecutor(1), None
        self.tries: list[Try] = []
        self.on_msg(self._obey)

    @property
    def best(self) -> str:
        """The pipeline of the fastest try."""
        return min(self.tries, key=lambda found: found.seconds).pipeline

    def attempt(self, order: Sequence[int], sizes: Sequence[int], width: int) -> Future[None]:
        """Starts a try in the background.

        `sizes` are for the loops as they first were. A `width` of 0 makes no vectors.
        """
        order, sizes, chosen = list(map(int, order)), list(map(int, sizes)), f"op={self._number}"
        in_order = [sizes[loop] for loop in order if loop in range(len(sizes))]
        passes = {
            f"linalg-interchange{{order={','.join(map(str, order))} {chosen}}}": order != sorted(set(order)),
            f"linalg-tile{{sizes={','.join(map(str, in_order))} {chosen}}}": any(sizes),
            f"linalg-vectorize{{width={int(width)}}}": width,
        }
        label = " ".join(f"d{loop}" + f"/{size}" * bool(size) for loop, size in zip(order, in_order))
        self._show(status="Compiling and timing…")
        pipeline = ",".join([PREPARATION, *(text for text, is_wanted in passes.items() if is_wanted)])
        return self._worker.submit(self._measure, pipeline, label + f", width {width}" * bool(width))

    def _measure(self, pipeline: str, label: str) -> None:
        try:
            with quietly():
                kernel = (module := self._module.apply(pipeline)).compile()
                self._expected = self._expected or Outcome.of(self._module.compile(), self._arguments)
                if differences := self._expected.differences(Outcome.of(kernel, self._arguments)):
                    raise Error(f"this schedule gives other results: {differences[0]}")
                seconds = benchmark({label: kernel}, *self._arguments, seconds=0.2).seconds[label]
            self.tries.append(Try(pipeline, label, module, kernel, seconds))
            self._show(chosen=len(self.tries) - 1, status="")
        except Exception as error:  # In this thread, nobody else would see it.
            self._show(status=str(error))

    def _show(self, **changes: Any) -> None:
        view: dict[str, Any] = self._view | changes
        if view["chosen"] is not None and changes.keys() & {"chosen", "tab"}:
            self.pipeline, view["listing"] = (
                self.tries[view["chosen"]].pipeline,
                _listing(self.tries[view["chosen"]], view["tab"]),
            )
        self._view = view | {
            "tries": [[found.label, found.seconds, duration(found.seconds)] for found in self.tries]
        }

    def _obey(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if "order" in message:
            self.attempt(**message)
        else:
            self._worker.submit(self._show, **message)

    def __repr__(self) -> str:
        return f"<Scheduler for {counted(len(self._loops), 'loop')}>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        note = "Run the cell to choose a loop order, tile sizes and a vector width, and to time them."
        return {
            **data,
            "text/plain": repr(self),
            "text/html": styled(f'<div class="m-card m-notice">{note}</div>'),
        }, metadata


def _listing(found: Try, tab: str) -> str:
    if tab == "IR":
        return state_html(Weave.of(found.module._op))
    if tab == "Python":
        return python_html(shortened(found.kernel.source, LONGEST_LISTING))
    text = found.kernel.llvm if tab == "LLVM" else found.kernel.asm
    return f'<pre class="m-python">{escape(shortened(text, LONGEST_LISTING))}</pre>'
