"""`optimize`: from any level to fast loops, by steps that can be watched."""

from mlirnb.passes.optimize import (  # noqa: F401 (their passes register themselves)
    constants,
    fusion,
    loop_fusion,
    noalias,
    packing,
    parallel,
    polynomials,
    tiling,
    unit_dims,
    vectorize,
)
from mlirnb.rewrite import register_pipeline

register_pipeline(
    "simplify-tensors",
    "From any level to few, large `linalg.generic` ops.",
    "lower-dialects{skip=tosa}",
    "lower-tosa",
    "convert-elementwise-to-linalg",
    "linalg-generalize-named-ops",
    "linalg-drop-unit-dims",
    "fold-constants",
    "narrow-factors",
    "sink-transposes",
    "linalg-fuse",
)
register_pipeline(
    "optimize",
    "From any level to fast loops.",
    "lower-dialects{skip=tosa}",
    "keep-plain-copy",
    "simplify-tensors",
    "fold-constants",
    "pack-operands",
    "fold-constants",
    "approximate-math",
    "tile-streams",
    "linalg-vectorize",
    "dce",
    "bufferize",
    "fuse-loops",
    "parallelize{least-work=2500000}",
    "convert-linalg-to-loops",
    "dce",
)
