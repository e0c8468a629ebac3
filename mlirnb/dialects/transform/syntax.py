"""The hand-written pieces of the transform dialect's assembly formats."""

from collections.abc import Callable
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, DictionaryAttr, IntegerAttr, UnitAttr, i1, i64
from xdsl.ir import Attribute, Operation

from mlirnb.dialects.transform.attributes import ParamOperandAttr
from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring import Adaptor, OperationState, Piece, adaptor_of
from mlirnb.ir.declaring.assembly_format import Mixed, Signature, read_list
from mlirnb.ir.elements import integers
from mlirnb.ir.rules import require
from mlirnb.ir.types import DYNAMIC
from mlirnb.support.errors import counted


def _bracketed(parser: Any, read: Callable[[], Any]) -> list[Any]:
    return parser.parse_comma_separated_list(parser.Delimiter.SQUARE, read)


def _read_size(parser: Any) -> Any:
    return parser.parse_optional_unresolved_operand() or parser.parse_integer(allow_boolean=False)


class Sizes(Mixed):
    """`[4, %n]`. With `scalable`, a size may be `[4]`. With `packed`, `*(%all)` may stand for the whole list."""

    def __init__(self, operands: str, name: str, scalable: str = "", packed: str = "") -> None:
        super().__init__(operands, name)
        self.scalable, self.packed, self.spells = scalable, packed, [name, scalable]

    def read(self, parser: Any, state: OperationState) -> None:
        def entry() -> tuple[Any, bool]:
            if self.scalable and peek(parser).text == "[":
                with parser.in_square_brackets():
                    return parser.parse_integer(allow_boolean=False), True
            return _read_size(parser), False

        if self.packed and parser.parse_optional_punctuation("*"):
            with parser.in_parens():
                state.operands[self.packed] = [parser.parse_unresolved_operand()]
            entries = []
        else:
            entries = _bracketed(parser, entry)
        state.operands[self.operands] = [size for size, _ in entries if not isinstance(size, int)]
        static = [size if isinstance(size, int) else DYNAMIC for size, _ in entries]
        state.properties[self.name] = DenseArrayBase.from_list(i64, static)
        if self.scalable:
            state.properties[self.scalable] = DenseArrayBase.from_list(i1, [flag for _, flag in entries])

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        dynamic, scalable = iter(adaptor[self.operands]), iter(numbers(adaptor.op, self.scalable))

        def write_size(size: int) -> None:
            if next(scalable, False):
                printer.print_string(f"[{size}]")
            elif size == DYNAMIC:
                printer.print_ssa_value(next(dynamic))
            else:
                printer.print_int(size)

        if packed := adaptor.get(self.packed):
            with printer.delimited("*(", ")"):
                printer.print_ssa_value(packed[0])
        else:
            with printer.in_square_brackets():
                printer.print_list(numbers(adaptor.op, self.name), write_size)

    def is_present(self, adaptor: Adaptor) -> bool:
        return self.name in adaptor.op.properties or bool(adaptor.get(self.packed))

    def verify(self, op: Operation) -> None:
        sizes, operands = numbers(op, self.name), adaptor_of(op)[self.operands]
        wanted = sizes.count(DYNAMIC)
        require(wanted == len(operands), f"its {self.name} calls for {counted(wanted, 'operand')}")
        if self.scalable:
            fits = len(numbers(op, self.scalable)) == len(sizes)
            require(fits, f"its {self.scalable} needs an entry for each of its {self.name}")


def with_sizes(**pieces: Sizes) -> dict[str, Any]:
    """The options of a row whose format has these."""
    return {"pieces": pieces, "verifiers": [piece.verify for piece in pieces.values()]}


def numbers(op: Operation, name: str) -> list[int]:
    """The integers in a property of either kind of list. None if it is left out."""
    return list(integers(op, name)) if name in op.properties else []


class Positions(Piece):
    """`0, -1`, `all`, or `except(0, -1)`"""

    def __init__(self, name: str) -> None:
        self.name, self.spells = name, [name, "is_inverted", "is_all"]

    def read(self, parser: Any, state: OperationState) -> None:
        if parser.parse_optional_keyword("all"):
            state.properties["is_all"], positions = UnitAttr(), []
        else:
            delimiter = parser.Delimiter.NONE
            if parser.parse_optional_keyword("except"):
                state.properties["is_inverted"], delimiter = UnitAttr(), parser.Delimiter.PAREN
            positions = parser.parse_comma_separated_list(delimiter, parser.parse_integer)
        state.properties[self.name] = DenseArrayBase.from_list(i64, positions)

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        op = adaptor.op
        text = "all" if "is_all" in op.properties else ", ".join(map(str, numbers(op, self.name)))
        printer.print_string(f"except({text})" if "is_inverted" in op.properties else text)


class SemiFunction(Signature):
    """The op's type as a function's, or only its operand's if it has no result."""

    def read(self, parser: Any, state: OperationState) -> None:
        if peek(parser).text == "(":
            super().read(parser, state)
        else:
            state.types[state.declaration.operands[0].name] = [parser.parse_type()]
            state.types[state.declaration.results[0].name] = []

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        if adaptor.op.results:
            super().write(printer, adaptor)
        else:
            printer.print_attribute(adaptor.op.operands[0].type)


class OneResultType(Piece):
    """`(!transform.any_op) -> !transform.param<i64>`, which is the type of every result."""

    def read(self, parser: Any, state: OperationState) -> None:
        position, type_ = parser.pos, parser.parse_function_type()
        if len(type_.inputs) != 1 or len(type_.outputs) != 1:
            parser.raise_error(
                "expected the type of the target, and one type for all of the results", position
            )
        state.types["target"] = [*type_.inputs]
        state.types |= {slot.name: [*type_.outputs] for slot in state.declaration.results}

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        printer.print_function_type(adaptor.op.operand_types, adaptor.op.result_types[:1])


class Bindings(Piece):
    """`%root, %more : (type, type)`, of a `transform.sequence`."""

    def read(self, parser: Any, state: OperationState) -> None:
        handles = read_list(parser, parser.parse_optional_unresolved_operand)
        if handles:
            parser.parse_punctuation(":")
            delimiter = parser.Delimiter.PAREN if peek(parser).text == "(" else parser.Delimiter.NONE
            types = parser.parse_comma_separated_list(delimiter, parser.parse_type)
            state.operands["root"], state.operands["extra_bindings"] = handles[:1], handles[1:]
            state.types["root"], state.types["extra_bindings"] = types[:1], types[1:]

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        printer.print_list(adaptor.op.operands, printer.print_ssa_value)
        with printer.delimited(*((" : (", ")") if adaptor["extra_bindings"] else (" : ", ""))):
            printer.print_list(adaptor.op.operand_types, printer.print_attribute)

    def is_present(self, adaptor: Adaptor) -> bool:
        return bool(adaptor.op.operands)


class MatchersAndActions(Piece):
    """`@matcher -> @action, …`"""

    spells = ("matchers", "actions")

    def read(self, parser: Any, state: OperationState) -> None:
        def symbol() -> Attribute:
            if not peek(parser).text.startswith("@"):
                parser.raise_error("expected the name of a sequence, such as @match")
            return parser.parse_attribute()

        def pair() -> tuple[Attribute, Attribute]:
            matcher = symbol()
            parser.parse_punctuation("->")
            return matcher, symbol()

        pairs = parser.parse_comma_separated_list(parser.Delimiter.NONE, pair)
        state.properties |= dict(zip(self.spells, map(ArrayAttr, zip(*pairs))))

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        pairs = zip(adaptor.look_up("#matchers"), adaptor.look_up("#actions"))
        printer.print_string(", ".join(f"\n    {matcher} -> {action}" for matcher, action in pairs))


class PassOptions(Piece):
    """`{"top-down" = false, "sizes" = [4, %n]}`"""

    spells = ("options",)

    def read(self, parser: Any, state: OperationState) -> None:
        def value() -> Attribute:
            if parameter := parser.parse_optional_unresolved_operand():
                state.operands["dynamic_options"].append(parameter)
                return ParamOperandAttr(IntegerAttr(len(state.operands["dynamic_options"]) - 1, i64))
            return (
                ArrayAttr(_bracketed(parser, value)) if peek(parser).text == "[" else parser.parse_attribute()
            )

        def entry() -> tuple[str, Attribute]:
            key = parser.parse_identifier_or_str_literal()
            parser.parse_punctuation("=")
            return key, value()

        position, entries = parser.pos, parser.parse_comma_separated_list(parser.Delimiter.BRACES, entry)
        if len(dict(entries)) != len(entries):
            parser.raise_error("an option is given twice", position)
        state.properties["options"] = DictionaryAttr(dict(entries))

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        def write_value(value: Any) -> None:
            if isinstance(value, ParamOperandAttr):
                printer.print_ssa_value(adaptor["dynamic_options"][value.index.value.data])
            elif isinstance(value, ArrayAttr):
                with printer.in_square_brackets():
                    printer.print_list(value, write_value)
            else:
                printer.print_attribute(value)

        def write_entry(entry: tuple[str, Attribute]) -> None:
            printer.print_string_literal(entry[0])
            printer.print_string(" = ")
            write_value(entry[1])

        with printer.in_braces():
            printer.print_list(adaptor.look_up("#options").data.items(), write_entry)

    def is_present(self, adaptor: Adaptor) -> bool:
        return bool(adaptor.look_up("#options").data)


class SplitPoint(Piece):
    """`4`, or `%n`"""

    spells = ("static_chunk_sizes",)

    def read(self, parser: Any, state: OperationState) -> None:
        size = _read_size(parser)
        state.operands["dynamic_chunk_sizes"] = [] if isinstance(size, int) else [size]
        state.properties["static_chunk_sizes"] = IntegerAttr(size if isinstance(size, int) else DYNAMIC, i64)

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        if adaptor["dynamic_chunk_sizes"]:
            printer.print_ssa_value(adaptor["dynamic_chunk_sizes"][0])
        else:
            printer.print_int(adaptor.look_up("#static_chunk_sizes").value.data)


class BeforeOrAfter(Piece):
    spells = ("insert_after",)

    def read(self, parser: Any, state: OperationState) -> None:
        if parser.parse_optional_keyword("after"):
            state.properties["insert_after"] = UnitAttr()
        else:
            parser.parse_keyword("before")

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        printer.print_string("after" if "insert_after" in adaptor.op.properties else "before")


PIECES: dict[str, Piece] = {
    "positions": Positions("raw_position_list"),
    "dimensions": Positions("raw_dim_list"),
    "semi_function": SemiFunction(),
    "one_result_type": OneResultType(),
    "bindings": Bindings(),
    "pairs": MatchersAndActions(),
    "options": PassOptions(),
    "split_point": SplitPoint(),
    "before_or_after": BeforeOrAfter(),
}
"""By the name that follows `$` in a format."""
