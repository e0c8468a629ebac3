"""`Module.profile`: which ops of a model its time goes to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.execution.comparison import fresh_copies
from mlirnb.ir.locations import show_position
from mlirnb.ir.names import op_name
from mlirnb.support import views
from mlirnb.support.tables import Table
from mlirnb.support.text import duration

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FEWEST_CALLS = 5


class OpTiming(NamedTuple):
    op: str
    seconds: float
    first_quartile: float
    third_quartile: float
    share: float


class Profile(Table[OpTiming]):
    def plot(self, axes: Axes | None = None) -> Axes:
        """The slowest ops."""
        return views.plot(self, axes)


def profile(module: BaseModule, args: Sequence[Any], pipeline: Any, seconds: float) -> Profile:
    """Loops keep the source position of the op that they came from. Fused ops count towards the busiest."""
    kernel, spent = module.apply(pipeline).compile(), defaultdict[Any, float](float)
    names = {show_position(op.location): op_name(op) for op in reversed(list(shared_op(module).walk()))}
    kernel.driver.time_statements(spent)
    samples, calls, deadline = defaultdict[Any, list[float]](list), 0, perf_counter() + seconds
    while calls <= FEWEST_CALLS or perf_counter() < deadline:
        spent.clear()
        kernel(*fresh_copies(args))
        if calls:  # The first only warms up.
            for position, time in spent.items():
                samples[position].append(time)
        calls += 1
    rows: list[Any] = [
        (f"{names.get(position, 'loops')} at {position}", *np.quantile(times, [0.5, 0.25, 0.75]).tolist())
        for position, times in samples.items()
    ]
    total = sum(row[1] for row in rows)
    columns = {"op": str, "median": duration, "from": duration, "to": duration, "share": "{:.1%}".format}
    rows.sort(key=lambda row: -row[1])
    return Profile((OpTiming._make((*row, row[1] / total)) for row in rows), columns, meter=1)
