"""Turns a module into another by few edits, so that the difference between any two can be a step.

Ops are matched by what they are, never by the names of their values, which other tools renumber.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import TypeVar

from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue

from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.labels import label_of, set_label
from mlirnb.ir.locations import source_position
from mlirnb.ir.names import defined_values, op_name
from mlirnb.ir.tracker import Edits
from mlirnb.ir.user_code import is_users

T = TypeVar("T")
CACHED_MAPS = "linalg.memoized_indexing_maps"


def aligned(
    old: Sequence[T], new: Sequence[T], keys: Sequence[Callable[[T], Hashable]]
) -> Iterator[tuple[T, T]]:
    """Pairs with equal keys, in order. What the first key leaves over is matched by the next."""
    if not (old and new and keys):
        return
    key, *looser = keys
    matcher = SequenceMatcher(None, list(map(key, old)), list(map(key, new)))
    for kind, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        parts = old[old_start:old_stop], new[new_start:new_stop]
        yield from zip(*parts) if kind == "equal" else aligned(*parts, looser)


def _said(op: Operation) -> dict[str, Attribute]:
    """Its properties and attributes, but for defaults, which one tool spells out and another does not."""
    declaration = DECLARATIONS.get(op.name)
    defaults = declaration.defaults if declaration else {}
    entries = (op.properties | op.attributes).items()
    return {name: value for name, value in entries if defaults.get(name) != value and name != CACHED_MAPS}


def _outline(op: Operation) -> Hashable:
    """What two ops must share for one to be edited into the other."""
    blocks = tuple(tuple(tuple(block.arg_types) for block in region.blocks) for region in op.regions)
    # A dialect that was registered again has other classes under the same names.
    kind = type(op) if is_users(type(op)) else op_name(op)
    return kind, tuple(op.result_types), blocks, op.properties.get("sym_name"), len(op.successors)


class _Morphing:
    def __init__(self) -> None:
        self.values: dict[SSAValue, SSAValue] = {}
        self.blocks: dict[Block, Block] = {}
        self.pairs: list[tuple[Operation, Operation]] = []
        self.added: list[Operation] = []
        self.removed: list[Operation] = []
        self.content = cache(self._content)
        self._numbers: dict[Hashable, int] = {}

    def _content(self, op: Operation) -> int:
        """The same for ops that are alike. A hash would not do, since all float types have the same one."""
        inside = (
            self.content(inner) for region in op.regions for block in region.blocks for inner in block.ops
        )
        key = _outline(op), frozenset(_said(op).items()), *inside
        return self._numbers.setdefault(key, len(self._numbers))

    def _context(self, op: Operation) -> Hashable:
        """Tells apart the many ops that are alike, by what they use."""
        return self.content(op), *(
            self.content(x.op) if isinstance(x, OpResult) else x.type for x in op.operands
        )

    def match(self, old: Operation, new: Operation) -> None:
        self.pairs.append((old, new))
        self.values.update(zip(defined_values(new), defined_values(old)))
        for old_region, new_region in zip(old.regions, new.regions):
            for old_block, new_block in zip(old_region.blocks, new_region.blocks):
                self.blocks[new_block] = old_block
                self._match_ops(old_block, new_block)

    def _match_ops(self, block: Block, new_block: Block) -> None:
        olds, news = list(block.ops), list(new_block.ops)
        partners = {new: old for old, new in aligned(olds, news, [self._context, self.content, _outline])}
        kept = set(partners.values())
        self.removed += (block.detach_op(old) for old in olds if old not in kept)
        following = block.first_op
        for new in news:
            if new in partners:
                following = partners[new].next_op
                self.match(partners[new], new)
            else:
                self.added.append(new_block.detach_op(new))
                if following:
                    block.insert_op_before(new, following)
                else:
                    block.add_op(new)


def morph(module: Operation, wanted: Operation, *, keeps_locations: bool) -> Edits:
    """Edits `module` until it is like `wanted`, which is taken apart for the ops that are new.

    If whatever made `wanted` kept locations, they tell apart ops that only read the same.
    """
    morphing, edits = _Morphing(), Edits()
    morphing.match(module, wanted)
    new_ops = [op for top in morphing.added for op in top.walk()]
    for value in (value for op in new_ops for value in defined_values(op)):
        if (label := label_of(value)) and label.name.isdigit():
            set_label(value, None)  # The other tool's numbers mean nothing here.
    for op, model in (*morphing.pairs, *zip(new_ops, new_ops)):
        operands = [morphing.values.get(operand, operand) for operand in model.operands]
        successors = [morphing.blocks.get(block, block) for block in model.successors]
        if (list(op.operands), list(op.successors), _said(op)) != (operands, successors, _said(model)):
            if op is not model:
                edits.modified[op] = None
                for old, new in zip(op.operands, operands):
                    if old.type == new.type and not label_of(new):
                        edits.replaced.setdefault(old, new)
            op.operands, op.successors = operands, successors
            if _said(op) != _said(model):
                op.properties, op.attributes = model.properties, model.attributes
    for op in (*morphing.removed, wanted):
        op.drop_all_references()
    edits.moved = dict.fromkeys((*morphing.removed, *morphing.added))
    if keeps_locations and edits:
        for op, model in morphing.pairs:
            if source_position(model.location) not in (None, source_position(op.location)):
                op.location = model.location
                edits.remade[op] = None
    return edits
