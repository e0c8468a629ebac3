"""Matmul, convolutions and pools."""

from collections.abc import Callable, Sequence

from mlirnb.dialects.common.combining import combining_op
from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.ir.types import bit_width, is_float
from mlirnb.smt.bits import Bits, bit_vector, bits, low_bits
from mlirnb.smt.integers import ZERO, Int, integer, product
from mlirnb.smt.terms import all_of
from mlirnb.symbolic.frame import Frame, encoding
from mlirnb.symbolic.numbers import at_least_f32, combined, converted, strictly, zeros_before_a_one
from mlirnb.symbolic.ops.tensors import middle_of
from mlirnb.symbolic.ops.tosa.accumulating import (
    accumulator,
    as_sort,
    centred_by,
    extreme_kind,
    finished,
    identity,
    zero_point,
)
from mlirnb.symbolic.ops.tosa.elementwise import clipped, is_signed
from mlirnb.symbolic.ops.tosa.quantized import scaled
from mlirnb.symbolic.reductions import reduced
from mlirnb.symbolic.values import (
    NoEncoding,
    Position,
    Scalar,
    Sizes,
    Tensor,
    chosen,
    number,
    same,
    sort_of,
    splat,
)
from mlirnb.symbolic.views import slice_view


def _sum_of_products(
    frame: Frame, op: TosaOp, start: Scalar, sizes: Sizes, factors: Callable[[Position], Sequence[Scalar]]
) -> Scalar:
    add, mul = (combining_op(kind, op.result) for kind in ("add", "mul"))
    return finished(op, reduced(frame, add, start, sizes, lambda k: combined(mul, *factors(k))))


@encoding("tosa.matmul")
def matmul(frame: Frame, op: TosaOp, *operands: Tensor) -> Tensor:
    a, b = (centred_by(op, i, operands[i], zero_point(frame, operands[2 + i])) for i in range(2))
    frame.require(same(a.sizes[::2], b.sizes[:2]))

    def element(at: Position) -> Scalar:
        return _sum_of_products(
            frame, op, accumulator(0, op), a.sizes[2:], lambda k: (a[*at[:2], *k], b[at[0], *k, at[2]])
        )

    return Tensor([*a.sizes[:2], b.sizes[2]], element)


class _Windows:
    def __init__(self, frame: Frame, op: TosaOp, image: Tensor, kernel: Sizes, padding: Scalar) -> None:
        pad, self._strides = frame.indices(op.integers("pad")), op.integers("stride")
        self._dilations = op.integers("dilation") if "dilation" in op.properties else [1] * len(kernel)
        middle, sizes = middle_of(frame, image, [ZERO, *pad[::2], ZERO], [ZERO, *pad[1::2], ZERO])
        self.kernel, self.padded = kernel, middle.inserted(image, splat(sizes, padding))
        rooms = [size - (taps - 1) * d - 1 for size, taps, d in zip(sizes[1:], kernel, self._dilations)]
        for taps, room, stride in zip(kernel, rooms, self._strides):
            frame.require((taps > 0) & (room >= 0) & (room % stride).equals(0))
        self.counts = [image.sizes[0], *(room // stride + 1 for room, stride in zip(rooms, self._strides))]

    def under(self, window: Position, tap: Position) -> Position:
        """Both leave out the channel."""
        steps = zip(window[1:], self._strides, tap, self._dilations)
        return window[0], *(i * stride + k * dilation for i, stride, k, dilation in steps)

    def pixel(self, position: Position, tap: Position) -> Scalar:
        """Of a pool, whose channels stay apart."""
        return self.padded[*self.under(position[:-1], tap), position[-1]]


def _bias(frame: Frame, op: TosaOp, bias: Tensor, channels: Int) -> Callable[[Int], Scalar]:
    (size,), sort = bias.sizes, at_least_f32(sort_of(op.result))
    frame.require(size.equals(1) | size.equals(channels))
    return lambda channel: as_sort(
        sort, bias[[size.equals(1).select(ZERO, channel)]], signed=is_signed(op.operands[2])
    )


@encoding("tosa.conv2d", "tosa.conv3d", "tosa.depthwise_conv2d")
def convolution(
    frame: Frame, op: TosaOp, image: Tensor, weights: Tensor, bias: Tensor, *zero_points: Tensor
) -> Tensor:
    is_depthwise = "depthwise" in op.name
    image_zero, weight_zero = (zero_point(frame, x) for x in zero_points)
    kernel = weights.sizes[:2] if is_depthwise else weights.sizes[1:-1]
    windows = _Windows(frame, op, image, kernel, image_zero)
    pixels, weights = centred_by(op, 0, windows.padded, image_zero), centred_by(op, 1, weights, weight_zero)
    frame.require(image.sizes[-1].equals(weights.sizes[2 if is_depthwise else -1]))
    channels = product(weights.sizes[2:]) if is_depthwise else weights.sizes[0]
    bias_of = _bias(frame, op, bias, channels)

    def element(at: Position) -> Scalar:
        def factors(k: Position) -> Sequence[Scalar]:
            if is_depthwise:
                channel, filter_ = at[-1] // weights.sizes[3], at[-1] % weights.sizes[3]
                return pixels[*windows.under(at[:-1], k), channel], weights[*k, channel, filter_]
            return pixels[*windows.under(at[:-1], k[:-1]), k[-1]], weights[at[-1], *k]

        return _sum_of_products(
            frame, op, bias_of(at[-1]), kernel if is_depthwise else weights.sizes[1:], factors
        )

    return Tensor([*windows.counts, channels], element)


@encoding("tosa.transpose_conv2d")
def transposed(
    frame: Frame, op: TosaOp, image: Tensor, weights: Tensor, bias: Tensor, *zero_points: Tensor
) -> Tensor:
    """Each input pixel adds its weighted kernel to the output, at the stride's spacing."""
    pixels, weights = (
        centred_by(op, i, x, zero_point(frame, zero_points[i])) for i, x in enumerate((image, weights))
    )
    strides, pad, kernel = frame.indices(op.integers("stride")), op.integers("out_pad"), weights.sizes[1:3]
    frame.require(
        all_of(size > 0 for size in (*image.sizes[1:3], *kernel)) & image.sizes[3].equals(weights.sizes[3])
    )
    bias_of, spread = (
        _bias(frame, op, bias, weights.sizes[0]),
        slice_view([ZERO] * 2, image.sizes[1:3], strides),
    )
    add, mul = (combining_op(kind, op.result) for kind in ("add", "mul"))

    def element(at: Position) -> Scalar:
        def term(k: Position) -> Scalar:
            tap = [size - 1 - i for size, i in zip(kernel, k)]
            is_pixel, place = spread.from_whole(tuple(at[d + 1] - pad[2 * d] - tap[d] for d in range(2)))
            pixel, weight, zero = pixels[at[0], *place, k[2]], weights[at[3], *tap, k[2]], accumulator(0, op)
            if frame.side.is_first:  # The specification allows products with the zeros between the pixels.
                return combined(mul, chosen(is_pixel, pixel, zero), weight)
            return chosen(is_pixel, combined(mul, pixel, weight), zero)

        return finished(op, reduced(frame, add, bias_of(at[3]), weights.sizes[1:], term))

    sizes = (
        (image.sizes[d + 1] - 1) * strides[d] + kernel[d] + pad[2 * d] + pad[2 * d + 1] for d in range(2)
    )
    return Tensor([image.sizes[0], *sizes, weights.sizes[0]], element)


@encoding("tosa.max_pool2d")
def max_pool(frame: Frame, op: TosaOp, image: Tensor) -> Tensor:
    kind = extreme_kind(op, "max")
    windows = _Windows(frame, op, image, frame.indices(op.integers("kernel")), start := identity(op, kind))

    def element(at: Position) -> Scalar:
        return finished(op, reduced(frame, kind, start, windows.kernel, lambda k: windows.pixel(at, k)))

    return Tensor([*windows.counts, image.sizes[-1]], element)


def _mean(frame: Frame, op: TosaOp, total: Bits, count: Bits, output_zp: Bits) -> Bits:
    """By a fixed-point reciprocal of 30 bits."""
    places = count.like(32) - zeros_before_a_one(count - 1, leading=True)
    multiplier = (bits(2**30 + 1, 64) << places.resized(64)).apply("bvsdiv", count.resized(64))
    mean = scaled(frame, total, multiplier.resized(32), (places + 30).resized(8))
    return clipped(mean + output_zp.resized(32), op.result, unsigned=False)


@encoding("tosa.avg_pool2d")
def average_pool(frame: Frame, op: TosaOp, image: Tensor, *zero_points: Tensor) -> Tensor:
    if not is_float(op.result) and not (is_signed(op.result) and bit_width(op.result) < 32):
        raise NoEncoding(f"a tosa.avg_pool2d of {op.result.type} has no encoding")
    sort = at_least_f32(sort_of(op.result)) if is_float(op.result) else bit_vector(32)
    input_zp, output_zp = (zero_point(frame, x) for x in zero_points)
    kernel, pad = op.integers("kernel"), op.integers("pad")
    windows = _Windows(frame, op, image, frame.indices(kernel), input_zp)
    kind, start = combining_op("add", op.result), as_sort(sort, Scalar(number(0, op.result)))

    def inside(position: Position, d: int) -> Int:
        first = position[d + 1] * op.integers("stride")[d] - pad[2 * d]
        if not any(pad[2 * d : 2 * d + 2]):
            return integer(kernel[d])
        return (first + kernel[d]).minimum(image.sizes[d + 1]) - first.maximum(0)

    def element(inner: Frame, at: Position) -> Scalar:
        total = reduced(inner, kind, start, windows.kernel, lambda k: as_sort(sort, windows.pixel(at, k)))
        count = low_bits(inside(at, 0) * inside(at, 1), 32)
        if is_float(op.result):
            return finished(op, strictly(lambda x: x / converted(count, sort), total))
        centred = strictly(lambda x, zero: x - zero.resized(32) * (kernel[0] * kernel[1]), total, input_zp)
        return strictly(lambda x, zero: _mean(inner, op, x, count, zero), centred, output_zp)

    return frame.tensor((*windows.counts, image.sizes[-1]), element)
