"""Lines of Python that locations point at, and which line of a call stack is the user's own."""

import linecache
import os
import re
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from xdsl.dialects.builtin import FileLineColLoc

from mlirnb.ir.location_parts import RangeStart

INSTALLED = re.compile(r".*/(?:site|dist)-packages/")
FRAMEWORKS = (
    "jax/",
    "jaxlib/",
    "flax/",
    "equinox/",
    "torch/",
    "torch_mlir/",
    "onnx/",
    "onnxscript/",
    "numpy/",
)
RUNNERS = ("IPython/", "ipykernel/", "_pytest/", "pluggy/", "<frozen ", "<eval_with_key>")
PYTHON_AND_MLIRNB = tuple(
    f"{folder.as_posix()}/" for folder in (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])
)
USERS, LIBRARY, MACHINERY = range(3)


@dataclass(frozen=True, repr=False)
class PythonLine:
    """It prints as `model.py:12`, or in a notebook as `In[3]:12`."""

    file: str
    number: int
    columns: tuple[int, int | None] | None = field(default=None, compare=False)
    """Where the expression starts and ends, in bytes, if that is known. It may go on past this line."""

    @staticmethod
    def at(place: FileLineColLoc) -> "PythonLine":
        line, column, columns = place.line.data, place.column.data, None
        if isinstance(column, RangeStart):
            columns = int(column), column.end[1] if column.end[0] == line else None
        return PythonLine(place.filename.data, line, columns)

    @property
    def text(self) -> str:
        """The line as the file has it now, or "" if that cannot be read."""
        return "".join(self.pieces())

    def pieces(self) -> tuple[str, str, str]:
        """The text before the expression, the expression, and the text after it."""
        line = _read(self.file, self.number).rstrip().encode(errors="replace")
        start, end = self.columns or (0, 0)
        parts = line[:start], line[start:end], line[len(line) if end is None else max(start, end) :]
        before, marked, after = (part.decode(errors="ignore") for part in parts)
        return before.lstrip(), marked, after if before.strip() or marked else after.lstrip()

    def __repr__(self) -> str:
        return f"{_cell_name(self.file) or _slashed(self.file).rpartition('/')[2]}:{self.number}"


def _slashed(file: str) -> str:
    return file.replace("\\", "/")


def _read(file: str, number: int) -> str:
    """Only of Python: a module from elsewhere must not bring any file that it names into a saved notebook."""
    if not _cell_name(file) and not (file.endswith(".py") and os.path.isfile(file)):  # noqa: PTH113 (it never raises)
        return ""
    linecache.checkcache(file)
    return linecache.getline(file, number)


def _cell_name(file: str) -> str | None:
    """IPython runs each cell under a made-up file name."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    label = shell and shell.compile.format_code_name(file)
    return label[1] if label else None


@lru_cache(1024)
def _owner(file: str) -> int:
    path = _slashed(file)
    within = INSTALLED.sub("", path, 1)
    if within.startswith((*FRAMEWORKS, *RUNNERS, "mlirnb/")):
        return MACHINERY
    if within != path:
        return LIBRARY
    return MACHINERY if path.startswith(PYTHON_AND_MLIRNB) else USERS


def own_line(stack: Iterable[PythonLine]) -> PythonLine | None:
    """The innermost in the user's files; failing that, in a library of models; failing that, in the framework."""
    return min(stack, key=lambda line: _owner(line.file), default=None)
