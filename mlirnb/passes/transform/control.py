"""The ops of a script that run other parts of it."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Block, Operation

from mlirnb.dialects.transform.consuming import consumed_operands
from mlirnb.ir.labels import name_of
from mlirnb.passes.transform.calls import Call, option
from mlirnb.passes.transform.failures import SilenceableFailure
from mlirnb.passes.transform.handles import Item
from mlirnb.passes.transform.matching import payload_in
from mlirnb.passes.transform.registry import Results, transform
from mlirnb.rewrite import NoMatch
from mlirnb.support.errors import PassError

SUPPRESS = 2
"""How `failures(suppress)` is stored."""


def suppresses(op: Operation) -> bool:
    return option(op, "failure_propagation_mode") == SUPPRESS


def _run(call: Call, block: Block, arguments: Sequence[Any]) -> list[Sequence[Item]]:
    return call.interpreter.run_block(block, arguments, call.place, suppress=suppresses(call.op))


def _operands(call: Call) -> list[Sequence[Item]]:
    return [call.interpreter.handles[operand].items for operand in call.op.operands]


def _sequence(call: Call, symbol: Any) -> Operation:
    sequence = call.interpreter.symbols.look_up(call.op, symbol)
    for name in symbol.nested_references:
        inner = sequence.regions[0].ops if sequence and sequence.regions else ()
        sequence = next((op for op in inner if op.properties.get("sym_name") == name), None)
    if sequence is None or sequence not in call.session.script or not sequence.regions[0].blocks:
        raise PassError(f"the module has no transform.named_sequence {symbol} with a body")
    return sequence


def _body(call: Call, symbol: Any) -> Block:
    return _sequence(call, symbol).regions[0].block


def _join(joined: list[list[Item]], yielded: Sequence[Sequence[Item]]) -> None:
    for so_far, items in zip(joined, yielded):
        so_far += items


@transform("sequence")
def sequence(call: Call) -> Results:
    """Runs its body. With `failures(suppress)`, it goes on after a transform that does not apply."""
    return _run(call, call.op.regions[0].block, _operands(call) or [call.session.module])


@transform("include")
def include(call: Call) -> Results:
    """Runs a named sequence, with the same choice of `failures`."""
    callee = _sequence(call, call.option("target"))
    call.interpreter.consume(consumed_operands(call.op), call.place)
    return _run(call, callee.regions[0].block, _operands(call))


@transform("foreach")
def foreach(call: Call) -> Results:
    """Runs its body for each op of a handle, or of several in step."""
    handles = call.interpreter.handles
    lists = [list(map(handles.track, call.payload(operand))) for operand in call.op.operands]
    if len(set(map(len, lists))) > 1 and not call.option("with_zip_shortest"):
        counts = ", ".join(f"{name_of(x)} has {len(items)}" for x, items in zip(call.op.operands, lists))
        raise NoMatch(f"its handles differ in length: {counts}")
    joined: list[list[Item]] = [[] for _ in call.op.results]
    for items in zip(*lists):
        _join(joined, _run(call, call.op.regions[0].block, [[item] for item in items]))
    return joined


def _matched(call: Call, matcher: Block, arguments: Sequence[Any]) -> list[Sequence[Item]] | None:
    try:
        return _run(call, matcher, arguments)
    except SilenceableFailure:
        return None


@transform("collect_matching")
def collect_matching(call: Call) -> Results:
    """Tries a named sequence on each op inside the target, and joins what it yields where it does not fail."""
    matcher = _body(call, call.option("matcher"))
    joined: list[list[Item]] = [[] for _ in call.op.results]
    for op in [op for root in call.payload() for op in payload_in(call, root)]:
        _join(joined, _matched(call, matcher, [op]) or ())
    return joined


@transform("foreach_match")
def foreach_match(call: Call) -> Results:
    """For each op inside the target, runs the action of the first matcher that does not fail."""
    symbols = zip(call.option("matchers"), call.option("actions"))
    pairs = [(_body(call, matcher), _body(call, action)) for matcher, action in symbols]
    roots, *forwarded = _operands(call)
    joined: list[list[Item]] = [[] for _ in call.op.results[1:]]
    for root in call.payload():
        inner = [op for op in payload_in(call, root) if op is not root]
        for op in filter(call.steps.exists, [*inner, root] if call.option("restrict_root") else inner):
            for matcher, action in pairs:
                if (found := _matched(call, matcher, [op, *forwarded])) is not None:
                    _join(joined, _run(call, action, found))
                    break
    return [roots, *joined]


@transform("alternatives")
def alternatives(call: Call) -> Results:
    """Runs its regions in turn until one does not fail. A region that fails must not have made a step yet."""
    steps = call.session.applications
    count = len(steps)
    for region in call.op.regions:
        try:
            return _run(call, region.block, _operands(call) or [call.session.module])
        except SilenceableFailure as failure:
            if len(steps) > count:
                reason = (
                    f"a region failed after it had changed the payload, and mlirnb undoes no step\n{failure}"
                )
                raise PassError(reason) from None
    raise NoMatch("every region failed")
