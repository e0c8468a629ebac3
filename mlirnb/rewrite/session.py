"""One run of a pipeline over one module. `apply` and `trace` both use it; only `trace` keeps a history."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from time import perf_counter

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from mlirnb.errors import PassError
from mlirnb.ir.locations import show_position
from mlirnb.ir.names import clone
from mlirnb.ir.printer import excerpt
from mlirnb.ir.records import OpRecord
from mlirnb.ir.tracker import Change, Edits, Tracker
from mlirnb.ir.verifier import InvalidOp
from mlirnb.rewrite.history import History
from mlirnb.rewrite.matching import morph
from mlirnb.rewrite.pattern import NoMatch, Pattern
from mlirnb.rewrite.rewriter import Rewriter


@dataclass(frozen=True, slots=True)
class Application:
    """One pattern applied to one op."""

    pass_number: int
    pass_name: str
    pattern: Pattern
    op: OpRecord | None
    seconds: float

    @property
    def label(self) -> str:
        return f"{self.pass_name} {self.pattern.name} {self.op or ''}"


@dataclass(frozen=True, slots=True)
class Refusal:
    """A pattern that left an op alone, and why."""

    pass_name: str
    pattern: str
    reason: str
    op: OpRecord
    state: int
    """How many steps had been made when it was last tried."""


class Session:
    def __init__(self, module: ModuleOp, *, record: bool) -> None:
        self.module = clone(module)
        self.tracker = Tracker(self.module)
        self.history = History(self.tracker) if record else None
        self.applications: list[Application] = []
        self.refusals: list[Refusal] = []
        self.seconds_declining: defaultdict[tuple[str, str], float] = defaultdict(float)
        self.pass_name, self._pass_number = "", -1
        self._refused: dict[Operation, dict[str, Refusal]] = {}
        self._rewriter: Rewriter | None = None

    def begin_pass(self, name: str) -> None:
        self.pass_name = name
        self._pass_number += 1

    def end_pass(self) -> None:
        if self.history:
            self.refusals += (
                refusal for by_pattern in self._refused.values() for refusal in by_pattern.values()
            )
        self._refused.clear()

    def refusals_of(self, op: Operation) -> Iterable[Refusal]:
        """In this pass, the last of each pattern."""
        return self._refused.get(op, {}).values()

    def attempt(self, pattern: Pattern, op: Operation) -> Change | None:
        """Tries `pattern` on `op`. If that changes anything, it is a step."""
        record = self.tracker.nodes[op].record
        rewriter = self._rewriter = self._rewriter or Rewriter(op, self.tracker)
        rewriter.reset(op)
        users = [] if pattern.is_ours else [use.operation for result in op.results for use in result.uses]
        reason, start = None, perf_counter()
        try:
            pattern.rewrite(op, rewriter)
        except NoMatch as refusal:
            reason = refusal.reason
        except PassError:
            raise
        except Exception as error:
            raise self.failure(pattern, record, f"raised {type(error).__name__}: {error}") from error
        seconds, edits = perf_counter() - start, rewriter.edits
        if not pattern.is_ours:
            self._add_unreported(edits, op, users)
        if edits and reason is not None:
            raise self.failure(
                pattern, record, f"changed the IR and then declined ({reason}). Check first, then change"
            )
        if edits and (change := self.commit(edits, pattern, record, seconds)):
            return change
        self.seconds_declining[self.pass_name, pattern.name] += seconds
        if reason is not None or pattern.op_types != (Operation,):
            refusal = Refusal(
                self.pass_name, pattern.name, reason or "it changed nothing", record, self.tracker.state
            )
            self._refused.setdefault(op, {})[pattern.name] = refusal
        return None

    def _add_unreported(self, edits: Edits, op: Operation, users: list[Operation]) -> None:
        """Looks where a pattern is likely to edit behind the rewriter's back. The pass checks the rest at its end."""
        found = self.tracker.audit(op)
        edits.moved |= found.moved
        edits.modified |= found.modified
        if edits:
            edits.modified |= dict.fromkeys(users)

    def commit(self, edits: Edits, pattern: Pattern, op: OpRecord, seconds: float) -> Change:
        """Makes a step of `edits`, unless they leave the module as it was."""
        change = self.tracker.settle(edits, op)
        try:
            self.tracker.verify(change)
        except InvalidOp as error:
            raise self.failure(pattern, op, f"made invalid IR. {error}\n{_shown(error.op)}") from None
        if change:
            self.applications.append(Application(self._pass_number, self.pass_name, pattern, op, seconds))
            if self.history:
                self.history.extend(change)
        return change

    def become(self, module: ModuleOp, pattern: Pattern, seconds: float) -> None:
        """Makes a step of the difference to `module`, which is taken apart."""
        edits, nodes = morph(self.module, module), self.tracker.nodes
        touched = [nodes[op].record for op in (*edits.moved, *edits.modified) if op in nodes]
        root = max(
            touched, key=lambda op: (bool(op.regions), len(op.operands)), default=nodes[self.module].record
        )
        sources = {op.location: op for op in reversed(touched)}
        for node in self.commit(edits, pattern, root, seconds).placed:
            if not node.record.is_revision:
                node.record.origin = sources.get(node.record.location, root)

    def failure(self, pattern: Pattern, op: OpRecord, what: str) -> PassError:
        position = show_position(op.location)
        within = "" if self.pass_name == pattern.name else f" in {self.pass_name}"
        return PassError(
            f"{pattern.name}{within}, applied to {op}{f' at {position}' if position else ''}, {what}"
        )


def _shown(op: Operation) -> str:
    try:
        return "\n".join(excerpt(op).split("\n")[:12])
    except Exception:
        # A custom syntax may assume the very rule that is broken.
        return ""
