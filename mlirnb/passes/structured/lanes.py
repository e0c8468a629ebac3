"""A structured op's body on vectors. Each lane is one iteration, and a vector has a dimension for each of its loops."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.analysis.indexing_maps import loops_in
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import Constant, simplify, substitute, terms_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import index, is_memref, is_tensor
from mlirnb.passes.structured.generics import copy_of_constant
from mlirnb.passes.structured.slices import Range, take, whole
from mlirnb.passes.vectors.building import VectorBuilder, shaped_like

DIVISIONS = ("divsi", "divui", "remsi", "remui", "ipowi")
"""How the names of the ops end that can fail in a lane."""


@dataclass(frozen=True)
class Varying:
    """A value in all the iterations. It has a dimension for each of `loops`, and is the same along the others."""

    value: SSAValue
    loops: tuple[int, ...] = ()


@dataclass(frozen=True)
class Lanes:
    b: VectorBuilder
    structured: Structured
    extents: Sequence[AffineExpr]
    """Each loop's trip count."""
    widths: Mapping[int, int]
    """The lanes for each loop that runs along vectors. Those past its trip count are masked."""

    def shape(self, loops: Sequence[int]) -> list[int]:
        return [self.widths[loop] for loop in loops]

    def mask(self, loops: Sequence[int]) -> SSAValue | None:
        return self.b.mask([self.extents[loop] for loop in loops], self.shape(loops))

    def _along(self, map_: AffineMap) -> dict[int, int]:
        """By dimension, the loop whose lanes run along it."""
        return {
            d: loop
            for d, e in enumerate(map_.results)
            for loop in simplify(e).used_dims()
            if loop in self.widths
        }

    def _start(self, map_: AffineMap, at: Mapping[int, int]) -> list[AffineExpr]:
        return [
            substitute(e, [Constant(at.get(loop, 0)) for loop in range(map_.num_dims)]) for e in map_.results
        ]

    def read(self, operand: SSAValue, map_: AffineMap, at: Mapping[int, int]) -> Varying:
        """In the order of its own dimensions. `at` says where the loops stand that have no lanes."""
        if not (is_tensor(operand) or is_memref(operand)):
            return Varying(operand)
        along, start, box = self._along(map_), self._start(map_, at), whole(self.b, operand)
        for d, loop in along.items():
            if (stride := terms_of(map_.results[d])[AffineDimExpr(loop)]) != 1:
                box[d], start[d] = Range(start[d], self.extents[loop], Constant(stride)), Constant(0)
        loops, source = tuple(along.values()), take(self.b, operand, box)
        return Varying(self.b.read(source, start, list(along), self.shape(loops), self.mask(loops)), loops)

    def loops_of(self, map_: AffineMap) -> tuple[int, ...]:
        return tuple(self._along(map_).values())

    def write(self, value: Varying, output: SSAValue, map_: AffineMap) -> SSAValue:
        loops = self.loops_of(map_)
        vector = self.spread(value, loops)
        return self.b.write(vector, output, self._start(map_, {}), list(self._along(map_)), self.mask(loops))

    def spread(self, x: Varying, loops: Sequence[int]) -> SSAValue:
        """With a dimension for each of `loops`, in that order."""
        b, own = self.b, [loop for loop in loops if loop in x.loops]
        value = b.transposed(x.value, [x.loops.index(loop) for loop in own])
        if own != list(
            loops[len(loops) - len(own) :]
        ):  # A broadcast adds dimensions in front, or stretches a 1.
            type_ = shaped_like(value, [self.widths[loop] if loop in own else 1 for loop in loops])
            value = b.emit(op_type("vector.shape_cast"), value, result=type_).value
        return b.broadcast(value, self.shape(loops))

    def common_loops(self, operands: Sequence[Varying]) -> tuple[int, ...]:
        """Those of an operand that has them all, or else the reduced loops and then the output's."""
        loops, kept = {loop for x in operands for loop in x.loops}, loops_in(self.structured.maps[-1])
        usual = tuple(sorted(loops, key=lambda loop: (kept.index(loop) if loop in kept else -1, loop)))
        orders = [x.loops for x in operands if len(x.loops) == len(loops)]
        return orders[0] if orders and usual not in orders else usual

    def masked(self, x: Varying, loops: Sequence[int], otherwise: float) -> SSAValue:
        """Spread over `loops`, with a harmless number in the lanes that are no iteration."""
        value, mask = self.spread(x, loops), self.mask(loops)
        return self.b.term(mask).select(self.b.term(value), otherwise).value if mask else value

    def compute(self, op: Operation, operands: Sequence[Varying], at: Mapping[int, int]) -> list[Varying]:
        """One op of the body, for all the lanes at once."""
        b = self.b
        if isinstance(op, arith.ConstantOp):
            return [Varying(copy_of_constant(b, op.result).value)]
        if isinstance(op, linalg.IndexOp):
            if (loop := op.dim.value.data) not in self.widths:
                return [Varying(b.constant(at.get(loop, 0)).value)]
            return [
                Varying(
                    b.emit(op_type("vector.step"), result=shaped_like(index, self.shape([loop]))).value,
                    (loop,),
                )
            ]
        loops = self.common_loops(operands)
        if op.name.endswith(DIVISIONS):
            # Even a divisor that is the same in all lanes must not be tried if there is no iteration.
            loops += tuple(
                d for d in self.widths if d not in loops and not isinstance(self.extents[d], Constant)
            )
            values = [self.masked(x, loops, 1) for x in operands]
        else:
            values = [self.spread(x, loops) for x in operands]
        types = [shaped_like(result, self.shape(loops)) for result in op.results]
        wide = op.create(operands=values, result_types=types, properties=op.properties, location=op.location)
        return [Varying(result, loops) for result in b.insert(wide).results]
