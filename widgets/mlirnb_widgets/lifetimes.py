"""A widget lives while a cell shows it, or while the user holds it. Left to itself, Jupyter would keep it for ever."""

from __future__ import annotations

import weakref
from collections import defaultdict
from functools import cache
from typing import Any

from IPython.core.getipython import get_ipython
from ipywidgets.widgets import widget as ipywidgets


def hold_weakly(widget: Any) -> None:
    """ipywidgets holds each widget in its registry and in its comm. Without those, a lost widget closes itself."""
    proxy: Any = weakref.proxy(widget)
    ipywidgets._instances[widget.model_id] = proxy
    widget.comm.on_msg(lambda message: proxy._handle_msg(message))


class _Cells:
    """The widgets that each cell shows, by the cell's id, with the number of the run that showed each."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._shown: dict[str | None, list[tuple[Any, int]]] = defaultdict(list)
        shell.events.register("pre_run_cell", self._forget)

    def keep(self, widget: Any) -> None:
        cell = self._shell.kernel.get_parent().get("metadata", {}).get("cellId")
        self._shown[cell].append((widget, self._shell.displayhook.prompt_count))

    def _forget(self, info: Any) -> None:
        """`Out` would keep the cell's old result, although its number is no longer on the page."""
        for widget, number in self._shown.pop(info.cell_id, ()) if info.cell_id else ():
            results = self._shell.history_manager.output_hist
            result = results.get(number)
            if result is widget or getattr(result, "__dict__", {}).get("stepper") is widget:
                del results[number]
                for names in (self._shell.user_ns, self._shell.user_ns_hidden):
                    if names.get(f"_{number}") is result:
                        del names[f"_{number}"]


_cells_of = cache(_Cells)


def keep_for_this_cell(widget: Any) -> None:
    """Until the cell runs again."""
    if hasattr(shell := get_ipython(), "kernel"):
        _cells_of(shell).keep(widget)
