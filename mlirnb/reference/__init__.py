"""What each op means, in NumPy. Nothing here shares code with the lowerings, so it can judge them."""

from mlirnb.reference import control, memory, scalars, structured, tensors, tosa, vectors  # noqa: F401
from mlirnb.reference.interpreter import Interpreter

__all__ = ["Interpreter"]
