"""What a row says about an op, and what follows from that: its class, how to build it, and how to verify it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import DenseArrayBase, i32
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from mlirnb.ir.declaring.properties import PROPERTY_TYPES, Property
from mlirnb.ir.declaring.signature import Slot
from mlirnb.ir.rules import require
from mlirnb.support.errors import counted

if TYPE_CHECKING:
    from mlirnb.ir.declaring.assembly_format import Piece

SEGMENTS = "operandSegmentSizes"
PROPERTY = re.compile(r"(?<!\S)#(\w+)(\??):(\w+)")
DECLARATIONS: dict[str, Declaration] = {}


@dataclass(frozen=True)
class Body:
    """A region."""

    name: str
    arguments: str = ""
    """Written as a signature is."""
    ends_in: str = ""
    yields: str = "=res"
    """The types of the terminator's operands, as a slot's rule."""
    implicit: bool = False
    """Whether a terminator with no operands goes without saying."""
    count: str = ""
    """`?` if it may have no block, `+` if it may have several, and `*` for any number of regions."""

    @cached_property
    def slots(self) -> list[Slot]:
        return Slot.list_of(self.arguments)

    @cached_property
    def yielded(self) -> Slot:
        return Slot.list_of(f"yielded*{self.yields}")[0]


def _split(slots: Sequence[Slot], values: Sequence[Any], sizes: Sequence[int], what: str) -> dict[str, Any]:
    fits = sum(sizes) == len(values) and len(sizes) == len(slots)
    groups, start = {}, 0
    for slot, size in zip(slots, sizes):
        fits &= size == 1 or (size == 0 and slot.count != "") or (size > 1 and slot.count == "*")
        groups[slot.name], start = values[start : start + size], start + size
    if not fits:
        wanted = ", ".join(slot.name + {"*": "…", "?": "?", "": ""}[slot.count] for slot in slots)
        require(False, f"it has {counted(len(values), what)}, which does not fit ({wanted})")
    return groups


def _sizes(slots: Sequence[Slot], total: int) -> list[int]:
    """For slots of which at most one varies."""
    return [total - len(slots) + 1 if slot.count else 1 for slot in slots]


class Adaptor(dict[str, Sequence[SSAValue]]):
    """An op's operands and results, by the names of their slots."""

    def __init__(self, declaration: Declaration, op: Operation) -> None:
        self.declaration, self.op = declaration, op
        operands, results = declaration.operands, declaration.results
        if declaration.has_segments:
            segments = op.properties.get(SEGMENTS)
            require(isinstance(segments, DenseArrayBase), f"it needs the property {SEGMENTS}")
            sizes: Any = segments.get_values()  # pyright: ignore
        else:
            sizes = _sizes(operands, len(op.operands))
        self.update(_split(operands, tuple(op.operands), sizes, "operand"))
        self.update(_split(results, op.results, _sizes(results, len(op.results)), "result"))

    def look_up(self, name: str) -> Any:
        """What a slot's rule takes: a property, a type, or a list of types."""
        if name[0] == "#":
            return self.op.properties[name[1:]]
        types = [value.type for value in self[name]]
        return types if self.declaration.slots[name].count else types[0]

    def regions(self, body: Body) -> Sequence[Region]:
        position = self.declaration.bodies.index(body)
        return self.op.regions[position : None if body.count == "*" else position + 1]

    def arguments(self, body: Body, block: Block) -> dict[str, Sequence[SSAValue]]:
        if not body.slots:
            require(not block.args, f"its {body.name} takes no arguments")
        derived = [slot.derived(self.look_up, 1) if slot.count else [None] for slot in body.slots]
        spare = len(block.args) - sum(len(types) for types in derived if types)
        sizes = [spare if types is None else len(types) for types in derived]
        require(sum(sizes) == len(block.args), f"its {body.name} needs {counted(sum(sizes), 'argument')}")
        return _split(body.slots, block.args, sizes, "block argument")


def adaptor_of(op: Operation) -> Adaptor:
    return Adaptor(DECLARATIONS[op.name], op)


def _listed(types: Sequence[Attribute]) -> str:
    return str(types[0]) if len(types) == 1 else f"({', '.join(map(str, types))})"


@dataclass
class Declaration:
    name: str
    operands: list[Slot]
    results: list[Slot]
    properties: dict[str, Property]
    assembly_format: str
    pieces: Mapping[str, Piece] = field(default_factory=dict)
    """The hand-written parts of its assembly format."""
    bodies: Sequence[Body] = ()
    effect: str = "none"
    """`none`, `reads`, `allocates` or `writes`, apart from what its regions do."""
    inside: str | None = None
    """For a terminator, the ops whose blocks it may end."""
    implied: Callable[[Callable[[str], Any]], dict[str, Attribute]] = lambda _: {}
    """Properties that go without saying, given the op's types."""
    fits_format: Callable[[Operation], bool] = lambda _: True
    """Whether its custom syntax can say all that there is to an op. If not, it is printed in generic form."""

    @cached_property
    def slots(self) -> dict[str, Slot]:
        inner = (slot for body in self.bodies for slot in body.slots)
        return {slot.name: slot for slot in (*self.operands, *self.results, *inner)}

    @cached_property
    def has_segments(self) -> bool:
        return sum(bool(slot.count) for slot in self.operands) > 1

    @cached_property
    def defaults(self) -> dict[str, Attribute]:
        return {name: p.default for name, p in self.properties.items() if p.default is not None}

    @cached_property
    def stored_defaults(self) -> dict[str, Attribute]:
        """Those that a new op is given. xDSL's verifier would refuse one that the op's class does not know."""
        known = self.op_type.get_irdl_definition().properties
        return {name: value for name, value in self.defaults.items() if name in known}

    @cached_property
    def op_type(self) -> Any:
        from mlirnb.ir.declaring.classes import class_for

        return class_for(self)

    def create(
        self,
        operands: Sequence[Sequence[SSAValue]],
        result_types: Sequence[Attribute],
        properties: Mapping[str, Attribute],
        **more: Any,
    ) -> Any:
        """`operands` has a group for each slot."""
        all_properties = {**self.stored_defaults, **properties}
        if self.has_segments:
            all_properties[SEGMENTS] = DenseArrayBase.from_list(i32, [len(group) for group in operands])
        flat = [operand for group in operands for operand in group]
        return self.op_type.create(
            operands=flat, result_types=result_types, properties=all_properties, **more
        )

    def verify(self, op: Operation) -> None:
        self._verify_properties(op)
        parts = Adaptor(self, op)
        self._verify_types(parts, parts)
        if self.inside is not None:
            parent = op.parent_op()
            allowed = parent and (parent.name in self.inside.split() or parent.name == "builtin.unregistered")
            require(allowed, f"it must be directly inside {' or '.join(self.inside.split())}")
        fixed = sum(body.count != "*" for body in self.bodies)
        fits = len(op.regions) == fixed or len(self.bodies) > fixed <= len(op.regions)
        require(fits, f"it needs {counted(fixed, 'region')}")
        for body in self.bodies:
            for region in parts.regions(body):
                self._verify_region(parts, body, region)

    def _verify_properties(self, op: Operation) -> None:
        for name, value in op.properties.items():
            if (known := self.properties.get(name)) is None:
                require(name == SEGMENTS and self.has_segments, f"it has no property {name}")
            elif not known.type.accepts(value):
                require(False, f"its {name} must be {known.type.description}")
        for name, known in self.properties.items():
            if name not in op.properties and not known.optional and known.default is None:
                require(False, f"it needs {name}, {known.type.description}")

    def _verify_types(self, parts: Adaptor, groups: Mapping[str, Sequence[SSAValue]]) -> None:
        def title(name: str) -> str:
            return "its result" if self.slots[name] in self.results else f"its {name.replace('_', ' ')}"

        for name, values in groups.items():
            kind = self.slots[name].kind
            for value in values:
                if not kind.accepts(value.type):
                    require(False, f"{title(name)} must be {kind.description}, not {value.type}")
        for name, values in groups.items():
            wanted, found = self.slots[name].derived(parts.look_up, len(values)), [x.type for x in values]
            if wanted is not None and wanted != found and (found or self.slots[name] not in self._optional):
                require(False, f"{title(name)} must be {_listed(wanted)}, not {_listed(found)}")

    @cached_property
    def _optional(self) -> list[Slot]:
        return [slot for slot in self.operands if slot.count == "?"]

    def _verify_region(self, parts: Adaptor, body: Body, region: Region) -> None:
        if (first := region.first_block) is None:
            return require("?" in body.count, f"its {body.name} must not be empty")
        require("+" in body.count or first.next_block is None, f"its {body.name} must be a single block")
        self._verify_types(parts, parts.arguments(body, first))
        for last in (block.last_op for block in region.blocks if body.ends_in):
            if last is None or last.name != body.ends_in:
                # Among several blocks, one may end in a branch or in another dialect's terminator.
                may_leave = last and "+" in body.count and (last.successors or last.name not in DECLARATIONS)
                require(may_leave, f"its {body.name} must end in {body.ends_in}")
            elif (wanted := body.yielded.derived(parts.look_up, 1)) not in (
                None,
                found := list(last.operand_types),
            ):
                require(False, f"its {body.name} must yield {_listed(wanted or [])}, not {_listed(found)}")
        return None


def declare(names: str, signature: str, assembly_format: str, **options: Any) -> None:
    """`names` is one op's full name, and then any number of others of its dialect that are declared alike."""
    first, *others = names.split()
    properties = {
        name: Property(PROPERTY_TYPES[type_], bool(optional))
        for name, optional, type_ in PROPERTY.findall(signature)
    }
    operands, _, results = PROPERTY.sub("", signature).partition("->")
    for name in (first, *(f"{first.partition('.')[0]}.{other}" for other in others)):
        DECLARATIONS[name] = Declaration(
            name, Slot.list_of(operands), Slot.list_of(results), properties, assembly_format, **options
        )
