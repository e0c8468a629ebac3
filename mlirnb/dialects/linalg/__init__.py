"""linalg's structured ops: xDSL's classes, the named ops that it lacks, and one view of them all."""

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

from mlirnb.dialects.linalg import syntax
from mlirnb.dialects.linalg.named import ADDED_OPS, NAMED, TypeFunctionAttr, named_op
from mlirnb.dialects.linalg.structured import PARALLEL, REDUCTION, Structured, StructuredOp, generic_op

__all__ = [
    "ADDED_OPS",
    "NAMED",
    "PARALLEL",
    "REDUCTION",
    "BroadcastOp",
    "FillOp",
    "GenericOp",
    "IndexOp",
    "MatmulOp",
    "ReduceOp",
    "Structured",
    "StructuredOp",
    "TransposeOp",
    "TypeFunctionAttr",
    "YieldOp",
    "generic_op",
    "named_op",
    "syntax",
]
