"""Shows how far a long job has come."""

from __future__ import annotations

import sys
from html import escape
from typing import Any

from mlirnb.display import styled


class Progress:
    """A bar that shows in a notebook or a terminal, and is gone when the work is done."""

    def __init__(self) -> None:
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        self._handle: Any = None
        self._shown = ""
        if hasattr(shell, "kernel"):
            from IPython.display import display

            self._handle = display({"text/plain": ""}, raw=True, display_id=True)

    def update(self, text: str, fraction: float) -> None:
        percent = 5 * int(20 * min(fraction, 1))
        if self._shown != (line := f"{percent}% {text}"):
            self._show(line, styled(f'<progress max="100" value="{percent}"></progress> {escape(text)}'))

    def _show(self, line: str, html: str) -> None:
        if self._handle:
            self._handle.update({"text/plain": line, "text/html": html}, raw=True)
        elif sys.stderr.isatty():
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
        self._shown = line

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        self._show("", "")
