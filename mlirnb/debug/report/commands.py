"""Shell commands: their text, and what they print when they are run."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from signal import strsignal
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mlirnb.support.text import shortened

SECONDS = 20
"""For one program of a command."""
MOST_BYTES, MOST_DIAGNOSTICS = 20_000, 12
FOLDER_IN_TRACEBACK = re.compile(r'(?<=File ")[^"\n]*[/\\]')
STAND_FOR = {"python": [sys.executable], "mlirnb": [sys.executable, "-m", "mlirnb"]}
"""The reader has these on the PATH. We may not."""


class Unquoted(str):
    """A word of our own that the shell is to expand."""


def _home() -> str:
    return f"{Path.home()}{os.sep}"


def without_home(text: str) -> str:
    return text.replace(_home(), f"~{os.sep}") if len(_home()) > 2 else text


def _word(word: str) -> str:
    """The user's own folder is left to the shell, and so is not named."""
    if isinstance(word, Unquoted):
        return word
    flag, equals, value = word.partition("=")
    if equals and re.fullmatch(r"--[\w-]+", flag):
        return f"{flag}={_word(value)}"
    parts = word.split(_home()) if len(_home()) > 2 else [word]
    if any(part and part[-1] not in "=," for part in parts[:-1]):
        parts = [word]
    return '"$HOME"/'.join(shlex.quote(part) if part else "" for part in parts) or "''"


def _program(path: str) -> str:
    """By its name alone, if that finds it."""
    name = Path(path).name
    found = shutil.which(name)
    return name if found and Path(path).exists() and Path(found).samefile(path) else path


class Outcome(NamedTuple):
    text: str
    failed_stage: int | None = None
    has_crashed: bool = False
    """By a signal, or by running out of time."""

    @property
    def has_failed(self) -> bool:
        return self.failed_stage is not None


@dataclass(frozen=True)
class Command:
    """Programs, each of which reads what the one before it printed."""

    stages: Sequence[Sequence[str]]
    input_file: str | None = None

    def __str__(self) -> str:
        texts = [" ".join(map(_word, [_program(stage[0]), *stage[1:]])) for stage in self.stages]
        texts[0] += f" < {self.input_file}" if self.input_file else ""
        return " \\\n  | ".join(texts)

    def run(self, files: Mapping[str, str]) -> Outcome:
        """In a folder that holds nothing but `files`."""
        with TemporaryDirectory() as name:
            folder = Path(name)
            for file, text in {"empty": "", **files}.items():
                (folder / file).write_text(text, encoding="utf-8")
            source = folder / (self.input_file or "empty")
            for position, stage in enumerate(self.stages):
                status, ending = _run_stage(stage, source, source := folder / f"output{position}")
                if status:
                    printed = _start_of(source) if position == len(self.stages) - 1 else ""
                    errors = _start_of(folder / "errors").replace(name + os.sep, "")
                    lines = FOLDER_IN_TRACEBACK.sub("", errors).splitlines()
                    lines = [shortened(without_home(line), 300) for line in lines[:MOST_DIAGNOSTICS]]
                    lines.append(f"({Path(stage[0]).name} {ending})")
                    return Outcome("\n".join([*printed.splitlines(), *lines]), position, status < 0)
            return Outcome(_start_of(source))


def _start_of(path: Path) -> str:
    with path.open("rb") as file:
        return clipped(file.read(MOST_BYTES + 1).decode("utf-8", "replace"))


def clipped(text: str) -> str:
    return text if len(text) <= MOST_BYTES else f"{text[:MOST_BYTES]}\n(and more)"


def _run_stage(stage: Sequence[str], source: Path, output: Path) -> tuple[int, str]:
    """Its exit status, and that in words."""
    words, folder = [*STAND_FOR.get(stage[0], stage[:1]), *stage[1:]], output.parent
    with source.open("rb") as given, output.open("wb") as printed, (folder / "errors").open("wb") as errors:
        try:
            done = subprocess.run(
                words, stdin=given, stdout=printed, stderr=errors, cwd=folder, timeout=SECONDS
            )
        except subprocess.TimeoutExpired:
            return -1, f"was stopped after {SECONDS} s"
        except OSError as error:
            return 1, f"cannot be started: {error.strerror}"
    status = done.returncode
    return status, f"crashed: {strsignal(-status)}" if status < 0 else f"exited with {status}"
