"""Step through MLIR passes one rewrite at a time, and run every state on the way."""

from typing import Any

from mlirnb import examples
from mlirnb.benchmarking import Report, benchmark
from mlirnb.debug.verdict import Verdict
from mlirnb.einsum import from_einsum
from mlirnb.errors import Error, ParseError, PassError, RunError
from mlirnb.module import Module, load, parse
from mlirnb.outside.dumps import load_dumps
from mlirnb.outside.external import external
from mlirnb.rewrite import NoMatch, pattern
from mlirnb.trace import Step, Trace

__all__ = [
    "Error",
    "Module",
    "NoMatch",
    "ParseError",
    "PassError",
    "Report",
    "RunError",
    "Step",
    "Trace",
    "Verdict",
    "benchmark",
    "examples",
    "external",
    "from_einsum",
    "load",
    "load_dumps",
    "parse",
    "pattern",
]


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext mlirnb` adds the `%%mlir` cell magic."""
    from mlirnb.magic import register_magic

    register_magic(shell)
