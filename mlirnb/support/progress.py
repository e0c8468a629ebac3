"""Shows how far a long job has come."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from time import perf_counter
from typing import Any, NamedTuple

from mlirnb.support import views

PATIENCE, INTERVAL = 0.3, 0.25
"""In seconds. A shorter job shows no bar, and a browser that got updates more often could fall behind."""

Listener = Callable[[str, float], None]
_listener = ContextVar[Listener | None]("listener", default=None)


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """In place of a bar, `listener` gets what is being done, and the fraction that is done."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def quietly() -> AbstractContextManager[None]:
    """For the small jobs that a long one is made of."""
    return reporting_to(lambda text, fraction: None)


class Bar(NamedTuple):
    percent: int
    text: str


class Progress:
    """A bar that shows in a notebook or a terminal, and is gone when the work is done."""

    def __init__(self) -> None:
        self._handle: Any = None
        self._shown, self._due = "", perf_counter() + PATIENCE
        self._report = _listener.get() or self._draw

    def update(self, text: str, fraction: float) -> None:
        if (now := perf_counter()) > self._due:
            self._due = now + INTERVAL
            self._report(text, min(fraction, 1))

    def _draw(self, text: str, fraction: float) -> None:
        self._show(Bar(int(100 * fraction), text))

    def _show(self, bar: Bar | None) -> None:
        line = "" if bar is None else f"{bar.percent}% {bar.text}"
        if line == self._shown:
            return
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        self._shown = line
        if hasattr(shell, "kernel"):
            from IPython.display import DisplayHandle

            bundle = {"text/plain": line, "text/html": "" if bar is None else views.html(bar)}
            if self._handle is None:
                self._handle = DisplayHandle()
                self._handle.display(bundle, raw=True)
            else:
                self._handle.update(bundle, raw=True)
        elif sys.stderr.isatty():
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        self._show(None)
