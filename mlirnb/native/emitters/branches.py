"""Blocks and branches in kernels.

Python has no goto. So each loop of branches becomes a loop of Python's, and its blocks follow each other in an
order in which branches go forwards. Where there is a choice, the variable `block` says which is next. LLVM turns
that back into branches.
"""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from xdsl.ir import Block, Operation, SSAValue

from mlirnb.analysis.block_loops import BRANCHES, DEEPEST, BlockLoop, Edge, Node, edges_from, loops_among
from mlirnb.analysis.counted_loops import Counting, counting_of
from mlirnb.ir.elements import to_array
from mlirnb.ir.labels import name_of, stand_in
from mlirnb.ir.types import bit_width, integer_range
from mlirnb.native.bounds import Linear
from mlirnb.native.emitters.control import bind_induction_variable, chained, endless_loop, loop_nest
from mlirnb.native.held import Held, assign, held, hold, variables_like
from mlirnb.native.indices import Index
from mlirnb.native.limits import MAX_DEPTH, NotNative
from mlirnb.native.writer import Writer

DEEPEST_BRANCH = MAX_DEPTH - 6
"""Up to this indentation, a block that only one branch leads to is written inside that."""


@dataclass
class _Level:
    """The body of one loop, or what is in none. Its dictionaries are sets with an order."""

    loop: BlockLoop | None
    waiting: dict[Block, None] = field(default_factory=dict)
    """The blocks that the lines so far may be on their way to."""
    left_for: dict[Block, None] = field(default_factory=dict)
    """Those for which they may have left the loop."""
    untested: list[int] = field(default_factory=list)
    """The lines that have said which block is next, since that was last tested."""

    def holds(self, block: Block) -> bool:
        return self.loop is None or block in self.loop.blocks

    def note(self, target: Block) -> None:
        (self.waiting if self.holds(target) else self.left_for)[target] = None


def _headers(w: Writer, branch: Any, level: _Level) -> list[tuple[str, int]]:
    """Each way of a branch with the number of its successor. What follows a `break` needs no header."""
    if len(branch.successors) == 1:
        return [("", 0)]
    if branch.name.endswith("cond_br"):
        condition, (stays_if_so, stays_if_not) = (
            w.text(branch.operands[0]),
            map(level.holds, branch.successors),
        )
        if stays_if_so and not stays_if_not:
            return [(f"if not {condition}", 1), ("", 0)]
        return [(f"if {condition}", 0), ("else" if stays_if_so else "", 1)]
    cases = range(1, len(branch.successors))
    numbers: Any = to_array(branch.properties["case_values"])
    flag, type_ = w.text(branch.operands[0]), w.type_name(branch.operands[0])
    tests = [f"cmpi_eq({flag}, constant({int(number)}, {type_}))" for number in numbers]
    return list(zip(chained(tests), [*cases, 0]))


def _may_stand_twice(op: Operation) -> bool:
    return not op.regions and not op.name.endswith(".call")


class BlockWriter:
    """Writes `nodes`, which start at their first block. A block that is not among them only gets its arguments."""

    def __init__(self, w: Writer, nodes: Sequence[Node], end: Block | None = None) -> None:
        """A terminator that leaves the region counts as a branch to `end`."""
        self._w, self._nodes, self._end = w, nodes, end
        self.variable = w.code.name("block")
        self.numbers: dict[Block, int] = {}
        self.arguments: dict[Block, list[Held]] = {}
        """The variables for each block's."""
        self._first_given: dict[Block, Sequence[Held]] = {}
        loops = list(loops_among(nodes))
        self._is_reducible = all(loop.is_natural for loop in loops)
        own = [
            node
            for node in (*nodes, *(x for loop in loops for x in loop.body[1:]))
            if isinstance(node, Block)
        ]
        self._has_one_way_in = {block for block in own if block.has_one_use()}

    def write(self, arguments: Sequence[Held]) -> None:
        first, level = self._nodes[0], _Level(None)
        if isinstance(first, BlockLoop):
            self._jump(level, first.header, arguments)
        else:
            self.arguments[first], level.waiting[first] = list(arguments), None
        self._write_nodes(level, self._nodes)

    def _is_next(self, blocks: Collection[Block]) -> str:
        return " or ".join(f"{self.variable} == {self.numbers[block]}" for block in blocks)

    def _set_next(self, level: _Level, block: Block) -> None:
        if level.holds(block):
            level.untested.append(len(self._w.code.lines))
        self._w.code.add(f"{self.variable} = {self.numbers[block]}")

    def _settle(self, level: _Level, *, is_tested: bool) -> None:
        """Where all ways meet again before any test, nothing needs to say which block is next."""
        if not is_tested and self._is_reducible:
            self._w.code.take_back(level.untested)
        level.untested.clear()

    def _write_nodes(self, level: _Level, nodes: Sequence[Node]) -> None:
        for node in nodes:
            blocks = node.blocks if isinstance(node, BlockLoop) else [node]
            if not (entries := [block for block in blocks if block in level.waiting]):
                continue  # It stands in the branch that leads to it.
            for block in entries:
                del level.waiting[block]
            self._settle(level, is_tested=bool(level.waiting))
            with self._w.code.block(f"if {self._is_next(entries)}") if level.waiting else nullcontext():
                if not isinstance(node, BlockLoop):
                    self._write_block(level, node)
                elif counting := self._safe_counting(node):
                    self._write_counted_loop(level, node, counting)
                else:
                    self._write_loop(level, node, entries)
        self._settle(level, is_tested=False)

    def _write_ops(self, block: Block, counter: SSAValue | None = None) -> Sequence[SSAValue]:
        """`counter` is an argument that is already bound."""
        for argument, thing in zip(block.args, self.arguments[block]):
            if argument is not counter:
                hold(self._w, argument, thing)
        return self._w.write_block(block)

    def _write_block(self, level: _Level, block: Block) -> None:
        w, given, edges, last = self._w, self._write_ops(block), edges_from(block), block.last_op
        assert last is not None
        if last.name.endswith("unreachable") or (edges and last.name not in BRANCHES):
            raise NotNative(f"{last.name} has no native form")
        if not edges:
            assert self._end is not None
            self._jump(level, self._end, [held(w, x) for x in given])
        for header, number in _headers(w, last, level) if edges else ():
            _, target, arguments = edges[number]
            with w.code.block(header) if header else nullcontext():
                is_private = target in self._has_one_way_in and level.holds(target)
                if header and is_private and w.code.depth < DEEPEST_BRANCH:
                    self.arguments[target] = [held(w, x) for x in arguments]
                    self._write_block(level, target)
                else:
                    self._take(level, edges[number])

    def _take(self, level: _Level, edge: Edge) -> None:
        self._jump(level, edge.target, [held(self._w, x) for x in edge.arguments])

    def _jump(self, level: _Level, target: Block, given: Sequence[Held]) -> None:
        w = self._w
        if target not in self.arguments:
            self.arguments[target] = [variables_like(w, *pair) for pair in zip(given, target.args)]
            self.numbers[target], self._first_given[target] = len(self.numbers), given
        assign(w, self.arguments[target], given)
        level.note(target)
        if level.holds(target) or (level.loop and len(level.loop.exits) > 1):
            self._set_next(level, target)
        if not level.holds(target):
            w.code.add("break")

    def _write_loop(self, outer: _Level, loop: BlockLoop, entries: Sequence[Block]) -> None:
        if loop.depth == DEEPEST:
            raise NotNative("Python cannot nest loops this deep")
        level = _Level(loop, dict.fromkeys(entries))
        with endless_loop(self._w):
            self._write_nodes(level, loop.body)
        for block in level.left_for:
            outer.note(block)
        if len(loop.exits) == 1:
            # Numba renames a variable that is set before a loop's only `break`, even for the rest of the loop.
            self._set_next(outer, loop.exits[0].target)
        if farther := [block for block in level.left_for if not outer.holds(block)]:
            with self._w.code.block(f"if {self._is_next(farther)}"):
                self._w.code.add("break")

    def _safe_counting(self, loop: BlockLoop) -> Counting | None:
        """If it surely goes up, and never wraps around."""
        w, counting = self._w, counting_of(loop)
        if not counting or loop.depth == DEEPEST or not all(map(_may_stand_twice, loop.header.ops)):
            return None
        stop, step = w.form(counting.stop), w.form(counting.step)
        greatest = Linear(integer_range(bit_width(counting.variable))[1])
        return counting if w.facts.establishes(step - 1, greatest - (stop - 1 + step)) else None

    def _write_counted_loop(self, outer: _Level, loop: BlockLoop, counting: Counting) -> None:
        """The header runs once more than the body, so it also stands after the loop."""
        w, header, (counter, stop, step) = self._w, loop.header, counting
        start, (onwards, out) = stand_in(counter.type, counter), edges_from(header)
        hold(
            w, start, (self._first_given if len(loop.entries) == 1 else self.arguments)[header][counter.index]
        )

        def body(variable: Index) -> None:
            bind_induction_variable(w, counter, variable)
            self._write_ops(header, counter)
            self._take(level := _Level(loop), onwards)
            self._write_nodes(level, loop.body[1:])

        loop_nest(w, loop, [(name_of(counter), w.index(start), w.index(stop), w.index(step))], body)
        self._write_ops(header)
        self._take(outer, out)
