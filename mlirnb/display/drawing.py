"""A set of ops as a def-use diagram, with each region as a cluster."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mlirnb.dialects.labels import Label
from mlirnb.display.diagram import Arrow, Box, Diagram, Mark
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite.history import Weave
from mlirnb.text import one_line, shortened

NARROW, WIDEST = 15, 24
"""In characters. Boxes are kept narrow, since graphs grow wide much sooner than they grow tall."""


def is_function(op: OpRecord) -> bool:
    return "function_type" in op.properties


def _fitted(lines: Sequence[str]) -> list[str]:
    return [shortened(one_line(line), WIDEST) for line in lines]


def _details(values: Sequence[Label]) -> list[str]:
    if not values:
        return []
    names = " ".join(f"%{value.name}" for value in values[:2]) + " …" * (len(values) > 2)
    type_ = re.sub(
        r"^(tensor|memref)<([^,]*).*>$",
        lambda m: m[2] if m[1] == "tensor" else f"memref {m[2]}",
        str(values[0].type),
    )
    return _fitted([f"{names} {type_}"] if len(names + type_) < NARROW else [names, type_])


def _title(op: OpRecord) -> list[str]:
    """The op's name, and what tells it from others of its kind."""
    properties: dict[str, Any] = op.properties
    if "sym_name" in properties:
        return [op.name, f"@{properties['sym_name'].data}"]
    if op.name.endswith(".for") and op.regions:
        return [f"{op.name} %{op.regions[0][0].arguments[0].name}"]
    if "callee" in properties:
        return [op.name, str(properties["callee"])]
    dialect, dot, name = op.name.partition(".")
    return [op.name] if len(op.name) <= NARROW else [dialect + dot, name]


class Drawing:
    """`ops` gives each op's status. An op stands for those in `stand_ins`, such as its own earlier version."""

    def __init__(
        self,
        weave: Weave,
        states: Sequence[int],
        ops: Mapping[OpRecord, str],
        stand_ins: Mapping[OpRecord, OpRecord],
        marks: Mapping[Label | None, Mark] | None = None,
    ) -> None:
        self._marks = marks or {}
        self._weave, self._states, self._ops, self._stand_ins = weave, states, ops, stand_ins
        self._children: dict[OpRecord | None, list[OpRecord]] = defaultdict(list)
        for op in sorted(ops, key=weave.numbers.__getitem__):
            self._children[self._shown(op.parent(max(op.born, states[0])))].append(op)
        self._arguments: dict[OpRecord, dict[Label, str]] = defaultdict(dict)
        self._edges: dict[tuple[str, str], set[int]] = defaultdict(set)
        for state in states:
            for edge in self._edges_in(state):
                self._edges[edge].add(state)
        self._connected = {name for edge in self._edges for name in edge}

    def _drawn_as(self, op: OpRecord) -> OpRecord:
        while op in self._stand_ins:
            op = self._stand_ins[op]
        return op

    def _shown(self, op: OpRecord | None) -> OpRecord | None:
        """`op` as it is drawn, or else the nearest op around it that is."""
        while op is not None and (op := self._drawn_as(op)) not in self._ops:
            op = op.parent(max(op.born, self._states[0]))
        return op

    def _name(self, op: OpRecord) -> str:
        return f"op{self._weave.numbers[op]}"

    def _source(self, value: Label, user: OpRecord, state: int) -> str | None:
        """The name of the box that the edge for this use of `value` starts from."""
        if (definer := self._weave.definer(value, state)) is None:
            return None
        shown, is_argument = self._drawn_as(definer), value not in definer.results
        if is_argument and is_function(definer):
            if len(self._states) > 1 and self._ops[user] == "kept":
                return None
            known = self._arguments[shown]
            return known.setdefault(value, f"{self._name(shown)}_{len(known)}")
        if shown not in self._ops or (is_argument and str(value.type) == "index"):
            return None  # An edge from a loop's counter to each access says little, and tangles the rest.
        inner = self._children.get(shown)
        if is_argument:
            return self._name(shown) if inner else None
        ends_in_yield = inner and inner[-1].name.endswith("yield") and inner[-1].exists_in(state)
        return self._name(inner[-1] if inner and ends_in_yield else shown)

    def _edges_in(self, state: int) -> Iterator[tuple[str, str]]:
        for op in (*self._ops, *self._stand_ins):
            if op.exists_in(state) and (head := self._drawn_as(op)) in self._ops:
                tails = (self._source(value, head, state) for value in op.operands)
                yield from ((tail, self._name(head)) for tail in tails if tail and tail != self._name(head))

    def diagram(self) -> Diagram:
        def status(states: set[int]) -> str:
            return (
                "kept"
                if len(states) == len(self._states)
                else "added"
                if self._states[-1] in states
                else "removed"
            )

        outside = [
            box
            for function in self._arguments
            if function not in self._ops
            for box in self._argument_boxes(function)
        ]
        arrows = [Arrow(*edge, status(states)) for edge, states in self._edges.items()]
        return Diagram([*outside, *map(self._box, self._children[None])], arrows)

    def _argument_boxes(self, function: OpRecord) -> list[Box]:
        return [
            self._marked(Box(name, ["argument"], _details([value])), [value])
            for value, name in self._arguments.get(function, {}).items()
        ]

    def _marked(self, box: Box, values: Sequence[Label]) -> Box:
        if marks := [self._marks[value] for value in values if value in self._marks]:
            mark = max(marks, key=lambda mark: mark.weight)
            box.details, box.colour = [*box.details, mark.text], mark.colour
        return box

    def _box(self, op: OpRecord) -> Box:
        name, status, number = self._name(op), self._ops[op], self._weave.numbers[op]
        node = self._marked(Box(name, _fitted(_title(op)), _details(op.results), status, number), op.results)
        if op not in self._children:
            return node
        inside = [*self._argument_boxes(op), *map(self._box, self._children[op])]
        # An op with edges of its own gets a node at the top of its cluster, for them to end at.
        if name in self._connected or node.colour:
            return Box(name, [], [], status, number, [node, *inside])
        return Box(name, [" ".join(node.title)], [], status, number, inside)
