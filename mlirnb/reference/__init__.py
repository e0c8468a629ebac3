"""What each op means, in NumPy. Nothing here shares code with the lowerings, so it can judge them."""

from mlirnb.reference import (  # noqa: F401
    affine,
    casts,
    control,
    jitter,
    memory,
    packing,
    printing,
    scalars,
    stablehlo,
    structured,
    tensors,
    tosa,
    vector_memory,
    vectors,
    views,
)
from mlirnb.reference.interpreter import Interpreter
from mlirnb.reference.llvm import operations  # noqa: F401
from mlirnb.reference.semantics import seal

__all__ = ["Interpreter"]

seal()
