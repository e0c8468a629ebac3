"""`vector.print` calls the functions of MLIR's runner library, one for each number and each mark between them."""

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import i16, i64
from xdsl.ir import SSAValue

from mlirnb.ir.types import (
    bit_width,
    element_of,
    index,
    is_float,
    is_integer,
    is_unsigned,
    is_vector,
    shape_of,
)
from mlirnb.passes.llvm.building import LLVMBuilder
from mlirnb.passes.llvm.runtime import Runtime
from mlirnb.rewrite import NoMatch, pattern
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter

MARKS = {"newline": "printNewline", "comma": "printComma", "open": "printOpen", "close": "printClose"}
Call = str | tuple[int, ...]
"""The function that prints a mark, or the position of a number."""


def _printer_for(value: SSAValue) -> str:
    if is_float(value):
        return f"print{str(element_of(value)).upper()}"
    if not is_integer(value) or bit_width(value) > 64:
        raise NoMatch(f"the runner's library cannot print {element_of(value)}")
    return "printU64" if is_unsigned(value) or element_of(value) == index else "printI64"


def _calls(shape: Sequence[int], position: tuple[int, ...] = ()) -> Iterator[Call]:
    if len(position) == len(shape):
        yield position
        return
    for at in range(shape[len(position)]):
        yield MARKS["comma" if at else "open"]
        yield from _calls(shape, (*position, at))
    yield MARKS["close"]


def _as_argument(b: LLVMBuilder, value: SSAValue, position: tuple[int, ...]) -> SSAValue:
    """C has no half-precision floats, so they are passed as their bits. Every integer is passed as an i64."""
    number = b.converted(value)
    if position:
        number = b.lane(b.member(number, position[:-1]), position[-1])
    if is_float(number):
        return b.cast("bitcast", number, i16) if bit_width(number) == 16 else number
    return b.cast("zext" if is_unsigned(value) or bit_width(value) == 1 else "sext", number, i64)


@pattern(on=["vector.print"])
def lower_print(op: Any, rewriter: ConversionRewriter) -> None:
    """Call the runner's library for each number, bracket and comma. A string becomes a global."""
    b = LLVMBuilder(op, rewriter)
    if text := op.properties.get("stringLiteral"):
        runtime = Runtime(b, "printString")
        runtime.call("printString", runtime.string(text.data, "vector_print_str"))
        return b.finish()
    calls = [call for x in op.operands for call in _calls(shape_of(x) or (1,) * is_vector(x))]
    ending = op.properties["punctuation"].data if "punctuation" in op.properties else "newline"
    calls += [MARKS[ending]] if ending in MARKS else []
    printers = list(map(_printer_for, op.operands))
    runtime = Runtime(b, *printers, *{call for call in calls if isinstance(call, str)})
    for call in calls:
        if isinstance(call, str):
            runtime.call(call)
        else:
            runtime.call(printers[0], _as_argument(b, op.operands[0], call))
    return b.finish()
