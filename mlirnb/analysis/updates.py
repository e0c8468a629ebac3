"""Chains of updates: which tensor another was made from by changing elements, so that one buffer could hold both."""

from typing import Any

from xdsl.dialects import affine, scf
from xdsl.ir import Block, Operation, OpResult, SSAValue

from mlirnb.analysis.destinations import destination_of
from mlirnb.dialects.common.subviews import mixed_lists
from mlirnb.ir.elements import constant_int
from mlirnb.ir.types import is_static, is_tensor

INDEX_ARITHMETIC = ("affine.apply", "affine.min", "affine.max", "arith.addi", "arith.subi", "arith.muli")
RESHAPES = ("tensor.collapse_shape", "tensor.expand_shape")
BRANCHING = ("scf.if", "scf.index_switch")
MOST_OPS_COMPARED = 4
"""In depth, to see that two indices are the same."""


def _same_index(first: Any, second: Any, depth: int = MOST_OPS_COMPARED) -> bool:
    """Each is a number or a value."""
    numbers = [x if isinstance(x, int) else constant_int(x) for x in (first, second)]
    if first is second or numbers != [None, None]:
        return numbers[0] == numbers[1]
    one, other = first.owner, second.owner
    if not (depth and isinstance(one, Operation) and one.name in INDEX_ARITHMETIC):
        return False
    is_alike = type(one) is type(other) and one.properties == other.properties
    return is_alike and all(_same_index(*pair, depth - 1) for pair in zip(one.operands, other.operands))


def same_box(first: Operation, second: Operation) -> bool:
    """Whether two slices, insertions or subviews of one whole have the same offsets, sizes and strides."""
    lists = zip(mixed_lists(first), mixed_lists(second))
    return all(all(map(_same_index, one, other)) for one, other in lists)


def origin_of(value: SSAValue, block: Block) -> SSAValue:
    """Where the chain of updates that ends in `value` starts, or where it enters `block`."""
    origin = link = value
    while isinstance(link, OpResult) and link.op.parent is block:
        if link.op.name in RESHAPES:
            link = link.op.operands[0]
        elif (earlier := updated(link)) is None:
            break
        else:
            is_same_shape, link = link is origin, earlier
            origin = link if is_same_shape else origin
        # After a reshape, only a static type shows that the shape is back.
        if is_static(value) and link.type == value.type:
            origin = link
    return origin


def updated(value: OpResult) -> SSAValue | None:
    """The tensor, of the same shape, that `value` is an update of."""
    op = value.op
    if op.name in ("tensor.cast", "vector.scatter"):
        return op.operands[0]
    if op.name == "vector.mask":
        yielded = _yielded(op.regions[0].block)[value.index]
        return origin_of(yielded, op.regions[0].block)
    if isinstance(op, scf.ForOp | affine.ForOp) or only_tests(op):
        return op.operands[value.index - len(op.results)] if is_updated_by_loop(op, value.index) else None
    if op.name in BRANCHING:
        return updated_by_branches(op, value.index)
    return destination_of(value)


def _yielded(block: Block) -> list[SSAValue]:
    assert block.last_op is not None
    return list(block.last_op.operands)


def only_tests(op: Operation) -> bool:
    """Whether it is an `scf.while` whose first region passes on the values that it got."""
    if not isinstance(op, scf.WhileOp):
        return False
    return _yielded(op.before_region.block)[1:] == list(op.before_region.block.args)


def is_updated_by_loop(loop: Operation, result: int) -> bool:
    """Whether each iteration passes on an update of the tensor that it got."""
    block = loop.regions[-1].block
    return origin_of(_yielded(block)[result], block) is block.args[result - len(loop.results)]


def updated_by_branches(op: Operation, result: int) -> SSAValue | None:
    """The tensor from outside that all branches give an update of, if there is one."""
    first, *others = (origin_of(_yielded(region.block)[result], region.block) for region in op.regions)
    is_from_outside = is_tensor(first) and not op.is_ancestor(first.owner)
    return first if is_from_outside and all(other is first for other in others) else None


def is_made_anew(value: SSAValue, block: Block) -> bool:
    """Whether its updates start from an empty tensor in `block`, so that it shares no memory with an older one."""
    link: SSAValue | None = value
    while isinstance(link, OpResult) and link.op.parent is block:
        if link.op.name == "tensor.empty":
            return True
        link = link.op.operands[0] if link.op.name in RESHAPES else updated(link)
    return False


def insertion_of(slice_: Any) -> Operation | None:
    """The `tensor.insert_slice` that puts an update of this slice back where it was taken from."""
    for use in slice_.source.uses:
        op = use.operation
        is_candidate = op.name == "tensor.insert_slice" and use.index == 1 and op.parent is slice_.parent
        if (
            is_candidate
            and origin_of(op.operands[0], slice_.parent) is slice_.result
            and same_box(op, slice_)
        ):
            return op
    return None
