"""Follows a module as it is edited: names what is new, verifies what was touched, and says what changed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from xdsl.dialects.builtin import FloatAttr, IntegerAttr, ModuleOp, StringAttr, SymbolRefAttr, UnknownLoc
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.traits import IsTerminator

from mlirnb.ir.blocks import Dominance
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.labels import Label, label_of, set_label
from mlirnb.ir.namer import Namer, name_blocks
from mlirnb.ir.names import block_name, op_name
from mlirnb.ir.records import BlockRecord, OpRecord
from mlirnb.ir.user_code import is_users
from mlirnb.ir.verifier import InvalidOp, Verifier, is_isolated, referenced_symbol

SPACING = 2**256
"""Between the order keys of neighbours: room to insert many ops before a block is renumbered."""
SELF_CONTAINED = ("arith.", "math.", "tensor.", "vector.")


@dataclass(eq=False, slots=True)
class Node:
    """What is known of a live op, as of the last settled state."""

    op: Operation
    record: OpRecord
    parent: Node | None
    block: Block | None
    order: int
    structure: tuple[object, ...]
    namer: Namer
    """Names the values inside this op."""
    children: dict[Node, None] = field(default_factory=dict)


@dataclass
class Edits:
    """Hints of where a module was edited. Dictionaries serve as ordered sets."""

    moved: dict[Operation, None] = field(default_factory=dict)
    """Inserted, erased or moved."""
    modified: dict[Operation, None] = field(default_factory=dict)
    replaced: dict[SSAValue, SSAValue] = field(default_factory=dict)
    derived: dict[Operation, Sequence[Operation]] = field(default_factory=dict)
    """For a new op, the ops that it was made from."""
    absorbed: list[Operation] = field(default_factory=list)
    """Ops whose work goes into the op that is being rewritten, or into what replaces it."""
    remade: dict[Operation, None] = field(default_factory=dict)
    """Ops that stay in place, but now stand for another op that reads the same."""

    def __bool__(self) -> bool:
        return bool(self.moved or self.modified)


@dataclass
class StateDifference:
    """The difference between two states. An op that moved is both removed and placed."""

    removed: list[Node] = field(default_factory=list)
    placed: list[Node] = field(default_factory=list)
    """In the order of their text."""
    revised: list[Node] = field(default_factory=list)
    rewired: list[Node] = field(default_factory=list)
    """Ops that read as before, though a value that they use may now come from another op."""

    def __bool__(self) -> bool:
        return bool(self.removed or self.placed or self.revised)


def _shorthand_of(op: Operation) -> Callable[[Operation], object] | None:
    return DECLARATIONS[op.name].shorthand if op.name in DECLARATIONS else None


def _structure(op: Operation) -> tuple[object, ...]:
    if not op.regions:
        return tuple(op.results)
    blocks = [block for region in op.regions for block in region.blocks]
    structure = (*op.results, *((block.parent, block, *block.args) for block in blocks))
    if shorthand := _shorthand_of(op):
        return *structure, shorthand(op)
    if not is_users(type(op)):
        return structure
    # Its syntax may leave out a block that is empty, or that holds only a terminator.
    return *structure, *((block.is_empty, block.first_op is block.last_op) for block in blocks)


def _labels(values: Iterable[SSAValue]) -> tuple[Label, ...]:
    # A value without a label is outside the module. The verifier reports its use.
    return tuple([label_of(value) or Label("?", value.type) for value in values])


def _symbol(record: OpRecord) -> str | None:
    name = record.properties.get("sym_name")
    if name is None and record.attributes and is_users(record.op_type):
        name = record.attributes.get("sym_name")
    return name.data if isinstance(name, StringAttr) else None


def _used_symbols(record: OpRecord) -> set[str]:
    if is_users(record.op_type):
        entries = (*record.properties.values(), *record.attributes.values())
        return {entry.root_reference.data for entry in entries if isinstance(entry, SymbolRefAttr)}
    name = referenced_symbol(record.name, record.properties)
    return {name} if name else set()


def _scalar_constant(record: OpRecord) -> Attribute | None:
    value = record.properties.get("value") if record.name == "arith.constant" else None
    return value if isinstance(value, (IntegerAttr, FloatAttr)) else None


def _changes_control_flow(change: StateDifference) -> bool:
    """Whether a branch, or an op of several blocks, came or went. Only that changes which block dominates which."""
    moved = (node.record for node in (*change.removed, *change.placed))
    revised = (node.record for node in change.revised)
    return any(op.successors or any(len(region) > 1 for region in op.regions) for op in moved) or any(
        op.origin and op.origin.successors != op.successors for op in revised
    )


def _only_moved(node: Node) -> bool:
    """As a loop's body does when the loop is made anew. These ops have no rules about where they stand."""
    new, old = node.record, node.record.origin
    if not new.is_revision or old is None or not new.name.startswith(SELF_CONTAINED):
        return False
    if new.regions or not new.results or node.op.next_op is None:
        return False
    return all(
        [label.type for label in now] == [label.type for label in before]
        for now, before in ((new.operands, old.operands), (new.results, old.results))
    ) and (new.properties, new.attributes) == (old.properties, old.attributes)


class Tracker:
    def __init__(self, module: ModuleOp) -> None:
        self.module, self.state = module, 0
        self.nodes: dict[Operation, Node] = {}
        self.symbols: dict[tuple[Block, str], Operation] = {}
        self.constants: dict[tuple[Block, Attribute], dict[Node, None]] = {}
        """The scalar constants of each block, by value."""
        self.symbol_users: dict[str | None, dict[Node, None]] = {}
        self._symbol_suffixes: dict[tuple[Block, str], int] = {}
        self._claimed: dict[Label, Region] = {}
        self._blocks: dict[Block, BlockRecord] = {}
        self._earlier: dict[Operation, Node] = {}
        self._root: OpRecord | None = None
        self._dominance = Dominance()
        self.initial = StateDifference()
        self._place(module, None, 0, self.initial, region_is_new=True)
        self._wire(self.initial.placed)

    def settle(self, edits: Edits, root: OpRecord | None) -> StateDifference:
        """Catches up with `edits`, made while rewriting `root`. They count as a new state if they change anything."""
        change, self._root = StateDifference(), root
        self.state += 1
        reshaped = [
            op
            for op in (*edits.modified, *self._sensitive_holders((*edits.moved, *edits.modified)))
            if op in self.nodes and self.nodes[op].structure != _structure(op)
        ]
        for op in (*edits.moved, *reshaped):
            if node := self.nodes.get(op):
                self._remove(node, change)
        self._earlier = {node.op: node for node in change.removed}
        for old, new in edits.replaced.items():
            if (label := label_of(old)) and not label_of(new) and not self._holds(old):
                set_label(new, label)
        for op in (*edits.moved, *self._earlier):
            if op not in self.nodes and self._is_attached(op):
                self._place_run(op, change)
        self._wire(change.placed)
        moved = (node.op for node in change.placed if node.record.is_revision)
        users = (use.operation for op in moved for result in op.results for use in result.uses)
        for op in dict.fromkeys((*edits.modified, *users, *edits.remade)):
            if (node := self.nodes.get(op)) and node.record.born < self.state:
                if op in edits.remade or self._differs(node):
                    self._revise(node)
                    change.revised.append(node)
                else:
                    change.rewired.append(node)
        if _changes_control_flow(change):
            self._dominance = Dominance()
        if not change:
            self.state -= 1
        return change

    def verify(self, change: StateDifference) -> None:
        """Raises `InvalidOp`, given that the state before `change` was valid."""
        carried_along = dict.fromkeys(filter(_only_moved, change.placed))
        touched = [node.op for node in (*change.placed, *change.revised) if node not in carried_along]
        # A branch that only got other operands ends its block as before.
        revised = (node for node in change.revised if not node.op.successors)
        ends = (node for node in (*change.removed, *change.placed, *revised) if node.op.next_op is None)
        for node in ends:
            # The op that holds a block has rules about how the block ends.
            if node.parent and node.parent.op in self.nodes and node.op.has_trait(IsTerminator):
                touched.append(node.parent.op)
            elif node.op.prev_op is not None and node.op in self.nodes:
                touched.append(node.op.prev_op)
        for node in (*change.removed, *change.revised):
            touched += (user.op for user in self.symbol_users.get(_symbol(node.record), ()))
        verifier = Verifier(self.precedes, self.symbols, self._dominance)
        for node in (*change.rewired, *carried_along):
            verifier.verify_operands(node.op)
        for op in sorted(dict.fromkeys(touched), key=lambda op: bool(op.regions)):
            node = self.nodes[op]
            if (name := _symbol(node.record)) and node.block and self.symbols[node.block, name] is not op:
                raise InvalidOp(op, f"the symbol @{name} is already defined")
            verifier.verify(op)

    def is_valid(self) -> bool:
        try:
            self.verify(StateDifference(revised=list(self.nodes.values())))
        except InvalidOp:
            return False
        return True

    def audit(self, scope: Operation) -> Edits:
        """Finds the edits at and inside `scope` that nobody reported."""
        edits = Edits()
        if node := self.nodes.get(scope):
            edits.moved = {old.op: None for old in self._subtree(node) if not self._is_in_place(old)}
        if not self._is_attached(scope):
            return edits
        for op in scope.walk():
            if (node := self.nodes.get(op)) is None:
                edits.moved[op] = None
            elif node.structure != _structure(op) or self._differs(node):
                edits.modified[op] = None
        return edits

    def precedes(self, first: Operation, second: Operation) -> bool:
        """For two ops of one block."""
        return self.nodes[first].order < self.nodes[second].order

    def fresh_symbol(self, table: Block, wanted: str) -> str:
        """The search goes on where the last one for this name stopped."""
        number = self._symbol_suffixes.get((table, wanted), 0)
        while (table, name := f"{wanted}_{number}" if number else wanted) in self.symbols:
            number += 1
        self._symbol_suffixes[table, wanted] = number
        return name

    def _sensitive_holders(self, edited: Iterable[Operation]) -> Iterator[Operation]:
        """The ops that hold or held these, and whose own text may depend on what they hold."""
        for op in edited:
            node = self.nodes.get(op)
            former = node.parent.op if node and node.parent else None
            holders = filter(None, (former, op.parent_op()))
            yield from (holder for holder in holders if is_users(type(holder)) or _shorthand_of(holder))

    def _subtree(self, node: Node) -> Iterator[Node]:
        yield node
        for child in node.children:
            yield from self._subtree(child)

    def _is_in_place(self, node: Node) -> bool:
        if node.op.parent is not node.block or not self._is_attached(node.op):
            return False
        before = node.op.prev_op
        while before is not None and (before not in self.nodes or self.nodes[before].block is not node.block):
            before = before.prev_op
        if before is not None and self.nodes[before].order > node.order:
            # Which of the two moved is unknown, so the op that holds them counts as reshaped.
            assert node.parent
            node.parent.structure = ("reordered",)
        return True

    def _is_attached(self, op: Operation | None) -> bool:
        while op is not None and op is not self.module:
            op = op.parent_op()
        return op is not None

    def _holds(self, value: SSAValue) -> bool:
        owner = value.owner
        if isinstance(owner, Block):
            return value in owner.args and self._is_attached(owner.parent_op())
        return value in owner.results and self._is_attached(owner)

    def _remove(self, top: Node, change: StateDifference) -> None:
        if top.parent:
            del top.parent.children[top]
        for node in self._subtree(top):
            del self.nodes[node.op]
            node.record.died = self.state
            change.removed.append(node)
            if node.parent and node.block:
                node.parent.namer.release(node.record.results)
                self._unregister(node)
            for region in node.record.regions:
                for block in region:
                    node.namer.release(block.arguments)

    def _place_run(self, op: Operation, change: StateDifference) -> None:
        """Places the run of unknown ops that includes `op`, or the outermost unknown op around it."""
        while (holder := op.parent_op()) is not None and holder not in self.nodes:
            op = holder
        if holder is None:
            return self._place(op, None, 0, change, region_is_new=True)
        while op.prev_op is not None and op.prev_op not in self.nodes:
            op = op.prev_op
        run = [op]
        while (following := run[-1].next_op) is not None and following not in self.nodes:
            run.append(following)
        for member, order in zip(run, self._orders(run)):
            self._place(member, self.nodes[holder], order, change, region_is_new=False)
        return None

    def _orders(self, run: list[Operation]) -> range:
        before, after = run[0].prev_op, run[-1].next_op
        room = SPACING * (len(run) + 1)
        if before is None:
            high = 0 if after is None else self.nodes[after].order
            low = high - room
        else:
            low = self.nodes[before].order
            high = low + room if after is None else self.nodes[after].order
        if step := (high - low) // (len(run) + 1):
            return range(low + step, high, step)
        assert run[0].parent
        for position, op in enumerate(run[0].parent.ops):
            if op in self.nodes:
                self.nodes[op].order = position * SPACING
        return self._orders(run)

    def _place(
        self, op: Operation, parent: Node | None, order: int, change: StateDifference, *, region_is_new: bool
    ) -> None:
        earlier = self._earlier.get(op)
        if (
            self._root
            and isinstance(op.location, UnknownLoc)
            and not isinstance(self._root.location, UnknownLoc)
        ):
            op.location = self._root.location
        # Only the functions of a module start afresh. Further in, a name from outside could not be used again.
        is_function = parent and is_isolated(op) and isinstance(parent.op, ModuleOp)
        namer = parent.namer if parent and not is_function else Namer(op, self._claimed)
        region = op.parent_region()
        results = (
            [parent.namer.claim(r, region, region_is_new) for r in op.results] if parent and region else []
        )
        regions = []
        for region in op.regions:
            name_blocks(region)
            for block in region.blocks:
                arguments = tuple(namer.claim(argument, region, True) for argument in block.args)
                locations = tuple(argument.location for argument in block.args)
                self._blocks[block] = BlockRecord(block_name(block), arguments, locations)
            regions.append(tuple(self._blocks[block] for block in region.blocks))
        record = OpRecord(
            op_name(op),
            type(op),
            (),
            tuple(results),
            op.properties.copy(),
            op.attributes.copy(),
            op.location,
            tuple(regions),
            tuple(self._blocks[block] for block in op.successors if block in self._blocks),
            op.parent and self._blocks[op.parent],
            self.state,
            earlier.record if earlier else self._root,
            is_revision=earlier is not None,
        )
        self.nodes[op] = node = Node(op, record, parent, op.parent, order, _structure(op), namer)
        self._register(node)
        change.placed.append(node)
        if parent:
            parent.children[node] = None
        for region in op.regions:
            for block in region.blocks:
                for position, inner in enumerate(block.ops):
                    if known := self.nodes.get(inner):
                        self._remove(known, change)
                        self._earlier[inner] = known
                    self._place(inner, node, position * SPACING, change, region_is_new=True)

    def _register(self, node: Node) -> None:
        for region in node.record.regions:
            for block in region:
                block.owners.append(node.record)
        if node.block and (name := _symbol(node.record)):
            self.symbols.setdefault((node.block, name), node.op)
        for name in _used_symbols(node.record):
            self.symbol_users.setdefault(name, {})[node] = None
        if node.block and (value := _scalar_constant(node.record)) is not None:
            self.constants.setdefault((node.block, value), {})[node] = None

    def _unregister(self, node: Node) -> None:
        if node.block and (name := _symbol(node.record)) and self.symbols.get((node.block, name)) is node.op:
            del self.symbols[node.block, name]
        for name in _used_symbols(node.record):
            del self.symbol_users[name][node]
        if node.block and (value := _scalar_constant(node.record)) is not None:
            del self.constants[node.block, value][node]

    def _wire(self, placed: list[Node]) -> None:
        """Operands are recorded last, when every value has its name."""
        for node in placed:
            node.record.operands = _labels(node.op.operands)

    def _differs(self, node: Node) -> bool:
        op, record = node.op, node.record
        successors = tuple(self._blocks.get(block) for block in op.successors)
        now = (_labels(op.operands), op.properties, op.attributes, successors)
        return now != (record.operands, record.properties, record.attributes, record.successors)

    def _revise(self, node: Node) -> None:
        op, old = node.op, node.record
        self._unregister(node)
        node.record = replace(
            old,
            operands=_labels(op.operands),
            properties=op.properties.copy(),
            attributes=op.attributes.copy(),
            location=op.location,
            successors=tuple(self._blocks[block] for block in op.successors if block in self._blocks),
            born=self.state,
            origin=old,
            is_revision=True,
        )
        old.died = self.state
        self._register(node)
