"""A step as two small programs: the ops that it took away, and those that it made. All that they read is unknown.

If each op that stays gets operands that refine its old ones, and memory ends up alike, then the step is right
whatever those ops do.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from xdsl.dialects.builtin import ArrayAttr
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.analysis.aliasing import NO_ALIAS, VIEWS
from mlirnb.debug.prove.edits import Edit, Tree, symbol_name
from mlirnb.debug.prove.growing import is_inert, take_in_more, take_in_needed
from mlirnb.dialects import CONSTANT_OPS
from mlirnb.ir.labels import Label, stand_in
from mlirnb.ir.records import BlockRecord, OpRecord, rebuild_ops
from mlirnb.ir.types import is_memref, is_tensor
from mlirnb.smt.terms import BOOL, TRUE, Bool, new_name, unknown
from mlirnb.symbolic.frame import ENCODINGS, Frame
from mlirnb.symbolic.inputs import any_value
from mlirnb.symbolic.memory import Memory, Origin
from mlirnb.symbolic.questions import Output, Question, SymbolFinder, frames, question_about
from mlirnb.symbolic.runs import Run
from mlirnb.symbolic.values import NoEncoding

ALWAYS_KNOWN = {*CONSTANT_OPS, *VIEWS, "memref.transpose", "memref.get_global"}
MOST_KNOWN = 200
DEPTHS = (2, MOST_KNOWN)
"""Of the ops that make what a step reads: how many layers of them it gets to see next."""


def _inputs(tree: Tree, ops: Iterable[OpRecord]) -> dict[Label, None]:
    inside = [x for op in ops for x in tree.walk(op)]
    blocks = (block for op in inside for region in op.regions for block in region)
    defined = {*(x for op in inside for x in op.results), *(x for block in blocks for x in block.arguments)}
    return {x: None for op in inside for x in op.operands if x not in defined}


def _symbol_finder(tree: Tree, function: OpRecord) -> SymbolFinder:
    """Rebuilds only the symbols that are asked for, from among those beside `function`."""

    @cache
    def named(name: str) -> Operation:
        found = next(
            (op for op in tree.present(tree.index.symbols[name]) if op.block is function.block), None
        )
        if found is None:
            raise NoEncoding(f"@{name} is not beside the function that uses it")
        return rebuild_ops(tree.walk(found), {})[found]

    return lambda user, reference: named(reference.root_reference.data)


@dataclass(frozen=True)
class Window:
    edit: Edit
    function: OpRecord
    """As it was."""
    old: Sequence[OpRecord]
    new: Sequence[OpRecord]
    uses: Sequence[tuple[Label, Label, BlockRecord | None]]
    """An operand of a kept op, before and after, and where that op is."""
    known: frozenset[OpRecord] = frozenset()
    """The kept ops whose results are not left unknown."""

    @staticmethod
    def on(edit: Edit, function: OpRecord) -> Window:
        old, new = (edit.outermost(tree, function) for tree in (edit.before, edit.after))
        made = dict.fromkeys(label for op in (*old, *new) for label in op.results)
        users = [
            op for label in made for op in edit.weave.users_in(label, edit.before.state) if edit.is_kept(op)
        ]
        uses = {
            (a, b, op.block): None
            for op in (*users, *edit.revised(function))
            for a, b in zip(op.operands, edit.later(op).operands)
            if a is not b or a in made
        }
        return Window(edit, function, old, new, list(uses)).widened(0)

    @property
    def unknowns(self) -> list[Label]:
        before, after = self.edit.before, self.edit.after
        used = [
            *_inputs(before, [*self.old, *self.known]),
            *_inputs(after, self.new),
            *(x for use in self.uses for x in use[:2]),
        ]
        made = {label for op in (*self.old, *self.new, *self.known) for label in op.results}
        return [label for label in dict.fromkeys(used) if label not in made]

    def widened(self, depth: int) -> Window:
        """With the ops that make what it reads, so many deep, and with every constant and view among those."""
        tree = self.edit.before
        definers = filter(None, map(tree.definer, self.unknowns))
        wanted = {
            op
            for op in definers
            if op.name in ALWAYS_KNOWN or (depth > 0 and is_inert(tree, op))
            if op.name in ENCODINGS and not self.edit.reaches_into(op)
        }
        if not wanted:
            return self
        wider = replace(self, known=self.known | wanted)
        return wider.widened(depth - 1 if len(wider.known) < MOST_KNOWN else 0)

    @property
    def ops(self) -> list[OpRecord]:
        trees = (self.edit.before, [*self.old, *self.known]), (self.edit.after, self.new)
        return [x for tree, ops in trees for op in ops for x in tree.walk(op)]

    @property
    def types(self) -> set[Attribute]:
        return {label.type for label in (*self.unknowns, *(label for op in self.ops for label in op.results))}

    def _require_plain_memory(self) -> None:
        """That no tensor here changes with a buffer, and two buffers of the same elements cannot be told apart."""
        has_tensors, has_buffers = (any(map(test, self.types)) for test in (is_tensor, is_memref))
        only_erases = not (self.new or self.uses or has_buffers)
        if self.edit.has_bridges and has_tensors and not only_erases:
            raise NoEncoding("tensors that share the memory of buffers have no encoding")
        if has_buffers and (op := self.edit.first_of(self.edit.before.index.seeing_layouts)):
            raise NoEncoding(f"buffers have no encoding in a program with a {op.name}")

    def _origin(self, label: Label) -> Origin:
        arguments = self.function.regions[0][0].arguments
        if label in arguments:
            entries = self.function.properties.get("arg_attrs")
            is_marked = (
                isinstance(entries, ArrayAttr) and NO_ALIAS in entries.data[arguments.index(label)].data
            )
            return "noalias" if is_marked else "argument"
        definer = self.edit.before.definer(label)
        return "allocation" if definer and definer.name in ("memref.alloc", "memref.alloca") else "unknown"

    def _may_be_poison(self, label: Label) -> bool:
        """Nobody can pass poison from outside, though the function may have stored some in a buffer."""
        callers = self.edit.before.index.symbol_users[symbol_name(self.function)]
        is_argument = label in self.function.regions[0][0].arguments and not is_memref(label.type)
        return not is_argument or self.edit.first_of(callers) is not None

    def question(self, run: Run) -> Question:
        self._require_plain_memory()
        first, later = frames(
            run, *(_symbol_finder(tree, self.function) for tree in (self.edit.before, self.edit.after))
        )
        inputs = {
            x: any_value(
                x.type,
                may_be_poison=self._may_be_poison(x),
                origin=self._origin(x),
                as_bits=run.strategy.index_as_bits,
            )
            for x in self.unknowns
        }

        @cache
        def is_reached(block: BlockRecord) -> Bool:
            owner = block.owner(self.edit.before.state)
            if owner is self.function:
                return TRUE if block is owner.regions[0][0] else unknown(BOOL, new_name())
            return unknown(BOOL, new_name()) & is_reached(owner.block)

        def values_after(frame: Frame, tree: Tree, ops: Sequence[OpRecord]) -> dict[Label, SSAValue]:
            names = {label: stand_in(label.type, label.name) for label in inputs}
            frame.define(list(names.values()), inputs.values())
            made = rebuild_ops((x for op in ops for x in tree.walk(op)), names)
            for op in ops:
                memory = Memory(is_unknown=True, tracks_frees=False) if op in self.known else frame.memory
                replace(frame, guard=is_reached(op.block), memory=memory).execute(made[op])
            return names

        old = values_after(
            first, self.edit.before, sorted([*self.old, *self.known], key=self.edit.weave.numbers.__getitem__)
        )
        inputs |= {label: first[old[label]] for op in self.known for label in op.results}
        new = values_after(later, self.edit.after, self.new)
        outputs = [Output(first[old[a]], later[new[b]], is_reached(block)) for a, b, block in self.uses]
        return question_about(first, later, outputs)


def windows_on(edit: Edit, function: OpRecord) -> Iterator[Window]:
    """Each wider than the last."""
    take_in_needed(edit, function)
    while True:
        yield (window := Window.on(edit, function))
        for depth in DEPTHS:
            if (wider := window.widened(depth)).known != window.known:
                yield (window := wider)
        try:
            if not take_in_more(edit, function):
                return
        except NoEncoding:
            return
