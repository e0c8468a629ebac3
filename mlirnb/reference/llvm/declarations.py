"""Calls of an llvm.func with no body. C's own functions aside, it runs as the func.func that it was lowered from."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, StringAttr, SymbolRefAttr, bf16, f16, i16
from xdsl.ir import Operation

from mlirnb.dialects.common.functions import is_function, name_of_symbol, type_of_function
from mlirnb.dialects.func import LIBRARY_NAME, library_name_of
from mlirnb.dialects.llvm.layout import holds_pointers
from mlirnb.dialects.llvm.lowered_types import C_INTERFACE, stated_type_of
from mlirnb.dialects.llvm.types import is_aggregate
from mlirnb.ir.types import is_memref
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.convention import CInterface, Convention, on_buffers
from mlirnb.reference.llvm.guessing import guessed_type, kinds_of
from mlirnb.reference.llvm.libc import FUNCTIONS, PRINTERS
from mlirnb.reference.llvm.values import is_undefined, require_defined
from mlirnb.reference.numbers import wrapped
from mlirnb.reference.ownership import owner_of
from mlirnb.reference.semantics import Unsupported, expect

AS_BITS = {"printF16": f16, "printBF16": bf16}
"""These take their number as an i16."""


def _call_in_libc(frame: Frame, op: Operation, callee: Operation, arguments: Sequence[Any]) -> list[Any]:
    name, type_ = name_of_symbol(callee), type_of_function(callee)
    signature, function = FUNCTIONS[name]
    inputs, outputs = (part.split() for part in signature.split("->"))
    fits = kinds_of(type_.inputs.data) == inputs and kinds_of(type_.outputs.data) in (outputs, [])
    expect(
        fits and (len(arguments) == len(inputs) or name == "printf"),
        f"C has a function @{name}, but not of the type {type_}",
    )
    if name not in PRINTERS:
        require_defined(frame, *op.operands)
    elif any(is_undefined(frame, x) for x in arguments):
        frame.interpreter.note_printed_undefined()
    result = function(frame, op, *arguments)
    return [result if holds_pointers(x) else wrapped(result, x) for x in op.results]


@lru_cache(maxsize=256)
def as_func(name: str, library_name: str, type_: FunctionType) -> func.FuncOp:
    declaration = func.FuncOp.external(name, type_.inputs.data, type_.outputs.data)
    declaration.attributes[LIBRARY_NAME] = StringAttr(library_name)
    return declaration


def with_known_type(declaration: Any) -> func.FuncOp | None:
    """The func.func that it stands for, if that is plain without a call. C's own functions stand for none."""
    name, llvm = name_of_symbol(declaration), type_of_function(declaration)
    is_plain = not any(holds_pointers(x) or is_aggregate(x) for x in (*llvm.inputs, *llvm.outputs))
    if (
        name in FUNCTIONS
        or name in AS_BITS
        or not (type_ := stated_type_of(declaration) or (is_plain and llvm))
    ):
        return None
    return as_func(
        name.removeprefix(C_INTERFACE), library_name_of(declaration).removeprefix(C_INTERFACE), type_
    )


def _builtin_type(
    frame: Frame, op: Operation, callee: Any, inner: Any, arguments: Sequence[Any]
) -> FunctionType:
    symbol = name_of_symbol(callee)
    if symbol in AS_BITS and type_of_function(callee).inputs.data == (i16,):
        return FunctionType.from_lists([AS_BITS[symbol]], [])
    first = frame.interpreter.declarations.get(symbol.removeprefix(C_INTERFACE))
    known = first.function_type if first else stated_type_of(callee) or stated_type_of(inner)
    return on_buffers(known) if known else guessed_type(frame, op, symbol, arguments)


def call_declared(frame: Frame, op: Operation, callee: Any, arguments: Sequence[Any]) -> list[Any]:
    symbol, interpreter, llvm = name_of_symbol(callee), frame.interpreter, type_of_function(callee)
    name = symbol.removeprefix(C_INTERFACE)
    is_own = name in interpreter.declarations or name in getattr(interpreter.library, "supplied", ())
    if symbol in FUNCTIONS and not is_own:
        return _call_in_libc(frame, op, callee, arguments)
    inner = None if name == symbol else interpreter.symbols.look_up(op, SymbolRefAttr(name))
    builtin = _builtin_type(frame, op, callee, inner, arguments)
    convention = _convention(
        builtin, llvm, name != symbol, type_of_function(inner) if is_function(inner) else None
    )
    if not convention.fits:
        raise Unsupported(f"the type of @{symbol} is no lowering of {builtin}")
    given = convention.raised_arguments(frame, arguments)
    buffers = (x for x, type_ in zip(given, builtin.inputs) if is_memref(type_))
    expect(all(id(owner_of(x)) not in interpreter.freed for x in buffers), "it passes memory that was freed")
    declaration = as_func(name, library_name_of(inner or callee).removeprefix(C_INTERFACE), builtin)
    return convention.lowered_results(frame, interpreter.call_declared(declaration, given), arguments)


@lru_cache(maxsize=256)
def _convention(
    builtin: FunctionType, llvm: FunctionType, is_for_c: bool, inner: FunctionType | None
) -> Convention:
    return CInterface(builtin, llvm, inner) if is_for_c else Convention(builtin, llvm)
