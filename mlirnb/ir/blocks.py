"""The order of a region's blocks, and which dominates which."""

from collections import defaultdict
from collections.abc import Sequence

from xdsl.ir import Block, Region

from mlirnb.support.graphs import postorder


def _successors(block: Block) -> Sequence[Block]:
    return block.last_op.successors if block.last_op else ()


def reachable_blocks(region: Region) -> list[Block]:
    """In reverse postorder, so that each comes after those that dominate it."""
    return postorder([region.blocks[0]], _successors)[::-1]


class Dominance:
    """Works each region out once. xDSL's own starts again for every question."""

    def __init__(self) -> None:
        self._regions: dict[Region, tuple[dict[Block, int], dict[Block, int]]] = {}

    def dominates(self, first: Block, second: Block) -> bool:
        """Whether every way to `second` leads through `first`, which holds too if there is no way."""
        assert first.parent is not None
        if first.parent not in self._regions:
            self._regions[first.parent] = _dominators(first.parent)
        bits, dominators = self._regions[first.parent]
        return second not in bits or bool(dominators[second] & bits.get(first, 0))


def _dominators(region: Region) -> tuple[dict[Block, int], dict[Block, int]]:
    """A bit for each reachable block, and the bits of each one's dominators."""
    blocks, sources = reachable_blocks(region), defaultdict(list)
    bits = {block: 1 << number for number, block in enumerate(blocks)}
    for block in blocks:
        for successor in _successors(block):
            sources[successor].append(block)
    dominators, earlier = dict.fromkeys(blocks, -1) | {blocks[0]: 1}, None
    while dominators != earlier:
        earlier = dict(dominators)
        for block in blocks[1:]:
            for source in sources[block]:
                dominators[block] &= dominators[source] | bits[block]
    return bits, dominators
