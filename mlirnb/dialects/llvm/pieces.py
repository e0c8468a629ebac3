"""Hand-written parts of assembly formats that several ops of the llvm dialect share."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, StringAttr, i32
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.llvm import rows  # noqa: F401
from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring import Adaptor, OperationState, Piece, adaptor_of
from mlirnb.ir.declaring.assembly_format import read_list
from mlirnb.ir.integer_arrays import entries_of, integer_array
from mlirnb.ir.rules import require
from mlirnb.ir.syntax import write_typed_operands

BUNDLES = "bundled*:llvm #op_bundle_sizes:i32s #op_bundle_tags?:strings"


def read_group(parser: Any, state: OperationState, slot: str) -> int:
    """Adds `(%a, %b : i32, f32)`, if that follows, to a slot. Gives how many operands it had."""
    if not parser.parse_optional_punctuation("("):
        return 0
    position = parser.pos
    operands = read_list(parser, parser.parse_optional_unresolved_operand)
    types = read_list(parser, parser.parse_optional_type) if parser.parse_optional_punctuation(":") else []
    if len(types) != len(operands):
        parser.raise_error("each value needs one type", position)
    parser.parse_punctuation(")")
    state.operands[slot] += operands
    state.types[slot] += types
    return len(operands)


def write_group(printer: Any, values: Sequence[SSAValue]) -> None:
    with printer.in_parens():
        if values:
            write_typed_operands(printer, values)


def bundles_of(op: Any) -> list[tuple[str, list[SSAValue]]]:
    """Of a call or an `llvm.intr.assume`: each tag, with its operands."""
    supply = iter(adaptor_of(op)["bundled"])
    tags, sizes = op.properties.get("op_bundle_tags", ()), entries_of(op.properties["op_bundle_sizes"])
    return [(tag.data, [next(supply) for _ in range(size)]) for tag, size in zip(tags, sizes)]


def has_a_tag_for_each_bundle(op: Operation) -> None:
    properties: Any = op.properties
    sizes = entries_of(properties["op_bundle_sizes"])
    require(
        len(properties.get("op_bundle_tags", ())) == len(sizes), "it needs one tag for each operand bundle"
    )
    fits = sum(sizes) == len(adaptor_of(op)["bundled"]) and min(sizes, default=0) >= 0
    require(fits, "its op_bundle_sizes must add up to the operands in its bundles")


class Bundles(Piece):
    """`["align"(%p, %n : !llvm.ptr, i64), "cold"()]`"""

    spells = ("op_bundle_sizes", "op_bundle_tags")

    def read(self, parser: Any, state: OperationState) -> None:
        def bundle() -> tuple[StringAttr, int]:
            return StringAttr(parser.parse_str_literal()), read_group(parser, state, "bundled")

        state.types["bundled"] = []
        bundles = parser.parse_optional_comma_separated_list(parser.Delimiter.SQUARE, bundle) or []
        state.properties["op_bundle_sizes"] = integer_array([size for _, size in bundles], i32)
        if bundles:
            state.properties["op_bundle_tags"] = ArrayAttr(tag for tag, _ in bundles)

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        def bundle(entry: tuple[str, list[SSAValue]]) -> None:
            printer.print_string_literal(entry[0])
            write_group(printer, entry[1])

        with printer.in_square_brackets():
            printer.print_list(bundles_of(adaptor.op), bundle)

    def is_present(self, adaptor: Adaptor) -> bool:
        return bool(len(adaptor.look_up("#op_bundle_sizes")))


class Linkage(Piece):
    """It may always be left out, but only a function does so when it is printed."""

    spells = ("linkage",)

    def read(self, parser: Any, state: OperationState) -> None:
        kind = state.declaration.properties["linkage"].type
        state.properties["linkage"] = kind.read(parser) if kind.starts(peek(parser)) else kind.default

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        kind = adaptor.declaration.properties["linkage"].type
        kind.write(printer, adaptor.op.properties.get("linkage", kind.default))
