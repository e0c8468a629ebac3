"""The reader's own message, for a failure that no rule explains: in plain words, and at the right place."""

import re

from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.mistakes.scene import BETWEEN_OPS, VALUE, Mistake, Scene
from mlirnb.support.text import shortened

# fmt: off
REWORDED = {
    f"^{BETWEEN_OPS}": "expected an operation or '}'",
    r"^Expected suffix identifier after .*": "a name must follow this sign, with no space, in ASCII letters or digits",
    r"^Expected three consecutive .*": "unexpected '.'",
    r"^End of file reached before closing string.*":
        r'this string needs a closing " on its line, and only the escapes \\\\, \\", \\n, \\t and \\XX',
    r"^@ identifier expected .*|^Unexpected end of file after @.*": "a name that starts with a letter must follow @",
    r"^expect symbol name": "expected a name such as @f",
    r"^operand expected|^Expected an operand": "expected a value such as %0",
    r"^(?:type expected|Expected shape type|Expected vector element type)": "expected a type such as f32",
    r"^expected (\d+) operand types but had (\d+)": r"each value needs one type (values: \2, types: \1)",
    r"^Expected SSA value tuple size": "expected '=' and an op after the name, or a number of results",
    r"^function type expected": "expected a type such as (f32, f32) -> f32",
    r"^attribute expected": "expected a number, a string or another attribute",
    r"^Expected region": "expected '{'",
    r"^Expected bare-id or string-literal .*": "expected the name of an attribute",
    r"^function type signature expected": "expected ':' and the op's type",
    r"^after attribute alias name": "expected '='",
    r"^(?![Ee]xpected)(.{1,40}) expected\b": r"expected \1",
    r"(?<=')(?=after )": " ",
    r"(?<!\.)[.!]$": "",
}
"""xDSL's messages, some of which are only half a sentence."""

FORM = {
    r"\|[^|]*\||\{\}": "",
    r"\{\w+\}": "{ … }",
    r"!!": "(types) -> types",
    r"!\(?\w+\)?": "type",
    r"#callee": "@callee",
    r"#(\w+)": r"\1",
    r"&(\w+)|%(\w+)[/?]\w*": r"%\1\2",
    r" +": " ",
}
"""From an op's assembly format to how it looks, without the optional parts."""
# fmt: on

NEXT_OP = rf"\Z|\}}|\^|{VALUE}(?::\d+|(?:, *{VALUE})*) *=|return\b|\w+\.\w"


def _rewritten(text: str, table: dict[str, str]) -> str:
    for pattern, replacement in table.items():
        text = re.sub(pattern, replacement, text)
    return text


def _form(op_name: str) -> str:
    assembly_format = DECLARATIONS[op_name].assembly_format if op_name in DECLARATIONS else None
    if not isinstance(assembly_format, str) or re.search(r"[$^]", assembly_format):
        return ""
    form = _rewritten(assembly_format, FORM).strip()
    space = "" if assembly_format.startswith("(") else " "
    return f"\nIts form is: {op_name}{space}{form}" if "%" in form else ""


def _found(scene: Scene) -> str:
    token = scene.ahead(r'"[^"]*"|[%@#!^]?[\w$.]+|->|\S')
    return f"`{shortened(scene.text[slice(*token.span())], 30)}`" if token else "the end of the text"


def plainly(scene: Scene) -> Mistake:
    headline, newline, details = scene.message.partition("\n")
    headline = _rewritten(headline, REWORDED)
    headline = re.sub(r"^[A-Z](?=[a-z])", lambda first: first[0].lower(), headline)
    if scene.is_stray_word:
        return Mistake(scene.at, f"{_found(scene)} is unexpected, since the op ends before it")
    if not scene.failure.is_syntax or not headline.startswith("expected") or ", got" in headline:
        return Mistake(scene.at, headline + newline + details)
    is_between_ops = headline.startswith("expected an operation")
    form = "" if is_between_ops else _form(scene.failure.op_name)
    # An op that stops short makes the reader stumble over the next one, or over the `=` after its name.
    first = scene.line_start + len(scene.indentation(scene.at))
    stumbled = scene.ahead(rf"(?:{VALUE} *(?==))?", first)
    is_next = stumbled and scene.at in stumbled.span() and first > scene.failure.op_start
    if not is_between_ops and ((is_next and scene.ahead(NEXT_OP, first)) or scene.at == len(scene.text)):
        headline = re.sub("^expected ':'(?! and)", "expected ':' and a type", headline)
        return Mistake(
            scene.end_before(first if is_next else scene.at), f"the line ends too soon: {headline}{form}"
        )
    return Mistake(scene.at, f"{headline}, but found {_found(scene)}{form}")
