"""Interchange and unrolling of affine loops, wherever their dependences allow."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from xdsl.dialects import affine
from xdsl.dialects.builtin import AffineMapAttr, IntegerAttr, LocationAttr
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.affine_composition import Composer
from mlirnb.analysis.dependences import Dependences, induction_variable
from mlirnb.dialects.affine.ops import applied_maps
from mlirnb.ir.affine_expressions import BinaryKind, Constant, binary, negated, simplify
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import index
from mlirnb.passes.building import Builder
from mlirnb.passes.interchange import require_permutation
from mlirnb.passes.structured.ordering import rely_on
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
        name = name_of(induction_variable(loop)).removeprefix("%")
        return Header(name, lower, upper, loop.step.value.data, loop.location)

    def build(self, block: Block, initial: Sequence[SSAValue] = ()) -> affine.ForOp:
        block.args[0].name_hint = None if self.name.isdigit() else self.name
        (lower, lower_inputs), (upper, upper_inputs) = self.lower, self.upper
        loop = affine.ForOp.from_region(
            lower_inputs,
            upper_inputs,
            initial,
            [value.type for value in initial],
            AffineMapAttr(lower),
            AffineMapAttr(upper),
            Region(block),
            IntegerAttr(self.step, index),
        )
        loop.location = self.location
        return loop


def _only_op_in(loop: Any) -> Operation | None:
    block = loop.body.block
    return block.first_op if block.first_op.next_op is block.last_op else None


def starts_nest(op: Operation) -> bool:
    holder = op.parent_op()
    is_perfectly_nested = isinstance(holder, affine.ForOp) and _only_op_in(holder) is op
    return isinstance(op, affine.ForOp) and not is_perfectly_nested


def perfect_nest(op: affine.ForOp) -> list[affine.ForOp]:
    """The loop, and those inside it with nothing between them."""
    loops = [op]
    while isinstance(inner := _only_op_in(loops[-1]), affine.ForOp):
        loops.append(inner)
    return loops


def band_of(op: affine.ForOp, depth: int) -> list[affine.ForOp]:
    """`depth` loops with nothing between them, whose bounds do not depend on each other."""
    if not starts_nest(op):
        raise NoMatch("it is an inner loop of a nest, which is rewritten from its outermost loop")
    band = perfect_nest(op)[:depth]
    if len(band) < depth:
        raise NoMatch(f"it heads {counted(len(band), 'perfectly nested loop')}, but the option lists {depth}")
    for loop in band:
        if iv := next((x for x in loop.operands if op.is_ancestor(x.owner)), None):
            raise NoMatch(f"the bounds of {name_of(induction_variable(loop))} depend on {name_of(iv)}")
    return band


def renest(
    rewriter: Rewriter,
    band: Sequence[affine.ForOp],
    blocks: Sequence[Block],
    headers: Sequence[Header],
    ivs: Sequence[SSAValue],
) -> None:
    """Puts the band's body into new loops, where `ivs` stand for the old induction variables."""
    body = band[-1].body.block
    for loop, iv in zip(band, ivs):
        rewriter.replace_all_uses_with(induction_variable(loop), iv)
    rewriter.inline_block(body, InsertPoint.at_start(blocks[-1]), ivs[-1:])
    loop = headers[-1].build(blocks[-1])
    for block, header in zip(reversed(blocks[:-1]), reversed(headers[:-1])):
        block.add_ops([loop, affine.YieldOp.get()])
        loop = header.build(block)
    rewriter.replace(band[0], loop)


@pattern
def interchange_loops(op: affine.ForOp, rewriter: Rewriter, *, order: Sequence[int]) -> None:
    """New loop `i` is old loop `order[i]`. That is allowed if every dependence still points forwards."""
    band = band_of(op, len(order))
    if list(order) == sorted(order):
        raise NoMatch("this order leaves every loop where it is")

    def points_backwards(direction: str) -> bool:
        permuted = "".join(direction[old] for old in order)
        return permuted.lstrip("=").startswith(">")

    rely_on(Dependences(band, rewriter).independence(points_backwards), rewriter)
    blocks = [Block(arg_types=[index]) for _ in band]
    ivs = [blocks[order.index(old)].args[0] for old in range(len(band))]
    renest(rewriter, band, blocks, [Header.of(band[old]) for old in order], ivs)


def _loop_of_copies(
    b: Builder, op: affine.ForOp, header: Header, copies: int, initial: Sequence[SSAValue]
) -> Sequence[SSAValue]:
    """A new loop, each of whose iterations does `copies` of those of `op`."""
    block = Block(arg_types=op.body.block.arg_types)
    iv, *carried = block.args
    with b.inside(block):
        for copy in range(copies):
            shift = AffineMapAttr(AffineMap(1, 0, (AffineDimExpr(0) + copy * op.step.value.data,)))
            own_iv = b.insert(affine.ApplyOp([iv], shift)).result if copy else iv
            carried = b.copy_body(op.body.block, [own_iv, *carried])
        b.insert(affine.YieldOp.get(*carried))
    return b.insert(header.build(block, initial)).results


@pattern
def unroll_loop(op: affine.ForOp, rewriter: Rewriter, *, factor: int, only_innermost: bool = True) -> None:
    """Each iteration does the work of several, and a second loop does what is left.

    The order stays, so this is always allowed.
    """
    if only_innermost and any(isinstance(inner, affine.ForOp) for inner in op.body.walk()):
        raise NoMatch("only innermost loops are unrolled")
    if factor == 1 or factor * len(list(op.body.walk())) > LONGEST_BODY:
        raise NoMatch(f"its body would stay as it is, or grow past {LONGEST_BODY:,} ops")
    b, header, composer = Builder(rewriter), Header.of(op), Composer()
    starts, stops = composer.applied(*header.lower), composer.applied(*header.upper)
    if len(starts) > 1 or len(stops) > 1:
        raise NoMatch("a bound is a minimum or a maximum, so its trips cannot be divided")
    start, stop, long_step = starts[0], stops[0], factor * header.step
    trips = binary(BinaryKind.CeilDiv, binary(BinaryKind.Add, stop, negated(start)), Constant(header.step))
    split = simplify(
        binary(BinaryKind.Add, start, binary(BinaryKind.FloorDiv, trips, Constant(factor)) * long_step)
    )
    unrolled = replace(header, upper=composer.map_of([split]), step=long_step)
    results = _loop_of_copies(b, op, unrolled, factor, op.inits)
    if split != stop:
        # With no trips at all the split lies before the start, and the second loop must not begin there.
        is_in_range = (
            isinstance(split, Constant) and isinstance(start, Constant) and split.value >= start.value
        )
        rest = replace(header, lower=composer.map_of([split] if is_in_range else [split, start]))
        results = _loop_of_copies(b, op, rest, 1, results)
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
class AffineLoopUnroll(ChoosingPass):
    """Unrolls each innermost `affine.for`."""

    name = "affine-loop-unroll"
    factor: int = field(
        default=4,
        metadata={
            "doc": "How many copies of the body an iteration has. MLIR's `unroll-factor` is the same.",
            "alias": "unroll-factor",
        },
    )

    def patterns(self) -> Sequence[Pattern]:
        require_at_least(1, self.name, factor=self.factor)
        return [unroll_loop.using(factor=self.factor)]
