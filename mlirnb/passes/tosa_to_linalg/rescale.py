"""Requantization, from one integer scale and zero point to another."""

from xdsl.dialects.builtin import i32, i64
from xdsl.ir.affine import AffineMap

from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.tosa import ops as tosa
from mlirnb.ir.types import bit_width, integer_range, is_unsigned, rank_of
from mlirnb.passes.building import Term
from mlirnb.passes.building.elements import signless
from mlirnb.passes.tosa_lowering import Lowering, is_zero
from mlirnb.rewrite import Rewriter, pattern


@pattern
def rescale_to_generic(op: tosa.RescaleOp, rewriter: Rewriter) -> None:
    """Subtract the input's zero point, scale by `multiplier / 2**shift`, add the output's zero point, and clip.

    The scaling stays a `tosa.apply_scale`, for `tosa-to-arith` to spell out.
    """
    b = Lowering(op, rewriter)
    source, multipliers, shifts, input_zp, output_zp = op.operands
    from_unsigned = op.flag("input_unsigned") or is_unsigned(source)
    to_unsigned = op.flag("output_unsigned") or is_unsigned(op.result)
    signed_bits = bit_width(source) + 1 if from_unsigned else bit_width(source)
    wide = i32 if signed_bits <= 32 else i64
    rank, width = rank_of(source), bit_width(op.result)
    per_channel = [multipliers, shifts] if op.flag("per_channel") else []
    shared = [] if per_channel else [b.scalar(multipliers), b.scalar(shifts)]
    zero_in = None if is_zero(input_zp) else b.scalar(input_zp, wide, unsigned=from_unsigned)
    zero_out = None if is_zero(output_zp) else b.scalar(output_zp, i32, unsigned=to_unsigned)

    def formula(x: Term, *own: Term) -> Term:
        multiplier, shift = own or shared
        value = Term(b, x.value, from_unsigned).to(wide)
        if zero_in is not None:
            value -= zero_in
        rounding = op.properties["rounding_mode"]
        value = b.emit(
            tosa.ApplyScaleOp, value, multiplier.to(i32), shift, result=i32, rounding_mode=rounding
        )
        if zero_out is not None:
            value += zero_out
        if width < 32:
            value = value.clip(*integer_range(width, unsigned=to_unsigned))
        elif to_unsigned:
            value = value.maximum(0)
        return value.to(signless(op.result))

    maps = [AffineMap.identity(rank), *(projection(rank, [rank - 1]) for _ in per_channel)] if rank else None
    b.finish(b.map([b.signless(source), *per_channel], b.sizes(source), signless(op.result), formula, maps))
