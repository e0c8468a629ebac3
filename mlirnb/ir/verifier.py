"""Checks one op at a time, so that a rewrite is verified at the cost of what it touched."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr, UnregisteredOp
from xdsl.ir import Block, ErasedSSAValue, Operation, SSAValue
from xdsl.traits import IsolatedFromAbove, IsTerminator, NoTerminator
from xdsl.utils.exceptions import DiagnosticException, VerifyException

from mlirnb.ir.amendments import is_from_xdsl
from mlirnb.ir.blocks import Dominance
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.declaring.declaration import Reference
from mlirnb.ir.declaring.verification import verify_declared
from mlirnb.ir.diagnostics import accident, namesakes_around, with_its_rule
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.ir.rules import require
from mlirnb.ir.traits import has_trait
from mlirnb.support.errors import suggestion


class InvalidOp(Exception):
    def __init__(self, op: Operation, rule: str, verdict: str = "is invalid") -> None:
        super().__init__(f"{op_name(op)} {verdict}: {rule}")
        self.op = op


ENDINGS = {"func.func": "return", "llvm.func": "llvm.return", "transform.named_sequence": "transform.yield"}
"""The terminators that are easily forgotten."""
_ISOLATED: dict[type[Operation], bool] = {}


def is_isolated(op: Operation) -> bool:
    """Whether the ops inside are cut off from the values outside, as in a function."""
    if type(op) not in _ISOLATED:
        _ISOLATED[type(op)] = has_trait(op, IsolatedFromAbove) or op.has_trait(
            IsolatedFromAbove, value_if_unregistered=False
        )
    return _ISOLATED[type(op)]


def referenced_symbol(op_name: str, properties: Mapping[str, Any]) -> str | None:
    """The name of the function or the global that an op uses."""
    declaration = DECLARATIONS.get(op_name)
    if declaration is None or declaration.reference is None:
        return None
    symbol = properties.get(declaration.reference.property)
    return symbol.root_reference.data if isinstance(symbol, SymbolRefAttr) else None


@dataclass
class Verifier:
    """For one state of a module."""

    precedes: Callable[[Operation, Operation], bool]
    """Whether one op comes before another of the same block."""
    symbols: Mapping[tuple[Block, str], Operation]
    _dominance: Dominance = field(default_factory=Dominance)

    def verify(self, op: Operation) -> None:
        """Raises `InvalidOp`. The ops inside `op` are not checked."""
        self.verify_operands(op)
        declaration = DECLARATIONS.get(op.name)
        if declaration and not isinstance(op, declaration.op_type):
            raise InvalidOp(op, f'it has xDSL\'s class, and must have mlirnb.dialects.op_type("{op.name}")')
        try:
            _verify_terminators(op)
            if declaration is None:
                op.verify_()
            else:
                verify_declared(declaration, op)
                if declaration.reference and declaration.reference.property in op.properties:
                    self._verify_reference(op, declaration.reference)
        except Exception as error:
            raise _refusal(op, error) from None

    def verify_operands(self, op: Operation) -> None:
        """Raises `InvalidOp` unless each operand's definition dominates `op`."""
        for operand in op.operands:
            self._verify_visible(operand, op)

    def _verify_visible(self, value: SSAValue, user: Operation) -> None:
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
            in_order = self._dominance.dominates(block, holder.parent)
        else:
            in_order = isinstance(owner, Block) or self.precedes(owner, holder)
        if not in_order and not isinstance(block.parent_op(), UnregisteredOp | ModuleOp):
            raise InvalidOp(user, f"it uses {name_of(value)} before its definition")

    def _verify_reference(self, op: Operation, reference: Reference) -> None:
        name, block = referenced_symbol(op.name, op.properties) or "", op.parent
        # The nearest module holds the symbols, or else an op of another dialect that may be like one.
        while block and (block, name) not in self.symbols and not isinstance(block.parent_op(), ModuleOp):
            block = block.parent_block()
        found = block and self.symbols.get((block, name))
        path: Any = op.properties[reference.property]
        for inner in path.nested_references:
            name = inner.data
            found = self.symbols.get((found.body.block, name)) if isinstance(found, ModuleOp) else None
        if not found or op_name(found) not in reference.targets:
            others = (
                other for (_, other), symbol in self.symbols.items() if symbol.name in reference.targets
            )
            hint = "" if found else suggestion(name, others).replace("mean ", "mean @")
            raise VerifyException(f"there is no {reference.targets[0]} @{name}{hint}")
        if not isinstance(found, UnregisteredOp):
            reference.rule(op, found)


def _refusal(op: Operation, error: Exception) -> InvalidOp:
    is_users = op.name not in DECLARATIONS and not is_from_xdsl(type(op))
    if is_users and not isinstance(error, DiagnosticException):
        return InvalidOp(op, accident(error), "could not be verified")
    if is_users:
        rule = with_its_rule(op, str(error))
    elif isinstance(error, VerifyException):
        rule = str(error)
    else:
        # xDSL's verifiers also fail with plain exceptions and assertions.
        rule = str(error).partition("\n")[0]
    rule = rule or "its operands, results or attributes are of the wrong kind"
    return InvalidOp(op, rule + namesakes_around(op))


def _verify_terminators(op: Operation) -> None:
    if op.next_op is not None and (op.successors or op.has_trait(IsTerminator, value_if_unregistered=False)):
        raise VerifyException("it must be the last op of its block")
    for block in op.successors:
        require(block.parent is op.parent_region(), "it branches out of its region")
        require(block.prev_block is not None, "it branches to the first block of its region")
    if op.regions and not op.has_trait(NoTerminator):
        for block in (block for region in op.regions for block in region.blocks):
            ending = ENDINGS.get(op.name, "a terminator")
            require(block.last_op and block.last_op.has_trait(IsTerminator), f"its body must end in {ending}")
