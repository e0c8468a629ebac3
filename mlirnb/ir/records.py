"""Ops as plain data, each with the span of states in which it exists. Any state can be rebuilt from them."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field

from xdsl.dialects.builtin import LocationAttr, ModuleOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from mlirnb.ir.labels import Label, set_label
from mlirnb.ir.locations import show_position
from mlirnb.ir.names import set_block_name
from mlirnb.ir.python_lines import PythonLine
from mlirnb.ir.sites import Site, sites_of

NEVER = sys.maxsize


@dataclass(eq=False, slots=True)
class BlockRecord:
    name: str
    arguments: tuple[Label, ...]
    locations: tuple[LocationAttr, ...]
    """Of the arguments."""
    owners: list[OpRecord] = field(default_factory=list, repr=False)
    """Each version of the op that holds this block."""

    def owner(self, state: int) -> OpRecord:
        return next((owner for owner in self.owners if owner.died > state), self.owners[-1])


@dataclass(eq=False, slots=True, repr=False)
class OpRecord:
    """One version of an op. It exists in the states from `born` up to, but not including, `died`."""

    name: str
    op_type: type[Operation]
    operands: tuple[Label, ...]
    results: tuple[Label, ...]
    properties: dict[str, Attribute]
    attributes: dict[str, Attribute]
    location: LocationAttr
    regions: tuple[tuple[BlockRecord, ...], ...]
    successors: tuple[BlockRecord, ...]
    block: BlockRecord | None
    born: int
    origin: OpRecord | None
    """The op that this one was copied or made from, or its own earlier version. `None` for an op of the source."""
    is_revision: bool = False
    """Whether `origin` is this same op, before it was moved or modified."""
    died: int = NEVER
    other_origins: tuple[OpRecord, ...] = ()
    """The rest, if it was made of several, as a fused op is."""
    merged: tuple[OpRecord, ...] = ()
    """The ops that later gave way to this one, as duplicates do in `cse`."""
    inherited: tuple[OpRecord, ...] = ()
    """The sources of its origins."""

    def sources(self, state: int = NEVER) -> tuple[OpRecord, ...]:
        """The ops of the source that it stands for in `state`. The first is the one that `origin` leads back to."""
        own = self.inherited or (self,)
        later = [source for op in self.merged if op.died <= state for source in op.sources()]
        return tuple(dict.fromkeys((*own, *later))) if later else own

    def forget_after(self, state: int) -> None:
        """Undoes what later states did to it."""
        self.merged = tuple(op for op in self.merged if op.died <= state)
        if self.died > state:
            self.died = NEVER

    def exists_in(self, state: int) -> bool:
        return self.born <= state < self.died

    def parent(self, state: int) -> OpRecord | None:
        return self.block and self.block.owner(state)

    @property
    def position(self) -> str | None:
        """`file:line:column` of the op in the source that this one descends from."""
        return show_position(self.location)

    @property
    def site(self) -> Site:
        return next(filter(None, self.sites()), Site())

    def sites(self, state: int = NEVER) -> list[Site]:
        """Its own, or if it is in a function that several layers share, those of the ops that it stands for."""
        own = list(sites_of(self.location))
        if not own or any(site.path for site in own) or not self._is_outlined():
            return own
        behind = (site for source in self.sources(state) for site in sites_of(source.location) if site.path)
        return list(dict.fromkeys(behind)) or own

    def _is_outlined(self) -> bool:
        """Whether it is in a function that was made of other ops."""
        op = self
        while op and "function_type" not in op.properties:
            op = op.parent(self.born)
        return op is not None and "function_type" not in op.sources()[0].properties

    @property
    def layer(self) -> str | None:
        """Such as `"encoder/layer.0/attention"`, if its location names one."""
        return self.site.layer

    @property
    def layers(self) -> list[str]:
        """Several, for an op that was fused from theirs, or that they share."""
        return list(dict.fromkeys(site.layer for site in self.sites() if site.layer))

    @property
    def python_line(self) -> PythonLine | None:
        return self.site.line

    def __repr__(self) -> str:
        results = ", ".join(f"%{result.name}" for result in self.results)
        return f"{results} = {self.name}" if results else self.name


def rebuild(records: Iterable[OpRecord]) -> ModuleOp:
    """The module made of `records`, which come in the order of their text."""
    module = next(iter(rebuild_ops(records, {}).values()))
    assert isinstance(module, ModuleOp)
    return module


def rebuild_ops(records: Iterable[OpRecord], values: dict[Label, SSAValue]) -> dict[OpRecord, Operation]:
    """`values` has those that they use from outside, and gets the ones that they define."""
    blocks: dict[BlockRecord, Block] = {}
    made: dict[OpRecord, Operation] = {}

    def rebuild_block(record: BlockRecord) -> Block:
        blocks[record] = block = Block(arg_types=[label.type for label in record.arguments])
        set_block_name(block, record.name)
        for argument, location in zip(block.args, record.locations):
            argument.location = location
        values.update(zip(record.arguments, block.args))
        return block

    for record in records:
        op = record.op_type.create(
            result_types=[label.type for label in record.results],
            properties=record.properties,
            attributes=record.attributes,
            location=record.location,
            successors=[blocks[block] for block in record.successors],
            regions=[Region([rebuild_block(block) for block in region]) for region in record.regions],
        )
        values.update(zip(record.results, op.results))
        if record.block in blocks:
            blocks[record.block].add_op(op)
        made[record] = op
    # Last, since a branch may lead back to a use that is printed before its definition.
    for record, op in made.items():
        op.operands = [values[label] for label in record.operands]
    for label, value in values.items():
        set_label(value, label)
    return made
