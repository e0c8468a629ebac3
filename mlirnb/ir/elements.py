"""Constant data: `dense`, `sparse` and `dense_resource` attributes, to and from NumPy."""

from collections.abc import Iterable
from math import prod
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xdsl.dialects.builtin import (
    ArrayAttr,
    BytesAttr,
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    DenseResourceAttr,
    FloatAttr,
    IntegerAttr,
    TensorType,
)
from xdsl.ir import Attribute, Operation, OpResult, SSAValue
from xdsl.traits import ConstantLike

from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.integer_arrays import entries_of
from mlirnb.ir.traits import has_trait
from mlirnb.ir.types import (
    DYNAMIC,
    bit_width,
    compatible,
    dtype_of,
    element_of,
    is_float,
    is_integer,
    is_unranked,
    is_unsigned,
    shape_of,
)

Array = NDArray[Any]
T = TypeVar("T")

LARGEST_EXPANDED_SPLAT = 4096
"""xDSL's passes expect every element to be stored. A larger splat stores one, to stay small."""


def holds_integers(array: Array) -> bool:
    """Those of more than 64 bits are Python objects."""
    return array.dtype.kind in "biuO"


class Blob(str):
    """The name of a `dense_resource`, carrying its bytes wherever the attribute is copied."""

    data: bytes | None = None
    alignment: int = 1

    def __eq__(self, other: object) -> bool:
        """Two exports of one model give their weights the same names. A dump may leave the data out."""
        data = getattr(other, "data", None)
        return str.__eq__(self, other) is True and (self.data is None or data is None or self.data == data)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


class Sparse(str):
    """The text inside `sparse<…>`. xDSL has no such attribute, so this stands as the name of a resource.

    Its zeros take no memory until something asks for the array.
    """

    offsets: NDArray[np.int64]
    """Of each value, among all elements in row-major order."""
    values: bytes
    """As `dense` stores them. They have no type of their own, since a pass may retype the attribute."""

    def expanded(self, type_: Any) -> Array | None:
        row = TensorType(type_.element_type, [len(self.offsets)])
        if (values := to_array(dense_from_bytes(row, self.values))) is None:
            return None
        shape = shape_of(type_)
        flat = np.zeros(prod(shape), values.dtype)
        # Of several values for one place, MLIR takes the first.
        offsets, firsts = np.unique(self.offsets, return_index=True)
        flat[offsets] = values[firsts]
        flat.flags.writeable = False
        return flat.reshape(shape)


def stored_bytes(attribute: DenseIntOrFPElementsAttr | DenseResourceAttr) -> bytes | None:
    if isinstance(attribute, DenseIntOrFPElementsAttr):
        return attribute.data.data
    handle = attribute.resource_handle.data
    return handle.data if isinstance(handle, Blob) else None


def to_array(attribute: Attribute | None) -> Array | None:
    """The numbers in an attribute, read-only, or `None` if it holds none that NumPy can."""
    if isinstance(attribute, (IntegerAttr, FloatAttr)):
        number = attribute.value.data
        if (dtype := dtype_of(attribute.type)) is None:
            return np.array(number, object) if isinstance(number, int) else None
        return (
            np.array(number % 2**64, np.uint64).astype(dtype)
            if isinstance(number, int)
            else np.array(number, dtype)
        )
    if isinstance(attribute, DenseResourceAttr) and isinstance(attribute.resource_handle.data, Sparse):
        return attribute.resource_handle.data.expanded(attribute.type)
    if not isinstance(attribute, (DenseIntOrFPElementsAttr, DenseResourceAttr)):
        return None
    data, dtype, shape = stored_bytes(attribute), dtype_of(attribute.type), shape_of(attribute.type)
    if data is None or dtype is None:
        return None
    flat = np.frombuffer(data, np.uint8) != 0 if dtype == np.bool_ else np.frombuffer(data, dtype)
    spare = 8 * dtype.itemsize - bit_width(attribute.type)
    if dtype.kind == "i" and spare:
        # Shifting up and back extends the sign of an odd width.
        flat = flat << spare >> spare
    flat.flags.writeable = False
    return flat.reshape(shape) if flat.size == prod(shape) else np.broadcast_to(flat[0], shape)


def to_array_of(type_: Attribute, attribute: Any) -> Array | None:
    """For the llvm dialect, which may give integers at any width, and has integers for the floats that it lacks."""
    array = to_array(attribute)
    if array is None or attribute.type is type_ or not (is_integer(type_) or is_float(type_)):
        return array
    array = array.reshape(shape_of(type_))
    if element_of(attribute.type) == element_of(type_):
        return array
    width, dtype = bit_width(type_), dtype_of(type_)
    if is_float(attribute.type):
        return None if dtype is None else array.view(dtype)
    # As LLVM does, this extends the sign of all but an i1.
    half = 2 ** (width - 1)
    wrapped = (array.astype(object) + half) % (2 * half) - half
    return np.asarray(wrapped, object).astype(dtype or object)


def dense_from_bytes(type_: Any, data: bytes) -> DenseIntOrFPElementsAttr:
    """`data` holds every element, or one for a splat."""
    count, size = prod(shape_of(type_)), type_.element_type.compile_time_size
    if count <= LARGEST_EXPANDED_SPLAT and len(data) == size:
        data *= count
    return DenseIntOrFPElementsAttr(type_, BytesAttr(data))


def dense(type_: Attribute, values: ArrayLike) -> DenseIntOrFPElementsAttr:
    """A `dense` attribute with all of `values`, or a splat of one value."""
    array = np.asarray(values).astype(dtype_of(type_), copy=False)
    if array.dtype == np.bool_ and not is_unsigned(type_):
        array = -array.astype(np.int8)  # xDSL stores true as -1
    return dense_from_bytes(type_, array.tobytes())


def constant_attribute(op: Operation) -> Attribute | None:
    """What a `ConstantLike` op holds: what it folds to, or else its `value`, or else its only attribute."""
    if not has_trait(op, ConstantLike) or len(op.results) != 1:
        return None
    if op.name in DECLARATIONS:
        (name,) = DECLARATIONS[op.name].properties
        return op.properties[name]
    folded = ConstantLike.get_constant_value(op.results[0])
    if folded is not None:
        return folded
    held = op.attributes | op.properties
    return next(iter(held.values())) if len(held) == 1 else held.get("value")


def constant_of(value: SSAValue) -> Array | None:
    """The numbers in `value`, if a constant op defines it."""
    if not isinstance(value, OpResult):
        return None
    attribute: Any = constant_attribute(value.op)
    if attribute is None:
        return None
    if value.op.name == "llvm.mlir.constant":
        return to_array_of(value.type, attribute)
    array = to_array(attribute)
    if array is None or attribute.type is value.type or dtype_of(value) is None:
        return array
    # A user's op may hold numbers that it converts, or repeats, to give its result.
    has_shape = is_unranked(value) or compatible(array.shape, shape_of(value))
    return array if has_shape and element_of(attribute.type) == element_of(value) else None


def constant_int(value: SSAValue) -> int | None:
    """The value of a constant integer, or of a constant tensor of one integer."""
    array = constant_of(value)
    return int(array.item()) if array is not None and array.size == 1 and array.dtype.kind in "iub" else None


def integers(op: Operation, name: str) -> tuple[int, ...]:
    """A property that is a list of integers, spelt as `[…]`, `array<…>` or `dense<…>`."""
    attribute: Any = op.properties[name]
    if type(attribute) is ArrayAttr:
        return tuple(entry.value.data for entry in cast(Any, attribute))
    return (
        entries_of(attribute)
        if type(attribute) is DenseArrayBase
        else tuple(map(int, attribute.get_values()))
    )


def with_dynamic(entries: Iterable[int], dynamic: Iterable[T]) -> list[int | T]:
    """A shape or the like, with each dynamic entry taken from `dynamic`."""
    supply = iter(dynamic)
    return [next(supply) if entry == DYNAMIC else entry for entry in entries]


def mixed(op: Operation, name: str, dynamic: Iterable[T]) -> list[int | T]:
    """The same for the list in the property `name`."""
    return with_dynamic(integers(op, name), dynamic)
