"""`winograd`: a 3x3 convolution with fewer products, by Toom and Cook's way of multiplying polynomials."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations
from math import ceil, inf, prod

import numpy as np
from numpy.polynomial import polynomial
from xdsl.dialects import tensor
from xdsl.dialects.builtin import FloatAttr, UnitAttr, f32, f64
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.analysis.aliasing import function_around
from mlirnb.analysis.indexing_maps import loops_in
from mlirnb.analysis.stated_errors import STATED_ERROR
from mlirnb.dialects import linalg
from mlirnb.ir.affine_expressions import terms_of
from mlirnb.ir.elements import Array, integers
from mlirnb.ir.types import element_of, is_static, shape_of
from mlirnb.passes.building import Builder, Term
from mlirnb.passes.building.matching import uniform_number
from mlirnb.passes.optimize import tuning
from mlirnb.passes.optimize.layers import Layer
from mlirnb.passes.optimize.scheduling import UNLIKELY, TargetedPass
from mlirnb.passes.optimize.transposes import transpose_to
from mlirnb.passes.structured.generics import padding_value
from mlirnb.passes.structured.slices import erase_if_unused
from mlirnb.rewrite import ChoosingPass, NoMatch, Pattern, Rewriter, pattern, register
from mlirnb.support.errors import PassError
from mlirnb.target.targets import HOST, Target

WINDOW = 3
POINTS = {2: (0, 1, -1), 4: (0, 0.625, -0.625, 1.5, -1.5)}
"""By the side of a tile: where the polynomials are evaluated, besides at infinity. These round less than 1 and 2 do."""
ERROR_IN_RESULTS = 2e-5
"""Of the largest element of a function's result, which is what `check` can compare with."""
LARGEST_WEIGHT = 2.0**40
"""With inputs whose squares are finite, nothing can then overflow."""


def transforms(tile: int) -> tuple[Array, Array, Array]:
    """For the input, the filter and the output in one dimension: `y = outputs @ (filters @ g * (inputs @ d))`."""
    points = np.array(POINTS[tile], float)
    others = [np.delete(points, i) for i in range(len(points))]
    inputs = [np.append(polynomial.polyfromroots(roots), 0) for roots in others] + [
        polynomial.polyfromroots(points)
    ]

    def values(length: int) -> Array:
        return np.vstack([np.vander(points, length, increasing=True), np.eye(length)[-1]])

    norms = [*(np.prod(point - roots) for point, roots in zip(points, others)), 1]
    return np.array(inputs), values(WINDOW) / np.array(norms)[:, None], values(tile).T


@dataclass(frozen=True)
class Convolution:
    """`out[batch…, y, x, f] = start[f] + sum(image[batch…, y + i, x + j, c] * filters[i, j, c, f])`"""

    layer: Layer
    image_order: list[int]
    """The image's dimensions in the order above."""
    filters: Array

    @staticmethod
    def of(op: linalg.GenericOp) -> "Convolution":
        layer = Layer.of(op)
        structured, sizes = layer.structured, layer.structured.loop_sizes()
        subscripts, kept = structured.maps[1 - layer.position].results, loops_in(structured.maps[-1])
        own = loops_in(structured.maps[layer.position])
        if (
            len(kept) < 3
            or layer.channels != [len(kept) - 1]
            or len(own) != 4
            or len(subscripts) != len(kept)
        ):
            raise NoMatch("it is no convolution in two dimensions with its filters last")
        if element_of(op.results[0]) != f32 or not all(map(is_static, op.operands)):
            raise NoMatch("it has dynamic sizes, or is not in f32")
        *batch, y, x, f = kept
        places = {frozenset(terms_of(subscript).items()): d for d, subscript in enumerate(subscripts)}
        for i, j, c in permutations(loop for loop in own if loop != f):
            wanted = [*([n] for n in batch), [y, i], [x, j], [c]]
            order = [
                places.get(frozenset((AffineDimExpr(loop), 1) for loop in loops), -1) for loops in wanted
            ]
            if -1 not in order and sizes[i] == sizes[j] == WINDOW:
                return Convolution(layer, order, layer.weights.transpose(list(map(own.index, (i, j, c, f)))))
        raise NoMatch(f"it does not slide a window of {WINDOW}x{WINDOW} one step at a time")

    def cost(self, tile: int, target: Target) -> float:
        """In multiply-adds, with what else the same time would do. A tile of 1 is the convolution as it stands."""
        (*batch, height, width, _), (_, _, inputs, outputs) = (
            shape_of(self.layer.structured.outputs[0]),
            self.filters.shape,
        )
        tiles, points = prod(batch) * ceil(height / tile) * ceil(width / tile), (tile + WINDOW - 1) ** 2
        lanes = target.lanes(32)
        inputs, outputs = ceil(inputs / lanes) * lanes if tile > 1 else inputs, ceil(outputs / lanes) * lanes
        products = tiles * points * inputs * outputs + tuning.WEIGHT_COST * lanes * points * inputs * outputs
        if tile == 1:
            return products
        stored = tuning.STORING_COST * lanes * (inputs + outputs)
        return products + tiles * points * (points * inputs + tile**2 * outputs + stored)


def _best_tile(convolution: Convolution, target: Target) -> int:
    tile = min(POINTS, key=lambda tile: convolution.cost(tile, target))
    if convolution.cost(tile, target) > tuning.WINOGRAD_SHARE * convolution.cost(1, target):
        raise NoMatch("with so few channels or pixels, the transforms would cost most of what they save")
    return tile


def _in_whole_tiles(b: Builder, convolution: Convolution, sides: Sequence[int]) -> SSAValue:
    """The image with its channels last, and with zeros below and beside it up to these sides."""
    layer, order = convolution.layer, convolution.image_order
    image = layer.structured.operands[1 - layer.position]
    low, high, pad = [0] * len(order), [0] * len(order), image.owner
    zero = uniform_number(border) if (border := padding_value(pad)) else None
    if (
        isinstance(pad, tensor.PadOp)
        and zero == 0
        and min(integers(pad, "static_low") + integers(pad, "static_high")) >= 0
    ):
        low, high = ([integers(pad, name)[d] for d in order] for name in ("static_low", "static_high"))
        image = pad.source
    image = transpose_to(b, image, order)
    for d, side in zip((-3, -2), sides):
        high[d] = max(side - low[d] - shape_of(image)[d], high[d])
    return b.pad(image, low, high, 0.0)


def _multiply_add(a: Term, b: Term, total: Term) -> Term:
    return total + a * b


def _sum(b: Builder, subscripts: str, factors: Sequence[SSAValue], shape: Sequence[int]) -> SSAValue:
    return b.generic(subscripts, factors, b.map([], shape, f32, lambda: b.constant(0.0, f32)), _multiply_add)


@pattern
def convolution_to_winograd(
    op: linalg.GenericOp, rewriter: Rewriter, *, tile: int = 0, target: str = HOST
) -> None:
    """Transform each 6x6 patch of the image, multiply it by the transformed filters point by point, and transform back.

    That gives 4x4 pixels for 36 products with each filter, not 144. But the pixels of a patch now share their errors:
    up to 2e-6 of its largest |input| times the sum of a filter's |weights|. An infinity or a NaN would spoil a whole
    tile, so an image that holds one is convolved again in the plain way.
    """
    convolution, b = Convolution.of(op), Builder(rewriter)
    if (
        not (abs(convolution.filters) < LARGEST_WEIGHT).all()
        or 0 in convolution.layer.structured.loop_sizes()
    ):
        raise NoMatch("it has no iterations, or a weight so large that the transforms could overflow")
    tile, shape = tile or _best_tile(convolution, Target.named(target)), shape_of(op.results[0])
    (*batch, height, width, outputs), inputs = shape, convolution.filters.shape[2]
    rows, columns, points = ceil(height / tile), ceil(width / tile), (tile + WINDOW - 1) ** 2
    for_input, for_filter, for_output = (np.kron(matrix, matrix) for matrix in transforms(tile))
    n, grid, tiles = (
        "".join(f"n{d}, " for d in range(len(batch))),
        [*batch, rows, columns],
        prod(batch) * rows * columns,
    )

    image = _in_whole_tiles(b, convolution, [rows * tile + WINDOW - 1, columns * tile + WINDOW - 1])
    flat = b.reshape(image, [prod(shape_of(image))])
    squares = b.generic(
        "(i) -> ()", [flat], b.filled([], b.constant(0.0, f32)), lambda x, total: total + x * x
    )
    patches = _sum(
        b,
        f"(p, i, j), ({n}y * {tile} + i, x * {tile} + j, c) -> ({n}y, x, p, c)",
        [b.dense(for_input.reshape(points, tile + WINDOW - 1, -1), f32), image],
        [*grid, points, inputs],
    )
    filters = (for_filter @ convolution.filters.reshape(WINDOW**2, -1)).reshape(points, inputs, outputs)
    factors = [b.reshape(patches, [tiles, points, inputs]), b.dense(filters, f32)]
    products = _sum(b, "(t, p, c), (p, c, f) -> (t, p, f)", factors, [tiles, points, outputs])
    fast = b.generic(
        f"(i, j, p), ({n}y, x, p, f) -> ({n}y, i, x, j, f)",
        [b.dense(for_output.reshape(tile, tile, points), f32), b.reshape(products, [*grid, points, outputs])],
        convolution.layer.started(b, [*batch, rows, tile, columns, tile, outputs]),
        _multiply_add,
    )
    fast, plain_filters = (
        b.reshape(fast, [*batch, rows * tile, columns * tile, outputs]),
        b.dense(convolution.filters, f32),
    )
    result = b.choose(
        b.extract(squares) < inf, lambda: fast, lambda: _plainly(b, convolution, image, plain_filters, fast)
    )
    result.owner.attributes[UNLIKELY] = UnitAttr()  # pyright: ignore
    if function := function_around(op):
        function.attributes[STATED_ERROR] = FloatAttr(ERROR_IN_RESULTS, f64)
        rewriter.notify_op_modified(function)
    operands = list(op.operands)
    rewriter.replace_with(
        op, result if shape_of(result) == shape else b.slice(result, [0] * len(shape), shape)
    )
    erase_if_unused(rewriter, *operands)


def _plainly(
    b: Builder, convolution: Convolution, image: SSAValue, filters: SSAValue, output: SSAValue
) -> SSAValue:
    """With the loop over filters innermost, which LLVM vectorizes by itself."""
    *batch, y, x, i, j, c, f = map(AffineDimExpr, range(count := len(shape_of(output)) + 3))
    subscripts = [(*batch, y + i, x + j, c), (i, j, c, f), (*batch, y, x, f)]
    iterators = [*[linalg.PARALLEL] * (count - 4), *[linalg.REDUCTION] * 3, linalg.PARALLEL]
    start = convolution.layer.started(b, shape_of(output), into=output)
    maps = [AffineMap(count, 0, results) for results in subscripts]
    return b.generic_with_maps([image, filters], [start], maps, iterators, _multiply_add)[0]


@register
@dataclass(frozen=True)
class Winograd(ChoosingPass, TargetedPass):
    """Computes 3x3 convolutions with constant f32 filters by Winograd's transforms, where that is faster.

    An element's error is up to 2e-6 of the largest |input| in its patch times the sum of its filter's |weights|.
    """

    name = "winograd"
    tile: int = field(
        default=0,
        metadata={"doc": "The side of a tile, 2 or 4. 0 leaves that, and whether at all, to a cost model."},
    )

    def patterns(self) -> Sequence[Pattern]:
        if self.tile not in (0, *POINTS):
            raise PassError(f"{self.name} takes a tile of 2 or 4, not {self.tile}")
        return [convolution_to_winograd.using(tile=self.tile, target=self.target)]
