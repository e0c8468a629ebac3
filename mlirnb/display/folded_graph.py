"""The graph of a whole module, which folds by layer if its ops have any."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from html import escape
from typing import Any

from mlirnb.display.diagram import Highlight
from mlirnb.display.drawing import Drawing
from mlirnb.display.folding import Folding, Totals, every_box, own_path
from mlirnb.display.graph import Graph, drawn_depths, plain_graph
from mlirnb.display.layer_tree import around, at_a_glance, down_to
from mlirnb.ir.records import OpRecord
from mlirnb.ir.sites import find_layer, path_of, site_of
from mlirnb.rewrite.history import Weave
from mlirnb.support import views
from mlirnb.support.errors import Error, counted, suggestion

CONTROL_FLOW = ("", "while", "scan", "cond", "loop", "if", "while_loop")
"""What frameworks call it, if they name it at all."""


class FoldedGraph(Graph):
    """In a live notebook, a click opens or closes a layer."""

    def __init__(
        self, folding: Folding, opened: Set[str], totals: Totals | None, focus: str | None = None
    ) -> None:
        self._folding, self._opened, self._totals = folding, opened, totals
        diagram, self.legend = folding.diagram(opened, totals)
        diagram.focus = focus
        closed = [box.fold for box in every_box(diagram.boxes) if box.fold and box.title and not box.inside]
        self.summary = (
            f"{counted(len(folding.root.boxes), 'op')}, with {counted(len(closed), 'layer')} closed"
        )
        advice = f'.graph(open="{closed[0]}") opens one.' if closed else ""
        bar = f'{self.legend}<span class="m-faint">{self.summary}. {escape(advice)}</span>'
        super().__init__(diagram, sum(1 for _ in folding.root.shown(opened)), bar)
        self.closed = closed

    def toggled(self, key: str) -> FoldedGraph:
        """With this layer open if it was closed, and the other way round."""
        opened = self._opened - {key, f"{key}/"} if key in self._opened else self._opened | {key}
        return FoldedGraph(self._folding, opened, self._totals, key)

    def __repr__(self) -> str:
        return f"<Graph of {self.summary}>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = views.live(self)._repr_mimebundle_(**options)
        return data | {"text/plain": repr(self)}, metadata


def _holds_layers(inner: OpRecord, holder: OpRecord) -> bool:
    """As a model's own loop does. The loops that passes make only hold the layers that were fused into them."""
    own, site = own_path(inner), site_of(holder.location)
    is_inside = len(own) > len(site.path) and own[: len(site.path)] == site.path
    is_control_flow = site.op.lower() in CONTROL_FLOW and not holder.name.startswith("linalg.")
    return is_inside and is_control_flow and bool(inner.operands)


def _closed_regions(depths: Mapping[OpRecord, int], limit: int | None) -> dict[OpRecord, OpRecord]:
    """For each op that is hidden, the op around it that stands for it. By default, only layers are worth seeing."""
    holders = {op: holder for op, depth in depths.items() if depth and (holder := op.parent(0))}
    with_layers: set[OpRecord] = set()
    for op, holder in reversed(holders.items()):
        if op in with_layers or _holds_layers(op, holder):
            with_layers.add(holder)
    stand_ins: dict[OpRecord, OpRecord] = {}
    for op, holder in holders.items():
        if holder in stand_ins or (
            holder not in with_layers if limit is None else depths[op] > max(limit, 0)
        ):
            stand_ins[op] = stand_ins.get(holder, holder)
    return stand_ins


def _keys_for(layer: str, folding: Folding) -> list[str]:
    """Those that open it. The last is its own."""
    if layer.startswith("@"):
        if layer not in (known := [fold.key or "" for fold in folding.root.walk() if fold.holder]):
            raise Error(f"no closed function is named {layer}{suggestion(layer, known)}")
        return [layer]
    *layers, own_ops = around(find_layer(layer, folding.paths) if path_of(layer) else ())
    return [own_ops, *layers]


def heaviest(legend: str) -> Totals:
    def totals(groups: Sequence[Sequence[Highlight]]) -> tuple[list[Highlight | None], str]:
        return [max(marks, key=lambda mark: mark.weight, default=None) for marks in groups], legend

    return totals


def module_graph(
    weave: Weave,
    depth: int | None,
    fold: int | bool = True,
    opening: str | Iterable[str] = (),
    marks: Mapping[Any, Highlight] | None = None,
    legend: str = "",
    totals: Totals | None = None,
) -> Graph:
    """A closed layer has the heaviest of its ops' `marks`, unless `totals` says otherwise."""
    if not isinstance(fold, int) or (fold is not False and fold < 1):
        raise ValueError(f"fold must be True, False or a number of levels from 1 up, not {fold!r}")
    wanted, depths = [opening] if isinstance(opening, str) else list(opening), drawn_depths(weave, marks)
    if wanted and not fold:
        raise ValueError("with fold=False there are no layers to open")
    if not fold or not (wanted or any(map(own_path, depths))):
        return plain_graph(weave, depths, depth, marks, legend)
    stand_ins = _closed_regions(depths, depth)
    ops = {op: "kept" for op in depths if op not in stand_ins}
    folding = Folding(Drawing(weave, [0], ops, stand_ins, marks).diagram(), weave.ops)
    keys = [key for layer in wanted for key in _keys_for(layer, folding)]
    opened = at_a_glance(folding.root) if fold is True else down_to(folding.root, fold)
    totals = totals or (heaviest(legend) if marks else None)
    return FoldedGraph(folding, opened | set(keys), totals, keys[-1] if keys else None)
