"""The rules of ops that move elements to places which their properties give."""

from math import prod
from typing import Any

from mlirnb.dialects.stablehlo.attributes import BoundsAttr
from mlirnb.dialects.stablehlo.rules.checker import (
    Checker,
    could_be_one_shape,
    rules_of,
    sizes_at,
    sizes_without,
)
from mlirnb.ir.types import DYNAMIC, is_static, rank_of, shape_of


@rules_of("broadcast_in_dim dynamic_broadcast_in_dim reshape dynamic_reshape transpose slice dynamic_slice")
def _keeps_its_elements(op: Any, check: Checker) -> None:
    check.same_elements("C1", op.operand, op.result)


@rules_of("broadcast_in_dim reshape")
def _says_its_sizes(op: Any, check: Checker) -> None:
    is_known = is_static(op.result) or type(op.result.type.encoding) is BoundsAttr
    check("", is_known, "{} has a dynamic size, which takes {}", op.result, op.name.replace(".", ".dynamic_"))


@rules_of("broadcast_in_dim dynamic_broadcast_in_dim")
def _broadcast_in_dim(op: Any, check: Checker) -> None:
    dims = op.setting("broadcast_dimensions")
    check.one_for_each_dimension("C2", op.operand, "broadcast_dimensions")
    check.dimensions("C3", "broadcast_dimensions", dims, op.result)
    check.distinct("C4", "broadcast_dimensions", dims)
    for size, d, grown in zip(shape_of(op.operand), dims, sizes_at(op.result, dims)):
        fits = size in (1, grown, DYNAMIC) or grown == DYNAMIC
        check(
            "C5",
            fits,
            "a size of {} cannot be broadcast to {}, in dimension {} of its result",
            size,
            grown,
            d,
        )


@rules_of("broadcast")
def _broadcast(op: Any, check: Checker) -> None:
    check.same_elements("", op.operand, op.result)
    check.at_least("", "broadcast_sizes", 0, op.setting("broadcast_sizes"))
    check.shape("", op.result, op.setting("broadcast_sizes") + shape_of(op.operand))


@rules_of("reshape dynamic_reshape")
def _keeps_its_size(op: Any, check: Checker) -> None:
    if is_static(op.operand) and is_static(op.result):
        before, after = prod(shape_of(op.operand)), prod(shape_of(op.result))
        check(
            "C2", before == after, "{} has {} elements, but {} has {}", op.operand, before, op.result, after
        )


@rules_of("transpose")
def _transpose(op: Any, check: Checker) -> None:
    order, every = op.setting("permutation"), list(range(rank_of(op.operand)))
    check("C2", sorted(order) == every, "its permutation must have each of {} once, unlike {}", every, order)
    check.shape("C3", op.result, sizes_at(op.operand, order))


@rules_of("reverse")
def _reverse(op: Any, check: Checker) -> None:
    check.same_type("C1", op.operand, op.result)
    check.distinct("C2", "dimensions", op.setting("dimensions"))
    check.dimensions("C3", "dimensions", op.setting("dimensions"), op.result)


@rules_of("concatenate")
def _concatenate(op: Any, check: Checker) -> None:
    inputs, along = op.inputs, op.setting("dimension")
    check("C3", inputs, "it needs at least one input")
    check.same_elements("C1", *inputs)
    check.dimensions("C4", "dimension", along, inputs[0])
    fits = len(set(map(rank_of, inputs))) == 1 and could_be_one_shape(
        sizes_without(x, [along]) for x in inputs
    )
    check("C2", fits, "the shapes of {} may differ only in dimension {}", inputs, along)
    check.same_elements("C5", inputs[0], op.result)
    sizes = list(zip(*map(shape_of, inputs)))
    wanted = [max(column) for column in sizes]
    wanted[along] = DYNAMIC if DYNAMIC in sizes[along] else sum(sizes[along])
    check.shape("C6", op.result, wanted)


@rules_of("slice")
def _slice(op: Any, check: Checker) -> None:
    names = ("start_indices", "limit_indices", "strides")
    check.one_for_each_dimension("C2", op.operand, *names)
    starts, limits, strides = map(op.setting, names)
    check.at_least("C3", "start_indices", 0, starts)
    check.at_least("C3", "limit_indices", 0, limits)
    check.within("C3", "start_indices", starts, limits)
    check.within("C3", "limit_indices", limits, shape_of(op.operand))
    check.at_least("C4", "strides", 1, strides)
    check.shape(
        "C5", op.result, [-((start - limit) // step) for start, limit, step in zip(starts, limits, strides)]
    )


@rules_of("pad dynamic_pad")
def _pads_with_its_elements(op: Any, check: Checker) -> None:
    check.same_elements("C1", op.operand, op.padding_value, op.result)


@rules_of("pad")
def _pad(op: Any, check: Checker) -> None:
    names = ("edge_padding_low", "edge_padding_high", "interior_padding")
    check.one_for_each_dimension("C2", op.operand, *names)
    check.at_least("C3", "interior_padding", 0, op.setting("interior_padding"))
    wanted = [
        DYNAMIC if size == DYNAMIC else low + size + max(size - 1, 0) * interior + high
        for size, low, high, interior in zip(shape_of(op.operand), *map(op.setting, names))
    ]
    check(
        "C4", all(size >= 0 or size == DYNAMIC for size in wanted), "its padding leaves the sizes {}", wanted
    )
    check.shape("C4", op.result, wanted)
