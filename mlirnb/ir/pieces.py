"""Test files, in which `// -----` separates programs that have nothing to do with one another."""

import re
from collections.abc import Iterator

from mlirnb.ir.reading import read
from mlirnb.ir.source import Source
from mlirnb.support.errors import ParseError

MARKER = "// -----"
NOTHING_MORE = r"[^\S\n]*(?://.*)?$"


def split(source: Source, marker: str = MARKER) -> list[Source]:
    """Each piece counts its lines as the whole text does. Only blanks or a comment may follow a marker."""
    pieces, start = [], 0
    stops = re.finditer(rf"{re.escape(marker)}{NOTHING_MORE}\n?", source.text, re.MULTILINE)
    for stop, following in (*(found.span() for found in stops), (len(source.text), 0)):
        pieces.append(Source(source.text[start:stop], source.name, source.line_and_column(start)[0]))
        start = following
    return pieces


def near_misses(piece: Source, marker: str = MARKER) -> Iterator[int]:
    """Where a line holds a marker that is a character too short, or that goes on."""
    if len(marker) > 2:
        pattern = rf"^[^\S\n]*({re.escape(marker)}|{re.escape(marker[:-1])}[^\S\n]*$)"
        yield from (found.start(1) for found in re.finditer(pattern, piece.text, re.MULTILINE))


def is_fault_of_joining(source: Source, error: ParseError) -> bool:
    """Whether the piece that `error` points into would give no such error by itself."""
    position = re.match(rf"{re.escape(source.name)}:(\d+):\d+: .*", str(error))
    if not position:
        return False
    earlier = [piece for piece in split(source) if piece.line_and_column(0)[0] <= int(position[1])]
    try:
        read(earlier[-1])
    except ParseError as own:
        return not str(own).startswith(position[0])
    return True
