"""Which ops a step changed, and which it kept but for their operands. The work depends on the step, not the module."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from xdsl.dialects.builtin import StringAttr, SymbolRefAttr

from mlirnb.analysis.aliasing import BRIDGE
from mlirnb.ir.labels import Label
from mlirnb.ir.records import BlockRecord, OpRecord
from mlirnb.ir.types import is_memref
from mlirnb.reference.ownership import ON_WHOLE_ALLOCATIONS
from mlirnb.rewrite.history import Weave

SEE_LAYOUTS = {*ON_WHOLE_ALLOCATIONS, "memref.view", "builtin.unrealized_conversion_cast"} - {
    "memref.dealloc"
}


def has_buffers(op: OpRecord) -> bool:
    return any(is_memref(label.type) for label in (*op.operands, *op.results))


def symbol_name(op: OpRecord) -> str | None:
    name = op.properties.get("sym_name")
    return name.data if isinstance(name, StringAttr) else None


class Index:
    """Of the ops of all the states of a trace."""

    def __init__(self, weave: Weave) -> None:
        self.weave = weave
        self.blocks = defaultdict[BlockRecord | None, list[OpRecord]](list)
        self.symbols, self.symbol_users = (defaultdict[str | None, list[OpRecord]](list) for _ in range(2))
        for op in weave.ops:
            self.blocks[op.block].append(op)
            self.symbols[symbol_name(op)].append(op)
            for entry in (op.properties | op.attributes).values():
                if isinstance(entry, SymbolRefAttr):
                    self.symbol_users[entry.root_reference.data].append(op)
        self.bridges = [op for op in weave.ops if BRIDGE in op.attributes]
        """They give tensors that share the memory of a buffer."""
        self.seeing_layouts = [op for op in weave.ops if op.name in SEE_LAYOUTS and has_buffers(op)]


@dataclass(frozen=True)
class Tree:
    """The ops of one state."""

    index: Index
    state: int

    def present(self, ops: Iterable[OpRecord]) -> Iterator[OpRecord]:
        return (op for op in ops if op.exists_in(self.state))

    def walk(self, op: OpRecord) -> Iterator[OpRecord]:
        yield op
        for block in (block for region in op.regions for block in region):
            for inner in self.present(self.index.blocks[block]):
                yield from self.walk(inner)

    def ancestors(self, op: OpRecord) -> Iterator[OpRecord]:
        """The nearest first."""
        while parent := op.parent(self.state):
            yield (op := parent)

    def function_of(self, op: OpRecord) -> OpRecord | None:
        return next((x for x in self.ancestors(op) if x.name == "func.func"), None)

    def definer(self, label: Label) -> OpRecord | None:
        """`None` for the argument of a block."""
        op = self.index.weave.definer(label, self.state)
        return op if op and label in op.results else None


def _form(op: OpRecord) -> tuple[object, ...]:
    """All but which values it takes."""
    place, types = (op.block, op.regions, op.successors), [x.type for x in op.operands]
    return op.op_type, op.results, op.properties, op.attributes, place, types


class Edit:
    def __init__(self, index: Index, step: int) -> None:
        self.weave, self.before, self.after = index.weave, Tree(index, step), Tree(index, step + 1)
        born, died = self.weave.born_in(step + 1), set(self.weave.died_in(step + 1))
        self.revisions = {
            op.origin: op
            for op in born
            if op.is_revision and op.origin and op.origin in died
            if _form(op.origin) == _form(op) and next(self.between(op.origin, op), None) is None
        }
        """Of the ops that are kept, in their place."""
        self.changed = (died | set(born)) - self.revisions.keys() - set(self.revisions.values())
        """In either state."""
        self.has_bridges = self.first_of(index.bridges) is not None

    def first_of(self, ops: Iterable[OpRecord]) -> OpRecord | None:
        """That is in either state."""
        return next((op for op in ops if op.born <= self.after.state and op.died > self.before.state), None)

    def between(self, *ops: OpRecord) -> Iterator[OpRecord]:
        """Those of the state before that lie among these, which are of one block and of either state."""
        places = [self.weave.numbers[op] for op in ops]
        among = self.before.present(self.weave.ops[min(places) + 1 : max(places)])
        return (op for op in among if op.block is ops[0].block)

    def later(self, op: OpRecord) -> OpRecord:
        return self.revisions.get(op, op)

    def count_as_changed(self, op: OpRecord) -> None:
        """It may be of either state."""
        earlier = op.origin if op.origin and self.revisions.get(op.origin) is op else op
        self.changed |= {earlier, self.later(earlier)}

    def is_kept(self, op: OpRecord) -> bool:
        """Of the state before: neither changed, nor inside an op that is."""
        return op not in self.changed and self.changed.isdisjoint(self.before.ancestors(op))

    def reaches_into(self, op: OpRecord) -> bool:
        """Whether it changes anything inside that op of the state before."""
        inside = list(self.before.walk(op))[1:]
        is_revised = any(x in self.changed or x in self.revisions for x in inside)
        return is_revised or any(
            self.later(op) in self.after.ancestors(x) for x in self.after.present(self.changed)
        )

    def outermost(self, tree: Tree, function: OpRecord | None = None) -> list[OpRecord]:
        """Of the changed ops in that state, and in the function that was this one."""
        own = function and (function if tree is self.before else self.later(function))
        ops = (op for op in tree.present(self.changed) if self.changed.isdisjoint(tree.ancestors(op)))
        return sorted(
            (op for op in ops if own in (None, tree.function_of(op))), key=self.weave.numbers.__getitem__
        )

    def all_outermost(self, function: OpRecord | None = None) -> list[tuple[Tree, OpRecord]]:
        return [(tree, op) for tree in (self.before, self.after) for op in self.outermost(tree, function)]

    def revised(self, function: OpRecord) -> list[OpRecord]:
        """The kept ops in it that may have other operands afterwards."""
        return [op for op in self.revisions if self.is_kept(op) and self.before.function_of(op) is function]
