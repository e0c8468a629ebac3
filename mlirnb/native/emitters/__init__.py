"""The native form of each op: a function that writes its lines into a kernel."""

from mlirnb.native.emitters import (  # noqa: F401 (they register themselves)
    affine,
    calls,
    control,
    jitter,
    masks,
    memory,
    reductions,
    scalars,
    vector_memory,
    vectors,
    views,
)
