"""`Module.profile`: which ops of a model its time goes to, and why."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from xdsl.dialects.builtin import UnknownLoc
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.block_loops import BlockLoop
from mlirnb.analysis.cost_model import USUAL_TRIPS, busiest, cost_of
from mlirnb.core.module import BaseModule, shared_op
from mlirnb.execution.comparison import fresh_copies
from mlirnb.ir.locations import computes, show_position
from mlirnb.ir.names import op_name
from mlirnb.ir.python_lines import PythonLine
from mlirnb.ir.sites import Site, by_layer, site_of, sites_of
from mlirnb.ir.types import shape_of, show_shape
from mlirnb.passes.optimize.vectorize import explains_scalars
from mlirnb.rewrite.pattern import Pattern
from mlirnb.rewrite.pipeline import Pipeline, apply
from mlirnb.support import views
from mlirnb.support.errors import counted
from mlirnb.support.tables import Table
from mlirnb.support.text import duration, rate
from mlirnb.target.host import usable_cores
from mlirnb.timing.peaks import Peaks, measure_peaks
from mlirnb.timing.work import work_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mlirnb.native.driver import Statement

FEWEST_CALLS = 5
VECTORIZED, SCALAR, INTERPRETED = "vectorized", "scalar loops", "interpreted"


class OpTiming(NamedTuple):
    op: str
    seconds: float
    first_quartile: float
    third_quartile: float
    share: float
    gflops: float | None
    gigabytes_per_second: float | None
    shapes: str | None
    ran_as: str
    reason: str | None
    """Why it was not vectorized, or not compiled."""
    layer: str | None
    python_line: PythonLine | None
    fused_with: str | None
    """The other layers whose work is part of it."""


class PartTiming(NamedTuple):
    name: str
    """A layer, or a line of Python."""
    seconds: float
    share: float
    ops: int
    text: str | None
    """Of the line."""


Place = tuple[str | None, Site]
"""Ops that were inlined from one function have one position, and differ only in their sites."""


COLUMNS = {"op": str, "median": duration, "from": duration, "to": duration, "share": "{:.1%}".format}
COLUMNS |= {"GFLOP/s": rate, "GB/s": rate, "shapes": str, "ran as": str, "why": str}
COLUMNS |= {"layer": str, "line": str, "fused with": str}


class Profile(Table[OpTiming]):
    def __init__(self, rows: Iterable[OpTiming], sources: dict[str, Operation], threads: int) -> None:
        self.sources, self.threads = sources, threads
        """The op behind each row that has one, by the row's `op`."""
        self.peaks: Peaks = measure_peaks(threads)
        gflops, cache, memory = map(rate, self.peaks)
        note = (
            f"On {counted(threads, 'thread')}, this machine reaches {gflops} GFLOP/s in f32, "
            f"and reads {cache} GB/s from its second cache and {memory} from memory."
        )
        super().__init__(rows, COLUMNS, note, meter=1)

    def by_layer(self, depth: int | None = None) -> Table[PartTiming]:
        """The time of each layer. Those more than `depth` levels in count towards the one around them."""
        groups = by_layer(self, lambda row: row.layer, depth)
        return _sums("layer", ((layer, rows, None) for layer, rows in groups.items()))

    def by_line(self) -> Table[PartTiming]:
        """The time of each line of Python, over all the layers that run it."""
        groups = defaultdict[PythonLine | None, list[OpTiming]](list)
        for row in self:
            groups[row.python_line].append(row)
        return _sums(
            "line",
            ((str(line or "(no line)"), rows, (line and line.text) or None) for line, rows in groups.items()),
        )

    def plot(self, axes: Axes | None = None) -> Axes:
        """The slowest ops."""
        return views.plot(self, axes)

    def roofline(self, axes: Axes | None = None) -> Axes:
        """Each op's GFLOP/s over its operations for each byte, under the limits that this machine sets."""
        return views.plot(self, axes, roofline=True)

    def graph(self, depth: int | None = 0, *, fold: int | bool = True, open: str | Iterable[str] = ()) -> Any:
        """The module's graph without its constants, coloured by time."""
        return views.graph(self, depth, fold, open)


def _sums(heading: str, parts: Iterable[tuple[str, list[OpTiming], str | None]]) -> Table[PartTiming]:
    rows = (
        PartTiming(name, sum(row.seconds for row in own), sum(row.share for row in own), len(own), text)
        for name, own, text in parts
    )
    columns = {heading: str, "time": duration, "share": "{:.1%}".format, "ops": "{:,}".format, "text": str}
    note = "Ops that were fused count towards the busiest of them."
    return Table(sorted(rows, key=lambda row: -row.seconds), columns, note, meter=1)


@dataclass
class _Account:
    """All that ran for one op of the source."""

    times: list[float] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    """Those of the first call."""
    slowest: tuple[float, int] = (0, 0)
    """The time of one of them, and its number."""
    layers: dict[str | None, None] = field(default_factory=dict)
    """Of all the ops that were fused into them."""

    def rates(self, seconds: float) -> tuple[float | None, float | None]:
        """In GFLOP/s and GB/s. A buffer that several kernels read counts once."""
        flops, touched, sizes = 0.0, Counter[SSAValue](), {}
        for statement in self.statements:
            if (work := statement.nest and work_of(statement.ops, statement.values)) is None:
                return None, None
            flops += work.flops
            touched += work.touched
            sizes |= {buffer: statement.values[buffer].nbytes for buffer in work.touched}
        moved = sum(min(count, sizes[buffer]) for buffer, count in touched.items())
        return flops / seconds / 1e9 or None, moved / seconds / 1e9 or None


def _place(ops: Sequence[Operation]) -> Place:
    location = busiest(ops, USUAL_TRIPS).location if ops else UnknownLoc()
    return show_position(location), site_of(location)


def _layers_in(ops: Sequence[Operation]) -> dict[str | None, None]:
    working = (inner for op in ops for inner in op.walk() if computes(inner.name))
    loops = [busiest(ops, USUAL_TRIPS)] if ops else []
    return {site.layer: None for op in (*loops, *working) for site in sites_of(op.location)}


def _shapes(op: Operation) -> str | None:
    """Without the numbers that an op takes as tensors, such as zero points."""
    operands, results = (
        [show_shape(shape_of(x)) for x in group if set(shape_of(x)) - {1}]
        for group in (op.operands, op.results)
    )
    if results and operands[-1:] == results and op.name.startswith("linalg."):
        operands.pop()
    return " → ".join(", ".join(group) for group in (operands, results) if group) or None


def _ran_as(statement: Statement, reasons: dict[str | None, str]) -> tuple[str, str | None]:
    if statement.nest is None:
        return INTERPRETED, statement.reason
    if statement.nest.fast.writer.types.has_vectors:
        return VECTORIZED, None
    return SCALAR, reasons.get(_place(statement.ops)[0], "no pass tried to vectorize it")


def _timed(kernel: Any, args: Sequence[Any], seconds: float) -> dict[Place, _Account]:
    accounts, spent, places = defaultdict[Any, _Account](_Account), Counter[Any](), {}
    calls, deadline = 0, perf_counter() + seconds

    def note(statement: Statement, time: float) -> None:
        ops = [statement.caller] if statement.caller else statement.ops
        if (first := ops[0] if ops else None) not in places:
            places[first] = _place(ops)
        spent[places[first]] += time  # pyright: ignore
        if calls == 1:
            account = accounts[places[first]]
            account.layers |= _layers_in(ops)
            account.slowest = max(account.slowest, (time, len(account.statements)))
            account.statements.append(statement)

    kernel.driver.time_statements(note)
    while calls <= FEWEST_CALLS or perf_counter() < deadline:
        spent.clear()
        kernel(*fresh_copies(args))
        for place, time in spent.items() if calls else ():  # The first only warms up.
            accounts[place].times.append(time)
        calls += 1
    return accounts


def profile(
    module: BaseModule, args: Sequence[Any], pipeline: Pipeline, seconds: float, threads: int | None
) -> Profile:
    """Loops keep the source position of the op that they came from. Fused ops count towards the busiest."""
    reasons: dict[str | None, str] = {}

    def note_refusal(pattern: Pattern, op: Operation, reason: str) -> None:
        if explains_scalars(pattern, op):
            reasons[show_position(op.location)] = f"{pattern.name}: {reason}"

    lowered = apply(shared_op(module), pipeline, note_refusal)
    accounts = _timed(module.unchecked(lambda: lowered).compile(threads=threads), args, seconds)
    # Where several ops have one position, as after a pass, the costliest and then the first stands for it.
    by_cost = sorted(shared_op(module).walk(), key=lambda op: -cost_of(op, USUAL_TRIPS))
    ops = {show_position(op.location): op for op in reversed(by_cost)}
    total, rows, sources = sum(np.median(account.times) for account in accounts.values()), [], {}
    for (position, site), account in accounts.items():
        median, low, high = np.quantile(account.times, [0.5, 0.25, 0.75]).tolist()
        # Nothing tells which of the many ops at the position of a loop of branches it stands for.
        is_branches = any(isinstance(x, BlockLoop) for x in account.statements[0].ops)
        op = ops.get(position) if position and not is_branches else None
        name = f"{op_name(op) if op else 'loops'} at {position}"
        details = (
            *account.rates(median),
            op and _shapes(op),
            *_ran_as(account.statements[account.slowest[1]], reasons),
        )
        others = ", ".join(layer for layer in account.layers if layer and layer != site.layer)
        where = site.layer, site.line, others or None
        rows.append(OpTiming(name, median, low, high, float(median / total), *details, *where))
        sources |= {name: op} if op else {}
    return Profile(sorted(rows, key=lambda row: -row.seconds), sources, threads or usable_cores())
