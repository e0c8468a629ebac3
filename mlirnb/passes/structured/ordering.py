"""What a pattern does before it runs a structured op's iterations in another order."""

from collections.abc import Sequence

from xdsl.dialects import arith
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, UnitAttr
from xdsl.ir import SSAValue

from mlirnb.analysis.aliasing import NO_ALIAS, function_around
from mlirnb.analysis.noalias import Independence, independence_of_iterations
from mlirnb.analysis.reductions import reordered_loops, reordering_risk
from mlirnb.dialects.arith import flags_of
from mlirnb.dialects.linalg import Structured
from mlirnb.rewrite import NoMatch, Rewriter


def rely_on(independence: Independence, rewriter: Rewriter) -> None:
    """Raises `NoMatch`, or marks the arguments `llvm.noalias`, which `run` and `compile` then hold every call to."""
    if independence.obstacle:
        raise NoMatch(independence.obstacle)
    function = function_around(rewriter.root)
    if not independence.noalias or function is None:
        return
    entries = []
    for argument in function.args:
        entry = dict(function.arg_attrs.data[argument.index].data) if function.arg_attrs else {}
        if argument in independence.noalias:
            entry[NO_ALIAS] = UnitAttr()
        entries.append(DictionaryAttr(entry))
    function.arg_attrs = ArrayAttr(entries)
    rewriter.notify_op_modified(function)


def prepare_to_reorder(structured: Structured, order: Sequence[int], rewriter: Rewriter) -> None:
    """Raises `NoMatch` unless the loops may be nested in `order`. Otherwise it makes the edits that this takes."""
    if risk := reordering_risk(structured, order):
        raise NoMatch(risk)
    rely_on(independence_of_iterations(structured, rewriter), rewriter)
    drop_overflow_flags(structured, rewriter, order)


def drop_overflow_flags(
    structured: Structured, rewriter: Rewriter, order: Sequence[int] | None = None
) -> None:
    """In another order, a running total may overflow on its way to the same result. `None` is for any order."""
    outputs = [
        i for i in range(len(structured.outputs)) if order is None or reordered_loops(structured, order, i)
    ]
    totals: set[SSAValue] = {structured.body.args[len(structured.inputs) + output] for output in outputs}
    for op in structured.body.ops:
        if totals.intersection(op.operands):
            totals.update(op.results)
            if flags_of(op) & {"nsw", "nuw"}:
                op.properties["overflowFlags"] = arith.IntegerOverflowAttr("none")
                rewriter.notify_op_modified(op)
