"""Running two programs on the same unknowns, and putting together what the solver is to be asked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from xdsl.ir import Operation

from mlirnb.smt.terms import TRUE, Bool, all_of
from mlirnb.symbolic import ops  # noqa: F401
from mlirnb.symbolic.frame import Frame, Value
from mlirnb.symbolic.memory import Buffer, Root
from mlirnb.symbolic.reductions import axioms_about
from mlirnb.symbolic.refinement import memory_refines, refines
from mlirnb.symbolic.runs import Loops, Run, Side
from mlirnb.symbolic.values import Position

SymbolFinder = Callable[[Operation, Any], Any]


class Output(NamedTuple):
    """A value that others see, as the first program gives it and as the later one does."""

    first: Value
    later: Value
    guard: Bool = TRUE


@dataclass(frozen=True)
class Question:
    premise: Bool
    """That the first program is defined."""
    claims: Sequence[Bool]
    """If all follow from the premise, the later program refines the first."""


def frames(run: Run, first_symbols: SymbolFinder, later_symbols: SymbolFinder) -> tuple[Frame, Frame]:
    loops = Loops()
    return Frame(Side(run, True, first_symbols), loops), Frame(
        Side(run, False, later_symbols), Loops(earlier=loops)
    )


def _seen_roots(first: Frame, later: Frame, outputs: Sequence[Output]) -> list[tuple[Root, Root]]:
    """The memory from outside that either changed, and the buffers that they hand out."""
    changed = [
        root
        for memory in (first.memory, later.memory)
        for root in (*(write.root for write in memory.writes), *(root for _, root in memory.frees))
    ]
    buffers = [(a.root, b.root) for a, b, _ in outputs if isinstance(a, Buffer) and isinstance(b, Buffer)]
    handed_out = [(a, b) for a, b in buffers if a.name == b.name and a.origin == "own"]
    return list(dict.fromkeys([*((root, root) for root in changed if root.origin != "own"), *handed_out]))


def question_about(first: Frame, later: Frame, outputs: Sequence[Output]) -> Question:
    """For when both have run."""
    run, suspects = first.run, list[Position]()
    claims = [
        *(guard.implies(refines(run, a, b)) for a, b, guard in outputs),
        *(
            memory_refines(run, first.memory, later.memory, [pair])
            for pair in _seen_roots(first, later, outputs)
        ),
        all_of(later.definedness.obligations(suspects)),
    ]
    claims = [claim for claim in dict.fromkeys(claims) if claim is not TRUE]
    axioms = axioms_about(run, claims)
    facts = list(first.definedness.facts(suspects))
    return Question(all_of([*facts, *axioms, *run.assumptions]), claims)
