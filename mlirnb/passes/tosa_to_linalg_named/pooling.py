"""Ops that summarize each window of an image."""

from xdsl.dialects import math
from xdsl.dialects.builtin import i8, i32, i64
from xdsl.ir import SSAValue

from mlirnb.dialects import linalg
from mlirnb.dialects.tosa import ops as tosa
from mlirnb.dialects.tosa.attributes import CHOICES
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import element_of, is_float, is_unsigned
from mlirnb.passes.building import Term
from mlirnb.passes.building.elements import computing_type, limits, signless
from mlirnb.passes.tosa_lowering import Lowering, is_zero
from mlirnb.passes.tosa_to_linalg.reductions import start_of_maximum
from mlirnb.passes.tosa_to_linalg_named.windows import Window
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _operands(b: Lowering, window: Window, padding: Term, start: Term) -> list[SSAValue]:
    """The padded image, a tensor that is there only to give the window's size, and the accumulators."""
    image = b.signless(b.op.operands[0])
    padded = window.padded(image, lambda: padding)
    sizes = [b.size(image, 0), *window.positions(padded), b.size(image, 3)]
    return [padded, b.empty(window.kernel, start.type), b.filled(sizes, start)]


@pattern
def max_pool_to_linalg(op: tosa.MaxPool2DOp, rewriter: Rewriter) -> None:
    """Pad with a value that never wins, and start from it too."""
    b = Lowering(op, rewriter)
    window = Window(b, op.integers("kernel"))
    loser = b.constant(start_of_maximum(op), signless(op.result))
    *inputs, start = _operands(b, window, loser, loser)
    if not (op.ignores_nan and is_float(start)):
        name = "pooling_nhwc_max_unsigned" if is_unsigned(op.result) else "pooling_nhwc_max"
        return b.finish(b.named(name, inputs, start, **window.properties))
    # linalg's pool propagates NaN. This has its loops, with another body.
    model = linalg.named_op("linalg.pooling_nhwc_max", inputs, [start], window.properties)
    loops = linalg.Structured.of(model)
    model.erase()
    return b.finish(
        *b.generic_with_maps(
            inputs, [start], loops.maps, loops.iterators, lambda x, _, best: best.maximum_number(x)
        )
    )


def _divided(b: Lowering, total: Term, count: Term) -> Term:
    """`total * multiplier >> shift`, where `multiplier / 2**shift` is `1 / count` to 30 bits."""
    bits = 32 - (count - 1).apply(math.CountLeadingZerosOp)
    multiplier = ((b.constant(2**30 + 1, i64) << bits.to(i64)) / count.to(i64)).to(i32)
    shift, rounding = (bits + 30).to(i8), CHOICES["rounding_mode"]("SINGLE_ROUND")
    return b.emit(tosa.ApplyScaleOp, total, multiplier, shift, result=i32, rounding_mode=rounding)


@pattern
def avg_pool_to_linalg(op: tosa.AvgPool2DOp, rewriter: Rewriter) -> None:
    """Sum each window, then divide by how many of its pixels lie in the image and not in the padding.

    Integers are divided as the specification does it: by scaling with a fixed-point reciprocal.
    """
    b = Lowering(op, rewriter)
    image, input_zp, output_zp = op.operands
    if is_unsigned(image):
        raise NoMatch(f"{name_of(image)} is unsigned, and linalg's pools sum signed integers")
    window = Window(b, op.integers("kernel"))
    area = window.kernel[0] * window.kernel[1]
    wide = computing_type(image) if is_float(image) else i32
    *inputs, zeros = _operands(b, window, b.scalar(input_zp), b.constant(0, wide))
    sums = b.named("pooling_nhwc_sum", inputs, zeros, **window.properties)
    image_sizes = [b.size(image, d + 1) for d in range(2)]

    def pixels_inside(d: int) -> Term:
        if not any(window.padding[2 * d : 2 * d + 2]):
            return b.constant(window.kernel[d])
        first = b.position(d + 1) * window.strides[d] - window.padding[2 * d]
        return (first + window.kernel[d]).minimum(image_sizes[d]) - first.maximum(0)

    def average(total: Term) -> Term:
        count = (pixels_inside(0) * pixels_inside(1) if any(window.padding) else b.constant(area)).to(i32)
        if is_float(wide):
            return (total / count.to(wide)).to(element_of(image))
        if not is_zero(input_zp):
            total -= b.scalar(input_zp, i32) * area
        mean = _divided(b, total, count)
        return (mean + b.scalar(output_zp, i32)).clip(*limits(image)).to(element_of(image))

    b.finish(b.map([sums], b.sizes(sums), element_of(image), average))
