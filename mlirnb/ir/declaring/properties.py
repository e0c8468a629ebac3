"""The types of properties, and how each is spelt in an op's custom syntax.

A signature lists a property as `#name:type`, or as `#name?:type` if it may be left out. `#name:type=1` has a default.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Any

from xdsl.context import Context
from xdsl.dialects import arith, builtin
from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, IntegerAttr, StringAttr, UnitAttr, i1, i32, i64
from xdsl.ir import Attribute, TypeAttribute
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.mlir_lexer import MLIRTokenKind

from mlirnb.ir.amendments import peek
from mlirnb.ir.choices import read_word
from mlirnb.ir.types import index


@dataclass(frozen=True, eq=False)
class PropertyType:
    description: str
    accepts: Callable[[Any], bool]
    read: Callable[[Any], Attribute] = Parser.parse_attribute
    write: Callable[[Any, Any], None] = lambda printer, attribute: printer.print_attribute(attribute)
    default: Attribute | None = None
    starts: Callable[[Any], bool] = lambda _: True
    """Whether a token is its first, for a property that opens an optional group."""
    constraint: Any = Attribute
    """What IRDL is told of it."""
    stores_default: bool = True
    """Whether an op that leaves the property out is given the default."""
    modernized: Callable[[Any], Attribute] | None = None
    """Turns another version's spelling into MLIR 22's as it is read, and leaves anything else alone."""

    def with_default(self, text: str) -> "PropertyType":
        return replace(self, default=self.read(Parser(Context(), text))) if text else self


def instance(description: str, *types: type, **options: Any) -> PropertyType:
    return PropertyType(
        description, lambda attribute: isinstance(attribute, types), constraint=reduce(or_, types), **options
    )


def array_of(description: str, accepts: Callable[[Any], bool], **options: Any) -> PropertyType:
    return PropertyType(
        description, lambda array: isinstance(array, ArrayAttr) and all(map(accepts, array)), **options
    )


def _is_number(type_: Attribute) -> Callable[[Any], bool]:
    return lambda attribute: isinstance(attribute, IntegerAttr) and attribute.type == type_


def number(type_: Any, default: int | None = None) -> PropertyType:
    return PropertyType(
        f"an integer of type {type_}",
        _is_number(type_),
        lambda parser: IntegerAttr(parser.parse_integer(allow_boolean=False), type_),
        lambda printer, attribute: printer.print_int(attribute.value.data),
        None if default is None else IntegerAttr(default, type_),
        constraint=IntegerAttr.constr(type_),
    )


def numbered(words: Sequence[str], type_: Any = i64, first: int = 0) -> PropertyType:
    """Keywords that are stored as their positions, counting from `first`."""
    return PropertyType(
        f"an {type_} from {first} to {first + len(words) - 1}" if first else f"an {type_} below {len(words)}",
        lambda a: _is_number(type_)(a) and (type_ == i1 or 0 <= a.value.data - first < len(words)),
        lambda parser: IntegerAttr(first + words.index(read_word(parser, tuple(words))), type_),
        lambda printer, a: printer.print_identifier_or_string_literal(words[abs(a.value.data) - first]),
        starts=lambda token: token.text in words,
    )


def stripped(attribute_type: Any, default: Attribute | None = None) -> PropertyType:
    """A dialect's attribute, without the `#dialect.name` in front."""

    def read(parser: Parser) -> Attribute:
        if peek(parser).kind == MLIRTokenKind.HASH_IDENT:
            return parser.parse_attribute()
        return attribute_type.new(attribute_type.parse_parameter(parser))

    def write(printer: Printer, attribute: Any) -> None:
        attribute.print_parameter(printer)

    return instance(f"a #{attribute_type.name}", attribute_type, read=read, write=write, default=default)


def _dense_array(type_: Any) -> PropertyType:
    return PropertyType(
        f"an array<{type_}: …>",
        lambda attribute: isinstance(attribute, DenseArrayBase) and attribute.elt_type == type_,
        lambda parser: DenseArrayBase.from_list(
            type_, parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_integer)
        ),
        lambda printer, attribute: printer.print_string(str(list(attribute.get_values()))),
        constraint=DenseArrayBase.constr(type_),
    )


NUMBERS = array_of("a list of integers", _is_number(i64))
OFF = builtin.BoolAttr.from_bool(False)
TYPED = (IntegerAttr, builtin.FloatAttr, builtin.DenseIntOrFPElementsAttr, builtin.DenseResourceAttr)
REDUCTIONS = (
    "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori".split()
)
"""Of `memref.atomic_rmw` and `affine.parallel`, in the order that numbers them."""

PROPERTY_TYPES: dict[str, PropertyType] = {
    "any": PropertyType("an attribute", lambda _: True),
    "flag": instance("a flag with no value", UnitAttr, read=lambda _: UnitAttr(), write=lambda *_: None),
    "switch": PropertyType(
        "a flag", lambda a: a in (UnitAttr(), OFF), lambda _: UnitAttr(), lambda *_: None, default=OFF
    ),
    "bool": PropertyType("true or false", _is_number(i1), constraint=builtin.BoolAttr),
    "i32": number(i32),
    "i64": number(i64),
    "index": number(index),
    "i32s": _dense_array(i32),
    "i64s": _dense_array(i64),
    "numbers": NUMBERS,
    "groups": array_of("a list of lists of integers", NUMBERS.accepts),
    "bools": array_of("a list of true or false", _is_number(i1)),
    "dictionaries": array_of("a list of dictionaries", lambda a: isinstance(a, builtin.DictionaryAttr)),
    "string": instance("a string", StringAttr, starts=lambda token: token.text.startswith('"')),
    "name": instance(
        "a string",
        StringAttr,
        read=Parser.parse_symbol_name,
        write=Printer.print_symbol_name,
        starts=lambda token: token.text.startswith("@"),
    ),
    "symbol": PropertyType(
        "a symbol such as @f", lambda a: isinstance(a, builtin.SymbolRefAttr) and not a.nested_references
    ),
    "type": instance("a type", TypeAttribute),
    "constant": instance("a number or a dense constant, with its type", *TYPED),
    "elements": instance("a dense constant", builtin.DenseIntOrFPElementsAttr),
    "map": instance("an affine_map", builtin.AffineMapAttr),
    "maps": array_of(
        "a list of affine maps",
        lambda a: isinstance(a, builtin.AffineMapAttr),
        constraint=ArrayAttr[builtin.AffineMapAttr],
    ),
    "set": instance("an affine_set", builtin.AffineSetAttr),
    "fastmath": stripped(arith.FastMathFlagsAttr, arith.FastMathFlagsAttr("none")),
    "overflow": stripped(arith.IntegerOverflowAttr, arith.IntegerOverflowAttr("none")),
    "reduction": numbered(REDUCTIONS),
    "access": numbered(["read", "write"], i1),
    "cache": numbered(["instr", "data"], i1),
}


@dataclass(frozen=True)
class Property:
    type: PropertyType
    optional: bool

    @property
    def default(self) -> Attribute | None:
        """What MLIR fills in when the text leaves the property out."""
        return None if self.optional else self.type.default

    @property
    def is_required(self) -> bool:
        return not self.optional and self.type.default is None
