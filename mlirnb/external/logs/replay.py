"""From the dumps of a log to the states of the program.

A dump after a pass tells the next state from the one before it. A dump before a pass tells the earlier state
from the later, so a log of those is replayed from its end.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from mlirnb.external.logs.files import Body, Dump
from mlirnb.external.logs.likeness import Sameness, likeness
from mlirnb.external.logs.pieces import EMPTY, MODULE, NOTHING, Piece, Place, edited
from mlirnb.external.logs.places import Guess, Node, Program
from mlirnb.external.logs.spelling import Resources

UNDUMPED = "passes-not-dumped"
PIECED_TOGETHER = {
    False: "Pieced together: the log has not yet dumped the whole program, so ops to come are as first dumped.",
    True: "Pieced together: the log dumps the whole program no more, so each op is as it was last dumped.",
}
"""By whether the log is replayed from its end."""


@dataclass(frozen=True)
class State:
    program: Piece
    resources: Resources
    note: str = ""
    """Why the compiler may never have had this very program."""


@dataclass(frozen=True)
class Change:
    dump: Dump
    place: Place
    is_first: bool
    """Whether the log has nothing to compare the dump with."""
    resources: Resources
    guess: Guess | None
    """The earliest that no dump has settled since."""
    is_pieced_together: bool


def _is_backward(dumps: Sequence[Dump]) -> bool:
    afters = sum(dump.is_after for dump in dumps)
    unfinished = len(list(takewhile(lambda dump: not dump.is_after, reversed(dumps))))
    return not afters or len(dumps) - afters - unfinished > afters


def _whole(dumps: Sequence[Dump]) -> list[Dump]:
    """With --mlir-print-local-scope, a whole program is printed like any module, but is inside no other."""
    if marked := [dump for dump in dumps if dump.is_whole]:
        return marked

    def names(module: Piece) -> set[object]:
        return {(module.symbol, member.name) for member in module.members}

    inner = (own for piece in {dump.piece for dump in dumps} for place, own in piece.walk() if place)
    nested = set[object]().union(*(names(own) for own in set(inner) if own.kind == MODULE))
    modules = (dump for dump in dumps if dump.piece.kind == MODULE and len(dump.folders) <= 1)
    outermost = [dump for dump in modules if not names(dump.piece) <= nested]
    symbols = [dump.piece.symbols for dump in outermost if dump.piece.symbols]
    return [] if any(one.isdisjoint(other) for one, other in pairwise(symbols)) else outermost


class Replay:
    def __init__(
        self, dumps: Sequence[Dump], start: Body | None, is_same: Sameness, folded: Callable[[str], str]
    ) -> None:
        self.is_backward = _is_backward(dumps) and bool(dumps)
        self._dumps = dumps = dumps[::-1] if self.is_backward else dumps
        self._is_same = is_same
        self._last_dumps = {(dump.piece.kind, dump.piece.symbol): dump for dump in dumps}
        self._numbers = {dump: number for number, dump in enumerate(dumps)}
        self._upcoming, given = deque(_whole(dumps)), start and start.piece
        self._has_start = bool(given) and not self.is_backward
        self._outline = given if given and self._has_start else self._next_program(given)
        self._program = Program(
            self._outline, is_same, folded, is_seen=self._has_start, is_backward=self.is_backward
        )
        # The dump of a function lacks the data of its resources, which only a later dump may have.
        self._first_resources = {name: data for dump in dumps[::-1] for name, data in dump.resources.items()}
        self._first_resources |= start.resources if start else {}
        self._resources: Resources = {}
        self._guesses: list[Guess] = []
        self._firsts: list[tuple[Place, Piece]] = []
        self._changes: list[Change] = []
        self._steps: list[int] = []
        """The changes that are more than another spelling."""
        self._end = given if self.is_backward else None
        for dump in dumps:
            self._take(dump)
        self._base = self._pieced_together()

    def _next_program(self, otherwise: Piece | None) -> Piece:
        return self._upcoming[0].piece if self._upcoming else otherwise or EMPTY

    def _take(self, dump: Dump) -> None:
        node, guess = self._place(dump)
        is_first = not any(inner.is_seen for inner in node.walk())
        known = self._first_resources | dict(self._resources) if dump.resources else {}
        has_new_data = any(known[name] != data for name, data in dump.resources.items())
        is_change = is_first or has_new_data or not self._is_same(node.piece(), dump.piece)
        if has_new_data:
            self._resources = {**self._resources, **dump.resources}
        if is_first and not self._program.root.is_seen:
            self._firsts.append((node.place, dump.piece))
        self._guesses = [own for own in self._guesses if own.within[: len(node.place)] != node.place]
        if guess and is_change and all(own.within != guess.within for own in self._guesses):
            self._guesses.append(guess)
        is_first_sight = is_first and not self._program.root.is_seen
        if is_change and not (is_first_sight and (self.is_backward or not dump.is_after)):
            self._steps.append(len(self._changes))
        self._program.put(node, dump)
        guess, is_partial = next(iter(self._guesses), None), not self._program.root.is_seen
        self._changes.append(Change(dump, node.place, is_first, self._resources, guess, is_partial))

    def _place(self, dump: Dump) -> tuple[Node, Guess | None]:
        program, piece = self._program, dump.piece
        if is_outermost := bool(self._upcoming) and dump is self._upcoming[0]:
            self._upcoming.popleft()
        node, guess = program.find(dump, self._next_program(self._end))
        if node and node.is_seen and node.holder and node.latest.kind != piece.kind:
            reason = f"The log lacks the pass that made {piece.title}, and what else it did."
            return node, Guess(reason, ())
        if node:
            return node, guess or self._as_namesake(node, dump)
        if is_outermost and not (
            program.root.is_seen and piece.symbols.isdisjoint(program.root.piece().symbols)
        ):
            return program.root, None
        if not program.root.is_seen:
            return program.add(piece, self._holder_for(dump)), None

        def is_gone(old: Piece) -> bool:
            last = self._last_dumps.get((old.kind, old.symbol))
            return not last or self._numbers[last] < self._numbers[dump]

        node = program.renamed(piece, is_gone)
        where = f"in place of {node.latest.title}" if node else "at the end"
        reason = f"The log does not say where {piece.title} came from, so it is put {where}."
        return node or program.add(piece, program.root), Guess(reason, ())

    def _holder_for(self, dump: Dump) -> Node:
        """A tree of files names the modules around a dump."""
        holder = self._program.root
        for folder in dump.folders[1:-1]:
            name = folder.removeprefix("builtin_module_")
            head = EMPTY.head if name == "no-symbol-name" else f'module @"{name}" {{\n'
            module = Piece(head, (), EMPTY.tail)
            found = (x for x in holder.members if (x.latest.kind, x.latest.symbol) == (MODULE, module.symbol))
            if not (inner := next(found, None)):
                inner = self._program.add(module, holder)
                self._firsts.append((inner.place, module))
            holder = inner
        return holder

    def _as_namesake(self, node: Node, dump: Dump) -> Guess | None:
        """With no program to count them in, a pipeline that starts again may be on another op of that name."""
        if node not in self._program.added or dump.folders or node.turns_like(dump)[:1] != [0]:
            return None
        if likeness(dump.piece, node.latest) > likeness(dump.piece, node.turns[0].piece):
            return None
        return Guess(f"The log does not say whether its dumps of {dump.piece.title} are all of one op.", ())

    def _pieced_together(self) -> Piece:
        """An op that only the far side of the first whole dump uses was made by the pass in between."""
        program, dumped = edited(self._outline, self._firsts), dict(self._firsts)
        if self._has_start or () in dumped:
            return program
        unused = self._outline.references - program.references
        made = [(number,) for number, member in enumerate(program.members) if member.symbol in unused]
        return edited(program, [(place, NOTHING) for place in made if place not in dumped])

    def _after(self, count: int) -> State:
        changes = self._changes[:count]
        program = edited(self._base, [(change.place, change.dump.piece) for change in changes])
        last = changes[-1] if changes else None
        resources = self._first_resources | dict(last.resources if last else {})
        if last and last.guess:
            return State(program, resources, last.guess.reason)
        is_partial = last.is_pieced_together if last else not self._has_start
        return State(program, resources, PIECED_TOGETHER[self.is_backward] * is_partial)

    def __len__(self) -> int:
        return len(self._steps)

    def _number_of(self, step: int) -> int:
        return self._steps[-1 - step if self.is_backward else step]

    def change(self, step: int) -> Change:
        return self._changes[self._number_of(step)]

    def pass_name(self, step: int) -> str:
        dump = self.change(step).dump
        return UNDUMPED if dump.is_after == self.is_backward else dump.pass_name

    def _changes_in(self, state: int) -> int:
        steps = len(self) - state if self.is_backward else state
        return self._steps[steps] if steps < len(self) else len(self._changes)

    def guess(self, state: int) -> Guess | None:
        count = self._changes_in(state)
        return self._changes[count - 1].guess if count else None

    def state(self, number: int) -> State:
        count = self._changes_in(number)
        return self._after(count) if count or self._has_start else State(EMPTY, {})

    def sides(self, step: int) -> tuple[State, State]:
        """Before and after it. An op's first dump shows as added."""
        number, change = self._number_of(step), self.change(step)
        old, new = self._after(number), self._after(number + 1)
        if change.is_first:
            old = State(
                edited(old.program, [(change.place, NOTHING if change.place else EMPTY)]), old.resources
            )
        return (new, old) if self.is_backward else (old, new)
