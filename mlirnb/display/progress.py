"""Shows how far a long job has come."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from html import escape
from math import inf
from time import perf_counter
from typing import Any

from mlirnb.display import styled

PATIENCE = 0.3
"""In seconds. A shorter job shows no bar."""
_is_quiet = ContextVar("is_quiet", default=False)


@contextmanager
def quietly() -> Iterator[None]:
    """For the small jobs that a long one is made of."""
    token = _is_quiet.set(True)
    try:
        yield
    finally:
        _is_quiet.reset(token)


class Progress:
    """A bar that shows in a notebook or a terminal, and is gone when the work is done."""

    def __init__(self) -> None:
        self._handle: Any = None
        self._shown, self._due = "", inf if _is_quiet.get() else perf_counter() + PATIENCE

    def update(self, text: str, fraction: float) -> None:
        if (now := perf_counter()) > self._due:
            percent, self._due = int(100 * min(fraction, 1)), now + 0.1
            self._show(
                f"{percent}% {text}",
                styled(f'<progress max="100" value="{percent}"></progress> {escape(text)}'),
            )

    def _show(self, line: str, html: str) -> None:
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        if hasattr(shell, "kernel"):
            from IPython.display import DisplayHandle

            self._handle = self._handle or DisplayHandle()
            (self._handle.update if self._shown else self._handle.display)(
                {"text/plain": line, "text/html": html}, raw=True
            )
        elif sys.stderr.isatty():
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
        self._shown = line

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown:
            self._show("", "")
