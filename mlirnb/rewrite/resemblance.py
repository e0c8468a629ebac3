"""What became of the ops that a step removed, where only their likeness to other ops tells."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

from mlirnb.ir.labels import Label
from mlirnb.ir.locations import given_places
from mlirnb.ir.records import OpRecord


def _places(op: OpRecord) -> list[Hashable]:
    """Two dumps have other lines, but may say the same in `loc(…)`."""
    said = tuple(given_places(op.location))
    places = [(op.position, said) if op.position else (), said]
    return [key for place in places if place for key in ((place, op.name), (place,))]


class Resemblance:
    """Finds, among the ops that a whole pass removed, the one that a new op was made from."""

    def __init__(self, removed: Sequence[OpRecord], state: int) -> None:
        self._by_place = {key: op for op in reversed(removed) for key in _places(op)}
        self._by_name: dict[str, list[OpRecord]] = defaultdict(list)
        for op in removed:
            self._by_name[op.name].append(op)
        gone = set(removed)
        self._outermost = [op for op in removed if op.parent(state - 1) not in gone]

    def by_location(self, op: OpRecord) -> OpRecord | None:
        keys = _places(op) if self._by_place else ()
        return next((self._by_place[key] for key in keys if key in self._by_place), None)

    def by_elimination(self, op: OpRecord) -> OpRecord | None:
        """The only one that is like it, or the only one at all."""
        alike = [other for other in self._by_name.get(op.name, ()) if other.properties == op.properties]
        return next((found[0] for found in (alike, self._outermost) if len(found) == 1), None)


def are_alike(one: OpRecord, other: OpRecord) -> bool:
    first, second = (
        (op.name, len(op.operands), [x.type for x in op.results], op.properties, op.attributes)
        for op in (one, other)
    )
    return first == second


def equivalents(
    replaced: Iterable[tuple[Label, Label]], definers: Mapping[Label, OpRecord], state: int
) -> dict[OpRecord, OpRecord]:
    """For each op that `state` has lost to an older one that computes the same, that older one."""
    found: dict[OpRecord, OpRecord] = {}
    for values in replaced:
        # A whole pass merges chains of ops at once, so their operands are compared in turn.
        pending, chain = [values], dict[OpRecord, OpRecord]()
        while pending:
            old, new = pending.pop()
            gone, survivor = definers.get(old), definers.get(new)
            if old is new or gone in chain or gone in found:
                continue
            if not (gone and survivor and gone.died == state and survivor.died > state):
                break
            is_folded = survivor.name == "arith.constant" and not chain
            if not (is_folded or are_alike(gone, survivor)):
                break
            chain[gone] = survivor
            pending += zip(gone.operands, survivor.operands)
        else:
            found |= chain
    return found
