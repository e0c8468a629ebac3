"""The steps that all of `linalg-vectorize`'s schedules share."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects import arith, tensor
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.indexing_maps import loops_in
from mlirnb.analysis.reductions import product_of
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.types import DYNAMIC, bit_width, is_tensor
from mlirnb.passes.loops.hoisting import hoist_accumulator, hoist_accumulator_in_buffer
from mlirnb.passes.optimize.scheduling import is_ragged
from mlirnb.passes.optimize.tile_shapes import whole_registers
from mlirnb.passes.optimize.vectorize.destinations import (
    write_into_empty,
    write_into_input,
    write_into_padding,
)
from mlirnb.passes.optimize.vectorize.layouts import require_vectors_along, strided_operand
from mlirnb.passes.structured.fusing import fuse_into_loop
from mlirnb.passes.structured.generics import elementwise, only_user
from mlirnb.passes.structured.splitting import split
from mlirnb.passes.structured.vectorizing import vectorize
from mlirnb.passes.vectors import lowering
from mlirnb.passes.vectors.contractions import fuse_multiply_add
from mlirnb.rewrite import NoMatch, Pattern
from mlirnb.rewrite.steps import Steps
from mlirnb.target.targets import Target


def can_join(op: object, user_or_producer: Operation) -> bool:
    """Whether `op` is elementwise along rows, so that it can be computed tile by tile in its neighbour's loops."""
    try:
        structured = elementwise(op)
        along_rows = loops_in(structured.maps[-1])
        require_vectors_along(structured, *along_rows)
    except NoMatch:
        return False
    is_strided = bool(along_rows) and strided_operand(structured, along_rows[-1])
    return structured.op.parent is user_or_producer.parent and not is_strided


def has_own_start(op: Operation) -> bool:
    """Whether a reduction's first values, such as a bias, are best computed in its tiles. A fill may serve several."""
    initial = op.operands[-1]
    start = initial.owner
    if not can_join(start, op) or initial in op.operands[:-1]:
        return False
    return initial.has_one_use() or len(start.regions[0].block.ops) <= 2  # pyright: ignore


@dataclass(frozen=True, kw_only=True)
class Vectorizer(Steps):
    target: Target

    def choose_destination(self, op: Operation, other_than: Sequence[SSAValue] = ()) -> Operation:
        """Gives the op, which may be a new one. `other_than` are inputs that its tiles will still need whole."""
        if not op.results:
            return op
        pad = only_user(op.results[0])
        if isinstance(pad, tensor.PadOp):
            self.attempt(write_into_padding, pad)
        if not Structured.of(op).overwrites(0):
            return op
        self.attempt(write_into_empty, op)
        is_free = isinstance(op.operands[-1].owner, tensor.EmptyOp)
        return (is_free and self.attempt(write_into_input, op, other_than=other_than)) or op

    def parts(self, op: Operation, loop: int, size: int) -> list[Operation]:
        """The op on whole tiles of a loop, and then on the rest, if there may be one."""
        return (is_ragged(op, loop, size) and self.attempt(split, op, loop=loop, multiple=size)) or [op]

    def fuse(self, value: SSAValue) -> Operation:
        """The op that computes just `value`, which is a structured op's result or a slice of one."""
        maker = value.owner
        assert isinstance(maker, Operation)
        return self.apply(fuse_into_loop, maker) if isinstance(maker, tensor.ExtractSliceOp) else maker

    def vectorize(self, op: Operation, width: int, lane: int | None = None) -> None:
        """With up to `width` lanes for one loop, by default that along the output's rows. The others are static."""
        structured = Structured.of(op)
        sizes = structured.loop_sizes()
        if (lanes := loops_in(structured.maps[-1])[-1:] if lane is None else [lane]) and width:
            size, in_a_register = (
                sizes[lanes[0]],
                self.target.lanes(max(bit_width(structured.outputs[0]), 32)),
            )
            sizes[lanes[0]] = width if size == DYNAMIC else min(width, whole_registers(size, in_a_register))
        self.apply(vectorize, op, sizes=sizes)

    def vectorize_sum(
        self, op: Operation, loops: Sequence[Operation], width: int, lane: int | None = None
    ) -> None:
        """For one term of a reduction, inside `loops`, out of which its accumulator is then hoisted."""
        structured, first = Structured.of(op), len(self.made)
        hoist = hoist_accumulator if is_tensor(structured.outputs[0]) else hoist_accumulator_in_buffer
        fuses = self.target.has_fma and product_of(structured) is not None
        self.vectorize(op, width, lane)
        sums = [made for made in self.made[first:] if isinstance(made, arith.AddfOp)]
        if fuses and sums:
            self.attempt(fuse_multiply_add, sums[-1])
        for loop in reversed(loops):
            self.attempt(hoist, loop)

    def lower(self) -> None:
        """Takes what has been vectorized to vectors of one dimension, each op's users before the op."""
        for pattern in (*lowering.FORWARDING, *lowering.to_rows(fused=self.target.has_fma)):
            ops = list(dict.fromkeys(reversed(self.made)))
            self._apply_to_each(pattern, ops[::-1] if pattern is lowering.CARRIED else ops)
        self.made.clear()

    def _apply_to_each(self, pattern: Pattern, ops: Sequence[Operation]) -> None:
        for op in ops:
            if isinstance(op, pattern.op_types) and self.exists(op) and pattern.is_worth_trying(op):
                self.attempt(pattern, op)
