"""A program as a tree of texts: modules and their like hold members, and a function is a leaf."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

MODULE = "builtin.module"
NAME = r'"(?:[^"\\\n]|\\.)*"|[\w$.-]+'
KIND = re.compile(r'"?([\w$.]*)')
SYMBOL = re.compile(rf'[\w$.]+(?: [a-z_]+)* @({NAME})|"[^\n]*?\bsym_name = ({NAME})')
REFERENCE = re.compile(rf"@({NAME})")
MEMBER_START = re.compile(r"\n(?=  [^\s}\])^])")
HOLDS_VALUES = re.compile(r"\n(?:  %|\^)")
HOLDS_SYMBOLS = re.compile(r'\n  (?:[\w$.]+(?: [a-z_]+)* @.*|".*\bsym_name = .*|"?builtin\.module.*)\{\n')

Place = tuple[int, ...]
"""The position of a member in the program, then of one in that member, and so on."""


@dataclass(frozen=True, eq=False)
class Piece:
    """One op, with no indentation of its own."""

    head: str
    """All of its text, unless it has a `tail`."""
    members: tuple[Piece, ...] = ()
    tail: str = ""

    @cached_property
    def kind(self) -> str:
        name = (KIND.match(self.head) or [""] * 2)[1]
        return MODULE if name == "module" else name

    @cached_property
    def symbol(self) -> str | None:
        found = SYMBOL.match(self.head)
        if not found and self.is_generic:
            found = SYMBOL.match('"' + (self.tail or self.head).rstrip().rpartition("\n")[2])
        return (found[1] or found[2]).strip('"') if found else None

    @property
    def name(self) -> str:
        return self.symbol or self.kind

    @property
    def is_generic(self) -> bool:
        return self.head.startswith('"')

    @property
    def title(self) -> str:
        kind = "module" if self.kind == MODULE else self.kind
        return f"{kind} @{self.symbol}" if self.symbol else kind

    @property
    def hollow(self) -> str:
        """Its text without its members. In generic form, an empty block needs a label."""
        needs_label = self.tail and self.is_generic and self.head.endswith("{\n")
        return self.head + ("^bb0:\n" if needs_label else "") + self.tail

    @cached_property
    def line_count(self) -> int:
        return self.head.count("\n") + bool(self.tail) + sum(member.line_count for member in self.members)

    @cached_property
    def references(self) -> frozenset[str]:
        """The symbols that it uses."""
        own = {name.strip('"') for name in REFERENCE.findall(self.head)} - {self.symbol}
        return frozenset(own.union(*(member.references for member in self.members)))

    @cached_property
    def symbols(self) -> frozenset[str]:
        """Those that it defines, at any depth."""
        return frozenset({self.symbol or ""}.union(*(member.symbols for member in self.members)) - {""})

    def walk(self, place: Place = ()) -> Iterator[tuple[Place, Piece]]:
        yield place, self
        for position, member in enumerate(self.members):
            yield from member.walk((*place, position))

    def text(self, holder: str = MODULE) -> str:
        """Only inside a module may another leave out its dialect."""
        head = self.head
        if self.kind == MODULE and holder != MODULE and head.startswith("module"):
            head = f"builtin.{head}"
        body = "".join(member.text(self.kind) for member in self.members)
        return head + (body and "  " + body[:-1].replace("\n", "\n  ") + "\n") + self.tail


NOTHING = Piece("")
"""Stands where a member is left out, so that the others keep their places."""
EMPTY = Piece("module {\n", (), "}\n")


class Cutter:
    """Most of a log repeats itself, so each text is cut up and kept once."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, int], Piece] = {}

    def piece(self, text: str, *, is_member: bool = False) -> Piece:
        key = len(text), hash(text)
        if key not in self._known:
            self._known[key] = self._cut(text[2:].replace("\n  ", "\n") + "\n" if is_member else text)
        return self._known[key]

    def _cut(self, text: str) -> Piece:
        whole = Piece(text.removeprefix("builtin.") if text.startswith(MODULE) else text)
        body, _, tail = whole.head[:-1].rpartition("\n")
        holds_members = whole.kind == MODULE or (not HOLDS_VALUES.search(text) and HOLDS_SYMBOLS.search(text))
        if not (holds_members and tail.startswith("}")):
            return whole
        head, *members = MEMBER_START.split(body)
        return Piece(
            f"{head}\n", tuple(self.piece(member, is_member=True) for member in members), f"{tail}\n"
        )


def edited(piece: Piece, edits: Sequence[tuple[Place, Piece]]) -> Piece:
    """With each piece put in its place, in turn. A place past the last member adds one."""
    inner: dict[int, list[tuple[Place, Piece]]] = defaultdict(list)
    for place, new in reversed(edits):
        if not place:
            piece = new
            break
        inner[place[0]].append((place[1:], new))
    if not inner:
        return piece
    members = [*piece.members, *[NOTHING] * (max(inner) + 1 - len(piece.members))]
    for position, own in inner.items():
        members[position] = edited(members[position], own[::-1])
    return replace(piece, members=tuple(members))
