"""The StableHLO dialect. Every op's class is here under its name in camel case: `stablehlo.DotGeneralOp`."""

from mlirnb.dialects.stablehlo import ops, rules  # noqa: F401 (they fill in the rows)
from mlirnb.dialects.stablehlo.attributes import ATTRIBUTES
from mlirnb.dialects.stablehlo.classes import ElementwiseOp, HloOp, OpaqueOp, WindowOp
from mlirnb.ir.declaring import class_finder, declared_dialect
from mlirnb.ir.registry import leave_open, register_dialect

__all__ = ["ElementwiseOp", "HloOp", "OpaqueOp", "WindowOp"]

DIALECT = declared_dialect("stablehlo", ATTRIBUTES)
__getattr__ = class_finder("StableHLO", DIALECT.operations)

register_dialect(DIALECT, lowering="lower-stablehlo")
leave_open("stablehlo")
