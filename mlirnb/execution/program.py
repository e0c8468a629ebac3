"""`Module.run`: the IR as it stands. Whole-tensor ops go to NumPy, and long loops to Numba."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from math import inf, prod
from typing import TYPE_CHECKING, Any

from xdsl.dialects import affine, func, scf
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from mlirnb.dialects.affine.expressions import Constant
from mlirnb.dialects.control import is_loop
from mlirnb.dialects.elements import constant_int
from mlirnb.execution.boundary import Boundary, find_entry
from mlirnb.execution.library import Functions, Library
from mlirnb.reference import Interpreter
from mlirnb.reference.interpreter import Frame

if TYPE_CHECKING:
    from mlirnb.native.nests import Nests

WORTH_COMPILING = 10_000
"""Interpreting this many ops takes about as long as compiling a kernel."""


def _ranges(op: Operation) -> list[Sequence[int | None]]:
    """The start, stop and step of each of its loops, `None` where unknown."""
    if isinstance(op, scf.ForOp):
        return [[constant_int(bound) for bound in op.operands[:3]]]
    if isinstance(op, scf.ParallelOp):
        return [
            [constant_int(bound) for bound in loop] for loop in zip(op.lowerBound, op.upperBound, op.step)
        ]
    if isinstance(op, affine.ForOp):
        ends = (bound.data.results[0] for bound in (op.lowerBoundMap, op.upperBoundMap))
        return [[*(end.value if isinstance(end, Constant) else None for end in ends), op.step.value.data]]
    return [[None] * 3] * is_loop(op)


def _work(op: Operation) -> float:
    """How many ops it runs. Unbounded, unless its loops have constant bounds."""
    trips = prod(
        inf if start is None or stop is None or not step else max((stop - start) / step, 1)
        for start, stop, step in _ranges(op)
    )
    return 1 + trips * sum(
        _work(inner) for region in op.regions for block in region.blocks for inner in block.ops
    )


class Program:
    def __init__(self, module: ModuleOp) -> None:
        self._module, self._library = module, Library()
        self._boundaries: dict[str | None, tuple[func.FuncOp, Boundary]] = {}
        self._costs: dict[Operation, float] = {}
        self._spent: Counter[Operation] = Counter()
        self._nests: dict[frozenset[str], Nests] = {}

    def run(
        self,
        arguments: Sequence[Any],
        entry: str | None,
        functions: Functions | None = None,
        frames: list[Frame] | None = None,
    ) -> Any:
        if entry not in self._boundaries:
            self._boundaries[entry] = (function := find_entry(self._module, entry)), Boundary(function)
        function, boundary = self._boundaries[entry]
        library = Library(functions) if functions else self._library
        interpreter = Interpreter(
            partial(self._shortcut, frozenset(library.supplied)), library, frames=frames
        )
        return boundary.call(lambda values: interpreter.call(function, values), arguments)

    def _shortcut(self, supplied: frozenset[str], op: Operation) -> Callable[[Frame], Sequence[Any]] | None:
        """A loop is compiled once its runs so far, with this one, would take longer to interpret."""
        if op not in self._costs:
            self._costs[op] = _work(op) if is_loop(op) else 0
        self._spent[op] += self._costs[op]  # pyright: ignore
        if self._spent[op] <= WORTH_COMPILING:
            return None
        if supplied not in self._nests:
            from mlirnb.native.nests import Nests  # loads Numba

            self._nests[supplied] = Nests(supplied)
        return self._nests[supplied].shortcut(op)
