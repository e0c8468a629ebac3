"""What a rule sees of a failure, and what it answers with."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from xdsl.ir import Attribute

from mlirnb.ir.failure import Failure
from mlirnb.ir.source import Source

REACH = 400
"""How many characters rules look to each side. A line of weights can be megabytes long."""

VALUE = r"%(?:[\w$.]|-(?=\w))+"
NUMBER = r"-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?"
BETWEEN_OPS = " in block definition"
"""What xDSL says when a region goes on with neither an op, a label nor a `}`."""
COMMENT_OR_STRING = re.compile(r'//.*|"((?:[^"\\\n]|\\.)*+)("?)')


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str

    def applied(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.end :]

    def moved(self, offset: int) -> int:
        """Where `offset` is after the edit. What is replaced moves to the start of what replaces it."""
        if offset < self.end:
            return min(offset, self.start)
        return offset + len(self.text) - (self.end - self.start)


@dataclass(frozen=True)
class Mistake:
    offset: int
    message: str
    edit: Edit | None = None
    is_sure: bool = False
    """Whether the message is true even if no edit proves it."""


def inserting(offset: int, text: str, message: str, is_sure: bool = False) -> Mistake:
    return Mistake(offset, message, Edit(offset, offset, text), is_sure)


def replacing(span: tuple[int, int], text: str, message: str, is_sure: bool = False) -> Mistake:
    return Mistake(span[0], message, Edit(*span, text), is_sure)


def _blanked(match: re.Match[str]) -> str:
    return " " * len(match[0]) if match[1] is None else f'"{" " * len(match[1])}{match[2]}'


class Scene:
    def __init__(self, source: Source, failure: Failure) -> None:
        self.source, self.text, self.failure, self.message = source, source.text, failure, failure.message
        self.code = COMMENT_OR_STRING.sub(_blanked, self.text)
        """The text, with spaces in place of comments and of what strings hold."""
        self.at = min(failure.offset, len(self.text))
        self.gap = self.end_before(self.at)
        """The end of the last token before the failure: where anything that is missing belongs."""
        self.line_start, self.line_end = self.line_around(self.at)

    def end_before(self, offset: int) -> int:
        return len(self.code[:offset].rstrip())

    def line_around(self, offset: int) -> tuple[int, int]:
        end = self.text.find("\n", offset)
        return self.text.rfind("\n", 0, offset) + 1, len(self.text) if end < 0 else end

    def line_number(self, offset: int) -> int:
        return self.source.line_and_column(offset)[0]

    def indentation(self, offset: int) -> str:
        line = self.text[slice(*self.line_around(offset))]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def is_later_slip(self, offset: int) -> bool:
        """Whether the failure is an unexpected token in an op below `offset`, and so has nothing to do with it."""
        is_token = self.failure.is_syntax or self.message.startswith("unknown operation")
        is_token = is_token and self.message != BETWEEN_OPS
        return is_token and self.failure.op_start > self.line_around(offset)[1]

    @property
    def is_stray_word(self) -> bool:
        """Whether a word was taken for the name of an op, though it follows another op on its line."""
        is_word = re.match(r"unknown operation \w+(?![\w.])", self.message)
        return bool(is_word) and self.gap > self.line_start and self.code[self.gap - 1] not in "={"

    @property
    def unpaired(self) -> int:
        return sum(abs(self.code.count(left) - self.code.count(right)) for left, right in ("()", "[]", "{}"))

    def on_line(self, pattern: str) -> Iterator[re.Match[str]]:
        start, end = max(self.line_start, self.at - REACH), min(self.line_end, self.at + REACH)
        return re.compile(pattern, re.MULTILINE).finditer(self.code, start, end)

    def touching(self, pattern: str) -> Iterator[re.Match[str]]:
        return (match for match in self.on_line(pattern) if match.start() <= self.at <= match.end())

    def ahead(self, pattern: str, start: int | None = None) -> re.Match[str] | None:
        """A match that starts at the failure, or else at `start`."""
        start = self.at if start is None else start
        return re.compile(pattern, re.MULTILINE).match(self.code, start, start + REACH)

    @property
    def op_text(self) -> str:
        """From the start of the op to the end of the failure's line."""
        return self.code[self.failure.op_start : self.line_end][: 2 * REACH]

    def type_of(self, name: str) -> Attribute | None:
        return self.failure.types.get(name)

    @property
    def operand_types(self) -> list[Attribute]:
        return self.operand_types_until(self.line_end)

    def operand_types_until(self, end: int) -> list[Attribute]:
        """Of the known values that the op mentions before `end`."""
        names = re.findall(rf"({VALUE})(?![\w$.]| *=(?!=))", self.op_text[: end - self.failure.op_start])
        return [type_ for name in names if (type_ := self.type_of(name))]

    def unused_name(self, wanted: str) -> str:
        taken = set(re.findall(VALUE, self.code))
        return next(name for n in count() if (name := f"{wanted}_{n}" if n else wanted) not in taken)

    def defining_first(self, name: str, op: str, start: int, end: int) -> Edit:
        """Puts `name = op` above the op, and `name` in place of the text from `start` to `end`."""
        top = min(self.failure.op_start, start)
        return Edit(top, end, f"{name} = {op}\n{self.indentation(top)}{self.text[top:start]}{name}")
