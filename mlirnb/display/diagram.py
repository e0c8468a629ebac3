"""Boxes, clusters and arrows, laid out by Graphviz and drawn as SVG.

Graphviz gets sizes and no text. A layout then needs no fonts, and is the same on every machine.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from math import atan2, degrees
from typing import Any, NamedTuple

import graphviz

from mlirnb.display.layout import lay_out
from mlirnb.support.text import one_line

COLOURS = {
    "kept": ("#8c959f", "#f6f8fa"),
    "layer": ("#0d9488", "#dcf5f1"),
    "added": ("#1a7f37", "#dafbe1"),
    "removed": ("#cf222e", "#ffebe9"),
    "modified": ("#9a6700", "#fff8c5"),
}
"""Line and fill, for a graph outside a notebook. Inside one, the stylesheet follows the theme."""

TITLE_SIZE, DETAIL_SIZE, PADDING = 11, 10, 6
CHARACTER_WIDTH = 0.602
"""Of the font's size. All monospaced fonts are about this wide."""

POINTS_PER_INCH = 72
LARGE = 200


class Highlight(NamedTuple):
    """A line of text and a colour for the box that defines a value. Of several, the heaviest shows."""

    text: str
    colour: str | None
    weight: float


@dataclass
class Box:
    """A node, or with `inside` a cluster."""

    name: str
    title: Sequence[str]
    details: Sequence[str] = ()
    status: str = "kept"
    op: int | None = None
    inside: list[Box] = field(default_factory=list)
    mark: Highlight | None = None
    hint: str = ""
    """Shown on hover."""
    fold: str | None = None
    """The key of the layer that it stands for."""

    @property
    def colour(self) -> str | None:
        """As `#rrggbb`, in place of its status's."""
        return self.mark.colour if self.mark else None

    @property
    def colours(self) -> tuple[str, str]:
        return (self.colour, f"{self.colour}70") if self.colour else COLOURS[self.status]

    @property
    def lines(self) -> list[tuple[str, int]]:
        details = [*self.details, self.mark.text] if self.mark else self.details
        return [*((text, TITLE_SIZE) for text in self.title), *((text, DETAIL_SIZE) for text in details)]

    @property
    def text_size(self) -> tuple[float, float]:
        width = max((len(text) * size * CHARACTER_WIDTH for text, size in self.lines), default=0)
        return width, sum(size + 2 for _, size in self.lines)


@dataclass(frozen=True)
class Arrow:
    tail: str
    head: str
    status: str


@dataclass
class Diagram:
    boxes: list[Box]
    arrows: list[Arrow]
    focus: str | None = None
    """The key of the layer that a viewer scrolls to."""

    def dot(self, *, with_text: bool = True) -> graphviz.Digraph:
        font = {"fontname": "Courier", "fontsize": str(TITLE_SIZE)}
        graph = graphviz.Digraph(
            graph_attr={"nodesep": "0.14", "ranksep": "0.32", **font},
            node_attr={"shape": "box", "style": "rounded,filled", **font},
            edge_attr={"arrowsize": "0.6"},
        )
        if len(self.arrows) > LARGE:
            graph.attr(nslimit="1", mclimit="0.2")  # a rougher layout, in seconds and not minutes
        _add_boxes(graph, self.boxes, with_text)
        for arrow in self.arrows:
            style = "dashed" if arrow.status == "removed" else "solid"
            graph.edge(arrow.tail, arrow.head, color=COLOURS[arrow.status][0], style=style)
        return graph

    def svg(self) -> str:
        layout = lay_out(self.dot(with_text=False).source)
        _, _, width, height = _numbers(layout["bb"])
        objects = layout.get("objects", [])
        splines = {
            (objects[edge["tail"]]["name"], objects[edge["head"]]["name"]): edge.get("pos")
            for edge in layout.get("edges", [])
        }
        arrows = [_arrow_svg(arrow, splines[arrow.tail, arrow.head]) for arrow in self.arrows]
        clusters, nodes = [], []
        for is_cluster, drawn in _boxes_svg({entry["name"]: entry for entry in objects}, self.boxes):
            if is_cluster:
                clusters.append(drawn)
            else:
                nodes.append(drawn)
        focus = f'data-focus="{escape(_printable(self.focus))}" ' if self.focus else ""
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width + 4:.0f}" height="{height + 4:.0f}" {focus}'
            f'viewBox="-2 {-height - 2:.0f} {width + 4:.0f} {height + 4:.0f}" font-family="monospace">'
            f"{''.join([*clusters, *arrows, *nodes])}</svg>"
        )


def _add_boxes(graph: Any, boxes: Sequence[Box], with_text: bool) -> None:
    for box in boxes:
        (line, fill), (width, height) = box.colours, box.text_size
        lines = [graphviz.escape(text) for text, _ in box.lines] if with_text else []
        label = graphviz.nohtml("\\n".join(lines))
        if not box.inside:
            inches = {
                "width": (width + 2 * PADDING) / POINTS_PER_INCH,
                "height": (height + PADDING) / POINTS_PER_INCH,
            }
            size = (
                {}
                if with_text
                else {"fixedsize": "true", **{key: f"{value:.3f}" for key, value in inches.items()}}
            )
            graph.node(box.name, label, color=line, fillcolor=fill, **size)
            continue
        if box.lines and not with_text:
            label = f'<<table fixedsize="true" width="{width:.0f}" height="10" border="0"><tr><td></td></tr></table>>'
        with graph.subgraph(name=f"cluster_{box.name}") as cluster:
            cluster.attr(label=label, labeljust="l", style="rounded", margin="7", color=line)
            _add_boxes(cluster, box.inside, with_text)


def _printable(text: str) -> str:
    """XML has no place for control characters."""
    return "\n".join(map(one_line, text.split("\n")))


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


def _boxes_svg(placed: dict[str, Any], boxes: Sequence[Box]) -> Iterator[tuple[bool, str]]:
    """Graphviz's y runs upwards, so each is negated."""
    for box in boxes:
        line, fill = box.colours
        if box.inside:
            left, bottom, right, top = _numbers(placed[f"cluster_{box.name}"]["bb"])
            x, anchor, fill = left + 7, "start", "none"
        else:
            (x, y), (width, height) = _numbers(placed[box.name]["pos"]), box.text_size
            left, right, anchor = x - width / 2 - PADDING, x + width / 2 + PADDING, "middle"
            bottom, top = y - (height + PADDING) / 2, y + (height + PADDING) / 2
        texts, baseline = [], PADDING / 2 - top - 3
        for text, size in box.lines:
            baseline += size + 2
            look = 'font-weight="bold"' if size == TITLE_SIZE else 'class="m-detail"'
            texts.append(
                f'<text x="{x:.0f}" y="{baseline:.0f}" font-size="{size}" {look}>{escape(text)}</text>'
            )
        link = "" if box.op is None else f' data-op="{box.op}"'
        link += f' data-fold="{escape(_printable(box.fold))}"' if box.fold else ""
        hint = f"<title>{escape(_printable(box.hint))}</title>" if box.hint else ""
        kind = f"m-{'cluster' if box.inside else 'node'} m-{box.status}"
        heat = f' m-heated" style="--m-heat:{box.colour}' if box.colour else ""
        yield (
            bool(box.inside),
            f'<g class="{kind}{heat}" text-anchor="{anchor}"{link}>'
            f'<rect x="{left:.0f}" y="{-top:.0f}" width="{right - left:.0f}" height="{top - bottom:.0f}" rx="6" '
            f'stroke="{line}" fill="{fill}"/>{"".join(texts)}{hint}</g>',
        )
        yield from _boxes_svg(placed, box.inside)


def _arrow_svg(arrow: Arrow, spline: str | None) -> str:
    """`spline` is Graphviz's: `e,x,y` for the arrow's tip, then the points of a Bézier curve."""
    if not spline:
        return ""
    tip, *points = (_numbers(point.removeprefix("e,")) for point in spline.replace("\\\n", "").split())
    first, *rest = (f"{x:.0f} {-y:.0f}" for x, y in points)
    (end_x, end_y), colour = points[-1], COLOURS[arrow.status][0]
    turn = (
        f"translate({tip[0]:.0f} {-tip[1]:.0f})rotate({degrees(atan2(end_y - tip[1], tip[0] - end_x)):.0f})"
    )
    return (
        f'<g class="m-arrow m-{arrow.status}" stroke="{colour}" fill="{colour}">'
        f'<path fill="none" d="M{first}C{" ".join(rest)}"/><path d="M-1 0l-6 2.4v-4.8z" transform="{turn}"/></g>'
    )
