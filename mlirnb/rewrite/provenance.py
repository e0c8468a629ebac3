"""Works out, for each op that a step makes, the ops that it was made from.

As in MLIR, locations carry that. Here each live op has a location object of its own, equal to the one that it had.
`op.clone()` and `location=op.location` pass on that very object, so it tells whose copy a new op is.
"""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from typing import Any

from xdsl.dialects.builtin import UnknownLoc
from xdsl.ir import Attribute

from mlirnb.ir.labels import Label, label_of
from mlirnb.ir.location_parts import parts_of
from mlirnb.ir.records import NEVER, OpRecord
from mlirnb.ir.tracker import Edits, Node, StateDifference, Tracker
from mlirnb.ir.verifier import is_isolated
from mlirnb.rewrite.resemblance import Resemblance, are_alike, equivalents

Origins = dict[OpRecord, list[OpRecord]]
"""For each op that a step made or revised. The first of the list is its `origin`."""
Replaced = list[tuple[Label, Label]]

BRIDGES = ("cast", ".to_tensor", ".to_buffer")
"""Ops whose names end so only change a value's type. What sees through one takes over none of its work."""


class ProvenanceRecorder:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._owners: dict[int, tuple[Attribute, OpRecord]] = {}
        """By a location's identity. Holding the location keeps that from being reused."""
        self._definers: dict[Label, OpRecord] = {}
        for node in tracker.initial.placed:
            op, holder = node.record, node.parent
            if holder and not is_isolated(holder.op) and _is_unknown(op) and not _is_unknown(holder.record):
                # It went without saying, as the body of a named linalg op does, so it is part of the op around it.
                op.origin = holder.record
                op.location = holder.record.location
                op.inherited = holder.record.sources()
            self.remember(node)

    def extend(self, change: StateDifference, edits: Edits, matched: OpRecord) -> None:
        """`matched` is the module if the step is a whole pass, or was made by another tool."""
        state, nodes = self._tracker.state, [*change.placed, *change.revised]
        for op in edits.remade:
            self._tracker.nodes[op].record.is_revision = False
        replaced = self._replaced_values(change, edits)
        origins = self._origins(change, edits, matched, replaced)
        self._add_absorbed(origins, edits, matched)
        self._add_holders(origins)
        self._add_overwritten(origins, edits)
        self._add_bypassed(origins, matched)
        for gone, survivor in equivalents(replaced, self._definers, state).items():
            survivor.merged += (gone,)
        for op, own in origins.items():
            self._descend(op, own, matched)
        for node in nodes:
            self.remember(node)

    def _origins(
        self, change: StateDifference, edits: Edits, matched: OpRecord, replaced: Replaced
    ) -> Origins:
        """By an op's location, or else by the op whose place it takes."""
        state, nodes = self._tracker.state, [*change.placed, *change.revised]
        kept = {node.record.origin for node in nodes if node.record.is_revision}
        ended = [*(node.record for node in change.removed), *(node.record.origin for node in change.revised)]
        removed = Resemblance([op for op in ended if op and op not in kept and _is_module(matched)], state)
        ousted = {new: op for old, new in replaced if (op := self._definers.get(old)) and op.died == state}

        def of_new(node: Node) -> list[OpRecord]:
            op, others = node.record, edits.derived.get(node.op, ())
            # An op without a location was given that of `matched`, whose parts tell of an earlier step.
            locations = (x.location for x in (node.op, *others) if x.location is not matched.location)
            if named := self._owners_of(locations):
                # Another tool names an op of its input, which an earlier step of its pass may have rewritten.
                later = removed.by_location(op) if named[0].died < state else None
                return [later] if later and later.position == op.position else named
            replaces = next(filter(None, map(ousted.get, op.results)), None)
            return [removed.by_location(op) or replaces or removed.by_elimination(op) or matched]

        origins: Origins = {}
        for node in nodes:
            op = node.record
            origins[op] = [op.origin] if op.is_revision and op.origin else of_new(node)
        return origins

    def _add_absorbed(self, origins: Origins, edits: Edits, matched: OpRecord) -> None:
        absorbed = [op for op in self._owners_of(op.location for op in edits.absorbed) if op is not matched]
        for own in origins.values():
            if own[0] is matched:
                own += absorbed
        if matched.died == NEVER:
            matched.merged += tuple(op for op in absorbed if op.died != NEVER)

    def _add_holders(self, origins: Origins) -> None:
        """An op that takes in the body of another of its kind is made of that one too, as in a fusion."""
        state = self._tracker.state
        for op, (origin, *_) in origins.items():
            holder, former = op.parent(state), origin.parent(state - 1)
            if holder in origins and former and former.name == holder.name and former.died == state:
                origins[holder].append(former)

    def _add_overwritten(self, origins: Origins, edits: Edits) -> None:
        """An op that now stands for another still stands for itself too, if it keeps some body or is a duplicate."""
        for op in edits.remade:
            node = self._tracker.nodes[op]
            earlier, own = node.record.origin, origins[node.record]
            keeps_body = any(inner.record not in origins for inner in node.children)
            if earlier and (
                keeps_body or (are_alike(earlier, own[0]) and earlier.operands == own[0].operands)
            ):
                own.append(earlier)

    def _add_bypassed(self, origins: Origins, matched: OpRecord) -> None:
        """An op that uses what another used, in place of its result, does its work: an fma does a multiplication's."""
        continued = {own[0] for own in origins.values()}
        for op, own in origins.items():
            if op.is_revision and own[0] is not matched and not (op.regions and _is_module(matched)):
                continue  # It only uses the replacement of some other op.
            makers = (self._definers.get(value) for value in own[0].operands if value not in op.operands)
            own += (
                maker
                for maker in makers
                if maker
                and maker not in continued
                and not maker.name.endswith(BRIDGES)
                and not set(maker.operands).isdisjoint(op.operands)
            )

    def _owners_of(self, locations: Iterable[Any], depth: int = 2) -> list[OpRecord]:
        """A pattern may put those of several ops together: fused, or one at the call site of another."""
        found: list[OpRecord] = []
        for location in locations:
            if id(location) in self._owners:
                found.append(self._owners[id(location)][1])
            elif depth:
                found += self._owners_of(parts_of(location), depth - 1)
        return found

    def _replaced_values(self, change: StateDifference, edits: Edits) -> Replaced:
        """Those that the rewriter was told of, and those that show in the operands of their users."""
        pairs = [(label_of(old), label_of(new)) for old, new in edits.replaced.items()]
        for op in (node.record for node in change.revised):
            if op.origin and len(op.origin.operands) == len(op.operands):
                pairs += zip(op.origin.operands, op.operands)
        return [(old, new) for old, new in dict.fromkeys(pairs) if old and new]

    def _descend(self, op: OpRecord, origins: list[OpRecord], matched: OpRecord) -> None:
        origin, *others = dict.fromkeys(origins)
        op.origin, op.other_origins, op.merged = origin, tuple(others), ()
        op.inherited = origin.sources(op.born - 1)
        if others:
            more = (source for other in others for source in other.sources(op.born - 1))
            op.inherited = tuple(dict.fromkeys((*op.inherited, *more)))
        if id(op.location) in self._owners or op.location is matched.location or _is_unknown(op):
            op.location = origin.location

    def remember(self, node: Node) -> None:
        op = node.record
        if not (op.is_revision and self._owners_of([node.op.location]) == [op.origin]):
            node.op.location = copy(op.location)
        self._owners[id(node.op.location)] = node.op.location, op
        self._definers.update(dict.fromkeys(op.results, op))


def _is_module(op: OpRecord) -> bool:
    return op.block is None


def _is_unknown(op: OpRecord) -> bool:
    return isinstance(op.location, UnknownLoc)
