"""A step as two small programs: the ops that it took away, and those that it made. All that they read is unknown.

If each op that stays gets operands that refine its old ones, and memory ends up alike, then the step is right
whatever those ops do.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from xdsl.dialects.builtin import ArrayAttr, SymbolRefAttr
from xdsl.ir import Attribute, SSAValue
from xdsl.traits import IsTerminator

from mlirnb.analysis.aliasing import NO_ALIAS, VIEWS
from mlirnb.debug.prove.edits import Edit, Tree, symbol_name
from mlirnb.dialects import CONSTANT_OPS
from mlirnb.ir.labels import Label, stand_in
from mlirnb.ir.records import BlockRecord, OpRecord, rebuild_ops
from mlirnb.ir.types import is_memref, is_tensor
from mlirnb.reference.ownership import ON_WHOLE_ALLOCATIONS
from mlirnb.smt.terms import BOOL, TRUE, Bool, new_name, unknown
from mlirnb.symbolic.frame import ENCODINGS, Frame
from mlirnb.symbolic.inputs import any_value
from mlirnb.symbolic.memory import Memory, Origin
from mlirnb.symbolic.questions import Output, Question, SymbolFinder, frames, question_about
from mlirnb.symbolic.runs import Run
from mlirnb.symbolic.values import NoEncoding

INERT = (
    "arith.",
    "math.",
    "index.",
    "ub.",
    "tensor.",
    "tosa.",
    "linalg.",
    "scf.",
    "affine.",
    "vector.",
    "cf.assert",
)
"""Unless they take a buffer, or print, these have no effect that another op could see."""
WITH_PLAIN_BODIES = (
    "func.func",
    "scf.",
    "affine.",
    "linalg.generic",
    "linalg.map",
    "linalg.reduce",
    "tensor.",
    "tosa.",
    "memref.alloca_scope",
    "stablehlo.",
)
"""An op in their regions means what it would mean anywhere."""
ALWAYS_KNOWN = {*CONSTANT_OPS, *VIEWS, "memref.transpose", "memref.get_global"}
SEE_LAYOUTS = {*ON_WHOLE_ALLOCATIONS, "memref.view", "builtin.unrealized_conversion_cast"} - {
    "memref.dealloc"
}
MOST_KNOWN = 200


def _has_buffers(op: OpRecord) -> bool:
    return any(is_memref(label.type) for label in (*op.operands, *op.results))


def _is_inert(tree: Tree, op: OpRecord) -> bool:
    return all(
        x.name.startswith(INERT) and x.name != "vector.print" and not _has_buffers(x) for x in tree.walk(op)
    )


def _stands_alone(tree: Tree, op: OpRecord) -> bool:
    parent = op.parent(tree.state)
    is_in_plain_body = parent is not None and parent.name.startswith(WITH_PLAIN_BODIES)
    is_terminator = op.op_type.has_trait(IsTerminator) or bool(op.successors)
    return is_in_plain_body and not is_terminator and op.name != "tensor.parallel_insert_slice"


def _ops_to_add(edit: Edit, function: OpRecord) -> Iterator[OpRecord]:
    """Without which the changed ones cannot be judged."""
    own = [(tree, op) for tree, op in edit.all_outermost() if _is_in(edit, tree, op, function)]
    yield from (next(tree.ancestors(op)) for tree, op in own if not _stands_alone(tree, op))
    acting = [(tree, op) for tree, op in own if not _is_inert(tree, op)]
    if len({op.block for _, op in acting}) > 1:
        yield max((list(tree.ancestors(op)) for tree, op in acting), key=len)[0]
    elif acting:
        places = [edit.weave.numbers[op] for _, op in acting]
        for op in edit.before.blocks[acting[0][1].block]:
            is_between = min(places) < edit.weave.numbers[op] < max(places)
            if is_between and op not in edit.changed and _may_see_memory(edit, op):
                yield op


def _may_see_memory(edit: Edit, op: OpRecord) -> bool:
    reads_tensors = any(is_tensor(label.type) for inner in edit.before.walk(op) for label in inner.operands)
    return not _is_inert(edit.before, op) or (reads_tensors and edit.has_bridges)


def _is_in(edit: Edit, tree: Tree, op: OpRecord, function: OpRecord) -> bool:
    return tree.function_of(op) is (function if tree is edit.before else edit.later(function))


def close(edit: Edit, function: OpRecord) -> None:
    while added := list(_ops_to_add(edit, function)):
        if any(op.name == "func.func" for op in added):
            raise NoEncoding("it changes the function as a whole")
        for op in added:
            edit.count_as_changed(op)


def take_in_users(edit: Edit, function: OpRecord) -> bool:
    """Counts the ops that got other operands as changed too. Gives whether there were any."""
    kept = (op for op, later in edit.kept(function) if op.operands != later.operands)
    users = [op for op in kept if op.name in ENCODINGS and _stands_alone(edit.before, op)]
    for user in users:
        edit.count_as_changed(user)
    close(edit, function)
    return bool(users)


def take_in_parents(edit: Edit, function: OpRecord) -> bool:
    """Counts the ops around the changed ones as changed too. Gives whether there were any."""
    inner = [(tree, op) for tree, op in edit.all_outermost() if _is_in(edit, tree, op, function)]
    parents = [parent for tree, op in inner if (parent := next(tree.ancestors(op))).name != "func.func"]
    for parent in parents:
        edit.count_as_changed(parent)
    close(edit, function)
    return bool(parents)


def changed_functions(edit: Edit) -> list[OpRecord]:
    """As they were. Outside them, it may only add symbols and erase private ones."""
    functions: dict[OpRecord, None] = {}
    earlier = {new: old for old, new in edit.revisions.items()}
    names: list[str | None] = []
    for tree, op in [*edit.all_outermost(), *((edit.before, op) for op in edit.revisions)]:
        if function := tree.function_of(op):
            functions[earlier.get(function, function)] = None
        elif op not in edit.revisions or op.operands:
            is_private = getattr(op.properties.get("sym_visibility"), "data", "") == "private"
            names.append(symbol_name(op) if is_private or tree is edit.after else None)
    if None in names or len(set(names)) < len(names):
        raise NoEncoding("it changes the blocks, the type or the attributes of a function, or a global")
    return list(functions)


def _inputs(tree: Tree, ops: Iterable[OpRecord]) -> dict[Label, None]:
    inside = [x for op in ops for x in tree.walk(op)]
    blocks = (block for op in inside for region in op.regions for block in region)
    defined = {*(x for op in inside for x in op.results), *(x for block in blocks for x in block.arguments)}
    return {x: None for op in inside for x in op.operands if x not in defined}


@dataclass(frozen=True)
class Window:
    edit: Edit
    function: OpRecord
    """As it was."""
    old: Sequence[OpRecord]
    new: Sequence[OpRecord]
    uses: Sequence[tuple[Label, Label, BlockRecord | None]]
    """An operand of a kept op, before and after, and where that op is."""
    symbols: tuple[SymbolFinder, SymbolFinder]
    known: frozenset[OpRecord] = frozenset()
    """The kept ops whose results are not left unknown."""

    @staticmethod
    def on(edit: Edit, function: OpRecord, symbols: tuple[SymbolFinder, SymbolFinder]) -> Window:
        old, new = (
            [op for op in edit.outermost(x) if _is_in(edit, x, op, function)]
            for x in (edit.before, edit.after)
        )
        made = {label for op in (*old, *new) for label in op.results}
        uses = {
            (a, b, op.block): None
            for op, revised in edit.kept(function)
            for a, b in zip(op.operands, revised.operands)
            if a is not b or a in made
        }
        return Window(edit, function, old, new, list(uses), symbols).widened(0)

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
        definers = {tree.definers[label] for label in self.unknowns if label in tree.definers}
        wanted = {
            op
            for op in definers
            if op.name in ALWAYS_KNOWN or (depth > 0 and _is_inert(tree, op))
            if op.name in ENCODINGS and self.edit.changed.isdisjoint(tree.walk(op))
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
        for op in (*self.edit.before.ops, *self.edit.after.ops) if has_buffers else ():
            if op.name in SEE_LAYOUTS and _has_buffers(op):
                raise NoEncoding(f"buffers have no encoding in a program with a {op.name}")

    def _origin(self, label: Label) -> Origin:
        arguments = self.function.regions[0][0].arguments
        if label in arguments:
            entries = self.function.properties.get("arg_attrs")
            is_marked = (
                isinstance(entries, ArrayAttr) and NO_ALIAS in entries.data[arguments.index(label)].data
            )
            return "noalias" if is_marked else "argument"
        definer = self.edit.before.definers.get(label)
        return "allocation" if definer and definer.name in ("memref.alloc", "memref.alloca") else "unknown"

    def _may_be_poison(self, label: Label) -> bool:
        """Nobody can pass poison from outside. That is looked into only once the window has been widened."""
        if label not in self.function.regions[0][0].arguments or all(
            op.name in ALWAYS_KNOWN for op in self.known
        ):
            return True
        used = (x for op in self.edit.before.ops for x in (op.properties | op.attributes).values())
        return any(
            isinstance(x, SymbolRefAttr) and x.root_reference.data == symbol_name(self.function) for x in used
        )

    def question(self, run: Run) -> Question:
        self._require_plain_memory()
        first, later = frames(run, *self.symbols)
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
                memory = Memory(is_unknown=True) if op in self.known else frame.memory
                replace(frame, guard=is_reached(op.block), memory=memory).execute(made[op])
            return names

        old = values_after(
            first, self.edit.before, sorted([*self.old, *self.known], key=self.edit.weave.numbers.__getitem__)
        )
        inputs |= {label: first[old[label]] for op in self.known for label in op.results}
        new = values_after(later, self.edit.after, self.new)
        outputs = [Output(first[old[a]], later[new[b]], is_reached(block)) for a, b, block in self.uses]
        return question_about(first, later, outputs)
