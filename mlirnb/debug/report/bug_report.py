"""A finished bug report, and its Markdown."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mlirnb.support import views
from mlirnb.support.text import one_line

LANGUAGES = {".mlir": "mlir", ".py": "python"}


class Run(NamedTuple):
    title: str
    """Such as `Without the pass`."""
    command: str
    output: str | None
    """What that very command printed. `None` if it was not run."""
    interpreted: str | None = None
    """What mlirnb's interpreter printed, unless the commands show the fault themselves."""

    def outputs(self) -> Iterator[tuple[str, str]]:
        """Each that there is, after a caption that says where it is from."""
        if self.output is not None:
            yield "It printed", self.output
        if self.interpreted is not None:
            yield "In mlirnb's interpreter, the program printed", self.interpreted


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _fenced(text: str, language: str = "text") -> str:
    fence = "`" * max(3, _longest_ticks(text) + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _code(text: str) -> str:
    ticks, margin = "`" * (_longest_ticks(text) + 1), " " * ("`" in text)
    return f"{ticks}{margin}{one_line(text)}{margin}{ticks}"


@dataclass(frozen=True, repr=False)
class BugReport:
    """Names and messages are only in the fields that are shown as code. The others hold our own sentences."""

    culprit: str
    """The faulty pass, if one is known."""
    deed: str
    """The rest of the title."""
    findings: list[str]
    files: dict[str, str]
    """The text of each file that the commands read, by its name."""
    runs: tuple[Run, Run]
    """The right one, and the wrong one."""
    is_reproduced: bool
    """Whether the commands were run, and showed the fault."""
    notes: list[str]
    versions: list[str]

    @property
    def markdown(self) -> str:
        parts = [f"# {_code(self.culprit)} {self.deed}" if self.culprit else f"# {self.deed}"]
        parts.append(_fenced("\n".join(self.findings)))
        for name, text in self.files.items():
            parts += f"## {_code(name)}", _fenced(text, LANGUAGES[Path(name).suffix])
        for run in self.runs:
            parts += f"## {run.title}", _fenced(run.command, "sh")
            for caption, output in run.outputs():
                parts += (f"{caption}:", _fenced(output)) if output.strip() else (f"{caption} nothing.",)
        notes = [*self.notes, f"Versions: {', '.join(map(_code, self.versions))}."]
        return "\n\n".join([*parts, "## Notes", "\n".join(f"- {note}" for note in notes)]) + "\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the Markdown."""
        Path(path).write_text(self.markdown, encoding="utf-8")

    def __repr__(self) -> str:
        return self.markdown

    def _repr_html_(self) -> str:
        return views.html(self)
