"""`tosa-to-linalg-named`: the TOSA ops that linalg has a name for."""

from collections.abc import Sequence

from mlirnb.dialects.tosa import ops as tosa
from mlirnb.passes.tosa_lowering import Lowering, TosaConversion
from mlirnb.passes.tosa_to_linalg_named import contractions, pooling
from mlirnb.rewrite import Pattern, Rewriter, pattern, register


@pattern
def transpose_to_linalg(op: tosa.TransposeOp, rewriter: Rewriter) -> None:
    """The same permutation, but linalg writes into a tensor that it is given."""
    b = Lowering(op, rewriter)
    b.finish(b.transpose(b.signless(op.operands[0]), op.integers("perms")))


@register
class TosaToLinalgNamed(TosaConversion):
    """Turns matmuls, convolutions, pools and transposes into linalg's named ops."""

    name = "tosa-to-linalg-named"

    def patterns(self) -> Sequence[Pattern]:
        return [
            contractions.matmul_to_linalg,
            contractions.conv_to_linalg,
            contractions.depthwise_conv_to_linalg,
            contractions.transpose_conv_to_linalg,
            pooling.max_pool_to_linalg,
            pooling.avg_pool_to_linalg,
            transpose_to_linalg,
        ]
