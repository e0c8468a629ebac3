"""`Module`: the front that users hold. Its methods reach the later layers, and load them only when called."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp

import mlirnb.passes  # noqa: F401 (they register themselves)
from mlirnb.execution.library import Functions
from mlirnb.execution.program import Program
from mlirnb.ir.elements import Array, constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import clone
from mlirnb.ir.printer import print_module
from mlirnb.ir.reading import adopt, read
from mlirnb.ir.source import Source
from mlirnb.passes import BEFORE_COMPILING, needs_lowering
from mlirnb.rewrite.history import Weave
from mlirnb.rewrite.pipeline import Pipeline, apply, resolve, run_passes
from mlirnb.rewrite.recording import DIFFERENCE, Recording
from mlirnb.rewrite.session import Application, Session
from mlirnb.support.collecting import collecting_rarely
from mlirnb.support.errors import Error, ParseError, PassError, counted
from mlirnb.target.host import usable_cores

if TYPE_CHECKING:
    from mlirnb_widgets.explorer import Explorer
    from mlirnb_widgets.scheduler import Scheduler

    from mlirnb.debug.values.accuracy import Errors
    from mlirnb.debug.values.arguments import Quantization
    from mlirnb.debug.values.mapping import Values
    from mlirnb.display.graph import Graph
    from mlirnb.execution.kernel import Kernel
    from mlirnb.timing.profiling import Profile
    from mlirnb.trace import Step, Trace

LARGEST_FILE = 2**31
BYTECODE_MAGIC = b"ML\xefR"


class Module:
    """Verified MLIR that never changes. Applying a pass gives a new one."""

    def __init__(self, op: ModuleOp) -> None:
        if not isinstance(op, ModuleOp):
            hint = "; use mlirnb.parse(text) or mlirnb.load(path)" * isinstance(op, (str, os.PathLike))
            raise TypeError(f"Module takes an xDSL ModuleOp, not a {type(op).__name__}{hint}")
        adopted = adopt(op)
        self._make: Callable[[], ModuleOp] = lambda: adopted

    @classmethod
    def _lazy(cls, make: Callable[[], ModuleOp]) -> Module:
        """`make` gives ops that are named and verified, and that nobody else holds."""
        module = cls.__new__(cls)
        module._make = make
        return module

    @cached_property
    def _op(self) -> ModuleOp:
        return self._make()

    @property
    def op(self) -> ModuleOp:
        """A copy, as an xDSL op. Change it as you like, and make a new `Module` of it."""
        return clone(self._op)

    def __str__(self) -> str:
        return print_module(self._op)

    def __repr__(self) -> str:
        ops = list(self._op.walk())[1:]
        names = ", ".join(f"@{op.sym_name.data}" for op in ops if isinstance(op, func.FuncOp))
        return f"<Module{f' {names}:' if names else ''} {counted(len(ops), 'op')}>"

    def constant(self, name: str) -> Array:
        """The numbers in the first constant whose printed name is `name`, such as `"%7"`. Read-only."""
        for result in (result for op in self._op.walk() for result in op.results):
            if name_of(result) == f"%{name.removeprefix('%')}" and (array := constant_of(result)) is not None:
                return array
        raise Error(f"the module has no constant named {name}")

    @collecting_rarely()
    def apply(self, pipeline: Pipeline) -> Module:
        """The module after `pipeline`. Raises `PassError` if a pass fails."""
        result = apply(self._op, pipeline)
        return Module._lazy(lambda: result)

    @collecting_rarely()
    def trace(self, pipeline: Pipeline) -> Trace:
        """Every rewrite that `pipeline` makes. If a pass fails, the trace keeps the steps before that."""
        from mlirnb.trace import Trace

        passes, session, error = resolve(pipeline), Session(self._op, record=True), None
        try:
            run_passes(session, passes)
        except PassError as failure:
            error = failure
        return Trace.of(self, Recording.of(session, error))

    def rewrites(self, pipeline: Pipeline, at: str | None = None) -> list[Step]:
        """Each single rewrite that the pipeline's patterns could make now. `at` chooses a value or an op."""
        from mlirnb.debug.alternatives import rewrites

        return rewrites(self, pipeline, at)

    def explore(self, pipeline: Pipeline) -> Explorer:
        """A widget that lists those rewrites, previews them, applies them and undoes them."""
        from mlirnb_widgets.explorer import Explorer

        return Explorer(self, pipeline)

    def reduce(self, predicate: Callable[[Module], object]) -> Module:
        """A minimal valid module for which `predicate` still holds. An interrupt gives the smallest so far."""
        from mlirnb.debug.reducing import reduce

        return reduce(self, predicate)

    def diff(self, other: Module) -> str:
        """The ops that differ, in unified format, however the two modules name their values."""
        from mlirnb.display.steps import Diff
        from mlirnb.external.texts import difference

        return Diff.of(difference(self, other, Application(0, "", DIFFERENCE, None, 0)).weave)

    @cached_property
    def _program(self) -> Program:
        return Program(self._op)

    def run(self, *args: Any, entry: str | None = None, library: Functions | None = None) -> Any:
        """Executes the IR as it stands, in any mix of dialects. `library` supplies declared functions by name."""
        return self._program.run(args, entry, library)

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
        from mlirnb.debug.values.accuracy import errors

        return errors(self, original, args, entry, library, quantization or {})

    def compile(
        self, entry: str | None = None, threads: int | None = None, library: Functions | None = None
    ) -> Kernel:
        """Native code for the schedule as written. For fast code, `apply("optimize")` first.

        Parallel loops run on `threads`, by default as many as this process has cores.
        """
        from mlirnb.execution.kernel import Kernel

        if threads is not None and (not isinstance(threads, int) or threads < 1):
            raise ValueError(f"threads must be a positive integer or None, not {threads!r}")
        is_lowered = not any(map(needs_lowering, self._op.walk()))
        lowered = self if is_lowered else self.apply(BEFORE_COMPILING)
        return Kernel(lowered._op, entry, library, threads or usable_cores())

    def profile(self, *args: Any, pipeline: Pipeline = "optimize", seconds: float = 0.5) -> Profile:
        """The time that each op of this module takes, once it is compiled after `pipeline`."""
        from mlirnb.timing.profiling import profile

        return profile(self, args, pipeline, seconds)

    def schedule(self, *args: Any, op: int | str | None = None) -> Scheduler:
        """A widget to try loop orders, tile sizes and vector widths, timed on `args`.

        It starts at the op that does the most work, or at `op`: its number, or a value such as `"%5"`.
        """
        from mlirnb_widgets.scheduler import Scheduler

        return Scheduler(self, args, op)

    def graph(self, depth: int | None = None) -> Graph:
        """The def-use graph. Regions more than `depth` levels inside a function are drawn closed."""
        from mlirnb.display.graph import module_graph

        return module_graph(Weave.of(self._op), depth)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        from mlirnb.display.listing import module_bundle

        return module_bundle(Weave.of(self._op))


def parse(text: str, name: str = "<text>") -> Module:
    """The module in `text`. `name` is what error messages call it."""
    if not isinstance(text, str):
        hint = "; use mlirnb.load(path) for a file" * isinstance(text, os.PathLike)
        raise TypeError(f"parse takes MLIR text, not a {type(text).__name__}{hint}")
    return from_source(Source(text, name))


def from_source(source: Source) -> Module:
    op = read(source)
    return Module._lazy(lambda: op)


def load(path: str | os.PathLike[str]) -> Module:
    """The module in a UTF-8 text file."""
    if (size := Path(path).stat().st_size) > LARGEST_FILE:
        raise ParseError(f"{path} has {size / 2**30:.1f} GiB, and the limit is {LARGEST_FILE // 2**30} GiB")
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        if error.object.startswith(BYTECODE_MAGIC):
            raise ParseError(f"{path} is MLIR bytecode; turn it into text with mlir-opt") from None
        raise ParseError(
            f"{path} is not UTF-8 text ({error.reason} at byte {error.start}); save it as UTF-8"
        ) from None
    return parse(text, Path(path).name)
