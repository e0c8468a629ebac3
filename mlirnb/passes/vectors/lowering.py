"""The vector patterns in the order in which they work best, each tried only on the ops that it may be for."""

from collections.abc import Callable
from dataclasses import replace

from xdsl.dialects.builtin import i32
from xdsl.ir import Operation

from mlirnb.ir.types import element_of
from mlirnb.passes.vectors import contractions, forwarding, reductions, transposes, unrolling
from mlirnb.passes.vectors.accesses import WRITES
from mlirnb.rewrite import Pattern


def _where(pattern: Pattern, is_worth_trying: Callable[[Operation], bool]) -> Pattern:
    return replace(pattern, is_worth_trying=is_worth_trying)


def _comes_from(op: Operation, operand: int, *names: str) -> bool:
    maker = op.operands[operand].owner
    return isinstance(maker, Operation) and maker.name in names


def _is_sliced_again(op: Operation) -> bool:
    users = {use.operation.name for result in op.results for use in result.uses}
    return _comes_from(op, 1, "tensor.extract_slice") and users == {"tensor.extract_slice"}


def _gives_rows(op: Operation) -> bool:
    return any(map(unrolling.has_rows, op.results))


FORWARDING = [
    _where(forwarding.forward_written_value, lambda op: _comes_from(op, 0, *WRITES)),
    _where(forwarding.skip_overwritten_write, lambda op: _comes_from(op, 1, *WRITES)),
    _where(forwarding.write_to_empty, _is_sliced_again),
    _where(
        forwarding.read_past_the_slice,
        lambda op: _comes_from(op, -1, "vector.constant_mask", "vector.create_mask"),
    ),
]
WRITE = _where(unrolling.unroll_write, lambda op: unrolling.has_rows(op.operands[0]))
CARRIED = _where(unrolling.unroll_carried_vector, _gives_rows)
PAIRS = _where(contractions.contract_to_pair_sums, lambda op: element_of(op.results[0]) == i32)
PRODUCTS = _where(contractions.contract_to_fmas, lambda op: not contractions.is_pair_sum(op))
PARTS = [
    _where(
        unrolling.unroll_elementwise, lambda op: unrolling.is_elementwise(op) and unrolling.is_taken_apart(op)
    ),
    _where(unrolling.unroll_read, unrolling.is_taken_apart),
]
"""For the ops of which the other patterns have asked rows or elements."""


AT_HAND = [unrolling.use_part_at_hand]
"""For where an op was lowered after those that take its result apart."""


def to_rows(*, fused: bool) -> list[Pattern]:
    """`fused` says whether the processor has a multiply-add."""
    others = [reductions.reduce_row_by_row, transposes.transpose_to_shuffles]
    return [WRITE, CARRIED, PAIRS, PRODUCTS.using(fused=fused), *others, *PARTS]
