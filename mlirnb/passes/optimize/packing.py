"""`narrow-factors` and `pack-operands`: a contraction's operands, in the form in which its inner loop wants them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from xdsl.dialects import arith
from xdsl.dialects.builtin import i8, i16, i32
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from mlirnb.analysis.effects import first_effect
from mlirnb.analysis.indexing_maps import is_projection, loops_in
from mlirnb.analysis.reductions import product_of
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.elements import constant_int, constant_of, integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.ir.types import bit_width, element_of, is_static
from mlirnb.passes.building import Builder, Term
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.optimize import tuning
from mlirnb.passes.optimize.contraction import Contraction, count_of
from mlirnb.passes.optimize.panels import panels_of
from mlirnb.passes.optimize.scheduling import TargetedPass, require_likely
from mlirnb.passes.optimize.tile_shapes import best_width
from mlirnb.passes.structured.generics import on_tensors, padding_value
from mlirnb.passes.structured.packs import Tiling, make_pack, make_unpack
from mlirnb.rewrite import ChoosingPass, NoMatch, Pattern, Rewriter, SweepPass, pattern, register
from mlirnb.rewrite.choosing import require_at_least
from mlirnb.target.targets import HOST, Target

TILING = ("inner_dims_pos", "static_inner_tiles", "outer_dims_perm")


def _packable(op: Operation) -> Contraction:
    require_likely(op)
    c = Contraction.of(on_tensors(op))
    right, map_ = c.structured.operands[c.right], c.structured.maps[c.right]
    if not is_projection(map_) or c.summed[-1] not in map_.used_dims():
        raise NoMatch(f"{name_of(right)} is not read by plain induction variables")
    if panels_of(right):
        raise NoMatch(f"{name_of(right)} is packed already")
    if count_of(c.structured, [c.column]) < tuning.FEWEST_LANES or 0 in c.structured.loop_sizes():
        raise NoMatch("it has too few columns to fill a vector")
    if constant_of(right) is None and count_of(c.structured, c.rows) < tuning.FEWEST_ROWS_TO_PACK:
        raise NoMatch(f"{name_of(right)} is read too few times for a copy to pay")
    return c


def _widened_factors(structured: Structured, bits: int) -> dict[int, int]:
    """The zero point of each factor `extsi(input) - zero_point`, by the position of its input of at most `bits`."""
    product = product_of(structured)
    assert product is not None
    zero_points = {}
    for factor in product.operands:
        maker, zero_point = factor.owner, 0
        if isinstance(maker, arith.SubiOp):
            maker, zero_point = maker.lhs.owner, constant_int(maker.rhs)
        if isinstance(maker, arith.ExtSIOp) and bit_width(maker.input) <= bits and zero_point is not None:
            zero_points |= {x.index: zero_point for x in structured.body.args if x is maker.input}
    return zero_points


def _has_even_depth(c: Contraction) -> bool:
    """Whether the terms of its innermost sum can be taken in pairs."""
    depth = c.structured.loop_sizes()[c.summed[-1]]
    return depth > 0 and depth % 2 == 0


def _can_be_lengthened(c: Contraction) -> bool:
    """Whether a term of zeros can be added to its innermost sum, by padding both factors."""
    structured, depth = c.structured, c.summed[-1]
    uses = [[e for e in structured.maps[i].results if depth in e.used_dims()] for i in (c.left, c.right)]
    return uses == [[AffineDimExpr(depth)]] * 2 and all(map(is_static, structured.inputs))


def _sums_pairs(c: Contraction) -> bool:
    """Whether it multiplies 16-bit integers into 32, of which a processor sums two neighbours in one instruction."""
    structured, innermost = c.structured, c.summed[-1]
    *others, last = structured.maps[c.left].results
    is_contiguous = last == AffineDimExpr(innermost) and not any(innermost in e.used_dims() for e in others)
    types = [element_of(structured.operands[position]) for position in (c.left, c.right, -1)]
    return (
        _widened_factors(structured, 16) == {c.left: 0, c.right: 0}
        and types == [i16, i16, i32]
        and is_contiguous
        and _has_even_depth(c)
    )


def _in_16_bits(b: Builder, value: SSAValue, zero_point: int, added: Sequence[int]) -> SSAValue:
    """With so many zeros `added` to each dimension. Padding last lets the source's maker do this on its way."""
    pad: Any = value.owner
    if (border := padding_value(pad)) is None:
        narrow = b.map(
            [value], b.sizes(value), i16, lambda x: x.to(i16) - zero_point if zero_point else x.to(i16)
        )
        return b.pad(narrow, [0] * len(added), added, 0)
    low, high = integers(pad, "static_low"), integers(pad, "static_high")
    shifted, nothing = cast(int, constant_int(border)) - zero_point, [0] * len(added)
    if not shifted:
        high, added = [n + more for n, more in zip(high, added)], nothing
    source = _in_16_bits(b, pad.source, zero_point, nothing)
    padded = b.pad(source, low, high, lambda: b.constant(shifted, i16))
    if padded is not source:
        b.rewriter.derive(cast(Operation, padded.owner), pad)
    return b.pad(padded, nothing, added, 0)


@pattern
def narrow_to_16_bits(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """A byte less its zero point fits in 16 bits.

    Subtract beforehand, once for each element and not for each product. A sum of odd length gets a term of zeros.
    """
    c = _packable(op)
    structured, zero_points = c.structured, _widened_factors(c.structured, 8)
    are_bytes = all(element_of(structured.operands[position]) == i8 for position in zero_points)
    if zero_points.keys() != {c.left, c.right} or not are_bytes or element_of(structured.outputs[0]) != i32:
        raise NoMatch("it does not multiply bytes into 32 bits")
    is_odd = not _has_even_depth(c)
    if max(map(abs, zero_points.values())) > 2**14 or (is_odd and not _can_be_lengthened(c)):
        raise NoMatch("a zero point is too large, or its innermost sum has no even length to take in pairs")
    if effect := first_effect(op):
        raise NoMatch(f"its body holds a {op_name(effect)}, whose effect would be lost")
    b = Builder(rewriter)
    maps = [*(structured.maps[position] for position in zero_points), structured.maps[-1]]
    added = [[int(is_odd and e == AffineDimExpr(c.summed[-1])) for e in map_.results] for map_ in maps]
    inputs = [
        _in_16_bits(b, structured.operands[i], point, own)
        for (i, point), own in zip(zero_points.items(), added)
    ]

    def body(x: Term, y: Term, total: Term) -> Term:
        return total + x.to(i32) * y.to(i32)

    rewriter.replace_with(
        op, *b.generic_with_maps(inputs, structured.outputs, maps, structured.iterators, body)
    )


def _panel_order(c: Contraction) -> list[int]:
    """The right operand's loops as the panels lie: any batch loops, the columns, and then the sum."""
    read = loops_in(c.structured.maps[c.right])
    batch = [loop for loop in read if loop not in c.summed and loop != c.column]
    return [*batch, c.column, *(loop for loop in c.summed if loop in read)]


def _require_worth_packing(c: Contraction, width: int) -> None:
    right, read = c.structured.operands[c.right], loops_in(c.structured.maps[c.right])
    within_a_panel = [*(loop for loop in _panel_order(c) if loop != c.column), c.column]
    if c.structured.loop_sizes()[c.column] == width and read == within_a_panel:
        raise NoMatch(f"{name_of(right)} is a single panel already")
    elements = count_of(c.structured, [loop for loop in read if loop in c.summed or loop == c.column])
    if read[-1] == c.column and constant_of(right) is None:
        if elements * bit_width(right) // 8 <= tuning.FIRST_CACHE:
            raise NoMatch(f"{name_of(right)} lies in rows, and is small enough for the cache as it is")
        if count_of(c.structured, c.rows) < tuning.FEWEST_ROWS_TO_REPACK:
            raise NoMatch(f"{name_of(right)} lies in rows, and is read too few times for a copy to pay")


def _earlier_pack(rewriter: Rewriter, right: SSAValue, tiling: Tiling) -> SSAValue | None:
    """A weight that several ops use is packed once."""
    for pack in (
        use.operation for use in right.uses if use.operation.name == "linalg.pack" and use.index == 0
    ):
        is_alike = all(pack.properties.get(name) == tiling.properties().get(name) for name in TILING)
        if is_alike and rewriter.is_visible(pack.results[0], rewriter.root):
            return pack.results[0]
    return None


@pattern
def pack_into_panels(
    op: linalg.StructuredOp, rewriter: Rewriter, *, width: int = 0, target: str = HOST
) -> None:
    """Copy the right operand into panels as wide as a register tile, each in the order in which it will be read.

    In the original, a panel's rows lie far apart and evict each other from the cache. For weights the copy folds away.
    Until the op is tiled it cannot read panels, so for now they are unpacked again.
    """
    c, b = _packable(op), IndexBuilder(rewriter)
    right, read = c.structured.operands[c.right], loops_in(c.structured.maps[c.right])
    tiles = {read.index(c.column): width or best_width(c, Target.named(target))}
    if _sums_pairs(c):
        tiles[read.index(c.summed[-1])] = 2
    else:
        _require_worth_packing(c, *tiles.values())
    layout = list(tiles), list(tiles.values()), list(map(read.index, _panel_order(c)))
    packed = _earlier_pack(rewriter, right, Tiling(tiles, layout[-1]))
    packed = packed or make_pack(b, right, *layout, b.constant(0, element_of(right)).value)
    room = b.cast(b.empty([b.evaluate(size) for size in b.extents(right)], element_of(right)), right.type)
    rewriter.set_operand(op, c.right, make_unpack(b, packed, room, *layout))


@register
class NarrowFactors(SweepPass):
    """Makes contractions of bytes multiply 16-bit integers, which a processor can take two at a time."""

    name = "narrow-factors"

    def patterns(self) -> Sequence[Pattern]:
        return [narrow_to_16_bits]


@register
@dataclass(frozen=True)
class PackOperands(ChoosingPass, TargetedPass):
    """Lays out the right operand of each contraction on tensors in panels."""

    name = "pack-operands"
    width: int = field(
        default=0, metadata={"doc": "Columns in a panel. 0 takes that from the target's registers."}
    )

    def patterns(self) -> Sequence[Pattern]:
        require_at_least(0, self.name, width=self.width)
        return [pack_into_panels.using(width=self.width, target=self.target)]
