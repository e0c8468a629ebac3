"""Reductions, matmul, convolutions and pools."""

from collections.abc import Callable, Sequence
from typing import Any

from mlirnb.dialects.common.combining import combining_op, identity_of
from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.ir.types import bit_width, is_float
from mlirnb.smt import floats
from mlirnb.smt.bits import bits, low_bits
from mlirnb.smt.floats import Float
from mlirnb.smt.integers import ONE, ZERO, Int, integer, product
from mlirnb.smt.terms import Sort
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.loops import repeated
from mlirnb.symbolic.numbers import at_least_f32, combined, converted, strictly
from mlirnb.symbolic.ops import integers
from mlirnb.symbolic.ops.tensors import middle_of
from mlirnb.symbolic.ops.tosa.elementwise import is_signed, single
from mlirnb.symbolic.reductions import reduced
from mlirnb.symbolic.refinement import with_open_sign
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
from mlirnb.symbolic.views import with_index

Terms = Callable[[Position], Scalar]


def _as(sort: Sort, x: Scalar, *, signed: bool = True) -> Scalar:
    return Scalar(converted(x.value, sort, signed=signed), x.poison)


def _constant(value: float, op: TosaOp) -> Scalar:
    return _as(at_least_f32(sort_of(op.result)), Scalar(number(value, op.result)))


def _finished(op: TosaOp, total: Scalar) -> Scalar:
    """The sign of a zero is open."""
    x = converted(total.value, sort_of(op.result))
    return Scalar(with_open_sign(x, "total", x) if isinstance(x, Float) else x, total.poison)


def _extreme_kind(op: TosaOp, name: str) -> str:
    if is_float(op.operands[0]):
        return f"{name}numf" if op.ignores_nan else f"{name}imumf"
    return f"{name}{'s' if is_signed(op.operands[0]) else 'u'}i"


def _identity(op: TosaOp, kind: str) -> Scalar:
    return Scalar(number(identity_of(kind, op.operands[0]), op.operands[0]))


@encoding(*(f"tosa.reduce_{name}" for name in ("all", "any", "sum", "product", "max", "min")))
def reduce_along(frame: Frame, op: TosaOp, tensor: Tensor) -> Tensor:
    name, axis = op.name.removeprefix("tosa.reduce_"), op.axis_number
    if name in ("sum", "product"):
        kind, start = (
            combining_op("add" if name == "sum" else "mul", op.result),
            _constant(int(name == "product"), op),
        )
    else:
        kind = {"all": "andi", "any": "ori"}.get(name) or _extreme_kind(op, name)
        start = _identity(op, kind)

    def element(position: Position) -> Scalar:
        def term(k: Position) -> Scalar:
            return _as(start.value.sort, tensor[with_index(position, axis, k[0])])

        total = reduced(frame, kind, start, (tensor.sizes[axis],), term)
        return _as(sort_of(op.result), total) if name == "product" else _finished(op, total)

    return Tensor(with_index(tensor.sizes, axis, ONE), element)


@encoding("tosa.argmax")
def argmax(frame: Frame, op: TosaOp, tensor: Tensor) -> Tensor:
    """The first of the greatest. Where NaN propagates, that is the first NaN."""
    axis, width = op.axis_number, bit_width(op.result)

    def beats(x: Any, best: Any) -> Any:
        if not isinstance(x, Float):
            return integers.compared("sgt" if is_signed(op.operands[0]) else "ugt", x, best)
        weak, strong = (best, x) if op.ignores_nan else (x, best)
        return best.less(x) | (weak.is_nan() & ~strong.is_nan())

    def element(outer: Frame, position: Position) -> Scalar:
        def step(_: Frame, i: Int, state: list[Value]) -> list[Value]:
            x, best = tensor[*position[:axis], i, *position[axis:]], state[1]
            pairs = zip([Scalar(low_bits(i, width)), x], state)
            return [
                chosen(beats(x.value, best.value), *pair).poisoned_by(x.poison | best.poison)
                for pair in pairs
            ]

        start = [Scalar(bits(0, width)), _identity(op, _extreme_kind(op, "max"))]
        return repeated(outer, tensor.sizes[axis], start, step)[0]

    return frame.tensor((*tensor.sizes[:axis], *tensor.sizes[axis + 1 :]), element)


def _zero_point(frame: Frame, tensor: Tensor) -> Scalar:
    """That of floats must be zero."""
    zero = single(frame, tensor)
    if isinstance(zero.value, Float):
        frame.require(frame.defined(zero).is_zero())
        return Scalar(floats.zero(zero.value.sort))
    return zero


def _centred(op: TosaOp, operand: int, tensor: Tensor, zero: Scalar) -> Tensor:
    sort, signed = at_least_f32(sort_of(op.result)), is_signed(op.operands[operand])

    def element(position: Position) -> Scalar:
        x, y = (_as(sort, x, signed=signed) for x in (tensor[position], zero))
        return x if sort.kind is Float else strictly(lambda a, b: a - b, x, y)

    return Tensor(tensor.sizes, element)


def _sum_of_products(
    frame: Frame, op: TosaOp, start: Scalar, sizes: Sizes, factors: Callable[[Position], Sequence[Scalar]]
) -> Scalar:
    add, mul = (combining_op(kind, op.result) for kind in ("add", "mul"))
    return _finished(op, reduced(frame, add, start, sizes, lambda k: combined(mul, *factors(k))))


@encoding("tosa.matmul")
def matmul(frame: Frame, op: TosaOp, *operands: Tensor) -> Tensor:
    a, b = (_centred(op, i, operands[i], _zero_point(frame, operands[2 + i])) for i in range(2))
    frame.require(same(a.sizes[::2], b.sizes[:2]))

    def element(at: Position) -> Scalar:
        return _sum_of_products(
            frame, op, _constant(0, op), a.sizes[2:], lambda k: (a[*at[:2], *k], b[at[0], *k, at[2]])
        )

    return Tensor([*a.sizes[:2], b.sizes[2]], element)


class _Windows:
    def __init__(self, frame: Frame, op: TosaOp, image: Tensor, kernel: Sizes, padding: Scalar) -> None:
        pad, self._strides = frame.indices(op.integers("pad")), op.integers("stride")
        self._dilations = op.integers("dilation") if "dilation" in op.properties else [1] * len(kernel)
        middle, sizes = middle_of(frame, image, [ZERO, *pad[::2], ZERO], [ZERO, *pad[1::2], ZERO])
        self.padded = middle.inserted(image, splat(sizes, padding))
        rooms = [size - (taps - 1) * d - 1 for size, taps, d in zip(sizes[1:], kernel, self._dilations)]
        for taps, room, stride in zip(kernel, rooms, self._strides):
            frame.require((taps > 0) & (room >= 0) & (room % stride).equals(0))
        self.counts = [image.sizes[0], *(room // stride + 1 for room, stride in zip(rooms, self._strides))]

    def under(self, window: Position, tap: Position) -> Position:
        """Both leave out the channel."""
        steps = zip(window[1:], self._strides, tap, self._dilations)
        return window[0], *(i * stride + k * dilation for i, stride, k, dilation in steps)


def _bias(frame: Frame, op: TosaOp, bias: Tensor, channels: Int) -> Callable[[Int], Scalar]:
    (size,), sort = bias.sizes, at_least_f32(sort_of(op.result))
    frame.require(size.equals(1) | size.equals(channels))
    return lambda channel: _as(
        sort, bias[[size.equals(1).select(ZERO, channel)]], signed=is_signed(op.operands[2])
    )


@encoding("tosa.conv2d", "tosa.conv3d", "tosa.depthwise_conv2d")
def convolution(
    frame: Frame, op: TosaOp, image: Tensor, weights: Tensor, bias: Tensor, *zero_points: Tensor
) -> Tensor:
    is_depthwise = "depthwise" in op.name
    image_zero, weight_zero = (_zero_point(frame, x) for x in zero_points)
    kernel = weights.sizes[:2] if is_depthwise else weights.sizes[1:-1]
    windows = _Windows(frame, op, image, kernel, image_zero)
    pixels, weights = _centred(op, 0, windows.padded, image_zero), _centred(op, 1, weights, weight_zero)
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


def _pooled(frame: Frame, op: TosaOp, image: Tensor, kind: str, start: Scalar) -> Tensor:
    kernel = frame.indices(op.integers("kernel"))
    windows = _Windows(frame, op, image, kernel, start)

    def element(at: Position) -> Scalar:
        return reduced(
            frame, kind, start, kernel, lambda k: windows.padded[*windows.under(at[:-1], k), at[-1]]
        )

    return Tensor([*windows.counts, image.sizes[-1]], element)


@encoding("tosa.max_pool2d")
def max_pool(frame: Frame, op: TosaOp, image: Tensor) -> Tensor:
    kind = _extreme_kind(op, "max")
    greatest = _pooled(frame, op, image, kind, _identity(op, kind))
    return Tensor(greatest.sizes, lambda position: _finished(op, greatest[position]))


@encoding("tosa.avg_pool2d")
def average_pool(frame: Frame, op: TosaOp, image: Tensor, input_zp: Tensor, output_zp: Tensor) -> Tensor:
    if not is_float(op.result):
        raise NoEncoding("a tosa.avg_pool2d of integers has no encoding")
    zero, _ = (_zero_point(frame, x) for x in (input_zp, output_zp))
    sums = _pooled(frame, op, _centred(op, 0, image, zero), "addf", _constant(0, op))

    def inside(position: Position, d: int) -> Int:
        first = position[d + 1] * op.integers("stride")[d] - op.integers("pad")[2 * d]
        if not any(op.integers("pad")[2 * d : 2 * d + 2]):
            return integer(op.integers("kernel")[d])
        return (first + op.integers("kernel")[d]).minimum(image.sizes[d + 1]) - first.maximum(0)

    def element(position: Position) -> Scalar:
        count = low_bits(inside(position, 0) * inside(position, 1), 32)
        return _finished(op, strictly(lambda total: total / converted(count, total.sort), sums[position]))

    return Tensor(sums.sizes, element)
