"""Less memory and less work around the borders that windows slide over."""

from collections.abc import Sequence

from xdsl.dialects import tensor
from xdsl.ir.affine import AffineDimExpr, AffineMap
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.indexing_maps import (
    gives_every_size,
)
from mlirnb.analysis.reductions import combiner_of
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import terms_of
from mlirnb.ir.elements import integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import is_static, shape_of
from mlirnb.passes.building import Builder
from mlirnb.passes.building.matching import match_constant, match_producer
from mlirnb.passes.structured.generics import (
    elementwise,
    on_tensors,
    padding_value,
)
from mlirnb.passes.structured.slices import erase_if_unused
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, SweepPass, pattern, register


@pattern
def read_from_padding(op: tensor.PadOp, rewriter: Rewriter) -> None:
    """Later ops need its source too, as a residual connection does. They can read the middle of the padded tensor.

    The source is then only padded, so its producer can write it straight there.
    """
    elementwise(op.source.owner)
    uses = [use for use in op.source.uses if use.operation is not op]
    if (
        not padding_value(op)
        or min(low := integers(op, "static_low"), default=0) < 0
        or min(integers(op, "static_high"), default=0) < 0
    ):
        raise NoMatch("it does not add a static border of one constant")
    if not uses or not all(
        isinstance(use.operation, linalg.StructuredOp)
        and use.index < len(Structured.of(use.operation).inputs)
        and rewriter.is_visible(op.result, use.operation)
        for use in uses
    ):
        raise NoMatch(
            f"{name_of(op.source)} has no other users, or not all are linalg ops that read it later"
        )
    rewriter.insertion_point = InsertPoint.after(op)
    middle = Builder(rewriter).slice(op.result, low, shape_of(op.source))
    for use in uses:
        rewriter.set_operand(use.operation, use.index, middle)


def _only_window(structured: Structured, dimension: int) -> int:
    """The loop over a window along this dimension of the first input, if the window has one position."""
    sizes, terms = structured.loop_sizes(), terms_of(structured.maps[0].results[dimension])
    moving = {
        term: step
        for term, step in terms.items()
        if not isinstance(term, AffineDimExpr) or sizes[term.position] != 1
    }
    match list(moving.items()):
        case [(AffineDimExpr(position=loop), 1)] if (
            sizes[loop] > 0 and loop not in structured.maps[-1].used_dims()
        ):
            if sum(loop in subscript.used_dims() for subscript in structured.maps[0].results) == 1:
                return loop
    raise NoMatch("its window has several positions along a padded dimension")


@pattern
def sum_without_padding(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """One window covers the padded image, as in a global average pool. Zeros add nothing, so sum the image alone."""
    structured, b = on_tensors(op), Builder(rewriter)
    total, (first, *others) = combiner_of(structured) if len(op.results) == 1 else None, structured.body.args
    if (
        total is None
        or total.name != "arith.addf"
        or len(structured.body.ops) != 2
        or set(total.operands) != {first, others[-1]}
    ):
        raise NoMatch("it does not just sum its first input")
    pad, fill = match_producer(op.operands[0], tensor.PadOp), op.operands[-1].owner
    start = elementwise(fill.src.owner if isinstance(fill, tensor.ExpandShapeOp) else fill)
    low, high = integers(pad, "static_low"), integers(pad, "static_high")
    if not (border := padding_value(pad)) or min(low + high) < 0 or not all(map(is_static, op.operands)):
        raise NoMatch("it has dynamic sizes, or no border of one constant")
    for zero in (border, start.yielded[0]):
        match_constant(zero, equal_to=0.0)
    sizes, subscripts = list(shape_of(pad.source)), list(structured.maps[0].results)
    for d in (d for d in range(len(sizes)) if low[d] or high[d]):
        loop = _only_window(structured, d)
        sizes[d], subscripts[d] = (
            max(min(structured.loop_sizes()[loop] - low[d], sizes[d]), 0),
            AffineDimExpr(loop),
        )
    maps = [AffineMap(len(structured.iterators), 0, tuple(subscripts)), structured.maps[-1]]
    if not gives_every_size(maps, len(structured.iterators)) or 0 in sizes:
        raise NoMatch("another window slides too, or this one sees only padding")
    inside = (
        pad.source if sizes == list(shape_of(pad.source)) else b.slice(pad.source, [0] * len(sizes), sizes)
    )
    inputs = list(structured.inputs)
    rewriter.replace_with(
        op,
        *b.generic_with_maps(
            [inside], structured.outputs, maps, structured.iterators, lambda x, out: out + x
        ),
    )
    erase_if_unused(rewriter, *inputs)


@register
class ShareResiduals(SweepPass):
    """Keeps one copy of a tensor that is padded and also used as it is, as in a residual connection."""

    name = "share-residuals"

    def patterns(self) -> Sequence[Pattern]:
        return [read_from_padding]
