"""`linalg-interchange`: the same iterations in another order, which decides how memory is walked."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr
from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr

from mlirnb.analysis.indexing_maps import in_terms_of
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.passes.structured.ordering import prepare_to_reorder
from mlirnb.rewrite import ChoosingPass, NoMatch, Pattern, Rewriter, pattern, register
from mlirnb.support.errors import PassError, counted


def require_permutation(pass_name: str, order: Sequence[int]) -> None:
    if not order or sorted(order) != list(range(len(order))):
        spelt = ",".join(map(str, order)) or "an empty one"
        raise PassError(
            f"the order of {pass_name} must be a permutation of the loops, such as 1,2,0, not {spelt}"
        )


@pattern
def interchange(op: linalg.StructuredOp, rewriter: Rewriter, *, order: Sequence[int]) -> None:
    """New loop `i` is old loop `order[i]`.

    The indexing maps, the iterator types and each `linalg.index` follow, so the body sees the same values.
    """
    if not isinstance(op, linalg.GenericOp):
        raise NoMatch(
            f"the name {op.name} fixes the order of its loops: run linalg-generalize-named-ops first"
        )
    if len(op.iterator_types) != len(order):
        raise NoMatch(f"it has {counted(len(op.iterator_types), 'loop')}, but the order lists {len(order)}")
    if list(order) == sorted(order):
        raise NoMatch("this order leaves every loop where it is")
    prepare_to_reorder(Structured.of(op), order, rewriter)
    loops = [AffineDimExpr(order.index(old)) for old in range(len(order))]
    maps = (in_terms_of(entry.data, loops, len(order)) for entry in op.indexing_maps)
    op.indexing_maps = ArrayAttr(map(AffineMapAttr, maps))
    op.iterator_types = ArrayAttr(op.iterator_types.data[old] for old in order)
    rewriter.notify_op_modified(op)
    for inner in list(op.body.ops):
        if isinstance(inner, linalg.IndexOp):
            old = inner.dim.value.data
            if order.index(old) != old:
                rewriter.replace(inner, linalg.IndexOp(order.index(old)))


@register
@dataclass(frozen=True)
class LinalgInterchange(ChoosingPass):
    """Permutes the loops of each `linalg.generic`, once."""

    name = "linalg-interchange"
    order: tuple[int, ...] = field(
        metadata={"doc": "For each new loop, the old one that it is.", "example": (1, 0)}
    )

    def patterns(self) -> Sequence[Pattern]:
        require_permutation(self.name, self.order)
        return [interchange.using(order=self.order)]

    def is_for(self, op: Operation) -> bool:
        return isinstance(op, linalg.GenericOp)
