"""A sentence for a type, made from its text. That may be cut short, or name aliases, so it is not parsed."""

import re
from collections.abc import Callable
from functools import lru_cache

from mlirnb.glossary.ops import from_docstring, unknown
from mlirnb.glossary.tables import table
from mlirnb.ir.registry import dialect_named, dialect_names
from mlirnb.support.errors import counted

Match = re.Match[str]
SIGNEDNESS = {"": "integer", "s": "signed integer", "u": "unsigned integer"}
INTEGER = r"(?P<sign>[su]?)i(?P<width>\d{1,8})"
SHAPED = r"(?P<shape>(?:(?:\d{1,19}|[?*]|\[\d{1,19}\])x)*)(?P<element>[!\w.]+)(?P<rest>.*)"
QUANTIZED = r"!quant\.uniform<(?P<storage>\w+)(?:<[^>]*>)?:\s*\w+"


def _noun(element: str) -> str:
    """For one element of a tensor, a memref or a vector."""
    if element in table("types")["nouns"]:
        return table("types")["nouns"][element]
    if integer := re.fullmatch(INTEGER, element):
        return f"{integer['width']}-bit {SIGNEDNESS[integer['sign']]}"
    if real := re.fullmatch(r"f(\d+)", element):
        return f"{real[1]}-bit float"
    return f"{element} value"


def _contents(type_: Match) -> str:
    sizes, noun = type_["shape"].split("x")[:-1], _noun(type_["element"])
    if sizes == ["*"]:
        return f"{noun}s, whose rank and sizes are known only at run time"
    if not sizes:
        return f"one {noun}, with no axes: its shape is ()"
    if sizes == ["1"]:
        return f"one {noun}"
    text = f"{'×'.join(sizes)} {noun}s"
    if "?" in sizes:
        return f"{text}, where ? is a size known only at run time"
    if "[" in type_["shape"]:
        return f"{text}, where a size in [] is multiplied by the processor's vscale"
    return text


def _tensor(type_: Match) -> str:
    return f"An array that never changes, of {_contents(type_)}.{_encoding(_after_element(type_))}"


def _encoding(rest: str) -> str:
    if re.match(r", *#stablehlo\.bounds", rest):
        return " The bounds say how large each such size may be."
    return " What follows the comma is an encoding, such as a sparse format." if rest.startswith(",") else ""


def _after_element(type_: Match) -> str:
    """Without the element's own parameters, as in `complex<f32>`."""
    return re.sub(r"^<(?:[^<>]|<[^<>]*>)*>", "", type_["rest"])


def _layout(rest: str) -> str:
    if strided := re.match(r", *strided<\[([^]]*)\](?:, *offset: *([-?\d]+))?", rest):
        strides, offset = strided[1], strided[2] or "0"
        return f" Counted in elements, its strides are [{strides}] and it starts at {offset}."
    if re.match(r", *(?:affine_map|#map)", rest):
        return " The map says where in memory each element lies."
    if space := re.match(r", *(\d+)", rest):
        return f" It is in memory space {space[1]}."
    return ""


def _memref(type_: Match) -> str:
    return f"A buffer in memory, like a NumPy array, of {_contents(type_)}.{_layout(_after_element(type_))}"


def _vector(type_: Match) -> str:
    return f"A value for SIMD registers, worked on all at once, of {_contents(type_)}."


def _integer(type_: Match) -> str:
    width, sign = int(type_["width"]), type_["sign"]
    if type_[0] == "i1":
        return "One bit, used as a boolean: true or false."
    start = f"An integer of {counted(width, 'bit')}"
    if not sign:
        return f"{start}. It has no sign of its own: each op reads it as signed or as unsigned."
    kind = "unsigned" if sign == "u" else "signed"
    if not 0 < width <= 32:
        return f"{start}, {kind}."
    least = 0 if sign == "u" else -(2 ** (width - 1))
    return f"{start}, {kind}: from {least:,} to {least + 2**width - 1:,}."


def _small_float(type_: Match) -> str:
    bits = f"{type_['exponent']} for the exponent and {type_['fraction']} for the fraction"
    lacks = [
        *(["sign"] if type_["flags"] == "FNU" else []),
        *(["infinity"] if type_["flags"] else []),
        *(["NaN"] if int(type_["width"]) < 8 else []),
        *(["-0"] if type_["flags"] == "FNUZ" else []),
    ]
    ending = f" It has no {' and no '.join(lacks)}." if lacks else ""
    return f"A float of only {type_['width']} bits, with {bits}.{ending}"


def _quantized(type_: Match) -> str:
    stored = f"A real number stored as an integer q of type {type_['storage']}"
    zero = int(type_["zero"] or 0)
    shifted = f"(q {'-' if zero > 0 else '+'} {abs(zero)})" if zero else "q"
    return f"{stored}. It stands for {shifted} * {float(type_['scale']):g}."


RULES: dict[str, Callable[[Match], str]] = {
    rf"tensor<{SHAPED}": _tensor,
    rf"memref<{SHAPED}": _memref,
    rf"vector<{SHAPED}": _vector,
    INTEGER: _integer,
    r"f(?P<width>[468])E(?P<exponent>\d)M(?P<fraction>\d)(?:B11)?(?P<flags>FN|FNU|FNUZ|)": _small_float,
    r"complex<(\w+)>": lambda type_: f"A complex number whose two parts are {_noun(type_[1])}s.",
    r"!tosa\.shape<(\d{1,9})>": lambda type_: (
        f"A list of {counted(int(type_[1]), 'integer')} that a TOSA op takes as sizes or positions."
    ),
    rf"{QUANTIZED},\s*(?P<scale>\d+\.?\d*(?:[eE][-+]?\d+)?)(?::(?P<zero>-?\d{{1,19}}))?>": _quantized,
    r"\(.*\) *->.+": lambda type_: "The type of a function: what it takes, then after -> what it gives.",
}
"""By the text that each describes."""


@lru_cache(maxsize=4096)
def _own_sentence(text: str) -> str | None:
    """For the types of our dialects, which unlike a user's never change."""
    for form, sentence in RULES.items():
        if type_ := re.fullmatch(form, text):
            return sentence(type_)
    return table("types")["sentences"].get(text.partition("<")[0])


def describe_type(text: str) -> str:
    """`text` is a type as a listing has it. Empty if it is none."""
    text = text.strip()
    if sentence := _own_sentence(text):
        return sentence
    name = text.partition("<")[0]
    parts = re.fullmatch(r"!(\w+)(\.[\w.$]+)?", name)
    if not parts:
        return ""
    if not parts[2] and name == text:
        return "A short name for a type that is spelt out elsewhere."
    dialect = parts[1]
    if dialect in dialect_names():
        for cls in dialect_named(dialect).attributes:
            if f"!{cls.name}" == name:
                return from_docstring(cls, "type", dialect)
    return unknown("type", dialect)
