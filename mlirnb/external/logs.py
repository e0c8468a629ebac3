"""Finding the dumps that `--mlir-print-ir-after-all` and its kin wrote, and making whole modules of them."""

from __future__ import annotations

import mmap
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent

from mlirnb.support.errors import ParseError

MARKED_LINE = re.compile(rb"IR(?: |\xc2\xa0)Dump[^\r\n]*")
HEADER = re.compile(r"// -+// IR Dump (Before|After) (\S+)(?::)?( Failed)?(?: \(?([\w-]+)[^'()]*\)?)?")
FIRST_OP = re.compile(rb"^[^#!\s/].*", re.MULTILINE)
SYMBOL = re.compile(r'sym_name = ("[^"]*")|@("[^"]*"|[\w$.-]+)')
WHOLE_OP = re.compile(r"^[^#!\s/].*\{\n(?:.*\n)*?\}.*\n|^[^#!\s/].*\n", re.MULTILINE)
TRAILER = re.compile(r"(?:\s*(?:#loc.*|\{-#(?:.*\n)*?#-\})\n)*")
MEMBER = re.compile(r"^  [^\s}].*\n(?:(?:   |  \^|  \}).*\n|\n)*", re.MULTILINE)
MODULE = ("module", '"builtin.module"', "builtin.module")


def _as_printed(data: bytes) -> bytes:
    """Undoes what copying does: other line ends, and no-break spaces. MLIR itself escapes both in its strings."""
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace("\N{NO-BREAK SPACE}".encode(), b" ")


def _symbol(line: str) -> str:
    found = SYMBOL.search(line)
    return (found[1] or found[2]).strip('"') if found else line


@dataclass(frozen=True)
class Dump:
    """Where one lies. Its text is read only when it is needed."""

    path: Path
    start: int
    stop: int
    pass_name: str
    is_after: bool
    has_failed: bool
    symbol: str | None
    """The function that it shows, or `None` for the whole module."""
    checksum: int

    def text(self) -> str:
        """Without whatever else the tool wrote after it."""
        with self.path.open("rb") as file:
            file.seek(self.start)
            data = _as_printed(file.read(self.stop - self.start))
        if zlib.crc32(data) != self.checksum:
            raise ParseError(f"{self.path} has changed since it was loaded; load it again")
        text = "".join(line.rstrip() + "\n" for line in data.decode(errors="replace").split("\n")[1:])
        op = WHOLE_OP.search(text)
        trailer = TRAILER.match(text, op.end()) if op else None
        return text[: trailer.end()] if trailer else text


def _dumps_in(path: Path) -> Iterator[Dump]:
    if not path.stat().st_size:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        headers, position = [], 0
        for marked in MARKED_LINE.finditer(data):
            start = max(position, *(data.rfind(end, position, marked.start()) + 1 for end in (b"\n", b"\r")))
            position = marked.end()
            if header := HEADER.search(_as_printed(data[start:position]).decode(errors="replace")):
                headers.append((header, start, position))
        for (header, _, start), stop in zip(headers, [*(start for _, start, _ in headers[1:]), len(data)]):
            body = _as_printed(data[start:stop])
            line = (FIRST_OP.search(body) or [b""])[0].decode(errors="replace")
            symbol = None if line.startswith(MODULE) else _symbol(line)
            name, is_after = header[4] or header[2], header[1] == "After"
            yield Dump(path, start, stop, name, is_after, bool(header[3]), symbol, zlib.crc32(body))


def _place_in_tree(path: Path) -> list[int]:
    """A file's name starts with a count for each level. One that has not begun is -1, printed unsigned."""
    counts = map(int, re.findall(r"\d+", (re.match(r"(?:\d+_)*", path.name) or [""])[0]))
    return [-1 if count >= 2**31 else count for count in counts]


def find_dumps(path: Path) -> list[Dump]:
    files = sorted(sorted(path.rglob("*.mlir")), key=_place_in_tree) if path.is_dir() else [path]
    if dumps := [dump for file in files for dump in _dumps_in(file)]:
        return dumps
    raise ParseError(
        f"{path} holds no IR dump in UTF-8; make one with mlir-opt --mlir-print-ir-after-all 2> FILE"
    )


def assembled(module: str, functions: Sequence[Dump]) -> str:
    """`module` with these versions of its functions."""
    newer = {dump.symbol: indent(dump.text(), "  ") for dump in functions}
    if not newer:
        return module
    op = WHOLE_OP.search(module)
    start, stop = (op.start(), module.rindex("\n}", 0, op.end()) + 1) if op and "\n}" in op[0] else (0, 0)
    body = MEMBER.sub(
        lambda member: newer.pop(_symbol(member[0].partition("\n")[0]), member[0]), module[start:stop]
    )
    return "".join([module[:start], body, *newer.values(), module[stop:]])
