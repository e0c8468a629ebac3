"""`Module.run`: the IR as it stands. Whole-tensor ops go to NumPy, and long loops to Numba."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from mlirnb.analysis.block_loops import BlockLoops
from mlirnb.analysis.cost_model import cost_of
from mlirnb.dialects.common.control_flow import is_loop
from mlirnb.execution.boundary import Boundary
from mlirnb.execution.entries import find_function, outline_of, with_builtin_type
from mlirnb.execution.library import Functions, Library
from mlirnb.execution.unlowered import UnloweredLoops
from mlirnb.ir.symbols import Symbols
from mlirnb.reference import Interpreter
from mlirnb.reference.interpreter import Frame, complete

if TYPE_CHECKING:
    from mlirnb.native.nests import Nests

WORTH_COMPILING = 10_000
"""Interpreting this many ops takes about as long as compiling a kernel."""


class Program:
    def __init__(self, module: ModuleOp) -> None:
        self._module, self._library, self._symbols = module, Library(), Symbols()
        self._functions: dict[str | None, Operation] = {}
        self._boundaries: dict[Hashable, tuple[func.FuncOp, Boundary]] = {}
        self._block_loops = BlockLoops()
        self._costs: dict[Operation, float] = {}
        self._spent: Counter[Operation] = Counter()
        self._nests: dict[frozenset[str], Nests] = {}
        self._unlowered = UnloweredLoops(self._symbols, WORTH_COMPILING)

    def entry(self, name: str | None, arguments: Sequence[Any]) -> tuple[func.FuncOp, Boundary]:
        if name not in self._functions:
            self._functions[name] = find_function(self._module, name)
        key = name, outline_of(self._functions[name], arguments)
        if key not in self._boundaries:
            function = with_builtin_type(self._functions[name], key[1])
            self._boundaries[key] = function, Boundary(function)
        return self._boundaries[key]

    def run(
        self,
        arguments: Sequence[Any],
        entry: str | None,
        functions: Functions | None = None,
        frames: list[Frame] | None = None,
    ) -> Any:
        function, boundary = self.entry(entry, arguments)
        if boundary.fallback and boundary.breaks_noalias(arguments):
            return self.run(arguments, boundary.fallback, functions, frames)
        library = Library(functions) if functions else self._library
        interpreter = Interpreter(
            partial(self.shortcut, frozenset(library.supplied)),
            library,
            frames=frames,
            symbols=self._symbols,
            block_loops=self._block_loops,
        )
        with np.errstate(all="ignore"):
            return boundary.call(lambda values: complete(interpreter.call(function, values)), arguments)

    def shortcut(self, supplied: frozenset[str], op: Operation) -> Callable[[Frame], Sequence[Any]] | None:
        """A loop is compiled once its runs so far, with this one, would take longer to interpret."""
        if loop := self._unlowered.shortcut(op):
            return loop
        if op not in self._costs:
            self._costs[op] = cost_of(op, inf) if is_loop(op) else 0
        self._spent[op] += self._costs[op]  # pyright: ignore
        if self._spent[op] <= WORTH_COMPILING:
            return None
        if supplied not in self._nests:
            from mlirnb.native.nests import KernelOptions, Nests  # loads Numba

            self._nests[supplied] = Nests(KernelOptions(supplied, self._symbols))
        return self._nests[supplied].shortcut(op)
