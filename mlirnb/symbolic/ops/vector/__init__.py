"""The vector dialect. A vector is a `Tensor` of constant sizes."""

from mlirnb.symbolic.ops.vector import lanes, masks, memory, reductions  # noqa: F401
