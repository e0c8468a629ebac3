"""Ops that multiply and accumulate. With zero points, each becomes linalg's quantized twin."""

from collections.abc import Sequence

from xdsl.dialects.builtin import i32, i64
from xdsl.ir import Attribute, SSAValue
from xdsl.ir.affine import AffineExpr, AffineMap

from mlirnb.dialects.linalg.named import QUANTIZED
from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.tosa import ops as tosa
from mlirnb.ir.types import DYNAMIC, bit_width, element_of, is_float, is_unsigned, shape_of
from mlirnb.passes.building import Size, Term
from mlirnb.passes.building.elements import computing_type
from mlirnb.passes.tosa_lowering import Lowering, is_zero
from mlirnb.passes.tosa_to_linalg.broadcasting import stretch
from mlirnb.passes.tosa_to_linalg_named.windows import Window
from mlirnb.rewrite import Rewriter, pattern

QUANTIZED_TWINS = {plain: quantized for quantized, plain in QUANTIZED.items()}


def _factor(b: Lowering, position: int) -> SSAValue:
    """Named ops widen by sign, so an unsigned operand is widened beforehand."""
    operand = b.op.operands[position]
    if not is_unsigned(operand):
        return b.signless(operand)
    wide = computing_type(b.op.result)
    return b.map(
        [b.signless(operand)], b.sizes(operand), wide, lambda x: Term(b, x.value, unsigned=True).to(wide)
    )


def _contract(
    b: Lowering, name: str, factors: Sequence[SSAValue], start: SSAValue, **properties: Attribute
) -> SSAValue:
    zero_points = b.op.operands[-2:]
    if is_float(start) or all(map(is_zero, zero_points)):
        return b.named(name, factors, start, **properties)
    offsets = [b.scalar(zero_point, i32 if bit_width(zero_point) < 32 else i64) for zero_point in zero_points]
    return b.named(QUANTIZED_TWINS[name], [*factors, *offsets], start, **properties)


def _biases(b: Lowering, sizes: Sequence[Size], channel_dimensions: int = 1) -> SSAValue:
    """Accumulators that start at the bias, which has one entry for each channel or one for all."""
    bias, wide, rank = b.signless(b.op.operands[2]), computing_type(b.op.result), len(sizes)
    channels = sizes[-channel_dimensions:]
    if shape_of(bias) == (DYNAMIC,):
        count = channels[0] if len(channels) == 1 else channels[0] * channels[1]
        bias = stretch(b, bias, 0, b.size(bias, 0), count)
    if shape_of(bias) == (1,):
        map_ = AffineMap(rank, 0, (AffineExpr.constant(0),))
    else:
        bias, map_ = b.reshape(bias, channels), projection(rank, range(rank - channel_dimensions, rank))
    return b.map([bias], sizes, wide, lambda x: x.to(wide), [map_])


@pattern
def matmul_to_linalg(op: tosa.MatmulOp, rewriter: Rewriter) -> None:
    """`linalg.batch_matmul` adds to its output, so the output starts as zeros."""
    b = Lowering(op, rewriter)
    left, right = _factor(b, 0), _factor(b, 1)
    sizes = [b.size(left, 0), b.size(left, 1), b.size(right, 2)]
    zeros = b.filled(sizes, b.constant(0, computing_type(op.result)))
    b.finish(b.narrowed(_contract(b, "batch_matmul", [left, right], zeros)))


@pattern
def conv_to_linalg(op: tosa.Conv2DOp | tosa.Conv3DOp, rewriter: Rewriter) -> None:
    """linalg's convolutions neither pad nor add a bias: pad with the zero point, and accumulate onto the bias."""
    b = Lowering(op, rewriter)
    image, weights = _factor(b, 0), _factor(b, 1)
    filters, *kernel, _ = b.sizes(weights)
    window = Window(b, kernel)
    padded = window.padded(image, lambda: b.scalar(op.operands[3], element_of(image)))
    start = _biases(b, [b.size(image, 0), *window.positions(padded), filters])
    name = "conv_2d_nhwc_fhwc"
    if isinstance(op, tosa.Conv3DOp):
        name, weights = "conv_3d_ndhwc_dhwcf", b.transpose(weights, [1, 2, 3, 4, 0])
    b.finish(b.narrowed(_contract(b, name, [padded, weights], start, **window.properties)))


@pattern
def depthwise_conv_to_linalg(op: tosa.DepthwiseConv2DOp, rewriter: Rewriter) -> None:
    """Each channel has its own filters. linalg gives channel and filter a dimension each, so merge them after."""
    b = Lowering(op, rewriter)
    image, weights = _factor(b, 0), _factor(b, 1)
    *kernel, channels, multiplier = b.sizes(weights)
    window = Window(b, kernel)
    padded = window.padded(image, lambda: b.scalar(op.operands[3], element_of(image)))
    outer = [b.size(image, 0), *window.positions(padded)]
    start = _biases(b, [*outer, channels, multiplier], channel_dimensions=2)
    result = _contract(b, "depthwise_conv_2d_nhwc_hwcm", [padded, weights], start, **window.properties)
    merged = channels * multiplier if isinstance(channels, int) and isinstance(multiplier, int) else None
    b.finish(b.narrowed(b.regroup(result, [[0], [1], [2], [3, 4]], [*outer, merged])))


@pattern
def transpose_conv_to_linalg(op: tosa.TransposeConv2DOp, rewriter: Rewriter) -> None:
    """Dilate the image by the stride, with zeros between its pixels, and convolve that with the mirrored weights."""
    b = Lowering(op, rewriter)
    image, weights = _factor(b, 0), _factor(b, 1)
    batch, *pixels, channels = b.sizes(image)
    weight_sizes = b.sizes(weights)
    filters, *kernel, _ = weight_sizes
    strides, padding = op.integers("stride"), op.integers("out_pad")
    resized = [(pixels[d] - 1) * strides[d] + kernel[d] + sum(padding[2 * d : 2 * d + 2]) for d in range(2)]
    canvas_sizes = [batch, *(resized[d] + kernel[d] - 1 for d in range(2)), channels]
    canvas = b.filled(canvas_sizes, b.scalar(op.operands[3], element_of(image)))
    corner = [0, *(kernel[d] - 1 + padding[2 * d] for d in range(2)), 0]
    dilated = b.insert_slice(image, canvas, corner, [1, *strides, 1])

    def mirrored() -> Term:
        row, column = ((kernel[d] - 1) - b.position(d + 1) for d in range(2))
        return b.extract(weights, b.position(0), row, column, b.position(3))

    factors = [dilated, b.map([], weight_sizes, element_of(weights), mirrored)]
    b.finish(b.narrowed(_contract(b, "conv_2d_nhwc_fhwc", factors, _biases(b, [batch, *resized, filters]))))
