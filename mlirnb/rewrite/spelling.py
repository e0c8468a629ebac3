"""The text of a pipeline, as MLIR spells it: `builtin.module(func.func(a, b{option=1,2 flag}))`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mlirnb.support.errors import PassError

NAME = re.compile(r"(?P<name>[\w.-]+)\s*(?P<opens>[({]?)")
OPTION = re.compile(r"(?P<key>[^\s=]+)(?P<equals>\s*=(\s+(?=[^\s=]+(\s|$)))?)?")
"""A space may follow `=`, unless the next option follows that, as after an empty value."""
TOKEN = re.compile(r""""[^"]*"|'[^']*'|,\s*|\s+|.""", re.DOTALL)
BRACKETS = {"{": 1, "(": 1, "}": -1, ")": -1}
WRAPPINGS = ('""', "''", "{}")


@dataclass(frozen=True)
class Item:
    """One pass of a pipeline."""

    name: str
    options: str = ""
    anchors: tuple[str, ...] = ()
    """The names of the ops that it is nested in, from the outermost."""

    def __str__(self) -> str:
        text = f"{self.name}{{{self.options}}}" if self.options else self.name
        return "".join(f"{anchor}(" for anchor in self.anchors) + text + ")" * len(self.anchors)


def _outside_brackets(text: str, start: int) -> Iterator[re.Match[str]]:
    """The tokens from `start` on that leave no bracket open. A quoted string is one token."""
    depth = 0
    for token in TOKEN.finditer(text, start):
        depth += BRACKETS.get(token[0], 0)
        if depth <= 0:
            yield token


def options_in(text: str) -> Iterator[tuple[str, str]]:
    """Each option's name, and its value without the quotes or braces around it. A flag has an empty one."""
    position = 0
    while option := OPTION.search(text, position):
        start = position = option.end()
        if option["equals"]:
            spaces = (token.start() for token in _outside_brackets(text, start) if token[0].isspace())
            position = next(spaces, len(text))
        value = text[start:position]
        yield option["key"], value[1:-1] if value[:1] + value[1:][-1:] in WRAPPINGS else value


def items_in(text: str) -> Iterator[Item]:
    def error(expected: str) -> PassError:
        return PassError(
            f"expected {expected} in this pipeline:\n  {' '.join(text.splitlines())}\n  {' ' * position}^"
        )

    position = 0
    anchors: list[str] = []
    while rest := text[position:].lstrip():
        position = len(text) - len(rest)
        if rest[0] == ",":
            position += 1
            continue
        if rest[0] == ")" and anchors:
            position += 1
            anchors.pop()
            continue
        if not (item := NAME.match(text, position)):
            raise error("the name of a pass")
        if item["opens"] == "(":
            if "." not in item["name"] and item["name"] != "any":
                raise error("builtin.module(…) or func.func(…); options go in braces")
            position = item.end()
            anchors.append(item["name"])
            continue
        position, options = item.start("opens"), ""
        if item["opens"]:
            if not (closing := next(_outside_brackets(text, position), None)) or closing[0] != "}":
                raise error("'}' after the options")
            position, options = closing.end(), text[item.end() : closing.start()]
        if text[position:].lstrip()[:1] not in ("", ",", ")"):
            raise error("',' between passes")
        yield Item(item["name"], options.strip(), tuple(anchors))
    if anchors:
        raise error("')'")
