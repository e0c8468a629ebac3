"""`narrow-factors` and `pack-operands`: a contraction's operands, in the form in which its inner loop wants them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from xdsl.dialects import arith
from xdsl.dialects.builtin import i16, i32
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.dialects import linalg
from mlirnb.ir.affine_expressions import Constant, Kind, binary
from mlirnb.ir.elements import constant_int, constant_of, integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import bit_width, element_of
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.optimize.contraction import Contraction, count_of, product_of
from mlirnb.passes.optimize.generics import View, is_projection, loops_in, on_tensors, padding_value, rebuilt
from mlirnb.rewrite import ChoosingPass, NoMatch, Pattern, Rewriter, SweepPass, pattern, register
from mlirnb.rewrite.choosing import require_at_least

FEWEST_ROWS, FEWEST_COLUMNS, SMALL = 12, 4, 2**15


def _packable(op: Operation) -> Contraction:
    c = Contraction.of(on_tensors(op))
    name = name_of(right := c.view.operands[c.right])
    if not is_projection(c.view.maps[c.right]) or c.summed[-1] not in c.view.maps[c.right].used_dims():
        raise NoMatch(f"{name} is not read by plain loop counters")
    if count_of(c.view, [c.column]) < FEWEST_COLUMNS or 0 in c.view.loop_sizes():
        raise NoMatch("it has too few columns to fill a vector")
    if constant_of(right) is None and count_of(c.view, c.rows) < FEWEST_ROWS:
        raise NoMatch(f"{name} is read too few times for a copy to pay")
    return c


def widened_from(view: View, factor: SSAValue, bits: int) -> tuple[int, int] | None:
    """For a factor `extsi(input) - zero_point`, with an input of at most `bits`: its position, and the point."""
    maker: Any = factor.owner
    zero_point = constant_int(maker.rhs) if isinstance(maker, arith.SubiOp) else 0
    maker = maker.lhs.owner if isinstance(maker, arith.SubiOp) else maker
    is_input = (
        isinstance(maker, arith.ExtSIOp) and maker.input in view.body.args and bit_width(maker.input) <= bits
    )
    return (view.body.args.index(maker.input), zero_point) if is_input and zero_point is not None else None  # pyright: ignore


def sums_pairs(c: Contraction) -> bool:
    """Whether it multiplies 16-bit integers into 32, of which a processor sums two neighbours in one instruction."""
    view, depth, product = c.view, c.view.loop_sizes()[c.summed[-1]], product_of(c.view)
    factors = {widened_from(view, factor, 16) for factor in product.operands} if product else set()
    *others, last = view.maps[c.left].results
    is_contiguous = last == AffineDimExpr(c.summed[-1]) and not any(
        c.summed[-1] in e.used_dims() for e in others
    )
    types = [element_of(view.operands[position]) for position in (c.left, c.right, -1)]
    return (
        factors == {(c.left, 0), (c.right, 0)}
        and types == [i16, i16, i32]
        and is_contiguous
        and depth > 0 == depth % 2
    )


def _in_16_bits(b: Builder, value: SSAValue, zero_point: int) -> SSAValue:
    pad: Any = value.owner
    if border := padding_value(pad):  # Padding last lets the op that made the source do this on its way.
        low, high = integers(pad, "static_low"), integers(pad, "static_high")
        shifted = (constant_int(border) or 0) - zero_point
        source = _in_16_bits(b, pad.source, zero_point)
        padded = b.pad(source, low, high, lambda: b.constant(shifted, i16))
        if padded is not source:
            b.rewriter.derive(cast(Operation, padded.owner), pad)
        return padded
    return b.map([value], b.sizes(value), i16, lambda x: x.to(i16) - zero_point if zero_point else x.to(i16))


@pattern
def narrow_to_16_bits(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """A byte less its zero point fits in 16 bits.

    Subtract beforehand, once for each element and not for each product.
    """
    c = _packable(op)
    view, product = c.view, product_of(c.view)
    found = dict(
        filter(None, (widened_from(view, factor, 8) for factor in (product.operands if product else ())))
    )
    types = {str(element_of(view.operands[position])) for position in found}
    if found.keys() != {c.left, c.right} or types != {"i8"} or element_of(view.outputs[0]) != i32:
        raise NoMatch("it does not multiply bytes into 32 bits")
    if max(map(abs, found.values())) > 2**14 or (depth := view.loop_sizes()[c.summed[-1]]) < 0 or depth % 2:
        raise NoMatch("a zero point is too large, or its innermost sum has no even length to take in pairs")
    b = Builder(rewriter)
    inputs = [_in_16_bits(b, view.operands[position], zero_point) for position, zero_point in found.items()]
    maps = [*(view.maps[position] for position in found), view.maps[-1]]
    rewriter.replace_with(
        op,
        *b.generic(
            inputs, view.outputs, maps, view.iterators, lambda x, y, total: total + x.to(i32) * y.to(i32)
        ),
    )


def _in_whole_panels(b: Builder, value: SSAValue, dimension: int, width: int) -> tuple[SSAValue, Size]:
    sizes, zero = b.sizes(value), lambda: b.constant(0, element_of(value))
    panels = (sizes[dimension] + (width - 1)) // width
    if isinstance(panels, Term):
        larger = b.filled(
            [panels * width if d == dimension else size for d, size in enumerate(sizes)], zero()
        )
        return b.insert_slice(value, larger, [0] * len(sizes)), panels
    extra = [panels * width - size if d == dimension else 0 for d, size in enumerate(sizes)]
    return b.pad(value, [0] * len(sizes), extra, zero), panels


@pattern
def pack_into_panels(op: linalg.StructuredOp, rewriter: Rewriter, *, width: int = 0) -> None:
    """Copy the right operand into panels as wide as a register tile, each in the order in which it will be read.

    In the original, a panel's rows lie far apart and evict each other from the cache. For weights the copy folds away.
    """
    c = _packable(op)
    view, b, width = c.view, Builder(rewriter), width or c.width
    right, read = view.operands[c.right], loops_in(view.maps[c.right])
    order = [
        *(d for d in read if d not in c.summed and d != c.column),
        c.column,
        *(d for d in c.summed if d in read),
    ]
    tiles = {c.column: width} | ({c.summed[-1]: 2} if sums_pairs(c) else {})
    if (
        len(tiles) == 1
        and view.loop_sizes()[c.column] == width
        and read == [*(d for d in order if d != c.column), c.column]
    ):
        raise NoMatch(f"{name_of(right)} is a single panel already")
    size = count_of(view, [d for d in read if d in c.summed or d == c.column]) * bit_width(right) // 8
    if len(tiles) == 1 and read[-1] == c.column and size <= SMALL and constant_of(right) is None:
        raise NoMatch(f"{name_of(right)} lies in rows, and is small enough for the cache as it is")
    right, panels = _in_whole_panels(b, right, read.index(c.column), width)
    sizes = {
        loop: b.size(right, d) // tiles[loop] if loop in tiles else b.size(right, d)
        for d, loop in enumerate(read)
        if loop != c.column
    }
    # The copy's own loops follow the source, so that it reads in order. Those within a tile come last.
    outer = {loop: AffineDimExpr(d) for d, loop in enumerate(read)}
    inner = {loop: AffineDimExpr(d) for d, loop in enumerate(tiles, len(read))}
    source = tuple(outer[loop] * tiles[loop] + inner[loop] if loop in tiles else outer[loop] for loop in read)
    copy_maps = [
        AffineMap(len(read) + len(tiles), 0, results)
        for results in (source, (*map(outer.__getitem__, order), *inner.values()))
    ]
    room = b.empty([*(sizes.get(loop, panels) for loop in order), *tiles.values()], element_of(right))
    (packed,) = b.generic(
        [right], [room], copy_maps, [linalg.PARALLEL] * (len(read) + len(tiles)), lambda x, _: x
    )
    subscripts = [
        *(binary(Kind.FloorDiv, AffineDimExpr(loop), Constant(tiles.get(loop, 1))) for loop in order),
        *(binary(Kind.Mod, AffineDimExpr(loop), Constant(size)) for loop, size in tiles.items()),
    ]
    operands, maps = list(view.operands), list(view.maps)
    operands[c.right], maps[c.right] = packed, AffineMap(len(view.iterators), 0, tuple(subscripts))
    _keep_size_checks(b, c, tiles)
    rewriter.replace_with(op, *rebuilt(b, view, operands, maps))


def _keep_size_checks(b: Builder, c: Contraction, tiles: dict[int, int]) -> None:
    """A packed dimension no longer gives its loop's size, so that is compared here."""
    for loop in tiles:
        size, *others = (b.size(c.view.operands[operand], d) for operand, d in c.view.size_sources(loop))
        for other in others:
            b.require_equal(size, other, f"the operands differ in the size of loop d{loop}")


@register
class NarrowFactors(SweepPass):
    """Makes contractions of bytes multiply 16-bit integers, which a processor can take two at a time."""

    name = "narrow-factors"

    def patterns(self) -> Sequence[Pattern]:
        return [narrow_to_16_bits]


@register
@dataclass(frozen=True)
class PackOperands(ChoosingPass):
    """Lays out the right operand of each contraction on tensors in panels."""

    name = "pack-operands"
    width: int = field(
        default=0, metadata={"doc": "Columns in a panel. 0 takes that from the processor's registers."}
    )

    def patterns(self) -> Sequence[Pattern]:
        require_at_least(0, self.name, width=self.width)
        return [pack_into_panels.using(width=self.width)]
