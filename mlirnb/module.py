"""`Module`: the front that users hold. It adds a method for each tool to what `BaseModule` can do.

Tools that are slow to load are imported by the methods that use them.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ModuleOp

import mlirnb.display.views  # noqa: F401 (it registers how each result displays)
from mlirnb.core.module import BaseModule, shared_op
from mlirnb.core.trace import Step
from mlirnb.debug.alternatives import rewrites
from mlirnb.debug.reducing import reduce
from mlirnb.debug.values.accuracy import Errors
from mlirnb.debug.values.mapping import Values
from mlirnb.display.folded_graph import FoldedGraph, module_graph
from mlirnb.display.graph import Graph
from mlirnb.display.listing import module_bundle
from mlirnb.display.steps import Diff
from mlirnb.execution.library import Functions
from mlirnb.external.logs.texts import difference
from mlirnb.external.objects import advice_on_file, advice_on_object, text_of
from mlirnb.ir import pieces
from mlirnb.ir.reading import read
from mlirnb.ir.source import Source
from mlirnb.rewrite.history import Weave
from mlirnb.rewrite.pipeline import Pipeline
from mlirnb.rewrite.recording import DIFFERENCE
from mlirnb.rewrite.session import Application
from mlirnb.support import views
from mlirnb.support.errors import ParseError
from mlirnb.timing.profiling import Profile, profile
from mlirnb.trace import Trace

if TYPE_CHECKING:
    from mlirnb_widgets.explorer import Explorer
    from mlirnb_widgets.scheduler import Scheduler

    from mlirnb.debug.values.arguments import Quantization

LARGEST_FILE = 2**31
BYTECODE_MAGIC = b"ML\xefR"


@views.live.register
def _graph_widget(graph: FoldedGraph) -> Any:
    from mlirnb_widgets.layers import Layers

    return Layers(graph)


class Module(BaseModule):
    """Verified MLIR that never changes. Applying a pass gives a new one."""

    def trace(self, pipeline: Pipeline) -> Trace[Module]:
        """Every rewrite that `pipeline` makes. If a pass fails, the trace keeps the steps before that."""
        return Trace.record(self, pipeline)

    def rewrites(self, pipeline: Pipeline, at: str | None = None) -> list[Step[Module]]:
        """Each single rewrite that the pipeline's patterns could make now. `at` chooses a value or an op."""
        return rewrites(self, pipeline, at)

    def explore(self, pipeline: Pipeline) -> Explorer[Module]:
        """A widget that lists those rewrites, previews them, applies them and undoes them."""
        from mlirnb_widgets.explorer import Explorer

        return Explorer(self, pipeline)

    def reduce(self, predicate: Callable[[Module], object]) -> Module:
        """A minimal valid module for which `predicate` still holds. An interrupt gives the smallest so far."""
        return reduce(self, predicate)

    def diff(self, other: Module) -> str:
        """The ops that differ, in unified format, however the two modules name their values."""
        return Diff.of(difference(self, other, Application(0, "", DIFFERENCE, None, 0)).weave)

    def values(self, *args: Any, entry: str | None = None, library: Functions | None = None) -> Values:
        """Every value of one run, by its printed name, on seeded arguments if none are given.

        It displays as a table. The arguments are never written. A run that fails gives the values so far.
        """
        from mlirnb.debug.values.collecting import values

        return values(self, args, entry, library)

    def errors(
        self,
        original: Module,
        *args: Any,
        entry: str | None = None,
        library: Functions | None = None,
        quantization: Quantization | None = None,
    ) -> Errors:
        """How far this module's values are from those of `original`, op by op.

        `args` are the original's, and are converted to this module's types. `quantization` gives the scale and
        zero point of each that becomes an integer, by its position: `{0: (0.02, -3)}`.
        """
        from mlirnb.debug.values.variants import errors

        return errors(self, original, args, entry, library, quantization or {})

    def profile(
        self, *args: Any, pipeline: Pipeline = "optimize", seconds: float = 0.5, threads: int | None = None
    ) -> Profile:
        """The time that each op of this module takes, once it is compiled after `pipeline`, and what explains it.

        Parallel loops run on `threads`, by default as many as this process has cores.
        """
        return profile(self, args, pipeline, seconds, threads)

    def schedule(self, *args: Any, op: int | str | None = None) -> Scheduler:
        """A widget to try loop orders, tile sizes and vector widths, timed on `args`.

        It starts at the op that does the most work, or at `op`: its number, or a value such as `"%5"`.
        """
        from mlirnb_widgets.scheduler import Scheduler

        return Scheduler(self, args, op)

    def graph(
        self, depth: int | None = None, *, fold: int | bool = True, open: str | Iterable[str] = ()
    ) -> Graph:
        """The def-use graph. Regions more than `depth` levels inside a function are drawn closed.

        Layers are drawn closed, as far as it takes to be readable, or else those that are `fold` levels in.
        `open` names some to open. With `fold=False`, layers play no part.
        """
        return module_graph(Weave.of(shared_op(self)), depth, fold, open)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return module_bundle(Weave.of(shared_op(self)))


def parse(text: str | Any, name: str = "<text>") -> Module:
    """The module in `text`, or in a module object of JAX, torch-mlir, IREE or xDSL. Errors call it `name`."""
    if isinstance(text, ModuleOp):
        return Module(text)
    if (found := text if isinstance(text, str) else text_of(text)) is None:
        hint = (
            "; use mlirnb.load(path) for a file" if isinstance(text, os.PathLike) else advice_on_object(text)
        )
        raise TypeError(
            f"parse takes MLIR text or a library's MLIR module, not a {type(text).__name__}{hint}"
        )
    return from_source(Source(found, name))


def from_source(source: Source) -> Module:
    op = read(source)
    return Module.unchecked(lambda: op)


def load(path: str | os.PathLike[str]) -> Module:
    """The module in a UTF-8 text file."""
    source = source_of(path)
    try:
        return from_source(source)
    except ParseError as error:
        if (count := len(pieces.split(source))) > 1 and pieces.is_fault_of_joining(source, error):
            advice = (
                f"`{pieces.MARKER}` splits this file into {count} pieces, which mlirnb.load_all reads apart."
            )
            raise ParseError(f"{error}\n{advice}") from None
        raise


def load_all(path: str | os.PathLike[str], *, skip_invalid: bool = False) -> list[Module]:
    """A module for each piece of a test file that `// -----` splits. Errors give the lines of the whole file.

    With `skip_invalid`, a piece that cannot be read, such as one with an `expected-error`, gives only a warning.
    """
    modules = []
    for piece in pieces.split(source_of(path)):
        try:
            modules.append(from_source(piece))
        except ParseError as error:
            if not skip_invalid:
                raise
            warnings.warn(f"skipped a piece: {str(error).splitlines()[0]}", stacklevel=2)
    return modules


def source_of(path: str | os.PathLike[str]) -> Source:
    size = Path(path).stat().st_size
    if advice := advice_on_file(Path(path)):
        raise ParseError(f"{path} is {advice}")
    if size > LARGEST_FILE:
        raise ParseError(f"{path} has {size / 2**30:.1f} GiB, and the limit is {LARGEST_FILE // 2**30} GiB")
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        if error.object.startswith(BYTECODE_MAGIC):
            raise ParseError(f"{path} is MLIR bytecode; turn it into text with mlir-opt") from None
        raise ParseError(
            f"{path} is not UTF-8 text ({error.reason} at byte {error.start}); save it as UTF-8"
        ) from None
    return Source(text, Path(path).name)
