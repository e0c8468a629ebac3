"""A set of ops as a def-use diagram, with each region as a cluster."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from mlirnb.display.diagram import Arrow, Box, Diagram, Highlight
from mlirnb.glossary import describe_op
from mlirnb.ir.labels import Label
from mlirnb.ir.locations import argument_name
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite.history import Weave
from mlirnb.support.text import one_line, shortened

NARROW, WIDEST = 15, 24
"""In characters. Boxes are kept narrow, since graphs grow wide much sooner than they grow tall."""


def is_function(op: OpRecord) -> bool:
    return "function_type" in op.properties


def _fitted(lines: Sequence[str]) -> list[str]:
    return [shortened(one_line(line), WIDEST) for line in lines]


def _details(values: Sequence[Label]) -> list[str]:
    if not values:
        return []
    names = " ".join(f"%{value.name}" for value in values[:2])
    if len(values) > 2:
        names += " …"
    words = [names, str(values[0].type)]
    if shaped := re.fullmatch(r"(tensor|memref)<([^,]*).*>", words[1]):
        words[1:] = [shaped[2]] if shaped[1] == "tensor" else ["memref", shaped[2]]
    lines = words[:1]
    for word in words[1:]:
        if len(lines[-1] + word) < NARROW:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return _fitted(lines)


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
        marks: Mapping[Any, Highlight] | None = None,
    ) -> None:
        """`marks` are by the label of a value, or for an op without results, by its position."""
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

    def _exits(self, op: OpRecord, state: int) -> list[OpRecord]:
        """The ops drawn inside `op` that hand its results out, such as the yield of each branch."""
        ending = "condition" if op.name == "scf.while" else "yield"
        inner = self._children.get(op, [])
        return [other for other in inner if other.name.endswith(ending) and other.exists_in(state)]

    def _sources(self, value: Label, user: OpRecord, state: int) -> list[str]:
        """The names of the boxes that the edges for this use of `value` start from."""
        if (definer := self._weave.definer(value, state)) is None:
            return []
        shown, is_argument = self._drawn_as(definer), value not in definer.results
        is_step = len(self._states) > 1
        if is_argument and is_function(definer):
            if is_step and self._ops[user] == "kept":
                return []
            known = self._arguments[shown]
            return [known.setdefault(value, f"{self._name(shown)}_{len(known)}")]
        if shown not in self._ops:
            return []
        if not is_argument:
            return [self._name(op) for op in self._exits(shown, state) or [shown]]
        if is_step and str(value.type) == "index":
            return []  # An edge from an induction variable to each access would tangle the change.
        return [self._name(shown)] if shown in self._children else []

    def _edges_in(self, state: int) -> Iterator[tuple[str, str]]:
        for op in (*self._ops, *self._stand_ins):
            if op.exists_in(state) and (head := self._drawn_as(op)) in self._ops:
                tails = (tail for value in op.operands for tail in self._sources(value, head, state))
                yield from ((tail, self._name(head)) for tail in tails if tail != self._name(head))

    def diagram(self) -> Diagram:
        def status(states: set[int]) -> str:
            if len(states) == len(self._states):
                return "kept"
            return "added" if self._states[-1] in states else "removed"

        outside = [
            box
            for function in self._arguments
            if function not in self._ops
            for box in self._argument_boxes(function)
        ]
        arrows = [Arrow(*edge, status(states)) for edge, states in self._edges.items()]
        return Diagram([*outside, *map(self._box, self._children[None])], arrows)

    def _argument_boxes(self, function: OpRecord) -> list[Box]:
        blocks, boxes = [block for region in function.regions for block in region], []
        locations = {value: x for block in blocks for value, x in zip(block.arguments, block.locations)}
        for value, name in self._arguments.get(function, {}).items():
            given = argument_name(value.name, locations[value]) if value in locations else ""
            details = [*_fitted([given] if given else []), *_details([value])]
            boxes.append(self._marked(Box(name, ["argument"], details, hint=given), [value]))
        return boxes

    def _marked(self, box: Box, values: Sequence[Hashable]) -> Box:
        if marks := [self._marks[value] for value in values if value in self._marks]:
            box.mark = max(marks, key=lambda mark: mark.weight)
        return box

    def _leaving(self, op: OpRecord) -> Sequence[Label]:
        """The values that a box names. In a plain graph of a module, they are those whose edges start there."""
        if len(self._states) > 1 or self._marks:
            return op.results
        (state,) = self._states
        if self._exits(op, state):
            arguments = [value for region in op.regions for block in region[:1] for value in block.arguments]
            # The title has the induction variable.
            return arguments[1:] if op.name.endswith(".for") else arguments
        holder = op.parent(state)
        return (
            holder.results if holder and not op.results and op in self._exits(holder, state) else op.results
        )

    def _box(self, op: OpRecord) -> Box:
        name, status, number = self._name(op), self._ops[op], self._weave.numbers[op]
        details = _details(self._leaving(op))
        node = self._marked(
            Box(name, _fitted(_title(op)), details, status, number), op.results or [op.position]
        )
        node.hint = "\n".join(filter(None, [str(op.site), describe_op(op.name)]))
        if op not in self._children:
            return node
        inside = [*self._argument_boxes(op), *map(self._box, self._children[op])]
        # An op with edges of its own gets a node at the top of its cluster, for them to end at.
        if name in self._connected or node.colour:
            return Box(name, [], [], status, number, [node, *inside])
        return Box(name, [" ".join(node.title)], [], status, number, inside)
