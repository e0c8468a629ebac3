"""What decides a kernel, apart from its ops."""

from dataclasses import dataclass

from mlirnb.ir.symbols import Symbols


@dataclass(frozen=True)
class KernelOptions:
    supplied: frozenset[str]
    """The names of the functions that the user supplies."""
    symbols: Symbols
    threads: int = 1
    fills_buffers: bool = False
    """Whether a kernel's own buffers and its poison are junk, so that a check sees what depends on them."""
