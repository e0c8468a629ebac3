"""What each pass of a trace did besides its steps, from which a story tells why an op was left alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mlirnb.ir.records import NEVER, OpRecord
from mlirnb.rewrite.pattern import Pattern

if TYPE_CHECKING:
    from mlirnb.rewrite.passes import Pass


@dataclass(eq=False)
class PassRun:
    pass_: Pass
    patterns: Sequence[Pattern] | None
    """`None` for someone else's pass, whose patterns are not known."""
    first_state: int = NEVER
    last_state: int = NEVER
    """Both are `NEVER` if the pipeline failed before it."""
    has_failed: bool = False
    declined: set[OpRecord] = field(default_factory=set)
    """The ops for which it has a `Refusal`."""
    passed_over: dict[OpRecord, str] = field(default_factory=dict)
    """The ops that it left alone without one. Each has a reason, in words that follow the pass's name."""
    failures: dict[OpRecord, str] = field(default_factory=dict)
    """The ops on which it failed, each with a sentence that says how."""

    @property
    def name(self) -> str:
        return self.pass_.name
