"""Values of which nothing is known but their type."""

from math import prod
from typing import Any

from xdsl.dialects.builtin import NoneAttr, TensorType, VectorType
from xdsl.ir import Attribute

from mlirnb.ir.types import DYNAMIC, element_of, index, is_memref, is_scalar, is_unranked, shape_of
from mlirnb.smt.bits import bit_vector
from mlirnb.smt.integers import INT, integer, unknown_integer
from mlirnb.smt.terms import BOOL, TRUE, new_name, unknown
from mlirnb.symbolic.memory import Buffer, Origin, Root
from mlirnb.symbolic.values import NoEncoding, Sizes, Tensor, sort_of, unknown_elements

LARGEST_SIZE = 2**56
"""No processor addresses more bytes."""
SHAPE = "tosa.shape"


def _static_elements(type_: Attribute) -> int:
    return prod(size for size in shape_of(type_) if size > 0)


def require_encodable(type_: Attribute) -> None:
    if type_.name == SHAPE:
        return
    is_scalable = isinstance(type_, VectorType) and type_.get_num_scalable_dims()
    is_encoded = isinstance(type_, TensorType) and not isinstance(type_.encoding, NoneAttr)
    is_huge = _static_elements(type_) > LARGEST_SIZE
    if is_unranked(type_) or is_huge or is_scalable or is_encoded or not is_scalar(element_of(type_)):
        raise NoEncoding(f"{type_} has no encoding")
    sort_of(type_)


def _any_sizes(type_: Attribute) -> Sizes:
    largest = LARGEST_SIZE // _static_elements(type_)
    return tuple(
        unknown_integer(new_name(), low=0, high=largest) if size == DYNAMIC else integer(size)
        for size in shape_of(type_)
    )


def any_value(type_: Any, *, may_be_poison: bool, origin: Origin = "unknown", as_bits: bool = False) -> Any:
    """A buffer that may hold poison may also be read-only, or freed."""
    require_encodable(type_)
    if type_.name == SHAPE:
        return Tensor([type_.rank.data], unknown_elements(INT, may_be_poison=may_be_poison))
    sort = bit_vector(64) if as_bits and type_ == index else sort_of(type_)
    elements = Tensor(_any_sizes(type_), unknown_elements(sort, may_be_poison=may_be_poison))
    if not is_memref(type_):
        return elements[()] if is_scalar(type_) else elements
    writable, alive = (unknown(BOOL, new_name()) if may_be_poison else TRUE for _ in range(2))
    return Buffer.all_of(Root(new_name(), type_, origin, elements, writable, alive))
