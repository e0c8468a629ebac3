"""The ops of a script that apply patterns or passes to all that is inside a target."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from xdsl.ir import Operation

from mlirnb.dialects.common.control_flow import LOOPS
from mlirnb.ir.names import op_name
from mlirnb.passes.canonicalize import Canonicalize
from mlirnb.passes.cleanup import reuse_earlier_result, tidy_up
from mlirnb.passes.licm import hoist_invariant
from mlirnb.passes.transform.calls import Call
from mlirnb.passes.transform.failures import ScriptError, cannot_run, pointing_at
from mlirnb.passes.transform.registry import PATTERN_SETS, pattern_set, transform, transform_each
from mlirnb.rewrite import NoMatch, Pattern, drivers
from mlirnb.support.errors import PassError


@pattern_set("canonicalization")
def canonicalization(op: Operation) -> Sequence[Pattern]:
    return Canonicalize().patterns_for(op.get_toplevel_object())  # pyright: ignore


def _patterns_of(call: Call) -> list[Pattern]:
    patterns = [tidy_up]  # MLIR's greedy driver erases unused ops too.
    for op in (op for block in call.op.regions[0].blocks for op in block.ops):
        try:
            if op_name(op) not in PATTERN_SETS:
                raise cannot_run(op_name(op))
            patterns += PATTERN_SETS[op_name(op)](op)
        except PassError as error:
            raise ScriptError(pointing_at(op, call.place, str(error))) from None
    return list(dict.fromkeys(patterns))


@transform("apply_patterns")
def apply_patterns(call: Call) -> None:
    """Applies the listed patterns inside the target until none applies. With `apply_cse`, in turns with CSE."""
    call.for_each(partial(_converge, patterns=_patterns_of(call)))


def _converge(call: Call, target: Operation, patterns: Sequence[Pattern]) -> None:
    steps = call.session.applications
    while True:
        call.greedily(patterns, target)
        count = len(steps)
        if call.option("apply_cse"):
            apply_cse(call, target)
        if len(steps) == count:
            return


@transform_each("apply_cse")
def apply_cse(call: Call, target: Operation) -> None:
    """Merges the ops inside the target that compute the same, and erases unused ones."""
    drivers.sweep(call.session, [tidy_up, reuse_earlier_result.using(seen={})], within=target)


@transform_each("apply_dce")
def apply_dce(call: Call, target: Operation) -> None:
    """Erases the unused ops inside the target."""
    call.greedily([tidy_up], target)


@transform_each("apply_licm")
def apply_licm(call: Call, target: Operation) -> None:
    """Moves what does not change between iterations out of the target, a loop."""
    if target.name not in LOOPS:
        raise NoMatch("it is not a loop")
    call.greedily([replace(hoist_invariant, is_worth_trying=lambda op: _is_body_of(target, op))], target)


def _is_body_of(loop: Operation, op: Operation) -> bool:
    return op.parent_op() is loop and op.next_op is not None
