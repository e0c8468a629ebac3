"""A verdict for someone in a shell: options in place of keywords, and a command in place of Python."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mlirnb.debug.verdict import Doubt, Verdict

EXIT_STATUS = {"tested": 0, "proved": 0, "wrong": 1, "inconclusive": 3}
"""2 is taken, for a command that is misspelt."""


def with_options(text: str) -> str:
    """`seconds=` becomes `--seconds`, and `entry="f"` becomes `--entry f`."""
    text = re.sub(r'\bentry="([^"]*)"', lambda found: f"--entry {shlex.quote(found[1])}", text)
    return re.sub(r"\b(entry|seconds|tolerance)=(?=[.,: ]|$)", r"--\1", text)


def _remarks(verdict: Verdict) -> Iterator[str]:
    for remark in verdict.remarks:
        yield with_options(remark.replace("verdict.proofs", "The page that mlirnb trace --prove saves"))


def report(verdict: Verdict) -> str:
    """It ends with the arguments that the search found, if it found any."""
    doubts = [Doubt(doubt.reason, with_options(doubt.advice)) for doubt in verdict.doubts]
    text = repr(replace(verdict, call=None, doubts=doubts, remarks=[*_remarks(verdict)]))
    lines = [text.rstrip()]
    if verdict.call and verdict.arguments:
        whose = f" of @{verdict.entry}" if verdict.entry else ""
        lines.append(f"The arguments{whose} that show it:")
        lines += (f"  in{position} = {array!r}" for position, array in enumerate(verdict.arguments))
    return "\n".join(lines)


def command(files: Sequence[str], options: dict[str, object]) -> str:
    """`True` stands for a flag, and `None` for an option that is left out."""
    words = ["mlirnb", "check", *files]
    for option, value in options.items():
        if value is not None:
            words.append(f"--{option}" if value is True else f"--{option}={value}")
    return shlex.join(words)
