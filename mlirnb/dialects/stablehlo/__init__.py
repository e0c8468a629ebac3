"""The StableHLO dialect. Every op's class is here under its name in camel case: `stablehlo.DotGeneralOp`."""

from typing import Any

from mlirnb.dialects.stablehlo import ops, rules  # noqa: F401 (they fill in the rows)
from mlirnb.dialects.stablehlo.attributes import ATTRIBUTES
from mlirnb.dialects.stablehlo.classes import ElementwiseOp, HloOp, OpaqueOp, WindowOp
from mlirnb.ir.declaring import declared_dialect
from mlirnb.ir.registry import leave_open, register_dialect
from mlirnb.support.errors import suggestion

__all__ = ["ElementwiseOp", "HloOp", "OpaqueOp", "WindowOp"]

DIALECT = declared_dialect("stablehlo", ATTRIBUTES)
CLASSES = {op_type.__name__: op_type for op_type in DIALECT.operations}


def __getattr__(name: str) -> Any:
    if name not in CLASSES:
        raise AttributeError(f"StableHLO has no op class {name}{suggestion(name, CLASSES)}")
    return CLASSES[name]


register_dialect(DIALECT, lowering="lower-stablehlo")
leave_open("stablehlo")
