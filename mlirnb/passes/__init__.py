"""The passes, and the pipelines made of them. Importing a pass's module registers it."""

from xdsl.ir import Operation

import mlirnb.dialects  # noqa: F401 (patterns name their ops)
from mlirnb.ir.types import is_tensor
from mlirnb.passes import (  # noqa: F401
    bufferize,
    canonicalize,
    cleanup,
    default_lowering,
    elementwise_fusion,
    inlining,
    interchange,
    licm,
    linalg_to_loops,
    linalg_to_std,
    llvm,
    math_to_libm,
    optimize,
    sccp,
    scf_to_cf,
    stablehlo,
    symbol_dce,
    tosa_to_arith,
    tosa_to_linalg,
    tosa_to_linalg_named,
    tosa_to_scf,
    tosa_to_tensor,
    transform,
)
from mlirnb.passes.affine import from_linalg, lowering, raising, scheduling, tiling  # noqa: F401
from mlirnb.rewrite import ConversionPass, register, register_pipeline


@register
class RequireNoTosa(ConversionPass):
    """Changes nothing, and fails if any TOSA op is left."""

    name = "require-no-tosa"

    def legality(self, op: Operation) -> bool:
        return not op.name.startswith("tosa.")


BEFORE_COMPILING = "lower-dialects,dce,lower-to-loops"


def needs_lowering(op: Operation) -> bool:
    """Whether that pipeline has more to do with it than to tidy up."""
    if default_lowering.has_lowering(op) or op.name.startswith(("linalg.", "tensor.")):
        return True
    if op.name.startswith(("vector.", "bufferization.materialize")) and any(map(is_tensor, op.operands)):
        return True
    return bufferize.Bufferize().legality(op) is False


register_pipeline(
    "lower-tosa",
    "From TOSA to linalg, tensor, arith and scf.",
    "tosa-to-scf",
    "tosa-to-linalg-named",
    "tosa-to-linalg",
    "tosa-to-arith",
    "tosa-to-tensor",
    "dce",
    "require-no-tosa",
)
register_pipeline(
    "lower-to-loops",
    "From linalg on tensors to plain loops on buffers, in the order written.",
    "bufferize",
    "convert-linalg-to-loops",
)
