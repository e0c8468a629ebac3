"""Errors, warnings and remarks in MLIR's layout, and holding them to a test's `expected-error` comments."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mlirnb.ir.source import Source

EXCERPT = re.compile(r"^ *(?:\d+|try)? \|.*\n?", re.MULTILINE)
EXPECTATION = re.compile(
    r"expected-(?P<severity>error|note|remark|warning)(?P<is_regex>-re)? *"
    r"(?:@(?P<place>[+-]\d+|above|below|unknown))? *\{\{(?P<words>.*)\}\}\s*$"
)


@dataclass(frozen=True)
class Diagnostic:
    severity: str
    message: str
    position: str | None = None
    """`file:line:column`"""

    @staticmethod
    def about(source: Source, severity: str, message: str) -> Diagnostic:
        """It is at the first place in `source` that the message names."""
        found = re.search(rf"{re.escape(source.name)}:\d+:\d+", message)
        return Diagnostic(
            severity, message.removeprefix(f"{found[0]}: " if found else ""), found and found[0]
        )

    @staticmethod
    def at(source: Source, offset: int, severity: str, message: str) -> Diagnostic:
        return Diagnostic.about(source, severity, source.point_at(offset, message))

    @property
    def line(self) -> int | None:
        return int(self.position.split(":")[-2]) if self.position else None

    def __str__(self) -> str:
        return f"{self.position or 'mlirnb'}: {self.severity}: {self.message}"


@dataclass(frozen=True)
class _Expectation:
    severity: str
    words: str
    is_regex: bool
    line: int | None
    offset: int
    """Of the comment itself."""

    @property
    def pattern(self) -> re.Pattern[str]:
        """In an `expected-error-re`, what stands in a further pair of double braces is a regular expression."""
        parts = re.split(r"\{\{(.*?)\}\}(?!\})", self.words) if self.is_regex else [self.words]
        return re.compile("".join(f"(?:{x})" if i % 2 else re.escape(x) for i, x in enumerate(parts)))

    def is_met_by(self, diagnostic: Diagnostic, *, in_any_words: bool) -> bool:
        # The excerpt may show the very comment.
        return (self.severity, self.line) == (diagnostic.severity, diagnostic.line) and (
            in_any_words or bool(self.pattern.search(EXCERPT.sub("", diagnostic.message)))
        )


def _expectations(source: Source) -> Iterator[_Expectation]:
    comments = (EXPECTATION.search(source.text, *line.span()) for line in re.finditer(".+", source.text))
    by_line = {source.line_and_column(found.start())[0]: found for found in comments if found}
    for own, found in by_line.items():
        place, line = found["place"] or "+0", own
        while place in ("above", "below") and line in by_line:
            line += 1 if place == "below" else -1
        line += int(place) if place[0] in "+-" else 0
        fields = found["severity"], found["words"], bool(found["is_regex"])
        yield _Expectation(*fields, None if place == "unknown" else line, found.start())


def mismatches(source: Source, diagnostics: Sequence[Diagnostic], mode: str) -> Iterator[Diagnostic]:
    """An error for each diagnostic that no comment expects, and for each comment that none fulfils."""
    by_lines, met = mode == "lines", set[Diagnostic]()
    for expected in _expectations(source):
        try:
            meeting = {found for found in diagnostics if expected.is_met_by(found, in_any_words=by_lines)}
        except re.error as error:
            yield Diagnostic.at(source, expected.offset, "error", f"invalid regex: {error.msg}")
            continue
        met |= meeting
        if not meeting and not (by_lines and expected.severity == "note"):
            complaint = f'expected {expected.severity} "{expected.words}" was not produced'
            yield Diagnostic.at(source, expected.offset, "error", complaint)
    for found in diagnostics:
        if found not in met and mode != "only-expected":
            yield Diagnostic("error", f"unexpected {found.severity}: {found.message}", found.position)
