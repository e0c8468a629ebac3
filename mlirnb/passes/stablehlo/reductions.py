"""`stablehlo.reduce`, and what it shares with a reduction of windows."""

from collections.abc import Sequence

from xdsl.ir import Attribute, Block, SSAValue

from mlirnb.dialects import stablehlo
from mlirnb.ir.types import element_of, is_float, rank_of, shape_of
from mlirnb.passes.building import Size, Term
from mlirnb.passes.building.subscripts import read_subscripts
from mlirnb.passes.stablehlo.contractions import Subscripts, as_text, converted_tensor, type_of_sum
from mlirnb.passes.stablehlo.formulas import FORMULAS, converted
from mlirnb.passes.stablehlo.lowering import Lowering, typed_like
from mlirnb.passes.stablehlo.regions import on_scalars, only_op, require_plain_body
from mlirnb.rewrite import Rewriter, pattern
from mlirnb.rewrite.conversion_rewriter import OpAdaptor


class Reducer:
    """The body of a reduction, whose op has first its inputs and then a starting value for each."""

    def __init__(self, b: Lowering, body: Block, lengths: Sequence[int]) -> None:
        """`lengths` are those of the loops that one result is reduced over."""
        require_plain_body(body)
        self.b, self.body, self.op = b, body, only_op(body)
        count = len(b.op.results)
        self._inputs, self._starts = b.op.operands[:count], b.op.operands[count : 2 * count]
        self._narrow = [element_of(argument) for argument in body.args[:count]]
        self.types: list[Attribute] = self._narrow
        if isinstance(self.op, stablehlo.AddOp | stablehlo.MultiplyOp) and is_float(self._narrow[0]):
            self.types = [
                type_of_sum(self._narrow[0], lengths if isinstance(self.op, stablehlo.AddOp) else ())
            ]

    def starts(self) -> list[Term]:
        return [converted(self.b.scalar(start), type_) for start, type_ in zip(self._starts, self.types)]

    def combine(self, totals: Sequence[Term], elements: Sequence[Term]) -> list[Term]:
        totals, elements = (
            list(map(typed_like, totals, self.types)),
            list(map(typed_like, elements, self._inputs)),
        )
        if self.types == self._narrow:
            return on_scalars(self.b, self.body, *totals, *elements)
        return [FORMULAS[self.op.name](self.op, totals[0], converted(elements[0], self.types[0]))]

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
    reducer = Reducer(b, op.body.block, [shape_of(inputs[0])[d] for d in op.setting("dimensions")])
    loops = [f"i{d}" for d in range(rank_of(inputs[0]))]
    kept = [d for d in range(len(loops)) if d not in op.setting("dimensions")]
    subscripts = [loops] * len(inputs) + [[loops[d] for d in kept]]
    reducer.finish(reducer.reduce(inputs, [b.size(inputs[0], d) for d in kept], subscripts))


PATTERNS = [reduce_to_generic]
