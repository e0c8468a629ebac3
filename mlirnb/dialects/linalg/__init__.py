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

from mlirnb.dialects.linalg import named, syntax, unstructured  # noqa: F401 (they register themselves)
from mlirnb.dialects.linalg.named import NAMED, named_op
from mlirnb.dialects.linalg.structured import (
    PARALLEL,
    REDUCTION,
    STRUCTURED,
    MapOp,
    Structured,
    StructuredOp,
    generic_op,
)

ADDED_OPS = [*named.ADDED_OPS, MapOp]

__all__ = [
    "ADDED_OPS",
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
