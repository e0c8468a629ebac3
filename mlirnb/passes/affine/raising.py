"""`raise-scf-to-affine`: loops whose bounds an analysis can understand say so, by becoming `affine.for`."""

from collections.abc import Sequence

from xdsl.dialects import affine, scf
from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap, AffineSymExpr

from mlirnb.analysis.affine_composition import Composer, NotAffine
from mlirnb.dialects.affine.validity import is_symbol
from mlirnb.ir.affine_expressions import is_semi_affine, substitute
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import index
from mlirnb.passes.building import moved_body
from mlirnb.rewrite import ConversionPass, NoMatch, Pattern, Rewriter, pattern, register


def _bound(side: str, value: SSAValue, extreme: str) -> tuple[AffineMapAttr, list[SSAValue]]:
    composer = Composer()
    try:
        map_, operands = composer.map_of(composer.expressions(value, extreme))
    except NotAffine as reason:
        raise NoMatch(f"the {side} bound {name_of(value)} is not affine: {reason}") from None
    return AffineMapAttr(map_), operands


def _with_true_symbols(op: affine.ApplyOp) -> tuple[list[SSAValue], AffineMapAttr]:
    """An `affine.apply` may take any index as a symbol, but not once that index is a dimension."""
    map_ = op.map.data
    given = op.operands[map_.num_dims :]
    symbols = [x for x in given if is_symbol(x)]
    dimensions = [*op.operands[: map_.num_dims], *(x for x in given if not is_symbol(x))]
    renamed = [
        AffineSymExpr(symbols.index(x)) if x in symbols else AffineDimExpr(dimensions.index(x)) for x in given
    ]
    result = substitute(map_.results[0], AffineMap.identity(map_.num_dims).results, renamed)
    if not is_semi_affine(result):
        raise NoMatch(f"{name_of(op.result)} multiplies or divides by a value that would become a dimension")
    return dimensions + symbols, AffineMapAttr(AffineMap(len(dimensions), len(symbols), (result,)))


@pattern
def raise_loop(op: scf.ForOp, rewriter: Rewriter) -> None:
    """With a constant step and affine bounds, the loop's iterations are known without running it.

    The arithmetic behind each bound is folded into a map. The induction variable then becomes a dimension for the
    loops inside.
    """
    if op.lb.type != index:
        raise NoMatch(f"it counts in {op.lb.type}, and affine loops count in index")
    if "unsignedCmp" in op.properties:
        raise NoMatch("it compares its bounds as unsigned, and affine loops are signed")
    step = constant_int(op.step)
    if step is None or step <= 0:
        raise NoMatch(f"the step {name_of(op.step)} is not {'a constant' if step is None else 'positive'}")
    lower, lower_inputs = _bound("lower", op.lb, "max")
    upper, upper_inputs = _bound("upper", op.ub, "min")
    applies = {inner: _with_true_symbols(inner) for inner in op.walk() if isinstance(inner, affine.ApplyOp)}
    for inner, (operands, map_) in applies.items():
        inner.operands, inner.map = operands, map_
        rewriter.notify_op_modified(inner)
    body = moved_body(rewriter, op.body, affine.YieldOp.get)
    loop = affine.ForOp.from_region(
        lower_inputs, upper_inputs, op.iter_args, op.result_types, lower, upper, body, step
    )
    loop.attributes = op.attributes
    rewriter.replace(op, loop)


@register
class RaiseScfToAffine(ConversionPass):
    """Turns each `scf.for` that can be into an `affine.for`, from the outside in. The others stay."""

    name = "raise-scf-to-affine"

    def patterns(self) -> Sequence[Pattern]:
        return [raise_loop]

    def legality(self, op: Operation) -> bool | None:
        return None if isinstance(op, scf.ForOp) else True
