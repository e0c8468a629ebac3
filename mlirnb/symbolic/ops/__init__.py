"""The encoding of each op. The tests hold every one to the reference, on edge and random values."""

from mlirnb.symbolic.ops import affine, control, linalg, memrefs, scalars, tensors, tosa, vector  # noqa: F401
