"""From a product and its reduction to a `vector.contract`, whose maps then take over transposes and broadcasts.

MLIR's vectorizer spreads every operand over all loops and multiplies those. `vectorize` gives the contraction at once.
"""

from typing import Any

from xdsl.dialects import arith, vector
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.indexing_maps import loops_in
from mlirnb.dialects.vector.rules import combining_kind
from mlirnb.ir.elements import integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import rank_of, shape_of
from mlirnb.passes.structured.slices import erase_if_unused
from mlirnb.passes.vectors.building import contraction, is_masked
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _require_unmasked_sum(op: Operation) -> None:
    if is_masked(op) or combining_kind(op) != "add":
        raise NoMatch("it is masked, or is no sum")


@pattern(on=["vector.multi_reduction"])
def sum_of_products_to_contract(op: Operation, rewriter: Rewriter) -> None:
    """To multiply two vectors and sum over some of their dimensions is a contraction."""
    _require_unmasked_sum(op)
    (terms, total), summed = op.operands, integers(op, "reduction_dims")
    if not summed or not isinstance(product := terms.owner, arith.MulfOp | arith.MuliOp):
        raise NoMatch(f"{name_of(terms)} is no product, or nothing is summed")
    loops = range(rank_of(terms))
    kept = [loop for loop in loops if loop not in summed]
    rewriter.absorb(product)
    rewriter.replace(op, contraction((product.lhs, loops), (product.rhs, loops), (total, kept)))
    erase_if_unused(rewriter, terms)


def _source_of(factor: SSAValue, loops: list[int]) -> tuple[SSAValue, list[int]]:
    """What it is a transpose of, or a broadcast of that only adds dimensions, and the loops along that. Else itself."""
    op: Any = factor.owner
    if isinstance(op, Operation) and op.name == "vector.transpose":
        order = integers(op, "permutation")
        return op.operands[0], [loops[order.index(d)] for d in range(len(loops))]
    if isinstance(op, vector.BroadcastOp) and shape_of(op.source) == shape_of(factor)[-rank_of(op.source) :]:
        return op.source, loops[-rank_of(op.source) :]
    return factor, loops


@pattern(on=["vector.contract"])
def contract_the_source(op: Any, rewriter: Rewriter) -> None:
    """A factor's map can name its loops in any order, and leave some out. So it needs no transpose or broadcast."""
    _require_unmasked_sum(op)
    left, right, total = zip(op.operands, (loops_in(entry.data) for entry in op.indexing_maps))
    kept = set(total[1])
    for factors in ((_source_of(*left), right), (left, _source_of(*right))):
        first, second = (set(loops) for _, loops in factors)
        # Both factors must still run along each summed loop, and one of them along each of the result's.
        if factors != (left, right) and set(left[1]) - kept <= first & second and kept <= first | second:
            rewriter.replace(op, contraction(*factors, total))
            return erase_if_unused(rewriter, left[0], right[0])
    raise NoMatch(
        "neither factor is a transpose, or a broadcast along loops of the result that the other has"
    )
