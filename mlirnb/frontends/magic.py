"""What mlirnb adds to an IPython shell: the `%%mlir` cell magic, and short tracebacks."""

import keyword
import re
from typing import Any
from weakref import WeakSet

from IPython.core.error import UsageError

from mlirnb.frontends.tracebacks import shorten_tracebacks
from mlirnb.ir.source import Source
from mlirnb.module import Module, from_source

MAGIC_LINE = re.compile(r"^[ \t]*%%mlir\b.*\n", re.MULTILINE)
_EXTENDED: WeakSet[Any] = WeakSet()


def _as_typed(body: str, typed: str, name: str) -> Source:
    """IPython drops a cell's first blank lines and its indentation, but positions must be those on screen."""
    magic = MAGIC_LINE.search(typed)
    if magic and typed[magic.end() :].split() == body.split():
        return Source(typed[magic.end() :], name, first_line=typed.count("\n", 0, magic.end()) + 1)
    return Source(body, name, first_line=2)


def extend(shell: Any) -> None:
    typed = ""

    def remember(info: Any) -> None:
        nonlocal typed
        typed = info.raw_cell

    def mlir(line: str, cell: str) -> Module:
        """`%%mlir NAME` reads the cell as MLIR, shows it, and keeps the `Module` in the variable `NAME`."""
        name = line.strip()
        if name and (not name.isidentifier() or keyword.iskeyword(name)):
            raise UsageError(f"%%mlir takes the name of a variable, not {name!r}")
        module = from_source(_as_typed(cell, typed, name or "cell"))
        if name:
            shell.user_ns[name] = module
        return module

    if shell not in _EXTENDED:
        _EXTENDED.add(shell)
        shell.events.register("pre_run_cell", remember)
        shell.register_magic_function(mlir, "cell")
        shorten_tracebacks(shell)
