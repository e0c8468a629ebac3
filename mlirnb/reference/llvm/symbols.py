"""The addresses of globals and functions."""

from typing import Any

import numpy as np
from xdsl.dialects.builtin import ArrayAttr
from xdsl.ir import Attribute, Operation

from mlirnb.dialects.common.functions import is_function, name_of_symbol
from mlirnb.dialects.llvm.attributes import word_in
from mlirnb.dialects.llvm.layout import innermost_element, size_of
from mlirnb.ir.elements import Array
from mlirnb.ir.types import dtype_of
from mlirnb.reference.interpreter import Frame, complete
from mlirnb.reference.llvm.aggregates import constant_value, is_blank, numbers_in
from mlirnb.reference.llvm.encoding import write
from mlirnb.reference.llvm.memory import alignment_for
from mlirnb.reference.llvm.pointers import Pointer
from mlirnb.reference.semantics import Unsupported, semantics

BLANKS = ("llvm.mlir.undef", "llvm.mlir.poison", "llvm.mlir.zero")


def _initialize(frame: Frame, definition: Any, pointer: Any) -> None:
    """What the initializer leaves undefined is zero, as it is in a real program."""
    type_, value, plain = (
        definition.properties["global_type"],
        definition.properties.get("value"),
        Frame(frame.interpreter),
    )
    if (block := definition.regions[0].first_block) is not None:
        if block.last_op.operands[0].owner.name not in BLANKS:
            write(plain, pointer, complete(plain.run(definition.regions[0]))[0], type_)
    elif value is None:
        if word_in(definition.properties["linkage"]).startswith("extern"):
            raise Unsupported(f"the data of @{name_of_symbol(definition)} is not in the file")
    elif not is_blank(value) and not _copied_numbers(value, type_, pointer.allocation.bytes):
        write(plain, pointer, constant_value(value, type_), type_)


def _copied_numbers(value: Any, type_: Attribute, memory: Array) -> bool:
    """The quick way, for numbers that lie as NumPy has them."""
    if isinstance(value, ArrayAttr) or (numbers := numbers_in(value, type_)).dtype == object:
        return False
    if fits := numbers.nbytes == memory.size:
        memory.view(numbers.dtype).reshape(numbers.shape)[...] = numbers
    return fits


def _place_global(frame: Frame, definition: Any) -> None:
    space, type_ = frame.interpreter.addresses, definition.properties["global_type"]
    element = innermost_element(type_)
    if (given := frame.interpreter.globals.get(definition)) is not None:
        space.symbols[definition] = Pointer(space.holding(given, None, element), 0)
        return
    # It has its address before its contents, since those may point to itself.
    pointer: Any = space.allocate(size_of(type_), alignment_for(definition, type_), definition, element)
    space.symbols[definition] = pointer
    _initialize(frame, definition, pointer)
    pointer.allocation.bytes.flags.writeable = "constant" not in definition.properties


def address_of(frame: Frame, symbol: Operation) -> Pointer:
    space = frame.interpreter.addresses
    if symbol not in space.symbols:
        if is_function(symbol):
            space.symbols[symbol] = space.allocate(0, 1, symbol, None)
        elif symbol.name == "llvm.mlir.global":
            _place_global(frame, symbol)
        else:
            raise Unsupported(f"mlirnb cannot take the address of an {symbol.name}")
    return space.symbols[symbol]


@semantics("llvm.mlir.addressof", in_context=True)
def address_of_symbol(frame: Frame, op: Operation) -> Pointer:
    return address_of(frame, frame.interpreter.symbols.look_up(op, op.properties["global_name"]))


def numbers_of_global(frame: Frame, definition: Any) -> Array | None:
    """In one row, unless it holds pointers or structs."""
    dtype, pointer = (
        dtype_of(innermost_element(definition.properties["global_type"])),
        address_of(frame, definition),
    )
    assert pointer.allocation
    return None if dtype is None else pointer.allocation.bytes.view(np.dtype(dtype))
