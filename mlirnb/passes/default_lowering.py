"""`lower-dialects`: the lowering that each dialect was registered with."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from xdsl.ir import Operation

from mlirnb.ir.registry import Registration, dialect_names, registration_of, registrations
from mlirnb.rewrite import ConversionPass, Pass, Pattern, register
from mlirnb.rewrite.pipeline import resolve, run_pass
from mlirnb.rewrite.session import Session
from mlirnb.support.errors import PassError, suggestion

MOST_ROUNDS = 20


def has_lowering(op: Operation) -> bool:
    registration = registration_of(type(op))
    return registration is not None and bool(registration.lowering)


@register
@dataclass(frozen=True)
class LowerDialects(ConversionPass):
    """Runs the lowering of each dialect in the module that has one, and then of each that those bring in."""

    name = "lower-dialects"
    skip: str = field(default="", metadata={"doc": "Dialects to leave as they are, between commas."})

    def legality(self, op: Operation) -> bool:
        return not has_lowering(op) or op.dialect_name() in self._skipped()

    def patterns(self) -> Sequence[Pattern]:
        patterns: list[Pattern] = []
        for registration in registrations():
            with suppress(PassError):  # A wrong lowering fails only the modules that need it.
                for pass_ in self._passes([registration]):
                    patterns += pass_.patterns()
        return patterns

    def patterns_for(self, module: Operation) -> Sequence[Pattern]:
        passes = self._passes(_dialects_of(self._pending(module)))
        return [pattern for pass_ in passes for pattern in pass_.patterns_for(module)]

    def run(self, session: Session) -> None:
        for name in self._skipped():
            if name not in dialect_names():
                raise PassError(
                    f"there is no dialect named {name} to skip{suggestion(name, dialect_names())}"
                )
        left: set[Operation] = set()  # A lowering may be partial.
        for rounds in count():
            pending = _dialects_of([op for op in self._pending(session.module) if op not in left])
            if not pending:
                return
            if rounds == MOST_ROUNDS:
                names = " and ".join(registration.dialect.name for registration in pending)
                raise PassError(
                    f"lowerings keep making new ops of {names}: do two dialects lower to each other?"
                )
            for registration in pending:
                for pass_ in self._passes([registration]):
                    session.pass_name = pass_.name
                    run_pass(session, pass_)
                left.update(op for op in session.module.walk() if registration_of(type(op)) is registration)

    def _skipped(self) -> list[str]:
        return self.skip.replace(",", " ").split()

    def _pending(self, module: Operation) -> list[Operation]:
        return [op for op in module.walk() if not self.legality(op)]

    def _passes(self, dialects: Sequence[Registration]) -> list[Pass]:
        passes = []
        for registration in dialects:
            if registration.lowering and registration.dialect.name not in self._skipped():
                passes += _lowering_of(registration)
        return passes


def _dialects_of(ops: Sequence[Operation]) -> list[Registration]:
    return list(dict.fromkeys(filter(None, (registration_of(type(op)) for op in ops))))


def _lowering_of(registration: Registration) -> list[Pass]:
    try:
        passes = resolve(registration.lowering)
    except PassError as error:
        raise PassError(
            f"the lowering of the dialect {registration.dialect.name} is wrong: {error}"
        ) from None
    # A lowering may end in `optimize`, which starts with this very pass.
    return [pass_ for pass_ in passes if not isinstance(pass_, LowerDialects)]
