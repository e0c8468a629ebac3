"""The linalg dialect: xDSL's classes, the named ops that it lacks, and what all structured ops have in common."""

from xdsl.dialects.linalg import Linalg
from xdsl.dialects.linalg.ops import (
    BroadcastOp,
    FillOp,
    GenericOp,
    IndexOp,
    MatmulOp,
    ReduceOp,
    TransposeOp,
    YieldOp,
)

from mlirnb.dialects.linalg import unstructured  # noqa: F401 (it fills in rows)
from mlirnb.dialects.linalg.named import NAMED, ElementwiseKind, TypeFunctionAttr, named_op
from mlirnb.dialects.linalg.ops import STRUCTURED, MapOp
from mlirnb.dialects.linalg.structured import PARALLEL, REDUCTION, Structured, StructuredOp, generic_op
from mlirnb.ir.declaring import declared_dialect
from mlirnb.ir.registry import register_dialect

__all__ = [
    "NAMED",
    "PARALLEL",
    "REDUCTION",
    "STRUCTURED",
    "BroadcastOp",
    "FillOp",
    "GenericOp",
    "IndexOp",
    "MapOp",
    "MatmulOp",
    "ReduceOp",
    "Structured",
    "StructuredOp",
    "TransposeOp",
    "YieldOp",
    "generic_op",
    "named_op",
]


register_dialect(declared_dialect("linalg", [TypeFunctionAttr, ElementwiseKind], extends=Linalg))
