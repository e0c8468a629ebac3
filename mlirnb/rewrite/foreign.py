"""Passes made of other people's code: a user's pattern, or one of xDSL's passes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter

from xdsl.ir import Operation
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import GreedyRewritePatternApplier, PatternRewriter, RewritePattern

from mlirnb.ir.amendments import wrapping_patterns
from mlirnb.ir.reading import adopt
from mlirnb.ir.records import OpRecord
from mlirnb.ir.registry import new_context
from mlirnb.rewrite.hazards import refuse_hazards
from mlirnb.rewrite.passes import GreedyPass, Pass
from mlirnb.rewrite.pattern import Pattern
from mlirnb.rewrite.session import Session
from mlirnb.support.errors import ParseError, PassError


@dataclass(frozen=True)
class PatternPass(GreedyPass):
    """One pattern, alone: no folding and no clean-up."""

    pattern: Pattern

    @property
    def name(self) -> str:  # pyright: ignore
        return self.pattern.name

    def patterns(self) -> Sequence[Pattern]:
        return [self.pattern]


@dataclass(frozen=True)
class XdslPass(Pass):
    """Each rewrite by one of the pass's walkers is a step, and so is whatever it does after the last."""

    theirs: ModulePass

    @property
    def name(self) -> str:  # pyright: ignore
        return self.theirs.name

    def run(self, session: Session) -> None:
        refuse_hazards(self.theirs, session.module)
        module = session.tracker.nodes[session.module].record
        whole = Pattern(
            self.name, (type(self.theirs).__doc__ or "").strip(), (), self.theirs.apply, 1, type(self.theirs)
        )
        start = perf_counter()
        try:
            with wrapping_patterns(session.module, partial(_Watched, session)):
                self.theirs.apply(new_context(), session.module)
        except PassError:
            raise
        except Exception as error:
            raise PassError(f"{self.name} raised {type(error).__name__}: {error}") from error
        session.commit(session.tracker.audit(session.module), whole, module, perf_counter() - start)


class _Watched(RewritePattern):
    """Stands in for an xDSL pattern, and makes a step of each of its rewrites that leaves valid IR."""

    def __init__(self, session: Session, theirs: RewritePattern) -> None:
        self._session, self._pattern = session, Pattern.from_xdsl(theirs)
        if isinstance(theirs, GreedyRewritePatternApplier):
            inner: list[RewritePattern] = [_Watched(session, pattern) for pattern in theirs.rewrite_patterns]
            doc = "xDSL's driver erases unused ops, and folds, before it tries any pattern."
            rewrite = replace(theirs, rewrite_patterns=inner).match_and_rewrite
            self._pattern = replace(self._pattern, name="erase_or_fold", doc=doc, rewrite=rewrite)

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        tracker, start = self._session.tracker, perf_counter()
        record, state = (tracker.nodes.get(op) or tracker.nodes[tracker.module]).record, tracker.state
        try:
            self._pattern.rewrite(op, rewriter)
        except Exception as error:
            self._session.blame(record, f"{self._pattern.name} raised {type(error).__name__}: {error}")
            raise
        if rewriter.has_done_action and tracker.state == state:
            self._commit(record, perf_counter() - start)

    def _commit(self, record: OpRecord, seconds: float) -> None:
        session = self._session
        try:
            adopt(session.module)
        except ParseError as error:
            session.blame(record, f"{self._pattern.name} left invalid IR. {error}")
            return  # A later rewrite of this pass may mend it. The two then make one step.
        session.commit(session.tracker.audit(session.module), self._pattern, record, seconds)
