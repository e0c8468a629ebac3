"""The encoding of each op. The tests hold every one to the reference, on edge and random values."""

from mlirnb.symbolic.ops import (  # noqa: F401
    affine,
    control,
    memrefs,
    packing,
    scalars,
    structured,
    tensors,
    tosa,
    vector_memory,
    vectors,
)
