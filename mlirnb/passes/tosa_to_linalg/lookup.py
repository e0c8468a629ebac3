"""Ops whose data choose which element to read."""

from xdsl.dialects.builtin import i8, i32

from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.tosa import ops as tosa
from mlirnb.ir.types import element_of, index, is_unsigned
from mlirnb.passes.building import Term
from mlirnb.passes.building.elements import signless
from mlirnb.passes.tosa_lowering import Lowering
from mlirnb.rewrite import Rewriter, pattern


@pattern
def gather_to_generic(op: tosa.GatherOp, rewriter: Rewriter) -> None:
    """`result[n, w, c] = values[n, indices[n, w], c]`. No affine map can say that, so the body extracts it."""
    b = Lowering(op, rewriter)
    values, indices = map(b.signless, op.operands)
    batch = b.require_equal(
        b.size(indices, 0), b.size(values, 0), "the batch sizes of the values and the indices differ"
    )

    def fetch(row: Term) -> Term:
        return b.extract(values, b.position(0), b.as_index(row, is_unsigned(op.operands[1])), b.position(2))

    sizes = [batch, b.size(indices, 1), b.size(values, 2)]
    b.finish(b.map([indices], sizes, element_of(values), fetch, [projection(3, [0, 1])]))


@pattern
def table_to_generic(op: tosa.TableOp, rewriter: Rewriter) -> None:
    """An i8 picks one of 256 entries. The top 9 bits of an i16 pick two of 513, and the low 7 interpolate."""
    b = Lowering(op, rewriter)
    source, table = op.operands
    is_small = element_of(source) == i8
    b.require_equal(b.size(table, 0), 256 if is_small else 513, "the table has the wrong size")

    def look_up(x: Term) -> Term:
        return b.extract(table, x.to(index) + 128)

    def interpolate(x: Term) -> Term:
        entry = (x >> 7).to(index) + 256
        base, following = b.extract(table, entry).to(i32), b.extract(table, entry + 1).to(i32)
        return (base << 7) + (following - base) * (x & 0x7F).to(i32)

    b.finish(b.map([source], b.sizes(source), signless(op.result), look_up if is_small else interpolate))
