"""xDSL's `PatternRewriter`, made to report every edit, including those that it keeps from its listeners."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ModuleOp, UnknownLoc
from xdsl.ir import Attribute, Block, BlockArgument, Operation, Region, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.rewriter import BlockInsertPoint, InsertPoint

from mlirnb.ir.locations import fused, shared, working
from mlirnb.ir.names import Op
from mlirnb.ir.tracker import Edits, Tracker
from mlirnb.ir.verifier import is_isolated


def module_around(op: Operation | None) -> ModuleOp | None:
    while op is not None and not isinstance(op, ModuleOp):
        op = op.parent_op()
    return op


def _anchor(root: Operation) -> Operation:
    """Nothing comes before the whole module, so a rewrite of that inserts at its start."""
    return root if root.parent else next(iter(root.regions[0].ops))


class Rewriter(PatternRewriter):
    def __init__(self, root: Operation, tracker: Tracker) -> None:
        super().__init__(_anchor(root))
        self.edits, self.root, self._tracker = Edits(), root, tracker

    def reset(self, root: Operation) -> None:
        self.edits = Edits()
        self.root = self.current_operation = root
        self.insertion_point = InsertPoint.before(_anchor(root))
        self.has_done_action = False
        self.name_hint = None  # pyright: ignore

    def precedes(self, first: Operation, second: Operation) -> bool:
        """In constant time, for two ops of one block that were there before this rewrite."""
        return self._tracker.precedes(first, second)

    def is_visible(self, value: SSAValue, op: Operation) -> bool:
        """Whether `value`, a result, is defined before `op` or before an op around it. New ops do not count."""
        maker, nodes = value.owner, self._tracker.nodes
        assert isinstance(maker, Operation)
        holder = maker.parent.find_ancestor_op_in_block(op) if maker.parent else None
        return holder is not None and maker in nodes and holder in nodes and self.precedes(maker, holder)

    def find_constant(self, value: Attribute, before: Operation | None = None) -> SSAValue | None:
        """A scalar constant with this value that is defined before an op, by default the one being rewritten."""
        op = before or self.root
        while op is not None and op.parent is not None and not is_isolated(op):
            for node in self._tracker.constants.get((op.parent, value), ()):
                if node.op.parent is op.parent and op in self._tracker.nodes and self.precedes(node.op, op):
                    return node.op.results[0]
            op = op.parent_op()
        return None

    def symbol_table(self) -> Block:
        """The body of the module around the op being rewritten."""
        return (module_around(self.root.parent_op()) or self._tracker.module).body.block

    def find_symbol(self, name: str) -> Operation | None:
        return self._tracker.symbols.get((self.symbol_table(), name))

    def symbol_users(self, name: str) -> list[Operation]:
        return [node.op for node in self._tracker.symbol_users.get(name, ())]

    def fresh_symbol(self, wanted: str) -> str:
        """`wanted`, with a number after it if it is taken."""
        return self._tracker.fresh_symbol(self.symbol_table(), wanted)

    def derive(self, op: Op, first: Operation, *others: Operation) -> Op:
        """Says that the new `op` was made from these, and not from the op being rewritten. A clone needs no word."""
        op.location = fused(first.location, working(others))
        self.edits.derived[op] = (first, *others)
        return op

    def share(self, op: Op, originals: Sequence[Operation]) -> Op:
        """Says that the new `op` stands for each of these in turn, as one in a function does for each call."""
        op.location = shared([original.location for original in originals])
        self.edits.derived[op] = originals
        return op

    def absorb(self, *ops: Operation) -> None:
        """Says that what this rewrite makes of the op being rewritten does the work of `ops` too."""
        self.edits.absorbed += ops

    def replace(
        self, op: Operation, new_ops: Operation | Sequence[Operation], *rest: Any, **options: Any
    ) -> None:  # pyright: ignore
        if op is not self.root:
            replacements = [new_ops] if isinstance(new_ops, Operation) else new_ops
            for new in replacements:
                if isinstance(new.location, UnknownLoc):
                    self.derive(new, op)
        # xDSL would give the name to every new op. The tracker gives it to the one that takes the value's place.
        for result in op.results:
            result.name_hint = None
        super().replace(op, new_ops, *rest, **options)

    def replace_with(self, op: Operation, *values: SSAValue) -> None:
        """Replaces `op` with values that exist already."""
        if not isinstance(op, Operation):
            raise TypeError(
                f"the op to replace comes first, then its new values, but this is a {type(op).__name__}"
            )
        for value in values:
            _require_inserted_value(value)
        self.replace(op, (), values)

    def set_operand(self, op: Operation, index: int, value: SSAValue) -> None:
        op.operands[index] = value
        self.notify_op_modified(op)

    def handle_operation_insertion(self, op: Operation) -> None:
        self.edits.moved[op] = None

    def handle_operation_removal(self, op: Operation) -> None:
        self.edits.moved[op] = None
        self._touch_users(op.results)

    def handle_operation_modification(self, op: Operation) -> None:
        self.edits.modified[op] = None

    def handle_block_creation(self, block: Block) -> None:
        self._touch(block.parent_op())

    def replace_all_uses_with(
        self, from_value: SSAValue, to_value: SSAValue | None, safe_erase: bool = True
    ) -> None:
        if to_value is not None:
            self.edits.replaced[from_value] = to_value
        super().replace_all_uses_with(from_value, to_value, safe_erase)

    def replace_value_with_new_type(self, val: SSAValue, new_type: Attribute) -> SSAValue:
        self._touch_users([val])
        new = super().replace_value_with_new_type(val, new_type)
        self.edits.replaced[val] = new
        return new

    def insert_block_argument(self, block: Block, index: int, arg_type: Attribute) -> BlockArgument:
        self._touch(block.parent_op())
        return super().insert_block_argument(block, index, arg_type)

    def erase_block_argument(self, arg: BlockArgument, safe_erase: bool = True) -> None:
        self._touch(arg.block.parent_op())
        super().erase_block_argument(arg, safe_erase)

    def inline_block(
        self, block: Block, insertion_point: InsertPoint, arg_values: Sequence[SSAValue] = ()
    ) -> None:
        self._touch(block.parent_op())
        self.edits.moved.update(dict.fromkeys(block.ops))
        super().inline_block(block, insertion_point, arg_values)

    def move_region_contents_to_new_regions(self, region: Region) -> Region:
        self._touch(region.parent)
        return super().move_region_contents_to_new_regions(region)

    def inline_region(self, region: Region, insertion_point: BlockInsertPoint) -> None:
        self._touch(region.parent)
        self._touch(insertion_point.region.parent)
        super().inline_region(region, insertion_point)

    def _touch(self, op: Operation | None) -> None:
        if op is not None:
            self.edits.modified[op] = None

    def _touch_users(self, values: Sequence[SSAValue]) -> None:
        self.edits.modified.update((use.operation, None) for value in values for use in value.uses)


def _require_inserted_value(value: object) -> None:
    if not isinstance(value, SSAValue):
        raise TypeError(
            f"expected a value of the IR, not {type(value).__name__}. "
            "Give each by itself: a result such as op.results[0], or a term's .value"
        )
    if isinstance(value.owner, Operation) and value.owner.parent is None:
        raise ValueError(f"the new {value.owner.name} was never inserted; call rewriter.insert on it first")
