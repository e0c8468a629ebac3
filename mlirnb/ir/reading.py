"""From text, or from someone else's ops, to a named and verified module."""

from xdsl.dialects.builtin import ModuleOp

from mlirnb.ir.failure import Failure
from mlirnb.ir.locations import show_position, source_position
from mlirnb.ir.mistakes import explain
from mlirnb.ir.names import clone
from mlirnb.ir.parser import parse_module
from mlirnb.ir.source import Source
from mlirnb.ir.tracker import Tracker
from mlirnb.ir.verifier import InvalidOp
from mlirnb.support.collecting import collecting_rarely
from mlirnb.support.errors import ParseError


def name_and_verify(module: ModuleOp) -> ModuleOp:
    tracker = Tracker(module)
    tracker.verify(tracker.initial)
    return module


def _attempt(source: Source) -> ModuleOp | Failure:
    try:
        return name_and_verify(parse_module(source))
    except Failure as failure:
        return failure
    except InvalidOp as error:
        # An op that went without saying has no place of its own.
        op = error.op
        while not source_position(op.location) and (holder := op.parent_op()):
            op = holder
        position = source_position(op.location)
        offset = source.offset(position.line.data, position.column.data) if position else 0
        return Failure(offset, str(error), len(source.text), offset, invalid=error.op)


@collecting_rarely()
def read(source: Source) -> ModuleOp:
    outcome = _attempt(source)
    if isinstance(outcome, Failure):
        raise ParseError(explain(source, outcome, _attempt))
    return outcome


def adopt(module: ModuleOp) -> ModuleOp:
    """A copy of `module` that nobody else can change."""
    try:
        return name_and_verify(clone(module))
    except InvalidOp as error:
        position = show_position(error.op.location)
        raise ParseError(f"{position}: {error}" if position else str(error)) from None
