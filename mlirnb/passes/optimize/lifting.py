"""`contractions-to-tensors`: a large matmul or convolution on buffers gets the passes that need tensors."""

from collections.abc import Sequence

from xdsl.dialects import bufferization, func
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import SSAValue

from mlirnb.analysis.noalias import independence_of_iterations
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.types import is_memref
from mlirnb.passes.building import Builder
from mlirnb.passes.optimize import tuning
from mlirnb.passes.optimize.contraction import Contraction, count_of
from mlirnb.passes.structured.generics import on_operands
from mlirnb.passes.structured.ordering import rely_on
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, SweepPass, pattern, register


def _require_worth_copying(c: Contraction) -> None:
    rows, columns, depth = (count_of(c.structured, loops) for loops in (c.rows, [c.column], c.summed))
    if rows < tuning.FEWEST_ROWS_TO_REPACK or depth < tuning.SHORTEST_SUM_TO_LIFT:
        raise NoMatch("it has too few rows, or too short a sum, for copies to pay")
    if rows * columns * depth < tuning.LEAST_WORK_TO_LIFT:
        raise NoMatch("it is small enough to be fast on its buffers as they lie")


def _snapshot(b: Builder, value: SSAValue) -> SSAValue:
    return b.insert(bufferization.ToTensorOp(value)).tensor if is_memref(value) else value


@pattern
def compute_on_tensors(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """Read the buffers as tensors, and write the result back.

    Only a tensor can be given another layout. That gains more than the copies cost, since each element has many uses.
    """
    structured = Structured.of(op)
    c = Contraction.of(structured)
    (output,) = structured.outputs
    if not is_memref(output) or not isinstance(op.parent_op(), func.FuncOp):
        raise NoMatch("it is on tensors already, or lies within a loop or a branch")
    _require_worth_copying(c)
    rely_on(independence_of_iterations(structured, rewriter), rewriter)
    b = Builder(rewriter)
    lifted = on_operands(b, structured, [_snapshot(b, x) for x in structured.operands])
    b.insert(
        bufferization.MaterializeInDestinationOp.create(
            operands=[*lifted.results, output], properties={"writable": UnitAttr()}
        )
    )
    rewriter.erase(op)


@register
class ContractionsToTensors(SweepPass):
    """Puts each large matmul or convolution on buffers onto tensors, where its operands can be packed."""

    name = "contractions-to-tensors"

    def patterns(self) -> Sequence[Pattern]:
        return [compute_on_tensors]
