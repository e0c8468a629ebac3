"""Which ops and blocks of one module are which of another.

Ops are matched by what they are, never by the names of their values, which other tools renumber.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from typing import TypeVar

from xdsl.ir import Attribute, Block, Operation, OpResult, Region

from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.names import op_name
from mlirnb.ir.user_code import is_users
from mlirnb.rewrite.alignment import aligned, longest_rising

T = TypeVar("T")
CACHED_MAPS = "linalg.memoized_indexing_maps"
Leftovers = tuple[list[Operation], list[Operation]]
"""Of the old module, and of the new."""


def said(op: Operation) -> dict[str, Attribute]:
    """Its properties and attributes, but for defaults, which one tool spells out and another does not."""
    declaration = DECLARATIONS.get(op.name)
    defaults = declaration.defaults if declaration else {}
    entries = (op.properties | op.attributes).items()
    return {name: value for name, value in entries if defaults.get(name) != value and name != CACHED_MAPS}


def _symbol(op: Operation) -> Attribute | None:
    return op.properties.get("sym_name") or op.attributes.get("sym_name")


def _in_any_order(old: Iterable[T], new: Iterable[T], key: Callable[[T], Hashable]) -> list[tuple[T, T]]:
    waiting: dict[Hashable, deque[T]] = defaultdict(deque)
    for item in old:
        waiting[key(item)].append(item)
    return [(alike.popleft(), item) for item in new if (alike := waiting.get(key(item)))]


class _Keys:
    """Ever looser ways in which ops are alike. Each is a number: a hash would be the same for all float types."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._by_identity: dict[int, tuple[Attribute, int]] = {}
        self._histories: dict[Operation, int] = {}
        self.context, self.content = cache(self._context), cache(self._content)
        self.outline = cache(self._outline)

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def _of(self, attribute: Attribute) -> int:
        """Hashing an attribute is slow, and most are shared."""
        if id(attribute) not in self._by_identity:
            self._by_identity[id(attribute)] = attribute, self._number(attribute)
        return self._by_identity[id(attribute)][1]

    def history(self, op: Operation) -> int:
        """With all that it is computed from, as far as that has been asked for before it."""
        if op not in self._histories:
            makers = (self._histories.get(x.op) if isinstance(x, OpResult) else x.index for x in op.operands)  # pyright: ignore
            self._histories[op] = self._number(("history", self.context(op), *makers))
        return self._histories[op]

    def _context(self, op: Operation) -> int:
        """With the ops that it uses."""
        makers = (self.content(x.op) if isinstance(x, OpResult) else self._of(x.type) for x in op.operands)
        return self._number(("context", self.content(op), *makers))

    def _content(self, op: Operation) -> int:
        blocks = (block for region in op.regions for block in region.blocks)
        inside = (self.content(inner) for block in blocks for inner in block.ops)
        entries = frozenset((name, self._of(value)) for name, value in said(op).items())
        return self._number((self.outline(op), entries, *inside))

    def _outline(self, op: Operation) -> int:
        blocks = (tuple(map(self.arguments, region.blocks)) for region in op.regions)
        return self._number((self.kind(op), *blocks))

    def kind(self, op: Operation) -> Hashable:
        """What two ops must share for one to be edited into the other."""
        # A dialect that was registered again has other classes under the same names.
        name = type(op) if is_users(type(op)) else op_name(op)
        return name, tuple(map(self._of, op.result_types)), _symbol(op), len(op.regions), len(op.successors)

    def role(self, op: Operation) -> Hashable:
        """A function is the same one in any dialect, and so is another op whatever blocks follow its first."""
        if op.regions and _symbol(op):
            return _symbol(op), len(op.regions)
        entry = op.regions[0].first_block if op.regions else None
        return (self.kind(op), self.arguments(entry)) if entry else op

    def arguments(self, block: Block) -> Hashable:
        return tuple(map(self._of, block.arg_types))

    def body(self, block: Block) -> Hashable:
        return self.arguments(block), *map(self.context, block.ops)


class Partners:
    """Each table gives the old one for a new one. Neither module is changed."""

    def __init__(self, old: Operation, new: Operation) -> None:
        self.ops: dict[Operation, Operation] = {}
        self.blocks: dict[Block, Block] = {}
        self.successions: dict[Operation, Operation] = {}
        """Such as a func.func for the llvm.func that takes over its body."""
        self._taken: set[Operation | Block] = set()
        self._keys = _Keys()
        self.ops[new] = old
        self._match_scopes(old, new)
        for block, former in self.blocks.items():
            self._part_reordered(former, block)

    def _part_reordered(self, old: Block, new: Block) -> None:
        """A plain op that turns up elsewhere in its block is taken for a new one, as constants often are."""
        positions, ops = {op: number for number, op in enumerate(old.ops)}, list(new.ops)
        pairs = [
            (n, positions[own]) for n, op in enumerate(ops) if (own := self.ops.get(op, op)) in positions
        ]
        for number, _ in set(pairs).difference(longest_rising(pairs)):
            if not ops[number].regions:
                del self.ops[ops[number]]

    def _match(self, old: Operation, new: Operation, leftovers: Leftovers) -> None:
        if old in self._taken or new in self.ops:
            return
        self._taken.add(old)
        (self.ops if self._keys.kind(old) == self._keys.kind(new) else self.successions)[new] = old
        if old.regions and _symbol(old):
            self._match_scopes(old, new)
        else:
            for regions in zip(old.regions, new.regions):
                self._match_regions(*regions, leftovers)

    def _match_scopes(self, old: Operation, new: Operation) -> None:
        """Within a function, an op may have moved anywhere: out of a loop, or into the blocks that replace it."""
        leftovers: Leftovers = [], []
        for regions in zip(old.regions, new.regions):
            self._match_regions(*regions, leftovers)
        if not all(leftovers):
            return
        # A terminator belongs to its block.
        olds, news = (
            [op for top in tops for op in top.walk() if op.next_op or _symbol(op)] for tops in leftovers
        )
        keys = self._keys
        for pair in _in_any_order(filter(_symbol, olds), filter(_symbol, news), keys.role):
            self._match(*pair, ([], []))
        for pair in aligned(*self._unmatched(olds, news), [keys.history, keys.context, keys.content]):
            self._match(*pair, ([], []))
        for pair in _in_any_order(*self._unmatched(olds, news), keys.context):
            self._match(*pair, ([], []))

    def _unmatched(self, olds: Iterable[Operation], news: Iterable[Operation]) -> Leftovers:
        news = (op for op in news if op not in self.ops and op not in self.successions)
        return [op for op in olds if op not in self._taken], list(news)

    def _match_regions(self, old: Region, new: Region, leftovers: Leftovers) -> None:
        olds, news = list(old.blocks), list(new.blocks)
        for pair in self._reordered(olds[1:], news[1:]):
            self._match_ops(pair[:1], pair[1:], leftovers)
            self._match_blocks(*pair)
        olds, news = [x for x in olds if x not in self._taken], [x for x in news if x not in self.blocks]
        self._match_ops(olds, news, leftovers)
        if not (olds and news):
            return
        self._match_blocks(olds[0], news[0])
        for block in news[1:]:
            homes = (self.ops[op].parent for op in block.ops if op in self.ops)
            if (
                (home := next(homes, None))
                and home.prev_block
                and self._keys.arguments(home) == self._keys.arguments(block)
            ):
                self._match_blocks(home, block)
        rest = [x for x in olds if x not in self._taken], [x for x in news if x not in self.blocks]
        for pair in aligned(*rest, [self._keys.arguments]):
            self._match_blocks(*pair)

    def _reordered(self, olds: list[Block], news: list[Block]) -> list[tuple[Block, Block]]:
        """Blocks that are as they were and like no other, but have left their order."""
        if not (olds and news):
            return []
        bodies = [list(map(self._keys.body, blocks)) for blocks in (olds, news)]
        counts, places = Counter([*bodies[0], *bodies[1]]), {body: n for n, body in enumerate(bodies[1])}
        pairs = [
            (n, places[body]) for n, body in enumerate(bodies[0]) if counts[body] == 2 and body in places
        ]
        return [(olds[i], news[j]) for i, j in sorted(set(pairs) - set(longest_rising(pairs)))]

    def _match_blocks(self, old: Block, new: Block) -> None:
        if old not in self._taken:
            self._taken.add(old)
            self.blocks[new] = old

    def _match_ops(self, old: Sequence[Block], new: Sequence[Block], leftovers: Leftovers) -> None:
        """Across the ends of blocks, which may have been split or merged."""
        keys = self._keys
        olds, news = ([op for block in blocks for op in block.ops] for blocks in (old, new))
        pairs = list(aligned(olds, news, [keys.history, keys.context]))
        # An op that moved is not to be taken for an edit of whichever stood in its place.
        paired = {op for pair in pairs for op in pair}
        gone, made = ([op for op in ops if op not in paired] for ops in (olds, news))
        pairs += _in_any_order(gone, made, keys.history)
        marks: dict[Operation, Hashable] = {op: pair for pair in pairs for op in pair}
        looser = [
            lambda op, key=key: marks.get(op) or key(op) for key in (keys.content, keys.outline, keys.role)
        ]
        pairs += aligned(olds, news, [lambda op: marks.get(op, op), *looser])
        for pair in pairs:
            self._match(*pair, leftovers)
        for own, more in zip(leftovers, self._unmatched(olds, news)):
            own += more
