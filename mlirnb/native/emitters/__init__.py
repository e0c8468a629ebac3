"""The native form of each op: a function that writes its lines into a kernel."""

from mlirnb.native.emitters import (  # noqa: F401 (they register themselves)
    affine,
    allocations,
    calls,
    control,
    jitter,
    llvm,
    masks,
    memory,
    reductions,
    scalars,
    vector_memory,
    vectors,
    views,
)
