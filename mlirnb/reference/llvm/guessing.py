"""The builtin type of a declared function, from one call. Each allocation remembers what it was made for."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from xdsl.dialects.builtin import FunctionType, MemRefType, StridedLayoutAttr, UnrankedMemRefType
from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from mlirnb.dialects.linalg.library import shapes_in
from mlirnb.dialects.llvm.layout import holds_pointers, members_of
from mlirnb.dialects.llvm.lowered_types import C_INTERFACE, is_unranked_descriptor, rank_of_descriptor
from mlirnb.dialects.llvm.types import is_aggregate
from mlirnb.ir.types import DYNAMIC, element_of, is_integer, rank_of
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.descriptors import descriptor_at
from mlirnb.reference.llvm.encoding import read
from mlirnb.reference.llvm.pointers import Pointer
from mlirnb.reference.semantics import Unsupported


def kinds_of(types: Sequence[Attribute]) -> list[str]:
    """`p` for a pointer, and `i` for an integer."""
    return ["p" if holds_pointers(x) else "i" if is_integer(x) and not rank_of(x) else "?" for x in types]


def _memref_of_rank(rank: int | None, pointer: Any) -> Attribute:
    if (element := pointer.allocation and pointer.allocation.element) is None or is_aggregate(element):
        raise Unsupported("nothing in the program says what its memref holds")
    if rank is None:
        return UnrankedMemRefType.from_type(element)
    return MemRefType(element, [DYNAMIC] * rank, StridedLayoutAttr([None] * rank, None))


def _held_at(value: Any) -> Attribute | None:
    return value.allocation.element if type(value) is Pointer and value.allocation else None


def _rank_at_call(operands: Sequence[SSAValue]) -> int:
    """Of the descriptor that `operands` start with: the one that they come from, or else the longest that fits."""
    makers = (x.op for x in operands[:3] if isinstance(x, OpResult) and x.op.name == "llvm.extractvalue")
    ranks = (rank_of_descriptor(op.operands[0].type) for op in makers)
    integers = list(takewhile(lambda x: x.type == operands[2].type, operands[3:]))
    return next((rank for rank in ranks if rank is not None), len(integers) // 2)


def _bare_memref(pointer: Pointer) -> Attribute:
    """All that lies after the pointer, in one row."""
    return MemRefType(element_of(_memref_of_rank(1, pointer)), [DYNAMIC])


def _guessed_inputs(
    frame: Frame, operands: Sequence[SSAValue], arguments: Sequence[Any]
) -> Iterator[Attribute]:
    while arguments:
        kinds = kinds_of([x.type for x in operands[:3]])
        if kinds == ["p", "p", "i"] and arguments[0].allocation is arguments[1].allocation:
            rank = _rank_at_call(operands)
            yield _memref_of_rank(rank, arguments[1])
            count = 3 + 2 * rank
        elif kinds[:2] == ["i", "p"] and rank_of_descriptor(_held_at(arguments[1])) == int(arguments[0]):
            yield _memref_of_rank(None, descriptor_at(frame, *arguments[:2])[1])
            count = 2
        else:
            yield _bare_memref(arguments[0]) if kinds[0] == "p" else operands[0].type
            count = 1
        operands, arguments = operands[count:], arguments[count:]


def _guessed_input_of_c_interface(frame: Frame, value: Any, type_: Attribute) -> Attribute:
    """A memref is a pointer to its descriptor there."""
    if not holds_pointers(type_):
        return type_
    held: Any = _held_at(value)
    if is_unranked_descriptor(held):
        return _memref_of_rank(None, descriptor_at(frame, *read(frame, value, held))[1])
    rank = rank_of_descriptor(held)
    if rank is None or (aligned := read(frame, value, held)[1]).is_poison:
        raise Unsupported("nothing in the program says which memrefs it takes and gives")
    return _memref_of_rank(rank, aligned)


def guessed_type(frame: Frame, op: Operation, name: str, arguments: Sequence[Any]) -> FunctionType:
    operands, outputs = op.operands[len(op.operands) - len(arguments) :], list(op.result_types)
    if name.startswith(C_INTERFACE):
        inputs = [
            _guessed_input_of_c_interface(frame, x, value.type) for x, value in zip(arguments, operands)
        ]
    else:
        inputs = list(_guessed_inputs(frame, operands, arguments))
    outputs = list(members_of(outputs[0])) if outputs and outputs[0].name == "llvm.struct" else outputs
    if any(holds_pointers(x) or is_aggregate(x) for x in (*inputs, *outputs)):
        raise Unsupported(f"nothing in the program says which builtin types @{name} takes and gives")
    shapes = iter(shapes_in(name.removeprefix(C_INTERFACE)))
    inputs = [
        MemRefType(x.element_type, next(shapes, x.get_shape()), x.layout) if isinstance(x, MemRefType) else x
        for x in inputs
    ]
    return FunctionType.from_lists(inputs, outputs)
