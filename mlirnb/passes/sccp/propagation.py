"""Finding the values that are the same constant whenever they are computed.

The analysis is optimistic. At first no block is reached and no value is known. A value then becomes a constant, and
if it ever meets another, `VARIES`. Each change sends only the value's users round again, so it takes linear time.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from xdsl.dialects import affine, arith, cf, func, scf
from xdsl.ir import Block, Operation, Region, SSAValue

from mlirnb.analysis.symbol_uses import SymbolUses
from mlirnb.ir.elements import Array, constant_of, integers
from mlirnb.ir.types import dtype_of, is_static
from mlirnb.passes.canonical.branches import edges_taken
from mlirnb.passes.canonical.identities import known_number
from mlirnb.passes.folding import FOLDED_OPS, compact, folded
from mlirnb.rewrite import NoMatch

VARIES = None
Fact = Array | None
"""A value that has no fact yet is never computed, as far as is known."""

FOLLOWED_CONSTANTS = ("arith.constant", "index.constant", "index.bool.constant")
YIELDING = (scf.IfOp, scf.IndexSwitchOp, scf.ExecuteRegionOp, affine.IfOp)
"""Their results are what one of their regions yields."""


def _are_same(first: Fact, second: Fact) -> bool:
    """By their bits, which tells the two zeros apart, and takes NaN for itself."""
    if first is None or second is None:
        return first is second
    first, second = np.broadcast_arrays(first, second)
    return first.tobytes() == second.tobytes()


class Propagation:
    def __init__(self, scope: Operation) -> None:
        self.facts: dict[Hashable, Fact] = {}
        """Of each value, and of each function's results by `(function, position)`."""
        self._scope, self._uses = scope, SymbolUses(scope)
        self._reached: set[Block] = set()
        self._readers: defaultdict[Hashable, dict[Operation, None]] = defaultdict(dict)
        self._pending = deque([scope])
        self._queued = {scope}
        self._is_called_only_here: dict[Operation, bool] = {}
        while self._pending:
            self._op = self._pending.popleft()
            self._queued.remove(self._op)
            self._visit(self._op)

    def _queue(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            if op not in self._queued:
                self._queued.add(op)
                self._pending.append(op)

    def _is_known(self, source: Hashable) -> bool:
        """The op being visited is visited again when this changes."""
        self._readers[source][self._op] = None
        if isinstance(source, SSAValue) and not self._scope.is_ancestor(source.owner):
            self.facts[source] = VARIES
        return source in self.facts

    def _meet(self, target: Hashable, fact: Fact) -> None:
        if target in self.facts and (self.facts[target] is VARIES or _are_same(self.facts[target], fact)):
            return
        self.facts[target] = VARIES if target in self.facts else fact
        self._queue(self._readers[target])

    def _vary(self, values: Iterable[Hashable]) -> None:
        for value in values:
            self._meet(value, VARIES)

    def _flow(self, sources: Iterable[Hashable], targets: Iterable[Hashable]) -> None:
        for source, target in zip(sources, targets):
            if self._is_known(source):
                self._meet(target, self.facts[source])

    def _reach(self, block: Block) -> None:
        if block not in self._reached:
            self._reached.add(block)
            self._queue(block.ops)

    def _enter(self, regions: Iterable[Region]) -> None:
        for block in filter(None, (region.first_block for region in regions)):
            self._reach(block)

    def _number(self, value: SSAValue) -> Any:
        """The one number that it holds everywhere, or `None`."""
        fact = self.facts[value]
        return None if fact is None or fact.size != 1 else fact.item()

    def _visit(self, op: Operation) -> None:
        if not all(map(self._is_known, op.operands[:1])):
            return
        match op:
            case func.FuncOp() if self._has_known_callers(op):
                pass  # Its calls enter it.
            case func.CallOp():
                self._call(op)
            case func.ReturnOp():
                self._flow(op.operands, [(op.parent_op(), i) for i in range(len(op.operands))])
            case cf.BranchOp() | cf.ConditionalBranchOp() | cf.SwitchOp():
                self._branch(op)
            case scf.IfOp() | scf.IndexSwitchOp():
                self._enter(self._regions_taken(op))
            case scf.ExecuteRegionOp() | affine.IfOp():
                self._enter(op.regions)
            case scf.ForOp() | affine.ForOp():
                self._start_loop(op)
            case scf.WhileOp():
                self._flow(op.operands, op.before_region.block.args)
                self._enter([op.before_region])
            case scf.ConditionOp() | scf.YieldOp() | affine.YieldOp():
                self._leave(op)
            case _:
                self._compute(op)

    def _has_known_callers(self, function: Operation) -> bool:
        if function not in self._is_called_only_here:
            users = self._uses.users[function]
            is_inside = function is not self._scope and all(map(self._scope.is_ancestor, users))
            self._is_called_only_here[function] = is_inside and self._uses.is_only_called(function)
        return self._is_called_only_here[function]

    def _call(self, op: func.CallOp) -> None:
        callee = self._uses.callee_of(op)
        if callee is None or callee.is_declaration or not self._scope.is_ancestor(callee):
            return self._vary(op.results)
        self._flow(op.operands, callee.args)
        self._enter(callee.regions)
        return self._flow([(callee, i) for i in range(len(op.results))], op.results)

    def _branch(self, op: Operation) -> None:
        flag = None if isinstance(op, cf.BranchOp) else self._number(op.operands[0])
        for _, target, arguments in edges_taken(op, flag):
            self._flow(arguments, target.args)
            self._reach(target)

    def _regions_taken(self, op: scf.IfOp | scf.IndexSwitchOp) -> Sequence[Region]:
        if (flag := self._number(op.operands[0])) is None:
            return op.regions
        if isinstance(op, scf.IfOp):
            return [op.true_region if flag else op.false_region]
        return [dict(zip(integers(op, "cases"), op.case_regions)).get(flag, op.default_region)]

    def _start_loop(self, op: scf.ForOp | affine.ForOp) -> None:
        """It may not run at all, and then gives the values that it starts with."""
        iv, *carried = op.body.block.args
        initial = op.operands[len(op.operands) - len(carried) :]
        self._vary([iv])
        self._flow(initial, carried)
        self._flow(initial, op.results)
        self._enter(op.regions)

    def _leave(self, op: Operation) -> None:
        holder = op.parent_op()
        if isinstance(holder, scf.WhileOp) and isinstance(op, scf.ConditionOp):
            goes_on = self._number(op.condition)
            if goes_on is None or goes_on:
                self._flow(op.args, holder.after_region.block.args)
                self._enter([holder.after_region])
            if not goes_on:
                self._flow(op.args, holder.results)
        elif isinstance(holder, scf.WhileOp):
            self._flow(op.operands, holder.before_region.block.args)
        elif isinstance(holder, scf.ForOp | affine.ForOp):
            self._flow(op.operands, holder.body.block.args[1:])
            self._flow(op.operands, holder.results)
        elif isinstance(holder, YIELDING):
            self._flow(op.operands, holder.results)

    def _compute(self, op: Operation) -> None:
        """Of an op that is not known here, any block may be reached, with any arguments."""
        for block in (*filter(None, (region.first_block for region in op.regions)), *op.successors):
            self._vary(block.args)
            self._reach(block)
        if isinstance(op, arith.SelectOp) and (flag := self._number(op.cond)) is not None:
            self._flow([op.lhs if flag else op.rhs], op.results)
        elif len(op.results) != 1:
            self._vary(op.results)
        elif all(map(self._is_known, op.operands)):
            self._meet(op.results[0], self._result_of(op))

    def _result_of(self, op: Operation) -> Fact:
        result, operands = op.results[0], [self.facts[operand] for operand in op.operands]
        if dtype_of(result) is None or not is_static(result):
            return VARIES
        if op.name in FOLLOWED_CONSTANTS:
            return VARIES if (numbers := constant_of(result)) is None else compact(numbers)
        if op.name in FOLDED_OPS and all(fact is not VARIES for fact in operands):
            with suppress(NoMatch):
                return folded(op, operands)  # pyright: ignore
        number = known_number(op, self._number)
        return VARIES if number is None else np.asarray(number).astype(dtype_of(result))
