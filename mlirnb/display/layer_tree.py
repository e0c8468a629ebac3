"""The boxes of a diagram, sorted into layers, and the choice of those that start open."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from mlirnb.display.diagram import Box

Path = tuple[str, ...]

SHORTEST_RUN = 3
FEW_OPS, FEW_BOXES, MOST_BOXES = 24, 14, 60
"""So few ops need no folding. Layers open up to the second, and one that is most of the model up to the third."""
LITTLE, MOST = 0.1, 0.75
"""Of a model's ops."""


@dataclass(eq=False)
class Fold:
    """What opens and closes as one: a layer, a run of a layer's own ops, or a function that is called."""

    key: str | None
    """`a/b`, `a/b/` or `@f`, in that order. `None` is always open."""
    title: str
    members: list[Fold | Box] = field(default_factory=list)
    holder: Box | None = None
    """The cluster of the op whose regions hold the members, if it is one."""

    @property
    def is_run(self) -> bool:
        return self.key is not None and self.key.endswith("/")

    @cached_property
    def boxes(self) -> list[Box]:
        return [box for x in self.members for box in (x.boxes if isinstance(x, Fold) else [x])]

    def is_open(self, opened: Set[str]) -> bool:
        return self.key is None or self.key in opened

    def shown(self, opened: Set[str]) -> Iterator[Fold | Box]:
        """The boxes and the closed folds that can be seen in it."""
        for member in self.members:
            if isinstance(member, Fold) and member.is_open(opened):
                yield from member.shown(opened)
            else:
                yield member

    def walk(self) -> Iterator[Fold]:
        yield self
        for member in self.members:
            yield from member.walk() if isinstance(member, Fold) else ()


def sorted_into_layers(
    boxes: Sequence[Box], path: Path, path_of: Callable[[Box], Path | None]
) -> list[Fold | Box]:
    """The members of the layer at `path`. A box without a path stays in sight wherever that layer is open."""
    entries: list[Box | str] = []
    inner: dict[str, list[Box]] = defaultdict(list)
    for box in boxes:
        own = path_of(box) or ()
        if len(own) > len(path) and own[: len(path)] == path:
            entries += [] if own[len(path)] in inner else [own[len(path)]]
            inner[own[len(path)]].append(box)
        else:
            entries.append(box)

    def member(entry: Box | str) -> Fold | Box:
        if isinstance(entry, Box):
            inside = sorted_into_layers(entry.inside, path, path_of) if entry.inside else None
            return entry if inside is None else Fold(None, "", inside, entry)
        return Fold(
            "/".join((*path, entry)), entry, sorted_into_layers(inner[entry], (*path, entry), path_of)
        )

    members: list[Fold | Box] = []
    for may_fold, group in groupby(
        map(member, entries), lambda x: isinstance(x, Box) and path_of(x) is not None
    ):
        run = list(group)
        is_folded = may_fold and inner and len(run) >= SHORTEST_RUN
        members += [Fold("/".join(path) + "/", "", run)] if is_folded else run
    return members


def around(path: Path) -> list[str]:
    """The keys that must be open for a layer's own ops to show."""
    return [*("/".join(path[:end]) for end in range(1, len(path) + 1)), "/".join(path) + "/"]


def down_to(root: Fold, levels: int) -> set[str]:
    """The keys that leave closed the layers that are so many levels in."""
    keys = (fold.key for fold in root.walk() if not fold.is_run)
    return {key for key in keys if key and not key.startswith("@") and key.count("/") + 1 < levels}


def _by_kind(folds: Iterable[Fold | Box]) -> list[list[Fold]]:
    """The closed layers, the largest first. Those that differ only in their numbers go together."""
    kinds: dict[str, list[Fold]] = defaultdict(list)
    for fold in folds:
        if isinstance(fold, Fold) and fold.key and not fold.holder:
            kinds[re.sub(r"\d+", "0", fold.key)].append(fold)
    return sorted(kinds.values(), key=lambda kind: -sum(len(fold.boxes) for fold in kind))


def at_a_glance(root: Fold) -> set[str]:
    """The keys that show as much as can be taken in at once."""
    if len(root.boxes) <= FEW_OPS:
        return {fold.key for fold in root.walk() if fold.key}
    opened: set[str] = set()
    while True:
        shown = [x for x in root.shown(opened) if not (isinstance(x, Fold) and x.holder)]
        for kind in _by_kind(shown):
            more = sum(len(list(fold.shown(opened))) - 1 for fold in kind)
            share = sum(len(fold.boxes) for fold in kind) / len(root.boxes)
            room = MOST_BOXES if len(kind) == 1 and share > MOST else FEW_BOXES if share > LITTLE else 0
            has_layers = any(isinstance(x, Fold) for fold in kind for x in fold.members)
            if has_layers and (not more or len(shown) + more <= room):
                opened.update(fold.key for fold in kind if fold.key)
                break
        else:
            return opened
