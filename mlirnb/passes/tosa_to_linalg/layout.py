"""Ops that move elements without changing them."""

from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.tosa import ops as tosa
from mlirnb.ir.types import element_of, rank_of
from mlirnb.passes.building import Term
from mlirnb.passes.tosa_lowering import Lowering, known_shape
from mlirnb.rewrite import NoMatch, Rewriter, pattern


@pattern
def remove_identity(op: tosa.IdentityOp, rewriter: Rewriter) -> None:
    """Tensors never change, so a copy is the tensor itself."""
    Lowering(op, rewriter).finish(op.operands[0])


@pattern
def reverse_to_generic(op: tosa.ReverseOp, rewriter: Rewriter) -> None:
    """Each element is fetched from the mirrored position along the axis."""
    b = Lowering(op, rewriter)
    source, axis = b.signless(op.operands[0]), op.axis_number
    sizes = b.sizes(source)
    last = sizes[axis] - 1

    def mirrored() -> Term:
        at = [last - b.position(d) if d == axis else b.position(d) for d in range(len(sizes))]
        return b.extract(source, *at)

    b.finish(b.map([], sizes, element_of(source), mirrored))


@pattern
def tile_to_broadcast(op: tosa.TileOp, rewriter: Rewriter) -> None:
    """Put a new dimension before each old one, broadcast over the new ones, and merge each pair."""
    b, multiples = Lowering(op, rewriter), known_shape(op.operands[1])
    if -1 in multiples:
        raise NoMatch(f"the multiples {list(multiples)} leave a count open")
    source, rank = b.signless(op.operands[0]), rank_of(op.operands[0])
    pairs = list(zip(multiples, b.sizes(source)))
    sizes = [size for pair in pairs for size in pair]
    old_dimensions = projection(2 * rank, range(1, 2 * rank, 2))
    repeated = b.map([source], sizes, element_of(source), lambda x: x, [old_dimensions])
    merged = [count * size if isinstance(size, int) else None for count, size in pairs]
    b.finish(b.regroup(repeated, [[2 * d, 2 * d + 1] for d in range(rank)], merged) if rank else source)
