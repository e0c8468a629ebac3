"""Which functions call which."""

from xdsl.dialects import func
from xdsl.ir import Operation

from mlirnb.analysis.symbol_uses import SymbolUses
from mlirnb.support.graphs import components


def is_marked_no_inline(op: Operation) -> bool:
    return op.get_attr_or_prop("no_inline") is not None


class CallGraph:
    """Of one state of a module."""

    def __init__(self, module: Operation) -> None:
        self.uses = SymbolUses(module)
        self._callees: dict[Operation, list[Operation]] = {member: [] for member in self.uses.needs}
        self._sizes = dict.fromkeys(self._callees, 0)
        for op in (op for member in self._callees if member.parent is None for op in member.walk()):
            caller = self.uses.member_around(op)
            self._sizes[caller] += op is not caller
            if isinstance(op, func.CallOp) and (callee := self.uses.callee_of(op)):
                self._callees[caller].append(callee)
        self.only_called = set(filter(self.uses.is_only_called, self._callees))
        groups = components(self._callees)
        self.callers_first = [member for group in groups for member in group if self._callees[member]]
        self.recursive = {f for group in groups for f in group if len(group) > 1 or f in self._callees[f]}
        self.inlined_sizes = dict(self._sizes)
        """How many ops each has once its calls are inlined."""
        for caller in reversed(self.callers_first):
            inlined = (
                f for f in self._callees[caller] if f not in self.recursive and not is_marked_no_inline(f)
            )
            self.inlined_sizes[caller] += sum(self.inlined_sizes[callee] for callee in inlined)

    def relative_size(self, callee: Operation, caller: Operation) -> int:
        """In percent."""
        return 100 * self._sizes[callee] // max(self._sizes[caller], 1)
