"""Where an axis gets its numbers. They are chosen at each drawing, so they suit any size and any limits."""

from collections.abc import Callable, Mapping
from math import sqrt
from typing import Any

from matplotlib.axis import Axis
from matplotlib.ticker import Locator, LogLocator, MaxNLocator, NullLocator

ROUND_STEPS = [1, 2, 5, 10]
NARROWEST = 1.25
"""The least ratio between the ends of a log axis. On a shorter one, three digits would not tell ticks apart."""
CHARACTER_WIDTH = 0.64
"""Of a digit, as a share of the font's size."""


class RoundLogTicks(LogLocator):
    """Powers of 10; where those are too few, 2 and 5 times them too; where still too few, even steps."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        low, high = sorted((vmin, vmax))
        for locator in (LogLocator(numticks=8), LogLocator(subs=(1, 2, 5), numticks=20)):
            if len(ticks := [x for x in locator.tick_values(low, high) if low <= x <= high]) >= 3:
                return ticks
        even = MaxNLocator(5, steps=ROUND_STEPS, min_n_ticks=3).tick_values(low, high)
        return [x for x in even if low <= x <= high]

    def view_limits(self, vmin: float, vmax: float) -> tuple[float, float]:
        stretch = sqrt(max(NARROWEST * vmin / vmax, 1))
        return vmin / stretch, vmax * stretch


class WideTicks(MaxNLocator):
    """For numbers with a unit, which take about twice the room that matplotlib expects."""

    def __call__(self) -> Any:
        axis: Any = self.axis
        self.set_params(nbins=min(max(axis.get_tick_space() // 2, 1), 6), steps=ROUND_STEPS)
        return super().__call__()


class _SpacedTicks(Locator):
    def __init__(self, widths: Mapping[float, float]) -> None:
        self._widths = widths

    def __call__(self) -> list[float]:
        axis: Any = self.axis
        to_points = 72 / axis.axes.figure.dpi
        centres = {x: axis.axes.get_xaxis_transform().transform((x, 0))[0] * to_points for x in self._widths}

        def are_apart(a: float, b: float) -> bool:
            return abs(centres[a] - centres[b]) >= (self._widths[a] + self._widths[b]) / 2

        places = sorted(self._widths)
        kept = places[:1]
        for place in places[1:]:
            if are_apart(kept[-1], place) and (place == places[-1] or are_apart(place, places[-1])):
                kept.append(place)
        return kept


def number_log_axis(axis: Axis, show: Callable[[float], str]) -> None:
    axis.set_major_locator(RoundLogTicks())
    axis.set_major_formatter(lambda value, _: show(value))
    axis.set_minor_locator(NullLocator())


def label_places(axis: Axis, labels: Mapping[Any, str], *, turned: bool = False) -> None:
    """Along the x axis: the first label, the last, and those between that have room."""
    axis.set_tick_params(labelrotation=90 if turned else 0)
    size: Any = axis.get_major_ticks(1)[0].label1.get_fontsize()
    widths = {x: size * (1.25 if turned else len(text) * CHARACTER_WIDTH + 0.8) for x, text in labels.items()}
    axis.set_major_locator(_SpacedTicks(widths))
    axis.set_major_formatter(lambda x, _: labels.get(x, f"{x:g}").replace("$", r"\$"))
    axis.set_minor_locator(NullLocator())
