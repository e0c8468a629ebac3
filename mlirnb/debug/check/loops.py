"""Which loops of a state a check compiles. Native code is fast, but only the interpreter sees poison arise."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, Region

from mlirnb.analysis.block_loops import BlockLoop, BlockLoops
from mlirnb.analysis.cost_model import cost_of
from mlirnb.dialects.common.control_flow import is_loop
from mlirnb.dialects.common.functions import callee_of
from mlirnb.execution.program import WORTH_COMPILING
from mlirnb.execution.unlowered import UnloweredLoops
from mlirnb.ir.symbols import Symbols
from mlirnb.reference.budget import off_the_clock
from mlirnb.reference.poison import sources_of_poison
from mlirnb.reference.tracking import TrackingInterpreter

if TYPE_CHECKING:
    from mlirnb.native.nest import Nest
    from mlirnb.native.nests import Nests

WORTH_TRACKING = 60_000
"""A state that may give poison is interpreted for this many ops, which takes a few seconds."""
MANY_RUNS = 5
"""Any other is compiled once its runs add up to this many times what is worth compiling in one."""
WRAPPING = ("arith.addi", "arith.subi", "arith.muli", "llvm.add", "llvm.sub", "llvm.mul")
"""Their flags give poison only for an overflow, which a kernel's bounds may rule out."""


@dataclass(frozen=True)
class Compiled:
    nest: "Nest"
    unseen: set[str]
    """What could give poison in it."""
    callees: set[Operation]

    def __call__(self, frame: Any) -> Sequence[Any]:
        from mlirnb.native.nest import fetch

        interpreter, values = frame.interpreter, [fetch(frame, value) for value in self.nest.inputs]
        interpreter.require_live(self.nest.ops, self.nest.inputs, values)
        nest, values = self.nest, self.nest.flattened(interpreter, values)
        if isinstance(interpreter, TrackingInterpreter):
            return nest.results(frame, interpreter.twice(nest.call_flat, nest.flat_inputs, values))
        return nest.results(frame, nest.call_flat(*values))


class Loops:
    def __init__(self, module: ModuleOp, supplied: frozenset[str], symbols: Symbols) -> None:
        self._supplied, self._symbols, ops = supplied, symbols, list(module.walk())
        self._may_poison = any(map(sources_of_poison, ops))
        self._patience = WORTH_TRACKING if self._may_poison else WORTH_COMPILING
        self.ops_to_interpret = 2 * len(ops) + self._patience
        """Past this many, a run starts again with all its loops compiled."""
        self.are_all_compiled, self._spent = False, 0
        self._least_cost = cache(lambda op: cost_of(op, 1))
        self._compiled: dict[Operation, Compiled | None] = {}
        self.of_blocks, self._has_many_short_loops = BlockLoops(), cache(self._outlasts_patience)
        self.unlowered = UnloweredLoops(symbols, self._patience)

    def note_run(self, ops: int) -> None:
        self._spent += ops if ops > WORTH_COMPILING / MANY_RUNS else 0
        self.are_all_compiled |= self._spent > MANY_RUNS * WORTH_COMPILING and not self._may_poison

    def compiled(self, op: Operation, *, eagerly: bool, reuses: bool) -> Compiled | None:
        """If it `reuses`, a short loop runs as native code too, once there is some."""
        if not is_loop(op):
            return None
        is_at_hand = reuses and op in self._compiled and not self._may_poison
        is_long = self._least_cost(op) > self._patience
        is_among_many = isinstance(op, BlockLoop) and self._has_many_short_loops(op.header.parent)
        if not (eagerly or is_at_hand or is_long or is_among_many):
            return None
        if op not in self._compiled:
            with off_the_clock():
                self._compiled[op] = self._compile(op)
        return self._compiled[op]

    def _outlasts_patience(self, region: Region) -> bool:
        """Whether its short loops of branches add up to so much that the run would only have to start again."""
        loops = (node for node in self.of_blocks.nodes_of(region) if isinstance(node, BlockLoop))
        return (
            sum(cost for cost in map(self._least_cost, loops) if cost <= self._patience)
            > self.ops_to_interpret
        )

    @cached_property
    def _nests(self) -> "Nests":
        from mlirnb.native.nests import KernelOptions, Nests  # loads Numba

        return Nests(KernelOptions(self._supplied, self._symbols, fills_buffers=True))

    def _compile(self, op: Operation) -> Compiled | None:
        if isinstance(nest := self._nests.find(op), str):
            return None
        nest.fast.load()
        roots = [op]
        for root in roots:
            callees = (callee_of(inner, self._symbols) for inner in root.walk())
            roots += set(filter(None, callees)).difference(roots)
        ops = (inner for root in roots for inner in root.walk())
        risky = (inner for inner in ops if inner.name not in WRAPPING or inner in nest.may_wrap)
        unseen = {flag for inner in risky for flag in sources_of_poison(inner)}
        return Compiled(nest, unseen, set(roots[1:]))
