"""What the two programs of a proof share as they are run, and what each needs so as to be defined."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, islice
from typing import TYPE_CHECKING, Any, Literal

from xdsl.ir import Operation

from mlirnb.smt.integers import ZERO
from mlirnb.smt.terms import TRUE, Bool, Term, all_of
from mlirnb.symbolic.memory import Root
from mlirnb.symbolic.values import Position, Sizes, any_position_in

if TYPE_CHECKING:
    from mlirnb.symbolic.loops import Summary
    from mlirnb.symbolic.reductions import Reduction

Feature = Literal["loop", "short loop", "small tensor", "linalg"]
"""What a run met that another strategy would treat differently. A loop counts only if it was not unrolled."""
Caveat = Literal["order", "overlap"]
"""That sums of floats may take their terms in any order, and that a linalg op's buffers lie apart."""

MOST_ITERATIONS = 4096
MOST_INSTANCES = 12


@dataclass(frozen=True)
class Strategy:
    unrolls: bool = False
    """Small loops, reductions and tensors. Otherwise a loop is matched with one of the other program."""
    bound: int | None = None
    """Any other loop is taken to make at most so many trips."""
    linalg_as_loops: bool = False
    index_as_bits: bool = False
    """Better for shifts and masks, and far worse for positions."""


@dataclass
class Run:
    strategy: Strategy
    supplied: Container[str] = ()
    """The functions that the user gives in place of the usual ones."""
    features: set[Feature] = field(default_factory=set)
    caveats: set[Caveat] = field(default_factory=set)
    assumptions: list[Bool] = field(default_factory=list)
    """That the bound on loops is kept."""
    reductions: dict[Term, Reduction] = field(default_factory=dict)
    """By the unknowns that stand for each."""
    globals: dict[str, Root] = field(default_factory=dict)
    results: dict[Hashable, Any] = field(default_factory=dict)
    """Of the pure ops of the first program. The same op on the same operands gives the same again."""
    left_unknown: list[str] = field(default_factory=list)
    """Why, for each op of the first program whose results were."""
    iterations_left: int = MOST_ITERATIONS


@dataclass(eq=False)
class Side:
    """One of the two programs."""

    run: Run
    is_first: bool
    find_symbol: Callable[[Operation, Any], Any]
    """Takes the op that uses a symbol, and the reference."""


@dataclass(eq=False)
class Loops:
    """Those of one level of a nest, and the loops of the first program that they may match."""

    own: list[Summary] = field(default_factory=list)
    earlier: Loops | None = None


@dataclass(eq=False)
class Everywhere:
    """Code that runs once for each position. It is run only for those that anybody asks about."""

    sizes: Sizes
    compute: Callable[[Position], tuple[Any, Definedness]]
    instances: dict[Position, tuple[Any, Definedness]] = field(default_factory=dict)

    def at(self, position: Position) -> tuple[Any, Definedness]:
        if position not in self.instances:
            self.instances[position] = self.compute(position)
        return self.instances[position]


@dataclass(eq=False)
class Definedness:
    """What it takes for some code to have no undefined behaviour."""

    conditions: list[Bool] = field(default_factory=list)
    everywhere: list[Everywhere] = field(default_factory=list)

    def obligations(self, suspects: list[Position]) -> Iterator[Bool]:
        """All of it, at unknown positions. Those at which there is anything to show are added to `suspects`."""
        yield from self.conditions
        for code in self.everywhere:
            position = any_position_in(code.sizes)
            if (condition := all_of(code.at(position)[1].obligations(suspects))) is not TRUE:
                suspects.append(position)
                yield condition

    def facts(self, suspects: list[Position]) -> Iterator[Bool]:
        """A part of it: what it says of the positions that were read, of `suspects`, and of two corners."""
        yield from self.conditions
        for code in reversed(self.everywhere):  # Each reads those before it.
            for position in islice(_likely_positions(code.sizes, suspects), MOST_INSTANCES):
                code.at(position)
            for _, inner in list(code.instances.values()):
                yield from inner.facts(suspects)


def _likely_positions(sizes: Sizes, suspects: list[Position]) -> Iterator[Position]:
    if suspects:
        yield from ((ZERO,) * len(sizes), tuple(size - 1 for size in sizes))
    yield from (x for x in suspects if len(x) == len(sizes))
    yield from (part for x in suspects if len(x) > len(sizes) for part in combinations(x, len(sizes)))
