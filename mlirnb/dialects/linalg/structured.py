"""One view of every structured linalg op, named or generic: loops, indexing maps and a body."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import AffineMapAttr
from xdsl.dialects.linalg.abstract_ops import LinalgStructuredOperation
from xdsl.dialects.linalg.attrs import IteratorType, IteratorTypeAttr
from xdsl.dialects.linalg.ops import BroadcastOp, GenericOp, ReduceOp, TransposeOp, YieldOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.dialects.elements import integers
from mlirnb.dialects.linalg.named import NAMED
from mlirnb.dialects.rules import require, verifies
from mlirnb.dialects.types import (
    DYNAMIC,
    element_of,
    is_memref,
    is_tensor,
    is_unranked,
    rank_of,
    shape_of,
)

PARALLEL, REDUCTION = IteratorType.PARALLEL, IteratorType.REDUCTION

StructuredOp = LinalgStructuredOperation | ReduceOp | BroadcastOp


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
    return GenericOp(
        inputs,
        outputs,
        body,
        [AffineMapAttr(map_) for map_ in maps],
        [IteratorTypeAttr(iterator) for iterator in iterators],
        [output.type for output in outputs if is_tensor(output)],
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
            return Structured(op, op.inputs, op.outputs, maps, iterators)
        if isinstance(op, TransposeOp):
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
        else:
            maps, reduces = NAMED[op.name].maps(op), NAMED[op.name].reductions(op)
        iterators = [REDUCTION if flag else PARALLEL for flag in reduces]
        return Structured(op, op.operands[:-1], op.operands[-1:], maps, iterators)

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
            if subscript == AffineDimExpr(loop)
        ]
        return sorted(found, key=lambda place: shape_of(self.operands[place[0]])[place[1]] == DYNAMIC)

    def loop_sizes(self) -> list[int]:
        """The trip count of each loop, `DYNAMIC` where no type gives it."""
        places = (self.size_sources(loop)[0] for loop in range(len(self.iterators)))
        return [shape_of(self.operands[operand])[dimension] for operand, dimension in places]

    def overwrites(self, output: int) -> bool:
        """Whether every element of an output is written, and what it held before is never read."""
        position = len(self.inputs) + output
        map_ = self.maps[position]
        covered = map_.is_projected_permutation() and len(map_.results) == map_.num_dims
        return covered and self.body.args[position].first_use is None


@verifies("linalg.transpose")
def _verify_transpose(op: TransposeOp) -> None:
    order = list(integers(op, "permutation"))
    require(sorted(order) == list(range(len(order))), f"{order} is not a permutation")
    _verify_structured(op)


@verifies("linalg.generic", "linalg.reduce", "linalg.broadcast", *NAMED)
def _verify_structured(op: Operation) -> None:
    if row := NAMED.get(op.name):
        require(len(op.operands) == row.inputs + 1, f"takes {row.inputs} inputs and one output")
    require(not any(map(is_unranked, op.operands)), "its operands must be ranked")
    view = Structured.of(op)
    mixed = any(map(is_tensor, op.operands)) and any(map(is_memref, op.operands))
    require(not mixed, "its operands mix tensors and memrefs")
    tensors = [output.type for output in view.outputs if is_tensor(output)]
    require(list(op.result_types) == tensors, "its results must have the types of its output tensors")
    require(
        len(view.maps) == len(op.operands),
        f"has {len(op.operands)} operands but {len(view.maps)} indexing maps",
    )
    for position, (operand, map_) in enumerate(zip(op.operands, view.maps)):
        fits = (map_.num_dims, map_.num_symbols) == (len(view.iterators), 0)
        require(fits, f"indexing map {position} must take the {len(view.iterators)} loops and no symbols")
        rank = rank_of(operand)
        require(
            len(map_.results) == rank,
            f"operand {position} has rank {rank}, which its map {map_} does not fit",
        )
    for loop in range(len(view.iterators)):
        require(view.size_sources(loop), f"no operand gives the size of loop d{loop}")
    _verify_body(view)
    _verify_sizes(view)


def _verify_body(view: Structured) -> None:
    elements = [element_of(x) if is_tensor(x) or is_memref(x) else x.type for x in view.operands]
    require(list(view.body.arg_types) == elements, "its body must take one element of each operand")
    require(isinstance(view.body.last_op, YieldOp), "its body must end in linalg.yield")
    yielded = [value.type for value in view.yielded]
    require(yielded == elements[len(view.inputs) :], "its body must yield one element for each output")


def _verify_sizes(view: Structured) -> None:
    sizes = view.loop_sizes()
    for position, (operand, map_) in enumerate(zip(view.operands, view.maps)):
        for dimension, (size, subscript) in enumerate(zip(shape_of(operand), map_.results)):
            if size == DYNAMIC or any(sizes[loop] == DYNAMIC for loop in subscript.used_dims()):
                continue
            where = f"dimension {dimension} of operand {position} has size {size}"
            if isinstance(subscript, AffineDimExpr):
                count = sizes[subscript.position]
                require(size == count, f"{where}, but loop {subscript} has size {count}")
            elif 0 not in sizes:
                ends = [subscript.eval(point, []) for point in ([0] * len(sizes), [n - 1 for n in sizes])]
                require(all(0 <= end < size for end in ends), f"{where}, but {subscript} runs over {ends}")
