"""linalg. A structured op is a formula for one element of each output where it can be, and otherwise its loops."""

from mlirnb.symbolic.ops.linalg import packing, structured  # noqa: F401
