"""Questions about MLIR types, and their NumPy counterparts."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, get_args

import ml_dtypes
import numpy as np
from xdsl.dialects import builtin
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    AnyFloat,
    IndexType,
    IntegerType,
    MemRefType,
    Signedness,
    TensorType,
    UnrankedMemRefType,
    UnrankedTensorType,
    VectorType,
)
from xdsl.ir import Attribute, SSAValue

DYNAMIC = DYNAMIC_INDEX
index = IndexType()

Shape = tuple[int, ...]
Typed = SSAValue | Attribute
"""A type, or a value that stands for its type."""

TENSORS = (TensorType, UnrankedTensorType)
MEMREFS = (MemRefType, UnrankedMemRefType)
CONTAINERS = (*TENSORS, *MEMREFS, VectorType)
FLOATS = frozenset(get_args(AnyFloat))

FLOAT_DTYPES: dict[type[Attribute], Any] = {
    builtin.Float16Type: np.float16,
    builtin.BFloat16Type: ml_dtypes.bfloat16,
    builtin.Float32Type: np.float32,
    builtin.Float64Type: np.float64,
    builtin.Float8E4M3FNType: ml_dtypes.float8_e4m3fn,
    builtin.Float8E5M2Type: ml_dtypes.float8_e5m2,
}


def type_of(typed: Typed) -> Attribute:
    # Here and below, `isinstance` would be several times slower, since xDSL's classes are abstract.
    return typed.type if hasattr(typed, "first_use") else typed  # pyright: ignore


def is_tensor(typed: Typed) -> bool:
    return type(type_of(typed)) in TENSORS


def is_memref(typed: Typed) -> bool:
    return type(type_of(typed)) in MEMREFS


def is_vector(typed: Typed) -> bool:
    return type(type_of(typed)) is VectorType


def is_scalar(typed: Typed) -> bool:
    return type(type_of(typed)) not in CONTAINERS


def is_unranked(typed: Typed) -> bool:
    return type(type_of(typed)) in (UnrankedTensorType, UnrankedMemRefType)


def shape_of(typed: Typed) -> Shape:
    """The sizes, `DYNAMIC` where unknown. Empty for scalars and unranked types."""
    type_: Any = type_of(typed)
    return type_.get_shape() if type(type_) in (TensorType, MemRefType, VectorType) else ()


def array_shape(typed: Typed) -> Shape:
    """Of the array that holds it. Vectors in a memref add their dimensions to its own."""
    return shape_of(typed) + (() if is_vector(typed) else shape_of(element_of(typed)))


def rank_of(typed: Typed) -> int:
    return len(shape_of(typed))


def is_static(typed: Typed) -> bool:
    return not is_unranked(typed) and DYNAMIC not in shape_of(typed)


def element_of(typed: Typed) -> Attribute:
    """The type of one element. A scalar is its own element."""
    type_: Any = type_of(typed)
    return type_.element_type if type(type_) in CONTAINERS else type_


def is_float(typed: Typed) -> bool:
    return type(element_of(typed)) in FLOATS


def is_integer(typed: Typed) -> bool:
    return type(element_of(typed)) in (IntegerType, IndexType)


def is_unsigned(typed: Typed) -> bool:
    element = element_of(typed)
    return isinstance(element, IntegerType) and element.signedness.data == Signedness.UNSIGNED


def bit_width(typed: Typed) -> int:
    element = element_of(typed)
    return element.bitwidth if isinstance(element, (IntegerType, builtin.FixedBitwidthType)) else 64


def integer_range(width: int, *, unsigned: bool = False) -> tuple[int, int]:
    """The least and the greatest integer of `width` bits."""
    return (0, 2**width - 1) if unsigned else (-(2 ** (width - 1)), 2 ** (width - 1) - 1)


@lru_cache(maxsize=1024)
def vector_of(element: Attribute, shape: Shape) -> Attribute:
    """xDSL verifies each type that it makes, and a schedule asks for the same few thousands of times."""
    return VectorType(element, shape)


def with_element(typed: Typed, element: Attribute) -> Attribute:
    """The same kind and shape of type, with other elements."""
    type_ = type_of(typed)
    if isinstance(type_, TensorType):
        return TensorType(element, type_.shape, type_.encoding)
    if isinstance(type_, UnrankedTensorType):
        return UnrankedTensorType(element)
    return VectorType(element, type_.shape, type_.scalable_dims) if isinstance(type_, VectorType) else element


def dtype_of(typed: Typed) -> np.dtype[Any] | None:
    """How NumPy stores the elements, if it can. An odd width such as i48 takes the next larger one."""
    element = element_of(element_of(typed))
    if is_integer(element) and bit_width(element) <= 64:
        width = bit_width(element)
        size = next(size for size in (1, 2, 4, 8) if width <= 8 * size)
        return np.dtype(bool if width == 1 else f"{'u' if is_unsigned(element) else 'i'}{size}")
    dtype = FLOAT_DTYPES.get(type(element))
    return dtype and np.dtype(dtype)


def element_for(dtype: np.dtype[Any]) -> Attribute | None:
    """The type whose elements NumPy stores so."""
    if dtype.kind in "biu":
        signedness = Signedness.UNSIGNED if dtype.kind == "u" else Signedness.SIGNLESS
        return IntegerType(1 if dtype.kind == "b" else 8 * dtype.itemsize, signedness)
    return next((kind() for kind, own in FLOAT_DTYPES.items() if dtype == own), None)


def strides_of(typed: Typed) -> Sequence[int | None] | None:
    """A memref's strides in elements, `None` for each that is dynamic, or `None` for no strided layout."""
    type_ = type_of(typed)
    if (
        not isinstance(type_, MemRefType)
        or isinstance(type_.layout, builtin.AffineMapAttr)
        or is_vector(type_.element_type)
    ):
        return None
    return type_.get_strides()


def has_identity_layout(typed: Typed) -> bool:
    type_ = type_of(typed)
    return isinstance(type_, MemRefType) and isinstance(type_.layout, builtin.NoneAttr)


def compatible(first: Sequence[int], second: Sequence[int]) -> bool:
    """Whether two shapes could be the same at run time."""
    return len(first) == len(second) and all(a == b or DYNAMIC in (a, b) for a, b in zip(first, second))


def show_shape(shape: Iterable[int]) -> str:
    return "x".join("?" if size == DYNAMIC else str(size) for size in shape) or "rank 0"
