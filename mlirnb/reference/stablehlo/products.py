"""Dot products and convolutions. Floats are summed in f64 and rounded once, and integers wrap."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np

from mlirnb.dialects.stablehlo import HloOp, WindowOp
from mlirnb.dialects.stablehlo.attributes import DotDimensions
from mlirnb.dialects.stablehlo.rules.products import EINSUM
from mlirnb.ir.elements import Array, holds_integers
from mlirnb.ir.types import is_float
from mlirnb.reference.allocation import require_room, zeros
from mlirnb.reference.budget import keep_to_time
from mlirnb.reference.matrices import matrix_product
from mlirnb.reference.semantics import Unsupported, expect, semantics, storage
from mlirnb.reference.stablehlo.values import converted, in_double
from mlirnb.reference.stablehlo.windows import windows_of

MOST_UNFOLDED = 2**21
"""Overlapping windows are copied side by side, so many elements at a time."""


def _factor(op: HloOp, array: Array) -> Array:
    if is_float(op.result):
        return in_double(array)
    require_room(array.shape, 8)
    return (array if holds_integers(array) else converted(array, op.result)).astype(np.int64)


def _sums(op: HloOp, totals: Array) -> Array:
    """They start at +0."""
    return converted(totals + 0, op.result)


def _stacked(array: Array, *groups: Sequence[int]) -> Array:
    """With each group of dimensions made one."""
    require_room(array.shape, array.itemsize)
    sizes = [prod(array.shape[d] for d in group) for group in groups]
    return array.transpose([d for group in groups for d in group]).reshape(sizes)


def _contracted(lhs: Array, rhs: Array, numbers: DotDimensions) -> Array:
    """Its dimensions are those of the batch, the free ones of `lhs`, and the free ones of `rhs`."""
    left = numbers.lhs_batching_dimensions + numbers.lhs_contracting_dimensions
    right = numbers.rhs_batching_dimensions + numbers.rhs_contracting_dimensions
    expect(
        [lhs.shape[d] for d in left] == [rhs.shape[d] for d in right],
        f"the shapes {lhs.shape} and {rhs.shape} differ along the dimensions {list(left)} and {list(right)}",
    )
    rows = [d for d in range(lhs.ndim) if d not in left]
    columns = [d for d in range(rhs.ndim) if d not in right]
    shape = [lhs.shape[d] for d in (*numbers.lhs_batching_dimensions, *rows)] + [
        rhs.shape[d] for d in columns
    ]
    require_room(shape, 24)
    return matrix_product(
        _stacked(lhs, numbers.lhs_batching_dimensions, rows, numbers.lhs_contracting_dimensions),
        _stacked(rhs, numbers.rhs_batching_dimensions, numbers.rhs_contracting_dimensions, columns),
    ).reshape(shape)


@semantics("stablehlo.dot_general", "stablehlo.dot")
def dot_general(op: HloOp, lhs: Array, rhs: Array) -> Array:
    numbers = op.setting("dot_dimension_numbers") or DotDimensions((), (), (lhs.ndim - 1,), (0,))
    return _sums(op, _contracted(_factor(op, lhs), _factor(op, rhs), numbers))


@semantics("stablehlo.einsum")
def einsum(op: HloOp, lhs: Array, rhs: Array) -> Array:
    formula = op.setting("einsum_config").replace(" ", "")
    if not EINSUM.fullmatch(formula):
        raise Unsupported(f"its subscripts {formula} are not a letter for each dimension, as in ij,jk->ik")
    operands, _, result = formula.partition("->")
    letters = list(zip(operands.replace(",", ""), lhs.shape + rhs.shape))
    sizes = dict(letters)
    expect(
        all(sizes[letter] == size for letter, size in letters),
        f"the shapes {lhs.shape} and {rhs.shape} do not fit {formula}",
    )
    require_room([sizes[letter] for letter in result], 24)
    return _sums(op, np.einsum(formula, _factor(op, lhs), _factor(op, rhs), optimize=True))


def _weighted(windows: Array, kernel: Array, spatial: int) -> Array:
    """From [group, feature, batch, *position, *tap] and [group, feature, *tap, output], in parts that stay small."""
    keep_to_time()
    sizes = windows.shape[2 : 3 + spatial]
    if windows.size > MOST_UNFOLDED and max(sizes) > 1:
        along = 2 + sizes.index(max(sizes))
        parts = [_weighted(part, kernel, spatial) for part in np.array_split(windows, 2, along)]
        return np.concatenate(parts, along - 1)
    taps = range(3 + spatial, windows.ndim)
    return _contracted(windows, kernel, DotDimensions((0,), (0,), (1, *taps), tuple(range(1, 2 + spatial))))


def _in_groups(array: Array, along: int, count: int, what: str) -> Array:
    """With the group as a new first dimension."""
    size, after = array.shape[along], array.shape[along + 1 :]
    expect(size % count == 0, f"its {size} {what} do not divide into {count} groups")
    return np.moveaxis(array.reshape(*array.shape[:along], count, size // count, *after), along, 0)


@semantics("stablehlo.convolution", "stablehlo.dynamic_conv")
def convolution(op: WindowOp, lhs: Array, rhs: Array, padding: Array | None = None) -> Array:
    """The dot product of the kernel with each window of the image. Each group has its own part of both."""
    numbers, window, spatial = op.setting("dimension_numbers"), op.window, lhs.ndim - 2
    if padding is not None:
        expect(padding.shape == (spatial, 2), f"its padding must have the shape ({spatial}, 2)")
        window = replace(window, padding=padding.tolist())
    image = _factor(op, lhs).transpose(
        numbers.input_feature_dimension, numbers.input_batch_dimension, *numbers.input_spatial_dimensions
    )
    kernel = _factor(op, rhs).transpose(
        numbers.kernel_input_feature_dimension,
        *numbers.kernel_spatial_dimensions,
        numbers.kernel_output_feature_dimension,
    )
    kernel = np.flip(kernel, tuple(1 + d for d, is_reversed in enumerate(window.reversal) if is_reversed))

    if (groups := op.setting("batch_group_count")) > 1:
        image = _in_groups(image, 1, groups, "images")
    else:
        image = _in_groups(image, 0, groups := op.setting("feature_group_count"), "input features")
    expect(
        image.shape[1] == len(kernel),
        f"a group has {image.shape[1]} input features, but the kernel takes {len(kernel)}",
    )
    windows = windows_of(image, kernel.shape[1:-1], window, 0)
    require_room(shape := [*windows.shape[2 : 3 + spatial], kernel.shape[-1]], 32)
    if 0 in shape:
        totals = zeros(shape, storage(op.result))
    else:
        grouped = _weighted(windows, _in_groups(kernel, 1 + spatial, groups, "output features"), spatial)
        totals = _sums(op, np.moveaxis(grouped, 0, -2).reshape(shape))
    layout = (
        numbers.output_batch_dimension,
        *numbers.output_spatial_dimensions,
        numbers.output_feature_dimension,
    )
    return np.moveaxis(totals, range(totals.ndim), layout)
