"""The arithmetic and the bytes of one call of a kernel, counted from its ops and the sizes that it was given."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any

from xdsl.dialects import affine, memref, scf
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.aliasing import underlying
from mlirnb.analysis.block_loops import BlockLoop
from mlirnb.analysis.cost_model import lanes_of, loop_ranges
from mlirnb.analysis.effects import effect_of
from mlirnb.ir.elements import constant_int
from mlirnb.ir.types import bit_width, index, is_float, is_memref, is_vector, shape_of

TWO_IN_ONE = ("math.fma", "vector.fma", "vector.contract", "vector.outerproduct")
NO_ARITHMETIC = ("arith.constant", "arith.select", "arith.bitcast", "arith.extf", "arith.truncf")
REDUCING = ("vector.reduction", "vector.multi_reduction")


class Unknown(Exception):
    """A loop's length depends on data."""


@dataclass
class Work:
    flops: float = 0
    touched: Counter[SSAValue] = field(default_factory=Counter[SSAValue])
    """The bytes that are read and written, by the buffer from outside that they lie in."""


class _Counter:
    """Each loop is taken to make as many trips as it does in the first iteration of those around it."""

    def __init__(self, given: Mapping[SSAValue, Any]) -> None:
        self._known, self.work = dict(given), Work()

    def _number(self, value: SSAValue | int | None) -> int:
        if not isinstance(value, SSAValue):
            if value is None:
                raise Unknown
            return value
        number = self._known.get(value, constant_int(value)) if value.type == index else None
        if number is not None:
            return int(number)
        op = value.owner
        if isinstance(op, memref.DimOp) and op.source in self._known:
            return self._known[op.source].shape[self._number(op.index)]
        if isinstance(op, Operation) and op.name in ("affine.apply", "affine.min", "affine.max"):
            map_, numbers = op.properties["map"].data, list(map(self._number, op.operands))  # pyright: ignore
            return (max if op.name == "affine.max" else min)(
                map_.eval(numbers[: map_.num_dims], numbers[map_.num_dims :])
            )
        raise Unknown

    def _trips(self, op: Operation) -> int:
        ranges: Sequence[Sequence[Any]] = loop_ranges(op)
        if isinstance(op, scf.ForOp):
            ranges = [(op.lb, op.ub, op.step)]
        elif isinstance(op, scf.ParallelOp):
            ranges = list(zip(op.lowerBound, op.upperBound, op.step))
        loops = [range(*map(self._number, bounds)) for bounds in ranges]
        self._known.update(zip(op.regions[0].block.args, (loop.start for loop in loops)))
        return prod(map(len, loops))

    def count(self, op: Operation, times: int) -> None:
        if isinstance(op, BlockLoop) or op.name.startswith("llvm."):
            raise Unknown
        if op.regions:
            is_choice = isinstance(op, scf.IfOp | affine.IfOp)  # It is taken to go its first way.
            times *= 1 if is_choice else self._trips(op)
            for inner in (inner for block in op.regions[0].blocks for inner in block.ops if times):
                self.count(inner, times)
        elif op.name in TWO_IN_ONE or op.name in REDUCING or op.name.startswith(("arith.", "math.")):
            if is_float(op.results[0]) and op.name not in NO_ARITHMETIC:
                self.work.flops += times * lanes_of(op) * (2 if op.name in TWO_IN_ONE else 1)
        elif effect_of(op) in ("reads", "writes"):
            moved = next((x for x in (*op.results, *op.operands) if is_vector(x)), None)
            for buffer in filter(is_memref, op.operands):
                elements = prod(shape_of(moved)) if moved else 1
                if isinstance(op, memref.CopyOp):
                    elements = max(
                        prod(self._known[buffer].shape if buffer in self._known else shape_of(buffer)), 0
                    )
                self.work.touched[self._outermost(buffer)] += times * elements * bit_width(buffer) // 8

    def _outermost(self, buffer: SSAValue) -> SSAValue:
        while buffer not in self._known and underlying(buffer) is not buffer:
            buffer = buffer.owner.operands[0]  # pyright: ignore
        return buffer


def work_of(ops: Sequence[Operation], given: Mapping[SSAValue, Any]) -> Work | None:
    """`given` has the values that the ops use from outside. `None` if the work depends on more than their sizes."""
    counter = _Counter(given)
    try:
        for op in ops:
            counter.count(op, 1)
    except (Unknown, ValueError):
        return None
    # What is read again comes from a cache, so each byte counts once.
    touched = {x: min(count, given[x].nbytes) for x, count in counter.work.touched.items() if x in given}
    return Work(counter.work.flops, Counter(touched))
