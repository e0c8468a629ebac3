"""Reads MLIR text. On top of xDSL's parser it keeps names and positions, and reads constants as MLIR does."""

from collections.abc import Sequence
from math import prod
from typing import Any, TypeVar

from xdsl.dialects import builtin
from xdsl.dialects.builtin import (
    AnyFloat,
    FileLineColLoc,
    FusedLoc,
    IntAttr,
    ModuleOp,
    StringAttr,
    UnknownLoc,
)
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.utils import exceptions
from xdsl.utils.lexer import Span
from xdsl.utils.mlir_lexer import MLIRTokenKind

from mlirnb.dialects import new_context
from mlirnb.dialects.elements import Blob, dense_from_bytes
from mlirnb.dialects.syntax import SYNTAX
from mlirnb.dialects.tosa.verify import OLDER_TOSA, RETIRED_OPS
from mlirnb.dialects.types import is_static, shape_of
from mlirnb.errors import ParseError, suggestion
from mlirnb.ir.literals import from_hex
from mlirnb.ir.names import Label, set_label
from mlirnb.ir.source import Source

MAX_NESTING = 64
"""Of regions within regions."""

T = TypeVar("T", bound=Attribute)


def parse_module(source: Source) -> ModuleOp:
    """The module in `source`, not yet verified."""
    reader = None
    try:
        reader = Reader(source)
        return reader.parse_module()
    except exceptions.ParseError as error:
        offset, message = error.span.start, error.msg
    except RecursionError:
        offset, message = reader.pos if reader else 0, "this is nested too deeply"
    except Exception as error:
        # xDSL's op and attribute builders refuse bad input with exceptions of every kind.
        offset, message = reader.last_start if reader else 0, str(error).split("\n")[0] or "this is not valid"
    raise ParseError(source.point_at(offset, message))


class Reader(Parser):
    def __init__(self, source: Source) -> None:
        super().__init__(new_context(), source.text, source.name)
        self.ssa_values = _VisibleValues()
        self.last_start = 0
        self._source, self._filename = source, StringAttr(source.name)
        self._depth = 0
        self._blobs: dict[str, Blob] = {}
        self._resources: list[tuple[builtin.DenseResourceAttr, int]] = []
        self._first_uses: dict[str, Span] = {}
        self._types: dict[Attribute, Attribute] = {}
        self._late_locations: list[tuple[Operation, Attribute, Span]] = []
        self._late_alias: Span | None = None

    def parse_module(self, allow_implicit_module: bool = True) -> ModuleOp:
        ops: list[Operation] = []
        while (kind := self._current_token.kind) != MLIRTokenKind.EOF:
            if kind in (MLIRTokenKind.HASH_IDENT, MLIRTokenKind.EXCLAMATION_IDENT):
                self._parse_alias_def()
            elif kind == MLIRTokenKind.FILE_METADATA_BEGIN:
                self._parse_file_metadata_dictionary()
            else:
                ops.append(self.expect(self.parse_optional_operation, "expected an operation"))
        for name in self.forward_ssa_references:
            self.raise_error(
                f"%{name} is used here, but is not defined in this scope", self._first_uses[name]
            )
        for op, position, alias in self._late_locations:
            if alias.text not in self.attribute_aliases:
                self.raise_error(f"the location {alias.text} is not defined", alias)
            op.location = FusedLoc((position, self.attribute_aliases[alias.text]), builtin.NoneAttr())  # pyright: ignore
        self._check_resources()
        return ops[0] if len(ops) == 1 and isinstance(ops[0], ModuleOp) else ModuleOp(ops)

    def parse_operation(self) -> Operation:
        start = self.last_start = self.pos
        bound = self._parse_op_result_list()
        op_type, is_custom = self._parse_op_name()
        self._parser_state.dialect_stack.append(op_type.dialect_name())
        if not is_custom:
            op = self._parse_generic_operation(op_type)
        else:
            syntax = SYNTAX.get(op_type)
            op = syntax.read(op_type, self) if syntax and syntax.read else op_type.parse(self)
            op.location = self.parse_optional_location() or UnknownLoc()
        self._parser_state.dialect_stack.pop()
        self._locate(op, start)
        if bound and len(op.results) != (count := sum(size for _, size in bound)):
            self.raise_error(f"{op.name} has {len(op.results)} results, but {count} are named", start)
        results = iter(op.results)
        for span, size in bound:
            self._register_ssa_definition(span.text[1:], [next(results) for _ in range(size)], span)
        return op

    def _parse_op_name(self) -> tuple[type[Operation], bool]:
        span = self._current_token.span
        is_custom = (name := self.parse_optional_identifier()) is not None
        name = name or self.expect(self.parse_optional_str_literal, "expected the name of an operation")
        op_type = self._get_op_by_name(name)
        if name in RETIRED_OPS:
            self.raise_error(f"{name} no longer exists. {OLDER_TOSA}", span)
        if issubclass(op_type, builtin.UnregisteredOp) and (is_custom or name.startswith("tosa.")):
            known = (op.name for op in self.ctx.loaded_ops)
            hint = suggestion(name, known) or "; ops of other dialects can be read in generic form"
            self.raise_error(f"unknown operation {name}{hint}", span)
        return op_type, is_custom

    def _locate(self, op: Operation, start: int) -> None:
        position = FileLineColLoc(self._filename, *map(IntAttr, self._source.line_and_column(start)))
        if self._late_alias and op.location is _DEFINED_LATER:
            self._late_locations.append((op, position, self._late_alias))
        given = not isinstance(op.location, UnknownLoc)
        op.location = FusedLoc((position, op.location), builtin.NoneAttr()) if given else position

    def _parse_location(self) -> Any:
        token = self._current_token
        if token.kind == MLIRTokenKind.HASH_IDENT and token.text not in self.attribute_aliases:
            self._late_alias = self._consume_token().span
            return _DEFINED_LATER
        return super()._parse_location()

    def parse_optional_region(self, arguments: Sequence[Parser.Argument] | None = None) -> Region | None:
        if self._depth >= MAX_NESTING:
            self.raise_error(f"regions are nested more than {MAX_NESTING} deep")
        outer = len(self.ssa_values)
        self._depth += 1
        region = super().parse_optional_region(arguments)
        self._depth -= 1
        while len(self.ssa_values) > outer:
            self.ssa_values.popitem()
        return region

    def resolve_operand(self, operand: UnresolvedOperand, type: T) -> SSAValue[T]:
        name = operand.operand_name
        if name not in self.ssa_values:
            self._first_uses.setdefault(name, operand.span)
        elif (values := self.ssa_values[name][operand.index :]) and values[0].type != type:
            self.raise_error(f"%{name} has the type {values[0].type}, but is used as {type}", operand.span)
        return super().resolve_operand(operand, type)

    def _register_ssa_definition(self, name: str, values: Sequence[SSAValue], span: Span) -> None:
        super()._register_ssa_definition(name, values, span)
        for position, value in enumerate(values):
            # `%0#1` cannot stand alone, so each of several results gets a name of its own.
            own = name if len(values) == 1 else f"{'r' * name.isdigit()}{name}.{position}"
            set_label(value, Label(own, value.type))

    def parse_optional_type(self) -> Any:
        type_ = super().parse_optional_type()
        return type_ and self._types.setdefault(type_, type_)

    def parse_elements(self, type_: Any) -> Attribute:
        """`dense<…>` or `dense_resource<…>`, of a type that is known already."""
        if self.parse_optional_keyword("dense_resource"):
            return self._parse_builtin_dense_resource_attr(type_)
        self.parse_keyword("dense")
        return self.parse_dense_int_or_fp_elements_attr(type_)

    def parse_dense_int_or_fp_elements_attr(self, type: Any) -> Any:
        position = self.last_start = self.pos
        with self.in_angle_brackets():
            text = self.parse_optional_str_literal()
            is_empty = self._current_token.kind == MLIRTokenKind.GREATER
            elements, shape = ([], [0]) if is_empty else self._parse_tensor_literal()
        if type is None:
            self.parse_punctuation(":")
            type = self._parse_dense_literal_type()
        if text is not None:
            return from_hex(type, text)
        if shape and tuple(shape) != shape_of(type) and (elements or prod(shape_of(type))):
            self.raise_error(f"the constant has the shape {shape}, but its type is {type}", position)
        element = type.element_type
        return dense_from_bytes(type, element.pack([self._number(literal, element) for literal in elements]))

    def _number(self, literal: Any, element: Any) -> Any:
        if isinstance(element, AnyFloat) and "0x" in literal.span.text:
            return next(element.iter_unpack(literal.value.to_bytes(element.compile_time_size, "little")))
        number = literal.to_type(self, element)
        return element.get_normalized_value(number) if isinstance(element, builtin.IntegerType) else number

    def _parse_builtin_dense_resource_attr(self, type_: Any = None) -> builtin.DenseResourceAttr:
        position = self.pos
        with self.in_angle_brackets():
            blob = self._blob()
        if type_ is None:
            self.parse_punctuation(":")
            type_ = self.parse_type()
        if not isinstance(type_, builtin.ShapedType) or not is_static(type_):
            self.raise_error(f"a resource needs a type with a static shape, not {type_}", position)
        self._resources.append((attribute := builtin.DenseResourceAttr(StringAttr(blob), type_), position))
        return attribute

    def _blob(self) -> Blob:
        name = self.parse_identifier_or_str_literal()
        return self._blobs.setdefault(name, Blob(name))

    def _parse_resource(self, dialect_name: str, interface: Any) -> None:
        blob = self._blob()
        self.parse_punctuation(":")
        self.last_start = self.pos
        data = bytes.fromhex(self.parse_str_literal().removeprefix("0x"))
        blob.alignment, blob.data = int.from_bytes(data[:4], "little"), data[4:]

    def _check_resources(self) -> None:
        for attribute, position in self._resources:
            type_: Any = attribute.type
            blob = self._blobs[attribute.resource_handle.data]
            wanted = prod(shape_of(type_)) * type_.element_type.compile_time_size
            if blob.data is not None and len(blob.data) != wanted:
                self.raise_error(
                    f"{type_} takes {wanted} bytes, but the resource has {len(blob.data)}", position
                )


_DEFINED_LATER = UnknownLoc()


class _VisibleValues(dict[str, tuple[SSAValue, ...]]):
    """xDSL copies this table for each region, which is quadratic. `Reader` trims the one table instead."""

    def copy(self) -> "_VisibleValues":
        return self
