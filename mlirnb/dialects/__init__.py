"""Our dialects, a module or a folder for each, which ends by calling `register_dialect` as a user would."""

# The order counts: where an op's name lacks its dialect, the first that has such an op is suggested.
# isort: off
from mlirnb.dialects import builtin, func, arith, math, index, ub, cf, scf, affine  # noqa: F401
from mlirnb.dialects import memref, tensor, bufferization, linalg, vector, tosa, transform  # noqa: F401
from mlirnb.dialects import stablehlo, chlo, sdy, llvm  # noqa: F401

# isort: on
from xdsl.traits import ConstantLike

from mlirnb.ir.registry import op_type, seal
from mlirnb.ir.traits import declared_with

__all__ = ["CONSTANT_OPS", "op_type", "tosa"]

CONSTANT_OPS = frozenset(declared_with(ConstantLike))
"""The names of ours."""

seal()
