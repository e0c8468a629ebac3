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
    tuning,
    unit_dims,
    vectorize,
)
from mlirnb.rewrite import register_pipeline
from mlirnb.target.targets import HOST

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
    "From any level to fast loops. `optimize{target=avx2}` chooses its sizes for another processor.",
    "lower-dialects{skip=tosa}",
    "keep-plain-copy",
    "simplify-tensors",
    "fold-constants",
    "pack-operands{target=$target}",
    "fold-constants",
    "approximate-math{target=$target}",
    "tile-streams{target=$target}",
    "linalg-vectorize{target=$target}",
    "dce",
    "bufferize",
    "fuse-loops",
    f"parallelize{{least-work={tuning.LEAST_WORK_FOR_THREADS}}}",
    "convert-linalg-to-loops",
    "dce",
    target=HOST,
)
