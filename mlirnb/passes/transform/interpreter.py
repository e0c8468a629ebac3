"""Runs the blocks of a script, op by op. What an op does is up to its handler."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from xdsl.ir import Block, Operation, SSAValue

from mlirnb.dialects.transform.consuming import always_consumed
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.ir.symbols import Symbols
from mlirnb.ir.tracker import Edits, StateDifference
from mlirnb.passes.transform.calls import Call, as_list
from mlirnb.passes.transform.failures import ScriptError, SilenceableFailure, cannot_run, located, pointing_at
from mlirnb.passes.transform.handles import Handles, Item
from mlirnb.passes.transform.registry import HANDLERS
from mlirnb.passes.transform.types import misfit
from mlirnb.rewrite import NoMatch
from mlirnb.rewrite.scripts import Binding, ScriptPlace
from mlirnb.rewrite.session import Session
from mlirnb.support.errors import PassError

DEEPEST_NESTING = 64
"""Of sequences that run each other."""
MOST_WORK, WORK_PER_OP = 100_000, 100
"""A short script can ask for exponentially much. So this many ops, and so many more for each op of the module, is
the most that may be run, be in one handle, or be in the payload."""


class Interpreter:
    def __init__(self, session: Session) -> None:
        self.session, self.handles, self.symbols = session, Handles(session.tracker), Symbols()
        self._moment = 0
        self._running: set[Block] = set()
        self._limit = MOST_WORK + WORK_PER_OP * len(session.tracker.nodes)

    def follow(self, change: StateDifference, edits: Edits) -> None:
        scope = self.handles.followers(self.session.scope)
        self.handles.follow(change, edits)
        if scope and scope[0].op:
            self.session.scope = scope[0].op  # A pass goes on in the function that it has rebuilt.
        if any(node.op in self.session.script for node in (*change.removed, *change.revised)):
            raise PassError("it changed the script that is running")
        if len(self.session.tracker.nodes) > self._limit:
            raise PassError(f"the payload has grown to more than {self._limit:,} ops")

    def run_block(
        self, block: Block, arguments: Sequence[Any], caller: ScriptPlace | None, *, suppress: bool = False
    ) -> list[Sequence[Item]]:
        """Gives what it yields. With `suppress`, it goes on after a silenceable failure."""
        if block in self._running:
            raise PassError("a sequence cannot run itself, directly or through others")
        if len(self._running) >= DEEPEST_NESTING:
            raise PassError(f"sequences run each other more than {DEEPEST_NESTING} deep")
        bindings: list[Binding] = []
        self._running.add(block)
        try:
            self._bind(block.args, arguments, bindings)
            for op in block.ops:
                self._moment += 1
                place = ScriptPlace(self.session.tracker.nodes[op].record, caller, self._moment, bindings)
                try:
                    self._run(Call(op, place, self))
                except SilenceableFailure:
                    if not suppress:
                        raise
                    self._bind(op.results, [None] * len(op.results), bindings)
            return [self.handles[x].items for x in block.last_op.operands] if block.last_op else []
        finally:
            self._running.remove(block)
            self.handles.release([*block.args, *(x for op in block.ops for x in op.results)])
            self.session.place = caller

    def _run(self, call: Call) -> None:
        op, self.session.place = call.op, call.place
        try:
            if self._moment > self._limit:
                raise PassError(f"the script has run more than {self._limit:,} ops, and was stopped")
            for operand in op.operands:
                self._require_valid(operand)
            if op_name(op) == "transform.yield":
                return
            if not (handler := HANDLERS.get(op_name(op))):
                raise cannot_run(op_name(op))
            self.consume(always_consumed(op), call.place)
            self._bind(op.results, handler.run(call) or (), call.place.bindings)
        except ScriptError:
            raise
        except NoMatch as refusal:
            raise SilenceableFailure(self._message(call, refusal.reason)) from None
        except PassError as error:
            raise ScriptError(self._message(call, str(error))) from error.__cause__

    def _message(self, call: Call, reason: str) -> str:
        subject = f" on {located(call.subject)}" if call.subject else ""
        handle = f", from {name_of(call.op.operands[0])}" if call.subject and call.op.operands else ""
        headline = f"{op_name(call.op)} failed{subject}{handle}: {reason}"
        return pointing_at(call.op, call.place.caller, headline)

    def consume(self, values: Iterable[SSAValue], place: ScriptPlace) -> None:
        for value in values:
            ops = [x for x in self.handles.entities(self.handles[value].items) if isinstance(x, Operation)]
            for op, count in Counter(ops).items():
                if count > 1:
                    twice = located(self.session.tracker.nodes[op].record)
                    raise NoMatch(f"it consumes {name_of(value)}, which holds {twice} more than once")
            self.handles.consume(value, place)

    def _require_valid(self, value: SSAValue) -> None:
        if not (consumption := self.handles[value].consumption):
            return
        consumer, name = consumption.place.op, name_of(value)
        by = f"by {consumer.name}{f' at {consumer.position}' if consumer.position else ''}"
        held = f"It held {located(consumption.op)}" if consumption.op else "It was empty"
        if consumption.handle is value:
            cause = f"{name} was consumed {by}\n{held}"
        else:
            other = name_of(consumption.handle)
            cause = f"{name} is no longer valid, since {other} was consumed {by}\n{held}"
            cause = cause.replace("\nIt ", f"\n{other} ") + f", and {name} points to that op or into it"
        raise PassError(f"{cause}. Use a handle that the transform gave back, or match again.")

    def _bind(self, values: Sequence[SSAValue], results: Sequence[Any], bindings: list[Binding]) -> None:
        if len(values) != len(results):
            raise PassError(f"there are {len(results)} handles for {len(values)} names")
        lists = [list(map(self.handles.track, as_list(result))) for result in results]
        for value, items in zip(values, lists):
            if len(items) > self._limit:
                raise PassError(f"{name_of(value)} would hold more than {self._limit:,} entries")
            for entity in self.handles.entities(items):
                if stranger := misfit(entity, value.type):
                    raise NoMatch(f"{name_of(value)} has the type {value.type}, but would hold {stranger}")
        bindings += (self.handles.bind(value, items, self._moment) for value, items in zip(values, lists))
