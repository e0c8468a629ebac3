"""What every structured linalg op has, named or generic: loops, indexing maps and a body."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, i32
from xdsl.dialects.linalg.abstract_ops import LinalgStructuredOperation
from xdsl.dialects.linalg.attrs import IteratorType, IteratorTypeAttr
from xdsl.dialects.linalg.ops import BroadcastOp, GenericOp, ReduceOp, TransposeOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap
from xdsl.irdl import IRDLOperation

from mlirnb.dialects.linalg.named import NAMED
from mlirnb.ir.declaring.declaration import SEGMENTS
from mlirnb.ir.elements import integers
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.types import DYNAMIC, is_tensor, rank_of, shape_of

PARALLEL, REDUCTION = IteratorType.PARALLEL, IteratorType.REDUCTION


class MapBase(IRDLOperation):
    """The base of `linalg.map`, which like `linalg.reduce` and `linalg.broadcast` is outside xDSL's hierarchy."""


StructuredOp = LinalgStructuredOperation | ReduceOp | BroadcastOp | MapBase


def projection(loops: int, kept: Sequence[int]) -> AffineMap:
    """The map whose results are the loops in `kept`."""
    return AffineMap(loops, 0, tuple(map(AffineExpr.dimension, kept)))


def generic_op(
    inputs: Sequence[SSAValue],
    outputs: Sequence[SSAValue],
    maps: Sequence[AffineMap],
    iterators: Sequence[IteratorType],
    body: Region,
) -> GenericOp:
    properties = {
        "indexing_maps": ArrayAttr(map(AffineMapAttr, maps)),
        "iterator_types": ArrayAttr(map(IteratorTypeAttr, iterators)),
        SEGMENTS: integer_array([len(inputs), len(outputs)], i32),
    }
    types = [output.type for output in outputs if is_tensor(output)]
    return GenericOp.create(
        operands=[*inputs, *outputs], result_types=types, properties=properties, regions=[body]
    )


@dataclass(frozen=True)
class Structured:
    op: Operation
    inputs: Sequence[SSAValue]
    outputs: Sequence[SSAValue]
    maps: Sequence[AffineMap]
    iterators: Sequence[IteratorType]

    @staticmethod
    def of(op: Operation) -> Structured:
        if isinstance(op, GenericOp):
            maps, iterators = [m.data for m in op.indexing_maps], [i.data for i in op.iterator_types]
            operands, inputs = tuple(op.operands), integers(op, SEGMENTS)[0]
            return Structured(op, operands[:inputs], operands[inputs:], maps, iterators)
        outputs = len(op.operands) // 2 if isinstance(op, ReduceOp) else 1
        if isinstance(op, MapBase):
            rank = rank_of(op.operands[-1])
            maps, reduces = [AffineMap.identity(rank)] * len(op.operands), [False] * rank
        elif isinstance(op, TransposeOp):
            order = integers(op, "permutation")
            rank = len(order)
            maps = [projection(rank, [order.index(d) for d in range(rank)]), AffineMap.identity(rank)]
            reduces = [False] * rank
        elif isinstance(op, (ReduceOp, BroadcastOp)):
            rank, listed = max(map(rank_of, op.operands)), integers(op, "dimensions")
            maps = [AffineMap.identity(rank), projection(rank, [d for d in range(rank) if d not in listed])]
            reduces = [isinstance(op, ReduceOp) and d in listed for d in range(rank)]
            if isinstance(op, BroadcastOp):
                maps.reverse()
            maps = [map_ for map_ in maps for _ in range(outputs)]
        else:
            maps, reduces = NAMED[op.name].maps(op), NAMED[op.name].reductions(op)
        iterators = [REDUCTION if flag else PARALLEL for flag in reduces]
        return Structured(op, op.operands[:-outputs], op.operands[-outputs:], maps, iterators)

    @property
    def operands(self) -> Sequence[SSAValue]:
        return self.op.operands

    @property
    def body(self) -> Block:
        return self.op.regions[0].block

    @property
    def yielded(self) -> Sequence[SSAValue]:
        assert self.body.last_op is not None
        return self.body.last_op.operands

    def size_sources(self, loop: int) -> list[tuple[int, int]]:
        """Each (operand, dimension) whose size is this loop's, the static ones first."""
        found = [
            (operand, dimension)
            for operand, map_ in enumerate(self.maps)
            for dimension, subscript in enumerate(map_.results)
            if type(subscript) is AffineDimExpr and subscript.position == loop
        ]
        return sorted(found, key=lambda place: shape_of(self.operands[place[0]])[place[1]] == DYNAMIC)

    def loop_sizes(self) -> list[int]:
        """The trip count of each loop, `DYNAMIC` where no type gives it."""
        sizes = [DYNAMIC] * len(self.iterators)
        for operand, map_ in zip(self.operands, self.maps):
            for subscript, size in zip(map_.results, shape_of(operand)):
                if type(subscript) is AffineDimExpr and sizes[subscript.position] == DYNAMIC:
                    sizes[subscript.position] = size
        return sizes

    def overwrites(self, output: int) -> bool:
        """Whether every element of an output is written, and what it held before is never read."""
        position = len(self.inputs) + output
        map_ = self.maps[position]
        covered = map_.is_projected_permutation() and len(map_.results) == map_.num_dims
        return covered and self.body.args[position].first_use is None
