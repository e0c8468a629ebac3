"""The words that move lanes about, and combine them."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir

from mlirnb.native import llvm
from mlirnb.native.scalar_words import compute
from mlirnb.native.values import in_registers, parts, value_type
from mlirnb.native.words import Call, named_last, word
from mlirnb.target.host import has_feature


def _shuffle(builder: Any, first: Any, second: Any, lanes: Sequence[int]) -> Any:
    return builder.shuffle_vector(
        first, second, ir.Constant(ir.VectorType(llvm.i32, len(lanes)), list(lanes))
    )


def _lanes(literal: Any) -> list[int]:
    return list(map(int, literal.literal_value.split()))


@word("permute", lambda first, *rest: value_type(parts(first)[0], len(_lanes(rest[-1]))))
def _permute(call: Call) -> Any:
    """`permute(a, b, "0 4 1 5")` chooses among the lanes of one or two vectors, which are numbered on."""
    first, second = call.values[0], call.values[-2]
    own, widest = llvm.lanes_of(first), max(map(llvm.lanes_of, (first, second)))
    # LLVM wants two vectors of one type.
    padded = [
        _shuffle(call.builder, x, x, [lane % llvm.lanes_of(x) for lane in range(widest)])
        for x in (first, second)
    ]
    return _shuffle(
        call.builder,
        padded[0],
        padded[1],
        [lane + (widest - own) * (lane >= own) for lane in _lanes(call.types[-1])],
    )


def _positions(call: Call, start: Any, count: int) -> list[Any]:
    return [call.builder.add(start, llvm.i64(lane)) for lane in range(count)]


@word("extract", named_last)
def _extract(call: Call) -> Any:
    """`extract(vector, i, f32)`, or with a vector type the lanes from `i` on."""
    (vector, start, _), (element, lanes), builder = call.values, parts(call.result_type), call.builder
    if not lanes:
        return builder.extract_element(vector, start)
    result = ir.Constant(in_registers(element, lanes), None)
    for lane, position in enumerate(_positions(call, start, lanes)):
        result = builder.insert_element(result, builder.extract_element(vector, position), llvm.i32(lane))
    return result


@word("insert", lambda vector, *_: vector)
def _insert(call: Call) -> Any:
    """`insert(vector, i, part)`"""
    (vector, start, part), builder = call.values, call.builder
    elements = [builder.extract_element(part, llvm.i32(lane)) for lane in range(llvm.lanes_of(part))] or [
        part
    ]
    for element, position in zip(elements, _positions(call, start, len(elements))):
        vector = builder.insert_element(vector, element, position)
    return vector


@word("count_from", named_last)
def _count_from(call: Call) -> Any:
    """`count_from(i, i64x4)` is i, i + 1, i + 2 and i + 3."""
    spread = llvm.splat(call.builder, call.values[0], lanes := parts(call.result_type)[1])
    return call.builder.add(spread, ir.Constant(spread.type, list(range(lanes))))


@word("first_lanes", named_last)
def _first_lanes(call: Call) -> Any:
    """`first_lanes(n, i1x16)` is the mask of the lanes below `n`."""
    builder, lanes = call.builder, parts(call.result_type)[1]
    count = llvm.intrinsic("smin")(
        builder, llvm.intrinsic("smax")(builder, call.values[0], llvm.i64(0)), llvm.i64(lanes)
    )
    spread = llvm.splat(builder, builder.trunc(count, llvm.i32), lanes)
    return builder.icmp_signed("<", ir.Constant(spread.type, list(range(lanes))), spread)


@word("fold", lambda _, vector, *__: value_type(parts(vector)[0]))
def _fold(call: Call) -> Any:
    """`fold("addf", vector, start)` combines the lanes in order. `start` may be left out."""
    name, (element, lanes), builder = call.types[0].literal_value, parts(call.types[1]), call.builder
    total, *terms = (
        *call.values[2:],
        *(builder.extract_element(call.values[1], llvm.i32(i)) for i in range(lanes)),
    )
    for term in terms:
        total = compute(builder, name, element, total, term)
    return total


@word("reduce", lambda _, vector: value_type(parts(vector)[0]))
def _reduce(call: Call) -> Any:
    """`reduce("addf", vector)` combines one half with the other, again and again. It needs 2**n lanes."""
    name, (element, lanes), builder, vector = (
        call.types[0].literal_value,
        parts(call.types[1]),
        call.builder,
        call.values[1],
    )
    while lanes := lanes // 2:
        halves = (_shuffle(builder, vector, vector, range(start, start + lanes)) for start in (0, lanes))
        vector = compute(builder, name, element, *halves)
    return builder.extract_element(vector, llvm.i32(0))


PAIR_INSTRUCTIONS = {
    "avx512bw": (16, "avx512.pmaddw.d.512"),
    "avx2": (8, "avx2.pmadd.wd"),
    "sse2": (4, "sse2.pmadd.wd"),
}
"""By x86 feature, the lanes and the name of the instruction that multiplies 16-bit pairs and sums each pair."""


@word("add_pairs", lambda *arguments: arguments[-1])
def _add_pairs(call: Call) -> Any:
    """`add_pairs(pairs, pair, totals)` adds to each total the dot product of its own pair with the shared one."""
    (pairs, pair, totals), builder = call.values, call.builder
    count = llvm.lanes_of(totals)
    lanes, name = next(
        (found for feature, found in PAIR_INSTRUCTIONS.items() if has_feature(feature)), (count, None)
    )
    shared = builder.bitcast(
        llvm.splat(builder, builder.bitcast(pair, llvm.i32), lanes), in_registers("i16", 2 * lanes)
    )
    sums, wide = ir.Constant(totals.type, None), in_registers("i32", 2 * lanes)
    for start in range(0, count, lanes):
        own = _shuffle(builder, pairs, pairs, [(2 * start + lane) % (2 * count) for lane in range(2 * lanes)])
        if name:
            part = llvm.call(builder, f"llvm.x86.{name}", in_registers("i32", lanes), [own, shared])
        else:
            products = builder.mul(builder.sext(own, wide), builder.sext(shared, wide))
            part = builder.add(
                *(_shuffle(builder, products, products, range(odd, 2 * lanes, 2)) for odd in (0, 1))
            )
        spread = _shuffle(builder, part, part, [lane % lanes for lane in range(count)])
        sums = _shuffle(builder, sums, spread, [lane + count * (lane >= start) for lane in range(count)])
    return builder.add(totals, sums)
