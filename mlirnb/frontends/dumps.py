"""`load_dumps`: a trace whose states are the dumps in a log. Only those that are looked at get parsed."""

import os
from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from mlirnb.display.listing import module_bundle
from mlirnb.external.logs.recording import MOST_KEPT, DumpedState, read_log
from mlirnb.external.logs.texts import plain_weave
from mlirnb.external.tool import Tool, command_of
from mlirnb.module import Module
from mlirnb.support.errors import ParseError
from mlirnb.trace import Trace


class TextModule(Module):
    """It is parsed when something needs its ops, and only that raises `ParseError`."""

    def __init__(self, state: DumpedState) -> None:
        self._state = state

    @classmethod
    def unchecked(cls, make: Callable[[], ModuleOp]) -> Any:
        """What is made of it has no text of its own."""
        return Module.unchecked(make)

    @cached_property
    def _parsed(self) -> ModuleOp | ParseError:
        try:
            return self._state.ops()
        except ParseError as error:
            return error

    @property
    def _op(self) -> ModuleOp:  # pyright: ignore
        if isinstance(self._parsed, ParseError):
            raise self._parsed
        return self._parsed

    def __str__(self) -> str:
        return self._state.text()

    def __repr__(self) -> str:
        return f"<Module: {self._state.name}>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if isinstance(self._parsed, ParseError):
            return module_bundle(plain_weave(self._state.outline))
        return super()._repr_mimebundle_(**options)


def load_dumps(
    path: str | os.PathLike[str], start: Module | None = None, tool: Tool | None = None
) -> Trace[Module]:
    """A trace of the passes in a log of IR dumps, or in a `--mlir-print-ir-tree-dir` folder.

    A log of dumps after each pass lacks the input. Give it as `start`, and the first pass is checked too.
    `tool` is a program like `iree-opt`, which turns the dumps of dialects that mlirnb lacks into generic form.
    """
    recording = read_log(
        Path(path), None if start is None else str(start), command_of(tool) if tool else None
    )
    return Trace(recording, lru_cache(MOST_KEPT)(lambda number: TextModule(recording.state(number))))
