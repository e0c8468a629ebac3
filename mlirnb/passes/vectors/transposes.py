"""From `vector.transpose` to shuffles of rows."""

from typing import Any

from xdsl.dialects import vector
from xdsl.ir import SSAValue

from mlirnb.ir.elements import integers
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.types import shape_of
from mlirnb.passes.vectors.building import VectorBuilder
from mlirnb.passes.vectors.unrolling import replace_by_rows, rows_of
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _shuffle(b: VectorBuilder, first: SSAValue, second: SSAValue, mask: list[int]) -> SSAValue:
    """`mask` numbers the lanes of `first`, and then goes on with those of `second`."""
    return b.emit(vector.ShuffleOp, first, second, result=first.type, mask=integer_array(mask)).value


@pattern(on=["vector.transpose"])
def transpose_to_shuffles(op: Any, rewriter: Rewriter) -> None:
    """Turn a square over in registers: swap its two off-diagonal quarters, then those of each quarter, and so on."""
    shape = shape_of(op.source)
    if integers(op, "permutation") != (1, 0) or shape[0] != shape[1] or shape[0].bit_count() > 1:
        raise NoMatch("it does not turn over a square whose side is a power of two")
    b, positions, size = VectorBuilder(rewriter), rows_of(op.source), shape[0]
    rows, half = [b.part(op.source, position) for position in positions], size // 2
    while half:
        first_halves = [i for i in range(size) if i % (2 * half) < half]
        # The upper row keeps its first halves, and gets the lower row's in place of its second ones.
        upper_mask = [lane if lane in first_halves else size + lane - half for lane in range(size)]
        lower_mask = [lane + half for lane in upper_mask]
        for top in first_halves:
            upper, lower = rows[top], rows[top + half]
            rows[top], rows[top + half] = (
                _shuffle(b, upper, lower, upper_mask),
                _shuffle(b, upper, lower, lower_mask),
            )
        half //= 2
    replace_by_rows(b, op, dict(zip(positions, rows)))
