"""Ops that take a box out of a tensor, put one in, or add a border."""

from collections.abc import Sequence

from xdsl.dialects import arith
from xdsl.ir import SSAValue

from mlirnb.dialects import stablehlo
from mlirnb.passes.building import Size, Term
from mlirnb.passes.building.scalars import is_known
from mlirnb.passes.stablehlo.lowering import Lowering, greater, lesser, plus, times
from mlirnb.rewrite import Rewriter, pattern
from mlirnb.rewrite.conversion_rewriter import OpAdaptor


def _is_zero(size: Size) -> bool:
    return is_known(size) and size == 0


def _given(b: Lowering, *names: str) -> list[Sequence[Size]]:
    """A dynamic op has operands where the static one has properties of the same names."""
    op = b.op
    return [op.setting(name) if name in op.properties else b.integers(getattr(op, name)) for name in names]


def _span(b: Lowering, start: Size, limit: Size) -> Size:
    """JAX makes a limit by adding a size to the start. Later passes know more of that size than of a difference."""
    first, last = (None if is_known(x) else x.value.owner for x in (start, limit))
    if isinstance(first, arith.IndexCastOp) and isinstance(last, arith.IndexCastOp):
        total = last.input.owner
        if isinstance(total, arith.AddiOp) and total.lhs is first.input:
            return b.as_size(b.term(total.rhs))
    return limit if _is_zero(start) else limit - start


@pattern
def slice_to_tensor(
    op: stablehlo.SliceOp | stablehlo.RealDynamicSliceOp, adaptor: OpAdaptor, rewriter: Rewriter
) -> None:
    """StableHLO says where a slice stops, and `tensor.extract_slice` how many elements it has."""
    b = Lowering(op, rewriter)
    starts, limits, strides = _given(b, "start_indices", "limit_indices", "strides")
    sizes = []
    for start, limit, stride in zip(starts, limits, strides):
        b.require(stride > 0, "the strides of a slice must be positive")
        span = _span(b, start, limit)
        sizes.append(span if is_known(stride) and stride == 1 else (span + stride - 1) // greater(stride, 1))
    b.finish(b.slice(adaptor.operand, starts, b.declared_sizes(sizes), strides))


def clamped(start: Size, size: Size, whole: Size) -> Size:
    """The nearest start at which `size` elements fit into `whole`."""
    last = whole - size
    if (is_known(start) and start <= 0) or _is_zero(last):
        return 0
    return lesser(start if is_known(start) else start.maximum(0), last)


def _corner(b: Lowering, whole: SSAValue, sizes: Sequence[Size]) -> list[Size]:
    starts = [b.integers(start)[0] for start in b.op.start_indices]
    return list(map(clamped, starts, sizes, b.sizes(whole)))


@pattern
def dynamic_slice_to_tensor(op: stablehlo.DynamicSliceOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """A slice that would stick out is moved back in. The tensor dialect leaves that undefined, so clamp the start."""
    b, sizes = Lowering(op, rewriter), op.setting("slice_sizes")
    b.finish(
        b.slice(adaptor.operand, _corner(b, adaptor.operand, sizes), sizes) if sizes else adaptor.operand
    )


@pattern
def update_slice_to_tensor(
    op: stablehlo.DynamicUpdateSliceOp, adaptor: OpAdaptor, rewriter: Rewriter
) -> None:
    """`tensor.insert_slice`, at a start that is clamped so that the update fits."""
    b, whole, update = Lowering(op, rewriter), adaptor.operand, adaptor.update
    corner = _corner(b, whole, b.sizes(update))
    b.finish(b.insert_slice(update, whole, corner) if corner else update)


def padded(
    b: Lowering,
    source: SSAValue,
    value: Term,
    low: Sequence[Size],
    high: Sequence[Size],
    gaps: Sequence[Size],
) -> SSAValue:
    """With `value` around its elements, and `gaps` times between them. A negative border cuts elements off."""
    before, after = ([greater(size, 0) for size in border] for border in (low, high))
    if all(map(_is_zero, gaps)) and all(map(is_known, (*low, *high))):
        grown = b.pad(source, before, after, lambda: value)
    else:
        spread = [
            n if _is_zero(gap) else n + times(greater(n - 1, 0), gap) for n, gap in zip(b.sizes(source), gaps)
        ]
        canvas = b.filled([plus(plus(n, x), y) for n, x, y in zip(spread, before, after)], value)
        grown = b.insert_slice(source, canvas, before, [gap + 1 for gap in gaps])
    front, back = ([greater(-size, 0) for size in border] for border in (low, high))
    if all(map(_is_zero, (*front, *back))):
        return grown
    sizes = b.sizes(grown)
    left = [greater(n - plus(x, y), 0) for n, x, y in zip(sizes, front, back)]
    return b.slice(grown, [0 if _is_zero(x) else lesser(x, n) for x, n in zip(front, sizes)], left)


@pattern
def pad_to_tensor(
    op: stablehlo.PadOp | stablehlo.DynamicPadOp, adaptor: OpAdaptor, rewriter: Rewriter
) -> None:
    """`tensor.pad` only adds a border. For gaps, insert with strides into a filled tensor. To cut, take a slice."""
    b = Lowering(op, rewriter)
    low, high, gaps = _given(b, "edge_padding_low", "edge_padding_high", "interior_padding")
    for gap in gaps:
        b.require(gap >= 0, "interior padding must not be negative")
    b.finish(padded(b, adaptor.operand, b.scalar(op.padding_value), low, high, gaps))


PATTERNS = [slice_to_tensor, dynamic_slice_to_tensor, update_slice_to_tensor, pad_to_tensor]
