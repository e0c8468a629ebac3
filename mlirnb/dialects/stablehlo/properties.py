"""The types of properties, under the names that StableHLO's rows use."""

from dataclasses import replace
from typing import Any

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    DenseResourceAttr,
    DictionaryAttr,
    FloatAttr,
    StringAttr,
    f32,
    i1,
    i64,
)
from xdsl.ir import Attribute
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.mlir_lexer import MLIRTokenKind

from mlirnb.dialects.stablehlo.attributes import CHOICES, NUMBERINGS, AlgorithmAttr, AliasAttr, ChannelAttr
from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, PropertyType, array_of, instance, stripped
from mlirnb.ir.elements import to_array
from mlirnb.ir.types import element_of, rank_of


def _keyword(name: str) -> PropertyType:
    """In an op's custom syntax, the bare word stands for `#stablehlo<name word>`."""
    kind = CHOICES[name]

    def read(parser: AttrParser) -> Attribute:
        is_whole = peek(parser).kind == MLIRTokenKind.HASH_IDENT
        return parser.parse_attribute() if is_whole else kind(kind.parse_keyword(parser))

    def write(printer: Printer, attribute: Any) -> None:
        printer.print_string(attribute.data)

    return instance(f"a #stablehlo<{name} …>", kind, read=read, write=write)


MOST_LISTED = 4096
"""A longer `dense<…>` is no list of dimensions, and a splat could stand for billions."""


def _list_of(element: Any, usual: PropertyType) -> PropertyType:
    """An `array<…>`, which StableHLO wrote as `dense<…>` until 2024."""

    def modernized(attribute: Any) -> Attribute:
        is_older = isinstance(attribute, DenseIntOrFPElementsAttr) and element_of(attribute.type) == element
        if not is_older or rank_of(attribute.type) != 1 or len(attribute) > MOST_LISTED:
            return attribute
        entries: Any = to_array(attribute)
        return DenseArrayBase.from_list(element, entries.tolist())

    return replace(usual, modernized=modernized)


PROPERTY_TYPES |= {name: _keyword(name) for name in CHOICES}
PROPERTY_TYPES |= {
    f"{kind.name.partition('.')[2]}_dimensions": instance(f"a #{kind.name}<…>", kind) for kind in NUMBERINGS
}
PROPERTY_TYPES |= {
    "dims": _list_of(i64, PROPERTY_TYPES["i64s"]),
    "flips": _list_of(
        i1, PropertyType("an array<i1: …>", lambda a: isinstance(a, DenseArrayBase) and a.elt_type == i1)
    ),
    "precisions": array_of("a list of #stablehlo<precision …>", PROPERTY_TYPES["precision"].accepts),
    "algorithm": stripped(AlgorithmAttr),
    "channel": instance("a #stablehlo.channel_handle<…>", ChannelAttr),
    "aliases": array_of("a list of #stablehlo.output_operand_alias<…>", lambda a: isinstance(a, AliasAttr)),
    "symbols": array_of("a list of symbols", PROPERTY_TYPES["symbol"].accepts),
    "layouts": array_of("a list of dense constants", PROPERTY_TYPES["elements"].accepts),
    "pairs": PropertyType(
        "a dense constant of i64",
        lambda a: isinstance(a, DenseIntOrFPElementsAttr) and element_of(a.type) == i64,
    ),
    "tensor": instance("a dense constant", DenseIntOrFPElementsAttr, DenseResourceAttr),
    "f32": PropertyType("a number of type f32", lambda a: isinstance(a, FloatAttr) and a.type == f32),
    "list": instance("a list", ArrayAttr),
    "dictionary": instance("a dictionary", DictionaryAttr),
    "config": instance("a string or a dictionary", StringAttr, DictionaryAttr),
}
