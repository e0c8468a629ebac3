"""Everything that mlirnb needs of xDSL and that xDSL does not promise. No other module may use a private name of it.

Each is given a public name here, and nothing more: the logic is in the parser and the printer.
xDSL's classes are shared with whatever else the user runs, so none of them is left changed.
"""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from xdsl.context import Context
from xdsl.dialect_interfaces import DialectInterface
from xdsl.dialect_interfaces.op_asm import OpAsmDialectInterface
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, DenseResourceAttr, LocationAttr
from xdsl.ir import Attribute, Block, Dialect, Operation, ParametrizedAttribute, Region, SSAValue
from xdsl.parser import AttrParser, Parser, ParserState
from xdsl.pattern_rewriter import PatternRewriteWalker, RewritePattern
from xdsl.printer import Printer
from xdsl.utils.lexer import Input, Span
from xdsl.utils.mlir_lexer import MLIRLexer, MLIRToken

Parametrized = TypeVar("Parametrized", bound=ParametrizedAttribute)

# Definitions


def is_from_xdsl(op_type: type[Operation]) -> bool:
    return op_type.__module__.startswith("xdsl.dialects.")


def interfaces_of(dialect: Dialect) -> list[DialectInterface]:
    """xDSL finds one by its class, but does not list them, which a dialect that extends another needs."""
    return list(dialect._interfaces)


def unverified(kind: type[Parametrized], *parameters: Attribute) -> Parametrized:
    """An attribute that MLIR allows, and that xDSL's class would refuse."""
    attribute = kind.__new__(kind)
    for (name, _), parameter in zip(kind.get_irdl_definition().parameters, parameters, strict=True):
        object.__setattr__(attribute, name, parameter)
    return attribute


# Names. xDSL's `name_hint` refuses `%0` and drops the suffix of `%x_1`, so ours hangs on the value or the block.
# What a location says of layers hangs on it in the same way.

TAG = "mlirnb_name"


def tag_of(holder: SSAValue | Block | Attribute) -> Any:
    return holder.__dict__.get(TAG)


def set_tag(holder: SSAValue | Block | Attribute, tag: Any) -> None:
    vars(holder)[TAG] = tag


# Reading


def peek(parser: AttrParser) -> MLIRToken:
    """The token that is to be read next."""
    return parser._current_token


def consume(parser: AttrParser) -> MLIRToken:
    return parser._consume_token()


def resume_from(parser: AttrParser, position: int) -> None:
    parser._resume_from(position)


class LinearLexer(MLIRLexer):
    # xDSL's pattern backtracks, so each character of an unclosed string would double the time to refuse it.
    _unescaped_characters_regex = re.compile(r'"(?:[^"\\\n\v\f]++|\\[nt"\\]|\\[0-9a-fA-F]{2})*+"')


class SharedScope(dict[str, tuple[SSAValue, ...]]):
    """xDSL copies its table of values for each region, which is quadratic. The reader trims this one instead."""

    def copy(self) -> "SharedScope":
        return self


class AmendedParser(Parser):
    """Reads as xDSL's parser does, and opens the steps of it that our reader takes or changes."""

    def __init__(self, context: Context, text: str, name: str = "<text>") -> None:
        # xDSL makes its own lexer, which would start on the text at once.
        super().__init__(context, "", name)
        self._parser_state = ParserState(LinearLexer(Input(text, name)))
        self.dialect_stack = self._parser_state.dialect_stack
        """Of the ops being read. The name of an op may leave out one of these dialects."""

    # Steps that we take ourselves, since we read modules, ops and constants in our own way.

    parse_alias_definition = Parser._parse_alias_def
    parse_file_metadata = Parser._parse_file_metadata_dictionary
    parse_result_names = Parser._parse_op_result_list
    parse_generic_operation = Parser._parse_generic_operation
    parse_tensor_literal = Parser._parse_tensor_literal
    parse_bracketed_text = Parser._parse_dialect_symbol_body

    # Steps that xDSL takes. Each is sent to a public method, which does what xDSL would unless it is overridden.

    def _register_ssa_definition(self, name: str, values: Sequence[SSAValue], span: Span) -> None:
        self.define_values(name, values, span)

    def define_values(self, name: str, values: Sequence[SSAValue], span: Span) -> None:
        """The only place that sees every value together with its name in the text."""
        super()._register_ssa_definition(name, values, span)

    def _parse_memref_attrs(self) -> Any:
        return self.parse_memref_parameters()

    def parse_memref_parameters(self) -> Attribute:
        """xDSL tells apart memrefs that are one type in MLIR, and takes a layout of any rank."""
        return super()._parse_memref_attrs()

    def _parse_extended_type_or_attribute(self, attr_or_dialect_name: str, is_type: bool) -> Any:
        return self.parse_alias_or_dialect_attribute(attr_or_dialect_name, is_type)

    def parse_alias_or_dialect_attribute(self, name: str, is_type: bool) -> Attribute:
        """What follows `!name` or `#name`. xDSL takes any misspelt name, and keeps aliases inside unknown ones."""
        return super()._parse_extended_type_or_attribute(name, is_type)

    def _parse_dialect_type_or_attribute_body(
        self, attr_name: str, is_type: bool, is_opaque: bool, starting_opaque_pos: int | None
    ) -> Any:
        return self.parse_dialect_attribute(attr_name, is_type, starting_opaque_pos)

    def parse_dialect_attribute(self, name: str, is_type: bool, opaque_start: int | None) -> Attribute:
        """The first step that knows the whole name, whether it is written `#d.mode<…>` or `#d<mode …>`."""
        return super()._parse_dialect_type_or_attribute_body(
            name, is_type, opaque_start is not None, opaque_start
        )

    def _parse_location(self) -> LocationAttr:
        return self.parse_inner_location()

    def parse_inner_location(self) -> LocationAttr:
        """What `loc(…)` holds. xDSL lacks ranges, metadata, and aliases that are defined further down."""
        return super()._parse_location()

    def _parse_optional_builtin_parametrized_attr(self) -> Attribute | None:
        return self.parse_optional_keyword_attribute()

    def parse_optional_keyword_attribute(self) -> Attribute | None:
        """`dense<…>`, `array<…>` and their like. xDSL lacks `sparse` and `distinct`."""
        return super()._parse_optional_builtin_parametrized_attr()

    def _parse_tensor_literal_element(self) -> Any:
        return self.parse_literal_element()

    def parse_literal_element(self) -> Any:
        """One number of a `dense<…>`. xDSL forgets whether the parts of a complex one were written as bits."""
        return super()._parse_tensor_literal_element()

    def _parse_builtin_dense_resource_attr(self) -> DenseResourceAttr:
        return self.parse_dense_resource()

    def parse_dense_resource(self) -> DenseResourceAttr:
        """xDSL keeps resources in one table for the whole process, so two modules would share their names."""
        return super()._parse_builtin_dense_resource_attr()

    def _parse_resource(self, dialect_name: str, interface: OpAsmDialectInterface) -> None:
        self.parse_resource_entry(dialect_name, interface)

    def parse_resource_entry(self, dialect_name: str, interface: OpAsmDialectInterface) -> None:
        """`name: "0x…"` at the end of a file, which xDSL would put in that same table."""
        super()._parse_resource(dialect_name, interface)

    def _parse_external_resources(self) -> None:
        self.parse_external_resources()

    def parse_external_resources(self) -> None:
        """xDSL refuses them."""
        super()._parse_external_resources()


# Printing


class AmendedPrinter(Printer):
    @property
    def indentation(self) -> int:
        """In levels. xDSL can only indent further, and we print an op by itself at any depth."""
        return self._indent

    @indentation.setter
    def indentation(self, levels: int) -> None:
        self._indent = levels


def print_dense_element(attribute: DenseIntOrFPElementsAttr, element: Any, printer: Printer) -> None:
    """xDSL's public method unpacks every element, even of a constant that it then prints as one number."""
    attribute._print_one_elem(element, printer)


# Rewriting


def undecorated(method: Any) -> Any:
    """The method under `@op_type_rewrite_pattern`, which keeps it in a closure only. Any other is given back."""
    if not inspect.isfunction(method):
        return method
    return inspect.getclosurevars(method).nonlocals.get("func", method)


@contextmanager
def wrapping_patterns(inside: Operation, wrap: Callable[[RewritePattern], RewritePattern]) -> Iterator[None]:
    """Meanwhile, each of xDSL's walkers that rewrites a region of `inside` applies `wrap(its pattern)`.

    A pass makes its walkers itself and lets nobody listen to them, so their class is patched for the time.
    """
    original = PatternRewriteWalker.rewrite_region

    def rewrite_region(self: PatternRewriteWalker, region: Region) -> bool:
        pattern = self.pattern
        if inside.is_ancestor(region):
            self.pattern = wrap(pattern)
        try:
            return original(self, region)
        finally:
            self.pattern = pattern

    PatternRewriteWalker.rewrite_region = rewrite_region
    try:
        yield
    finally:
        PatternRewriteWalker.rewrite_region = original
