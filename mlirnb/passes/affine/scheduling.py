"""Tiling, interchange and unrolling of affine loops, wherever their dependences allow."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from xdsl.dialects import affine
from xdsl.dialects.builtin import AffineMapAttr, IntegerAttr, LocationAttr
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap
from xdsl.rewriter import InsertPoint

from mlirnb.dialects.affine.ops import applied_maps
from mlirnb.ir.affine_expressions import Constant, Kind, binary, negated, simplify
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import index
from mlirnb.passes.affine.composition import Composer
from mlirnb.passes.affine.dependences import Dependences
from mlirnb.passes.building import Builder, copy_body
from mlirnb.passes.interchange import require_permutation
from mlirnb.passes.optimize.noalias import promise
from mlirnb.rewrite import ChoosingPass, NoMatch, Pattern, Rewriter, pattern, register
from mlirnb.rewrite.choosing import require_at_least
from mlirnb.support.errors import counted

Bound = tuple[AffineMap, Sequence[SSAValue]]
LONGEST_BODY = 4096


@dataclass(frozen=True)
class Header:
    """What an `affine.for` says before its body."""

    name: str
    lower: Bound
    upper: Bound
    step: int
    location: LocationAttr

    @staticmethod
    def of(loop: affine.ForOp) -> "Header":
        lower, upper = applied_maps(loop)
        return Header(name_of(loop.body.block.args[0])[1:], lower, upper, loop.step.value.data, loop.location)

    def build(self, block: Block, initial: Sequence[SSAValue] = ()) -> affine.ForOp:
        block.args[0].name_hint = self.name if not self.name.isdigit() else None
        lower, upper, types = (
            AffineMapAttr(self.lower[0]),
            AffineMapAttr(self.upper[0]),
            [x.type for x in initial],
        )
        step = IntegerAttr(self.step, index)
        loop = affine.ForOp.from_region(
            self.lower[1], self.upper[1], initial, types, lower, upper, Region(block), step
        )
        loop.location = self.location
        return loop


def _only_op_in(loop: Any) -> Operation | None:
    block = loop.body.block
    return block.first_op if block.first_op.next_op is block.last_op else None


def starts_nest(op: Operation) -> bool:
    return isinstance(op, affine.ForOp) and not (
        isinstance(holder := op.parent_op(), affine.ForOp) and _only_op_in(holder) is op
    )


def _band(op: affine.ForOp, depth: int) -> list[affine.ForOp]:
    """`depth` loops with nothing between them, whose bounds do not depend on each other."""
    if not starts_nest(op):
        raise NoMatch("it is an inner loop of a nest, which is rewritten from its outermost loop")
    band = [op]
    while len(band) < depth and isinstance(inner := _only_op_in(band[-1]), affine.ForOp):
        band.append(inner)
    if len(band) < depth:
        raise NoMatch(f"it heads {counted(len(band), 'perfectly nested loop')}, but the option lists {depth}")
    for loop in band:
        if counter := next((x for x in loop.operands if op.is_ancestor(x.owner)), None):
            raise NoMatch(f"the bounds of {name_of(loop.body.block.args[0])} depend on {name_of(counter)}")
    return band


def _renest(
    rewriter: Rewriter,
    band: Sequence[affine.ForOp],
    blocks: Sequence[Block],
    headers: Sequence[Header],
    counters: Sequence[SSAValue],
) -> None:
    """Puts the band's body into new loops, where `counters` stand for the old ones."""
    body = band[-1].body.block
    for loop, counter in zip(band, counters):
        rewriter.replace_all_uses_with(loop.body.block.args[0], counter)
    rewriter.inline_block(body, InsertPoint.at_start(blocks[-1]), counters[-1:])
    loop = headers[-1].build(blocks[-1])
    for block, header in zip(blocks[-2::-1], headers[-2::-1]):
        block.add_ops([loop, affine.YieldOp.get()])
        loop = header.build(block)
    rewriter.replace(band[0], loop)


@pattern
def interchange_loops(op: affine.ForOp, rewriter: Rewriter, *, order: Sequence[int]) -> None:
    """New loop `i` is old loop `order[i]`. That is allowed if every dependence still points forwards."""
    band = _band(op, len(order))
    if list(order) == sorted(order):
        raise NoMatch("this order leaves every loop where it is")
    dependences = Dependences(band, rewriter)
    dependences.forbid(lambda direction: "".join(direction[old] for old in order).lstrip("=")[:1] == ">")
    promise(dependences.promises, rewriter)
    blocks = [Block(arg_types=[index]) for _ in band]
    counters = [blocks[order.index(old)].args[0] for old in range(len(band))]
    _renest(rewriter, band, blocks, [Header.of(band[old]) for old in order], counters)


@pattern
def tile_affine_loops(op: affine.ForOp, rewriter: Rewriter, *, sizes: Sequence[int]) -> None:
    """Outer loops step from tile to tile, and inner ones within a tile.

    No dependence may point backwards in any loop.
    """
    band = _band(op, len(sizes))
    dependences = Dependences(band, rewriter)
    dependences.forbid(lambda direction: ">" in direction)
    promise(dependences.promises, rewriter)
    outer, inner = ([Block(arg_types=[index]) for _ in band] for _ in range(2))
    tiles, points = [], []
    for header, size, block in zip(map(Header.of, band), sizes, outer):
        (upper, inputs), length = header.upper, size * header.step
        ends = AffineMap(
            upper.num_dims + 1, upper.num_symbols, (AffineDimExpr(upper.num_dims) + length, *upper.results)
        )
        inputs = [*inputs[: upper.num_dims], block.args[0], *inputs[upper.num_dims :]]
        tiles.append(replace(header, name=f"{header.name}_tile", step=length))
        points.append(replace(header, lower=(AffineMap.identity(1), block.args), upper=(ends, inputs)))
    _renest(rewriter, band, outer + inner, tiles + points, [block.args[0] for block in inner])


@pattern
def unroll_loop(op: affine.ForOp, rewriter: Rewriter, *, factor: int) -> None:
    """Each iteration does the work of several, and a second loop does what is left.

    The order stays, so this is always allowed.
    """
    header, composer, b = Header.of(op), Composer(), Builder(rewriter)
    if any(isinstance(inner, affine.ForOp) for inner in op.body.walk()):
        raise NoMatch("only innermost loops are unrolled")
    if factor == 1 or factor * len(list(op.body.walk())) > LONGEST_BODY:
        raise NoMatch(f"its body would stay as it is, or grow past {LONGEST_BODY:,} ops")
    (start, *more_starts), stops = (composer.applied(*bound) for bound in (header.lower, header.upper))
    if more_starts or len(stops) > 1:
        raise NoMatch("a bound is a minimum or a maximum, so its trips cannot be divided")
    trips = binary(Kind.CeilDiv, binary(Kind.Add, stops[0], negated(start)), Constant(header.step))
    # With no trips at all this lies before the start, and the second loop must not begin there.
    split = simplify(
        binary(Kind.Add, start, binary(Kind.FloorDiv, trips, Constant(factor)) * (factor * header.step))
    )

    def loop(own: Header, copies: int, initial: Sequence[SSAValue]) -> Sequence[SSAValue]:
        with b.inside(block := Block(arg_types=op.body.block.arg_types)):
            counter, *values = block.args
            for copy in range(copies):
                shifted = AffineMapAttr(AffineMap(1, 0, (AffineDimExpr(0) + copy * header.step,)))
                own_counter = b.insert(affine.ApplyOp([counter], shifted)).result if copy else counter
                values = copy_body(b, op.body.block, [own_counter, *values])
            b.insert(affine.YieldOp.get(*values))
        return b.insert(own.build(block, initial)).results

    results = loop(
        replace(header, upper=composer.map_of([split]), step=factor * header.step), factor, op.inits
    )
    if split != stops[0]:
        is_known = isinstance(split, Constant) and isinstance(start, Constant) and split.value >= start.value
        results = loop(
            replace(header, lower=composer.map_of([split] if is_known else [split, start])), 1, results
        )
    rewriter.replace_with(op, *results)


@register
@dataclass(frozen=True)
class AffineLoopInterchange(ChoosingPass):
    """Permutes the outer loops of each perfect nest of `affine.for`."""

    name = "affine-loop-interchange"
    order: tuple[int, ...] = field(
        metadata={"doc": "For each new loop, the old one that it is.", "example": (1, 0)}
    )

    def patterns(self) -> Sequence[Pattern]:
        require_permutation(self.name, self.order)
        return [interchange_loops.using(order=self.order)]

    def is_for(self, op: Operation) -> bool:
        return starts_nest(op)


@register
@dataclass(frozen=True)
class AffineLoopTile(ChoosingPass):
    """Tiles the outer loops of each perfect nest of `affine.for`."""

    name = "affine-loop-tile"
    sizes: tuple[int, ...] = field(
        metadata={"doc": "Iterations in a tile, for each loop from the outermost.", "example": (4,)}
    )

    def patterns(self) -> Sequence[Pattern]:
        require_at_least(1, self.name, sizes=min(self.sizes, default=0))
        return [tile_affine_loops.using(sizes=self.sizes)]

    def is_for(self, op: Operation) -> bool:
        return starts_nest(op)


@register
@dataclass(frozen=True)
class AffineLoopUnroll(ChoosingPass):
    """Unrolls each innermost `affine.for`."""

    name = "affine-loop-unroll"
    factor: int = field(default=4, metadata={"doc": "How many copies of the body an iteration has."})

    def patterns(self) -> Sequence[Pattern]:
        require_at_least(1, self.name, factor=self.factor)
        return [unroll_loop.using(factor=self.factor)]
