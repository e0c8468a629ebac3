"""One spelling for the dumps of a log: aliases are written out, and each large constant is kept once, aside."""

import re
from collections.abc import Mapping
from hashlib import sha1

HEXADECIMAL = re.compile(r'"0x[^"]{256,}+"')
LONG_LIST = re.compile(r"dense<\[[^>]{1000,}+>")
STAND_IN = re.compile(r'(?:"0x|dense<)\.\.\.\d+ characters #\w+\.\.\.[">]')
RESOURCE_USE = re.compile(r'dense_resource<("[^"]*"|[^>]*)>')
ALIAS_USES = [re.compile(rf"{sigil}[A-Za-z_][\w$-]*+(?![.<])") for sigil in "#!"]
SLOWNESS_OF_LISTS = 100
LONGEST_ALIAS = 10**6
"""Aliases of aliases can stand for more text than fits in memory."""

Resources = Mapping[str, str]


class Constants:
    def __init__(self) -> None:
        self._stand_ins: dict[str, str] = {}
        self._constants: dict[str, str] = {}

    def set_aside(self, text: str) -> str:
        return LONG_LIST.sub(self._stand_in, HEXADECIMAL.sub(self._stand_in, text))

    def _stand_in(self, match: re.Match[str]) -> str:
        constant = match[0]
        if (known := self._stand_ins.get(constant)) is None:
            opening, closing = ('"0x', '"') if constant.startswith('"') else ("dense<", ">")
            checksum = sha1(constant.encode()).hexdigest()[:12]
            known = f"{opening}...{len(constant)} characters #{checksum}...{closing}"
            self._stand_ins[constant], self._constants[known] = known, constant
        return known

    def size_in(self, text: str) -> int:
        """In hexadecimal digits, or in as many as take as long to parse."""
        found = (self._constants.get(stand_in, "") for stand_in in STAND_IN.findall(text))
        return sum(len(own) * (1 if own.startswith('"') else SLOWNESS_OF_LISTS) for own in found)

    def restored(self, text: str, opening: str = "") -> str:
        """With the constants that start so."""
        return STAND_IN.sub(
            lambda x: self._constants.get(x[0], x[0]) if x[0].startswith(opening) else x[0], text
        )


def with_resources(text: str, resources: Resources) -> str:
    """MLIR prints their data only after a whole program. This adds those that `text` uses."""
    names = dict.fromkeys(name.strip('"') for name in RESOURCE_USE.findall(text))
    entries = ",\n".join(f'      "{name}": {resources[name]}' for name in names if name in resources)
    section = "\n{-#\n  dialect_resources: {\n    builtin: {\n" + entries + "\n    }\n  }\n#-}\n"
    return text + section if entries else text


class Aliases:
    """A dump of a whole program numbers its aliases afresh, and one of a nested op has none."""

    def __init__(self, definitions: Mapping[str, str]) -> None:
        self._definitions, self._expansions = definitions, dict[str, str]()
        for name in definitions:  # In this order, each needs only those before it.
            self._expansion(name)

    def _expansion(self, name: str) -> str:
        if name not in self._expansions:
            self._expansions[name] = name
            text = self.expanded(self._definitions[name])
            is_location = text.startswith("loc(")
            if len(text) <= LONGEST_ALIAS:
                self._expansions[name] = text[4:-1] if is_location else text
            elif is_location:
                self._expansions[name] = "unknown"
        return self._expansions[name]

    def expanded(self, text: str) -> str:
        for pattern in ALIAS_USES if self._definitions else ():
            text = pattern.sub(self._replacement, text)
        return text

    def _replacement(self, use: re.Match[str]) -> str:
        if use[0] not in self._definitions:
            return use[0]
        text, start = use.string, use.start()
        if text[start - 4 : start] == "loc(":
            return self._expansion(use[0])
        # MLIR prints a quote within a string as \22.
        if text.count('"', text.rfind("\n", 0, start) + 1, start) % 2:
            return use[0]
        is_attribute = self._definitions[use[0]].startswith("loc(") and text[start - 2 : start] == "= "
        return f"loc({self._expansion(use[0])})" if is_attribute else self._expansion(use[0])
