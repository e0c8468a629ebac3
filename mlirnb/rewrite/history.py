"""Every state of a trace, in space proportional to the edits.

All the lines that ever existed are woven into one sequence, each with the span of states in which it
exists. A state is the lines whose span includes it. A step's diff is those whose span starts or ends there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block

from mlirnb.ir.labels import Label
from mlirnb.ir.printer import Gap, OutlinePrinter
from mlirnb.ir.records import OpRecord, rebuild
from mlirnb.ir.tracker import Node, StateDifference, Tracker
from mlirnb.rewrite.scripts import is_part_of_script


@dataclass(eq=False, slots=True)
class _Piece:
    """Lines of one op that nothing comes between. The pieces form a linked list."""

    record: OpRecord | None
    lines: list[str]
    is_first: bool
    following: _Piece | None

    def append(self, record: OpRecord, lines: list[str], is_first: bool) -> _Piece:
        self.following = _Piece(record, lines, is_first, self.following)
        return self.following


class History:
    """Weaves each change in as it happens."""

    def __init__(self, tracker: Tracker) -> None:
        self._nodes, self._printer = tracker.nodes, OutlinePrinter(elide=True)
        self._start = _Piece(None, [], False, None)
        self._pieces: dict[Node, list[_Piece]] = {}
        self._gaps: dict[Block, tuple[Gap, int]] = {}
        """For each printed block, also the number of its owner's piece that it follows."""
        self.extend(tracker.initial)

    def extend(self, change: StateDifference) -> None:
        for node in change.removed:
            self._pieces.pop(node, None)
            for region in node.op.regions:
                for block in region.blocks:
                    self._gaps.pop(block, None)
        for node in change.placed:
            piece, self._pieces[node] = self._piece_before(node), []
            for number, lines in enumerate(self._print(node)):
                piece = piece.append(node.record, lines, is_first=number == 0)
                self._pieces[node].append(piece)
        for node in change.revised:
            old = self._pieces[node]
            parts = zip(old, self._print(node), strict=True)
            self._pieces[node] = [piece.append(node.record, lines, piece.is_first) for piece, lines in parts]

    def _piece_before(self, node: Node) -> _Piece:
        if node.parent is None or node.block is None:
            return self._start
        if node.op.prev_op is not None:
            return self._pieces[self._nodes[node.op.prev_op]][-1]
        return self._pieces[node.parent][self._gaps[node.block][1] if node.block in self._gaps else 0]

    def _gap_around(self, node: Node) -> Gap | None:
        """`None` if its block is not printed."""
        if node.block is None:
            return Gap(depth=0, shows_terminator=True)
        return self._gaps[node.block][0] if node.block in self._gaps else None

    def _print(self, node: Node) -> list[list[str]]:
        gap = self._gap_around(node)
        if gap is None or not gap.shows(node.op):
            return [[], []] if node.op.regions else [[]]
        outline = self._printer.outline(node.op, gap.depth)
        self._gaps.update((block, (gap, number)) for number, (block, gap) in enumerate(outline.gaps.items()))
        # A hidden body goes between two pieces too, so that the next op comes after it.
        return [*outline.parts, []] if node.op.regions and not outline.gaps else outline.parts

    def finish(self, last_state: int = 0) -> Weave:
        """Edits after `last_state` belong to a rewrite that failed, and leave no mark."""
        pieces, piece = [], self._start
        while piece.following is not None:
            # Unlinking as we go spares Python from freeing a long chain recursively.
            previous, piece = piece, piece.following
            previous.following = None
            if piece.record and piece.record.born <= last_state:
                pieces.append(piece)
                piece.record.forget_after(last_state)
        return Weave(
            [piece.record for piece in pieces if piece.is_first and piece.record],
            [Line(text, piece.record) for piece in pieces for text in piece.lines if piece.record],
        )


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    op: OpRecord


class Spans:
    """When each of a list of things exists, as arrays, so that finding a state takes no Python loop."""

    def __init__(self, records: list[OpRecord]) -> None:
        self.born = np.array([record.born for record in records])
        self.died = np.array([record.died for record in records])

    def existing(self, state: int) -> np.ndarray:
        return (self.born <= state) & (state < self.died)


class Weave:
    """A finished history. State 0 is the module as it was given, and step `i` leads to state `i + 1`."""

    def __init__(self, ops: list[OpRecord], lines: list[Line]) -> None:
        self.ops, self.lines = ops, lines
        self.op_spans, self.line_spans = Spans(ops), Spans([line.op for line in lines])

    @staticmethod
    def of(module: ModuleOp) -> Weave:
        """The history of a module that nothing has happened to."""
        return History(Tracker(module)).finish()

    def _ops_where(self, mask: np.ndarray) -> Iterator[OpRecord]:
        return (self.ops[position] for position in np.flatnonzero(mask))

    def ops_in(self, state: int) -> list[OpRecord]:
        return list(self._ops_where(self.op_spans.existing(state)))

    def born_in(self, state: int) -> list[OpRecord]:
        return list(self._ops_where(self.op_spans.born == state))

    def died_in(self, state: int) -> list[OpRecord]:
        return list(self._ops_where(self.op_spans.died == state))

    def module(self, state: int) -> ModuleOp:
        return rebuild(self.ops_in(state))

    def lines_in(self, state: int) -> list[Line]:
        return [self.lines[position] for position in np.flatnonzero(self.line_spans.existing(state))]

    @cached_property
    def numbers(self) -> dict[OpRecord, int]:
        """Each op's position in `ops`, which is how views refer to it."""
        return {op: number for number, op in enumerate(self.ops)}

    @cached_property
    def printed(self) -> set[OpRecord]:
        """Leaves out the bodies of named linalg ops, and terminators that go without saying."""
        return {line.op for line in self.lines}

    @cached_property
    def script_lines(self) -> list[Line]:
        return [line for line in self.lines if is_part_of_script(line.op)]

    def definer(self, value: Label, state: int) -> OpRecord | None:
        """The op that gives `value`, as a result or as the argument of one of its blocks."""
        return next((op for op in self._definers.get(value, ()) if op.exists_in(state)), None)

    def users_in(self, value: Label, state: int) -> Iterator[OpRecord]:
        return (op for op in self._users.get(value, ()) if op.exists_in(state))

    @cached_property
    def _definers(self) -> dict[Label, list[OpRecord]]:
        return self._by_value(
            lambda op: (*op.results, *(x for r in op.regions for block in r for x in block.arguments))
        )

    @cached_property
    def _users(self) -> dict[Label, list[OpRecord]]:
        return self._by_value(lambda op: dict.fromkeys(op.operands))

    def _by_value(self, values_of: Callable[[OpRecord], Iterable[Label]]) -> dict[Label, list[OpRecord]]:
        found: dict[Label, list[OpRecord]] = {}
        for op in self.ops:
            for value in values_of(op):
                found.setdefault(value, []).append(op)
        return found
