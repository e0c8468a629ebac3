"""A `tensor.pad` that vector loops take along: they write into its middle, or read past the end of its source."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any

from xdsl.dialects import memref, tensor
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.indexing_maps import is_permutation, loops_in
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.elements import integers
from mlirnb.ir.types import is_static, shape_of
from mlirnb.passes.building import Builder, Term
from mlirnb.passes.optimize.vectorize.lanes import is_contiguous
from mlirnb.passes.optimize.vectorize.legality import FEWEST_LANES
from mlirnb.passes.structured.generics import copies_one_input, copy_of_constant, only_user, padding_value


def borders(pad: Operation) -> tuple[int, ...]:
    return *integers(pad, "static_low"), *integers(pad, "static_high")


def is_read_unpadded(pad: Any) -> bool:
    """Whether it only lengthens rows, for a copy that reads them in vectors. Masked loads can do that on the way."""
    if not padding_value(pad) or any(borders(pad)[:-1]):
        return False
    user = only_user(pad.result)
    if not isinstance(user, linalg.GenericOp) or len(user.operands) != 2:
        return False
    copy = Structured.of(user)
    if not copies_one_input(copy) or copy.inputs[0] is not pad.result:
        return False
    read, write = copy.maps
    if not write.results or not is_permutation(write) or not is_static(copy.outputs[0]):
        return False
    lane = loops_in(write)[-1]
    runs_along_rows = lane in read.results[-1].used_dims() and is_contiguous(pad.result, read, lane)
    return runs_along_rows and copy.loop_sizes()[lane] >= FEWEST_LANES


def pad_after(op: Operation) -> tensor.PadOp | None:
    """The one user of its result, if that adds a constant border within which `op` can write."""
    pad = only_user(op.results[0])
    if not isinstance(pad, tensor.PadOp) or not padding_value(pad) or pad.parent is not op.parent:
        return None
    only_grows = min(borders(pad), default=-1) >= 0
    return pad if only_grows and not is_read_unpadded(pad) else None


def fill_border(b: Builder, pad: tensor.PadOp, buffer: SSAValue) -> None:
    """Stores the padding into the buffer of the pad's result, leaving out whole rows of the middle where it can."""
    shape, low, inner = shape_of(buffer), integers(pad, "static_low"), shape_of(pad.source)
    value = padding_value(pad)
    assert value is not None
    border = copy_of_constant(b, value).value
    padded = [d for d in range(len(shape)) if shape[d] != inner[d]]

    def is_outside(at: Sequence[Term]) -> Term:
        return reduce(or_, ((i < start) | (i >= start + size) for i, start, size in zip(at, low, inner)))

    def fill(*at: Term) -> None:
        d = len(at)
        if d == len(shape):
            b.insert(memref.StoreOp.get(border, buffer, b.indices(at)))
        elif d == padded[-1] and d < len(shape) - 1:
            b.for_loop(0, shape[d], 1, lambda i: b.when(is_outside([*at, i]), lambda: fill(*at, i)))
        else:
            b.for_loop(0, shape[d], 1, lambda i: fill(*at, i))

    if padded:
        fill()
