"""`Module.compile`: a program as native code."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp

from mlirnb.execution.boundary import Boundary
from mlirnb.execution.entries import find_entry
from mlirnb.execution.library import Functions, Library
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
        self._function = function = find_entry(module, entry)
        self._boundary, self.driver = Boundary(function), Driver(function, Library(functions), threads)
        self.compiled_from = module, entry, functions
        self._compile = lambda name: Kernel(module, name, functions, threads)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        signature = self._boundary.signature
        if signature.is_exported or keywords:
            return signature.nested(self.call_flat(signature.flat(arguments, keywords)))
        return self.call_flat(arguments)

    def call_flat(self, arguments: Sequence[Any]) -> Any:
        """With the MLIR function's own arguments and results, however its original nested them."""
        if shortcut := self.driver.shortcuts.get(signature := _signature(arguments)):
            return shortcut(arguments)
        if self._boundary.fallback and self._boundary.breaks_noalias(arguments):
            return self._for_overlaps.call_flat(arguments)
        results = self._boundary.call(self.driver, arguments)
        if signature is not None:
            self.driver.add_shortcut(signature, arguments)
        return results

    @cached_property
    def _for_overlaps(self) -> "Kernel":
        return self._compile(self._boundary.fallback)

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
        return f"<Kernel @{self._function.sym_name.data}: {self._function.function_type}>"
