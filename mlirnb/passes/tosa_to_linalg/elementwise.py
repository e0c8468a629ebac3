"""Unary, binary, comparison and select ops."""

from dataclasses import replace

from mlirnb.dialects.tosa import ops as tosa
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import is_unsigned, shape_of
from mlirnb.passes.building import Term
from mlirnb.passes.building.elements import signless
from mlirnb.passes.tosa_lowering import Lowering
from mlirnb.passes.tosa_to_linalg.broadcasting import broadcast, broadcast_map
from mlirnb.passes.tosa_to_linalg.formulas import FORMULAS, Formula
from mlirnb.rewrite import Rewriter, pattern


@pattern
def elementwise_to_generic(op: tosa.ElementwiseOp, rewriter: Rewriter, *, formula: Formula) -> None:
    """An elementwise op is a `linalg.generic` whose body computes one element.

    An operand's dimension of size 1 is broadcast by its indexing map, which always reads it at 0.
    """
    b = Lowering(op, rewriter)
    inputs, sizes = broadcast(b, [b.signless(tensor) for tensor in op.tensors])
    maps = [broadcast_map(shape_of(tensor), sizes) for tensor in inputs]

    def element(*elements: Term) -> Term:
        signed = (Term(b, x.value, is_unsigned(tensor)) for x, tensor in zip(elements, op.tensors))
        return formula(b, *signed)

    b.finish(b.map(inputs, sizes, signless(op.result), element, maps))


# One for each op, so that the stepper shows the formula as its source.
PATTERNS = [
    replace(
        elementwise_to_generic.using(formula=formula),
        op_types=(op_type(f"tosa.{name}"),),
        definition=formula,
        caption=f"One element of tosa.{name}. Each operator adds an op to the body of the linalg.generic.",
    )
    for name, formula in FORMULAS.items()
]
