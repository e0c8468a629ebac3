"""How a script fails, and messages that point at its line."""

from xdsl.ir import Operation

from mlirnb.ir.locations import show_position, source_position
from mlirnb.ir.printer import excerpt
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite.scripts import ScriptPlace
from mlirnb.support.errors import PassError

WIDEST_LINE = 200
MOST_CALLERS = 5
ASK_UPSTREAM = 'To run the script in mlir-opt: module.apply(mlirnb.external("transform-interpreter"))'


class ScriptError(PassError):
    """Its message already says where in the script it arose."""


class SilenceableFailure(ScriptError):
    """A transform did not apply, and the payload is still valid. `failures(suppress)` goes on after one."""


def located(op: OpRecord) -> str:
    return f"{op} at {op.position}" if op.position else str(op)


def pointing_at(op: Operation, caller: ScriptPlace | None, message: str) -> str:
    """`file:line:column: message`, then the op's line, and the ops that led there."""
    position, line = source_position(op.location), excerpt(op).partition("\n")[0]
    headline, _, details = message.partition("\n")
    lines = [
        f"{show_position(op.location)}: {headline}" if position else headline,
        f"{position.line.data if position else '':>4} | {line[:WIDEST_LINE]}{'…' * (len(line) > WIDEST_LINE)}",
        *details.splitlines(),
        *(f"run by {located(place.op)}" for place in (caller.stack()[::-1] if caller else [])[:MOST_CALLERS]),
    ]
    return "\n".join(lines)


def cannot_run(what: str) -> PassError:
    """For what MLIR has and mlirnb lacks."""
    return PassError(f"mlirnb reads {what}, but cannot run it\n{ASK_UPSTREAM}")
