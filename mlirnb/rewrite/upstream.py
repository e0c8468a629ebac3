"""The passes of MLIR 22's `mlir-opt`, so that a message about one that we lack can say how to run it there."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

from mlirnb.rewrite.spelling import Item, items_in, options_in

LIST = Path(__file__).with_name("upstream_passes.txt")
"""A line for each: the op that it must be nested in, if any, and its options with their defaults.

`tools/list_upstream_passes.py` writes it.
"""


@cache
def upstream_passes() -> dict[str, Item]:
    return {item.name: item for line in LIST.read_text("utf-8").splitlines() for item in items_in(line)}


def upstream_options(name: str) -> dict[str, str]:
    """With their defaults. Empty for a pass that `mlir-opt` lacks."""
    return dict(options_in(upstream_passes().get(name, Item(name)).options))


def how_to_run_upstream(item: Item) -> str:
    """The end of a message."""
    anchors = item.anchors[1:] if item.anchors[:1] == ("builtin.module",) else item.anchors
    needed = upstream_passes().get(item.name, item).anchors
    pipeline = json.dumps(str(replace(item, anchors=anchors or needed)), ensure_ascii=False)
    return f"\nTo run it in mlir-opt: module.apply(mlirnb.external({pipeline}))"
