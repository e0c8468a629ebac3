"""Which value or block each name in a text stands for. It goes by braces alone, and so suits any dialect."""

import re
from dataclasses import dataclass, field

NAME_OR_STRING = re.compile(r'("[^"\n]*"|%[\w$.-]+|\^[\w$.-]+|distinct\[\d+\])')
RESULTS = re.compile(r"\s*(?:%[\w$.-]+(?::\d+)?(?:, | = ))+")
PREDECESSORS = re.compile(r":  // .*")


@dataclass(eq=False, slots=True)
class Value:
    name: str
    function: object
    """The outermost region around it that has any values."""
    home: "TextLine | None" = None


@dataclass(eq=False, slots=True)
class TextLine:
    around: list[str]
    """The text before each of its values, and after the last."""
    values: list[Value] = field(default_factory=list)
    comment: str = ""

    def defined(self) -> list[Value]:
        return [value for value in self.values if value.home is self]

    def text(self, names: dict[Value, str]) -> str:
        named = (names.get(value, value.name) + text for value, text in zip(self.values, self.around[1:]))
        return self.around[0] + "".join(named)


def _split(text: str) -> tuple[list[str], list[str]]:
    around, names = [""], list[str]()
    for number, part in enumerate(NAME_OR_STRING.split(text)):
        if number % 2 and part[0] != '"':
            names.append(part)
            around.append("")
        else:
            around[-1] += part
    return around, names


def lines_of(text: str) -> list[TextLine]:
    """Regions that are not inside each other may use a name for different values."""
    lines, scopes = list[TextLine](), [dict[str, Value]()]
    for whole in text.splitlines():
        code = PREDECESSORS.sub(":", whole) if ":  // " in whole else whole
        around, names = _split(code)
        lines.append(line := TextLine(around, comment=whole[len(code) :]))
        first = code.lstrip()[:1]
        if first == "}" and len(scopes) > 1:
            scopes.pop()
        own, opens = scopes[-1], code.endswith("{")
        scopes += [{}] * opens
        results = (RESULTS.match(code) or [""])[0].count("%")
        for number, name in enumerate(names):
            visible = [own] if name[0] == "^" else reversed(scopes)
            value = next((scope[name] for scope in visible if name in scope), None)
            is_argument = value is None and opens and number >= results and name[0] == "%"
            if value is None:
                scope = scopes[0] if name[0] == "d" else scopes[-1] if is_argument else own
                outer = next((next(iter(x.values())).function for x in scopes[1:] if x), object())
                value = scope[name] = Value(name, outer)
            if value.home is None and (number < results or first == "^" or is_argument or name[0] == "d"):
                value.home = line
            line.values.append(value)
    return lines
