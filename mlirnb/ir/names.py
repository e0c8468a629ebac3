"""Copying ops so that their values and blocks keep their printed names from one state to the next.

xDSL renumbers values each time that it prints, which would bury a rewrite's diff in renamings.
"""

from collections.abc import Iterator
from typing import TypeVar

from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Block, Operation, SSAValue

from mlirnb.ir.amendments import set_tag, tag_of
from mlirnb.ir.labels import label_of, set_label

Op = TypeVar("Op", bound=Operation)


def block_name(block: Block) -> str:
    return tag_of(block) or block.name_hint or "bb0"


def set_block_name(block: Block, name: str) -> None:
    set_tag(block, name)


def op_name(op: Operation) -> str:
    return op.op_name.data if isinstance(op, UnregisteredOp) else op.name


def defined_values(op: Operation) -> Iterator[SSAValue]:
    """Its results, and the arguments of its own blocks."""
    yield from op.results
    for region in op.regions:
        for block in region.blocks:
            yield from block.args


def clone(op: Op) -> Op:
    """A deep copy whose values have the same names."""
    copies: dict[SSAValue, SSAValue] = {}
    blocks: dict[Block, Block] = {}
    copy = op.clone(copies, blocks)
    for block, copied_block in blocks.items():
        set_block_name(copied_block, block_name(block))
    for value, copied in copies.items():
        if label := label_of(value):
            set_label(copied, label)
    return copy


def copy_names(original: Operation, copy: Operation) -> None:
    """Gives the values in `copy` the names that they have in `original`, which is about to be erased."""
    for old, new in zip(original.walk(), copy.walk()):
        for value, copied in zip(defined_values(old), defined_values(new)):
            if label := label_of(value):
                set_label(copied, label)
