"""Cutting a function into units: the ops that will become one loop nest, or a few that are fused."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeGuard

from xdsl.dialects import arith, scf, tensor
from xdsl.ir import Block, Operation, SSAValue

from mlirnb.analysis.effects import is_pure
from mlirnb.analysis.indexing_maps import is_projection, reduced_loops
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.elements import constant_of
from mlirnb.ir.types import is_memref, is_scalar
from mlirnb.passes.optimize.contraction import Contraction
from mlirnb.passes.optimize.unit_dims import RESHAPES
from mlirnb.passes.structured.generics import only_moves

VIEWS = (tensor.ExtractSliceOp, *RESHAPES)
COPIED = (
    "tensor.empty",
    "tensor.extract_slice",
    "tensor.extract",
    "linalg.unpack",
    "affine.apply",
    "arith.cmpf",
)
"""These cost nothing, or the schedule must see them. So each unit that needs one has a copy."""
WORKING = (linalg.StructuredOp, scf.ForOp, scf.IfOp, tensor.PadOp)


def _is_copied(op: object) -> TypeGuard[Operation]:
    if isinstance(op, linalg.StructuredOp):
        structured = Structured.of(op)
        is_start = len(op.results) == 1 and only_moves(structured) and structured.overwrites(0)
        return is_start and all(constant_of(x) is not None for x in structured.inputs)
    if isinstance(op, RESHAPES):
        return isinstance(op.src.owner, VIEWS) and _is_copied(op.src.owner)
    return isinstance(op, Operation) and (
        op.name in COPIED or (isinstance(op, arith.ConstantOp) and is_scalar(op.result))
    )


def _is_heavy(op: Operation) -> bool:
    """Whether it has loops of its own, which no op before it will join."""
    if not isinstance(op, linalg.StructuredOp):
        return isinstance(op, scf.ForOp) or op.name == "linalg.pack"
    structured = Structured.of(op)
    return Contraction.find(structured) is not None or not all(map(is_projection, structured.maps))


def used_from_outside(op: Operation) -> list[SSAValue]:
    used = dict.fromkeys(operand for inner in op.walk() for operand in inner.operands)
    return [value for value in used if not op.regions or not op.is_ancestor(value.owner)]


@dataclass
class Unit:
    working: list[Operation] = field(default_factory=list)
    views: list[Operation] = field(default_factory=list)
    """Of their results."""
    _members: set[object] = field(default_factory=set)

    def add(self, op: Operation, *, is_view: bool = False) -> None:
        (self.views if is_view else self.working).append(op)
        self._members.add(op)

    def makes(self, value: SSAValue) -> bool:
        return value.owner in self._members

    def takes(self, op: Operation) -> bool:
        if _is_heavy(op) or not any(map(self.makes, used_from_outside(op))):
            return False
        if not isinstance(op, linalg.StructuredOp) or not _is_heavy(self.working[0]):
            return True
        is_finished = len(self.working) > 1
        return not is_finished and not reduced_loops(Structured.of(op))

    @cached_property
    def ops(self) -> list[Operation]:
        """With those that it has copies of, each after the ones that it uses."""
        found: dict[Operation, None] = {}

        def add(op: Operation) -> None:
            for maker in (value.owner for value in used_from_outside(op)):
                if (
                    maker not in found
                    and (maker in self._members or _is_copied(maker))
                    and maker.parent is op.parent
                ):
                    add(maker)  # pyright: ignore
            found[op] = None

        for op in self.working:
            add(op)
        return list(found)

    def inputs(self) -> list[SSAValue]:
        own = set(self.ops)
        return list(dict.fromkeys(x for op in self.ops for x in used_from_outside(op) if x.owner not in own))

    def outputs(self) -> list[SSAValue]:
        working, own, block = set(self.working), set(self.ops), self.working[0].parent
        assert block is not None

        def is_needed_elsewhere(value: SSAValue) -> bool:
            users: set[Any] = {block.find_ancestor_op_in_block(use.operation) for use in value.uses}
            return any(user not in own or is_needed_elsewhere(user.results[0]) for user in users - working)

        return [result for op in self.working for result in op.results if is_needed_elsewhere(result)]

    def structure(self) -> Hashable:
        """Equal for units that differ only in their inputs, and in where their slices start."""
        inputs = self.inputs()
        numbers: dict[SSAValue, int] = {value: number for number, value in enumerate(inputs)}
        parts: list[Hashable] = [tuple(value.type for value in inputs)]
        for inner in (inner for op in self.ops for inner in op.walk()):
            ignored = (
                "static_offsets" if inner.parent is self.ops[0].parent and has_static_start(inner) else None
            )
            settings = sorted(
                item for item in (inner.properties | inner.attributes).items() if item[0] != ignored
            )
            blocks = [block for region in inner.regions for block in region.blocks]
            defined = [*inner.results, *(argument for block in blocks for argument in block.args)]
            numbers.update(zip(defined, range(len(numbers), len(numbers) + len(defined))))
            lengths = tuple(len(block.ops) for block in blocks)
            parts.append(
                (
                    inner.name,
                    *settings,
                    *map(numbers.get, inner.operands),
                    *(x.type for x in defined),
                    lengths,
                )
            )
        return (*parts, *map(numbers.get, self.outputs()))


def has_static_start(op: Operation) -> TypeGuard[tensor.ExtractSliceOp]:
    return isinstance(op, tensor.ExtractSliceOp) and not op.offsets


def units_of(block: Block) -> Iterator[Unit]:
    unit = Unit()
    for op in block.ops:
        is_working = (isinstance(op, WORKING) or op.name == "linalg.pack") and not _is_copied(op)
        is_working = is_working and is_pure(op) and not any(map(is_memref, used_from_outside(op)))
        reads_unit = any(map(unit.makes, used_from_outside(op)))
        if reads_unit and (isinstance(op, VIEWS) or _is_copied(op)):
            unit.add(op, is_view=True)
        elif is_working and unit.working and unit.takes(op):
            unit.add(op)
        elif is_working or reads_unit:
            if unit.working:
                yield unit
            unit = Unit()
            if is_working:
                unit.add(op)
    if unit.working:
        yield unit
