"""The cf dialect."""

from collections.abc import Sequence

from xdsl.dialects import cf
from xdsl.ir import Block, Operation, SSAValue
from xdsl.traits import IsTerminator, MemoryWriteEffect, NoMemoryEffect

from mlirnb.dialects.common.control_flow import show_types
from mlirnb.ir.declaring import Syntax, adaptor_of, declare, declared_dialect, verifies
from mlirnb.ir.registry import register_dialect
from mlirnb.ir.rules import require

# fmt: off
declare("cf.assert", "arg:i1 #msg:string", "%arg, #msg {}", [MemoryWriteEffect])
declare("cf.br", "arguments*", "^|(%arguments : !arguments)| {}", [NoMemoryEffect, IsTerminator])
declare("cf.cond_br", "cond:i1 then_arguments* else_arguments* #branch_weights?:i32s",
        "%cond |weights(#branch_weights)|, ^|(%then_arguments : !then_arguments)|, "
        "^|(%else_arguments : !else_arguments)| {}", [NoMemoryEffect, IsTerminator])
declare("cf.switch", "flag default_operands* case_operands* #case_values?:any #case_operand_segments:any", Syntax(),
        [NoMemoryEffect, IsTerminator], checked_by="irdl")
# fmt: on


def passes(arguments: Sequence[SSAValue], block: Block) -> None:
    given = [argument.type for argument in arguments]
    require(
        given == list(block.arg_types),
        f"it passes {show_types(given)} to a block that takes {show_types(block.arg_types)}",
    )


@verifies("cf.br", "cf.cond_br")
def branches_rightly(op: Operation) -> None:
    groups = [values for name, values in adaptor_of(op).items() if name != "cond"]
    require(len(op.successors) == len(groups), f"it needs {len(groups)} successors")
    for arguments, block in zip(groups, op.successors):
        passes(arguments, block)


@verifies("cf.switch")
def _switch(op: cf.SwitchOp) -> None:
    passes(op.default_operands, op.default_block)
    require(len(op.case_values or ()) == len(op.case_blocks), "it needs one value for each case")
    for arguments, block in zip(op.case_operand, op.case_blocks, strict=True):
        passes(arguments, block)


register_dialect(declared_dialect("cf", extends=cf.Cf))
