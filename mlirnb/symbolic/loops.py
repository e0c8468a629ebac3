"""Loops: unrolled if they are short, and otherwise matched.

A loop that is not unrolled gives unknowns. One of the later program gives the same unknowns as one of the first if it
starts alike, makes as many trips, and does the same on any trip from any state. That is a proof by induction.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mlirnb.smt.integers import Int, any_position, integer
from mlirnb.smt.terms import FALSE, TRUE, Bool, Sort, all_of, any_of
from mlirnb.symbolic.frame import Frame, Value
from mlirnb.symbolic.memory import Buffer, Fill, Memory, Root
from mlirnb.symbolic.refinement import all_refine, memory_refines
from mlirnb.symbolic.runs import Loops
from mlirnb.symbolic.values import (
    NoEncoding,
    Position,
    Scalar,
    Sizes,
    Tensor,
    chosen,
    sort_of,
    unknown_elements,
)

Body = Callable[[Frame, Int, list[Value]], list[Value]]
"""Takes the number of the trip and the carried values, and gives the next ones. Any further values follow those."""

MOST_TRIPS = 64
"""That are unrolled."""
MOST_CANDIDATES = 4


def _form(value: Value) -> tuple[Sort, int | None]:
    """The sort of its elements, and its rank."""
    if isinstance(value, Buffer):
        raise NoEncoding("a loop that carries a buffer has no encoding")
    if isinstance(value, Scalar):
        return value.value.sort, None
    return value[[0] * len(value.sizes)].value.sort, len(value.sizes)


def any_like(value: Value) -> Value:
    """Of the same type and sizes."""
    elements = unknown_elements(_form(value)[0], may_be_poison=True)
    return elements(()) if isinstance(value, Scalar) else Tensor(value.sizes, elements)


def _any_contents(root: Root) -> Tensor:
    return Tensor(root.sizes, unknown_elements(sort_of(root.type), may_be_poison=True))


class _Trip(NamedTuple):
    frame: Frame
    values: list[Value]


@dataclass(eq=False)
class Summary:
    frame: Frame
    memory: Memory
    """As the loop finds it."""
    trips: Int | None
    """`None` if the body decides."""
    initial: list[Value]
    body: Body
    is_parallel: bool
    """Then it may take its trips in any order, and so only a parallel loop allows it."""
    written: dict[str, Root] = field(default_factory=dict)
    results: list[Value] = field(default_factory=list)
    contents: dict[str, Tensor] = field(default_factory=dict)

    def trip(self, number: Int, carried: list[Value], contents: dict[str, Tensor], loops: Loops) -> _Trip:
        memory = self.memory.copy(frozen=False)
        for name, elements in contents.items():
            memory.write(Fill(TRUE, Buffer.all_of(self.written[name]), elements))
        frame = self._frame_on(memory, loops)
        return _Trip(frame, self.body(frame, number, carried))

    def _frame_on(self, memory: Memory, loops: Loops) -> Frame:
        return replace(self.frame.apart(TRUE, memory), loops=loops)

    def outline(self) -> tuple[object, ...]:
        """What two loops must have in common, to be compared at all."""
        return (
            self.trips is None,
            set(self.written),
            list(map(_form, self.initial)),
            list(map(_form, self.results)),
        )

    def any_trip(self) -> Int:
        return integer(0) if self.trips is None else any_position(self.trips)

    def explore(self) -> Callable[[], Bool]:
        """Finds what any trip may write, and makes up what the last one leaves.

        Gives a function for whether the loop ends and is defined, whatever its trips start from.
        """
        carried = list(map(any_like, self.initial))
        frame = self._frame_on(replace(self.memory.copy(frozen=False), is_unknown=True), Loops())
        number = self.any_trip()
        values, memory = self.body(frame, number, carried), frame.memory
        inner = memory.allocations[len(self.memory.allocations) :]
        if any(a.sizes != b.sizes for a, b in zip(carried, values) if isinstance(a, Tensor)):
            raise NoEncoding("a loop whose tensors may change their sizes has no encoding")
        freed = (root for _, root in memory.frees[len(self.memory.frees) :])
        if memory.lent != self.memory.lent or any(root not in inner for root in freed):
            raise NoEncoding("a loop that frees or lends a buffer has no encoding")
        roots = (write.root for write in memory.writes[len(self.memory.writes) :] if write.root not in inner)
        self.written = {root.name: root for root in sorted(roots, key=lambda root: root.name)}
        self.results = list(map(any_like, values))
        self.contents = {name: _any_contents(root) for name, root in self.written.items()}
        if (trips := self.trips) is None or self.is_parallel:
            return lambda: FALSE
        return lambda: (number < trips).implies(all_of(frame.definedness.obligations([])))


def _does_the_same(first: Summary, later: Summary) -> Bool:
    """Whether `later` refines `first`."""
    if first.outline() != later.outline() or (later.is_parallel and not first.is_parallel):
        return FALSE
    is_as_long = TRUE if first.trips is None or later.trips is None else first.trips.equals(later.trips)
    if is_as_long is FALSE:
        return FALSE
    run, roots = first.frame.run, list(zip(first.written.values(), later.written.values()))
    starts_alike = all_refine(run, first.initial, later.initial)
    starts_alike &= memory_refines(run, first.memory, later.memory, roots)

    number, carried, loops = first.any_trip(), list(map(any_like, first.initial)), Loops()
    contents = {name: _any_contents(root) for name, root in first.written.items()}
    a = first.trip(number, carried, contents, loops)
    b = later.trip(number, carried, contents, Loops(earlier=loops))
    suspects: list[Position] = []
    ends_alike = (
        all_refine(run, a.values, b.values)
        & memory_refines(run, a.frame.memory, b.frame.memory, roots)
        & all_of(b.frame.definedness.obligations(suspects))
    )
    is_made = TRUE if first.trips is None else number < first.trips
    is_defined = is_made & all_of(a.frame.definedness.facts(suspects))
    return first.frame.guard & is_as_long & starts_alike & is_defined.implies(ends_alike)


def summarized(
    frame: Frame, trips: Int | None, initial: list[Value], body: Body, *, is_parallel: bool = False
) -> list[Value]:
    is_short = trips is None or trips.high <= MOST_TRIPS
    frame.run.features.update(("loop", "short loop") if is_short else ("loop",))
    loop = Summary(frame, frame.memory.copy(frozen=False), trips, initial, body, is_parallel)
    is_harmless = loop.explore()
    is_idle = FALSE if trips is None else trips <= 0
    if frame.side.is_first:
        frame.loops.own.append(loop)
    else:
        is_matched = _adopt_results(loop, frame.loops.earlier.own if frame.loops.earlier else [])
        if is_matched is not TRUE:
            frame.require(is_idle | is_matched | is_harmless())
    for name, root in loop.written.items():
        frame.memory.write(Fill(frame.guard & ~is_idle, Buffer.all_of(root), loop.contents[name]))
    return loop.results if trips is None else [chosen(is_idle, *pair) for pair in zip(initial, loop.results)]


def _adopt_results(loop: Summary, earlier: Sequence[Summary]) -> Bool:
    """Gives whether any of the earlier loops matches."""
    position, matches = len(loop.frame.loops.own), list[Bool]()
    loop.frame.loops.own.append(loop)
    for _, first in sorted(enumerate(earlier), key=lambda pair: abs(pair[0] - position)):
        if len(matches) == MOST_CANDIDATES or TRUE in matches:
            break
        if (match := _does_the_same(first, loop)) is not FALSE:
            is_the_one = match & ~any_of(matches)
            loop.results = [chosen(is_the_one, *pair) for pair in zip(first.results, loop.results)]
            loop.contents = {
                name: chosen(is_the_one, first.contents[name], x) for name, x in loop.contents.items()
            }
            matches.append(match)
    return any_of(matches)


def count_trip(frame: Frame) -> None:
    frame.run.iterations_left -= 1
    if frame.run.iterations_left < 0:
        raise NoEncoding("its loops are too long to unroll")


def repeated(
    frame: Frame, trips: Int, initial: Sequence[Value], body: Body, *, is_parallel: bool = False
) -> list[Value]:
    """`trips` must not be negative.

    The written order of a parallel loop is one that the first program allows. The later one must be right in all.
    """
    strategy, values, most = frame.run.strategy, list(initial), trips.high
    may_unroll = strategy.unrolls and (frame.side.is_first or not is_parallel)
    if may_unroll and trips.known is None and strategy.bound is not None:
        most = min(most, strategy.bound)
        frame.run.assumptions.append(frame.guard.implies(trips <= most))
    if most > (MOST_TRIPS if may_unroll else 1):
        return summarized(frame, trips, values, body, is_parallel=is_parallel)
    for number in map(integer, range(most)):
        count_trip(frame)
        results = body(frame.nested(number < trips), number, values)
        values = [chosen(number < trips, *pair) for pair in zip(results, values)]
    return values


def nest(
    frame: Frame,
    sizes: Sizes,
    initial: Sequence[Value],
    body: Callable[[Frame, Position, list[Value]], list[Value]],
    *,
    is_parallel: bool = False,
) -> list[Value]:
    def within_loops(outer: Frame, point: Position, values: list[Value]) -> list[Value]:
        if len(point) == len(sizes):
            return body(outer, point, values)

        def trip(inner: Frame, i: Int, carried: list[Value]) -> list[Value]:
            return within_loops(inner, (*point, i), carried)

        return repeated(outer, sizes[len(point)], values, trip, is_parallel=is_parallel)

    return within_loops(frame, (), list(initial))
