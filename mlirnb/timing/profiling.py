"""`Module.profile`: which ops of a model its time goes to, and why."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.cost_model import USUAL_TRIPS, busiest, cost_of
from mlirnb.core.module import BaseModule, shared_op
from mlirnb.execution.comparison import fresh_copies
from mlirnb.ir.locations import show_position
from mlirnb.ir.names import op_name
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


COLUMNS = {"op": str, "median": duration, "from": duration, "to": duration, "share": "{:.1%}".format}
COLUMNS |= {"GFLOP/s": rate, "GB/s": rate, "shapes": str, "ran as": str, "why": str}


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

    def plot(self, axes: Axes | None = None) -> Axes:
        """The slowest ops."""
        return views.plot(self, axes)

    def roofline(self, axes: Axes | None = None) -> Axes:
        """Each op's GFLOP/s over its operations for each byte, under the limits that this machine sets."""
        return views.plot(self, axes, roofline=True)

    def graph(self, depth: int | None = 0) -> Any:
        """The module's graph without its constants, coloured by time."""
        return views.graph(self, depth)


@dataclass
class _Account:
    """All that ran for one op of the source."""

    times: list[float] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    """Those of the first call."""
    slowest: tuple[float, int] = (0, 0)
    """The time of one of them, and its number."""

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


def _position(ops: Sequence[Operation]) -> str | None:
    return show_position(busiest(ops, USUAL_TRIPS).location) if ops else None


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
    return SCALAR, reasons.get(_position(statement.ops), "no pass tried to vectorize it")


def _timed(kernel: Any, args: Sequence[Any], seconds: float) -> dict[str | None, _Account]:
    accounts, spent, positions = defaultdict[Any, _Account](_Account), Counter[Any](), {}
    calls, deadline = 0, perf_counter() + seconds

    def note(statement: Statement, time: float) -> None:
        place = statement.caller or (statement.ops[0] if statement.ops else None)
        if place not in positions:
            positions[place] = _position([statement.caller] if statement.caller else statement.ops)
        spent[positions[place]] += time  # pyright: ignore
        if calls == 1:
            account = accounts[positions[place]]
            account.slowest = max(account.slowest, (time, len(account.statements)))
            account.statements.append(statement)

    kernel.driver.time_statements(note)
    while calls <= FEWEST_CALLS or perf_counter() < deadline:
        spent.clear()
        kernel(*fresh_copies(args))
        for position, time in spent.items() if calls else ():  # The first only warms up.
            accounts[position].times.append(time)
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
    for position, account in accounts.items():
        median, low, high = np.quantile(account.times, [0.5, 0.25, 0.75]).tolist()
        op = ops.get(position) if position else None
        name = f"{op_name(op) if op else 'loops'} at {position}"
        details = (
            *account.rates(median),
            op and _shapes(op),
            *_ran_as(account.statements[account.slowest[1]], reasons),
        )
        rows.append(OpTiming(name, median, low, high, float(median / total), *details))
        sources |= {name: op} if op else {}
    return Profile(sorted(rows, key=lambda row: -row.seconds), sources, threads or usable_cores())
