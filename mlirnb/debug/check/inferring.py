"""A guess at the dynamic sizes that a function needs, from the ops that tie sizes together."""

from collections.abc import Iterator
from typing import Any

from xdsl.dialects import func
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr
from xdsl.utils.disjoint_set import DisjointSet

from mlirnb.debug.check.sizes import Sizes, Slots
from mlirnb.dialects import linalg, stablehlo
from mlirnb.ir.elements import constant_int
from mlirnb.ir.types import DYNAMIC, rank_of, shape_of
from mlirnb.reference.affine import evaluate_expression

Size = tuple[SSAValue, int | None]
"""A dimension of a value, or with `None` the value itself."""

KEEP_SHAPE = ("arith.", "math.", "tensor.cast", "memref.cast", "memref.copy", "bufferization.to_")


def _same_shape(first: SSAValue, second: SSAValue) -> Iterator[tuple[Size, Size]]:
    if rank_of(first) == rank_of(second):
        yield from (((first, d), (second, d)) for d in range(rank_of(first)))


def _tied_by_product(op: Any) -> Iterator[tuple[Size, Size]]:
    numbers, (lhs, rhs) = op.setting("dot_dimension_numbers"), op.operands
    left = [(lhs, d) for d in numbers.lhs_batching_dimensions + numbers.lhs_contracting_dimensions]
    right = [(rhs, d) for d in numbers.rhs_batching_dimensions + numbers.rhs_contracting_dimensions]
    yield from zip(left, right)
    free = [
        (x, d) for x, used in ((lhs, left), (rhs, right)) for d in range(rank_of(x)) if (x, d) not in used
    ]
    kept = left[: len(numbers.lhs_batching_dimensions)] + free
    yield from ((size, (op.result, d)) for d, size in enumerate(kept))


def _equalities(op: Any) -> Iterator[tuple[Size, Size]]:
    if isinstance(op, linalg.StructuredOp):
        structured = linalg.Structured.of(op)
        for loop in range(len(structured.iterators)):
            first, *others = ((op.operands[operand], d) for operand, d in structured.size_sources(loop))
            yield from ((first, other) for other in others)
        for output, result in zip(structured.outputs, op.results):
            yield from _same_shape(output, result)
    elif op.name in ("tensor.dim", "memref.dim"):
        if (d := constant_int(op.operands[1])) in range(rank_of(op.operands[0])):
            yield (op.operands[0], d), (op.results[0], None)
    elif op.name in ("tensor.empty", "memref.alloc", "memref.alloca"):
        dynamic = (d for d, size in enumerate(shape_of(op.results[0])) if size == DYNAMIC)
        yield from (((op.results[0], d), (size, None)) for d, size in zip(dynamic, op.operands))
    elif isinstance(op, stablehlo.DotGeneralOp):
        yield from _tied_by_product(op)
    elif isinstance(op, stablehlo.TransposeOp):
        yield from (
            ((op.operands[0], d), (op.result, place)) for place, d in enumerate(op.setting("permutation"))
        )
    elif op.name.startswith(KEEP_SHAPE) or isinstance(op, stablehlo.ElementwiseOp):
        for operand in op.operands:
            yield from _same_shape(operand, (op.results or op.operands)[-1])


class _Solution:
    def __init__(self, function: func.FuncOp, usual: int) -> None:
        pairs = [pair for op in function.walk() for pair in _equalities(op)]
        self._sizes = dict.fromkeys(size for pair in pairs for size in pair)
        self._classes, self._usual = DisjointSet(list(self._sizes)), usual
        for pair in pairs:
            self._classes.union(*pair)
        static = ((size, self._static(size)) for size in self._sizes)
        self._fixed = {self._class_of(size): number for size, number in static if number is not None}
        self._least: dict[Size, int] = {}

    @staticmethod
    def _static(size: Size) -> int | None:
        value, d = size
        number = constant_int(value) if d is None else shape_of(value)[d]
        return None if number == DYNAMIC else number

    def _class_of(self, size: Size) -> Size:
        return self._classes.find(size) if size in self._sizes else size

    def __getitem__(self, size: Size) -> int:
        key = self._class_of(size)
        return self._fixed.get(key, self._least.get(key, self._usual))

    def make_room(self, op: Any) -> None:
        """For each window of a linalg op, such as `d0 + d2`."""
        structured = linalg.Structured.of(op)
        sources = (structured.size_sources(loop)[0] for loop in range(len(structured.iterators)))
        sizes = ((op.operands[i], d) for i, d in sources)
        last = [(self._static(size) or self[size]) - 1 for size in sizes]
        for operand, map_ in zip(op.operands, structured.maps):
            for d, subscript in enumerate(map_.results):
                if not isinstance(subscript, AffineDimExpr):
                    needed = int(evaluate_expression(subscript, last)) + 1
                    self._least[self._class_of((operand, d))] = max(needed, self[operand, d])


def inferred_sizes(function: func.FuncOp, slots: Slots, usual: int) -> Sizes:
    """`usual` is for those that nothing decides."""
    if not slots:
        return ()
    solution = _Solution(function, usual)
    for op in function.walk(reverse=True):
        if isinstance(op, linalg.StructuredOp):
            solution.make_room(op)
    return tuple(solution[function.args[position], d] for position, d in slots.places)
