"""Which ops a graph shows: those of a whole module, or those around one step's change."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from itertools import islice
from typing import Any

import graphviz

from mlirnb.debug.values.mapping import CONSTANTS
from mlirnb.display import styled, svg_address
from mlirnb.display.diagram import Diagram, Highlight
from mlirnb.display.drawing import Drawing, is_function
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite.history import Weave
from mlirnb.support.errors import Error

COMFORTABLE_OPS, MOST_OPS = 400, 2000
"""Past the first, a module's regions are drawn closed. Past the second, laying it out takes minutes."""

MOST_CHANGED, MOST_NEIGHBOURS, MOST_USERS = 26, 12, 3

LEGIBLE_SCALE = 0.8
ON_DARK_PAPER = (
    "@media(prefers-color-scheme:dark){text{fill:#ddd}.m-cluster text{fill:#999}"
    ".m-node:not(.m-heated) rect{fill:#262626}}"
)
"""An image cannot see the page's stylesheet."""


class Graph:
    """A def-use graph: an edge runs from the op that defines a value to each op that uses it."""

    def __init__(self, diagram: Diagram, size: int, legend: str = "") -> None:
        self._diagram, self._size, self._legend = diagram, size, legend
        self.closed: list[str] = []
        """The paths of the layers that are drawn as one box."""

    @cached_property
    def dot(self) -> graphviz.Digraph:
        return self._diagram.dot()

    @cached_property
    def svg(self) -> str:
        if self._size > MOST_OPS:
            raise Error(f"a graph of {self._size:,} ops is too large to lay out; the limit is {MOST_OPS:,}")
        return self._diagram.svg()

    def __repr__(self) -> str:
        return f"<Graph of {self._size:,} ops>"

    def _repr_html_(self) -> str:
        bar = f'<div class="m-bar">{self._legend}</div>' if self._legend else ""
        return styled(f'<div class="m-card">{bar}{graph_pane(self.svg)}</div>')


def graph_pane(svg: str) -> str:
    """As an image, which every viewer keeps. It shrinks to fit only as far as its text can be read."""
    if not (size := re.search(r'width="(\d+)" height="(\d+)"', svg)):
        return ""
    width, height = map(int, size.groups())
    source = svg_address(svg.replace(">", f"><style>{ON_DARK_PAPER}</style>", 1))
    style = f"min-width:{LEGIBLE_SCALE * width:.0f}px;margin:8px 0;background-color:transparent"
    image = f'<img class="m-drawing" style="{style}" alt="graph" width="{width}" height="{height}" src="{source}">'
    return f'<div class="m-graph m-scroll">{image}</div>'


def _depth(op: OpRecord, state: int) -> int:
    """How many regions lie between the op and its function."""
    parent = op.parent(state)
    return 0 if parent is None or is_function(parent) or parent.block is None else 1 + _depth(parent, state)


def _closed(depths: dict[OpRecord, int], limit: int, state: int) -> dict[OpRecord, OpRecord]:
    """For each op deeper than `limit`, the op around it that stands for it."""
    stand_ins = {}
    for op, depth in depths.items():
        holder = op
        for _ in range(depth - limit):
            holder = holder.parent(max(holder.born, state)) or holder
        if holder is not op:
            stand_ins[op] = holder
    return stand_ins


def _deepest_that_fits(depths: dict[OpRecord, int], room: int) -> int:
    counts, level = Counter(depths.values()), min(depths.values(), default=0)
    total = counts[level]
    while counts[level + 1] and total + counts[level + 1] <= room:
        level += 1
        total += counts[level]
    return level


def _is_worth_drawing(op: OpRecord, weave: Weave) -> bool:
    is_bare_terminator = op.name.endswith(("yield", "return")) and not op.operands
    return op.block is not None and op in weave.printed and not is_bare_terminator


def _without_scripts(ops: list[OpRecord]) -> list[OpRecord]:
    """A transform script is no part of the program beside it. Alone, it is drawn."""
    script = {op for op in ops if op.name.startswith("transform.")}
    if not script or not any(op.name == "func.func" for op in ops):
        return ops
    holders = {op.parent(0) for op in script} - {op.parent(0) for op in ops if op not in script}
    return [op for op in ops if op not in script and op not in holders]


def drawn_depths(weave: Weave, marks: Mapping[Any, Highlight] | None) -> dict[OpRecord, int]:
    """A graph with marks is about what is computed, so it leaves out the constants."""
    drawn = _without_scripts([op for op in weave.ops if _is_worth_drawing(op, weave)])
    return {op: _depth(op, 0) for op in drawn if not (marks and op.name in CONSTANTS)}


def plain_graph(
    weave: Weave,
    depths: dict[OpRecord, int],
    depth: int | None,
    marks: Mapping[Any, Highlight] | None,
    legend: str,
) -> Graph:
    stand_ins = _closed(
        depths, _deepest_that_fits(depths, COMFORTABLE_OPS) if depth is None else max(depth, 0), 0
    )
    ops = {op: "kept" for op in depths if op not in stand_ins}
    return Graph(Drawing(weave, [0], ops, stand_ins, marks).diagram(), len(ops), legend)


def _is_small_constant(op: OpRecord) -> bool:
    return op.name == "arith.constant" and not str(op.results[0].type).startswith("tensor")


def _content(op: OpRecord) -> object:
    return [value.name for value in op.operands], op.properties, op.attributes


def step_graph(weave: Weave, step: int, matched: OpRecord) -> str:
    """The ops that a step removed, added or modified, with their producers and users, as SVG."""
    born, states = weave.born_in(step + 1), [step, step + 1]
    stand_ins = {op.origin: op for op in born if op.is_revision and op.origin}
    changed = {op: "removed" for op in weave.died_in(step + 1) if op not in stand_ins}
    changed |= {op: "added" for op in born if not op.is_revision}
    changed |= {
        new: "kept" if _content(old) == _content(new) else "modified" for old, new in stand_ins.items()
    }
    # Scalar and vector constants would outnumber the ops that matter, unless they are what the step is about.
    drawable = [op for op in changed if _is_worth_drawing(op, weave)]
    about_constants = "arith." in matched.name or all(map(_is_small_constant, drawable))

    def matters(op: OpRecord) -> bool:
        return _is_worth_drawing(op, weave) and (about_constants or not _is_small_constant(op))

    depths = {op: _depth(op, max(op.born, step)) for op in changed if matters(op)}
    # A body that only moved along with its op stays closed.
    deepest = max((depth for op, depth in depths.items() if changed[op] != "kept"), default=0)
    stand_ins |= _closed(
        depths,
        min(_deepest_that_fits(depths, MOST_CHANGED), max(deepest, min(depths.values(), default=0))),
        step,
    )
    candidates = [op for op in depths if op not in stand_ins]
    # Where a function got other blocks, all of its ops have moved, and would crowd out those that changed.
    chosen = set(sorted(candidates, key=lambda op: changed[op] == "kept")[:MOST_CHANGED])
    ops = {op: changed[op] for op in candidates if op in chosen}
    neighbours: dict[OpRecord, None] = {}
    for op in depths:
        state = max(op.born, step)
        producers = (weave.definer(value, state) for value in op.operands)
        users = (user for value in op.results for user in islice(weave.users_in(value, state), MOST_USERS))
        found = (stand_ins.get(other, other) for other in (*producers, *users) if other)
        neighbours |= {
            other: None
            for other in found
            if other not in changed and matters(other) and not is_function(other)
        }
    ops |= dict.fromkeys(islice(neighbours, MOST_NEIGHBOURS), "kept")
    return Drawing(weave, states, ops, stand_ins).diagram().svg()
