"""The `%%mlir` cell magic."""

import keyword
from typing import Any

from IPython.core.error import UsageError

from mlirnb.ir.source import Source
from mlirnb.module import Module, from_source


def register_magic(shell: Any) -> None:
    def mlir(line: str, cell: str) -> Module:
        """`%%mlir NAME` reads the cell as MLIR, shows it, and keeps the `Module` in the variable `NAME`."""
        name = line.strip()
        if name and (not name.isidentifier() or keyword.iskeyword(name)):
            raise UsageError(f"%%mlir takes the name of a variable, not {name!r}")
        # The magic's own line is the first of the cell.
        module = from_source(Source(cell, name or "cell", first_line=2))
        if name:
            shell.user_ns[name] = module
        return module

    shell.register_magic_function(mlir, "cell")
