"""Arrays nested in dictionaries, tuples and other containers, which JAX and PyTorch call pytrees.

A tree's *outline* is the same nesting in plain dictionaries, lists and tuples, with `...` for each array.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

Branches = dict[str | int, Any]

OPENERS: dict[type, Callable[[Any], Any]] = {}
"""How to get the branches of each other class of container that a front end has met."""


def plain_key(key: Any) -> str | int:
    return key if type(key) in (str, int) else repr(key)


def branches_of(node: Any) -> Branches | None:
    """`None` for a leaf."""
    if opener := OPENERS.get(type(node)):
        return opener(node)
    if isinstance(node, Mapping):
        return {plain_key(key): branch for key, branch in node.items()}
    if isinstance(node, (tuple, list)):
        return dict(zip(getattr(node, "_fields", range(len(node))), node))
    return None


def leaves(tree: Any) -> list[Any]:
    """In order, and without any `None`."""
    if (branches := branches_of(tree)) is None:
        return [] if tree is None else [tree]
    return [leaf for branch in branches.values() for leaf in leaves(branch)]


def paths(outline: Any) -> list[tuple[str | int, ...]]:
    """The keys that lead to each array."""
    if (branches := branches_of(outline)) is None:
        return [()] if outline is ... else []
    return [(key, *path) for key, branch in branches.items() for path in paths(branch)]


def show_path(path: tuple[str | int, ...]) -> str:
    """`params['w'][0]`"""
    return f"{path[0]}{''.join(f'[{key!r}]' for key in path[1:])}"


def filled(outline: Any, arrays: Iterator[Any]) -> Any:
    if outline is ...:
        return next(arrays)
    if isinstance(outline, dict):
        return {key: filled(branch, arrays) for key, branch in outline.items()}
    if isinstance(outline, (tuple, list)):
        return type(outline)([filled(branch, arrays) for branch in outline])
    return outline


def show_outline(outline: Any) -> str:
    """As `ast.literal_eval` reads it."""
    if isinstance(outline, dict):
        return f"{{{', '.join(f'{key!r}: {show_outline(branch)}' for key, branch in outline.items())}}}"
    if isinstance(outline, (tuple, list)):
        inside = ", ".join(map(show_outline, outline))
        return f"[{inside}]" if isinstance(outline, list) else f"({inside}{',' * (len(outline) == 1)})"
    return "..." if outline is ... else repr(outline)
