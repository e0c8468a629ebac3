"""A module's diagram with its layers folded: a closed one is a box, and an open one a cluster."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import takewhile

from mlirnb.display.diagram import Arrow, Box, Diagram, Highlight
from mlirnb.display.drawing import WIDEST, is_function
from mlirnb.display.layer_tree import Fold, Path, sorted_into_layers
from mlirnb.display.sites import path_end
from mlirnb.ir.records import OpRecord
from mlirnb.ir.sites import site_of
from mlirnb.support.errors import counted
from mlirnb.support.text import one_line

Totals = Callable[[Sequence[Sequence[Highlight]]], tuple[Sequence[Highlight | None], str]]
"""From the marks of the ops in each box that is drawn, the mark of each box, and the legend."""

MOST_IN_HINT = 8


def own_path(op: OpRecord) -> Path:
    return site_of(op.location).path


def _around_all(paths: Sequence[Path]) -> Path:
    return tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, zip(*paths)))


def _callee(op: OpRecord) -> str | None:
    return str(op.properties["callee"]) if "callee" in op.properties else None


def every_box(boxes: Sequence[Box]) -> Iterator[Box]:
    for box in boxes:
        yield from (box, *every_box(box.inside))


class Folding:
    """Constants and arguments belong to no layer. They are drawn for the ops that use them."""

    def __init__(self, diagram: Diagram, ops: Sequence[OpRecord]) -> None:
        """A box's `op` is a position in `ops`."""
        self._diagram, self._ops = diagram, ops
        self._users: dict[str, list[str]] = defaultdict(list)
        for arrow in diagram.arrows:
            self._users[arrow.tail].append(arrow.head)
        self._inputs = [box for box in every_box(diagram.boxes) if self._is_input(box)]
        self._paths: dict[str, Path | None] = {}
        self._find_paths()
        self.root = Fold(None, "", sorted_into_layers(self._without_inputs(diagram.boxes), (), self._path))
        called = {_callee(op) for op in ops}
        for fold in self.root.walk():
            if (name := self._function_name(fold)) in called and not any(map(self._path, fold.boxes)):
                fold.key = fold.title = name

    def _op(self, box: Box) -> OpRecord:
        assert box.op is not None
        return self._ops[box.op]

    def _is_input(self, box: Box) -> bool:
        if box.op is None:
            return True
        op = self._op(box)
        is_used = box.name in self._users or op.name == "memref.global"
        return is_used and not (op.operands or op.regions or _callee(op))

    def _without_inputs(self, boxes: Sequence[Box]) -> list[Box]:
        return [replace(x, inside=self._without_inputs(x.inside)) for x in boxes if not self._is_input(x)]

    def _function_name(self, fold: Fold) -> str:
        op = fold.holder and self._op(fold.holder)
        return f"@{op.properties['sym_name'].data}" if op and is_function(op) else ""  # pyright: ignore

    def _find_paths(self) -> None:
        """An op without a name, such as one that a pass made, goes with the ops that use it."""
        for box in reversed([box for box in every_box(self._diagram.boxes) if not self._is_input(box)]):
            op = self._op(box)
            site, users = (
                site_of(op.location),
                [self._paths.get(x) or () for x in self._users.get(box.name, ())],
            )
            if is_function(op) or op.name.endswith(("return", "yield")):
                self._paths[box.name] = None
            else:
                self._paths[box.name] = site.path if site.name or site.line else _around_all(users)

    def _path(self, box: Box) -> Path | None:
        return self._paths[box.name]

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(filter(None, reversed(self._paths.values()))))

    def diagram(self, opened: Set[str], totals: Totals | None) -> tuple[Diagram, str]:
        """With its legend."""
        shown = list(self.root.shown(opened))
        called = {_callee(self._op(box)) for box in shown if isinstance(box, Box)}
        drawn: dict[Fold | str, Box] = {box.name: replace(box) for box in shown if isinstance(box, Box)}
        homes = {name: name for name in drawn if isinstance(name, str)}
        insides = [[box] for box in drawn.values()]
        for fold in (x for x in shown if isinstance(x, Fold) and (not x.holder or x.key in called)):
            drawn[fold] = self._closed(fold)
            homes |= dict.fromkeys((box.name for box in fold.boxes), drawn[fold].name)
            insides.append(fold.boxes)
        legend = ""
        if totals:
            marks, legend = totals([[box.mark for box in boxes if box.mark] for boxes in insides])
            for box, mark in zip(drawn.values(), marks):
                box.mark = mark
        inputs, arrows = self._drawn_inputs(homes, [box.name for box in drawn.values()])
        # Exporters share one tensor of zeros among all layers. That is no flow of data between them.
        zeros = {x.name for x in self.root.boxes if x.name not in drawn and self._op(x).name == "linalg.fill"}
        for arrow in (arrow for arrow in self._diagram.arrows if arrow.tail not in zeros):
            if (tail := homes.get(arrow.tail)) and (head := homes.get(arrow.head)) and tail != head:
                arrows.append(Arrow(tail, head, arrow.status))
        return Diagram(self._boxes(self.root, opened, drawn, inputs), list(dict.fromkeys(arrows))), legend

    def _closed(self, fold: Fold) -> Box:
        boxes, names = fold.boxes, {box.name for box in fold.boxes}
        last = next((x for x in reversed(boxes) if not names.issuperset(self._users.get(x.name, ()))), None)
        lines = dict.fromkeys(str(line) for box in boxes if (line := self._op(box).python_line))
        where = "" if fold.is_run else fold.key
        hint = "\n".join(filter(None, [where, *list(lines)[:MOST_IN_HINT]]))
        title = [] if fold.is_run else [path_end(one_line(fold.title), WIDEST)]
        value = " ".join(last.details).partition(" ")[2].rpartition(" ")[2] if last else ""
        details = [", ".join(filter(None, [counted(len(boxes), "op"), value]))]
        return Box(f"closed_{boxes[0].name}", title, details, "layer", hint=hint, fold=fold.key)

    def _drawn_inputs(
        self, homes: dict[str, str], order: Sequence[str]
    ) -> tuple[dict[str, list[Box]], list[Arrow]]:
        """By the box that each goes beside. Arguments that only the same closed layers use are one box."""
        beside, arrows, places = (
            defaultdict[str, list[Box]](list),
            [],
            {name: i for i, name in enumerate(order)},
        )
        groups: dict[object, tuple[list[str], list[Box]]] = {}
        for box in self._inputs:
            users = [user for user in self._users[box.name] if user in homes]
            in_sight = [user for user in users if homes[user] == user]
            heads = {homes[user] for user in (users if box.op is None else in_sight)}
            if heads:
                key = box.name if in_sight else frozenset(heads)
                groups.setdefault(key, (sorted(heads, key=places.__getitem__), []))[1].append(box)
        for heads, (box, *others) in groups.values():
            if others:
                names = [x.hint or x.details[0].split()[0] for x in (box, *others)]
                hint = "\n".join(names[:MOST_IN_HINT] + ["…"] * (len(names) > MOST_IN_HINT))
                box = Box(box.name, [], [counted(len(names), "argument")], hint=hint)
            beside[heads[0]].append(box)
            arrows += (Arrow(box.name, head, "kept") for head in heads)
        return beside, arrows

    def _boxes(
        self, fold: Fold, opened: Set[str], drawn: dict[Fold | str, Box], inputs: dict[str, list[Box]]
    ) -> list[Box]:
        boxes: list[Box] = []
        for member in fold.members:
            if isinstance(member, Box) or not member.is_open(opened):
                if box := drawn.get(member.name if isinstance(member, Box) else member):
                    boxes += (*inputs.get(box.name, ()), box)
            elif member.is_run:
                boxes += self._boxes(member, opened, drawn, inputs)
            elif inside := self._boxes(member, opened, drawn, inputs):
                title, name = [path_end(one_line(member.title), WIDEST)], member.boxes[0].name
                layer = Box(
                    f"{name}_in_{(member.key or '').count('/')}", title, [], "layer", hint=member.key or ""
                )
                boxes.append(replace(member.holder or layer, inside=inside, fold=member.key))
        return boxes
