"""`inline`: the body of a function in place of each call of it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import inf
from typing import TypeGuard

from xdsl.dialects import cf, func, scf
from xdsl.ir import Operation, Region
from xdsl.rewriter import BlockInsertPoint, InsertPoint
from xdsl.utils.exceptions import VerifyException

from mlirnb.analysis.call_graph import CallGraph, is_marked_no_inline
from mlirnb.analysis.symbol_uses import paths_of
from mlirnb.dialects.affine.ops import WITH_MAPS
from mlirnb.dialects.common.functions import is_definition, is_function
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.declaring.verification import verify_declared
from mlirnb.ir.names import clone
from mlirnb.passes.affine.symbols import mind_symbols
from mlirnb.passes.building.blocks import cut_after, require_room_for_blocks
from mlirnb.passes.symbol_dce import erase_dead_symbol, erase_dead_symbols
from mlirnb.rewrite import NoMatch, Pass, Pattern, Rewriter, drivers, pattern, register
from mlirnb.rewrite.pipeline import resolve, run_pass
from mlirnb.rewrite.session import Session

MOST_OPS_COPIED = 5000
"""For one call. A chain of functions that each call the next twice would otherwise double with every link."""
MOST_RESTATED = 30_000
"""Of a function's ops times its calls of functions with several blocks. Past it, those are inlined in one step."""


def _is_last_use(op: func.CallOp, callee: func.FuncOp, rewriter: Rewriter, graph: CallGraph) -> bool:
    is_only_call = rewriter.symbol_users(callee.sym_name.data) == [op] and not op.callee.nested_references
    return is_only_call and callee in graph.only_called


def _inlinable_callee(op: func.CallOp, rewriter: Rewriter, graph: CallGraph, threshold: float) -> func.FuncOp:
    callee = graph.uses.callee_of(op)
    if callee is None or callee.is_declaration:
        raise NoMatch(f"{op.callee} is only declared, or is not a function of the module")
    if is_marked_no_inline(op) or is_marked_no_inline(callee):
        raise NoMatch("it is marked no_inline")
    if callee in graph.recursive:
        raise NoMatch(f"{op.callee} leads to a recursion, which inlining would never end")
    if op.callee.nested_references and any(map(paths_of, callee.body.walk())):
        raise NoMatch(f"{op.callee} refers to symbols of its own module")
    if graph.inlined_sizes[callee] > MOST_OPS_COPIED and not _is_last_use(op, callee, rewriter, graph):
        raise NoMatch(
            f"{op.callee} is needed elsewhere too, and a copy would have more than {MOST_OPS_COPIED} ops"
        )
    if (percentage := graph.relative_size(callee, graph.uses.member_around(op))) > threshold:
        raise NoMatch(f"{op.callee} has {percentage}% as many ops as its caller, which is past the threshold")
    return callee


def _adds_blocks(op: Operation, graph: CallGraph) -> TypeGuard[func.CallOp]:
    callee = graph.uses.callee_of(op) if isinstance(op, func.CallOp) else None
    return callee is not None and len(callee.body.blocks) > 1


def _copy_for(op: func.CallOp, callee: func.FuncOp) -> Region:
    """The callee's body on the call's operands, in no module yet."""
    copy = scf.ExecuteRegionOp([], clone(callee).detach_region(0))
    entry = copy.region.blocks[0]
    for argument, operand in reversed(list(zip(entry.args, op.operands))):
        argument.replace_all_uses_with(operand)
        entry.erase_arg(argument)
    return copy.region


def _require_valid_affine_ops(op: func.CallOp, body: Region) -> None:
    """What stands directly in a function is a valid symbol. In a loop or a condition, it may not be."""
    holder = op.parent_op()
    for inner in () if holder and is_function(holder) else body.walk():
        try:
            if inner.name in WITH_MAPS:
                verify_declared(DECLARATIONS[inner.name], inner)
        except VerifyException as broken:
            raise NoMatch(f"its {inner.name} would be invalid here: {broken}") from None


def _insert_blocks(op: func.CallOp, body: Region, rewriter: Rewriter) -> None:
    """The ops of the first take the place of the call, and each return becomes a branch to what follows the call."""
    rest, entry = cut_after(op, rewriter), body.blocks[0]
    for block in body.blocks:
        if isinstance(end := block.last_op, func.ReturnOp):
            branch = cf.BranchOp(rest, *end.operands)
            branch.location = end.location
            block.erase_op(end)
            block.add_op(branch)
    rewriter.inline_region(body, BlockInsertPoint.before(rest))
    rewriter.inline_block(entry, InsertPoint.before(op))
    rewriter.replace_with(op, *rest.args)


@pattern
def inline_call(op: func.CallOp, rewriter: Rewriter, *, graph: CallGraph, threshold: float = inf) -> None:
    """Copy the function's body here, on the call's operands. If it has several blocks, the call's own block is cut in
    two around them. A private function goes with its last call."""
    callee = _inlinable_callee(op, rewriter, graph, threshold)
    is_last_use, body = _is_last_use(op, callee, rewriter, graph), _copy_for(op, callee)
    end = body.blocks[0].last_op
    try:
        _require_valid_affine_ops(op, body)
        if len(body.blocks) == 1 and isinstance(end, func.ReturnOp):
            results = list(end.operands)
            mind_symbols(rewriter, op.results, results)
            body.block.erase_op(end)
            rewriter.inline_block(body.detach_block(0), InsertPoint.before(op))
            rewriter.replace_with(op, *results)
        else:
            require_room_for_blocks(op)
            _insert_blocks(op, body, rewriter)
    finally:
        body.drop_all_references()  # If the copy was declined, it must not count as a user of the operands.
    if is_last_use:
        rewriter.erase(callee)


@pattern
def inline_into_long_function(
    op: func.FuncOp, rewriter: Rewriter, *, graph: CallGraph, threshold: float = inf
) -> None:
    """A step that adds blocks restates its whole function. So in a long one, all such calls share a single step."""
    callees: dict[func.CallOp, func.FuncOp] = {}
    for call in (x for block in op.body.blocks for x in block.ops if _adds_blocks(x, graph)):
        with suppress(NoMatch):
            callees[call] = _inlinable_callee(call, rewriter, graph, threshold)
    if len(callees) < 2 or len(callees) * graph.inlined_sizes[op] <= MOST_RESTATED:
        raise NoMatch("it is short enough for a step for each call")
    # From the bottom up, each cut moves only the ops as far as the last cut.
    for call, callee in reversed(callees.items()):
        _insert_blocks(call, _copy_for(call, callee), rewriter)


@register
@dataclass(frozen=True)
class Inline(Pass):
    """Replaces calls with the bodies of their functions, so that later passes see across them. As in MLIR, it takes
    turns with `canonicalize`, which may uncover more calls, and then erases the private functions that are unused."""

    name = "inline"
    default_pipeline: str = field(
        default="canonicalize", metadata={"doc": "What runs before each round of inlining. It may be empty."}
    )
    max_iterations: int = field(default=4, metadata={"doc": "The most rounds."})
    inlining_threshold: int = field(
        default=-1,
        metadata={
            "doc": "The most ops that a callee may have, as a percentage of its caller's. -1 is no limit."
        },
    )
    erase_unused: bool = field(
        default=True,
        metadata={"doc": "Also erase private functions that were never called. MLIR always does."},
    )

    def __post_init__(self) -> None:
        resolve(self.default_pipeline)

    def patterns(self) -> Sequence[Pattern]:
        return [inline_call, inline_into_long_function, *([erase_dead_symbol] if self.erase_unused else [])]

    def patterns_for(self, module: Operation) -> Sequence[Pattern]:
        return [self._using(inline_call, CallGraph(module))]

    def run(self, session: Session) -> None:
        too_large = set[Operation]()
        for _ in range(max(self.max_iterations, 1)):
            for pass_ in resolve(self.default_pipeline):
                run_pass(session, pass_)
            if not self._inline_calls(session, too_large):
                break
        if self.erase_unused:
            erase_dead_symbols(session, lambda op: isinstance(op, func.FuncOp) and is_definition(op))

    def _using(self, inlining: Pattern, graph: CallGraph) -> Pattern:
        threshold = inf if self.inlining_threshold < 0 else self.inlining_threshold
        return inlining.using(graph=graph, threshold=threshold)

    def _inline_calls(self, session: Session, too_large: set[Operation]) -> bool:
        """Callers come first, so that no body is filled and then copied again. Gives whether any call went."""
        graph, steps = CallGraph(session.module), len(session.applications)
        # What was too large in one round stays so, or each round would double a chain of calls a few times more.
        too_large |= {function for function, size in graph.inlined_sizes.items() if size > MOST_OPS_COPIED}
        graph.inlined_sizes |= {f: max(graph.inlined_sizes.get(f, 0), MOST_OPS_COPIED + 1) for f in too_large}
        inline = self._using(inline_call, graph)
        plain = replace(inline, is_worth_trying=lambda call: not _adds_blocks(call, graph))
        for caller in graph.callers_first:
            if caller in session.tracker.nodes:
                drivers.greedily(session, [plain], within=caller)
                if isinstance(caller, func.FuncOp):
                    session.attempt(self._using(inline_into_long_function, graph), caller)
                drivers.greedily(session, [inline], within=caller)
        return len(session.applications) > steps
