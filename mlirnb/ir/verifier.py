"""Checks one op at a time, so that a rewrite is verified at the cost of what it touched."""

from collections.abc import Callable
from typing import Any

from xdsl.dialects import func, memref
from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Block, ErasedSSAValue, Operation, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.irdl.dominance import strictly_dominates
from xdsl.traits import IsolatedFromAbove, IsTerminator, NoTerminator
from xdsl.utils.exceptions import VerifyException

from mlirnb.dialects.rules import PRECONDITIONS, RULES, require
from mlirnb.ir.names import name_of, op_name

Precedes = Callable[[Operation, Operation], bool]
"""Whether one op comes before another of the same block."""


class InvalidOp(Exception):
    def __init__(self, op: Operation, rule: str) -> None:
        super().__init__(f"{op_name(op)} is invalid: {rule}")
        self.op = op


def verify_op(op: Operation, precedes: Precedes, symbols: dict[tuple[Block, str], Operation]) -> None:
    """Raises `InvalidOp`. The ops inside `op` are not checked."""
    verify_operands(op, precedes)
    try:
        _verify_terminators(op)
        _verify_definition(op)
        if isinstance(op, memref.GetGlobalOp):
            _verify_global(op, symbols)
    except Exception as error:
        # xDSL's verifiers also fail with plain exceptions and assertions.
        rule = str(error) if isinstance(error, VerifyException) else str(error).split("\n")[0]
        raise InvalidOp(op, rule or "its operands, results or attributes are of the wrong kind") from None


def verify_operands(op: Operation, precedes: Precedes) -> None:
    """Raises `InvalidOp` unless each operand's definition dominates `op`."""
    for operand in op.operands:
        _verify_visible(operand, op, precedes)


def _verify_definition(op: Operation) -> None:
    if precondition := PRECONDITIONS.get(op.name):
        precondition(op)
    if (rule := RULES.get(op.name)) and isinstance(op, IRDLOperation):
        op.get_irdl_definition().verify(op)
        rule(op)
    else:
        op.verify_()


def _verify_visible(value: SSAValue, user: Operation, precedes: Precedes) -> None:
    if isinstance(value, ErasedSSAValue):
        raise InvalidOp(user, f"it uses {name_of(value.old_value)}, which was erased")
    owner = value.owner
    block = owner if isinstance(owner, Block) else owner.parent
    if block is None or block.parent is None:
        raise InvalidOp(user, "it uses the result of an op that is not in the module")
    holder: Any = user
    while holder.parent is not block and holder.parent.parent is not block.parent:
        holder = holder.parent_op()
        if holder is None or holder.parent is None or is_isolated(holder):
            raise InvalidOp(user, f"it uses {name_of(value)}, which is not visible here")
    if holder.parent is not block:
        in_order = strictly_dominates(block, holder.parent)
    else:
        in_order = isinstance(owner, Block) or precedes(owner, holder)
    if not in_order and not isinstance(block.parent_op(), UnregisteredOp):
        raise InvalidOp(user, f"it uses {name_of(value)} before its definition")


_ISOLATED: dict[type[Operation], bool] = {}


def is_isolated(op: Operation) -> bool:
    """Whether the ops inside are cut off from the values outside, as in a function."""
    if type(op) not in _ISOLATED:
        _ISOLATED[type(op)] = op.has_trait(IsolatedFromAbove, value_if_unregistered=False)
    return _ISOLATED[type(op)]


def _verify_terminators(op: Operation) -> None:
    if op.next_op is not None and (op.successors or op.has_trait(IsTerminator, value_if_unregistered=False)):
        raise VerifyException("it must be the last op of its block")
    require(
        all(block.parent is op.parent_region() for block in op.successors), "it branches out of its region"
    )
    if op.regions and not op.has_trait(NoTerminator):
        for block in (block for region in op.regions for block in region.blocks):
            ending = "return" if isinstance(op, func.FuncOp) else "a terminator"
            require(block.last_op and block.last_op.has_trait(IsTerminator), f"its body must end in {ending}")


def _verify_global(op: memref.GetGlobalOp, symbols: dict[tuple[Block, str], Operation]) -> None:
    name, block = op.name_.string_value(), op.parent
    while block is not None and (block, name) not in symbols:
        block = block.parent_block()
    found = block and symbols[block, name]
    require(isinstance(found, memref.GlobalOp), f"there is no memref.global @{name}")
    assert isinstance(found, memref.GlobalOp)
    require(found.type == op.memref.type, f"@{name} has the type {found.type}, not {op.memref.type}")
