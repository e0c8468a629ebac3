"""The widget that a graph with layers displays as."""

from __future__ import annotations

from typing import Any

import traitlets

from mlirnb.display.folded_graph import FoldedGraph
from mlirnb_widgets import script_of, style_of
from mlirnb_widgets.live import LiveWidget


def _view_of(graph: FoldedGraph) -> dict[str, Any]:
    return {"svg": graph.svg, "legend": graph.legend, "summary": graph.summary}


class Layers(LiveWidget):
    """A click opens or closes a layer."""

    _esm = script_of("layers")
    _css = style_of("layers")

    _view = traitlets.Dict().tag(sync=True)

    def __init__(self, graph: FoldedGraph) -> None:
        self._first = self._graph = graph
        super().__init__([self._toggle, self._reset], _view=_view_of(graph), _still=graph._repr_html_())

    def _toggle(self, key: str) -> None:
        self._show(self._graph.toggled(key))

    def _reset(self) -> None:
        self._show(self._first)

    def _show(self, graph: FoldedGraph) -> None:
        view = _view_of(graph)  # First, since the graph may be too large.
        with self.hold_sync():
            self._graph, self._view, self._still = graph, view, graph._repr_html_()

    def is_view_of(self, result: object) -> bool:
        return result is self or result is self._first

    def __repr__(self) -> str:
        return repr(self._graph)
