"""An op as it is being read."""

from collections import defaultdict
from typing import Any

from xdsl.ir import Attribute, Block, Operation, Region
from xdsl.parser import Parser, UnresolvedOperand

from mlirnb.ir.declaring.declaration import DECLARATIONS, Declaration
from mlirnb.ir.declaring.signature import RegionSlot
from mlirnb.ir.names import op_name
from mlirnb.support.errors import counted


class OperationState:
    """Collects what the text says, by slot, and works out the types that it leaves unsaid."""

    def __init__(self, declaration: Declaration, parser: Parser) -> None:
        self.declaration, self.parser = declaration, parser
        self.operands: dict[str, list[UnresolvedOperand]] = defaultdict(list)
        self.arguments: dict[str, list[Parser.UnresolvedArgument]] = {}
        self.types: dict[str, list[Attribute]] = {}
        self.properties: dict[str, Any] = {}
        self.attributes: dict[str, Attribute] = {}
        self.regions: dict[str, list[Region]] = {}
        self.successors: list[Block] = []
        self._start = parser.pos

    def types_of(self, name: str) -> list[Attribute]:
        slot = self.declaration.slots[name]
        named = self.arguments.get(name, self.operands.get(name))
        unnamed = 0 if slot.count else 1
        count = unnamed if named is None else len(named)
        if name not in self.types:
            is_absent = slot.count == "?" and slot in self.declaration.operands and not named
            derived = [] if is_absent else slot.derived(self.look_up, count)
            usual = [slot.constraint.usual] * count if slot.constraint.usual else []
            self.types[name] = usual if derived is None else derived
        if len(self.types[name]) != count and slot not in self.declaration.results:
            if slot in self.declaration.operands and slot.rule is None and slot.constraint.usual is None:
                given = f"{counted(count, 'value')} and {counted(len(self.types[name]), 'type')}"
                self.parser.raise_error(f"each value needs one type, but this has {given}", self._start)
            what = counted(len(self.types[name]), "value")
            self.parser.raise_error(
                f"expected {what} as the {name.replace('_', ' ')}, not {count}", self._start
            )
        return self.types[name]

    def look_up(self, name: str) -> Any:
        if name.startswith("#"):
            return self._checked_property(name.removeprefix("#"))
        slot, types = self.declaration.slots[name], self.types_of(name)
        if not all(map(slot.constraint.accepts, types)):
            self.parser.raise_error(f"expected {slot.constraint.description}, not {types[0]}", self._start)
        return types if slot.count else types[0]

    def _checked_property(self, name: str) -> Attribute:
        wanted = self.declaration.properties[name].type
        if name not in self.properties or not wanted.accepts(self.properties[name]):
            self.parser.raise_error(f"expected {wanted.description} as its {name}", self._start)
        return self.properties[name]

    def add_entries(self, entries: dict[str, Attribute]) -> None:
        for name, value in entries.items():
            if name in self.declaration.properties:
                self.properties[name] = value
            else:
                self.attributes[name] = value

    def read_region(self, body: RegionSlot) -> Region:
        arguments = None
        if self.arguments.keys() & {slot.name for slot in body.slots}:
            arguments = [
                argument.resolve(type_)
                for slot in body.slots
                for argument, type_ in zip(self.arguments.setdefault(slot.name, []), self.types_of(slot.name))
            ]
        region = self.parser.parse_region(arguments)
        if not region.blocks and (body.implicit or not body.ends_in):
            region.add_block(Block())
        if body.implicit and (block := region.last_block) is not None:
            _end(block, body)
        return region

    def finish(self) -> Operation:
        declaration = self.declaration
        self.properties = declaration.implied(self.look_up) | declaration.modernized(self.properties)
        operands = [
            list(map(self.parser.resolve_operand, self.operands[slot.name], self.types_of(slot.name)))
            for slot in declaration.operands
        ]
        absent = {body.name: [] if body.count == "*" else [Region()] for body in declaration.regions}
        return declaration.create(
            operands,
            [type_ for slot in declaration.results for type_ in self.types_of(slot.name)],
            self.properties,
            attributes=self.attributes,
            successors=self.successors,
            regions=[region for regions in (absent | self.regions).values() for region in regions],
        )


def _end(block: Block, body: RegionSlot) -> None:
    """Adds the terminator that went without saying."""
    last = block.last_op
    row = last and DECLARATIONS.get(op_name(last))
    if row is None or row.inside is None:
        terminator = DECLARATIONS[body.ends_in]
        operands = [last.results] if last and body.forwards else []
        regions = [Region(Block()) for slot in terminator.regions if slot.count != "*"]
        block.add_op(terminator.create(operands, [], {}, regions=regions))
