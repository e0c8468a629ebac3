"""Gives a program a `main` that calls its faulty function, and prints what comes of that."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import MemRefType, ModuleOp, StridedLayoutAttr, StringAttr, SymbolRefAttr, i64
from xdsl.ir import Attribute, Operation

from mlirnb.core.module import ModuleT
from mlirnb.debug.check.behaviour import Seen
from mlirnb.debug.check.symbols import symbols_of
from mlirnb.debug.report.arguments import is_numeric, write_arguments
from mlirnb.debug.report.faults import Fault
from mlirnb.debug.report.prints import Places, write_print
from mlirnb.debug.report.reducing import made_up_shape
from mlirnb.debug.report.writing import Writer, Written, quoted
from mlirnb.dialects.common.functions import name_of_symbol, type_of_function
from mlirnb.dialects.func import library_name_of
from mlirnb.dialects.llvm.layout import members_of
from mlirnb.dialects.llvm.lowered_types import descriptor_type
from mlirnb.dialects.llvm.types import POINTER
from mlirnb.execution.entries import find_function
from mlirnb.ir.elements import Array, to_array
from mlirnb.ir.parser import parse_module
from mlirnb.ir.printer import attribute_text, print_module
from mlirnb.ir.reading import read
from mlirnb.ir.source import Source
from mlirnb.ir.types import element_of, is_memref, is_tensor, is_unranked, rank_of, shape_of
from mlirnb.support.errors import Error

BRIDGE = "builtin.unrealized_conversion_cast"
MOST_PRINTED, MOST_PLACES = 256, 3
"""Of a larger array, or of one that is not all defined, only a few of the elements that differ are printed."""


def _listed(types: Sequence[Attribute]) -> str:
    return ", ".join(map(attribute_text, types))


def _rename(module: ModuleOp, function: Operation, name: str) -> None:
    old = SymbolRefAttr(name_of_symbol(function))
    function.properties["sym_name"] = StringAttr(name)
    for op in module.walk():
        op.properties.update({key: SymbolRefAttr(name) for key, held in op.properties.items() if held == old})


def _call(
    writer: Writer, op: str, name: str, values: Sequence[Written], types: Sequence[Attribute]
) -> list[Written]:
    results = [writer.fresh(type_, "r") for type_ in types]
    names = f"{', '.join(map(str, results))} = " if results else ""
    signature = f"({_listed([value.type for value in values])}) -> ({_listed(types)})"
    writer.lines.append(f"{names}{op} @{quoted(name)}({', '.join(map(str, values))}) : {signature}")
    return results


def _bufferized(type_: Attribute, *, is_strided: bool) -> Attribute:
    if not is_tensor(type_) or is_unranked(type_):
        return type_
    layout = [StridedLayoutAttr([None] * rank_of(type_), None)] if is_strided else []
    return MemRefType(element_of(type_), shape_of(type_), *layout)


def _fields(writer: Writer, buffer: Written) -> Iterator[Written]:
    """Those of its descriptor, which is how a lowered function takes a memref."""
    whole = writer.cast(BRIDGE, buffer, descriptor_type(rank := rank_of(buffer.type)))
    for position in ["0", "1", "2", *(f"{field}, {d}" for field in (3, 4) for d in range(rank))]:
        yield _member(writer, whole, position, POINTER if position in ("0", "1") else i64)


def _member(writer: Writer, struct: Written, position: str, type_: Attribute) -> Written:
    member = writer.fresh(type_)
    writer.lines.append(f"{member} = llvm.extractvalue {struct}[{position}] : {attribute_text(struct.type)}")
    return member


def _call_lowered(
    writer: Writer, function: Any, values: list[Written], types: Sequence[Attribute]
) -> list[Written]:
    """`types` are those of its results before it was lowered."""
    own = type_of_function(function)
    parts = [part for x in values for part in (list(_fields(writer, x)) if is_memref(x.type) else [x])]
    if len(parts) != len(own.inputs) or bool(types) != bool(own.outputs.data):
        raise Error(
            f"a report cannot call @{name_of_symbol(function)}, which lacks MLIR's default calling convention"
        )
    passed = [writer.cast(BRIDGE, part, type_) for part, type_ in zip(parts, own.inputs)]
    results = _call(writer, "llvm.call", name_of_symbol(function), passed, own.outputs.data)
    if len(types) > 1:
        members = enumerate(members_of(results[0].type))
        results = [_member(writer, results[0], str(position), type_) for position, type_ in members]
    return [writer.cast(BRIDGE, x, _bufferized(type_, is_strided=True)) for x, type_ in zip(results, types)]


def _places(seen: Seen, wrong: Array | None) -> Places | None:
    """`None` for all."""
    is_defined = seen.undefined is None or not seen.undefined.any()
    if is_defined and seen.values.size <= MOST_PRINTED:
        return None
    return [] if wrong is None else np.argwhere(wrong)[:MOST_PLACES].tolist()


def _print_outcome(writer: Writer, fault: Fault, shown: dict[str, tuple[Written, Any]]) -> None:
    """`shown` has each value by what a verdict calls it, with what it held before the call."""
    differences = {difference.what: difference for difference in fault.found.differences}
    for title, (value, initial) in shown.items():
        seen, difference = fault.found.baseline.behaviour.arrays.get(title), differences.get(title)
        if seen is None or not is_numeric(value.type):
            continue
        places = _places(seen, difference.wrong if difference else None)
        is_written = initial is None or np.asarray(initial).tobytes() != seen.values.tobytes()
        if difference or (is_written and places is None):
            write_print(writer, title, value, seen.values.ndim, places)


def _main(module: ModuleOp, function: Any, fault: Fault, symbols: set[str]) -> str:
    writer, arguments = Writer(symbols), fault.options.arguments
    if isinstance(function, func.FuncOp):
        values = write_arguments(writer, arguments, function.function_type.inputs.data)
        results = _call(
            writer, "func.call", name_of_symbol(function), values, function.function_type.outputs.data
        )
    else:
        original = fault.function.function_type
        values = write_arguments(
            writer, arguments, [_bufferized(x, is_strided=False) for x in original.inputs]
        )
        results = _call_lowered(writer, function, values, original.outputs.data)
    shown: dict[str, tuple[Written, Any]] = {f"result {i}": (x, None) for i, x in enumerate(results)}
    shown |= {f"argument {i}": pair for i, pair in enumerate(zip(values, arguments))}
    for op in module.ops:
        title = f"the global @{name_of_symbol(op)}" if op.name == "memref.global" else ""
        if title in fault.found.baseline.behaviour.arrays:
            buffer = writer.define(
                op.properties["type"], f"memref.get_global @{quoted(name_of_symbol(op))} :"
            )
            shown[title] = buffer, to_array(op.properties.get("initial_value"))
    _print_outcome(writer, fault, shown)
    return writer.function("@main()")


def _stand_in(declaration: func.FuncOp, fault: Fault, symbols: set[str]) -> str:
    """A body for a function that has none. It prints its arguments, and gives what the check's first call got."""
    writer, name, type_ = Writer(symbols), declaration.sym_name.data, declaration.function_type
    parameters = [writer.fresh(x, "arg") for x in type_.inputs]
    writer.say(f"call of @{name}\n")
    for position, value in enumerate(parameters):
        if is_numeric(value.type) and not is_unranked(value.type):
            write_print(writer, f"its argument {position}", value, rank_of(value.type))
    made_up, seed = fault.states.setting.made_up, fault.found.baseline.trial.world
    given = [
        made_up.draw(seed, library_name_of(declaration), (1, position), x, made_up_shape(x))
        for position, x in enumerate(type_.outputs, len(parameters))
    ]
    results = write_arguments(writer, given, type_.outputs.data, "result")
    signature = f"({', '.join(value.typed for value in parameters)}) -> ({_listed(type_.outputs.data)})"
    return writer.function(f"private @{quoted(name)}{signature}", results)


def with_main(module: ModuleT, fault: Fault, file_name: str) -> ModuleT:
    """It is read from its own text, so that errors give the lines of that file, and nothing of the user's."""
    op, texts = module.op, list[str]()
    name = fault.entry if fault.entry in {x.rpartition("::")[2] for x in symbols_of(op)} else None
    function, symbols = find_function(op, name), set(symbols_of(op))
    if function.parent_op() is not op:
        raise Error(
            f"a report's main cannot call @{fault.entry}, and the fault shows only in a nested module"
        )
    made_up = fault.states.setting.made_up.functions
    for declaration in [x for x in op.ops if isinstance(x, func.FuncOp) and x.is_declaration]:
        if library_name_of(declaration) in made_up:
            texts.append(_stand_in(declaration, fault, symbols))
            op.body.block.erase_op(declaration)
    type_ = type_of_function(function)
    only_prints = not (
        type_.inputs.data
        or type_.outputs.data
        or any(x.what.startswith("the global") for x in fault.found.differences)
    )
    if name_of_symbol(function) != "main" or not only_prints:
        if old := symbols_of(op).get("main"):
            _rename(op, old, Writer(symbols).symbol("tested"))
        texts.append(_main(op, function, fault, symbols))
    for added in list(parse_module(Source("\n".join(texts), file_name)).ops):
        added.detach()
        op.body.block.add_op(added)
    result = read(Source(print_module(op), file_name))
    return module.unchecked(lambda: result)
