"""Gives each value a name that clashes with no other that it can see."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from xdsl.ir import BlockArgument, Operation, Region, SSAValue

from mlirnb.ir.labels import Label, label_of, set_label
from mlirnb.ir.names import block_name, set_block_name

LOW_NUMBERS = 32
"""How many of `%i`, `%i_1` and so on are tried for reuse. To try all would take quadratic time in a long region."""


class Namer:
    """The names in use within one function. Values must be claimed from the outside in."""

    def __init__(self, scope: Operation, claimed: dict[Label, Region]) -> None:
        """All the functions of a module share `claimed`, since a label stands for one value in all of it."""
        self._scope, self._regions = scope, claimed
        self._uses: Counter[str] = Counter()
        self._defined: set[tuple[Region, str]] = set()
        self._suffixes: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(1))
        self._numbers: Iterator[int] | None = None

    def claim(self, value: SSAValue, region: Region, region_is_new: bool) -> Label:
        """Keeps the value's name if it is free.

        In a new region that only takes a look outwards. In an old one, any inner region might use the name.
        """
        label = label_of(value)
        name = label.name if label else value.name_hint
        if name and region_is_new and (label or isinstance(value, BlockArgument)) and not name.isdigit():
            options = (f"{name}_{number}" if number else name for number in range(LOW_NUMBERS))
            name = next((x for x in options if not self._is_visible(x, region)), None) or self._fresh(name)
        elif name is not None and region_is_new and label:
            if self._is_visible(name, region):
                name = self._fresh(name)
        elif name is None or name in self._uses:
            name = self._fresh(name)
        if label is None or label.name != name or label.type != value.type or label in self._regions:
            label = Label(name, value.type)
            set_label(value, label)
        self._uses[name] += 1
        self._regions[label] = region
        self._defined.add((region, name))
        return label

    def release(self, labels: Iterable[Label]) -> None:
        for label in labels:
            self._defined.discard((self._regions.pop(label), label.name))
            self._uses[label.name] -= 1
            if not self._uses[label.name]:
                del self._uses[label.name]

    def _fresh(self, hint: str | None) -> str:
        if hint and not hint.isdigit():
            return next(
                name for number in self._suffixes[hint] if (name := f"{hint}_{number}") not in self._uses
            )
        if self._numbers is None:
            # Above all that are or were in use, so that no number means two things in one trace.
            labels = (label_of(result) for op in self._scope.walk() for result in op.results)
            self._numbers = count(
                1 + max((int(x.name) for x in labels if x and x.name.isdigit()), default=-1)
            )
        return next(name for name in map(str, self._numbers) if name not in self._uses)

    def _is_visible(self, name: str, region: Region | None) -> bool:
        while region is not None and name in self._uses:
            if (region, name) in self._defined:
                return True
            region = region.parent_region()
        return False


def name_blocks(region: Region) -> None:
    """Keeps each block's name, unless an earlier block has it."""
    wanted = {block_name(block) for block in region.blocks}
    fresh = (name for number in count() if (name := f"bb{number}") not in wanted)
    given: set[str] = set()
    for block in region.blocks:
        name = next(fresh) if block_name(block) in given else block_name(block)
        set_block_name(block, name)
        given.add(name)
