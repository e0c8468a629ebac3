"""The errors that mlirnb raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class Error(Exception):
    """Base of every error that mlirnb raises."""


class ParseError(Error):
    """The text is not MLIR, or the IR is invalid."""


class PassError(Error):
    """A pipeline is misspelt, or one of its passes failed."""


class RunError(Error):
    """A program cannot run, or did something undefined."""


class ExportError(Error):
    """A function or a model of another library cannot be turned into MLIR."""


def suggestion(word: str, known: Iterable[str], likeness: float = 0.6) -> str:
    """The end of a message about an unknown `word`: the nearest known one, if any is near."""
    nearest = get_close_matches(word, list(known), 1, likeness)
    return f"; did you mean {nearest[0]}?" if nearest else ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
