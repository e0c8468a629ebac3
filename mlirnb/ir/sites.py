"""What a location says of the model that an op came from: its layer, and its line of Python.

In `loc("encoder/layer.0/linear"("model.py":12:0))`, the name is a path. Its last piece is the framework's op, and
the pieces before that are the layers. Inside the name is the call stack.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from xdsl.dialects.builtin import CallSiteLoc, FileLineColLoc, NameLoc
from xdsl.ir import Attribute

from mlirnb.ir.amendments import set_tag, tag_of
from mlirnb.ir.location_parts import parts_of, walk
from mlirnb.ir.python_lines import PythonLine, own_line
from mlirnb.support.errors import Error, suggestion

T = TypeVar("T")
MOST_SITES = 64
OUTSIDE = "(no layer)"

# JAX writes its transformations and its control flow into the path, as in `jit(f)/transpose(jvp(mlp))/while/body/add`.
WHOLE_FUNCTION = re.compile(r"^p?jit\([^/]*\)(?:/|$)")
TRANSFORMATION = re.compile(r"\b(transpose|jvp|vmap|pmap|p?jit)\(([^()]*)\)")
NO_LAYER = re.compile(
    r"(?<![^/])(?:while/(?:body|cond|body_pred)|cond/branch_\d+_fun|closed_call|checkpoint|rematted_computation"
    r"|custom_[jv][vj]p_call|[^/]*->[^/]*)(?![^/])"
)
BACKWARD = "backward"


class Site(NamedTuple):
    """It is false if it has neither a layer nor a line."""

    name: str = ""
    """As the framework wrote it."""
    line: PythonLine | None = None

    @property
    def path(self) -> tuple[str, ...]:
        """Its layers, the outermost first."""
        return _layers(self.name)

    @property
    def layer(self) -> str | None:
        return "/".join(self.path) or None

    @property
    def op(self) -> str:
        """The framework's name for the op."""
        return self.name.rpartition("/")[2]

    @property
    def aside(self) -> str:
        """To follow an op in a message."""
        return f" ({self})" if self else ""

    def called_at(self, call: Site) -> Site:
        """The names inside a function go on from that of its call."""
        line = own_line(filter(None, (self.line, call.line)))
        if not self.name or not call.name or (call.path and self.path[: len(call.path)] == call.path):
            return Site(self.name or call.name, line)
        # A function that the user jitted is a layer. JAX's own, such as `jit(relu)`, have no lines.
        is_layer = self.line and call.name.endswith(")")
        return Site(f"{call.name if is_layer else call.name.rpartition('/')[0]}/{self.name}", line)

    def __bool__(self) -> bool:
        return bool(self.line or self.path)

    def __str__(self) -> str:
        return ", ".join(str(part) for part in (self.layer, self.line) if part)


@lru_cache(2**14)
def _layers(name: str) -> tuple[str, ...]:
    # TensorFlow Lite joins the names of the ops that it fused with semicolons.
    path, count = WHOLE_FUNCTION.sub("", name.partition(";")[0].rpartition("/")[0]), 1
    while count:
        path, count = TRANSFORMATION.subn(
            lambda x: f"{BACKWARD}/{x[2]}" if x[1] == "transpose" else x[2], path
        )
    pieces = [piece for piece in NO_LAYER.sub("", path).split("/") if piece]
    return tuple(x for i, x in enumerate(pieces) if x != BACKWARD or i == pieces.index(BACKWARD))


def _is_name(location: Attribute) -> bool:
    """One that ends in a colon only gives the kind of op, around the real name or beside it."""
    return isinstance(location, NameLoc) and not location.desc.data.endswith(":")


def _of_parts(location: Any) -> tuple[Site, ...]:
    """Given that those of its parts are known."""
    if isinstance(location, FileLineColLoc):
        return (Site("", PythonLine.at(location)),) if location.filename.data.endswith(".py") else ()
    if _is_name(location):
        places = (x for x in walk([location]) if isinstance(x, FileLineColLoc))
        stack = (PythonLine.at(x) for x in places if not x.filename.data.endswith(".mlir"))
        return (Site(location.desc.data, own_line(stack)),)
    inner: list[tuple[Site, ...]] = [tag_of(part) for part in parts_of(location)]
    if isinstance(location, CallSiteLoc) and all(inner):
        return tuple(site.called_at(inner[1][0]) for site in inner[0])
    return tuple(dict.fromkeys(site for sites in inner for site in sites))[:MOST_SITES]


def sites_of(location: Any) -> tuple[Site, ...]:
    """One for each op that was fused into it. Each location keeps its own, since many ops share it."""
    pending = [location]
    while pending:
        if tag_of(top := pending.pop()) is None:
            if unknown := [] if _is_name(top) else [part for part in parts_of(top) if tag_of(part) is None]:
                pending += (top, *unknown)
            else:
                set_tag(top, _of_parts(top))
    return tag_of(location)


def site_of(location: Attribute) -> Site:
    """The first that says anything."""
    sites = sites_of(location)
    return next(filter(None, sites), sites[0] if sites else Site())


def path_of(layer: str) -> tuple[str, ...]:
    return tuple(piece for piece in layer.split("/") if piece)


def by_layer(
    items: Iterable[T], layer_of: Callable[[T], str | None], depth: int | None
) -> dict[str, list[T]]:
    """Groups them by the first `depth` pieces of their paths, or by the whole."""
    if depth is not None and (not isinstance(depth, int) or depth < 1):
        raise ValueError(f"depth must be a positive integer or None, not {depth!r}")
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault("/".join(path_of(layer_of(item) or "")[:depth]) or OUTSIDE, []).append(item)
    return groups


def find_layer(wanted: str, paths: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """The layer that has this path, or else the only one whose path ends so."""
    known = dict.fromkeys(tuple(path[:end]) for path in paths for end in range(1, len(path) + 1))
    if (path := path_of(wanted)) in known:
        return path
    found = [other for other in known if path and other[-len(path) :] == path]
    if len(found) == 1:
        return found[0]
    if found:
        listed = ", ".join("/".join(other) for other in found[:4]) + (", …" if len(found) > 4 else "")
        raise Error(f"{wanted} could be any of {len(found)} layers: {listed}")
    if not known:
        raise Error(f"there is no layer {wanted}: no op here has a layer in its location")
    outermost = ", ".join(list(dict.fromkeys(other[0] for other in known))[:8])
    hint = (
        suggestion(wanted, {"/".join(other[-len(path) :]) for other in known})
        or f"; the outermost are {outermost}"
    )
    raise Error(f"there is no layer {wanted}{hint}")
