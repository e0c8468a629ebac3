"""Writing Python source in which names from the IR can only ever be names."""

import keyword
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from string import digits
from typing import Any

from mlirnb.support.text import one_line

INDENT = "    "

TYPE_NAME = re.compile(r"(i|f|bf)\d+(x\d+)*")
"""A kernel names its types as it comes to need them, so all such names are kept free."""

WORD, ASSIGNMENT = re.compile(r"[A-Za-z_]\w*"), re.compile(r" *(\w+) = ")


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _read_by(line: str) -> list[str]:
    return WORD.findall(line)[bool(ASSIGNMENT.match(line)) :]


class Code:
    def __init__(self, reserved: Iterable[str]) -> None:
        self.lines: list[str] = []
        self.names: dict[str, None] = {}
        """Those given out, in order."""
        self.depth = 0
        self.in_scope: dict[Hashable, Any] = {}
        """Whatever a writer notes here is forgotten at the end of the block."""
        self._reserved = {*reserved, *keyword.kwlist, "range", "__debug__"}

    def name(self, hint: str) -> str:
        """A new identifier that resembles `hint`."""
        stem = re.sub(r"\W", "_", hint.removeprefix("%"), flags=re.ASCII) or "v"
        if stem.startswith((*digits, "__")) or TYPE_NAME.fullmatch(stem):
            stem = f"v{stem}"
        options = (f"{stem}_{len(self.names) + number}" if number else stem for number in count())
        name = next(option for option in options if option not in self.names and option not in self._reserved)
        self.names[name] = None
        return name

    def add(self, line: str, comment: str = "") -> None:
        if comment:
            line += f"  # {one_line(comment)}"
        self.lines.append(INDENT * self.depth + line)

    def take_back(self, positions: Iterable[int]) -> None:
        """These lines are blank until `drop_unused` removes them."""
        for position in positions:
            self.lines[position] = ""

    def drop_unused(self, prologue: list[str]) -> None:
        """Removes the assignments that nothing reads, here and in `prologue`. No expression has an effect."""
        reads = Counter(name for line in (*prologue, *self.lines) for name in _read_by(line))
        for lines in (self.lines, prologue):
            kept: list[str] = []
            for line in filter(None, reversed(lines)):
                if (assigned := ASSIGNMENT.match(line)) and not reads[assigned[1]]:
                    reads.subtract(_read_by(line))
                    continue
                if line.endswith(":") and not (kept and kept[-1].startswith(_indent(line) + INDENT)):
                    if line.strip() == "else:":
                        continue
                    kept.append(f"{_indent(line)}{INDENT}pass")
                kept.append(line)
            lines[:] = reversed(kept)

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.add(f"{header}:")
        self.depth += 1
        length, outer = len(self.lines), dict(self.in_scope)
        yield
        self.in_scope = outer
        if len(self.lines) == length:
            self.add("pass")
        self.depth -= 1
