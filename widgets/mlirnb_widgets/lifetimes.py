"""A widget lives while a cell shows it, or while the user holds it. Left to itself, Jupyter would keep it for ever."""

from __future__ import annotations

import os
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

    @property
    def _request(self) -> dict[str, Any]:
        """What the front end said when it asked for the cell that is running."""
        return self._shell.kernel.get_parent().get("metadata", {})

    def keep(self, widget: Any) -> None:
        self._shown[self._request.get("cellId")].append((widget, self._shell.displayhook.prompt_count))

    def _forget(self, _: Any) -> None:
        for cell in filter(None, [self._request.get("cellId"), *self._request.get("deletedCells", ())]):
            for widget, number in self._shown.pop(cell, ()):
                self._remove_from_out(widget, number)

    def _remove_from_out(self, widget: Any, number: int) -> None:
        """IPython would keep a cell's old result, although its number is no longer on the page."""
        results = self._shell.history_manager.output_hist
        result = results.get(number)
        if widget.is_view_of(result):
            del results[number]
            for names in (self._shell.user_ns, self._shell.user_ns_hidden):
                if names.get(f"_{number}") is result:
                    del names[f"_{number}"]


_cells_of = cache(_Cells)


def keep_for_this_cell(widget: Any) -> None:
    """Until the cell runs again, or is deleted."""
    if hasattr(shell := get_ipython(), "kernel"):
        _cells_of(shell).keep(widget)


def is_batch_run() -> bool:
    """As by `nbconvert --execute`, where nobody can type, and a widget is dead before anyone sees it."""
    kernel: Any = getattr(get_ipython(), "kernel", None)
    is_unattended = kernel is not None and kernel.get_parent().get("content", {}).get("allow_stdin") is False
    return is_unattended and "VOILA_KERNEL_ID" not in os.environ  # Voilà keeps the kernel that it ran.
