"""Turns a module into another by few edits, so that the difference between any two can be a step."""

from itertools import count

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, Region, SSAValue

from mlirnb.ir.labels import Label, label_of, set_label
from mlirnb.ir.locations import source_position
from mlirnb.ir.names import block_name, set_block_name
from mlirnb.ir.tracker import Edits
from mlirnb.rewrite.alignment import longest_rising
from mlirnb.rewrite.partners import Partners, said


def _shape(op: Operation) -> list[list[Block]]:
    return [list(region.blocks) for region in op.regions]


def _function_of(value: SSAValue) -> Operation | None:
    """Names start afresh in each op of a module."""
    op = value.owner if isinstance(value.owner, Operation) else value.owner.parent_op()
    while op and not isinstance(op.parent_op(), ModuleOp):
        op = op.parent_op()
    return op


class _Morphing:
    """An old op stays if it has a partner, and keeps its blocks if each of those has one, in order."""

    def __init__(self, module: Operation, wanted: Operation) -> None:
        self.partners, self.edits = Partners(module, wanted), Edits()
        self.values: dict[SSAValue, SSAValue] = {}
        """What stands for each value of `wanted` that does not stay itself."""
        self.blocks: dict[Block, Block] = {}
        self.added: list[Operation] = []
        self.reworded: list[Operation] = []
        self.discarded: list[Operation | Region] = [wanted]
        self._kept = set(self.partners.ops.values())
        self._fresh: list[SSAValue] = []
        self._carried: list[SSAValue] = []
        self._become(wanted, is_carried=False)
        self._rename_fresh()

    def _rename_fresh(self) -> None:
        """The other tool's numbers mean nothing here, and a name that is in use stays with its value."""
        taken = {(_function_of(value), label.name) for value in self._carried if (label := label_of(value))}
        for value in self._fresh:
            label, function = label_of(value), _function_of(value)
            if label and label.name.isdigit():
                set_label(value, None)
            elif label and (function, label.name) in taken:
                names = (f"{label.name}_{number}" for number in count(1))
                set_label(value, Label(next(x for x in names if (function, x) not in taken), value.type))

    def _become(self, model: Operation, *, is_carried: bool) -> None:
        """`is_carried` says that the op gets a new place, where its values claim their names again."""
        op, shape = self.partners.ops.get(model, model), _shape(model)
        if op is model:
            self.added.append(op)
            self._fresh += op.results
        self.values.update(zip(model.results, op.results))
        if op is not model and self._has_same_blocks(op, shape):
            for block in (block for blocks in shape for block in blocks):
                self.blocks[block] = self.partners.blocks[block]
                self.values.update(zip(block.args, self.blocks[block].args))
                self._carried.extend(self.blocks[block].args if is_carried else ())
        else:
            is_carried = True
            self._take_over_blocks(op, model)
        if is_carried and op is not model:
            self._carried.extend(op.results)
        for block in (block for blocks in shape for block in blocks):
            self._fill(block, is_carried=is_carried)

    def _has_same_blocks(self, op: Operation, shape: list[list[Block]]) -> bool:
        olds = [[self.partners.blocks.get(block) for block in blocks] for blocks in shape]
        pairs = (pair for both in zip(_shape(op), shape) for pair in zip(*both))
        return olds == _shape(op) and all(old.arg_types == new.arg_types for old, new in pairs)

    def _take_over_blocks(self, op: Operation, model: Operation) -> None:
        """`op` gets the blocks of `model`, under the names of those that they replace."""
        former = op if op is not model else self.partners.successions.get(model)
        for number, region in enumerate(model.regions):
            used = {block_name(block) for block in former.regions[number].blocks} if former else set[str]()
            names = (name for number in count() if (name := f"bb{number}") not in used)
            for block in region.blocks:
                old = self.partners.blocks.get(block)
                if former:
                    set_block_name(block, block_name(old) if old else next(names))
                is_alike = old and len(old.args) == len(block.args)
                for argument, earlier in zip(block.args, old.args if old and is_alike else ()):
                    set_label(argument, label_of(earlier))
                if is_alike:
                    self._carried.extend(block.args)
                else:
                    self._fresh += block.args
        if op is not model:
            self.edits.modified[op] = None
            for old_region, new_region in zip(op.regions, model.regions):
                self.discarded.append(aside := Region())
                old_region.move_blocks(aside)
                new_region.move_blocks(old_region)

    def _fill(self, model: Block, *, is_carried: bool) -> None:
        block, models = self.blocks.get(model, model), list(model.ops)
        wanted = [self.partners.ops.get(op, op) for op in models]
        positions = {op: position for position, op in enumerate(block.ops)}
        in_block = [(number, positions[op]) for number, op in enumerate(wanted) if op in positions]
        staying = {wanted[number] for number, _ in longest_rising(in_block)}
        for op in (op for op in positions if op not in staying):
            block.detach_op(op)
            if op not in self._kept:
                self.discarded.append(op)
            if block is not model:
                self.edits.moved[op] = None
        following = block.first_op
        for op in wanted:
            if op in staying:
                following = op.next_op
                continue
            if op.parent:
                op.detach()
            self.edits.moved[op] = None
            if following:
                block.insert_op_before(op, following)
            else:
                block.add_op(op)
        for own, op in zip(models, wanted):
            self._become(own, is_carried=is_carried or op not in staying)

    def rewire(self, op: Operation, model: Operation) -> None:
        operands = [self.values.get(operand, operand) for operand in model.operands]
        successors = [self.blocks.get(block, block) for block in model.successors]
        says_the_same = op is model or said(op) == said(model)
        if says_the_same and (list(op.operands), list(op.successors)) == (operands, successors):
            return
        if op is not model:
            self.edits.modified[op] = None
            for old, new in zip(op.operands, operands):
                if old.type == new.type and not label_of(new):
                    self.edits.replaced.setdefault(old, new)
        op.operands, op.successors = operands, successors
        if not says_the_same:
            op.properties, op.attributes = model.properties, model.attributes
            self.reworded.append(op)


def morph(module: Operation, wanted: Operation, *, keeps_locations: bool, may_edit: bool = True) -> Edits:
    """Edits `module` until it is like `wanted`, which is taken apart for the ops that are new.

    If whatever made `wanted` kept locations, they tell apart ops that only read the same. Unless it
    `may_edit` ops, one with other attributes counts as a new one.
    """
    morphing = _Morphing(module, wanted)
    edits, partners = morphing.edits, morphing.partners.ops
    for model, op in (*partners.items(), *zip(morphing.added, morphing.added)):
        morphing.rewire(op, model)
    for gone in morphing.discarded:
        gone.drop_all_references()
    edits.remade = dict.fromkeys(() if may_edit else morphing.reworded)
    if keeps_locations and edits:
        for model, op in partners.items():
            if source_position(model.location) not in (None, source_position(op.location)):
                op.location = model.location
                edits.remade[op] = None
    return edits
