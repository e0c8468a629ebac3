"""`Module.compile`: a program as native code."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp

from mlirnb.dialects.common.functions import name_of_symbol, type_of_function
from mlirnb.execution.boundary import Boundary
from mlirnb.execution.entries import find_function
from mlirnb.execution.library import Functions, Library
from mlirnb.execution.program import Program
from mlirnb.native.driver import Driver
from mlirnb.native.machine import target_machine
from mlirnb.support.text import Text


def _signature(arguments: Sequence[Any]) -> Hashable:
    """All that a call checks of arrays that it can take as they are. `None` if it is given anything else."""
    found = ()
    for x in arguments:
        if type(x) is not np.ndarray or not (x.flags.c_contiguous and x.flags.aligned):
            return None
        found += x.shape, x.dtype
    return found


class Kernel:
    """A compiled function. Call it as you would call `Module.run`."""

    def __init__(
        self, module: ModuleOp, entry: str | None, functions: Functions | None, threads: int
    ) -> None:
        self._function = function = find_function(module, entry)
        self._entry = partial(Program(module).entry, entry)
        self._boundary = Boundary(function) if isinstance(function, func.FuncOp) else None
        """That of an llvm.func depends on what it is given."""
        self.driver = Driver(function, Library(functions), threads)
        self.compiled_from = module, entry, functions
        self._compile = cache(lambda name: Kernel(module, name, functions, threads))

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        signature = (self._boundary or self._entry(arguments)[1]).signature
        if signature.is_exported or keywords:
            return signature.nested(self.call_flat(signature.flat(arguments, keywords)))
        return self.call_flat(arguments)

    def call_flat(self, arguments: Sequence[Any]) -> Any:
        """With the MLIR function's own arguments and results, however its original nested them."""
        if shortcut := self.driver.shortcuts.get(signature := _signature(arguments)):
            return shortcut(arguments)
        boundary, body = self._boundary, self.driver
        if boundary is None:
            facade, boundary = self._entry(arguments)
            body = partial(self.driver.call_through, facade)
        if boundary.fallback and boundary.breaks_noalias(arguments):
            return self._compile(boundary.fallback).call_flat(arguments)
        results = boundary.call(body, arguments)
        if signature is not None:
            self.driver.add_shortcut(signature, arguments)
        return results

    @property
    def source(self) -> str:
        """The Python that was generated: a Numba function for each loop nest, and a driver that calls them."""
        return Text(self.driver.writer.source)

    @property
    def llvm(self) -> str:
        """The optimized LLVM IR of each loop nest."""
        return self._inspect(str, ";")

    @property
    def asm(self) -> str:
        """The assembly of each loop nest."""
        return self._inspect(target_machine().emit_assembly, "#")

    def _inspect(self, show: Callable[[Any], str], comment: str) -> str:
        kernels = self.driver.writer.kernels.values()
        return Text(
            "\n".join(f"{comment} {name}\n{show(variant.llvm_module())}" for name, variant in kernels)
        )

    def __repr__(self) -> str:
        return f"<Kernel @{name_of_symbol(self._function)}: {type_of_function(self._function)}>"
