"""Step through MLIR passes one rewrite at a time, and run every state on the way."""

import sys
from typing import Any

from mlirnb import examples
from mlirnb.core.trace import Step
from mlirnb.course.exercises import exercise
from mlirnb.debug.check.pairs import check
from mlirnb.debug.verdict import Verdict
from mlirnb.external.passes import external
from mlirnb.frontends.dumps import load_dumps
from mlirnb.frontends.einsum import from_einsum
from mlirnb.ir.registry import register_dialect
from mlirnb.module import Module, load, parse
from mlirnb.rewrite import NoMatch, pattern
from mlirnb.support.errors import Error, ParseError, PassError, RunError
from mlirnb.timing.benchmarking import benchmark
from mlirnb.timing.report import Report
from mlirnb.timing.studies import scaling, sweep
from mlirnb.trace import Trace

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
    "check",
    "examples",
    "exercise",
    "external",
    "from_einsum",
    "load",
    "load_dumps",
    "parse",
    "pattern",
    "register_dialect",
    "scaling",
    "sweep",
]


def load_ipython_extension(shell: Any) -> None:
    """Adds the `%%mlir` cell magic. Both `import mlirnb` and `%load_ext mlirnb` call this."""
    from mlirnb.frontends.magic import extend

    extend(shell)


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
