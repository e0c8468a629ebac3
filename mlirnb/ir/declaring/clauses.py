"""Reads the properties that MLIR 22 lists in an op's `{…}`, where MLIR 24 gives them just before it.

That has many ways: `alignment = 16`, `<alignment = 4, nontemporal>`, `, rows = 2`, `fastmath<nnan>`, `weights([1, 2])`.
"""

import re
from collections.abc import Mapping
from typing import Any

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute

from mlirnb.ir.amendments import consume, peek, resume_from
from mlirnb.ir.declaring.properties import PropertyType

KEYWORDS = {"fastmathFlags": "fastmath", "branch_weights": "weights", "nonNeg": "nneg"}
"""Any other is the name of the property, or that in snake case."""


def clauses_for(properties: Mapping[str, PropertyType]) -> dict[str, tuple[str, PropertyType]]:
    """By keyword."""
    return {
        keyword: (name, type_)
        for name, type_ in properties.items()
        for keyword in (name, KEYWORDS.get(name, name), re.sub("(?=[A-Z])", "_", name).lower().strip("_"))
    }


def _read_value(parser: Any, type_: PropertyType) -> Attribute:
    if parser.parse_optional_punctuation("="):
        return type_.read(parser)
    if peek(parser).text == "(":
        with parser.in_parens():
            return type_.read(parser)
    return UnitAttr() if type_.accepts(UnitAttr()) else type_.read(parser)


def read_clauses(parser: Any, clauses: Mapping[str, tuple[str, PropertyType]]) -> dict[str, Attribute]:
    found: dict[str, Attribute] = {}
    is_open = False
    while (first := peek(parser)).text in clauses or first.text in (",", "<"):
        if first.text not in clauses:
            consume(parser)
            if peek(parser).text not in clauses:
                resume_from(parser, first.span.start)
                break
        is_open |= first.text == "<"
        name, type_ = clauses[consume(parser).text]
        found[name] = _read_value(parser, type_)
        if is_open and parser.parse_optional_punctuation(">"):
            is_open = False
    if is_open:
        parser.raise_error("expected ',' and another property of the op, or '>'")
    return found
