"""`stablehlo.reduce`, and what it shares with a reduction of windows."""

from collections.abc import Sequence

from xdsl.dialects.builtin import f32
from xdsl.ir import Attribute, Block, SSAValue

from mlirnb.dialects import stablehlo
from mlirnb.ir.types import bit_width, element_of, is_float, rank_of
from mlirnb.passes.building import Size, Term
from mlirnb.passes.building.subscripts import read_subscripts
from mlirnb.passes.stablehlo.contractions import Subscripts, as_text, converted_tensor
from mlirnb.passes.stablehlo.formulas import FORMULAS, converted
from mlirnb.passes.stablehlo.lowering import Lowering, typed_like
from mlirnb.passes.stablehlo.regions import on_scalars, only_op, require_plain_body
from mlirnb.rewrite import Rewriter, pattern
from mlirnb.rewrite.conversion_rewriter import OpAdaptor


class Reducer:
    """The body of a reduction, whose op has first its inputs and then a starting value for each."""

    def __init__(self, b: Lowering, body: Block) -> None:
        require_plain_body(body)
        self.b, self.body, self.op = b, body, only_op(body)
        count = len(b.op.results)
        self._inputs, self._starts = b.op.operands[:count], b.op.operands[count : 2 * count]
        self._narrow = [element_of(argument) for argument in body.args[:count]]
        # In bf16, 256 + 1 is 256. So a sum or a product of half-precision floats is kept in f32, and rounded once.
        rounds = isinstance(self.op, stablehlo.AddOp | stablehlo.MultiplyOp) and is_float(self._narrow[0])
        self.types: list[Attribute] = [f32] if rounds and bit_width(self._narrow[0]) < 32 else self._narrow

    def starts(self) -> list[Term]:
        return [converted(self.b.scalar(start), type_) for start, type_ in zip(self._starts, self.types)]

    def combine(self, totals: Sequence[Term], elements: Sequence[Term]) -> list[Term]:
        totals, elements = (
            list(map(typed_like, totals, self.types)),
            list(map(typed_like, elements, self._inputs)),
        )
        if self.types == self._narrow:
            return on_scalars(self.b, self.body, *totals, *elements)
        return [FORMULAS[self.op.name](self.op, totals[0], converted(elements[0], f32))]

    def reduce(
        self, inputs: Sequence[SSAValue], sizes: Sequence[Size], subscripts: Subscripts
    ) -> Sequence[SSAValue]:
        """A `linalg.generic`. `subscripts` are those of each of the inputs, and then those of all the results."""
        b, count = self.b, len(self.types)
        maps, iterators = read_subscripts(as_text(subscripts))
        totals = [b.filled(sizes, start) for start in self.starts()]
        return b.generic_with_maps(
            inputs,
            totals,
            maps + maps[-1:] * (count - 1),
            iterators,
            lambda *elements: self.combine(elements[-count:], elements[:count]),
        )

    def finish(self, totals: Sequence[SSAValue]) -> None:
        b, results = self.b, self.b.op.results
        b.finish(
            *(
                converted_tensor(b, x, old, element_of(new))
                for x, old, new in zip(totals, self.types, results)
            )
        )


@pattern
def reduce_to_generic(op: stablehlo.ReduceOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """The reduced dimensions are loops that the result lacks. It starts filled with the initial value.

    With several inputs, as for an argmax, the `linalg.generic` has as many results.
    """
    b, inputs = Lowering(op, rewriter), adaptor.inputs
    reducer = Reducer(b, op.body.block)
    loops = [f"i{d}" for d in range(rank_of(inputs[0]))]
    kept = [d for d in range(len(loops)) if d not in op.setting("dimensions")]
    subscripts = [loops] * len(inputs) + [[loops[d] for d in kept]]
    reducer.finish(reducer.reduce(inputs, [b.size(inputs[0], d) for d in kept], subscripts))


PATTERNS = [reduce_to_generic]
