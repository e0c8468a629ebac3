"""Ops that compute each element by itself."""

from dataclasses import replace
from functools import reduce
from operator import or_

from xdsl.ir import SSAValue

from mlirnb.dialects import stablehlo
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import bit_width, element_of, rank_of
from mlirnb.passes.building import Term
from mlirnb.passes.building.elements import signless
from mlirnb.passes.stablehlo.bits import reinterpreted
from mlirnb.passes.stablehlo.formulas import FORMULAS, Formula
from mlirnb.passes.stablehlo.lowering import Lowering, bits_of, typed_like
from mlirnb.passes.stablehlo.regions import on_scalars, require_plain_body
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.rewrite.conversion_rewriter import OpAdaptor


def _each_element(b: Lowering, adaptor: OpAdaptor, formula: Formula) -> SSAValue | Term:
    """`formula` of the op and its operands' elements. An operand of rank 0 is read once, outside the loops."""
    op = b.op
    scalars = {x: b.scalar(x) for x in op.operands if rank_of(x) == 0}
    tensors = {old: new for old, new in zip(op.operands, adaptor.operands) if old not in scalars}

    def element(*elements: Term) -> Term:
        known = scalars | {old: typed_like(x, old) for old, x in zip(tensors, elements)}
        return formula(op, *(known[x] for x in op.operands))

    return b.elementwise(element, *tensors.values()) if tensors else element()


@pattern
def elementwise_to_generic(
    op: stablehlo.ElementwiseOp, adaptor: OpAdaptor, rewriter: Rewriter, *, formula: Formula
) -> None:
    """An elementwise op is a `linalg.generic` whose body computes one element. At rank 0, it is just that body."""
    b = Lowering(op, rewriter)
    b.finish(_each_element(b, adaptor, formula))


@pattern
def drop_idle_convert(op: stablehlo.ConvertOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """The bits stay as they are. JAX leaves such a conversion where a weak type becomes a strong one."""
    if signless(op.operand) != signless(op.result):
        raise NoMatch(f"it converts {element_of(op.operand)} to {element_of(op.result)}")
    Lowering(op, rewriter).finish(adaptor.operand)


@pattern
def map_to_generic(op: stablehlo.MapOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """Its region is the body of a `linalg.generic`, on scalars in place of tensors of rank 0."""
    b = Lowering(op, rewriter)
    require_plain_body(op.computation.block)
    b.finish(
        _each_element(b, adaptor, lambda _, *elements: on_scalars(b, op.computation.block, *elements)[0])
    )


@pattern
def bitcast_to_generic(op: stablehlo.BitcastConvertOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """Between types of different widths, the pieces of a wide element lie along a last dimension, lowest first."""
    b, source, target = Lowering(op, rewriter), adaptor.operand, signless(op.result)
    old, new = bit_width(source), bit_width(target)
    if old == new:
        return b.finish(_each_element(b, adaptor, lambda _, x: reinterpreted(x, target)))
    outer = b.sizes(source)[: min(rank_of(source), rank_of(op.result))]

    def bits_at(*last: int) -> Term:
        x = b.extract(source, *map(b.position, range(len(outer))), *last)
        return reinterpreted(x, bits_of(source)).to(bits_of(source), unsigned=True)

    def piece() -> Term:
        shift = b.position(len(outer)).to(bits_of(source)) * new
        return reinterpreted((bits_at() >> shift).to(bits_of(target)), target)

    def whole() -> Term:
        pieces = (bits_at(k).to(bits_of(target)) << k * old for k in range(new // old))
        return reinterpreted(reduce(or_, pieces), target)

    return b.finish(
        b.map([], [*outer, old // new], target, piece) if old > new else b.map([], outer, target, whole)
    )


PATTERNS = [
    drop_idle_convert.with_benefit(2),
    # One for each op, so that the stepper shows the formula as its source.
    *(
        replace(
            elementwise_to_generic.using(formula=formula),
            op_types=(op_type(name),),
            definition=formula,
            caption=f"One element of {name}. Each operator adds an op to the body of the linalg.generic.",
        )
        for name, formula in FORMULAS.items()
    ),
    map_to_generic,
    bitcast_to_generic,
]
