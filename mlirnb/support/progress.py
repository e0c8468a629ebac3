"""Shows how far a long job has come."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from html import escape
from time import perf_counter
from typing import Any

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
        # No stylesheet: each new one makes the browser restyle the whole notebook.
        percent = int(100 * fraction)
        self._show(f"{percent}% {text}", f'<progress max="100" value="{percent}"></progress> {escape(text)}')

    def _show(self, line: str, html: str) -> None:
        if line == self._shown:
            return
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        self._shown = line
        if hasattr(shell, "kernel"):
            from IPython.display import DisplayHandle

            is_new, self._handle = not self._handle, self._handle or DisplayHandle()
            send = self._handle.display if is_new else self._handle.update
            send({"text/plain": line, "text/html": html}, raw=True)
        elif sys.stderr.isatty():
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        self._show("", "")
