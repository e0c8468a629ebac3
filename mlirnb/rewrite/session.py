"""One run of a pipeline over one module. `apply` and `trace` both use it; only `trace` keeps a history."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from mlirnb.ir.locations import show_position
from mlirnb.ir.names import clone
from mlirnb.ir.printer import excerpt
from mlirnb.ir.records import OpRecord
from mlirnb.ir.sites import sites_of
from mlirnb.ir.tracker import Edits, StateDifference, Tracker
from mlirnb.ir.verifier import InvalidOp, is_isolated
from mlirnb.rewrite.fused_locations import add_call_sites, fuse_locations
from mlirnb.rewrite.history import History
from mlirnb.rewrite.matching import morph
from mlirnb.rewrite.pattern import NoMatch, Pattern
from mlirnb.rewrite.provenance import ProvenanceRecorder
from mlirnb.rewrite.rewriter import Rewriter
from mlirnb.rewrite.runs import PassRun
from mlirnb.rewrite.scripts import ScriptPlace
from mlirnb.support.errors import PassError

RefusalListener = Callable[[Pattern, Operation, str], None]


@dataclass(frozen=True, slots=True)
class Application:
    """One pattern applied to one op."""

    pass_number: int
    pass_name: str
    pattern: Pattern
    op: OpRecord | None
    seconds: float
    place: ScriptPlace | None = None
    """The op of a transform script that asked for it."""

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
        self._provenance = ProvenanceRecorder(self.tracker) if record else None
        self._has_sites = any(sites_of(op.location) for op in self.tracker.nodes)
        self.runs: list[PassRun] | None = None
        """Of every pass of the pipeline, if a history is kept."""
        self.applications: list[Application] = []
        self.refusals: list[Refusal] = []
        self.seconds_declining: defaultdict[tuple[str, str], float] = defaultdict(float)
        self.pass_name, self._pass_number = "", -1
        self.outcome: object = None
        """What the last pattern that was tried gave back, or its `NoMatch`."""
        self.scope: Operation = self.module
        """The op that passes work on."""
        self.script: Set[Operation] = frozenset()
        """The ops of the transform script that is running, which nothing may rewrite."""
        self.place: ScriptPlace | None = None
        self.listener: Callable[[StateDifference, Edits], None] | None = None
        """Is told of each step."""
        self.on_refusal: RefusalListener | None = None
        self.verifies_steps = self.verifies_our_steps = True
        self._refused: dict[Operation, dict[str, Refusal]] = {}
        self._rewriter: Rewriter | None = None
        self._run: PassRun | None = None

    def begin_pass(self, name: str) -> None:
        self.pass_name = name
        self._pass_number += 1
        if self.runs:
            self._run = self.runs[self._pass_number]
            self._run.first_state = len(self.applications)

    def end_pass(self, *, has_failed: bool = False) -> None:
        if self._run:
            every = (refusal for by_pattern in self._refused.values() for refusal in by_pattern.values())
            # Steps may have been dropped, and with them all that was tried after them.
            refusals = [refusal for refusal in every if refusal.state <= len(self.applications)]
            self._run.last_state, self._run.has_failed = len(self.applications), has_failed
            self._run.declined = {refusal.op for refusal in refusals}
            self.refusals += refusals
            if not has_failed:
                self._run.failures.clear()  # One of xDSL's passes may mend what it broke.
        self._refused.clear()

    @contextmanager
    def confined_to(self, scope: Operation) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    def may_rewrite(self, op: Operation) -> bool:
        """A pass on a function may change its signature, but a pass on a loop changes only what is inside."""
        if op is self.scope:
            return is_isolated(op)
        return op not in self.script and (self.scope is self.module or self.scope.is_ancestor(op))

    def pass_over(self, op: Operation, reason: str) -> None:
        """Notes that this pass leaves `op` alone, with no refusal. `reason` follows the pass's name."""
        if self._run:
            self._run.passed_over[self.tracker.nodes[op].record] = reason

    def blame(self, op: OpRecord, sentence: str) -> None:
        """Notes that this pass fails on `op`."""
        if self._run:
            self._run.failures.setdefault(op, sentence)

    def refuse(self, pattern: Pattern, op: Operation, reason: str) -> None:
        """Notes why `pattern` is not applied to `op`."""
        if self.on_refusal:
            self.on_refusal(pattern, op, reason)
        record, state = self.tracker.nodes[op].record, self.tracker.state
        self._refused.setdefault(op, {})[pattern.name] = Refusal(
            self.pass_name, pattern.name, reason, record, state
        )

    def refusals_of(self, op: Operation) -> Iterable[Refusal]:
        """In this pass, the last of each pattern."""
        return self._refused.get(op, {}).values()

    def attempt(self, pattern: Pattern, op: Operation) -> StateDifference | None:
        """Tries `pattern` on `op`. If that changes anything, it is a step."""
        if not self.may_rewrite(op):
            self.outcome = NoMatch("it is no part of what is being transformed")
            return None
        record = self.tracker.nodes[op].record
        rewriter = self._rewriter_for(pattern, op)
        users = [] if pattern.is_ours else [use.operation for result in op.results for use in result.uses]
        reason, start = None, perf_counter()
        try:
            self.outcome = pattern.rewrite(op, rewriter)
        except NoMatch as refusal:
            self.outcome, reason = refusal.with_traceback(None), refusal.reason
        except PassError as error:
            self.blame(record, f"{pattern.name} raised PassError: {error}")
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
            self.refuse(pattern, op, reason or "it changed nothing")
        else:
            self.pass_over(op, "changed nothing and gave no reason")
        return None

    def _rewriter_for(self, pattern: Pattern, op: Operation) -> Rewriter:
        if pattern.new_rewriter:
            return pattern.new_rewriter(op, self.tracker)
        if pattern.takes_adaptor:
            raise PassError(
                f"{pattern.name} takes an adaptor, so it must be given to mlirnb.register_conversion"
            )
        self._rewriter = self._rewriter or Rewriter(op, self.tracker)
        self._rewriter.reset(op)
        return self._rewriter

    def _add_unreported(self, edits: Edits, op: Operation, users: list[Operation]) -> None:
        """Looks where a pattern is likely to edit behind the rewriter's back. The pass checks the rest at its end."""
        found = self.tracker.audit(op)
        edits.moved |= found.moved
        edits.modified |= found.modified
        if edits:
            edits.modified |= dict.fromkeys(users)

    def commit(
        self, edits: Edits, pattern: Pattern, op: OpRecord, seconds: float, *, origin: OpRecord | None = None
    ) -> StateDifference:
        """Makes a step of `edits`, unless they leave the module as it was.

        A new op comes from `origin`, by default `op`, unless more is known of it.
        """
        change = self.tracker.settle(edits, origin or op)
        try:
            if self.verifies_steps and (self.verifies_our_steps or not pattern.is_ours):
                self.tracker.verify(change)
        except InvalidOp as error:
            raise self.failure(pattern, op, f"made invalid IR. {error}\n{_shown(error.op)}") from None
        if change:
            # Without a history, nothing may keep an erased constant alive.
            step = Application(
                self._pass_number, self.pass_name, pattern, self.history and op, seconds, self.place
            )
            self.applications.append(step)
            if self._has_sites:
                add_call_sites(change, op)
            if self.history and self._provenance:
                self._provenance.extend(change, edits, origin or op)
                self.history.extend(change)
            for node in fuse_locations(change, edits, origin or op) if self._has_sites else ():
                if self._provenance:
                    self._provenance.remember(node)
            if self.listener:
                self.listener(change, edits)
        return change

    def become(
        self,
        module: ModuleOp,
        pattern: Pattern,
        seconds: float,
        *,
        keeps_locations: bool = False,
        may_edit: bool = True,
    ) -> None:
        """Makes a step of the difference to `module`, which is taken apart."""
        edits = morph(self.module, module, keeps_locations=keeps_locations, may_edit=may_edit)
        nodes = self.tracker.nodes
        touched = [nodes[op].record for op in (*edits.moved, *edits.modified) if op in nodes]
        whole = nodes[self.module].record
        root = max(touched, key=lambda op: (bool(op.regions), len(op.operands)), default=whole)
        self.commit(edits, pattern, root, seconds, origin=whole)

    def failure(self, pattern: Pattern, op: OpRecord, what: str) -> PassError:
        self.blame(op, f"{pattern.name} {what}".partition("\n")[0])
        position = show_position(op.location)
        where = (f" at {position}" if position else "") + op.site.aside
        within = "" if self.pass_name == pattern.name else f" in {self.pass_name}"
        return PassError(f"{pattern.name}{within}, applied to {op}{where}, {what}")


def _shown(op: Operation) -> str:
    try:
        return "\n".join(excerpt(op).split("\n")[:12])
    except Exception:
        # A custom syntax may assume the very rule that is broken.
        return ""
