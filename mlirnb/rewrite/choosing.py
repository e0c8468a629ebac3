"""Passes that can be aimed at one op."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from xdsl.ir import Operation

from mlirnb.ir.labels import name_of
from mlirnb.rewrite.passes import SweepPass
from mlirnb.rewrite.pattern import NoMatch, Pattern
from mlirnb.support.errors import PassError, counted

CHOICE = (
    "Which op, if not all: its number among those that the pass is for, from 0; "
    "or a value that it defines or writes, such as `%5`."
)


def require_at_least(least: int, pass_name: str, **options: int) -> None:
    for option, value in options.items():
        if value < least:
            raise PassError(f"the option {option} of {pass_name} must be at least {least}, not {value}")


def _own_names(op: Operation) -> set[str]:
    induction_variables = op.regions[0].blocks[0].args if op.name.endswith((".for", ".parallel")) else ()
    return set(map(name_of, (*op.results, *getattr(op, "outputs", ()), *induction_variables)))


@dataclass(frozen=True, kw_only=True)
class ChoosingPass(SweepPass):
    op: str = field(default="", metadata={"doc": CHOICE})

    def is_for(self, op: Operation) -> bool:
        """Whether `op` counts when ops are numbered."""
        return any(isinstance(op, pattern.op_types) for pattern in self.patterns())

    def patterns_for(self, module: Operation) -> Sequence[Pattern]:
        if not self.op:
            return self.patterns()
        chosen = self._choose([op for op in module.walk() if self.is_for(op)])
        others = set(module.walk()) - set(chosen)  # What a rewrite makes of a chosen op is chosen too.
        return [self._not_for(others, pattern) for pattern in self.patterns()]

    def _choose(self, candidates: list[Operation]) -> list[Operation]:
        if self.op.isdecimal():
            chosen = candidates[int(self.op) : int(self.op) + 1]
        else:
            chosen = [op for op in candidates if f"%{self.op.removeprefix('%')}" in _own_names(op)]
        if not chosen:
            raise PassError(
                f"op={self.op} is none of the {counted(len(candidates), 'op')} that {self.name} is for"
            )
        return chosen

    def _not_for(self, others: set[Operation], pattern: Pattern) -> Pattern:
        def rewrite(op: Operation, rewriter: Any) -> None:
            if op in others:
                raise NoMatch(f"op={self.op} chooses another op")
            pattern.rewrite(op, rewriter)

        return replace(pattern, rewrite=rewrite)
