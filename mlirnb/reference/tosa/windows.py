"""Matmul, convolutions, pools and Fourier transforms."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.ir.elements import Array
from mlirnb.reference.allocation import require_room, zeros
from mlirnb.reference.matrices import matrix_product
from mlirnb.reference.numbers import bit_length
from mlirnb.reference.semantics import expect, semantics
from mlirnb.reference.tosa.quantized import scaled
from mlirnb.reference.tosa.values import clipped, exact, larger, least, require_rank, single, stored


def _zero_point(array: Array) -> Any:
    zero = single(exact(array))
    expect(zero == 0 or zero.dtype.kind != "f", f"the zero point of floats must be 0, not {zero}")
    return zero


def _centred(array: Array, zero_point: Array) -> Array:
    return exact(array) - _zero_point(zero_point)


@semantics("tosa.matmul")
def matmul(op: TosaOp, a: Array, b: Array, a_zp: Array, b_zp: Array) -> Array:
    require_rank(3, a, b)
    expect((a.shape[0], a.shape[2]) == b.shape[:2], f"the shapes {a.shape} and {b.shape} do not multiply")
    return stored(matrix_product(_centred(a, a_zp), _centred(b, b_zp)), op.result)


def _taps(
    op: TosaOp, image: Array, kernel: Sequence[int], padding: Any
) -> Iterator[tuple[tuple[int, ...], Array]]:
    """For each position in the kernel, the pixel under it in every window."""
    require_rank(2 + len(kernel), image)
    pad, strides = op.integers("pad"), op.integers("stride")
    dilations = op.integers("dilation") if "dilation" in op.properties else [1] * len(kernel)
    widths = [(0, 0), *zip(pad[::2], pad[1::2]), (0, 0)]
    require_room([size + sum(width) for size, width in zip(image.shape, widths)], 8)
    padded = np.pad(image, widths, constant_values=image.dtype.type(padding))
    rooms = [size - (taps - 1) * d - 1 for size, taps, d in zip(padded.shape[1:], kernel, dilations)]
    fits = min(kernel) > 0 and all(room >= 0 and room % stride == 0 for room, stride in zip(rooms, strides))
    expect(
        fits,
        f"windows of size {tuple(kernel)} and stride {strides} do not fit the padded shape {padded.shape}",
    )
    for tap in np.ndindex(*kernel):
        under = (slice(k * d, k * d + room + 1, s) for k, d, room, s in zip(tap, dilations, rooms, strides))
        yield tap, padded[(slice(None), *under)]


def _with_bias(op: TosaOp, total: Any, bias: Array) -> Array:
    require_rank(1, bias)
    expect(
        bias.size in (1, total.shape[-1]),
        f"the bias must have the size 1 or {total.shape[-1]}, not {bias.size}",
    )
    return stored(total + exact(bias), op.result)


def _same_channels(image: Array, channels: int) -> None:
    expect(
        image.shape[-1] == channels,
        f"the channel sizes of input and weight differ: {image.shape[-1]} and {channels}",
    )


@semantics("tosa.conv2d", "tosa.conv3d")
def convolution(
    op: TosaOp, image: Array, weight: Array, bias: Array, image_zp: Array, weight_zp: Array
) -> Array:
    require_rank(2 + len(op.integers("stride")), image, weight)
    _same_channels(image, weight.shape[-1])
    weights = _centred(weight, weight_zp)
    taps = _taps(op, _centred(image, image_zp), weight.shape[1:-1], 0)
    return _with_bias(
        op, sum(matrix_product(pixels, weights[(slice(None), *tap)].T) for tap, pixels in taps), bias
    )


@semantics("tosa.depthwise_conv2d")
def depthwise(
    op: TosaOp, image: Array, weight: Array, bias: Array, image_zp: Array, weight_zp: Array
) -> Array:
    require_rank(4, image, weight)
    _same_channels(image, weight.shape[2])
    weights = _centred(weight, weight_zp)
    taps = _taps(op, _centred(image, image_zp), weight.shape[:2], 0)
    total: Any = sum(pixels[..., None] * weights[tap] for tap, pixels in taps)
    return _with_bias(op, total.reshape(*total.shape[:3], weight.shape[2] * weight.shape[3]), bias)


@semantics("tosa.transpose_conv2d")
def transposed(
    op: TosaOp, image: Array, weight: Array, bias: Array, image_zp: Array, weight_zp: Array
) -> Array:
    """Each input pixel adds its weighted kernel to the output, at the stride's spacing."""
    require_rank(4, image, weight)
    expect(0 not in image.shape[1:3] + weight.shape[1:3], "its image and its kernel must not be empty")
    _same_channels(image, weight.shape[-1])
    pixels, weights = _centred(image, image_zp), _centred(weight, weight_zp)
    (step_y, step_x), (top, bottom, left, right) = op.integers("stride"), op.integers("out_pad")
    span_y, span_x = (image.shape[1] - 1) * step_y + 1, (image.shape[2] - 1) * step_x + 1
    total = zeros(
        [len(image), span_y + weight.shape[1] - 1, span_x + weight.shape[2] - 1, len(weight)], pixels.dtype
    )
    for y, x in np.ndindex(weight.shape[1:3]):
        total[:, y : y + span_y : step_y, x : x + span_x : step_x] += matrix_product(
            pixels, weights[:, y, x].T
        )
    total = total[
        :, max(-top, 0) : total.shape[1] + min(bottom, 0), max(-left, 0) : total.shape[2] + min(right, 0)
    ]
    return _with_bias(op, np.pad(total, np.maximum([(0, 0), (top, bottom), (left, right), (0, 0)], 0)), bias)


@semantics("tosa.max_pool2d")
def max_pool(op: TosaOp, image: Array) -> Array:
    pixels = exact(image)
    greatest = least(op, pixels)
    for _, under in _taps(op, pixels, op.integers("kernel"), greatest):
        greatest = larger(op)(greatest, under)
    return stored(greatest, op.result)


@semantics("tosa.avg_pool2d")
def average_pool(op: TosaOp, image: Array, input_zp: Array, output_zp: Array) -> Array:
    def window_sums(pixels: Array) -> Any:
        return sum(under for _, under in _taps(op, pixels, op.integers("kernel"), 0))

    total, offset = window_sums(_centred(image, input_zp)), _zero_point(output_zp)
    count = window_sums(np.ones((1, *image.shape[1:3], 1), np.int64))
    if total.dtype.kind == "f":
        return stored(total / count, op.result)
    bits = bit_length((count - 1).astype(np.uint64))
    mean = scaled(total, ((2**30 + 1) << bits) // count, 30 + bits)
    return stored(clipped(mean + offset, op.result), op.result)


@semantics("tosa.fft2d", "tosa.rfft2d")
def fourier(op: TosaOp, real: Array, imaginary: Array | None = None) -> list[Array]:
    require_rank(3, real)
    expect(
        all(size.bit_count() == 1 for size in real.shape[1:]),
        f"the sizes {real.shape[1:]} must be powers of two",
    )
    if imaginary is None:
        spectrum = np.fft.rfft2(exact(real))
    else:
        expect(real.shape == imaginary.shape, f"the shapes {real.shape} and {imaginary.shape} differ")
        signal = exact(real) + 1j * exact(imaginary)
        spectrum = np.fft.ifft2(signal, norm="forward") if op.flag("inverse") else np.fft.fft2(signal)
    return [stored(spectrum.real, op.result), stored(spectrum.imag, op.result)]
