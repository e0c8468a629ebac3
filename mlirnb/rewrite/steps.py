"""Applying a chosen pattern to a chosen op, as a schedule does. A driver would choose both by itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from xdsl.ir import Operation

from mlirnb.rewrite.pattern import NoMatch, Pattern
from mlirnb.rewrite.session import Session


@dataclass(frozen=True)
class Steps:
    """A pattern that is meant for schedules returns the ops that it made, so that the next can be aimed at them."""

    session: Session
    made: list[Operation] = field(default_factory=list)
    """The ops that its steps placed, some of which later steps erased."""

    def apply(self, pattern: Pattern, op: Operation, **options: object) -> Any:
        """Makes one step, and gives what the pattern returned. If that declines, its `NoMatch` is raised."""
        if not isinstance(op, pattern.op_types):
            raise NoMatch(f"{pattern.name} is not for a {op.name}")
        if change := self.session.attempt(pattern.using(**options) if options else pattern, op):
            self.made.extend(node.op for node in change.placed)
        if isinstance(self.session.outcome, NoMatch):
            raise self.session.outcome
        return self.session.outcome

    def attempt(self, pattern: Pattern, op: Operation, **options: object) -> Any:
        """The same, but gives `None` if the pattern declines."""
        try:
            return self.apply(pattern, op, **options)
        except NoMatch:
            return None

    @contextmanager
    def choosing_for(self, pattern: Pattern, op: Operation) -> Iterator[None]:
        """Around the choice of a pattern's sizes. A `NoMatch` from there counts as the pattern's refusal of `op`."""
        try:
            yield
        except NoMatch as refusal:
            self.session.refuse(pattern, op, refusal.reason)
            raise

    def exists(self, op: Operation) -> bool:
        return op in self.session.tracker.nodes
