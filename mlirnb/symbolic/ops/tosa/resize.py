"""Resizing an image. Output row `y` samples the input at `(y * denominator + offset) / numerator`."""

from functools import reduce
from typing import NamedTuple

from mlirnb.dialects.tosa.ops import TosaOp
from mlirnb.ir.types import DYNAMIC, is_float, shape_of
from mlirnb.smt.bits import Bits, low_bits
from mlirnb.smt.integers import Int, integer
from mlirnb.symbolic.frame import Frame, encoding
from mlirnb.symbolic.numbers import combined
from mlirnb.symbolic.ops.tosa.accumulating import as_sort
from mlirnb.symbolic.ops.tosa.elementwise import is_signed
from mlirnb.symbolic.values import NoEncoding, Position, Scalar, Tensor, sort_of, static


class _Axis(NamedTuple):
    last: Int
    numerator: int
    denominator: int
    offset: int
    border: int

    def resized(self, frame: Frame, declared: int) -> Int:
        span = self.last * self.numerator - self.offset + self.border
        frame.require(self.last.equals(0) | ((self.last > 0) & (span % self.denominator).equals(0)))
        size = span // self.denominator + 1
        return size if declared == DYNAMIC else self.last.equals(0).select(integer(declared), size)

    def _sample(self, i: Int) -> tuple[Int, Int]:
        """The input position at or before it, and how many `1 / numerator`s past that it is."""
        scaled = i * self.denominator + self.offset
        return scaled // self.numerator, scaled % self.numerator

    def _clipped(self, i: Int) -> Int:
        return i.maximum(0).minimum(self.last)

    def nearest(self, i: Int) -> Int:
        before, past = self._sample(i)
        return self._clipped((2 * past >= self.numerator).select(before + 1, before))

    def neighbours(self, i: Int, width: int) -> list[tuple[Int, Bits]]:
        """With their weights, which add up to the numerator."""
        before, past = self._sample(i)
        weight = low_bits(past, width)
        return [
            (self._clipped(before), weight.like(self.numerator) - weight),
            (self._clipped(before + 1), weight),
        ]


@encoding("tosa.resize")
def resize(frame: Frame, op: TosaOp, image: Tensor, *shapes: Tensor) -> Tensor:
    scale, offset, border = (static(frame.indices(shape.elements())) for shape in shapes)
    is_nearest, sort = op.choice("mode") == "NEAREST_NEIGHBOR", sort_of(op.result)
    if min(scale) <= 0 or (is_float(op.result) and not is_nearest):
        raise NoEncoding("a tosa.resize that mixes floats has no encoding")
    rows, columns = (
        _Axis(image.sizes[d + 1] - 1, scale[2 * d], scale[2 * d + 1], offset[d], border[d]) for d in range(2)
    )

    def element(at: Position) -> Scalar:
        def pixel(y: Int, x: Int) -> Scalar:
            return as_sort(sort, image[at[0], y, x, at[3]], signed=is_signed(op.operands[0]))

        if is_nearest:
            return pixel(rows.nearest(at[1]), columns.nearest(at[2]))
        parts = [
            Scalar(pixel(y, x).value * by_y * by_x, pixel(y, x).poison)
            for y, by_y in rows.neighbours(at[1], sort.width)
            for x, by_x in columns.neighbours(at[2], sort.width)
        ]
        return reduce(lambda total, part: combined("addi", total, part), parts)

    sizes = (
        axis.resized(frame, declared) for axis, declared in zip((rows, columns), shape_of(op.result)[1:3])
    )
    return Tensor([image.sizes[0], *sizes, image.sizes[3]], element)
