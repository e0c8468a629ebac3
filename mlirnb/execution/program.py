"""`Module.run`: the IR as it stands. Whole-tensor ops go to NumPy, and long loops to Numba."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from xdsl.dialects import scf
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from mlirnb.dialects.elements import constant_int
from mlirnb.execution.boundary import Boundary, find_entry
from mlirnb.reference import Interpreter
from mlirnb.reference.interpreter import Frame

if TYPE_CHECKING:
    from mlirnb.native.nests import Nests

WORTH_COMPILING = 10_000
"""Interpreting this many ops takes about as long as compiling a kernel."""


def _is_loop(op: Operation) -> bool:
    return op.name.endswith((".for", ".while", ".parallel"))


def _work(op: Operation) -> float:
    """How many ops it runs. Unbounded, unless its loops have constant bounds."""
    trips = float("inf") if _is_loop(op) else 1
    if isinstance(op, scf.ForOp):
        start, stop, step = map(constant_int, (op.lb, op.ub, op.step))
        if start is not None and stop is not None and step:
            trips = max((stop - start) / step, 1)
    return 1 + trips * sum(
        _work(inner) for region in op.regions for block in region.blocks for inner in block.ops
    )


class Program:
    def __init__(self, module: ModuleOp) -> None:
        self._module = module
        self._boundaries: dict[str | None, tuple[Any, Boundary]] = {}
        self._is_long: dict[Operation, bool] = {}

    def run(self, arguments: Sequence[Any], entry: str | None) -> Any:
        if entry not in self._boundaries:
            self._boundaries[entry] = (function := find_entry(self._module, entry)), Boundary(function)
        function, boundary = self._boundaries[entry]
        return boundary.call(lambda values: Interpreter(self._shortcut).call(function, values), arguments)

    def _shortcut(self, op: Operation) -> Callable[[Frame], Sequence[Any]] | None:
        if op not in self._is_long:
            outermost = holder = op
            while (holder := holder.parent_op()) is not None:
                outermost = holder if _is_loop(holder) else outermost
            self._is_long[op] = _is_loop(op) and _work(outermost) > WORTH_COMPILING
        return self._nests.shortcut(op) if self._is_long[op] else None

    @cached_property
    def _nests(self) -> "Nests":
        from mlirnb.native.nests import Nests  # loads Numba

        return Nests()
