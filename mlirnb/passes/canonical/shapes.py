"""What is known of a shape, beyond its type."""

from collections.abc import Sequence

from xdsl.dialects import memref, tensor
from xdsl.ir import SSAValue

from mlirnb.ir.layouts import layout_of
from mlirnb.ir.types import DYNAMIC, Typed, compatible, is_memref, is_unranked, shape_of
from mlirnb.rewrite import NoMatch


def says_as_much(first: Typed, second: Typed) -> bool:
    """Whether each size, offset and stride that is static in `second` is so in `first`."""
    if is_unranked(first) or is_unranked(second):
        return is_unranked(second)
    if any(size not in (own, DYNAMIC) for own, size in zip(shape_of(first), shape_of(second))):
        return False
    if not is_memref(first):
        return True
    own, other = layout_of(first), layout_of(second)
    if not own or not other:
        return False
    return all(b in (a, None) for a, b in zip((own.offset, *own.strides), (other.offset, *other.strides)))


def without_cast(value: SSAValue) -> SSAValue:
    """What was cast to it, if that cast only forgets sizes. One that states a size checks it, and so it must stay."""
    maker = value.owner
    if not isinstance(maker, tensor.CastOp | memref.CastOp) or is_unranked(value):
        return value
    return maker.source if says_as_much(maker.source, value) else value


def most_static(first: Sequence[int], second: Sequence[int]) -> list[int]:
    """Two shapes of one tensor, each with the sizes that only the other has."""
    if not compatible(first, second):
        raise NoMatch("its sizes disagree, which is for the running program to report")
    return [other if own == DYNAMIC else own for own, other in zip(first, second)]
