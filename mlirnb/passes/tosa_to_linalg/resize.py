"""Resizing an image. Output row `y` samples the input at `(y * denominator + offset) / numerator`."""

from dataclasses import dataclass

from xdsl.dialects import arith
from xdsl.dialects.builtin import TensorType, i64
from xdsl.ir import SSAValue

from mlirnb.dialects.tosa import ops as tosa
from mlirnb.ir.types import (
    DYNAMIC,
    element_of,
    is_float,
    is_unranked,
    is_unsigned,
    shape_of,
    show_shape,
)
from mlirnb.passes.building import Size, Term
from mlirnb.passes.building.elements import computing_type, signless
from mlirnb.passes.tosa_lowering import Lowering, known_shape
from mlirnb.passes.tosa_to_linalg.broadcasting import broadcast_map
from mlirnb.rewrite import NoMatch, Rewriter, pattern


@dataclass(frozen=True)
class Axis:
    """The height (dimension 1) or the width (2) of a resize."""

    dimension: int
    numerator: int
    denominator: int
    offset: int
    border: int
    declared: int

    def resized(self, size: Size) -> Size:
        if isinstance(size, int) and self.declared != DYNAMIC:
            return self.declared
        return ((size - 1) * self.numerator + (self.border - self.offset)) // self.denominator + 1

    def sample(self, b: Lowering) -> tuple[Term, Term]:
        """The input position at or before this output position, and how many `1 / numerator`s past it we are."""
        scaled = b.position(self.dimension) * self.denominator + self.offset
        before = scaled.apply(arith.FloorDivSIOp, scaled, scaled.like(self.numerator))
        return before, scaled - before * self.numerator


def _axes(op: tosa.ResizeOp) -> list[Axis]:
    scale, offset, border = map(known_shape, op.operands[1:])
    declared = [DYNAMIC] * 4 if is_unranked(op.result) else shape_of(op.result)
    return [
        Axis(d + 1, scale[2 * d], scale[2 * d + 1], offset[d], border[d], declared[d + 1]) for d in range(2)
    ]


def _result_sizes(b: Lowering, image: SSAValue, axes: list[Axis]) -> list[Size]:
    batch, height, width, channels = b.sizes(image)
    return [batch, axes[0].resized(height), axes[1].resized(width), channels]


@pattern(benefit=3)
def resize_one_pixel(op: tosa.ResizeOp, rewriter: Rewriter) -> None:
    """From 1×1 to 1×1 there is nothing to gather. Only integer interpolation changes the value, by its scale."""
    b, axes, image = Lowering(op, rewriter), _axes(op), op.operands[0]
    before, after = shape_of(image)[1:3], [axis.declared for axis in axes]
    if {*before, *after} != {1}:
        raise NoMatch(f"it resizes {show_shape(before)} to {show_shape(after)}, not one pixel to one pixel")
    if is_float(image) or op.choice("mode") == "NEAREST_NEIGHBOR":
        return b.finish(image)
    element, scale = signless(op.result), axes[0].numerator * axes[1].numerator

    def scaled(x: Term) -> Term:
        return Term(b, x.value, is_unsigned(image)).to(element) * scale

    return b.finish(b.map([b.signless(image)], b.sizes(image), element, scaled))


@pattern(benefit=2)
def resize_then_broadcast(op: tosa.ResizeOp, rewriter: Rewriter) -> None:
    """An image of one row gives the same row many times over, so resize it once and broadcast. Likewise a column."""
    b, axes, image = Lowering(op, rewriter), _axes(op), op.operands[0]
    shape = list(shape_of(image))
    if not any(shape[axis.dimension] == 1 and axis.declared > 1 for axis in axes):
        raise NoMatch(f"neither side of the {show_shape(shape[1:3])} image has size 1 and grows")
    for axis in axes:
        if shape[axis.dimension] != 1:
            shape[axis.dimension] = axis.declared
    smaller = b.emit(
        tosa.ResizeOp, *op.operands, result=TensorType(element_of(op.result), shape), **op.properties
    )
    sizes = _result_sizes(b, image, axes)
    maps = [broadcast_map(shape, sizes)]
    b.finish(b.map([b.signless(smaller.value)], sizes, signless(op.result), lambda x: x, maps))


@pattern
def resize_to_generic(op: tosa.ResizeOp, rewriter: Rewriter) -> None:
    """Each output pixel works out where it lies in the input, and takes the nearest pixel or a mix of four."""
    b, axes = Lowering(op, rewriter), _axes(op)
    image, wide = b.signless(op.operands[0]), computing_type(op.result)
    last_row, last_column = (b.size(image, axis.dimension) - 1 for axis in axes)

    def pixel(y: Term, x: Term) -> Term:
        element = b.extract(image, b.position(0), y, x, b.position(3))
        return Term(b, element.value, is_unsigned(op.operands[0]))

    def nearest() -> Term:
        def position(axis: Axis, last: Size) -> Term:
            before, past = axis.sample(b)
            return (past * 2 >= axis.numerator).select(before + 1, before).clip(0, last)

        return pixel(position(axes[0], last_row), position(axes[1], last_column))

    def neighbours(axis: Axis, last: Size) -> list[tuple[Term, Term]]:
        """Two positions with their weights, which add up to 1 for floats and to the numerator for integers."""
        before, past = axis.sample(b)
        weight, whole = past.to(i64).to(wide), axis.numerator
        if is_float(wide):
            weight, whole = weight / whole, 1
        return [(before.clip(0, last), whole - weight), ((before + 1).clip(0, last), weight)]

    def bilinear() -> Term:
        rows, columns = neighbours(axes[0], last_row), neighbours(axes[1], last_column)
        first, *rest = [pixel(y, x).to(wide) * by_y * by_x for y, by_y in rows for x, by_x in columns]
        return sum(rest, first).to(signless(op.result))

    formula = bilinear if op.choice("mode") == "BILINEAR" else nearest
    b.finish(b.map([], _result_sizes(b, image, axes), signless(op.result), formula))
