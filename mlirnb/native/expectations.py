"""What to expect of an integer that a kernel is given, from the ops that computed it.

The bound of a loop may be `(n floordiv 6) * 6`, worked out before the kernel. Nothing here is trusted: each call
tests whether the argument is as expected.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from xdsl.dialects import memref
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineSymExpr

from mlirnb.dialects.common.subviews import kept_dimensions, mixed_lists
from mlirnb.ir.affine_expressions import Binary, BinaryKind, Constant
from mlirnb.ir.elements import constant_int, integers
from mlirnb.ir.types import DYNAMIC, index, shape_of
from mlirnb.native.bounds import Linear
from mlirnb.native.bounds.arithmetic import RULES, maximum, minimum, modulo, result_of
from mlirnb.native.bounds.facts import LONGEST_PASS, MODEST

MOST_DEPTH = 8
ARITH_OPS = {
    BinaryKind.Add: "addi",
    BinaryKind.Mul: "muli",
    BinaryKind.FloorDiv: "floordivsi",
    BinaryKind.CeilDiv: "ceildivsi",
}


def _evaluated(expression: AffineExpr, operands: Sequence[Linear], dimensions: int) -> Linear:
    if isinstance(expression, Constant):
        return Linear(expression.value)
    if isinstance(expression, AffineDimExpr):
        return operands[expression.position]
    if isinstance(expression, AffineSymExpr):
        return operands[dimensions + expression.position]
    assert isinstance(expression, Binary)
    a, b = (_evaluated(side, operands, dimensions) for side in (expression.lhs, expression.rhs))
    if expression.kind == BinaryKind.Mod:
        return modulo(a, b)
    return result_of(ARITH_OPS[expression.kind], a, b) or Linear.anything(MODEST)


class Expectations:
    def __init__(self) -> None:
        self._known: dict[SSAValue, Linear] = {}

    def of(self, value: SSAValue | int, depth: int = 0) -> Linear:
        if isinstance(value, int):
            return Linear(value)
        if value not in self._known:
            is_computed = isinstance(value.owner, Operation) and value.type == index and depth < MOST_DEPTH
            found = self._computed(value.owner, depth + 1) if is_computed else None
            self._known[value] = found or Linear.anything(MODEST)
        return self._known[value]

    def of_size(self, buffer: SSAValue, dimension: int, depth: int = 0) -> Linear:
        maker, shape = buffer.owner, shape_of(buffer)
        if shape[dimension] != DYNAMIC:
            return Linear(shape[dimension])
        if isinstance(maker, memref.AllocOp):
            return self.of(maker.operands[shape[:dimension].count(DYNAMIC)], depth)
        if isinstance(maker, memref.SubviewOp):
            kept = kept_dimensions(integers(maker, "static_sizes"), shape) or []
            return self.of(mixed_lists(maker)[1][kept[dimension]], depth)
        return Linear.anything((0, LONGEST_PASS))

    def _computed(self, op: Any, depth: int) -> Linear | None:
        if (number := constant_int(op.results[0])) is not None:
            return Linear(number)
        if op.name in ("memref.dim", "tensor.dim"):
            source, dimension = op.operands[0], constant_int(op.operands[1])
            is_valid = dimension is not None and 0 <= dimension < len(shape_of(source))
            return self.of_size(source, dimension or 0, depth) if is_valid else None
        if op.name in ("affine.apply", "affine.min", "affine.max"):
            operands, map_ = [self.of(x, depth) for x in op.operands], op.map.data
            results = (_evaluated(result, operands, map_.num_dims) for result in map_.results)
            return reduce(maximum if op.name == "affine.max" else minimum, results)
        dialect, _, name = op.name.partition(".")
        if dialect == "arith" and name in RULES and all(x.type == index for x in op.operands):
            return result_of(name, *(self.of(x, depth) for x in op.operands))
        return None
