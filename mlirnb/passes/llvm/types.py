"""Which type of the llvm dialect stands for which, on a 64-bit target."""

from functools import lru_cache

from xdsl.dialects.builtin import (
    FunctionType,
    IndexType,
    IntAttr,
    IntegerAttr,
    IntegerType,
    MemRefType,
    NoneAttr,
    UnrankedMemRefType,
    VectorType,
    bf16,
    f16,
    f32,
    f64,
    i64,
)
from xdsl.ir import Attribute

from mlirnb.dialects.llvm.lowered_types import unranked_descriptor_type
from mlirnb.dialects.llvm.types import POINTER, LLVMArrayType, LLVMPointerType, struct_of
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.types import (
    Typed,
    element_of,
    is_memref,
    is_tensor,
    is_unranked,
    is_vector,
    rank_of,
    shape_of,
    type_of,
    vector_of,
)
from mlirnb.rewrite import NoMatch
from mlirnb.rewrite.type_converter import TypeConverter

MOST_LANES = 2**16
MOST_ROWS = 2**12
"""An op on a vector becomes ops on each of its rows, and some become ops on each lane."""


def array_of(member: Attribute, *sizes: int) -> Attribute:
    """An array of arrays, and so on. With no sizes, it is the member itself."""
    for size in reversed(sizes):
        member = LLVMArrayType(size, member)
    return member


UNRANKED = unranked_descriptor_type()
"""The rank, and the address of a descriptor of that rank."""


def pointer_into(memref: Typed) -> Attribute:
    space = type_of(memref).memory_space  # pyright: ignore
    if not isinstance(space, NoneAttr | IntegerAttr):
        raise NoMatch(f"LLVM numbers its address spaces, and {space} is no number")
    number = space.value.data if isinstance(space, IntegerAttr) else 0
    return LLVMPointerType(IntAttr(number)) if number else POINTER


def _descriptor(memref: Attribute) -> Attribute:
    """What malloc gave, where the elements start, the offset from there, and the sizes and the strides."""
    llvm_type(element_of(memref))  # The descriptor does not say it, but each access needs it.
    pointer = pointer_into(memref)
    if is_unranked(memref):
        return UNRANKED
    if layout_of(memref) is None:
        raise NoMatch(f"a descriptor holds only an offset and strides, and {memref} has another layout")
    lists = [array_of(i64, rank_of(memref))] * 2 if rank_of(memref) else []
    return struct_of([pointer, pointer, i64, *lists])


def _rows(vector: VectorType) -> Attribute:
    """LLVM's vectors have exactly one dimension."""
    if vector.get_num_scalable_dims():
        raise NoMatch(f"the length of {vector} is not known")
    *rows, lanes = shape_of(vector) or (1,)
    if vector.element_count() > min(MOST_LANES, MOST_ROWS * lanes):
        raise NoMatch(f"{vector} has over {MOST_ROWS:,} rows or {MOST_LANES:,} lanes, so tile it first")
    return array_of(vector_of(llvm_type(element_of(vector)), (lanes,)), *rows)


@lru_cache(maxsize=4096)
def _converted(type_: Attribute) -> Attribute:
    if is_memref(type_):
        return _descriptor(type_)
    if isinstance(type_, VectorType):
        return _rows(type_)
    if isinstance(type_, IndexType | IntegerType):
        return IntegerType(type_.bitwidth) if isinstance(type_, IntegerType) else i64
    if isinstance(type_, FunctionType):
        return POINTER
    if type_ in (f16, bf16, f32, f64) or type_.name.startswith("llvm."):
        return type_
    raise NoMatch(f"LLVM has no type for {type_}{': bufferize it first' if is_tensor(type_) else ''}")


def llvm_type(typed: Typed) -> Attribute:
    """Raises `NoMatch` if there is none."""
    return _converted(type_of(typed))


def row_type(typed: Typed) -> Attribute:
    """Of one row of a vector, as LLVM has it. A number is its own row."""
    if not is_vector(typed):
        return llvm_type(typed)
    return vector_of(llvm_type(element_of(typed)), shape_of(typed)[-1:] or (1,))


def _if_any(type_: Attribute) -> Attribute | None:
    try:
        return _converted(type_)
    except NoMatch:
        return None


TYPES = TypeConverter(
    dict.fromkeys((IndexType, IntegerType, VectorType, MemRefType, UnrankedMemRefType, FunctionType), _if_any)
)
