"""`optimize`: from any level to fast loops, by steps that can be watched."""

from mlirnb.passes.optimize import matmul  # noqa: F401 (its passes register themselves)
from mlirnb.rewrite import register_pipeline

register_pipeline(
    "optimize",
    "From any level to fast loops.",
    "lower-tosa",
    "bufferize",
    "tile-panels",
    "pack-panels",
    "tile-registers",
    "vectorize-tiles",
    "convert-linalg-to-loops",
    "dce",
)
