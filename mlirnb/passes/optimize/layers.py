"""A layer of a network: a sum of products with constant weights, which starts from a constant bias."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from xdsl.dialects.builtin import f32, f64
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineMap

from mlirnb.analysis.indexing_maps import is_projection, loops_in, reduced_loops
from mlirnb.analysis.reductions import product_of
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.dialects.linalg.structured import projection
from mlirnb.ir.elements import Array, constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import element_of, rank_of
from mlirnb.passes.building import Builder, Size
from mlirnb.passes.structured.generics import (
    elementwise,
    rebuilt,
)
from mlirnb.rewrite import NoMatch


def spread(numbers: Array, own: Sequence[int], loops: Sequence[int]) -> Array:
    """An array along the loops `own`, with a dimension for each of `loops`."""
    ordered = numbers.transpose([list(own).index(loop) for loop in loops if loop in own])
    return np.expand_dims(ordered, [d for d, loop in enumerate(loops) if loop not in own])


def constant_along(structured: Structured, value: SSAValue, loops: Sequence[int]) -> Array | None:
    """The numbers that a value in the body takes along `loops`, if they are known and vary along no other."""
    if value.owner is not structured.body:
        numbers = constant_of(value)
        return None if numbers is None else spread(numbers, [], loops)
    position = structured.body.args.index(value)  # pyright: ignore
    numbers, map_ = constant_of(structured.operands[position]), structured.maps[position]
    if numbers is None or not is_projection(map_) or not set(loops_in(map_)) <= set(loops):
        return None
    return spread(numbers, loops_in(map_), loops)


@dataclass(frozen=True)
class Layer:
    """`start + sum(x * weights)`, where the weights are a constant, and so is the start of each channel."""

    structured: Structured
    position: int
    """Of the weights."""
    weights: Array
    channels: list[int]
    """The dimensions of the result along which the weights vary."""
    start: Array

    @staticmethod
    def of(op: object) -> "Layer":
        if not isinstance(op, linalg.GenericOp) or len(op.results) != 1 or len(op.operands) != 3:
            raise NoMatch("it is no product of two tensors")
        structured = Structured.of(op)
        product = product_of(structured)
        is_plain = (
            product
            and set(product.operands) == set(structured.body.args[:2])
            and len(structured.body.ops) == 3
        )
        if (
            not is_plain
            or element_of(op.results[0]) not in (f32, f64)
            or not is_projection(structured.maps[2])
        ):
            raise NoMatch("it does not just sum products of f32 or f64")
        position = next((i for i in (1, 0) if constant_of(op.operands[i]) is not None), None)
        if position is None or not is_projection(structured.maps[position]) or not reduced_loops(structured):
            raise NoMatch("neither factor of its sum is a constant")
        kept, own = loops_in(structured.maps[2]), loops_in(structured.maps[position])
        channels = [d for d, loop in enumerate(kept) if loop in own]
        weights: Any = constant_of(op.operands[position])
        return Layer(structured, position, weights, channels, _start(op.operands[2], channels))

    def along_weights(self, numbers: Array) -> Array:
        """Of numbers for each channel."""
        kept = loops_in(self.structured.maps[2])
        found: Any = spread(
            numbers, [kept[d] for d in self.channels], loops_in(self.structured.maps[self.position])
        )
        return found

    def started(self, b: Builder, sizes: Sequence[Size], into: SSAValue | None = None) -> SSAValue:
        """The start of each sum, for a result whose channels lie as far from its last dimension as this one's."""
        (output,), rank = self.structured.outputs, len(sizes)
        channels, element = [d + rank - rank_of(output) for d in self.channels], element_of(output)
        room, loops = into or b.empty(sizes, element), [AffineMap.identity(rank)]
        if len({number.tobytes() for number in self.start.flat}) == 1:
            start = b.constant(self.start.flat[0].item(), element)
            return b.generic_with_maps([], [room], loops, [linalg.PARALLEL] * rank, lambda _: start)[0]
        bias = b.dense(np.broadcast_to(self.start, [sizes[d] for d in channels]), element)
        maps = [projection(rank, channels), *loops]
        return b.generic_with_maps([bias], [room], maps, [linalg.PARALLEL] * rank, lambda x, _: x)[0]

    def remade(self, b: Builder, weights: Array | None, start: Array, sizes: Sequence[Size]) -> SSAValue:
        """With other constants, for a result of these sizes."""
        operands = [*self.structured.inputs, replace(self, start=start).started(b, sizes)]
        if weights is not None:
            operands[self.position] = b.dense(weights, element_of(operands[2]))
        (result,) = rebuilt(b, self.structured, operands, self.structured.maps)
        b.rewriter.derive(result.owner, self.structured.op)  # pyright: ignore
        return result


def _start(value: SSAValue, channels: Sequence[int]) -> Array:
    if (numbers := constant_of(value)) is not None:
        found = numbers if len(channels) == rank_of(value) else None
    else:
        fill = elementwise(value.owner)
        found = constant_along(fill, fill.yielded[0], [loops_in(fill.maps[-1])[d] for d in channels])
    if found is None:
        raise NoMatch(f"its sums start from {name_of(value)}, which is not a constant for each channel")
    return found
