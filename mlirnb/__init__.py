"""Step through MLIR passes one rewrite at a time, and run every state on the way."""

import sys
from typing import Any

from mlirnb import examples
from mlirnb.core.trace import Step
from mlirnb.course.exercises import exercise
from mlirnb.debug.check.pairs import check, prove
from mlirnb.debug.verdict import Verdict
from mlirnb.external.passes import external
from mlirnb.frontends.dumps import load_dumps
from mlirnb.frontends.einsum import from_einsum
from mlirnb.frontends.models import from_jax, from_onnx, from_torch
from mlirnb.ir.registry import register_dialect
from mlirnb.module import Module, load, load_all, parse
from mlirnb.passes.building import Builder
from mlirnb.passes.building.matching import match_constant, match_producer
from mlirnb.passes.registering import register_conversion, register_pass
from mlirnb.reference.semantics import Undefined, semantics
from mlirnb.rewrite import NoMatch, pattern
from mlirnb.rewrite.conversion_target import ConversionTarget
from mlirnb.rewrite.type_converter import TypeConverter
from mlirnb.support.errors import Error, ExportError, ParseError, PassError, RunError
from mlirnb.target.targets import Target
from mlirnb.timing.benchmarking import benchmark
from mlirnb.timing.report import Report
from mlirnb.timing.studies import scaling, sweep
from mlirnb.trace import Trace

__all__ = [
    "Builder",
    "ConversionTarget",
    "Error",
    "ExportError",
    "Module",
    "NoMatch",
    "ParseError",
    "PassError",
    "Report",
    "RunError",
    "Step",
    "Target",
    "Trace",
    "TypeConverter",
    "Undefined",
    "Verdict",
    "benchmark",
    "check",
    "examples",
    "exercise",
    "external",
    "from_einsum",
    "from_jax",
    "from_onnx",
    "from_torch",
    "load",
    "load_all",
    "load_dumps",
    "match_constant",
    "match_producer",
    "parse",
    "pattern",
    "prove",
    "register_conversion",
    "register_dialect",
    "register_pass",
    "scaling",
    "semantics",
    "sweep",
]


def load_ipython_extension(shell: Any) -> None:
    """Adds the `%%mlir` cell magic. Both `import mlirnb` and `%load_ext mlirnb` call this."""
    from mlirnb.frontends.magic import extend

    extend(shell)


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
