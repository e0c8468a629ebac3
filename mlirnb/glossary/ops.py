"""A sentence for each op: a row of a table, one made by a rule from its name, or its class's docstring."""

import re
from functools import cache

from mlirnb.dialects.linalg.named import NAMED
from mlirnb.glossary.tables import table
from mlirnb.ir.registry import op_types
from mlirnb.support.text import shortened

LONGEST_SENTENCE = 200
SHORT_FORMS = {
    "module": "builtin.module",
    "return": "func.return",
    "call": "func.call",
    "call_indirect": "func.call_indirect",
    "constant": "func.constant",
}
AXES = {"n": "batch", "g": "group", "c": "channel", "d": "depth", "h": "height", "w": "width"}
POOLED = {"sum": "sum", "max": "maximum", "min": "minimum"}

CONVOLUTION = re.compile(
    r"linalg\.(?P<depthwise>depthwise_)?conv_(?P<rank>\d)d(?:_(?P<input>[a-z]+)_(?P<filter>[a-z]+))?(?P<q>_q)?"
)
POOLING = re.compile(r"linalg\.pooling_(?P<input>[a-z]+)_(?P<kind>sum|max|min)(?P<unsigned>_unsigned)?")


def _axes(layout: str) -> str:
    return f"({', '.join(AXES[letter] for letter in layout)})"


def _convolution(name: re.Match[str]) -> str:
    start = f"Adds to outs a {name['rank']}-D convolution"
    if not name["input"]:
        return f"{start}: the weighted sum of each window, as the filter slides."
    if name["q"]:
        subject = "each integer channel alone" if name["depthwise"] else "integers"
        return f"{start} of {subject}, less their zero points."
    if name["depthwise"]:
        return f"{start} of each channel alone, in a {_axes(name['input'])} input."
    return f"{start} of a {_axes(name['input'])} input with {name['filter'].upper()} filters."


def _pooling(name: re.Match[str]) -> str:
    kind = f"unsigned {POOLED[name['kind']]}" if name["unsigned"] else POOLED[name["kind"]]
    return f"The {kind} of each window of a {_axes(name['input'])} input, starting from outs."


@cache
def op_sentences() -> dict[str, str]:
    """By the op's full name."""
    groups = table("ops") | table("scripts") | table("llvm") | table("stablehlo")["ops"]
    sentences = {f"{prefix}.{op}": text for prefix, ops in groups.items() for op, text in ops.items()}
    for family, sentence in ((CONVOLUTION, _convolution), (POOLING, _pooling)):
        sentences |= {name: sentence(match) for name in NAMED if (match := family.fullmatch(name))}
    return sentences


def unknown(kind: str, dialect: str) -> str:
    """For an op or a type of `dialect` that has no sentence."""
    purpose = table("dialects").get(dialect)
    if purpose is None:
        return f"mlirnb does not know this {kind}, or its dialect, {dialect}."
    return f"mlirnb does not know this {kind}. Its dialect, {dialect}, is for {purpose}."


def from_docstring(cls: type, kind: str, dialect: str) -> str:
    """Its first paragraph. A base class's would describe something else."""
    paragraph = (vars(cls).get("__doc__") or "").strip()
    sentence = " ".join(re.split(r"\n\s*\n", paragraph)[0].split())
    if not sentence:
        return f"This {kind} belongs to the dialect {dialect}. A docstring on its class would show here."
    return shortened(sentence, LONGEST_SENTENCE)


def describe_op(name: str) -> str:
    """`name` is as a listing has it: in full, in a short form or in quotes. Empty if it is no op's name."""
    name = name.strip('"')
    if sentence := op_sentences().get(SHORT_FORMS.get(name, name)):
        return sentence
    parts = re.fullmatch(r"(\w+)\.[\w.$]+", name)
    if not parts:
        return ""
    return from_docstring(op_types()[name], "op", parts[1]) if name in op_types() else unknown("op", parts[1])
