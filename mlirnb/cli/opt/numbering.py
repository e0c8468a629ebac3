"""The names that MLIR gives values when it prints them, whatever they were called in its input."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from xdsl.dialects.builtin import IntegerAttr, i1
from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.declaring.adaptor import adaptor_of
from mlirnb.ir.labels import Label, set_label
from mlirnb.ir.names import set_block_name
from mlirnb.ir.types import index

# fmt: off
NAMED_AFTER_THE_OP = {
    *(f"memref.{name}" for name in "alloc alloca cast collapse_shape dim expand_shape reinterpret_cast".split()),
    *(f"memref.{name}" for name in "reshape subview transpose view".split()),
    *(f"tensor.{name}" for name in "cast concat dim from_elements gather rank reshape scatter splat".split()),
    "linalg.pack", "linalg.unpack", "vector.vscale",
}
FIRST_RESULTS = {
    "func.constant": "f", "linalg.broadcast": "broadcasted", "linalg.map": "mapped", "linalg.reduce": "reduced",
    "linalg.transpose": "transposed", "memref.assume_alignment": "assume_align",
    "memref.extract_aligned_pointer_as_index": "intptr", "memref.memory_space_cast": "memspacecast",
    "tensor.collapse_shape": "collapsed", "tensor.expand_shape": "expanded", "tensor.extract": "extracted",
    "tensor.extract_slice": "extracted_slice", "tensor.generate": "generated", "tensor.insert": "inserted",
    "tensor.insert_slice": "inserted_slice", "tensor.pad": "padded",
    **{name: name.partition(".")[2] for name in NAMED_AFTER_THE_OP},
}
RENAMED_SLOTS = {
    "vector.deinterleave": ("res1", "res2"), "vector.scan": ("dest", "accumulated_value"),
    "transform.foreach_match": ("updated_root", "yielded"),
}
"""Several results go by the names of their slots. These are the ops whose slots MLIR calls otherwise."""
# fmt: on
OUTPUT_ARGUMENTS = {"linalg.generic": "out", "linalg.map": "init", "linalg.reduce": "init"}


def _constant_name(op: Operation) -> str:
    value: Any = op.properties["value"]
    if not isinstance(value, IntegerAttr):
        return "cst"
    if value.type == i1:
        return "true" if value.value.data else "false"
    prefix = "idx" if op.name == "index.constant" else "c"
    return f"{prefix}{value.value.data}" + ("" if value.type == index else f"_{value.type}")


def _result_names(op: Operation) -> dict[SSAValue, str]:
    """For each result that begins a group with a name."""
    if op.name in ("arith.constant", "index.constant", "index.bool.constant"):
        return {op.results[0]: _constant_name(op)}
    if op.name == "memref.extract_strided_metadata":
        starts = 0, 1, 2, 1 + len(op.results) // 2
        names = ("base_buffer", "offset", "sizes", "strides")[: len(op.results)]
        return {op.results[start]: name for start, name in zip(starts, names)}
    if op.name in FIRST_RESULTS:
        return dict.fromkeys(op.results[:1], FIRST_RESULTS[op.name])
    if op.name not in DECLARATIONS or len(slots := DECLARATIONS[op.name].results) < 2:
        return {}
    groups, names = adaptor_of(op), RENAMED_SLOTS.get(op.name) or [slot.name for slot in slots]
    return {groups[slot.name][0]: name for slot, name in zip(slots, names) if groups[slot.name]}


def _argument_names(block: Block) -> list[str]:
    holder = block.parent_op()
    if holder is None or holder.name not in OUTPUT_ARGUMENTS:
        return []
    outputs = 1 if holder.name == "linalg.map" else len(block.last_op.operands if block.last_op else ())
    return ["in"] * (len(block.args) - outputs) + [OUTPUT_ARGUMENTS[holder.name]] * outputs


@dataclass
class _Scope:
    """A region goes on counting where the whole region around it stopped."""

    values: int = 0
    arguments: int = 0
    clashes: int = 0
    taken: ChainMap[str, None] = field(default_factory=ChainMap[str, None])

    def number(self) -> str:
        self.values += 1
        return str(self.values - 1)

    def argument(self) -> str:
        self.arguments += 1
        return self.unique(f"arg{self.arguments - 1}")

    def unique(self, wanted: str) -> str:
        name = wanted
        while name in self.taken:
            name, self.clashes = f"{wanted}_{self.clashes}", self.clashes + 1
        self.taken[name] = None
        return name


class Numbering:
    def __init__(self, module: Operation, *, generic: bool) -> None:
        """Renames all in `module`. In generic form no op suggests a name, and all regions share one count."""
        self._generic = generic
        self.definitions: dict[Operation, str] = {}
        """Such as `%0:2`, for results that are used as `%0#0` and `%0#1`."""
        self.blocks: dict[Block, int] = {}
        pending = [(region, _Scope()) for region in module.regions]
        while pending:
            region, outer = pending.pop()
            scope = outer if generic else replace(outer, taken=outer.taken.new_child())
            self._number_region(region, scope)
            pending += ((inner, scope) for block in region.blocks for op in block.ops for inner in op.regions)

    def _number_region(self, region: Region, scope: _Scope) -> None:
        for position, block in enumerate(region.blocks):
            self.blocks[block] = position
            set_block_name(block, f"bb{position}")
            names = [] if self._generic else list(map(scope.unique, _argument_names(block)))
            names += (scope.number() if position else scope.argument() for _ in block.args[len(names) :])
            for argument, name in zip(block.args, names):
                set_label(argument, Label(name, argument.type))
            for op in block.ops:
                self.definitions[op] = ", ".join(self._number_results(op, scope))

    def _number_results(self, op: Operation, scope: _Scope) -> Iterator[str]:
        names = {} if self._generic else _result_names(op)
        starts = [result.index for result in op.results if result in names or not result.index]
        for start, stop in zip(starts, [*starts[1:], None]):
            group: Sequence[OpResult] = op.results[start:stop]
            name = scope.unique(names[group[0]]) if group[0] in names else scope.number()
            for position, result in enumerate(group):
                set_label(result, Label(f"{name}#{position}" if len(group) > 1 else name, result.type))
            yield f"%{name}:{len(group)}" if len(group) > 1 else f"%{name}"
