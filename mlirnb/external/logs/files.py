"""Finding the dumps that `--mlir-print-ir-after-all` and its kin wrote, among whatever else a tool printed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mlirnb.external.logs.pieces import MODULE, Cutter, Piece
from mlirnb.external.logs.spelling import Aliases, Constants, Resources
from mlirnb.support.errors import ParseError, PassError
from mlirnb.support.text import shortened

MARK = "-// IR Dump "
CHUNK = 2**22
HEADER = re.compile(
    r"(?P<when>Before|After) (?P<class>.+?)(?P<failed> Failed)?"
    r"(?: \((?P<name>[^()\s]*)\)|(?<!:): (?P<newer_name>[^\s{]*)(?:\{.*\})?)?"
    r"(?P<scope> \('[^']*' operation.*\))? +//-+ //"
)
BROKEN_LIST = re.compile(r"\[\n(?:    .*\n)*+\](?=>)")
"""IREE prints some attributes on several lines, whatever the indentation around them."""
PREAMBLE = re.compile(r"(?:[#!].*\n|//.*\n|\n)*+")
LAST_LINE = re.compile(r"\n\}(?:.*[^{\n])?\n")
TRAILER = re.compile(r"(?:[#!].*\n)*+(?:\n*\{-#\n(?P<resources>(?: .*\n|\n)*+)(?P<end>#-\}\n)?)?")
DEFINITION = re.compile(r"^([#!][\w$-]+) = (.*)", re.MULTILINE)
RESOURCE = re.compile(r'^ +"?(.+?)"?: ("0x.*"),?$', re.MULTILINE)
DIAGNOSTIC = re.compile(r"^(?:.*: )?error: .*|^LLVM ERROR: .*|^.*Assertion .* failed.*", re.MULTILINE)
CRASH = re.compile(r"^(?:Stack dump|PLEASE submit a bug report|Please report issues to|LLVM ERROR)", re.M)
COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class Body:
    piece: Piece | None
    """`None` if it is cut off."""
    resources: Resources = field(default_factory=dict)
    is_whole: bool = False
    """Whether it is printed as only a whole program is: with aliases, resources or one more empty line."""
    rest: str = ""
    """What else the tool wrote before the next dump."""


@dataclass(frozen=True, eq=False)
class Dump:
    pass_name: str
    is_after: bool
    piece: Piece
    resources: Resources
    is_whole: bool
    folders: tuple[str, ...]
    """In a tree of files, one for the op and one for each op around it."""


def _sections(path: Path) -> Iterator[str]:
    """What comes before the first header, and then each from its header on."""
    parts = list[str]()
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while chunk := file.read(CHUNK) + file.readline():
            # Copying brings no-break spaces. MLIR itself escapes them.
            *ended, last = chunk.replace("\N{NO-BREAK SPACE}", " ").split(MARK)
            for part in ended:
                yield "".join([*parts, part])
                parts = []
            parts.append(last)
    yield "".join(parts)


def _as_printed(text: str) -> str:
    if " \n" in text or "\t\n" in text:
        text = "\n".join(line.rstrip() for line in text.split("\n"))
    if "\n]>" in text:
        text = BROKEN_LIST.sub(lambda lines: "[" + " ".join(lines[0][1:-1].split()) + "]", text)
    return text if text.endswith("\n") else f"{text}\n"


def _end_of_op(text: str, start: int) -> int | None:
    line = text[start : text.find("\n", start) + 1]
    if line.endswith("{\n"):
        last = LAST_LINE.search(text, start)
        line = line + last[0] if last else ""
        end = last.end() if last else None
    else:
        end = start + len(line) if text.startswith("\n", start + len(line)) or line.endswith("}\n") else None
    bare = "".join(line.split('"')[::2])
    return end if bare.count("(") == bare.count(")") else None


def _place_in_tree(path: Path) -> list[int]:
    """A file's name starts with a count for each level. One that has not begun is -1, printed unsigned."""
    counts = map(int, re.findall(r"\d+", (re.match(r"(?:\d+_)*", path.name) or [""])[0]))
    return [-1 if count >= 2**31 else count for count in counts]


class Log:
    def __init__(self, path: Path) -> None:
        self.constants, self._cutter = Constants(), Cutter()
        self._bodies: dict[tuple[int, int], Body] = {}
        self._aliases = Aliases({})
        self._errors: list[str] = []
        self.dumps: list[Dump] = []
        self.failed: list[Dump] = []
        """What passes left as they failed, which need not be valid."""
        self.error: PassError | None = None
        for file in sorted(sorted(path.rglob("*.mlir")), key=_place_in_tree) if path.is_dir() else [path]:
            folders = file.parent.relative_to(path).parts if path.is_dir() else ()
            sections = _sections(file)
            self._note_errors(_as_printed(next(sections)[-CHUNK:]))
            for section in sections:
                self._add(self.constants.set_aside(section), folders)
        if not (self.dumps or self.error):
            raise ParseError(
                f"{path} holds no IR dump in UTF-8; make one with mlir-opt --mlir-print-ir-after-all 2> FILE"
            )

    def body_of(self, text: str) -> Body:
        """Of a program that comes from elsewhere."""
        return self._body(_as_printed(self.constants.set_aside(text)))

    def _add(self, section: str, folders: tuple[str, ...]) -> None:
        line, _, text = _as_printed(section).partition("\n")
        if not (header := HEADER.match(line)):
            if not text:
                self._fail("the log is cut off in the header of a dump")
            return
        name = header["name"] or header["newer_name"] or header["class"].partition("<")[0].rpartition("::")[2]
        key, when = (len(text), hash(text)), header["when"].lower()
        if key not in self._bodies:
            self._bodies[key] = self._body(text)
        body = self._bodies[key]
        if header["failed"]:
            self._fail(f"the log says that {name} failed")
        self._errors.clear()
        self._note_errors(body.rest)
        if body.piece is None:
            self._fail(f"the log is cut off in the dump {when} {name}")
            return
        is_whole = bool(header["scope"]) or (body.is_whole and body.piece.kind == MODULE)
        dump = Dump(name, when == "after", body.piece, body.resources, is_whole, folders)
        (self.failed if header["failed"] else self.dumps).append(dump)
        if CRASH.search(body.rest):
            self._fail(f"the log says that the tool crashed {'after' if dump.is_after else 'in'} {name}")

    def _note_errors(self, text: str) -> None:
        self._errors += (shortened(line, 300) for line in DIAGNOSTIC.findall(COLOUR.sub("", text))[:3])

    def _fail(self, message: str) -> None:
        self.error = self.error or PassError("\n".join([message, *self._errors]))

    def _body(self, text: str) -> Body:
        start = len((PREAMBLE.match(text) or [""])[0])
        end = _end_of_op(text, start)
        trailer = TRAILER.match(text, end) if end else None
        if not trailer or (trailer["resources"] is not None and not trailer["end"]):
            return Body(None, rest=text[-2000:])
        definitions = dict(DEFINITION.findall(text[:start] + trailer[0]))
        if definitions:
            self._aliases = Aliases(definitions)
        piece = self._cutter.piece(self._aliases.expanded(text[start:end]))
        rest = text[trailer.end() :]
        is_whole = bool(definitions or trailer[0]) or rest.startswith("\n\n")
        return Body(piece, dict(RESOURCE.findall(trailer["resources"] or "")), is_whole, rest)
