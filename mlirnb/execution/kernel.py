"""`Module.compile`: a program as native code."""

from typing import Any

from xdsl.dialects.builtin import ModuleOp

from mlirnb.execution.boundary import Boundary, find_entry
from mlirnb.execution.library import Functions, Library
from mlirnb.native.driver import Driver
from mlirnb.text import Text


class Kernel:
    """A compiled function. Call it as you would call `Module.run`."""

    def __init__(self, module: ModuleOp, entry: str | None, functions: Functions | None) -> None:
        function = find_entry(module, entry)
        self._signature = f"@{function.sym_name.data}: {function.function_type}"
        self._boundary, self._driver = Boundary(function), Driver(function, Library(functions))

    def __call__(self, *arguments: Any) -> Any:
        return self._boundary.call(self._driver, arguments)

    @property
    def source(self) -> str:
        """The Python that was generated: a Numba function for each loop nest, and a driver that calls them."""
        return Text(self._driver.source)

    @property
    def llvm(self) -> str:
        """The optimized LLVM IR of each loop nest."""
        return self._inspect("inspect_llvm", ";")

    @property
    def asm(self) -> str:
        """The assembly of each loop nest."""
        return self._inspect("inspect_asm", "#")

    def _inspect(self, method: str, comment: str) -> str:
        dispatchers = ((name, variant.dispatcher) for name, variant in self._driver.kernels.values())
        return Text(
            "\n".join(f"{comment} {name}\n{getattr(d, method)(d.signatures[0])}" for name, d in dispatchers)
        )

    def __repr__(self) -> str:
        return f"<Kernel {self._signature}>"
