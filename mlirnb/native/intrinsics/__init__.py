"""The functions that generated kernels are written in. A kernel's source imports them all from here."""

from mlirnb.native.intrinsics import checks, memory, scalars, vectors  # noqa: F401 (they register themselves)
from mlirnb.native.intrinsics.defining import KERNEL_GLOBALS

globals().update(KERNEL_GLOBALS)
__all__ = list(KERNEL_GLOBALS)  # pyright: ignore
