"""A verified module that can be printed, rewritten, run and compiled."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

from xdsl.dialects.builtin import ModuleOp

from mlirnb.dialects.common.functions import is_function, name_of_symbol
from mlirnb.execution.entries import find_function, is_public
from mlirnb.execution.library import Functions
from mlirnb.execution.program import Program
from mlirnb.ir.elements import Array, constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import clone
from mlirnb.ir.printer import print_module, print_with_locations
from mlirnb.ir.reading import adopt
from mlirnb.passes import BEFORE_COMPILING, needs_lowering
from mlirnb.rewrite.pipeline import Pipeline, apply
from mlirnb.support.collecting import collecting_rarely
from mlirnb.support.errors import Error, counted
from mlirnb.support.text import Text
from mlirnb.target.host import usable_cores

if TYPE_CHECKING:
    from mlirnb.execution.kernel import Kernel


class BaseModule:
    """Verified MLIR that never changes. What is made of one has its class, so a `Module` gives `Module`s."""

    def __init__(self, op: ModuleOp) -> None:
        if not isinstance(op, ModuleOp):
            is_text = isinstance(op, (str, os.PathLike))
            hint = "; use mlirnb.parse(text) or mlirnb.load(path)" if is_text else ""
            raise TypeError(f"Module takes an xDSL ModuleOp, not a {type(op).__name__}{hint}")
        adopted = adopt(op)
        self._make: Callable[[], ModuleOp] = lambda: adopted

    @classmethod
    def unchecked(cls, make: Callable[[], ModuleOp]) -> Self:
        """For mlirnb's own use. `make` is called once its ops are needed.

        They are neither copied nor verified, so they must be named and valid, and nobody may change them.
        """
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

    def text(self, *, locations: bool = False) -> str:
        """As `str` gives it, or with each op's `loc(…)`, which keeps its layer and its line of Python."""
        return Text(print_with_locations(self._op) if locations else print_module(self._op))

    def __format__(self, specification: str) -> str:
        """`f"{module:loc}"` has the locations."""
        if specification not in ("", "loc"):
            raise ValueError(f"the only format of a module is 'loc', not {specification!r}")
        return str(self.text(locations=bool(specification)))

    def __repr__(self) -> str:
        ops = list(self._op.walk())[1:]
        names = ", ".join(f"@{name_of_symbol(op)}" for op in ops if is_function(op))
        return f"<Module{f' {names}:' if names else ''} {counted(len(ops), 'op')}>"

    def constant(self, name: str) -> Array:
        """The numbers in the first constant whose printed name is `name`, such as `"%7"`. Read-only."""
        for result in (result for op in self._op.walk() for result in op.results):
            if name_of(result) == f"%{name.removeprefix('%')}" and (array := constant_of(result)) is not None:
                return array
        raise Error(f"the module has no constant named {name}")

    @collecting_rarely()
    def apply(self, pipeline: Pipeline) -> Self:
        """The module after `pipeline`. Raises `PassError` if a pass fails."""
        result = apply(self._op, pipeline)
        return self.unchecked(lambda: result)

    @cached_property
    def _program(self) -> Program:
        return Program(self._op)

    def run(
        self, /, *args: Any, entry: str | None = None, library: Functions | None = None, **keywords: Any
    ) -> Any:
        """Executes the IR as it stands, in any mix of dialects. `library` supplies declared functions by name.

        What was exported from Python takes the arguments and keywords of its original, and nests its results alike.
        """
        signature = self._program.entry(entry, args)[1].signature
        return signature.nested(self._program.run(signature.flat(args, keywords), entry, library))

    def compile(
        self, entry: str | None = None, threads: int | None = None, library: Functions | None = None
    ) -> Kernel:
        """Native code for the schedule as written. For fast code, `apply("optimize")` first.

        Parallel loops run on `threads`, by default as many as this process has cores.
        """
        from mlirnb.execution.kernel import Kernel  # loads Numba

        if threads is not None and (not isinstance(threads, int) or threads < 1):
            raise ValueError(f"threads must be a positive integer or None, not {threads!r}")
        is_lowered = not any(map(needs_lowering, self._op.walk()))
        lowered = self if is_lowered else self._with_public(entry).apply(BEFORE_COMPILING)
        return Kernel(shared_op(lowered), entry, library, threads or usable_cores())

    def _with_public(self, name: str | None) -> Self:
        """A lowering may inline a private function, and erase it."""
        if name is None or is_public(find_function(self._op, name)):
            return self
        op = self.op
        find_function(op, name).properties.pop("sym_visibility", None)
        return self.unchecked(lambda: op)


def shared_op(module: BaseModule) -> ModuleOp:
    """The module's very ops, only ever to be read. It is no method, so that users have only `op`, which copies."""
    return module._op  # noqa: SLF001


ModuleT = TypeVar("ModuleT", bound=BaseModule)
"""For code that gives back modules of the class that it was given. To a user, that is always `Module`."""
