"""Running one pass in `mlir-opt`, whole or cut short after some of its attempts to apply a pattern."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from signal import strsignal
from tempfile import TemporaryDirectory

from mlirnb.support.errors import PassError
from mlirnb.support.text import shortened

FLAGS = (
    "--mlir-print-op-generic",
    "--mlir-print-debuginfo",
    "--mlir-disable-threading",
    "--allow-unregistered-dialect",
)
ATTEMPT = re.compile(r"Action `apply-pattern pattern: (.*?) ?\(")
NAMESPACE = re.compile(r"\(anonymous namespace\)::|\w+::")
MOST_LINES = 30

Tool = str | os.PathLike[str] | Sequence[str]
"""A program like `mlir-opt`, or a list of that and its flags."""


def command_of(tool: Tool) -> list[str]:
    return [os.fspath(part) for part in ([tool] if isinstance(tool, str | os.PathLike) else tool)]


def run_tool(command: Sequence[str], text: str, subject: str, folder: Path | None = None) -> str:
    """What it prints for `text`. An error says that it failed on `subject`."""
    try:
        done = subprocess.run(
            command, input=text, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError as error:
        raise PassError(
            f"{command[0]} cannot be started ({error.strerror}); give its path as tool="
        ) from None
    if done.returncode:
        how = f"crashed ({strsignal(-done.returncode)})" if done.returncode < 0 else "failed"
        diagnostics = (shortened(line, 300) for line in done.stderr.splitlines()[:MOST_LINES])
        raise PassError("\n".join([f"{command[0]} {how} on {subject}:", *diagnostics]))
    return done.stdout


@dataclass(frozen=True)
class Invocation:
    command: Sequence[str]
    pipeline: str
    text: str
    """The input."""
    preloads: Sequence[str] = ()
    """Passes to run first, for what they leave in the tool's memory."""
    folder: Path | None = None
    """Where their relative paths start, also when a check runs the pass again later."""

    def output(self, *flags: str) -> str:
        passes = ",".join([*self.preloads, self.pipeline])
        arguments = [*self.command, f"--pass-pipeline=builtin.module({passes})", *FLAGS, *flags]
        return run_tool(arguments, self.text, self.pipeline, self.folder)

    @cached_property
    def result(self) -> str:
        return self.output()

    @cached_property
    def attempts(self) -> list[str]:
        """The name of the pattern at each attempt, whether it applied or not. None, if the pass cannot be cut short."""
        with TemporaryDirectory() as folder:
            try:
                self._stopping_after(0)  # A conversion fails, and is spared the log, which is slow.
                log = Path(folder, "actions")
                log.touch()
                self.output(f"--log-actions-to={log}")
            except PassError:
                return []
            with log.open(encoding="utf-8", errors="replace") as lines:
                found = (ATTEMPT.search(NAMESPACE.sub("", line)) for line in lines if "pattern: " in line)
                return [match[1] or "an unnamed pattern" for match in found if match]

    def _stopping_after(self, attempts: int) -> str:
        return self.output(f"--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count={attempts}")

    def cut_short(self, attempts: int) -> str | None:
        """The output after that many attempts, or `None` if the pass then fails, as a conversion does."""
        if attempts == len(self.attempts):
            return self.result
        try:
            return self._stopping_after(attempts)
        except PassError:
            return None

    def changes(self) -> Iterator[tuple[int, str]]:
        """Each count of attempts at which the output changes, from 0 on. Nothing, if the pass cannot be cut short."""
        outputs: dict[int, str | None] = {}
        counts = [0, len(self.attempts)]
        with ThreadPoolExecutor(4) as pool:
            while counts:
                outputs.update(zip(counts, pool.map(self.cut_short, counts)))
                if None in outputs.values():
                    return
                known = sorted(outputs)
                counts = [(a + b) // 2 for a, b in pairwise(known) if b - a > 1 and outputs[a] != outputs[b]]
        for count in sorted(outputs):
            output = outputs[count]
            # Where the count before this one was not run, the output did not change.
            is_new = count == 0 or output != outputs.get(count - 1, output)
            if output and is_new:
                yield count, output
