"""The ops that end a block of the llvm dialect."""

from itertools import accumulate
from typing import Any

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, VectorType, i32
from xdsl.ir import Block, Operation, SSAValue
from xdsl.traits import IsTerminator, NoMemoryEffect

from mlirnb.dialects.cf import branches_rightly, passes
from mlirnb.dialects.llvm.pieces import read_group, write_group
from mlirnb.ir.declaring import Adaptor, OperationState, Piece, adaptor_of, declare, verifies
from mlirnb.ir.integer_arrays import entries_of, integer_array
from mlirnb.ir.rules import require
from mlirnb.ir.types import element_of

Edge = tuple[Block, tuple[SSAValue, ...]]


def cases_of(switch: Any) -> list[tuple[int, Edge]]:
    """Each value, as a signed number, with the block that it leads to and that block's arguments."""
    values = switch.properties["case_values"].get_values() if "case_values" in switch.properties else ()
    operands = tuple(adaptor_of(switch)["case_operands"])
    starts = [0, *accumulate(entries_of(switch.properties["case_operand_segments"]))]
    return [
        (value, (block, operands[start:end]))
        for value, block, start, end in zip(values, switch.successors[1:], starts, starts[1:])
    ]


def default_of(switch: Operation) -> Edge:
    return switch.successors[0], tuple(adaptor_of(switch)["default_operands"])


class Cases(Piece):
    """`[1: ^a(%x : i32), 2: ^b]`, with a line for each."""

    spells = ("case_values", "case_operand_segments")

    def read(self, parser: Any, state: OperationState) -> None:
        type_ = state.look_up("value")
        state.types["case_operands"] = []

        def case() -> tuple[Any, int]:
            position = parser.pos
            value = type_.normalized_value(parser.parse_integer())
            if value is None:
                parser.raise_error(f"this case does not fit in {type_}", position)
            parser.parse_punctuation(":")
            state.successors.append(parser.parse_successor())
            return value, read_group(parser, state, "case_operands")

        cases = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, case)
        state.properties["case_operand_segments"] = integer_array([count for _, count in cases], i32)
        if cases:
            values: Any = [value for value, _ in cases]
            vector: Any = VectorType(type_, [len(cases)])
            state.properties["case_values"] = DenseIntOrFPElementsAttr.from_list(vector, values)

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        printer.print_string("[")
        for position, (value, (block, arguments)) in enumerate(cases_of(adaptor.op)):
            printer.print_string(f"{',' if position else ''}\n  {value}: ")
            printer.print_block_name(block)
            if arguments:
                write_group(printer, arguments)
        printer.print_string("\n]")


LOOP, WEIGHTS = "#loop_annotation?:loop_annotation", "#branch_weights?:i32s"
BRANCH = [NoMemoryEffect, IsTerminator]

# fmt: off
declare("llvm.br", f"arguments*:llvm {LOOP}", "^|(%arguments : !arguments)| {}", BRANCH)
declare("llvm.cond_br", f"cond:i1 then_arguments*:llvm else_arguments*:llvm {WEIGHTS} {LOOP}",
        "%cond |weights(#branch_weights)|, ^|(%then_arguments : !then_arguments)|, "
        "^|(%else_arguments : !else_arguments)| {}", BRANCH)
declare("llvm.switch", f"""value:llvm_int default_operands* case_operands* #case_values?:elements
        #case_operand_segments:i32s {WEIGHTS}""",
        "%value : !value, ^|(%default_operands : !default_operands)| $cases {}", BRANCH, pieces={"cases": Cases()})
declare("llvm.unreachable", "", "{}", [IsTerminator])
# fmt: on

verifies("llvm.br", "llvm.cond_br")(branches_rightly)


@verifies("llvm.switch")
def _has_a_block_for_each_case(op: Any) -> None:
    values, sizes = op.properties.get("case_values"), entries_of(op.properties["case_operand_segments"])
    count = 0 if values is None else len(values)
    require(count == len(sizes) == len(op.successors) - 1, "it needs a default, and one value for each case")
    require(
        values is None or element_of(values.type) == op.operands[0].type,
        "its cases must be of its value's type",
    )
    fits = sum(sizes) == len(adaptor_of(op)["case_operands"]) and min(sizes, default=0) >= 0
    require(fits, "its case_operand_segments must add up to the operands of its cases")
    for block, arguments in (default_of(op), *(edge for _, edge in cases_of(op))):
        passes(arguments, block)
