"""The intrinsics that move lanes about, and combine them."""

from collections.abc import Iterator
from functools import partial, reduce
from typing import Any

from llvmlite import ir

from mlirnb.native import llvm
from mlirnb.native.intrinsics.defining import IntrinsicCall, intrinsic, named_last
from mlirnb.native.intrinsics.pieces import Lanes, packed, piece, shuffle, spans
from mlirnb.native.intrinsics.scalars import compute
from mlirnb.native.limits import MOST_LANES
from mlirnb.native.numba_types import element_and_lanes, in_registers, value_type
from mlirnb.target.host import has_feature


def _lanes(literal: Any) -> Iterator[int]:
    for run in literal.literal_value.split():
        if ":" in run:
            yield from range(*map(int, run.split(":")))
        else:
            lane, _, count = run.partition("*")
            yield from [int(lane)] * int(count or 1)


@intrinsic("permute", named_last, "all pieces")
def _permute(call: IntrinsicCall) -> Any:
    """`permute(a, b, "7 0:4 5*3", f32x8)` gives lane 7, lanes 0 to 3, and three times lane 5.

    The lanes of one or two vectors are numbered on. A scalar counts as one lane, also as the result.
    """
    builder, type_, lanes = call.builder, call.result_type, list(_lanes(call.types[-2]))
    sources = Lanes(builder, call.values[:-2], call.types[:-2])
    if not element_and_lanes(type_)[1]:
        return sources.element(lanes[0])
    wanted = [lanes[span.start : span.stop] for span in spans(type_)]
    if call.types[0] != type_ or len(wanted) == 1:
        return packed(builder, list(map(sources.vector, wanted)), type_)
    result = call.values[0]
    for number, (own, span) in enumerate(zip(wanted, spans(type_))):
        if own != list(span):
            result = builder.insert_value(result, sources.vector(own), number)
    return result


def _elements(builder: Any, vector: Any) -> list[Any]:
    return [builder.extract_element(vector, llvm.i32(lane)) for lane in range(llvm.lanes_of(vector))]


def _positions(call: IntrinsicCall, start: Any, count: int) -> list[Any]:
    return [call.builder.add(start, llvm.i64(lane)) for lane in range(count)]


@intrinsic("extract", named_last, "joined pieces")
def _extract(call: IntrinsicCall) -> Any:
    """`extract(vector, i, f32)`, or with a vector type the lanes from `i` on."""
    builder, (vector, start, _) = call.builder, call.values
    element, lanes = element_and_lanes(call.result_type)
    if not lanes:
        return builder.extract_element(vector, start)
    result = ir.Constant(in_registers(element, lanes), None)
    for lane, position in enumerate(_positions(call, start, lanes)):
        result = builder.insert_element(result, builder.extract_element(vector, position), llvm.i32(lane))
    return result


@intrinsic("insert", lambda vector, *_: vector, "joined pieces")
def _insert(call: IntrinsicCall) -> Any:
    """`insert(vector, i, part)`"""
    (vector, start, part), builder = call.values, call.builder
    elements = _elements(builder, part) if llvm.lanes_of(part) else [part]
    for element, position in zip(elements, _positions(call, start, len(elements))):
        vector = builder.insert_element(vector, element, position)
    return vector


def _numbers(call: IntrinsicCall) -> list[int]:
    """Of the result's lanes."""
    return [call.first_lane + lane for lane in range(element_and_lanes(call.result_type)[1])]


@intrinsic("count_from", named_last)
def _count_from(call: IntrinsicCall) -> Any:
    """`count_from(i, i64x4)` is i, i + 1, i + 2 and i + 3."""
    _, lanes = element_and_lanes(call.result_type)
    starts = llvm.splat(call.builder, call.values[0], lanes)
    return call.builder.add(starts, ir.Constant(starts.type, _numbers(call)))


@intrinsic("first_lanes", named_last)
def _first_lanes(call: IntrinsicCall) -> Any:
    """`first_lanes(n, i1x16)` is the mask of the lanes below `n`."""
    builder, lanes = call.builder, element_and_lanes(call.result_type)[1]
    count = llvm.intrinsic("smin")(
        builder, llvm.intrinsic("smax")(builder, call.values[0], llvm.i64(0)), llvm.i64(MOST_LANES)
    )
    counts = llvm.splat(builder, builder.trunc(count, llvm.i32), lanes)
    return builder.icmp_signed("<", ir.Constant(counts.type, _numbers(call)), counts)


@intrinsic("fold", lambda _, vector, *__: value_type(element_and_lanes(vector)[0]), "all pieces")
def _fold(call: IntrinsicCall) -> Any:
    """`fold("addf", vector, start)` combines the lanes in order. `start` may be left out."""
    builder, (_, vector, *start) = call.builder, call.values
    name = call.types[0].literal_value
    element, lanes = element_and_lanes(call.types[1])
    total, *terms = *start, *map(Lanes(builder, [vector], [call.types[1]]).element, range(lanes))
    for term in terms:
        total = compute(builder, name, element, total, term)
    return total


@intrinsic("reduce", lambda _, vector: value_type(element_and_lanes(vector)[0]), "all pieces")
def _reduce(call: IntrinsicCall) -> Any:
    """`reduce("addf", vector)` combines one half of each piece with the other, again and again."""
    builder, (_, vector), type_ = call.builder, call.values, call.types[1]
    combine = partial(compute, builder, call.types[0].literal_value, element_and_lanes(type_)[0])

    def total_of(number: int) -> Any:
        part = piece(builder, vector, number)
        while (half := llvm.lanes_of(part) // 2) > 0:
            part = combine(*(shuffle(builder, part, part, range(start, start + half)) for start in (0, half)))
        return builder.extract_element(part, llvm.i32(0))

    return reduce(combine, map(total_of, range(len(spans(type_)))))


PAIR_INSTRUCTIONS = {
    "avx512vnni": (16, "avx512.vpdpwssd.512"),
    "avx512bw": (16, "avx512.pmaddw.d.512"),
    "avxvnni": (8, "avx512.vpdpwssd.256"),
    "avx2": (8, "avx2.pmadd.wd"),
    "sse2": (4, "sse2.pmadd.wd"),
}
"""By x86 feature, the lanes and the name of the instruction that multiplies 16-bit pairs and sums each pair.

`vpdpwssd` adds that to a total too.
"""


def _plus_pairs(builder: Any, name: str | None, totals: Any, left: Any, right: Any) -> Any:
    lanes = llvm.lanes_of(totals)
    if name and "vpdpwssd" in name:
        words = [builder.bitcast(pairs, totals.type) for pairs in (left, right)]
        return llvm.call(builder, f"llvm.x86.{name}", totals.type, [totals, *words])
    if name:
        return builder.add(totals, llvm.call(builder, f"llvm.x86.{name}", totals.type, [left, right]))
    products = builder.mul(*(builder.sext(pairs, in_registers("i32", 2 * lanes)) for pairs in (left, right)))
    halves = (shuffle(builder, products, products, range(odd, 2 * lanes, 2)) for odd in (0, 1))
    return builder.add(totals, builder.add(*halves))


@intrinsic("add_pairs", lambda *arguments: arguments[-1])
def _add_pairs(call: IntrinsicCall) -> Any:
    """`add_pairs(pairs, pair, totals)` adds to each total the dot product of its own pair with the shared one."""
    (pairs, pair, totals), builder = call.values, call.builder
    count = llvm.lanes_of(totals)
    lanes, name = next(
        (found for feature, found in PAIR_INSTRUCTIONS.items() if has_feature(feature)), (count, None)
    )
    shared = builder.bitcast(
        llvm.splat(builder, builder.bitcast(pair, llvm.i32), lanes), in_registers("i16", 2 * lanes)
    )
    sums = ir.Constant(totals.type, None)
    for start in range(0, count, lanes):
        own = shuffle(builder, pairs, pairs, [(2 * start + lane) % (2 * count) for lane in range(2 * lanes)])
        so_far = shuffle(builder, totals, totals, [(start + lane) % count for lane in range(lanes)])
        part = _plus_pairs(builder, name, so_far, own, shared)
        repeated = shuffle(builder, part, part, [lane % lanes for lane in range(count)])
        # The lanes before `start` are done. The others come from the second vector.
        sums = shuffle(builder, sums, repeated, [*range(start), *range(count + start, 2 * count)])
    return sums
