"""One view of every structured linalg op, named or generic: loops, indexing maps and a body."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import AffineMapAttr
from xdsl.dialects.linalg.abstract_ops import LinalgStructuredOperation
from xdsl.dialects.linalg.attrs import IteratorType, IteratorTypeAttr
from xdsl.dialects.linalg.ops import BroadcastOp, GenericOp, IndexOp, ReduceOp, TransposeOp, YieldOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    region_def,
    var_operand_def,
    var_result_def,
)

from mlirnb.dialects.linalg.named import NAMED, row_of
from mlirnb.ir.affine_syntax import show, show_map
from mlirnb.ir.elements import integers
from mlirnb.ir.rules import WIDENED, require, verifies
from mlirnb.ir.types import (
    DYNAMIC,
    element_of,
    is_memref,
    is_tensor,
    is_unranked,
    rank_of,
    shape_of,
)

PARALLEL, REDUCTION = IteratorType.PARALLEL, IteratorType.REDUCTION


@irdl_op_definition
class MapOp(IRDLOperation):
    name = "linalg.map"
    inputs = var_operand_def()
    init = operand_def()
    result = var_result_def()
    mapper = region_def("single_block")


# xDSL's linalg.reduce takes one input and one output. MLIR's takes any number of each.
WIDENED.add("linalg.reduce")

StructuredOp = LinalgStructuredOperation | ReduceOp | BroadcastOp | MapOp


STRUCTURED = [*NAMED, *(f"linalg.{name}" for name in ("generic", "map", "reduce", "broadcast", "transpose"))]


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
        outputs = len(op.operands) // 2 if isinstance(op, ReduceOp) else 1
        if isinstance(op, MapOp):
            maps, reduces = (
                [AffineMap.identity(rank_of(op.init))] * len(op.operands),
                [False] * rank_of(op.init),
            )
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
        places = (self.size_sources(loop)[0] for loop in range(len(self.iterators)))
        return [shape_of(self.operands[operand])[dimension] for operand, dimension in places]

    def overwrites(self, output: int) -> bool:
        """Whether every element of an output is written, and what it held before is never read."""
        position = len(self.inputs) + output
        map_ = self.maps[position]
        covered = map_.is_projected_permutation() and len(map_.results) == map_.num_dims
        return covered and self.body.args[position].first_use is None


@verifies("linalg.yield", "linalg.index")
def _inside_structured(op: Operation) -> None:
    parent = op.parent_op()
    require(isinstance(parent, StructuredOp), "it must be directly inside a linalg op")
    if isinstance(op, IndexOp) and parent:
        loops = len(Structured.of(parent).iterators)
        require(0 <= op.dim.value.data < loops, f"the op around it has only {loops} loops")


@verifies("linalg.reduce", "linalg.broadcast")
def _listed_in_order(op: Operation) -> None:
    require(
        op.operands and len(op.operands) % 2 == 0 and len(op.regions) == 1,
        "it needs an output for each input, and a body",
    )
    require(set(op.properties) == {"dimensions"}, "it needs its dimensions, and no other property")
    listed, rank = list(integers(op, "dimensions")), max(map(rank_of, op.operands))
    require(
        len(set(listed) & set(range(rank))) == len(listed),
        f"{listed} are not distinct dimensions below {rank}",
    )


@verifies("linalg.transpose")
def _verify_transpose(op: TransposeOp) -> None:
    order = list(integers(op, "permutation"))
    require(sorted(order) == list(range(len(order))), f"{order} is not a permutation")


@verifies(*STRUCTURED)
def _verify_structured(op: Operation) -> None:
    if op.name in NAMED:
        row = row_of(op.name, op.properties)
        require(len(op.operands) == row.inputs + 1, f"takes {row.inputs} inputs and one output")
    require(not any(map(is_unranked, op.operands)), "its operands must be ranked")
    view = Structured.of(op)
    require(
        op.name != "linalg.fill" or not (is_tensor(op.operands[0]) or is_memref(op.operands[0])),
        "it fills with a scalar",
    )
    require(all(is_tensor(x) or is_memref(x) for x in view.outputs), "its outputs must be tensors or memrefs")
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
            f"operand {position} has rank {rank}, which {show_map(map_)} does not fit",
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
                require(
                    all(0 <= end < size for end in ends), f"{where}, but {show(subscript)} runs over {ends}"
                )
