"""Memory as the list of what has been written. A read goes back through it, past each write that misses it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from xdsl.ir import Attribute

from mlirnb.ir.layouts import layout_of, overlaps_itself
from mlirnb.ir.types import element_of, has_identity_layout, shape_of
from mlirnb.smt.integers import Int, integer, product, unknown_integer
from mlirnb.smt.terms import BOOL, FALSE, TRUE, Bool, all_of, unknown
from mlirnb.symbolic.values import (
    NoEncoding,
    Position,
    Scalar,
    Sizes,
    Tensor,
    delinear,
    first_of,
    same,
    sort_of,
    unknown_elements,
    within,
)
from mlirnb.symbolic.views import View, whole_view

Origin = Literal["own", "argument", "noalias", "global", "allocation", "unknown"]
"""An `own` buffer is a constant, or was allocated by the ops that are run. An `allocation` was made before them."""
MAY_OVERLAP = [{"argument"}, {"argument", "global"}, {"noalias", "global"}]
"""Besides these, what is `unknown` may overlap all that is not `own`."""


@dataclass(eq=False)
class Root:
    """A buffer that is no view of another. Those of two programs are the same one if they have the same name."""

    name: str
    type: Attribute
    origin: Origin
    initial: Tensor
    writable: Bool = TRUE
    alive: Bool = TRUE

    @property
    def sizes(self) -> Sizes:
        return self.initial.sizes

    @cached_property
    def strides(self) -> Sizes:
        if has_identity_layout(self.type):
            return tuple(product(self.sizes[d + 1 :]) for d in range(len(self.sizes)))
        if (layout := layout_of(self.type)) is None:
            raise NoEncoding(f"the layout of {self.type} has no encoding")
        return tuple(
            unknown_integer(f"stride {d} of {self.name}") if stride is None else integer(stride)
            for d, stride in enumerate(layout.strides)
        )

    @cached_property
    def start(self) -> Int:
        return unknown_integer(f"start of {self.name}", low=0)

    def address(self, position: Position) -> Int:
        return sum(map(Int.__mul__, position, self.strides), self.start)

    def position_at(self, address: Int) -> tuple[Bool, Position]:
        if has_identity_layout(self.type):
            offset = address - self.start
            return within([offset], [product(self.sizes)]), delinear(offset, self.sizes)
        position = tuple(
            unknown_integer(f"index {d} in {self.name}", address) for d in range(len(self.sizes))
        )
        return within(position, self.sizes) & self.address(position).equals(address), position

    @cached_property
    def _may_overlap_itself(self) -> bool:
        if has_identity_layout(self.type) or not self.sizes:
            return False
        strides = [stride.known for stride in self.strides]
        if None in strides:
            return (
                self.origin != "own"
            )  # Whoever makes a buffer chooses the strides that its type leaves open.
        longest = max(range(len(strides)), key=lambda d: abs(strides[d]))
        has_open_row = any(size.known is None for d, size in enumerate(self.sizes) if d != longest)
        return has_open_row or overlaps_itself(shape_of(self.type), strides)

    def may_overlap(self, other: Root) -> bool:
        """Of one root, whether two of its elements may."""
        if self.name == other.name:
            return self._may_overlap_itself
        origins = {self.origin, other.origin}
        if "own" in origins or element_of(self.type) != element_of(other.type):
            return False
        return "unknown" in origins or origins in MAY_OVERLAP

    def is_apart_from(self, other: Root) -> Bool:
        return self._unknown("apart", other) if self.may_overlap(other) else TRUE

    def is_freed_with(self, other: Root) -> Bool:
        if self.name == other.name:
            return TRUE
        return self._unknown("one allocation", other) if self.may_overlap(other) else FALSE

    def _unknown(self, relation: str, other: Root) -> Bool:
        return unknown(BOOL, f"{relation}: {sorted([self.name, other.name])}")


class Buffer(NamedTuple):
    root: Root
    view: View

    @staticmethod
    def all_of(root: Root) -> Buffer:
        return Buffer(root, whole_view(root.sizes))

    @property
    def sizes(self) -> Sizes:
        return self.view.sizes


class Store(NamedTuple):
    guard: Bool
    root: Root
    position: Position
    element: Scalar

    def hit(self, root: Root, position: Position) -> tuple[Bool, Callable[[], Scalar]]:
        is_there = FALSE
        if self.root.may_overlap(root):
            is_there = ~root.is_apart_from(self.root) & root.address(position).equals(
                self.root.address(self.position)
            )
        if root.name == self.root.name:
            is_there |= same(position, self.position)
        return is_there, lambda: self.element


class Fill(NamedTuple):
    """A write of many elements at once."""

    guard: Bool
    buffer: Buffer
    elements: Tensor

    @property
    def root(self) -> Root:
        return self.buffer.root

    def hit(self, root: Root, position: Position) -> tuple[Bool, Callable[[], Scalar]]:
        is_in_root = TRUE
        if root.name != self.root.name:
            is_in_root, position = self.root.position_at(root.address(position))
            is_in_root &= ~root.is_apart_from(self.root)
        is_in_view, inner = self.buffer.view.from_whole(position)
        return is_in_root & is_in_view, lambda: self.elements[inner]


@dataclass
class Memory:
    writes: list[Store | Fill] = field(default_factory=list)
    frees: list[tuple[Bool, Root]] = field(default_factory=list)
    allocations: list[Root] = field(default_factory=list)
    lent: list[Root] = field(default_factory=list)
    """Those whose memory a tensor shares."""
    is_frozen: bool = False
    is_unknown: bool = False
    """Then a read may give anything."""
    tracks_frees: bool = True
    """Not for ops that ran at some earlier time."""

    def copy(self, *, frozen: bool) -> Memory:
        lists = [*self.writes], [*self.frees], [*self.allocations], [*self.lent]
        return Memory(*lists, frozen or self.is_frozen, self.is_unknown, self.tracks_frees)

    def _require_changeable(self, root: Root) -> None:
        if self.is_frozen:
            raise NoEncoding("an effect in the body of an op on tensors has no encoding")
        if any(root.name == other.name or root.may_overlap(other) for other in self.lent):
            raise NoEncoding("a write to a buffer that a tensor shares has no encoding")

    def write(self, write: Store | Fill) -> None:
        self._require_changeable(write.root)
        self.writes.append(write)

    def free(self, guard: Bool, root: Root) -> None:
        self._require_changeable(root)
        self.frees.append((guard, root))

    def allocate(self, kind: str, type_: Attribute, contents: Tensor, *, writable: bool = True) -> Buffer:
        """Two programs that allocate alike give their buffers the same names."""
        sort_of(type_)
        name = f"{kind} {type_} "
        name += str(sum(root.name.startswith(name) for root in self.allocations))
        root = Root(name, type_, "own", contents, TRUE if writable else FALSE)
        if root.may_overlap(root):
            raise NoEncoding(f"an allocation of {type_} has no encoding")
        self.allocations.append(root)
        return Buffer.all_of(root)

    def is_alive(self, root: Root) -> Bool:
        if not self.tracks_frees:
            return TRUE
        return root.alive & all_of(~(guard & root.is_freed_with(other)) for guard, other in self.frees)

    def _hits(self, root: Root, position: Position) -> Iterator[tuple[Bool, Callable[[], Scalar]]]:
        for write in reversed(self.writes):
            if write.root.name == root.name or write.root.may_overlap(root):
                is_there, element = write.hit(root, position)
                yield write.guard & is_there, element
        yield TRUE, lambda: root.initial[position]

    def read(self, buffer: Buffer, position: Position) -> Scalar:
        if self.is_unknown:
            return unknown_elements(sort_of(buffer.root.type), may_be_poison=True)(())
        return first_of(self._hits(buffer.root, buffer.view.to_whole(position)))

    def contents(self, buffer: Buffer) -> Tensor:
        """As they are now."""
        now = self.copy(frozen=True)
        return Tensor(buffer.sizes, lambda position: now.read(buffer, position))
