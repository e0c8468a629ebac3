"""How to read and write the types and attributes whose class is xDSL's, where that does not spell them as MLIR does."""

from collections.abc import Callable
from typing import Any

from xdsl.ir import Attribute

READERS: dict[str, Callable[[Any], Attribute]] = {}
"""By name, such as `!llvm.ptr`. Each takes the parser, and reads what follows the name."""
WRITERS: dict[type[Attribute], Callable[[Any], str]] = {}
"""By class. Each gives the whole text."""
