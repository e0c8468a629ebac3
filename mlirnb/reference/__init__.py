"""What each op means, in NumPy. Nothing here shares code with the lowerings, so it can judge them."""

from mlirnb.reference import (  # noqa: F401
    affine,
    control,
    jitter,
    memory,
    packing,
    printing,
    scalars,
    structured,
    tensors,
    tosa,
    vector_memory,
    vectors,
    views,
)
from mlirnb.reference.interpreter import Interpreter

__all__ = ["Interpreter"]
