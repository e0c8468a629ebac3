"""Merging neighbouring loops of a structured op into one, and splitting one into several, by reshaping its operands."""

from collections.abc import Sequence
from functools import reduce
from math import prod
from operator import mul

from xdsl.dialects import tensor
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.analysis.indexing_maps import in_terms_of
from mlirnb.dialects import linalg
from mlirnb.dialects.common.shapes import one_group, reassociation
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.elements import mixed
from mlirnb.ir.types import DYNAMIC, element_of, rank_of, shape_of
from mlirnb.passes.building import Builder, Size
from mlirnb.passes.structured.generics import only_moves, rebuilt, size_of
from mlirnb.rewrite import NoMatch


def _place_of(map_: AffineMap, loops: Sequence[int]) -> int | None:
    """The dimension from which these loops are the subscripts, one after the other. `None` if it uses none of them."""
    using = [d for d, subscript in enumerate(map_.results) if not subscript.used_dims().isdisjoint(loops)]
    if not using:
        return None
    if [map_.results[d] for d in using] != list(map(AffineDimExpr, loops)) or using[-1] - using[0] >= len(
        loops
    ):
        names = " and ".join(f"d{loop}" for loop in loops)
        raise NoMatch(f"an operand does not have {names} as plain subscripts, next to each other")
    return using[0]


def require_regroupable(structured: Structured, loops: Sequence[int]) -> None:
    """Raises `NoMatch` unless `loops` can become one loop, or the one can become several."""
    if any(isinstance(op, linalg.IndexOp) for op in structured.body.walk()):
        raise NoMatch("its body asks for the position of a loop")
    if len({structured.iterators[loop] for loop in loops}) > 1:
        raise NoMatch("only some of these loops reduce")
    sizes = structured.loop_sizes()
    for operand, map_ in zip(structured.operands, structured.maps):
        start = _place_of(map_, loops)
        if start is not None and list(shape_of(operand)[start : start + len(loops)]) != [
            sizes[d] for d in loops
        ]:
            raise NoMatch("its operands differ in which sizes are dynamic")


def _sizes(b: Builder, value: SSAValue) -> list[Size]:
    if isinstance(maker := value.owner, tensor.ExpandShapeOp):
        return mixed(maker, "static_output_shape", map(b.term, maker.operands[1:]))
    return [size_of(b, value, d) for d in range(rank_of(value))]


def _start_of(value: SSAValue, loops: Sequence[int]) -> Structured | None:
    """The fill or broadcast that makes `value`, if the `loops` along some of its dimensions can be regrouped."""
    if not isinstance(value.owner, linalg.StructuredOp) or len(value.owner.results) != 1:
        return None
    start = Structured.of(value.owner)
    if not (
        only_moves(start) and start.overwrites(0) and start.maps[-1] == AffineMap.identity(rank_of(value))
    ):
        return None
    try:
        require_regroupable(start, loops)
    except NoMatch:
        return None
    return start


def _merged(b: Builder, value: SSAValue, start: int, count: int, *, is_output: bool) -> SSAValue:
    maker, groups, shape = value.owner, one_group(rank_of(value), start, count), shape_of(value)
    if isinstance(maker, tensor.ExpandShapeOp) and reassociation(maker) == groups:
        return maker.src
    if is_output and (fill := _start_of(value, groups[start])):
        return with_loops_merged(b, fill, groups[start]).results[0]
    if isinstance(maker, tensor.EmptyOp):
        sizes = _sizes(b, value)
        return b.empty([reduce(mul, (sizes[d] for d in group)) for group in groups], element_of(value))
    parts = [[shape[d] for d in group] for group in groups]
    return b.regroup(value, groups, [None if DYNAMIC in part else prod(part) for part in parts])


def with_loops_merged(b: Builder, structured: Structured, loops: Sequence[int]) -> Operation:
    """The op on collapsed operands, with one loop in the place of `loops`."""
    stay = [loop for loop in range(len(structured.iterators)) if loop not in loops[1:]]
    renamed = [
        AffineDimExpr(stay.index(d)) if d in stay else Constant(0) for d in range(len(structured.iterators))
    ]
    operands, maps = [], []
    for position, (operand, map_) in enumerate(zip(structured.operands, structured.maps)):
        subscripts, start = list(map_.results), _place_of(map_, loops)
        if start is not None:
            operand = _merged(b, operand, start, len(loops), is_output=position >= len(structured.inputs))
            del subscripts[start + 1 : start + len(loops)]
        operands.append(operand)
        maps.append(in_terms_of(AffineMap(map_.num_dims, 0, tuple(subscripts)), renamed, len(stay)))
    (result,) = rebuilt(b, structured, operands, maps, [structured.iterators[loop] for loop in stay])
    return b.rewriter.derive(result.owner, structured.op)  # pyright: ignore


def merge_loops(b: Builder, structured: Structured, loops: Sequence[int]) -> SSAValue:
    """What an op with one result gives, computed with one loop in the place of `loops`."""
    (output,), start = structured.outputs, _place_of(structured.maps[-1], loops)
    (result,) = with_loops_merged(b, structured, loops).results
    if start is None:
        return result
    return b.regroup(result, one_group(rank_of(output), start, len(loops)), _sizes(b, output))


def _split(
    b: Builder, value: SSAValue, dimension: int, parts: Sequence[Size], *, is_output: bool
) -> SSAValue:
    maker, groups = value.owner, one_group(rank_of(value) + len(parts) - 1, dimension, len(parts))
    if is_output and (fill := _start_of(value, [dimension])):
        return with_loop_split(b, fill, dimension, parts).results[0]
    sizes = _sizes(b, value)
    sizes[dimension : dimension + 1] = parts
    return (
        b.empty(sizes, element_of(value))
        if isinstance(maker, tensor.EmptyOp)
        else b.regroup(value, groups, sizes)
    )


def with_loop_split(b: Builder, structured: Structured, loop: int, parts: Sequence[Size]) -> Operation:
    """The op on expanded operands, with a loop for each of the sizes `parts` in the place of `loop`."""
    count, added = len(structured.iterators), len(parts) - 1
    renamed = [AffineDimExpr(d if d <= loop else d + added) for d in range(count)]
    operands, maps = [], []
    for position, (operand, map_) in enumerate(zip(structured.operands, structured.maps)):
        subscripts, start = list(in_terms_of(map_, renamed, count + added).results), _place_of(map_, [loop])
        if start is not None:
            operand = _split(b, operand, start, parts, is_output=position >= len(structured.inputs))
            subscripts[start : start + 1] = map(AffineDimExpr, range(loop, loop + len(parts)))
        operands.append(operand)
        maps.append(AffineMap(count + added, 0, tuple(subscripts)))
    iterators = list(structured.iterators)
    iterators[loop:loop] = [iterators[loop]] * added
    (result,) = rebuilt(b, structured, operands, maps, iterators)
    return b.rewriter.derive(result.owner, structured.op)  # pyright: ignore


def split_loop(b: Builder, structured: Structured, loop: int, parts: Sequence[Size]) -> SSAValue:
    """What an op with one result gives, computed with several loops in the place of `loop`, which is parallel."""
    (output,), start = structured.outputs, _place_of(structured.maps[-1], [loop])
    assert start is not None
    (result,) = with_loop_split(b, structured, loop, parts).results
    return b.regroup(result, one_group(rank_of(result), start, len(parts)), shape_of(output))
