"""`raise-scf-to-affine`: loops whose bounds an analysis can understand say so, by becoming `affine.for`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xdsl.dialects import affine, arith, scf
from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.affine_composition import Composer, NotAffine
from mlirnb.dialects.affine.validity import is_symbol
from mlirnb.dialects.common.functions import is_function
from mlirnb.ir.affine_expressions import BinaryKind, Constant, binary, negated, simplify
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import index
from mlirnb.passes.affine.symbols import keep_only_true_symbols
from mlirnb.passes.building import Builder, moved_body
from mlirnb.rewrite import ConversionPass, NoMatch, Pattern, Rewriter, pattern, register

Bound = tuple[AffineMapAttr, list[SSAValue]]


def _expressions(composer: Composer, side: str, value: SSAValue, extreme: str = "") -> list[AffineExpr]:
    try:
        return composer.expressions(value, extreme)
    except NotAffine as reason:
        raise NoMatch(f"the {side} bound {name_of(value)} is not affine: {reason}") from None


def _bound(composer: Composer, results: Sequence[AffineExpr]) -> Bound:
    map_, operands = composer.map_of(results)
    return AffineMapAttr(map_), operands


def _require_signed_indices(op: scf.ForOp) -> None:
    if op.lb.type != index:
        raise NoMatch(f"it counts in {op.lb.type}, and affine loops count in index")
    if "unsignedCmp" in op.properties:
        raise NoMatch("it compares its bounds as unsigned, and affine loops are signed")


def _replace(op: scf.ForOp, rewriter: Rewriter, lower: Bound, upper: Bound, step: int) -> None:
    (lower_map, lower_inputs), (upper_map, upper_inputs) = lower, upper
    body = moved_body(rewriter, op.body, affine.YieldOp.get)
    loop = affine.ForOp.from_region(
        lower_inputs, upper_inputs, op.iter_args, op.result_types, lower_map, upper_map, body, step
    )
    loop.attributes = op.attributes
    rewriter.replace(op, loop)


@pattern
def raise_loop(op: scf.ForOp, rewriter: Rewriter) -> None:
    """With a constant step and affine bounds, the loop's iterations are known without running it.

    The arithmetic behind each bound is folded into a map. The induction variable then becomes a dimension for the
    loops inside.
    """
    _require_signed_indices(op)
    if (step := constant_int(op.step)) is None:
        raise NoMatch(
            f"the step {name_of(op.step)} is not a constant. With the option symbolic-steps, a loop whose step is a "
            "symbol counts its trips instead"
        )
    if step <= 0:
        raise NoMatch(f"the step {name_of(op.step)} is not positive")
    lower = _bound(composer := Composer(), _expressions(composer, "lower", op.lb, "max"))
    upper = _bound(composer := Composer(), _expressions(composer, "upper", op.ub, "min"))
    keep_only_true_symbols(rewriter, op.walk())
    _replace(op, rewriter, lower, upper, step)


def _exact_trips(op: scf.ForOp, rewriter: Rewriter) -> SSAValue:
    """The distance between two indices may need all 64 bits, and an affine map would take that for negative."""
    b = Builder(rewriter)
    length = b.term(op.ub).maximum(op.lb) - op.lb
    return length.apply(arith.CeilDivUIOp, length, b.term(op.step)).value


@pattern
def raise_by_counting_trips(op: scf.ForOp, rewriter: Rewriter) -> None:
    """An affine loop has a constant step. So count the trips, `(upper - lower) ceildiv step`, in steps of 1. In trip
    `t`, the old induction variable is `lower + t * step`."""
    _require_signed_indices(op)
    if constant_int(op.step) is not None:
        raise NoMatch("its step is a constant")
    if not is_symbol(op.step):
        raise NoMatch(f"the step {name_of(op.step)} is no symbol, as it may vary within the function")
    composer = Composer()
    (start,), stops = _expressions(composer, "lower", op.lb), _expressions(composer, "upper", op.ub, "min")
    step = composer.symbol(op.step)
    keep_only_true_symbols(rewriter, op.walk())
    if start != Constant(0) and is_function(op.parent_op()):
        trips = [composer.symbol(_exact_trips(op, rewriter))]
    else:
        trips = [
            binary(BinaryKind.CeilDiv, simplify(binary(BinaryKind.Add, stop, negated(start))), step)
            for stop in stops
        ]
    block = op.body.block
    iv, trip = block.args[0], rewriter.insert_block_argument(block, 0, index)
    trip.name_hint = "trip"
    composer.dimensions.append(trip)
    distance = binary(BinaryKind.Mul, AffineDimExpr(len(composer.dimensions) - 1), step)
    map_, inputs = _bound(composer, [binary(BinaryKind.Add, distance, start)])
    position = rewriter.insert(affine.ApplyOp(inputs, map_), InsertPoint.at_start(block))
    rewriter.replace_all_uses_with(iv, position.result)
    rewriter.erase_block_argument(iv)
    _replace(op, rewriter, _bound(composer, [Constant(0)]), _bound(composer, trips), 1)


@register
@dataclass(frozen=True)
class RaiseScfToAffine(ConversionPass):
    """Turns each `scf.for` that can be into an `affine.for`, from the outside in. The others stay."""

    name = "raise-scf-to-affine"
    symbolic_steps: bool = field(
        default=False,
        metadata={
            "doc": "Also raise a loop whose step is a symbol, by `raise_by_counting_trips`. Dependences then see less "
            "of its subscripts. Inside another op, `upper - lower` is assumed not to overflow.",
            "example": True,
        },
    )

    def patterns(self) -> Sequence[Pattern]:
        return [raise_by_counting_trips, raise_loop] if self.symbolic_steps else [raise_loop]

    def legality(self, op: Operation) -> bool | None:
        return None if isinstance(op, scf.ForOp) else True
