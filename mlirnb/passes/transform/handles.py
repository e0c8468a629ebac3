"""What the values of a script hold, kept up to date while the payload is rewritten."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.ir.labels import Label, label_of
from mlirnb.ir.names import op_name
from mlirnb.ir.records import OpRecord
from mlirnb.ir.tracker import Edits, Node, StateDifference, Tracker
from mlirnb.rewrite.scripts import Binding, ScriptPlace


@dataclass(eq=False)
class Tracked:
    """An op of the payload, and then whatever op of its kind replaces it."""

    op: Operation | None
    versions: list[OpRecord]


Entity = Operation | SSAValue | Attribute
"""What a handle can hold: an op or a value of the payload, or a parameter."""
Item = Tracked | SSAValue | Attribute


@dataclass(frozen=True)
class Consumption:
    place: ScriptPlace
    handle: SSAValue
    op: OpRecord | None
    """The op of the payload that was given up."""


@dataclass(eq=False)
class LiveHandle:
    items: Sequence[Item]
    binding: Binding
    consumption: Consumption | None = None


@dataclass
class Handles:
    tracker: Tracker
    _handles: dict[SSAValue, LiveHandle] = field(default_factory=dict)
    _tracked: dict[Operation, list[Tracked]] = field(default_factory=dict)
    _holders: dict[Item, dict[LiveHandle, None]] = field(default_factory=dict)

    def __getitem__(self, value: SSAValue) -> LiveHandle:
        return self._handles[value]

    def track(self, entity: Entity | Tracked) -> Item:
        return self.follower_of(entity) if isinstance(entity, Operation) else entity

    def follower_of(self, op: Operation) -> Tracked:
        if op not in self.tracker.nodes:
            return Tracked(None, [])
        if op not in self._tracked:
            self._tracked[op] = [Tracked(op, [self.tracker.nodes[op].record])]
        return self._tracked[op][0]

    def followers(self, op: Operation) -> list[Tracked]:
        return self._tracked.get(op, [])

    def entities(self, items: Iterable[Item]) -> list[Entity]:
        """Leaves out what has been erased."""
        now = (item.op if isinstance(item, Tracked) else item for item in items)
        return [
            entity
            for entity in now
            if entity is not None
            and (not isinstance(entity, SSAValue) or maker_of(entity) in self.tracker.nodes)
        ]

    def bind(self, value: SSAValue, entities: Iterable[Entity | Tracked], moment: int) -> Binding:
        items = list(map(self.track, entities))
        binding = Binding(_label(value), moment, self.tracker.state, list(map(_recorded, items)))
        self._handles[value] = handle = LiveHandle(items, binding)
        for item in items:
            if not isinstance(item, Attribute):
                self._holders.setdefault(item, {})[handle] = None
        return binding

    def release(self, values: Iterable[SSAValue]) -> None:
        """For the values of a block that has ended."""
        for value in values:
            if handle := self._handles.pop(value, None):
                for item in handle.items:
                    if not isinstance(item, Attribute):
                        self._holders.get(item, {}).pop(handle, None)

    def consume(self, value: SSAValue, place: ScriptPlace) -> None:
        """Its ops may be erased, with all that is in them. So no handle to any of that may be used again."""
        for entity in self.entities(self[value].items):
            if not isinstance(entity, Attribute) and (op := maker_of(entity)):
                consumption = Consumption(place, value, self.tracker.nodes[op].record)
                for item in self._items_in(op):
                    for handle in self._holders.pop(item, ()):
                        _invalidate(handle, consumption)
        _invalidate(self[value], Consumption(place, value, None))

    def _items_in(self, op: Operation) -> Iterator[Item]:
        for inner in op.walk():
            yield from self.followers(inner)
            yield from inner.results
            yield from (x for region in inner.regions for block in region.blocks for x in block.args)

    def follow(self, change: StateDifference, edits: Edits) -> None:
        """Catches up with a step."""
        nodes = self.tracker.nodes
        for node in (*change.removed, *change.revised):
            if followers := self._tracked.pop(node.op, None):
                successor = node.op if node.op in nodes else self._replacement(node, change, edits)
                for tracked in followers:
                    tracked.op = successor
                    if successor is not None:
                        tracked.versions.append(nodes[successor].record)
                        self._tracked.setdefault(successor, []).append(tracked)

    def _replacement(self, old: Node, change: StateDifference, edits: Edits) -> Operation | None:
        """The op of the same kind that now gives its results, or else the only new one in its block."""
        values = [_through_casts(edits.replaced[x], old) for x in old.op.results if x in edits.replaced]
        makers = {x.owner for x in values if isinstance(x.owner, Operation) and x.owner in self.tracker.nodes}
        alike = [op for op in makers if op_name(op) == old.record.name]
        if len(makers) == len(alike) == 1:
            return alike[0]
        if old.op.results and not old.op.regions:
            return None
        new = (node for node in change.placed if node.block is old.block and not node.record.is_revision)
        alike = [node.op for node in new if node.record.name == old.record.name]
        return alike[0] if len(alike) == 1 else None


def maker_of(entity: Operation | SSAValue) -> Operation | None:
    """For a block's argument, that is the op that holds the block."""
    owner = entity if isinstance(entity, Operation) else entity.owner
    return owner if isinstance(owner, Operation) else owner.parent_op()


def _through_casts(value: SSAValue, old: Node) -> SSAValue:
    while isinstance(cast := value.owner, Operation) and cast.name != old.record.name:
        if not cast.name.endswith("cast") or len(cast.operands) != 1:
            break
        value = cast.operands[0]
    return value


def _label(value: SSAValue) -> Label:
    return label_of(value) or Label("?", value.type)


def _recorded(item: Item) -> list[OpRecord] | Label | Attribute:
    if isinstance(item, Tracked):
        return item.versions
    return _label(item) if isinstance(item, SSAValue) else item


def _invalidate(handle: LiveHandle, consumption: Consumption) -> None:
    if handle.consumption is None:
        handle.consumption, handle.binding.consumer = consumption, consumption.place
