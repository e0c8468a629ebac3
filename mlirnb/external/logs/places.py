"""Where in the program a dump belongs. Its header does not say, and several ops may have its name or have none."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from mlirnb.external.logs.files import Dump
from mlirnb.external.logs.likeness import Sameness, likeness, overlap, singled_out, words_of
from mlirnb.external.logs.pieces import MODULE, NOTHING, Piece, Place

MOST_LINES_FOLDED = 40
LEAST_LIKENESS = 0.6
"""Of an op to what it was under another name."""


@dataclass(eq=False)
class Node:
    """An op of the program as it now stands."""

    first: Piece
    """What it was before any of its `turns`."""
    place: Place
    holder: Node | None
    is_seen: bool
    """Otherwise it is only known from a dump that is yet to come."""
    members: list[Node] = field(default_factory=list)
    turns: list[Dump] = field(default_factory=list)
    """Its dumps since the last of an op around it."""

    @property
    def latest(self) -> Piece:
        return self.turns[-1].piece if self.turns else self.first

    def piece(self) -> Piece:
        members = tuple(member.piece() for member in self.members)
        return self.latest if members == self.latest.members else replace(self.latest, members=members)

    def outwards(self) -> Iterator[Node]:
        yield self
        if self.holder:
            yield from self.holder.outwards()

    def walk(self) -> Iterator[Node]:
        yield self
        for member in self.members:
            yield from member.walk()

    def in_program(self, other: Piece) -> Piece:
        """What has its place in another state, going by names."""
        if not self.holder:
            return other
        name = self.latest.name
        rank = sum(node.latest.name == name for node in self.holder.members[: self.place[-1]])
        namesakes = [member for member in self.holder.in_program(other).members if member.name == name]
        return namesakes[rank] if rank < len(namesakes) else NOTHING

    def turns_like(self, dump: Dump) -> list[int]:
        wanted = dump.pass_name, dump.is_after
        return [number for number, own in enumerate(self.turns) if (own.pass_name, own.is_after) == wanted]


@dataclass(frozen=True)
class Guess:
    reason: str
    within: Place
    """A dump of the op here shows how things really stand."""


def _folder(piece: Piece) -> str:
    return f"{piece.kind.replace('.', '_')}_{piece.symbol or 'no-symbol-name'}"


def contents(piece: Piece) -> set[object]:
    return {(len(place), inner.name) for place, inner in piece.walk() if place}


class Program:
    def __init__(
        self,
        piece: Piece,
        is_same: Sameness,
        folded: Callable[[str], str],
        *,
        is_seen: bool,
        is_backward: bool,
    ) -> None:
        self._is_same, self._folded, self._is_backward = is_same, folded, is_backward
        self._by_name: dict[str, dict[Node, None]] = defaultdict(dict)
        self._last_place: Place = ()
        self.added: list[Node] = []
        """Those that no dump of an op around them shows."""
        self.root = self._grown(Node(piece, (), None, is_seen))

    def _grown(self, node: Node) -> Node:
        piece = node.latest
        self._by_name[piece.name][node] = None
        members = enumerate(piece.members)
        node.members = [self._grown(Node(own, (*node.place, n), node, node.is_seen)) for n, own in members]
        return node

    def put(self, node: Node, dump: Dump) -> None:
        self.added = [own for own in self.added if own is node or node not in own.outwards()]
        for old in node.walk():
            self._by_name[old.latest.name].pop(old)
        node.turns.append(dump)
        node.is_seen, self._last_place = True, node.place
        self._grown(node)

    def add(self, piece: Piece, holder: Node) -> Node:
        holder.members.append(Node(piece, (*holder.place, len(holder.members)), holder, is_seen=False))
        self.added.append(holder.members[-1])
        return self._grown(holder.members[-1])

    def find(self, dump: Dump, upcoming: Piece) -> tuple[Node | None, Guess | None]:
        """`upcoming` is the next dump of the whole program."""
        piece = dump.piece
        if dump.is_whole:
            return self.root, None
        rivals = [node for node in self._by_name[piece.name] if self._fits(node, dump)]
        rivals = [node for node in rivals if node.latest.kind == piece.kind] or rivals
        if (not piece.symbol and piece.kind == MODULE) or (len(rivals) > 1 and piece.tail):
            rivals = self._holding_the_same(piece, rivals)
        elif not piece.symbol:
            rivals = [x for x in rivals if x not in self.added or likeness(x.latest, piece) >= LEAST_LIKENESS]
        if len(rivals) > 1 and len(rivals := self._by_sides(dump, rivals)) > 1:
            return self._choose(dump, self._in_turn(rivals), upcoming)
        return next(iter(rivals), None), None

    def renamed(self, piece: Piece, is_gone: Callable[[Piece], bool]) -> Node | None:
        """For a dump whose name the program lacks: the op that it was, by its looks."""
        for node in self.added:
            if node.latest.symbol in piece.symbols and not node.members:
                return node
        gone = [node for node in self.root.walk() if node.latest.kind == piece.kind and is_gone(node.latest)]
        best = max(gone, key=lambda node: likeness(node.latest, piece), default=None)
        return best if best and likeness(best.latest, piece) >= LEAST_LIKENESS else None

    def _fits(self, node: Node, dump: Dump) -> bool:
        """The outermost folder may be the one that was opened, and its op may have had another name."""
        own = [_folder(around.latest) for around in node.outwards()][1:-1]
        return not dump.folders or own == list(dump.folders[-2:0:-1])

    def _holding_the_same(self, piece: Piece, rivals: list[Node]) -> list[Node]:
        wanted = contents(piece)
        scores = {node: overlap(wanted, contents(node.piece())) for node in rivals}
        if best := max(scores.values(), default=0):
            return [node for node in rivals if scores[node] == best]
        return [node for node in rivals if node.holder and not (wanted and node.members)]

    def _in_turn(self, rivals: list[Node]) -> list[Node]:
        """A pass manager takes the ops in order, each through the same passes, unless it has threads."""
        ordered = sorted(rivals, key=lambda node: node.place, reverse=self._is_backward)
        last = self._last_place
        return sorted(
            ordered, key=lambda x: bool(last) and (x.place > last if self._is_backward else x.place < last)
        )

    def _by_sides(self, dump: Dump, rivals: list[Node]) -> list[Node]:
        """Of the dumps on the two sides of a pass, the first repeats what is known, and the second follows it."""
        if dump.is_after == self._is_backward:
            unchanged = any(x.is_seen and self._is_same(x.piece(), dump.piece) for x in rivals)
            return rivals if unchanged else [node for node in rivals if not node.is_seen] or rivals
        opening = dump.pass_name, self._is_backward
        return [
            x for x in rivals if x.turns and (x.turns[-1].pass_name, x.turns[-1].is_after) == opening
        ] or rivals

    def _choose(self, dump: Dump, rivals: list[Node], upcoming: Piece) -> tuple[Node, Guess | None]:
        turns = {node: node.turns_like(dump) for node in rivals}
        fewest = min(map(len, turns.values()))
        waiting = [node for node in rivals if len(turns[node]) == fewest]
        # Each as it was when this pass was still to come, so that none looks closer only by being further on.
        inputs = {node: node.piece() for node in waiting}
        for node in (node for node in rivals if node not in inputs):
            inputs[node] = [node.first, *(own.piece for own in node.turns)][turns[node][fewest]]
        unchanged = [node for node in rivals if node.is_seen and self._is_same(node.piece(), dump.piece)]
        if len({own.is_generic for own in inputs.values()}) > 1:
            inputs = {node: node.first for node in rivals}
        if not (alike := unchanged):
            past = self._most_alike(dump.piece, inputs)
            future = self._most_alike(dump.piece, {node: node.in_program(upcoming) for node in rivals})
            alike = [node for node in past if node in future] or past + future
        rivals = [node for node in rivals if node in alike or self._is_same(node.first, alike[0].first)]
        node = _whose_turn(dump, rivals, [node for node in waiting if node in rivals])
        are_twins = all(self._is_same(other.first, node.first) for other in rivals)
        if node in unchanged or (are_twins and len({len(other.place) for other in rivals}) == 1):
            return node, None
        reason = (
            f"The log does not say which {dump.piece.title} {dump.pass_name} ran on; order suggests this one."
        )
        return node, Guess(
            reason, next(x.place for x in node.outwards() if all(x in other.outwards() for other in rivals))
        )

    def _most_alike(self, piece: Piece, inputs: dict[Node, Piece]) -> list[Node]:
        texts = {node: own.text() for node, own in inputs.items()}
        distinct = list(dict.fromkeys(texts.values()))
        if len(distinct) == 1:
            return list(inputs)
        # Folding makes new numbers, which another of the ops may happen to hold.
        if all(own.line_count <= MOST_LINES_FOLDED for own in (piece, *inputs.values())):
            folded = words_of(self._folded(piece.text()))
            distinct = [text for text in distinct if words_of(self._folded(text)) == folded] or distinct
        number = singled_out(words_of(piece.text()), list(map(words_of, distinct))) if distinct[1:] else 0
        chosen = distinct if number is None else [distinct[number]]
        return [node for node, text in texts.items() if text in chosen]


def _whose_turn(dump: Dump, rivals: Sequence[Node], waiting: Sequence[Node]) -> Node:
    """The op that is furthest on goes on, unless the dump is more like what this pass once made of it."""
    leader = max(rivals, key=lambda node: (node in waiting, len(node.turns)))
    ahead = [node for node in rivals if node not in waiting]
    if waiting and ahead:
        last = ahead[0]
        earlier = last.turns[last.turns_like(dump)[len(leader.turns_like(dump))]].piece
        if likeness(dump.piece, last.latest) > likeness(dump.piece, earlier) and not leader.turns:
            return last
    return leader
