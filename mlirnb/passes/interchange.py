"""`linalg-interchange`: the same iterations in another order, which decides how memory is walked."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr
from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.dialects import linalg
from mlirnb.ir.affine_expressions import simplify, substitute
from mlirnb.passes.optimize.noalias import promise, promises_for
from mlirnb.passes.optimize.ordering import drop_overflow_flags, require_same_result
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
    require_same_result(view := linalg.Structured.of(op), order)
    promise(promises_for(view, rewriter), rewriter)
    drop_overflow_flags(view, rewriter, order)
    new_loop = [AffineDimExpr(order.index(old)) for old in range(len(order))]

    def renamed(map_: AffineMap) -> AffineMapAttr:
        return AffineMapAttr(
            AffineMap(len(order), 0, tuple(simplify(substitute(e, new_loop)) for e in map_.results))
        )

    op.indexing_maps = ArrayAttr(renamed(entry.data) for entry in op.indexing_maps)
    op.iterator_types = ArrayAttr(op.iterator_types.data[old] for old in order)
    rewriter.notify_op_modified(op)
    for inner in list(op.body.ops):
        if (
            isinstance(inner, linalg.IndexOp)
            and (new := order.index(inner.dim.value.data)) != inner.dim.value.data
        ):
            rewriter.replace(inner, linalg.IndexOp(new))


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
