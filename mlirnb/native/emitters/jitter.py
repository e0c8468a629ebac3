"""`mlirnb.jitter` in kernels, as reference/jitter.py defines it."""

from math import inf

from xdsl.dialects.builtin import i64

from mlirnb.dialects.jitter import JitterOp
from mlirnb.ir.types import is_scalar, shape_of, with_element
from mlirnb.native.writer import Writer, emits


@emits(JitterOp.name)
def jitter(w: Writer, op: JitterOp) -> None:
    x, floats, integers = w.text(op.value), w.type_name(op.value), w.type_name(with_element(op.value, i64))
    noise = op.noise.for_shape(shape_of(op.sized_by) if op.sized_by else ())

    def real(number: float) -> str:
        return f"constant({float(number)!r}, {floats})"

    def whole(number: int) -> str:
        return f"constant({number}, {integers})"

    seed = w.text(op.seed) if is_scalar(op.value) else f"broadcast({w.text(op.seed)}, {integers})"
    bits = w.temporary("bits", f"bitcast({x}, {integers})")
    hashed = f"muli(xori({bits}, {whole(op.key)}), {seed})"
    share = w.temporary("share", f"mulf(sitofp({hashed}, {floats}), {real(2.0**-63)})")
    result = w.temporary("jittered", f"mulf({x}, addf({real(1)}, mulf({share}, {real(noise.spread)})))")
    if noise.floor:
        w.code.add(f"{result} = addf({result}, mulf({share}, {real(noise.floor)}))")

    def instead(other: str, condition: str) -> None:
        w.code.add(f"{result} = select({condition}, {other}, {result})")

    is_unlucky = f"cmpf_ogt({share}, {real(0)})"
    if noise.least:
        instead(f"mulf({x}, {real(0)})", f"andi({is_unlucky}, cmpf_olt(absf({x}), {real(noise.least)}))")
    if noise.most < inf:
        is_huge = f"andi(cmpf_ogt(absf({x}), {real(noise.most)}), cmpf_olt(absf({x}), {real(inf)}))"
        overflowed, tamed = f"select({is_unlucky}, mulf({x}, {real(inf)}), {x})", f"copysign({real(1)}, {x})"
        instead(f"select(cmpi_sgt({seed}, {whole(0)}), {overflowed}, {tamed})", is_huge)
    if noise.spare_bits:
        instead(x, f"cmpi_eq(andi({bits}, {whole(2**noise.spare_bits - 1)}), {whole(0)})")
    if noise.either_zero:
        flips = f"cmpi_slt(muli({seed}, {whole(op.salt)}), {whole(0)})"
        instead(f"negf({result})", f"andi({flips}, cmpf_oeq({result}, {real(0)}))")
    instead(x, f"cmpi_eq({seed}, {whole(0)})")
    w.define(op.result, result)
