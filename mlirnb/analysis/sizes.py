"""Dynamic sizes as products of the sizes that they come from, so that two can be known to be equal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from xdsl.dialects import affine, arith, tensor
from xdsl.dialects.builtin import i64
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineSymExpr

from mlirnb.analysis.destinations import destination_of
from mlirnb.dialects.common.shapes import reassociation
from mlirnb.dialects.common.subviews import kept_dimensions, mixed_lists
from mlirnb.ir.affine_expressions import terms_of
from mlirnb.ir.elements import constant_int, integers, mixed
from mlirnb.ir.types import DYNAMIC, index, is_tensor, is_unranked, rank_of, shape_of

LARGEST_FACTOR = 2**27
"""No tensor has 2**36 elements, so a product of its sizes and such a factor cannot overflow."""
MOST_STEPS = 200
"""Of a search for where a size comes from."""


@dataclass(frozen=True)
class Product:
    """`factor` times some of the dynamic sizes of one tensor."""

    factor: int
    source: SSAValue | None = None
    dimensions: frozenset[int] = frozenset()

    def times(self, other: Product | None) -> Product | None:
        if other is None or self.dimensions & other.dimensions or self.factor * other.factor > LARGEST_FACTOR:
            return None
        if self.source and other.source and self.source is not other.source:
            return None
        dimensions = self.dimensions | other.dimensions
        return Product(self.factor * other.factor, self.source or other.source, dimensions)

    def over(self, other: Product | None) -> Product | None:
        """If nothing is left over. A division by a size of 0 is undefined, so then any answer is right."""
        if other is None or not other.factor or self.factor % other.factor:
            return None
        if other.source and (other.source is not self.source or not other.dimensions <= self.dimensions):
            return None
        left = self.dimensions - other.dimensions
        return Product(self.factor // other.factor, self.source if left else None, left)


def product_of_sizes(sizes: Iterable[Product | None]) -> Product | None:
    total: Product | None = Product(1)
    for size in sizes:
        total = total and total.times(size)
    return total


class SizeSearch:
    """Follows values back to the sizes of a tensor that nothing says more about, such as an argument."""

    def __init__(self) -> None:
        self._steps = 0

    def of_number(self, value: SSAValue | int) -> Product | None:
        if isinstance(value, SSAValue) and value.type not in (index, i64):
            return None
        number = value if isinstance(value, int) else constant_int(value)
        if number is not None:
            return Product(number) if number >= 0 else None
        assert isinstance(value, SSAValue)
        op, self._steps = value.owner, self._steps + 1
        if not isinstance(op, Operation) or self._steps > MOST_STEPS:
            return None
        if isinstance(op, tensor.DimOp):
            dimension = constant_int(op.index)
            is_valid = (
                dimension is not None and not is_unranked(op.source) and 0 <= dimension < rank_of(op.source)
            )
            return self.of_dimension(op.source, dimension) if dimension is not None and is_valid else None
        if isinstance(op, arith.IndexCastOp):
            return self.of_number(op.input)
        if isinstance(op, arith.MuliOp):
            return product_of_sizes(map(self.of_number, op.operands))
        if isinstance(op, arith.DivSIOp | arith.DivUIOp):
            return (dividend := self.of_number(op.lhs)) and dividend.over(self.of_number(op.rhs))
        return self._applied(op) if isinstance(op, affine.ApplyOp) else None

    def _applied(self, op: affine.ApplyOp) -> Product | None:
        map_ = op.map.data
        match list(terms_of(map_.results[0]).items()):
            case [(AffineDimExpr(position=position), factor)]:
                return product_of_sizes(map(self.of_number, (op.operands[position], factor)))
            case [(AffineSymExpr(position=position), factor)]:
                return product_of_sizes(map(self.of_number, (op.operands[map_.num_dims + position], factor)))
        return None

    def of_dimension(self, shaped: SSAValue, dimension: int) -> Product:
        if (size := shape_of(shaped)[dimension]) != DYNAMIC:
            return Product(size)
        self._steps += 1
        stated = self._stated(shaped, dimension) if self._steps <= MOST_STEPS else None
        return stated or Product(1, shaped, frozenset([dimension]))

    def _stated(self, shaped: SSAValue, dimension: int) -> Product | None:
        """What the op that makes `shaped` says of this size."""
        op = shaped.owner
        if isinstance(op, tensor.EmptyOp):
            return self.of_number(op.operands[shape_of(shaped)[:dimension].count(DYNAMIC)])
        if isinstance(op, tensor.ExpandShapeOp):
            return self.of_number(mixed(op, "static_output_shape", op.operands[1:])[dimension])
        if isinstance(op, tensor.CollapseShapeOp):
            return product_of_sizes(self.of_dimension(op.src, d) for d in reassociation(op)[dimension])
        if isinstance(op, tensor.ExtractSliceOp):
            kept = kept_dimensions(integers(op, "static_sizes"), shape_of(shaped)) or []
            return self.of_number(mixed_lists(op)[1][kept[dimension]])
        if isinstance(op, tensor.ReshapeOp) and isinstance(op.shape.owner, tensor.FromElementsOp):
            return self.of_number(op.shape.owner.operands[dimension])
        source = (
            op.operands[0] if isinstance(op, Operation) and _keeps(op, dimension) else destination_of(shaped)
        )
        is_ranked = source is not None and is_tensor(source) and not is_unranked(source)
        return self.of_dimension(source, dimension) if source is not None and is_ranked else None


def _keeps(op: Operation, dimension: int) -> bool:
    """Whether its result has this size of its first operand."""
    if isinstance(op, tensor.PadOp):
        return integers(op, "static_low")[dimension] == integers(op, "static_high")[dimension] == 0
    return isinstance(op, tensor.CastOp) or (
        isinstance(op, tensor.ConcatOp) and op.dim.value.data != dimension
    )


def as_product(value: SSAValue | int) -> Product | None:
    return SizeSearch().of_number(value)


def sizes_of(shaped: SSAValue) -> list[Product]:
    return [SizeSearch().of_dimension(shaped, dimension) for dimension in range(rank_of(shaped))]


def grouping_of(high: Sequence[Product], low: Sequence[Product]) -> list[list[int]] | None:
    """Consecutive dimensions of `high` that multiply to each size of `low`, if there are such."""
    groups: list[list[int]] = []
    start = 0
    for number, size in enumerate(low):
        stops = range(start + 1, len(high) + 1) if number < len(low) - 1 else [len(high)]
        stop = next((n for n in stops if start < n and product_of_sizes(high[start:n]) == size), None)
        if stop is None:
            return None
        groups.append(list(range(start, stop)))
        start = stop
    return groups or None


def is_sure_to_fit(reshape: tensor.CollapseShapeOp | tensor.ExpandShapeOp) -> bool:
    """Whether the parts of each dimension are known to multiply to its size."""
    high, low = sorted((sizes_of(reshape.src), sizes_of(reshape.result)), key=len, reverse=True)
    return [product_of_sizes(high[d] for d in group) for group in reassociation(reshape)] == low
