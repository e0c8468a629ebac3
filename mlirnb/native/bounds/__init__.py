"""The bounds analysis: proves indices in bounds, so that a kernel need not check each access.

It deals in numbers alone, and knows nothing of the source that is written beside it.
"""

from mlirnb.native.bounds.facts import Facts
from mlirnb.native.bounds.linear import Linear

__all__ = ["Facts", "Linear"]
