"""An op's operands, results and regions, by the names that its row gives them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import DenseArrayBase
from xdsl.ir import Block, Operation, Region, SSAValue

from mlirnb.ir.declaring.declaration import DECLARATIONS, SEGMENTS, Declaration
from mlirnb.ir.declaring.signature import RegionSlot, Slot
from mlirnb.ir.integer_arrays import entries_of
from mlirnb.ir.rules import require
from mlirnb.support.errors import counted


def _split(slots: Sequence[Slot], values: Sequence[Any], sizes: Sequence[int], what: str) -> dict[str, Any]:
    fits = sum(sizes) == len(values) and len(sizes) == len(slots)
    groups, start = {}, 0
    for slot, size in zip(slots, sizes):
        fits &= size == 1 or (size == 0 and slot.count != "") or (size > 1 and slot.count == "*")
        groups[slot.name] = values[start : start + size]
        start += size
    if not fits:
        wanted = ", ".join(slot.name + {"*": "…", "?": "?", "": ""}[slot.count] for slot in slots)
        require(False, f"it has {counted(len(values), what)}, which does not fit ({wanted})")
    return groups


def _sizes(slots: Sequence[Slot], total: int) -> list[int]:
    """The slots that vary share what the others leave."""
    varying = len([slot for slot in slots if slot.count])
    return [(total - len(slots) + varying) // varying if slot.count else 1 for slot in slots]


class Adaptor(dict[str, Sequence[SSAValue]]):
    """An op's operands and results, by the names of their slots."""

    def __init__(self, declaration: Declaration, op: Operation) -> None:
        self.declaration, self.op = declaration, op
        operands, results = declaration.operands, declaration.results
        if declaration.has_segments:
            segments = op.properties.get(SEGMENTS)
            require(isinstance(segments, DenseArrayBase), f"it needs the property {SEGMENTS}")
            sizes: Any = entries_of(segments)  # pyright: ignore
        else:
            sizes = _sizes(operands, len(op.operands))
        self.update(_split(operands, tuple(op.operands), sizes, "operand"))
        self.update(_split(results, op.results, _sizes(results, len(op.results)), "result"))

    def look_up(self, name: str) -> Any:
        """What a slot's rule takes: a property, a type, or a list of types."""
        if name.startswith("#"):
            return self.op.properties[name.removeprefix("#")]
        types = [value.type for value in self[name]]
        return types if self.declaration.slots[name].count else types[0]

    def regions(self, body: RegionSlot) -> Sequence[Region]:
        position = self.declaration.regions.index(body)
        return self.op.regions[position:] if body.count == "*" else self.op.regions[position : position + 1]

    def arguments(self, body: RegionSlot, block: Block) -> dict[str, Sequence[SSAValue]]:
        if not body.slots:
            require(not block.args, f"its {body.name} takes no arguments")
        derived = [slot.derived(self.look_up, 1) if slot.count else [None] for slot in body.slots]
        spare = len(block.args) - sum(len(types) for types in derived if types)
        sizes = [spare if types is None else len(types) for types in derived]
        require(sum(sizes) == len(block.args), f"its {body.name} needs {counted(sum(sizes), 'argument')}")
        return _split(body.slots, block.args, sizes, "block argument")


def adaptor_of(op: Operation) -> Adaptor:
    return Adaptor(DECLARATIONS[op.name], op)
