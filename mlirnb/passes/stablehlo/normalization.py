"""Batch normalization: each feature is normalized by its statistics over all the other dimensions."""

from collections.abc import Callable
from functools import reduce
from operator import mul

from xdsl.dialects import math
from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute, SSAValue

from mlirnb.dialects import stablehlo
from mlirnb.ir.types import element_of, rank_of
from mlirnb.passes.building import Term
from mlirnb.passes.building.elements import computing_type
from mlirnb.passes.stablehlo.contractions import as_text, converted_tensor
from mlirnb.passes.stablehlo.lowering import Lowering
from mlirnb.rewrite import Rewriter, pattern


class Features(Lowering):
    """Computes with tensors that have the shape of the operand, or else one element for each feature."""

    def _generic(
        self, formula: Callable[..., Term], inputs: tuple[SSAValue, ...], output: SSAValue
    ) -> SSAValue:
        loops = [f"i{d}" for d in range(max(map(rank_of, inputs)))]
        feature = [loops[self.op.setting("feature_index")]] if len(loops) > 1 else loops
        subscripts = as_text([feature if rank_of(x) == 1 else loops for x in (*inputs, output)])
        return self.generic(subscripts, inputs, output, lambda *xs: formula(*(x.to(self.wide) for x in xs)))

    @property
    def wide(self) -> Attribute:
        return computing_type(self.op.operand)

    def each(self, formula: Callable[..., Term], *inputs: SSAValue) -> SSAValue:
        """`formula` at each position of the first input."""
        return self._generic(
            lambda *xs: formula(*xs[:-1]), inputs, self.empty(self.sizes(inputs[0]), self.wide)
        )

    def sum(self, formula: Callable[..., Term], *inputs: SSAValue) -> SSAValue:
        """Of `formula`, for each feature."""
        zeros = self.filled(
            [self.size(inputs[0], self.op.setting("feature_index"))], self.constant(0, self.wide)
        )
        return self._generic(lambda *xs: xs[-1] + formula(*xs[:-1]), inputs, zeros)

    def count(self) -> Term:
        """How many elements each feature has."""
        sizes = [
            n for d, n in enumerate(self.sizes(self.op.operand)) if d != self.op.setting("feature_index")
        ]
        return self.term(reduce(mul, sizes, 1)).to(i64).to(self.wide)

    def deviation(self, variance: SSAValue) -> SSAValue:
        return self.each(lambda v: (v + self.op.setting("epsilon")).apply(math.SqrtOp), variance)

    def normalized(self, mean: SSAValue, variance: SSAValue) -> SSAValue:
        inputs = (self.op.operand, mean, self.deviation(variance), self.op.scale, self.op.offset)
        return self.each(lambda x, m, deviation, scale, offset: (x - m) / deviation * scale + offset, *inputs)

    def finish_rounded(self, *values: SSAValue) -> None:
        self.finish(*(converted_tensor(self, x, self.wide, element_of(self.op.operand)) for x in values))


@pattern
def normalize_with_given_statistics(op: stablehlo.BatchNormInferenceOp, rewriter: Rewriter) -> None:
    """`(x - mean) / sqrt(variance + epsilon) * scale + offset`, where all but `x` are broadcast from the features."""
    b = Features(op, rewriter)
    b.finish_rounded(b.normalized(op.mean, op.variance))


@pattern
def normalize_with_own_statistics(op: stablehlo.BatchNormTrainingOp, rewriter: Rewriter) -> None:
    """In training, the mean and the variance are those of the batch."""
    b = Features(op, rewriter)
    count = b.count()
    mean = b.each(lambda total: total / count, b.sum(lambda x: x, op.operand))
    variance = b.each(lambda total: total / count, b.sum(lambda x, m: (x - m) * (x - m), op.operand, mean))
    b.finish_rounded(b.normalized(mean, variance), mean, variance)


@pattern
def differentiate_normalization(op: stablehlo.BatchNormGradOp, rewriter: Rewriter) -> None:
    """Each element also moves the mean and the variance, so two means over the batch come off its gradient."""
    b = Features(op, rewriter)
    count, deviation = b.count(), b.deviation(op.variance)
    normalized = b.each(lambda x, m, s: (x - m) / s, op.operand, op.mean, deviation)
    of_offset, of_scale = b.sum(lambda g: g, op.grad_output), b.sum(mul, op.grad_output, normalized)

    def of_element(g: Term, x: Term, scale: Term, s: Term, total: Term, weighted: Term) -> Term:
        return scale / s * (g - (total + x * weighted) / count)

    inputs = (op.grad_output, normalized, op.scale, deviation, of_offset, of_scale)
    b.finish_rounded(b.each(of_element, *inputs), of_scale, of_offset)


PATTERNS = [normalize_with_given_statistics, normalize_with_own_statistics, differentiate_normalization]
