"""The widget of `Module.schedule`: try loop orders, tile sizes and vector widths, and see what each is worth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import traitlets

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.display import diffs, styled
from mlirnb.display.highlight import code_block, code_row
from mlirnb.display.inspection import python_html
from mlirnb.execution.comparison import Outcome
from mlirnb.ir.types import show_shape
from mlirnb.rewrite.history import Weave
from mlirnb.support.errors import Error, counted
from mlirnb.support.progress import Progress
from mlirnb.support.text import duration
from mlirnb.timing import schedules, scripts
from mlirnb.timing.benchmarking import Contender, take_turns
from mlirnb.timing.schedules import Candidate, Schedule
from mlirnb_widgets import script_of, style_of
from mlirnb_widgets.live import LiveWidget

if TYPE_CHECKING:
    from mlirnb.execution.kernel import Kernel


@dataclass(frozen=True)
class Try:
    schedule: Schedule
    module: BaseModule
    kernel: Kernel
    seconds: float

    @property
    def pipeline(self) -> str:
        return ",".join([schedules.PREPARATION, *self.schedule.pipeline])

    def listing(self, tab: str) -> str:
        if tab == "IR":
            return diffs.state_html(Weave.of(shared_op(self.module)))
        if tab == "Python":
            return python_html(self.kernel.source)
        return f'<pre class="m-python">{escape(self.kernel.llvm if tab == "LLVM" else self.kernel.asm)}</pre>'


class Scheduler(LiveWidget):
    """Schedules one linalg op at a time, and times the whole program.

    `op` is the number of that op, `tries` holds each try so far, and `pipeline` is the one on screen.
    """

    _esm = script_of("scheduler")
    _css = style_of("scheduler")

    op = traitlets.CInt().tag(sync=True)
    pipeline = traitlets.Unicode().tag(sync=True)
    _ops = traitlets.List().tag(sync=True)
    _view = traitlets.Dict().tag(sync=True)

    def __init__(self, module: BaseModule, arguments: Sequence[Any], op: int | str | None) -> None:
        self._module, self._arguments = module, arguments
        self._prepared, self._candidates = schedules.prepare(module)
        self.tries: list[Try] = []
        chosen = max(self._candidates, key=lambda found: found.cost) if op is None else self._find(op)
        super().__init__(
            [self._try, self._show, self._lines],
            op=chosen.number,
            _ops=list(map(_described, self._candidates)),
            _view={"tries": "", "chosen": None, "tab": "IR", "listing": "", "notes": ""},
            _still=_still(chosen, "", "Run the cell to try loop orders, tile sizes and vector widths."),
        )

    def _find(self, op: int | str) -> Candidate:
        for candidate in self._candidates:
            if str(op) in (str(candidate.number), candidate.name):
                return candidate
        known = ", ".join(candidate.name for candidate in self._candidates)
        raise Error(f"op={op} is neither the number nor the name of an op to schedule; these are {known}")

    @traitlets.validate("op")
    def _exists(self, proposal: Any) -> int:
        return self._find(proposal.value).number

    @property
    def best(self) -> str:
        """The pipeline of the fastest try."""
        return self._fastest().pipeline

    @property
    def script(self) -> str:
        """The try on screen as a transform script, to append to the text of `payload`."""
        return self._script_of(self._on_screen())

    @property
    def best_script(self) -> str:
        """The same for the fastest try, and `best_payload`."""
        return self._script_of(self._fastest())

    @property
    def payload(self) -> BaseModule:
        """The module itself, or its lowering if the op of the try on screen comes from that."""
        return scripts.payload_for(self._module, self._on_screen().schedule)

    @property
    def best_payload(self) -> BaseModule:
        return scripts.payload_for(self._module, self._fastest().schedule)

    def _tried(self) -> list[Try]:
        if not self.tries:
            raise Error("nothing has been tried yet: press Try")
        return self.tries

    def _on_screen(self) -> Try:
        return self._tried()[self._view["chosen"]]

    def _fastest(self) -> Try:
        return min(self._tried(), key=lambda found: found.seconds)

    def _script_of(self, found: Try) -> str:
        return scripts.script_for(self._module, self._prepared, found.schedule)

    def _listing(self, found: Try, tab: str) -> str:
        if tab != "Script":
            return found.listing(tab)
        lines = enumerate(self._script_of(found).splitlines(), 1)
        rows = (code_row(line, f'<span class="m-number" data-number="{n}"></span>') for n, line in lines)
        return code_block("".join(rows))

    @cached_property
    def _expected(self) -> Outcome:
        return Outcome.of(self._module.compile(), self._arguments)

    def attempt(self, order: Sequence[int], sizes: Sequence[int], width: int) -> None:
        """Adds a try. `sizes` are for the loops as they first were. A `width` of 0 makes no vectors."""
        wanted = schedules.asked_for(self._candidates[self.op], order, sizes, width)
        module, schedule = schedules.carry_out(self._prepared, wanted)
        kernel = module.compile()
        contender = Contender(kernel, self._arguments)
        if differences := self._expected.differences(contender.outcome):
            raise Error(f"this schedule gives other results: {differences[0]}")
        with Progress() as progress:
            seconds = take_turns({schedule.label: contender}, 0.2, None, progress).seconds[schedule.label]
        self.tries.append(Try(schedule, module, kernel, seconds))
        self._show(len(self.tries) - 1, self._view["tab"])

    def _try(self, op: int, order: Sequence[int], sizes: Sequence[int], width: int) -> None:
        self.op = op
        self.attempt(order, sizes, width)

    def _show(self, chosen: int, tab: str) -> None:
        found, bars = self.tries[chosen], _bars(self.tries, chosen)
        notes = " ".join(found.schedule.notes)
        view = {
            "tries": bars,
            "chosen": chosen,
            "tab": tab,
            "listing": self._listing(found, tab),
            "notes": notes,
        }
        with self.hold_sync():
            self.pipeline, self._view = found.pipeline, view
            self._still = _still(
                found.schedule.op, bars, f"<code>{escape(found.pipeline)}</code> {escape(notes)}"
            )

    def _lines(self, chosen: int, gap: list[list[int]]) -> str:
        return diffs.fill_gap(Weave.of(shared_op(self.tries[chosen].module)), None, gap)

    def __repr__(self) -> str:
        op = self._candidates[self.op]
        return f"<Scheduler for the {counted(len(op.loops), 'loop')} of {op.name}, from {op.source}>"


def _title(op: Candidate) -> str:
    sizes = "×".join(show_shape([loop.size]) for loop in op.loops) or "no loops"
    return f"{op.name}, from {op.source} ({sizes})"


def _described(op: Candidate) -> dict[str, Any]:
    return {
        "title": _title(op),
        "loops": [f"{loop.iterator_type}, {show_shape([loop.size])}" for loop in op.loops],
    }


def _bars(tries: Sequence[Try], chosen: int) -> str:
    slowest, rows = max(found.seconds for found in tries), []
    has_one_op = len({found.schedule.op.number for found in tries}) == 1
    for number, found in enumerate(tries):
        schedule = found.schedule
        label = schedule.label if has_one_op else f"{schedule.op.name}: {schedule.label}"
        meter = f'<div class="m-meter" style="width:{found.seconds / slowest:.1%}"></div>'
        rows.append(
            f'<tr data-try="{number}" aria-selected="{str(number == chosen).lower()}" tabindex="0">'
            f'<td class="m-left"><code>{escape(label)}</code></td><td style="width:45%">{meter}</td>'
            f"<td>{duration(found.seconds)}</td></tr>"
        )
    return f"<table><tbody>{''.join(rows)}</tbody></table>"


def _still(op: Candidate, bars: str, note: str) -> str:
    title = f'<div class="m-bar"><span class="m-title">Schedules of</span> {escape(_title(op))}</div>'
    return styled(f'<div class="m-card">{title}{bars}<div class="m-notice m-faint">{note}</div></div>')
