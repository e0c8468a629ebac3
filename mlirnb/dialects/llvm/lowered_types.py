"""What builtin types become in the llvm dialect."""

from functools import lru_cache
from typing import Any

from xdsl.dialects.builtin import FunctionType, IndexType, IntegerType, i64
from xdsl.ir import Attribute

from mlirnb.dialects.llvm.layout import holds_pointers, innermost_element, members_of
from mlirnb.dialects.llvm.types import POINTER, LLVMArrayType, LLVMStructType, struct_of
from mlirnb.ir.types import (
    bit_width,
    element_of,
    is_float,
    is_integer,
    is_memref,
    is_unranked,
    is_vector,
    rank_of,
    shape_of,
)

C_INTERFACE = "_mlir_ciface_"
"""Before the name of a function's wrapper for C, which takes each memref as a pointer to its descriptor."""
FUNCTION_TYPE = "mlirnb.function_type"
"""On an llvm.func: the type that it had as a func.func, which says what its pointers point to."""


def stated_type_of(function: Any) -> FunctionType | None:
    stated = function and function.attributes.get(FUNCTION_TYPE)
    return stated if isinstance(stated, FunctionType) else None


@lru_cache(maxsize=256)
def descriptor_type(rank: int, index: Attribute = i64) -> Attribute:
    """The pointer to free, the pointer to the elements and an offset, and then an array each of sizes and strides."""
    arrays = [LLVMArrayType(rank, index)] * 2 if rank else []
    return struct_of([POINTER, POINTER, index, *arrays])


def unranked_descriptor_type(index: Attribute = i64) -> Attribute:
    """The rank, and a pointer to a descriptor of that rank."""
    return struct_of([index, POINTER])


def _members(type_: Attribute | None) -> Any:
    return members_of(type_) if type(type_) is LLVMStructType else ()


def rank_of_descriptor(type_: Attribute | None) -> int | None:
    members = _members(type_)
    if (
        len(members) not in (3, 5)
        or not all(map(holds_pointers, members[:2]))
        or type(members[2]) is not IntegerType
    ):
        return None
    if len(members) == 3:
        return 0
    is_array = (
        type(members[3]) is LLVMArrayType and members[3].type == members[2] and members[3] == members[4]
    )
    return members[3].size.data if is_array else None


def is_unranked_descriptor(type_: Attribute | None) -> bool:
    return (
        len(members := _members(type_)) == 2
        and type(members[0]) is IntegerType
        and holds_pointers(members[1])
    )


def shape_of_arrays(type_: Any) -> tuple[int, ...]:
    return (
        (type_.size.data, *shape_of_arrays(type_.type)) if type(type_) is LLVMArrayType else shape_of(type_)
    )


def becomes(builtin: Attribute, llvm: Attribute) -> bool:
    """Whether a conversion to the llvm dialect may turn the one into the other."""
    if builtin == llvm:
        return True
    if holds_pointers(llvm) and not is_vector(llvm):
        return isinstance(builtin, FunctionType) or (is_memref(builtin) and not is_unranked(builtin))
    if is_memref(builtin):
        return (
            is_unranked_descriptor(llvm)
            if is_unranked(builtin)
            else rank_of_descriptor(llvm) == rank_of(builtin)
        )
    if (
        (shape_of(builtin) or ((1,) if is_vector(builtin) else ())) != shape_of_arrays(llvm)
        or llvm.name in ("tensor", "memref")
        or builtin.name == "tensor"
    ):
        return False
    own, lowered = element_of(builtin), innermost_element(llvm)
    if own == lowered or type(lowered) is not IntegerType:
        return own == lowered
    return type(own) is IndexType or (
        (is_integer(own) or is_float(own)) and bit_width(own) == bit_width(lowered)
    )
