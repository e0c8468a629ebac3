"""Which ops a step changed, and which it kept but for their operands."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from xdsl.dialects.builtin import StringAttr

from mlirnb.analysis.aliasing import BRIDGE
from mlirnb.ir.labels import Label
from mlirnb.ir.records import BlockRecord, OpRecord
from mlirnb.rewrite.history import Weave


class Tree:
    """The ops of one state."""

    def __init__(self, weave: Weave, state: int) -> None:
        self.state, self.ops = state, weave.ops_in(state)
        self.blocks = defaultdict[BlockRecord | None, list[OpRecord]](list)
        for op in self.ops:
            self.blocks[op.block].append(op)

    def walk(self, op: OpRecord) -> Iterator[OpRecord]:
        yield op
        for block in (block for region in op.regions for block in region):
            for inner in self.blocks[block]:
                yield from self.walk(inner)

    def ancestors(self, op: OpRecord) -> Iterator[OpRecord]:
        """The nearest first."""
        while parent := op.parent(self.state):
            yield (op := parent)

    def function_of(self, op: OpRecord) -> OpRecord | None:
        return next((x for x in self.ancestors(op) if x.name == "func.func"), None)

    @cached_property
    def definers(self) -> dict[Label, OpRecord]:
        return {label: op for op in self.ops for label in op.results}


def symbol_name(op: OpRecord) -> str | None:
    name = op.properties.get("sym_name")
    return name.data if isinstance(name, StringAttr) else None


def _form(op: OpRecord) -> tuple[object, ...]:
    """All but which values it takes."""
    operand_types = [x.type for x in op.operands]
    return (
        op.op_type,
        op.block,
        op.results,
        op.regions,
        op.successors,
        op.properties,
        op.attributes,
        operand_types,
    )


class Edit:
    def __init__(self, weave: Weave, step: int) -> None:
        self.weave, self.before, self.after = weave, Tree(weave, step), Tree(weave, step + 1)
        born, died = weave.born_in(step + 1), set(weave.died_in(step + 1))
        self.revisions = {
            op.origin: op
            for op in born
            if op.is_revision and op.origin in died and op.origin and _form(op.origin) == _form(op)
        }
        """Of ops that are kept."""
        self.changed = (died | set(born)) - self.revisions.keys() - set(self.revisions.values())
        """In either state."""
        for block in {op.block for op in self.revisions}:
            kept = [
                [op for op in tree.blocks[block] if op not in self.changed]
                for tree in (self.before, self.after)
            ]
            if list(map(self.later, kept[0])) != kept[1]:
                for op in self.revisions.keys() & kept[0]:
                    self.count_as_changed(op)

    @cached_property
    def has_bridges(self) -> bool:
        """Tensors that share the memory of a buffer."""
        return any(BRIDGE in op.attributes for op in (*self.before.ops, *self.after.ops))

    def later(self, op: OpRecord) -> OpRecord:
        return self.revisions.get(op, op)

    def count_as_changed(self, op: OpRecord) -> None:
        """It may be of either state."""
        earlier = op.origin if op.origin and self.revisions.get(op.origin) is op else op
        self.changed |= {earlier, self.later(earlier)}

    def outermost(self, tree: Tree) -> list[OpRecord]:
        """Of the changed ops in that state."""
        present = sorted(
            (op for op in self.changed if op.exists_in(tree.state)), key=self.weave.numbers.__getitem__
        )
        return [op for op in present if self.changed.isdisjoint(tree.ancestors(op))]

    def all_outermost(self) -> list[tuple[Tree, OpRecord]]:
        return [(tree, op) for tree in (self.before, self.after) for op in self.outermost(tree)]

    def kept(self, function: OpRecord) -> Iterator[tuple[OpRecord, OpRecord]]:
        """Each op in it that is not changed, nor inside one that is, before and after."""
        for block in (block for region in function.regions for block in region):
            for op in self.before.blocks[block]:
                if op not in self.changed:
                    yield op, self.later(op)
                    yield from self.kept(op)
