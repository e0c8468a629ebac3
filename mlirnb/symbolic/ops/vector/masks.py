"""Masks, which say of each lane whether it takes part."""

from collections.abc import Callable

from xdsl.ir import Operation

from mlirnb.ir.elements import integers
from mlirnb.reference.semantics import built_in
from mlirnb.smt.bits import bit
from mlirnb.smt.integers import ZERO, Int, integer
from mlirnb.smt.terms import TRUE, Bool, all_of
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.numbers import strictly
from mlirnb.symbolic.ops.vector.lanes import result_sizes
from mlirnb.symbolic.values import (
    Position,
    Scalar,
    Tensor,
    chosen,
)

Mask = Callable[[Position], Bool]


def every_lane(position: Position) -> Bool:
    return TRUE


def lanes_of(frame: Frame, mask: Tensor) -> Mask:
    """No lane of it may be poison."""
    frame.everywhere(mask.sizes, lambda inner, position: inner.defined(mask[position]))
    return lambda position: mask[position].value.is_true()


@encoding("vector.create_mask", "vector.constant_mask")
def mask_of_sizes(frame: Frame, op: Operation, *dynamic: Scalar) -> Tensor:
    sizes = dynamic or [Scalar(integer(size)) for size in integers(op, "mask_dim_sizes")]

    def element(position: Position) -> Scalar:
        return strictly(lambda *ends: bit(all_of(map(Int.__lt__, position or (ZERO,), ends))), *sizes)

    return Tensor(result_sizes(op), element)


@encoding("vector.mask")
def masked(frame: Frame, op: Operation, mask: Tensor, otherwise: Tensor | None = None) -> list[Value]:
    is_active, inner = lanes_of(frame, mask), op.regions[0].block.first_op
    if inner and (meaning := built_in(inner)) and meaning.maskable:
        frame.execute(inner, mask=is_active)
        results = [frame[result] for result in inner.results]
    else:
        results = frame.enter(op.regions[0])
    if otherwise is None:
        return results
    return [Tensor(otherwise.sizes, lambda at: chosen(is_active(at), results[0][at], otherwise[at]))]
