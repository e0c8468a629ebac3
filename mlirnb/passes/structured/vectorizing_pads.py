"""Vectorizing a `tensor.pad`."""

from collections.abc import Sequence

from xdsl.dialects import tensor

from mlirnb.analysis.effects import first_effect
from mlirnb.ir.elements import constant_of, integers, mixed
from mlirnb.ir.types import DYNAMIC, element_of, rank_of, shape_of
from mlirnb.passes.building.facts import is_at_most
from mlirnb.passes.structured.generics import copy_of_constant
from mlirnb.passes.structured.slices import ZERO
from mlirnb.passes.vectors.building import VectorBuilder
from mlirnb.rewrite import NoMatch, Rewriter, pattern


@pattern
def vectorize_pad(op: tensor.PadOp, rewriter: Rewriter, *, sizes: Sequence[int] = ()) -> None:
    """A masked read gives its padding in the lanes that it leaves out. So that read is the pad."""
    b, rank = VectorBuilder(rewriter), rank_of(op.result)
    (value,), shape = list(op.region.ops)[-1].operands, list(sizes or shape_of(op.result))
    if constant_of(value) is None or first_effect(op) or op.low or any(integers(op, "static_low")):
        raise NoMatch("it does not just add a constant at the high ends")
    high = list(map(b.expression, mixed(op, "static_high", op.high)))
    inner, stated = b.extents(op.source), shape_of(op.result)
    outer = [b.expression(a + more if n == DYNAMIC else n) for a, more, n in zip(inner, high, stated)]
    if (
        not rank
        or len(shape) != rank
        or not all(is_at_most(b, size, lanes) for size, lanes in zip(outer, shape))
    ):
        raise NoMatch("its result is not known to fit in a vector of these sizes")
    corner, along = [ZERO] * rank, range(rank)
    lanes = b.read(op.source, corner, along, shape, b.mask(inner, shape), copy_of_constant(b, value).value)
    room = b.empty([b.evaluate(size) for size in outer], element_of(op.result))
    rewriter.replace_with(
        op, b.cast(b.write(lanes, room, corner, along, b.mask(outer, shape)), op.result.type)
    )
