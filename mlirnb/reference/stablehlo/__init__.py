"""StableHLO after its specification, and CHLO. What that leaves open goes as in XLA's back end for CPUs."""

from mlirnb.reference.stablehlo import (  # noqa: F401
    control,
    custom_calls,
    elementwise,
    indexing,
    layout,
    normalization,
    products,
    random,
    reductions,
    sorting,
    triangles,
    windows,
)
