"""Folding constants and other maps into `affine.apply`, `affine.min` and `affine.max`."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import affine
from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.analysis.affine_composition import is_modest, tightest
from mlirnb.ir.affine_expressions import Constant, is_semi_affine, simplify, substitute
from mlirnb.ir.elements import constant_int
from mlirnb.ir.types import index
from mlirnb.passes.building import Builder
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _composed(op: Any, inputs: list[SSAValue], depth: int = 1) -> list[AffineExpr]:
    """The results of its map, with what it is applied to written in. What stays unknown is added to `inputs`."""

    def expression(operand: SSAValue) -> AffineExpr:
        if (number := constant_int(operand)) is not None:
            return Constant(number)
        if depth and isinstance(operand.owner, affine.ApplyOp):
            return _composed(operand.owner, inputs, depth - 1)[0]
        if operand not in inputs:
            inputs.append(operand)
        return AffineDimExpr(inputs.index(operand))

    map_, operands = op.map.data, list(map(expression, op.operands))
    return [
        simplify(substitute(x, operands[: map_.num_dims], operands[map_.num_dims :])) for x in map_.results
    ]


def _emit(b: Builder, kind: Any, results: Sequence[AffineExpr], inputs: Sequence[SSAValue]) -> SSAValue:
    match results:
        case [Constant(value=number)]:
            return b.constant(number).value
        case [AffineDimExpr(position=position)]:
            return inputs[position]
    used = sorted({d for result in results for d in result.used_dims()})
    renamed = [AffineDimExpr(used.index(d)) if d in used else Constant(0) for d in range(len(inputs))]
    map_ = AffineMapAttr(AffineMap(len(used), 0, tuple(substitute(result, renamed) for result in results)))
    return b.emit(
        kind if len(results) > 1 else affine.ApplyOp, *(inputs[d] for d in used), result=index, map=map_
    ).value


@pattern(on=["affine.apply", "affine.min", "affine.max"])
def compose_affine(op: Any, rewriter: Rewriter) -> None:
    """Write constant operands, and the maps that made the others, into this map. Drop candidates that cannot win."""
    inputs: list[SSAValue] = []
    results = tightest(_composed(op, inputs), op.name.removeprefix("affine."))
    is_trivial = len(results) == 1 and (
        op.name != "affine.apply" or isinstance(results[0], Constant | AffineDimExpr)
    )
    has_known_operand = any(
        constant_int(x) is not None or isinstance(x.owner, affine.ApplyOp) for x in op.operands
    )
    if not (is_trivial or has_known_operand or len(results) < len(op.map.data.results)):
        raise NoMatch("no operand is a constant or an affine.apply, and its map needs all that it has")
    if not all(is_semi_affine(result) and is_modest(result) for result in results):
        raise NoMatch("the composed map would be too large, or multiply its dimensions")
    rewriter.replace_with(op, _emit(Builder(rewriter), type(op), results, inputs))
