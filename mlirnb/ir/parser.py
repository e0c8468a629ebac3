"""Reads MLIR text. On top of xDSL's parser it knows more syntax, and keeps names and positions."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from xdsl.dialects import builtin
from xdsl.dialects.builtin import (
    FileLineColLoc,
    FusedLoc,
    IntAttr,
    LocationAttr,
    ModuleOp,
    StringAttr,
    UnknownLoc,
)
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.utils import exceptions
from xdsl.utils.lexer import Span
from xdsl.utils.mlir_lexer import MLIRTokenKind

from mlirnb.ir.amendments import SharedScope, peek
from mlirnb.ir.attributes import AttributeReader
from mlirnb.ir.declaring.newer import NEWER_OPS, set_aside_newer_properties
from mlirnb.ir.diagnostics import namesakes_among
from mlirnb.ir.failure import Failure
from mlirnb.ir.labels import Label, set_label
from mlirnb.ir.location_reader import SAID_UNKNOWN
from mlirnb.ir.opaque import as_opaque, must_be_opaque
from mlirnb.ir.registry import dialect_names, is_built_in, is_open, op_types
from mlirnb.ir.retired import ADVICE
from mlirnb.ir.source import Source
from mlirnb.ir.syntax import complete_properties, read_custom
from mlirnb.ir.unknown import how_to_register, unknown_op
from mlirnb.ir.user_code import fault_in_user_code, lacks_parse
from mlirnb.support.errors import ParseError, counted

MAX_NESTING = 64
"""Of regions within regions."""

SHORT_NAMES = {
    "module": "builtin.module",
    **{name: f"func.{name}" for name in ("return", "call", "call_indirect")},
}
T = TypeVar("T", bound=Attribute)


def parse_module(source: Source, kind: "Callable[[Source], Reader] | None" = None) -> ModuleOp:
    """The module in `source`, not yet verified. Raises `Failure`, or `ParseError` if a user's code is at fault."""
    reader = None
    try:
        reader = (kind or Reader)(source)
        return reader.parse_module()
    except Failure:
        raise
    except exceptions.ParseError as error:
        # A branch to a block that does not exist is noticed at the region's end, but lies at the branch.
        uses = (
            error.refs
            if isinstance(error, exceptions.MultipleSpansParseError) and "missing block" in error.msg
            else ()
        )
        offset, message = (uses[0][0] if uses else error.span).start, error.msg
    except RecursionError:
        offset, message = reader.pos if reader else 0, "this is nested too deeply"
    except Exception as error:
        offset = reader.last_start if reader else 0
        if fault := fault_in_user_code(error, "parse"):
            raise ParseError(source.point_at(offset, fault)) from error
        # xDSL's op and attribute builders refuse bad input with exceptions of every kind.
        message = str(error).split("\n")[0] or "this is not valid"
    raise reader.failure(offset, message) if reader else Failure(offset, message, offset)


class Reader(AttributeReader):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.ssa_values = SharedScope()
        self._source, self._filename = source, StringAttr(source.name)
        self._depth = 0
        self._foreign: dict[str, type[Operation]] = {}
        self._first_uses: dict[str, Span] = {}
        self._given_locations: list[tuple[Operation, LocationAttr]] = []
        self._op_start = 0
        self._unfinished: list[str] = []
        self._definitions: dict[str, int] = {}

    def failure(self, offset: int, message: str, note: str = "") -> Failure:
        types = {f"%{name}": values[0].type for name, values in self.ssa_values.items() if len(values) == 1}
        op_name = self._unfinished[-1] if self._unfinished else ""
        return Failure(offset, message, self.pos, self._op_start, op_name, types, note=note)

    def parse_module(self, allow_implicit_module: bool = True) -> ModuleOp:
        ops: list[Operation] = []
        while (kind := peek(self).kind) != MLIRTokenKind.EOF:
            if kind in (MLIRTokenKind.HASH_IDENT, MLIRTokenKind.EXCLAMATION_IDENT):
                self.parse_alias_definition()
            elif kind == MLIRTokenKind.FILE_METADATA_BEGIN:
                self.parse_file_metadata()
            else:
                ops.append(self.expect(self.parse_optional_operation, "expected an operation"))
        for name in self.forward_ssa_references:
            self.raise_error(
                f"%{name} is used here, but is not defined in this scope", self._first_uses[name]
            )
        self._add_given_locations()
        self._check_resources()
        return ops[0] if len(ops) == 1 and isinstance(ops[0], ModuleOp) else ModuleOp(ops)

    def parse_operation(self) -> Operation:
        start = self.last_start = self._op_start = self.pos
        self._unfinished.append("")
        bound = self.parse_result_names()
        op_type, is_custom = self._parse_op_name()
        self._unfinished[-1] = op_type.name if is_custom else ""
        self.dialect_stack.append(op_type.dialect_name())
        if is_custom:
            op = self._parse_custom_operation(op_type, start)
        else:
            op = self.parse_generic_operation(op_type)
            complete_properties(op)
        set_aside_newer_properties(op)
        if must_be_opaque(op):
            op = as_opaque(op, self._unregistered(op.name))
        self.dialect_stack.pop()
        self._unfinished.pop()
        self._locate(op, start)
        count = sum(size for _, size in bound)
        if bound and len(op.results) != count:
            given, named = counted(len(op.results), "result"), counted(count, "name")
            self.raise_error(f"{op.name} has {given}, but is given {named}", start)
        results = iter(op.results)
        for span, size in bound:
            self.define_values(span.text.removeprefix("%"), [next(results) for _ in range(size)], span)
        return op

    def _parse_op_name(self) -> tuple[type[Operation], bool]:
        span = peek(self).span
        name = self.parse_optional_identifier()
        is_custom = name is not None
        name = name or self.expect(self.parse_optional_str_literal, "expected the name of an operation")
        known = op_types().get(self._full_name(name) if is_custom else name)
        if known and is_custom and lacks_parse(known):
            form = f'"{known.name}"(operands) : (operand types) -> (result types)'
            self.refuse(f"{known.name} has no assembly_format and no parse method: write {form}", span.start)
        if known:
            return known, is_custom
        if name in ADVICE:
            self.raise_error(f"{name} no longer exists. {ADVICE[name]}", span)
        dialect = name.partition(".")[0]
        if not is_custom and (dialect not in dialect_names() or is_open(dialect) or name in NEWER_OPS):
            return self._unregistered(name), False
        if dialect not in dialect_names():
            theirs = self.ctx.get_optional_op(name, dialect_stack=self.dialect_stack)
            if theirs and not issubclass(theirs, builtin.UnregisteredOp):
                return theirs, True
        elif "." in name and not is_built_in(dialect):
            self.refuse(unknown_op(name), span.start)
        raise self.failure(span.start, unknown_op(name), how_to_register(name))

    def _full_name(self, name: str) -> str:
        """Directly inside an op of a user's dialect or an open one, `yield` is that dialect's if it has one."""
        around = self.dialect_stack[-1]
        if (is_open(around) or not is_built_in(around)) and f"{around}.{name}" in op_types():
            return f"{around}.{name}"
        return SHORT_NAMES.get(name, name)

    def _unregistered(self, name: str) -> type[Operation]:
        # xDSL's class for it, if there is one, may differ from MLIR's op and refuse or change it.
        if name not in self._foreign:
            self._foreign[name] = builtin.UnregisteredOp.with_name(name)
        return self._foreign[name]

    def _parse_custom_operation(self, op_type: type[Operation], start: int) -> Operation:
        op = read_custom(op_type, self)
        if not isinstance(op, Operation):
            self.refuse(f"{op_type.__name__}.parse must return an op, but returned {op!r}", start)
        op.location = self.parse_optional_location() or op.location
        return op

    def _locate(self, op: Operation, start: int) -> None:
        self._given_locations.append((op, op.location))
        op.location = FileLineColLoc(self._filename, *map(IntAttr, self._source.line_and_column(start)))

    def _add_given_locations(self) -> None:
        """Last, since most aliases of locations come after the module."""
        later = self.postponed_locations()
        for op, written in self._given_locations:
            given = later.get(id(written), written)
            if given is SAID_UNKNOWN or not isinstance(given, UnknownLoc):
                op.location = FusedLoc((op.location, given), builtin.NoneAttr())
            for argument in (x for region in op.regions for block in region.blocks for x in block.args):
                argument.location = later.get(id(argument.location), argument.location)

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
        elif operand.index < len(self.ssa_values[name]):
            actual = self.ssa_values[name][operand.index].type
            if actual != type:
                self.raise_error(
                    f"%{name} has the type {actual}, but is used as {type}{namesakes_among(actual, type)}",
                    operand.span,
                )
        return super().resolve_operand(operand, type)

    def define_values(self, name: str, values: Sequence[SSAValue], span: Span) -> None:
        if name in self.ssa_values:
            line, _ = self._source.line_and_column(self._definitions[name])
            rule = "A value never changes, so give this one a new name"
            self.raise_error(f"%{name} is already defined on line {line}. {rule}", span)
        self._definitions[name] = span.start
        super().define_values(name, values, span)
        if len(values) == 1:
            set_label(values[0], Label(name, values[0].type))
            return
        # `%0#1` cannot stand alone, so each of several results gets a name of its own: `%r0.1`.
        stem = f"r{name}" if name.isdigit() else name
        for position, value in enumerate(values):
            set_label(value, Label(f"{stem}.{position}", value.type))
