"""Orders of a directed graph, given as each node's successors."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def postorder(
    roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]], seen: set[Node] | None = None
) -> list[Node]:
    """All that the roots lead to, each after its successors unless they lead back to it.

    It skips and extends `seen`.
    """
    seen = set() if seen is None else seen
    finished, path, choices = [], [], [iter(roots)]
    while choices:
        following = next((node for node in choices[-1] if node not in seen), None)
        if following is not None:
            seen.add(following)
            path.append(following)
            choices.append(iter(successors(following)))
        else:
            choices.pop()
            finished += [path.pop()] if path else []
    return finished


def components(graph: Mapping[Node, Iterable[Node]]) -> list[list[Node]]:
    """The groups of nodes that all lead to each other. Each group comes before those that it leads to."""
    sources: dict[Node, list[Node]] = {node: [] for node in graph}
    for node, successors in graph.items():
        for successor in successors:
            sources[successor].append(node)
    seen: set[Node] = set()
    order = postorder(reversed(list(graph)), graph.__getitem__)[::-1]
    return [postorder([node], sources.__getitem__, seen) for node in order if node not in seen]
