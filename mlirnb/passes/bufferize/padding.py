"""Padding an empty tensor, which is how a program asks for memory with only its border filled."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from xdsl.dialects import memref, tensor
from xdsl.ir import OpResult, SSAValue

from mlirnb.analysis.effects import first_effect
from mlirnb.analysis.ownership import holds_nothing
from mlirnb.ir.elements import constant_of, integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import element_of
from mlirnb.passes.bufferize.bridges import Bufferizer, buffer_type
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def fill_border(
    b: Builder,
    value: SSAValue,
    buffer: SSAValue,
    low: Sequence[int],
    inner: Sequence[Size],
    high: Sequence[int],
) -> None:
    """Stores `value` all around the middle of `buffer`, which has the sizes `inner`."""
    padded = [d for d in range(len(inner)) if low[d] or high[d]]

    def is_outside(at: Sequence[Term]) -> Term:
        return reduce(or_, ((at[d] < low[d]) | (at[d] >= inner[d] + low[d]) for d in padded if d < len(at)))

    def fill(*at: Term) -> None:
        if (d := len(at)) == len(inner):
            b.insert(memref.StoreOp.get(value, buffer, b.indices(at)))
            return
        stop = inner[d] + (low[d] + high[d])
        if d != padded[-1]:
            b.for_loop(0, stop, 1, lambda i: fill(*at, i))
        elif d < len(inner) - 1:
            b.for_loop(0, stop, 1, lambda i: b.when(is_outside([*at, i]), lambda: fill(*at, i)))
        else:
            # A test for each element would cost more than to fill the middle too, so a row is taken in parts.
            for start, end in ((0, low[d]), (inner[d] + low[d], stop)):
                b.for_loop(start, end, 1, lambda i: fill(*at, i))
            if len(padded) > 1:
                b.when(is_outside(at), lambda: middle_of_row(*at))

    def middle_of_row(*at: Term) -> None:
        b.for_loop(low[-1], inner[-1] + low[-1], 1, lambda i: fill(*at, i))

    if padded:
        fill()


@pattern
def pad_to_border(op: tensor.PadOp, rewriter: Rewriter) -> None:
    """The middle is empty, and is yet to be computed in place. So only the border is stored."""
    if not holds_nothing(op.source):
        raise NoMatch(f"{name_of(op.source)} is no empty tensor")
    low, high = integers(op, "static_low"), integers(op, "static_high")
    (value,) = list(op.region.ops)[-1].operands
    number = constant_of(value)
    if (
        min([*low, *high], default=0) < 0
        or first_effect(op)
        or (number is None and op.is_ancestor(value.owner))
    ):
        raise NoMatch("its border does not have static widths and one value")
    b = Bufferizer(op, rewriter)
    inner = b.sizes(b.read(op.source))
    buffer = b.allocate(
        [size + (x + y) for size, x, y in zip(inner, low, high)], element_of(op.source), "padded"
    )
    if isinstance(value, OpResult) and op.is_ancestor(value.op):
        value = b.insert(value.op.clone()).results[0]
    fill_border(b, value, buffer, low, inner, high)
    b.finish(b.cast(buffer, buffer_type(op.result)))
