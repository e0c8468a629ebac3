"""Where values lie in memory, on a 64-bit little-endian target such as x86-64 or AArch64."""

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.dialects.llvm.types import (
    LLVMArrayType,
    LLVMPointerType,
    PackedStructType,
    is_aggregate,
    is_struct,
)
from mlirnb.ir.elements import integers
from mlirnb.ir.types import Typed, bit_width, element_of, is_vector, shape_of, type_of

DYNAMIC_INDEX = -(2**31)
"""In the `rawConstantIndices` of a getelementptr, this stands for its next operand."""
WIDEST_ALIGNMENT = 16
"""Of a number. A vector is aligned to its whole size."""


def holds_pointers(typed: Typed) -> bool:
    """Whether it is a pointer, or a vector of them."""
    return type(element_of(typed)) is LLVMPointerType


def members_of(aggregate: Any) -> Sequence[Attribute]:
    return aggregate.types.data if is_struct(aggregate) else [aggregate.type] * aggregate.size.data


def bits_of(type_: Attribute) -> int:
    """Of a number, a pointer or a vector, whose lanes leave no gaps."""
    return bit_width(type_) * prod(shape_of(type_))


def stored_size_of(type_: Attribute) -> int:
    """How many bytes a load or a store touches: 12 for a `vector<3xf32>`, which takes 16 in an array."""
    return size_of(type_) if is_aggregate(type_) else -(-bits_of(type_) // 8)


@lru_cache(maxsize=1024)
def alignment_of(type_: Attribute) -> int:
    if type(type_) is LLVMArrayType:
        return alignment_of(type_.type)
    if is_struct(type_):
        return 1 if type(type_) is PackedStructType else max(map(alignment_of, members_of(type_)), default=1)
    power_of_two = 1 << max(stored_size_of(type_) - 1, 0).bit_length()
    return power_of_two if is_vector(type_) else min(power_of_two, WIDEST_ALIGNMENT)


def _rounded_up(size: int, alignment: int) -> int:
    return size + -size % alignment


@lru_cache(maxsize=1024)
def size_of(type_: Attribute) -> int:
    """From one element of an array to the next, in bytes."""
    if type(type_) is LLVMArrayType:
        return type_.size.data * size_of(type_.type)
    if not is_struct(type_):
        return _rounded_up(stored_size_of(type_), alignment_of(type_))
    members = members_of(type_)
    return _rounded_up(offsets_of(type_)[-1] + size_of(members[-1]), alignment_of(type_)) if members else 0


def offsets_of(aggregate: Any) -> Sequence[int]:
    """Of each member, in bytes."""
    offsets, end = [], 0
    for member in members_of(aggregate):
        is_packed = type(aggregate) is PackedStructType
        offsets.append(end if is_packed else _rounded_up(end, alignment_of(member)))
        end = offsets[-1] + size_of(member)
    return offsets


class Step(NamedTuple):
    """What one index of a getelementptr adds to the pointer: `times * size` bytes."""

    times: SSAValue | int
    size: int


def steps_of(op: Operation) -> list[Step]:
    """The first index counts whole elements, and each later one picks a member of what the last one reached."""
    dynamic = iter(op.operands[1:])
    first, *rest = (next(dynamic) if at == DYNAMIC_INDEX else at for at in integers(op, "rawConstantIndices"))
    type_: Any = op.properties["elem_type"]
    steps = [Step(first, size_of(type_))]
    for at in rest:
        if is_struct(type_):
            assert isinstance(at, int)
            steps.append(Step(offsets_of(type_)[at], 1))
            type_ = members_of(type_)[at]
        else:
            type_ = type_.type if type(type_) is LLVMArrayType else element_of(type_)
            steps.append(Step(at, size_of(type_)))
    return steps


def innermost_element(typed: Typed) -> Attribute:
    """The `f32` of an `!llvm.array<2 x vector<4xf32>>`."""
    type_ = type_of(typed)
    return innermost_element(type_.type) if type(type_) is LLVMArrayType else element_of(type_)
