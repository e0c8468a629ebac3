"""`transform-interpreter`: runs a schedule that is written in MLIR's transform dialect.

The script is part of the module, and the rest is its payload. Importing a module of handlers registers them.
"""

from dataclasses import dataclass, field

from xdsl.ir import Operation

from mlirnb.ir.names import op_name
from mlirnb.passes.transform import (  # noqa: F401
    bookkeeping,
    bufferization,
    cleaning,
    fusion,
    layouts,
    loops,
    pipelines,
    reductions,
    simplifying,
    structured,
    vectors,
)
from mlirnb.passes.transform.calls import option
from mlirnb.passes.transform.control import suppresses
from mlirnb.passes.transform.failures import ScriptError, pointing_at
from mlirnb.passes.transform.interpreter import Interpreter
from mlirnb.rewrite import NoMatch, Pass, register
from mlirnb.rewrite.session import Session
from mlirnb.support.errors import PassError, suggestion

MAIN = "__transform_main"


def _script_in(module: Operation) -> set[Operation]:
    """The ops of the transform dialect, and the inner modules that hold nothing else."""
    script: set[Operation] = set()
    for op in module.walk(region_first=True):
        if op_name(op).startswith("transform."):
            script.add(op)
        elif op.name == "builtin.module" and op is not module and (body := list(op.regions[0].ops)):
            script.update([op] if script.issuperset(body) else [])
    return script


@register
@dataclass(frozen=True)
class TransformInterpreter(Pass):
    """Runs the module's transform script on the rest of the module. Each rewrite that it asks for is a step."""

    name = "transform-interpreter"
    entry_point: str = field(default=MAIN, metadata={"doc": "The `transform.named_sequence` to run."})

    def run(self, session: Session) -> None:
        if session.script:
            raise PassError("a script cannot start the interpreter again: use transform.include")
        entry, interpreter = self._entry(session.module), Interpreter(session)
        block = entry.regions[0].first_block
        if block is None or len(block.args) != 1:
            message = "the entry point must have a body and one argument, for the whole module"
            raise ScriptError(pointing_at(entry, None, message))
        session.script, session.listener = _script_in(session.module), interpreter.follow
        try:
            interpreter.run_block(block, [session.module], None, suppress=suppresses(entry))
        except NoMatch as refusal:
            raise ScriptError(pointing_at(entry, None, refusal.reason)) from None
        finally:
            session.script, session.listener = frozenset(), None

    def _entry(self, module: Operation) -> Operation:
        """An older script has no named sequence, but a `transform.sequence` without operands."""
        named: dict[str, Operation] = {}
        unnamed: list[Operation] = []
        for op in module.walk():
            if op_name(op) == "transform.named_sequence":
                named.setdefault(option(op, "sym_name"), op)
            elif op_name(op) == "transform.sequence" and not op.operands:
                unnamed.append(op)
        wanted = self.entry_point.removeprefix("@")
        if wanted in named:
            return named[wanted]
        if wanted == MAIN and len(unnamed) == 1:
            return unnamed[0]
        others = f"; choose from {', '.join(named)} with the option entry-point" if named else ""
        raise PassError(
            f"the module has no transform.named_sequence @{wanted}{suggestion(wanted, named) or others}"
        )
