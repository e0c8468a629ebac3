"""An op's custom syntax, written much as the op itself is.

| `%a`   | operands            | `!a`     | their types          | `!(a)`   | types, in parentheses unless one |
| `#a`   | a property          | `{}`     | all other attributes | `!!`     | the op's type, as a function's   |
| `&a`   | block arguments     | `&a=%b`  | `%x = %y, …`         | `{a}`    | a region                         |
| `%a/b` | integers from the property `b` mixed with operands   | `^`      | a successor                      |
| `%a?`  | an operand that may be missing from its group        | `|…|~|…|` | optional, in either order       |
| `$a`   | a hand-written piece                                 | `|…|`    | optional; its first piece decides |

`!((a))` always prints its parentheses. Anything else is literal, and spaces are printed as they stand.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from xdsl.dialects.builtin import DenseArrayBase, FunctionType, IntegerType, i64
from xdsl.ir import Attribute, Operation
from xdsl.parser import Parser
from xdsl.printer import Printer

from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring.adaptor import Adaptor
from mlirnb.ir.declaring.clauses import clauses_for, read_clauses
from mlirnb.ir.declaring.declaration import DECLARATIONS, SEGMENTS, Declaration
from mlirnb.ir.declaring.newer import NEWER_PROPERTIES
from mlirnb.ir.declaring.operation_state import OperationState
from mlirnb.ir.declaring.properties import PropertyType
from mlirnb.ir.declaring.signature import RegionSlot, Slot
from mlirnb.ir.types import DYNAMIC


class Piece:
    """Part of an assembly format."""

    spells: Sequence[str] = ()
    """The properties that it reads and writes, which then stay out of the `{}`."""

    def read(self, parser: Any, state: OperationState) -> None:
        raise NotImplementedError

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        raise NotImplementedError

    def is_present(self, adaptor: Adaptor) -> bool | None:
        """Whether there is anything to write. `None` for a piece that leaves that to the rest of its group."""
        return True

    def starts(self, token: Any) -> bool:
        """Whether it begins with `token`, for a piece that opens an optional group."""
        raise NotImplementedError


def read_list(parser: Parser, read_optional: Callable[[], Any]) -> list[Any]:
    """Entries between commas, perhaps none."""
    first = read_optional()
    if first is None:
        return []
    entries = [first]
    while parser.parse_optional_punctuation(","):
        entries.append(parser.expect(read_optional, "expected another entry after the comma"))
    return entries


@dataclass
class Literal(Piece):
    text: str

    def read(self, parser: Parser, state: OperationState) -> None:
        if not parser.parse_optional_characters(self.text):
            parser.raise_error(f"expected '{self.text}' in {state.declaration.name}")

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        printer.print_string(self.text)

    def is_present(self, adaptor: Adaptor) -> None:
        return None

    def starts(self, token: Any) -> bool:
        return token.text == self.text


@dataclass
class Operands(Piece):
    slot: Slot

    def read(self, parser: Parser, state: OperationState) -> None:
        state.operands[self.slot.name] = (
            read_list(parser, parser.parse_optional_unresolved_operand)
            if self.slot.count == "*"
            else [parser.parse_unresolved_operand(f"expected a value such as %0 in {state.declaration.name}")]
        )

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        printer.print_list(adaptor[self.slot.name], printer.print_ssa_value)

    def is_present(self, adaptor: Adaptor) -> bool:
        return bool(adaptor[self.slot.name])

    def starts(self, token: Any) -> bool:
        return token.text.startswith("%")


class OptionalOperand(Operands):
    """MLIR's generated parsers enter a group at its first token, and then do without its operand: `%v, fastmath<…>`."""

    def read(self, parser: Parser, state: OperationState) -> None:
        if self.starts(peek(parser)):
            super().read(parser, state)


@dataclass
class Types(Piece):
    slot: Slot

    def read(self, parser: Parser, state: OperationState) -> None:
        several = self.slot.count == "*"
        state.types[self.slot.name] = (
            read_list(parser, parser.parse_optional_type) if several else [parser.parse_type()]
        )

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        printer.print_list((value.type for value in adaptor[self.slot.name]), printer.print_attribute)

    def is_present(self, adaptor: Adaptor) -> bool | None:
        values = adaptor[self.slot.name]
        return None if values and values[0].type == self.slot.constraint.usual else bool(values)


@dataclass
class TypeList(Types):
    may_be_bare: bool

    def read(self, parser: Parser, state: OperationState) -> None:
        types = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type)
        state.types[self.slot.name] = (
            read_list(parser, parser.parse_optional_type) if types is None else [*types]
        )

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        values = adaptor[self.slot.name]
        is_bare = self.may_be_bare and len(values) == 1 and not isinstance(values[0].type, FunctionType)
        with printer.delimited("" if is_bare else "(", "" if is_bare else ")"):
            super().write(printer, adaptor)


class Signature(Piece):
    def read(self, parser: Parser, state: OperationState) -> None:
        position = parser.pos
        self.assign(parser.parse_function_type(), state, position)

    def assign(self, type_: FunctionType, state: OperationState, position: int) -> None:
        parser, operands, results = state.parser, state.declaration.operands, state.declaration.results
        count = sum(len(state.operands[slot.name]) for slot in operands)
        if len(type_.inputs) != count:
            parser.raise_error(
                f"the op has {count} operands, but this gives {len(type_.inputs)} types", position
            )
        supply = iter(type_.inputs)
        state.types |= {slot.name: [next(supply) for _ in state.operands[slot.name]] for slot in operands}
        if type_.outputs and not results:
            parser.raise_error(
                f"{state.declaration.name} has no results, so its type ends in -> ()", position
            )
        # The first slot takes them all for now. The verifier checks that they fit the slots.
        state.types |= {slot.name: list(type_.outputs) if slot is results[0] else [] for slot in results}

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        printer.print_operation_type(adaptor.op)


def properties_read_by(declaration: Declaration) -> dict[str, Any]:
    """A format may have a place for a newer property, which is read and never printed."""
    return declaration.properties | NEWER_PROPERTIES.get(declaration.name, {})


class PropertyValue(Piece):
    def __init__(self, declaration: Declaration, name: str) -> None:
        self.name, self.spells, self.property = name, [name], properties_read_by(declaration)[name]

    def read(self, parser: Parser, state: OperationState) -> None:
        state.properties[self.name] = self.property.type.read(parser)

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        self.property.type.write(printer, adaptor.op.properties.get(self.name, self.property.default))

    def is_present(self, adaptor: Adaptor) -> bool:
        return adaptor.op.properties.get(self.name, self.property.default) != self.property.default

    def starts(self, token: Any) -> bool:
        return self.property.type.starts(token)


class Mixed(Piece):
    def __init__(self, operands: str, name: str, element: IntegerType = i64, dynamic: int = DYNAMIC) -> None:
        self.operands, self.name, self.spells = operands, name, [name]
        self.element, self.dynamic = element, dynamic

    def read(self, parser: Parser, state: OperationState) -> None:
        entries = read_list(
            parser, lambda: parser.parse_optional_unresolved_operand() or parser.parse_optional_integer(False)
        )
        state.operands[self.operands] = [entry for entry in entries if not isinstance(entry, int)]
        static = [entry if isinstance(entry, int) else self.dynamic for entry in entries]
        state.properties[self.name] = DenseArrayBase.from_list(self.element, static)

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        dynamic = iter(adaptor[self.operands])

        def write_entry(entry: int) -> None:
            if entry == self.dynamic:
                printer.print_ssa_value(next(dynamic))
            else:
                printer.print_int(entry)

        printer.print_list(adaptor.look_up(f"#{self.name}").get_values(), write_entry)


@dataclass
class Dictionary(Piece):
    spelled: set[str]
    clauses: dict[str, tuple[str, PropertyType]] = field(default_factory=dict)

    def read(self, parser: Parser, state: OperationState) -> None:
        state.properties |= read_clauses(parser, self.clauses)
        state.add_entries(parser.parse_optional_attr_dict())

    def entries(self, adaptor: Adaptor) -> dict[str, Attribute]:
        unspelled = [
            (name, value) for name, value in adaptor.op.properties.items() if name not in self.spelled
        ]
        if not unspelled:
            return adaptor.op.attributes
        unsaid = adaptor.declaration.defaults | adaptor.declaration.implied(adaptor.look_up)
        return {name: value for name, value in unspelled if unsaid.get(name) != value} | adaptor.op.attributes

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        printer.print_attr_dict(self.entries(adaptor))

    def is_present(self, adaptor: Adaptor) -> bool:
        return bool(self.entries(adaptor))


@dataclass
class Arguments(Piece):
    """With `initial`, each argument is set to an operand."""

    body: RegionSlot
    name: str
    initial: str | None

    def read(self, parser: Parser, state: OperationState) -> None:
        def entry() -> Any:
            argument = parser.parse_optional_argument(expect_type=False)
            if argument and self.initial:
                parser.parse_punctuation("=")
                state.operands[self.initial].append(parser.parse_unresolved_operand())
            return argument

        several = state.declaration.slots[self.name].count
        state.arguments[self.name] = (
            read_list(parser, entry) if several else [parser.expect(entry, "expected a name such as %i")]
        )

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        arguments = adaptor.arguments(self.body, adaptor.regions(self.body)[0].blocks[0])[self.name]
        for position, argument in enumerate(arguments):
            if position:
                printer.print_string(", ")
            printer.print_ssa_value(argument)
            if self.initial:
                printer.print_string(" = ")
                printer.print_ssa_value(adaptor[self.initial][position])

    def is_present(self, adaptor: Adaptor) -> bool:
        return self.initial is None or bool(adaptor[self.initial])


@dataclass
class Regions(Piece):
    body: RegionSlot
    names_its_arguments: bool

    def read(self, parser: Parser, state: OperationState) -> None:
        def region() -> Any:
            return state.read_region(self.body) if peek(parser).text == "{" else None

        state.regions[self.body.name] = (
            read_list(parser, region) if self.body.count == "*" else [state.read_region(self.body)]
        )

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        for position, region in enumerate(adaptor.regions(self.body)):
            last = region.last_block and region.last_block.last_op
            is_bare = last and not (
                adaptor.op.results or last.attributes or any(inner is not last for inner in last.walk())
            )
            if position:
                printer.print_string(", ")
            printer.print_region(
                region,
                self.names_its_arguments,
                False,
                self.body.shown or not (self.body.implicit and is_bare),
            )

    def is_present(self, adaptor: Adaptor) -> bool:
        return any(region.blocks for region in adaptor.regions(self.body))

    def starts(self, token: Any) -> bool:
        return token.text == "{"


@dataclass
class Successor(Piece):
    position: int

    def read(self, parser: Parser, state: OperationState) -> None:
        state.successors.append(parser.parse_successor())

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        printer.print_block_name(adaptor.op.successors[self.position])


class PieceSequence(Piece):
    """Pieces in turn, each with whether a space comes before it."""

    def __init__(self, pieces: list[tuple[bool, Piece]]) -> None:
        self.pieces = pieces
        self.spells = [name for _, piece in pieces for name in piece.spells]

    def read_all(self, parser: Parser, state: OperationState) -> None:
        for _, piece in self.pieces:
            piece.read(parser, state)

    def read(self, parser: Parser, state: OperationState) -> None:
        if self.starts(peek(parser)):
            self.read_all(parser, state)

    def starts(self, token: Any) -> bool:
        return self.pieces[0][1].starts(token)

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        for spaced, piece in self.pieces:
            if isinstance(piece, PropertyValue) or piece.is_present(adaptor) is not False:
                if spaced:
                    printer.print_string(" ")
                piece.write(printer, adaptor)

    def is_present(self, adaptor: Adaptor) -> bool:
        return any(piece.is_present(adaptor) for _, piece in self.pieces)


class AnyOrder(PieceSequence):
    """Optional groups, each at most once."""

    def read(self, parser: Parser, state: OperationState) -> None:
        unread = [group for _, group in self.pieces]
        while group := next((group for group in unread if group.starts(peek(parser))), None):
            group.read(parser, state)
            unread.remove(group)

    def write(self, printer: Printer, adaptor: Adaptor) -> None:
        present = (group for _, group in self.pieces if group.is_present(adaptor))
        printer.print_list(present, lambda group: group.write(printer, adaptor), " ")


TOKEN = re.compile(
    r"(\s*)(\|(?:[^|]*\|~\|)*[^|]*\||\{\w*\}|!!|!\(\(\w+\)\)|!\(\w+\)|&\w+(?:=%\w+)?|%\w+(?:/\w+|\?)?|[!#$]?\w+|->|\S)"
)


class AssemblyFormat:
    def __init__(self, declaration: Declaration, text: str) -> None:
        self._declaration, self._text = declaration, text
        self._successors = 0
        self._dictionary = Dictionary({SEGMENTS})
        self._whole = self._group(text if text.startswith(("(", "|(", "<")) else f" {text}")
        self._dictionary.spelled.update(self._whole.spells)
        known = properties_read_by(declaration)
        listed = {name: each.type for name, each in known.items() if name not in self._dictionary.spelled}
        self._dictionary.clauses = clauses_for(listed)

    def read(self, parser: Parser) -> Operation:
        state = OperationState(self._declaration, parser)
        self._whole.read_all(parser, state)
        return state.finish()

    def write(self, printer: Printer, op: Operation) -> None:
        self._whole.write(printer, Adaptor(self._declaration, op))

    def _group(self, text: str) -> PieceSequence:
        return PieceSequence([(bool(space), self._piece(token)) for space, token in TOKEN.findall(text)])

    def _piece(self, token: str) -> Piece:
        declaration, sign = self._declaration, token[0]
        name = token.removeprefix(sign)
        match sign:
            case "|" if "|~|" in token:
                return AnyOrder([(True, self._piece(group)) for group in token.split("~")])
            case "|":
                return self._group(token.strip("|"))
            case "{" if token == "{}":
                return self._dictionary
            case "{" if name:
                body = next(body for body in declaration.regions if body.name == token.strip("{}"))
                return Regions(body, not any(f"&{slot.name}" in self._text for slot in body.slots))
            case "!" if token == "!!":
                return Signature()
            case "!" if name.startswith("("):
                return TypeList(declaration.slots[name.strip("()")], not name.startswith("(("))
            case "!":
                return Types(declaration.slots[name])
            case "%" if name.endswith("?"):
                return OptionalOperand(declaration.slots[name.removesuffix("?")])
            case "%":
                name, _, static = name.partition("/")
                return Mixed(name, static) if static else Operands(declaration.slots[name])
            case "&":
                name, _, initial = name.partition("=%")
                body = next(body for body in declaration.regions if declaration.slots[name] in body.slots)
                return Arguments(body, name, initial or None)
            case "#":
                return PropertyValue(declaration, name)
            case "^":
                self._successors += 1
                return Successor(self._successors - 1)
            case "$":
                return declaration.pieces[name]
        return Literal(token)


@cache
def assembly_format_of(name: str) -> AssemblyFormat:
    declaration = DECLARATIONS[name]
    assert isinstance(declaration.assembly_format, str)
    return AssemblyFormat(declaration, declaration.assembly_format)
