"""MLIR text with its name, and messages that point into it."""

import re
from bisect import bisect_right

WIDEST_EXCERPT = 120
"""A line of weights can be megabytes long."""


class Source:
    def __init__(self, text: str, name: str, first_line: int = 1) -> None:
        self.text, self.name, self._first_line = text.removeprefix("\ufeff"), name, first_line
        self._line_starts = [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    def with_text(self, text: str) -> "Source":
        return Source(text, self.name, self._first_line)

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset) - 1
        return line + self._first_line, offset - self._line_starts[line] + 1

    def offset(self, line: int, column: int) -> int:
        return self._line_starts[line - self._first_line] + column - 1

    def point_at(self, offset: int, message: str) -> str:
        """`name:line:column: message`, then the line with a caret under `offset`."""
        offset = min(offset, len(self.text.rstrip()))
        line, column = self.line_and_column(offset)
        start = max(offset - column + 1, offset - WIDEST_EXCERPT * 2 // 3)
        shown = self.text[start : start + WIDEST_EXCERPT].split("\n")[0].rstrip().replace("\t", " ")
        margin = f"{line:>4} | "
        headline, newline, details = message.partition("\n")
        caret = f"{'| ':>{len(margin)}}{' ' * (offset - start)}^"
        return f"{self.name}:{line}:{column}: {headline}\n{margin}{shown}\n{caret}{newline}{details}"
