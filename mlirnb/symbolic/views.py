"""Slices, reshapes and transposes, as maps between positions. Tensors and buffers share them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mlirnb.smt.integers import ONE, ZERO, Int, product
from mlirnb.smt.terms import TRUE, Bool, all_of
from mlirnb.symbolic.values import Position, Scalar, Sizes, Tensor, delinear, either, linear, within


class View(NamedTuple):
    sizes: Sizes
    to_whole: Callable[[Position], Position]
    from_whole: Callable[[Position], tuple[Bool, Position]]
    """For a position within the whole: whether the view holds it, and where."""

    def of(self, outer: View) -> View:
        def from_whole(position: Position) -> tuple[Bool, Position]:
            is_in_outer, middle = outer.from_whole(position)
            is_inside, inner = self.from_whole(middle)
            return is_in_outer & is_inside, inner

        return View(self.sizes, lambda position: outer.to_whole(self.to_whole(position)), from_whole)

    def read(self, whole: Tensor) -> Tensor:
        return Tensor(self.sizes, lambda position: whole[self.to_whole(position)])

    def inserted(self, part: Tensor, whole: Tensor) -> Tensor:
        def element(position: Position) -> Scalar:
            is_inside, inner = self.from_whole(position)
            return either(is_inside, lambda: part[inner], lambda: whole[position])

        return Tensor(whole.sizes, element)


def whole_view(sizes: Sizes) -> View:
    return View(sizes, lambda position: position, lambda position: (TRUE, position))


def _steps_from(distance: Int, stride: Int, size: Int) -> tuple[Bool, Int]:
    """With a stride of 0, the last element is the one that stays."""
    forwards, length = (stride > 0).select(distance, -distance), stride.maximum(-stride)
    is_still = stride.equals(0)
    return is_still.select(distance.equals(0), (forwards % length).equals(0)), is_still.select(
        size - 1, forwards // length
    )


def slice_view(
    offsets: Sequence[Int],
    sizes: Sequence[Int],
    strides: Sequence[Int] | None = None,
    kept: Sequence[int] | None = None,
) -> View:
    """The dimensions that are not `kept` have size 1."""
    steps = [ONE] * len(sizes) if strides is None else strides
    dimensions = range(len(sizes)) if kept is None else kept

    def to_whole(position: Position) -> Position:
        own = dict(zip(dimensions, position))
        return tuple(offset + own.get(d, ZERO) * steps[d] for d, offset in enumerate(offsets))

    def from_whole(position: Position) -> tuple[Bool, Position]:
        found = [_steps_from(i - offset, *rest) for i, offset, *rest in zip(position, offsets, steps, sizes)]
        inner = [i for _, i in found]
        return all_of(hits for hits, _ in found) & within(inner, sizes), tuple(inner[d] for d in dimensions)

    return View(tuple(sizes[d] for d in dimensions), to_whole, from_whole)


def _one_to_one(
    sizes: Sizes, to_whole: Callable[[Position], Position], from_whole: Callable[[Position], Position]
) -> View:
    return View(sizes, to_whole, lambda position: (TRUE, from_whole(position)))


def reshape_view(whole: Sizes, sizes: Sizes) -> View:
    return _one_to_one(
        sizes,
        lambda position: delinear(linear(position, sizes), whole),
        lambda position: delinear(linear(position, whole), sizes),
    )


def _merged(position: Position, sizes: Sizes, groups: Sequence[Sequence[int]]) -> Position:
    return tuple(linear([position[d] for d in group], [sizes[d] for d in group]) for group in groups)


def _split(position: Position, sizes: Sizes, groups: Sequence[Sequence[int]]) -> Position:
    parts = (delinear(i, [sizes[d] for d in group]) for i, group in zip(position, groups))
    return tuple(i for part in parts for i in part) if groups else (ZERO,) * len(sizes)


def collapse_view(whole: Sizes, groups: Sequence[Sequence[int]]) -> View:
    sizes = tuple(product(whole[d] for d in group) for group in groups)
    return _one_to_one(sizes, lambda p: _split(p, whole, groups), lambda p: _merged(p, whole, groups))


def expand_view(sizes: Sizes, groups: Sequence[Sequence[int]]) -> View:
    return _one_to_one(sizes, lambda p: _merged(p, sizes, groups), lambda p: _split(p, sizes, groups))


def transpose_view(whole: Sizes, order: Sequence[int]) -> View:
    return _one_to_one(
        tuple(whole[d] for d in order),
        lambda position: tuple(position[order.index(d)] for d in range(len(order))),
        lambda position: tuple(position[d] for d in order),
    )


def with_index(position: Sequence[Int], axis: int, i: Int) -> Position:
    return (*position[:axis], i, *position[axis + 1 :])


def interleaved(kept: Sequence[int], outer: Position, inner: Sequence[Int]) -> Position:
    """A point with `outer` in the loops `kept`, and `inner` in the others."""
    chosen, others = dict(zip(kept, outer)), iter(inner)
    return tuple(chosen[d] if d in chosen else next(others) for d in range(len(outer) + len(inner)))
