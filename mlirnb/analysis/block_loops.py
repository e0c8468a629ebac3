"""Loops made of branches. Each is a set of blocks that can all reach each other."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from xdsl.ir import Block, Operation, Region, SSAValue

from mlirnb.dialects.common.control_flow import BLOCK_LOOP
from mlirnb.ir.blocks import reachable_blocks
from mlirnb.ir.labels import stand_in

BRANCHES = {"cf.br": 0, "llvm.br": 0, "cf.cond_br": 1, "llvm.cond_br": 1, "cf.switch": 1, "llvm.switch": 1}
"""How many operands choose the successor. The others are the successors' arguments, in order."""
DEEPEST = 48
"""No loops are looked for in one that lies this deep, since each level takes a pass over its blocks."""


class Edge(NamedTuple):
    source: Block
    target: Block
    arguments: Sequence[SSAValue]
    """Empty if the branch is none of `BRANCHES`."""


def edges_from(block: Block) -> list[Edge]:
    if (op := block.last_op) is None:
        return []
    passed = iter(op.operands[BRANCHES[op.name] :] if op.name in BRANCHES else ())
    return [Edge(block, target, list(islice(passed, len(target.args)))) for target in op.successors]


EdgesTo = dict[Block, list[Edge]]
"""For each block of a region that can be reached."""


class BlockLoop(Operation):
    """It stands for its blocks wherever a loop's op is wanted, and is itself in none of them."""

    name = BLOCK_LOOP

    def __init__(self, blocks: Sequence[Block], edges_to: EdgesTo, depth: int) -> None:
        self.header, self.blocks = blocks[0], dict.fromkeys(blocks)
        self.edges_to, self.depth = edges_to, depth
        super().__init__(location=next(iter(self.header.ops)).location)
        self.parent = self.header  # so that it is known which function it is in

    @cached_property
    def body(self) -> list[Node]:
        """Its header, and then the rest as if no branch led back there."""
        header, *rest = self.blocks
        return [header, *(_nodes(rest, self.edges_to, self.depth + 1) if self.depth < DEEPEST else rest)]

    @cached_property
    def entries(self) -> list[Edge]:
        return [edge for x in self.blocks for edge in self.edges_to[x] if edge.source not in self.blocks]

    @cached_property
    def exits(self) -> list[Edge]:
        return [edge for x in self.blocks for edge in edges_from(x) if edge.target not in self.blocks]

    @cached_property
    def is_natural(self) -> bool:
        """Whether its header is the only way in."""
        return all(edge.target is self.header for edge in self.entries)

    @cached_property
    def initial(self) -> list[SSAValue]:
        """They stand for what the header's arguments are when the loop starts."""
        return [stand_in(argument.type, argument) for argument in self.header.args]

    def defines(self, value: SSAValue) -> bool:
        """Of a value of its own region, or of one around that."""
        return (value.owner if isinstance(value.owner, Block) else value.owner.parent) in self.blocks

    def walk(self, **options: Any) -> Iterator[Operation]:
        yield self
        for block in self.blocks:
            yield from block.walk(**options)


Node = Block | BlockLoop


def _nodes(blocks: Sequence[Block], edges_to: EdgesTo, depth: int) -> Iterator[Node]:
    """In reverse postorder, whatever reaches the first block that is left is in a loop with it (Kosaraju)."""
    left = {block: position for position, block in enumerate(blocks)}
    for first in blocks:
        if first not in left:
            continue
        members = [(left.pop(first), first)]
        for _, block in members:
            sources = (edge.source for edge in edges_to[block])
            members += [(left.pop(source), source) for source in sources if source in left]
        if len(members) > 1 or any(edge.source is first for edge in edges_to[first]):
            yield BlockLoop([block for _, block in sorted(members)], edges_to, depth)
        else:
            yield first


def nodes_of(region: Region) -> list[Node]:
    """Its outermost loops and its other blocks, in an order in which all branches between them go forwards."""
    if region.first_block is region.last_block:
        return list(region.blocks)
    edges_to: EdgesTo = {block: [] for block in reachable_blocks(region)}
    for block in edges_to:
        for edge in edges_from(block):
            edges_to[edge.target].append(edge)
    return list(_nodes(list(edges_to), edges_to, 1))


def ops_inside(op: Operation, nodes_of: Callable[[Region], list[Node]] = nodes_of) -> list[Operation]:
    """Those right inside it, with a `BlockLoop` in place of the ops of each outermost loop of branches."""
    nodes = op.body if isinstance(op, BlockLoop) else [x for region in op.regions for x in nodes_of(region)]
    return [inner for node in nodes for inner in ([node] if isinstance(node, BlockLoop) else node.ops)]


def loops_among(nodes: Sequence[Node]) -> Iterator[BlockLoop]:
    """And those inside them."""
    for node in nodes:
        if isinstance(node, BlockLoop):
            yield node
            yield from loops_among(node.body)


class BlockLoops:
    """Those of a module that no longer changes."""

    def __init__(self) -> None:
        self._nodes: dict[Region, list[Node]] = {}
        self._by_header: dict[Block, BlockLoop] = {}

    def nodes_of(self, region: Region) -> list[Node]:
        if region not in self._nodes:
            self._nodes[region] = nodes_of(region)
            self._by_header |= {loop.header: loop for loop in loops_among(self._nodes[region])}
        return self._nodes[region]

    def started_by(self, source: Block, target: Block) -> BlockLoop | None:
        """The loop that a branch starts. One with several ways in may start when it first comes round."""
        assert source.parent is not None
        self.nodes_of(source.parent)
        loop = self._by_header.get(target)
        return loop if loop and not (source in loop.blocks and loop.is_natural) else None
